"""The conclusion, the model, the methods and the departures from the paper, as sentences."""

from semrepro.dementia.hyperparameters import resolve_hyperparameters
from semrepro.dementia.patterns import FAILURE_THRESHOLD, TABLE1_NEURON_COUNT
from semrepro.dementia.report.inputs import ReportInputs
from semrepro.report.verdicts import NOT_REPRODUCED, REPRODUCED, decide_pattern
from semrepro.text import format_count, format_series

_DELETION_ORDERS = {
    "random": "in random order",
    "strongest": "starting with the one that contributed most to the output",
    "weakest": "starting with the one that contributed least to the output",
}


def describe_conclusion(inputs: ReportInputs) -> tuple[str, list[str]]:
    """The sentence that opens the report, and the lines that follow it."""
    dataset, measures = inputs.dataset, inputs.measures
    relearn, base = "ordered_with_relearning", "ordered_without_relearning"
    finding = "Relearning does not reliably order the loss"
    if decide_pattern(measures[relearn], measures[base]).verdict == REPRODUCED:
        finding = "Relearning orders the loss"
    elif decide_pattern(measures[relearn]).verdict == REPRODUCED:
        finding = "The loss is ordered even without relearning"
    elif decide_pattern(measures[relearn]).verdict == NOT_REPRODUCED:
        finding = "Relearning does not order the loss"
    data = "" if dataset.is_paper_tree else f"On {inputs.source or 'the generated tree'}, "
    finding = data + finding[0].lower() + finding[1:] if data else finding
    sentence = (
        f"{finding}: a linear network loses specific features before general ones in "
        f"{inputs.format_seed_share(relearn)} with relearning, and in {measures[base].sum():,.0f} without it."
    )
    if dataset.is_paper_tree:
        return sentence, []
    failures = inputs.get_failure_medians()
    details = [
        f"The most specific features fail with {failures['relearn'].iloc[-1]:g} of {inputs.hyperparameters.hidden} "
        f"neurons left and the most general with {failures['relearn'].iloc[0]:g}; without relearning, with "
        f"{failures['base'].iloc[-1]:g} and {failures['base'].iloc[0]:g} (medians)."
    ]
    if dataset.categories:
        details.append(
            f"The first wrong name is from the item's category in {inputs.format_seed_share('coordinate_first')}."
        )
    return sentence, details


def describe_failures(inputs: ReportInputs) -> str:
    medians = inputs.get_failure_medians()[::-1].map("{:g}".format)
    return (
        f"A level fails when it has lost {FAILURE_THRESHOLD:.0%} of what the intact network knew. From the finest "
        f"level to the most general, the linear network's levels fail with a median of "
        f"{format_series(medians['relearn'])} neurons left if it relearns, and {format_series(medians['base'])} if not."
    )


def describe_data(inputs: ReportInputs) -> str:
    dataset = inputs.dataset
    size = f"{len(dataset.items):,} items and {len(dataset.features):,} features"
    if dataset.branching:
        shape = " × ".join(map(str, dataset.branching))
        name = "the tree of Jarvis et al." if dataset.is_paper_tree else f"a generated {shape} tree"
        return f"{name}, which has {size} in {len(dataset.level_names)} levels"
    return (
        f"the norms in {inputs.source}, which have {size} at threshold {inputs.threshold:g}, banded into "
        f"{len(dataset.level_names)} levels by how many items share a feature ({'; '.join(dataset.level_names)})"
    )


def describe_model(inputs: ReportInputs) -> str:
    return (
        "People with semantic dementia lose fine distinctions first and general knowledge last. Jarvis et al. ask "
        "whether losing neurons is enough to cause this, or whether it comes from relearning with the neurons that "
        f"remain. Here a network with {format_count(inputs.hyperparameters.hidden, 'hidden neuron')} learns the "
        f"features of each item in {describe_data(inputs)}. Its hidden neurons are then deleted one by one, with "
        f"{format_count(inputs.settings.relearn_epochs, 'epoch')} of relearning after each deletion or with none. "
        "Error is the squared error in a level, as a percentage of that of an all-zero output. Level 1 is the most "
        "general."
    )


def describe_skew(inputs: ReportInputs) -> str:
    if inputs.dataset.frequencies:
        return "items count in proportion to their frequency, the most frequent twice"
    return "every other item, starting with the first, counts twice"


def describe_naming(inputs: ReportInputs) -> str:
    rule = (
        "Each name has an output unit, which is a least-squares readout from the features. The response is the "
        f"best-matching item if its unit exceeds {inputs.settings.naming_threshold:g}"
    )
    if not inputs.dataset.categories:
        return f"{rule}, and otherwise an omission. With no categories, wrong names are not classified further."
    return (
        f"{rule}, or else the most specific category whose unit does, or else an omission. Another item of the same "
        "category is a coordinate error, a category that contains the item is a superordinate error, and any other "
        "name is a cross-category error."
    )


def describe_methods(inputs: ReportInputs) -> str:
    settings, linear = inputs.settings, inputs.hyperparameters
    relu = resolve_hyperparameters(inputs.dataset, "relu", settings)
    variant = f"leaky ReLU (slope {relu.leak:g})" if relu.leak else "ReLU"
    schedule = f"at rate {linear.rate:g} for {format_count(linear.epochs, 'epoch')}"
    if (relu.rate, relu.epochs) != (linear.rate, linear.epochs):
        schedule += f" (ReLU: {relu.rate:g} for {relu.epochs:,})"
    return (
        f"Following Jarvis et al. (2023), two-layer networks with {format_count(linear.hidden, 'hidden neuron')}, "
        f"linear or {variant}, mapped one-hot items to the binary features of {describe_data(inputs)}. Outputs were "
        f"linear, and {'only the ReLU hidden neurons had' if relu.bias else 'no neuron had'} a bias. Weights were "
        f"drawn from N(0, {linear.initial_scale:g}²) and trained by full-batch gradient descent on half the summed "
        f"squared error, {schedule}. Hidden neurons were then deleted one at a time, "
        f"{_DELETION_ORDERS[settings.deletion]}, and each deletion was followed by 0 or "
        f"{format_count(settings.relearn_epochs, 'epoch')} of relearning, at uniform or skewed frequency "
        f"({describe_skew(inputs)}). A level's error was its squared error as a percentage of that of an all-zero "
        f"output, and a level failed when it had lost {FAILURE_THRESHOLD:.0%} of what the intact network knew. "
        f"{describe_naming(inputs)} Each condition was run with {format_count(inputs.seed_count, 'seed')}."
    )


def list_departures(inputs: ReportInputs) -> list[str]:
    """The choices made here, whatever the results."""
    points = [
        "Jarvis et al. do not state the hidden size, the learning rate, the initial weights or the order of deletion. "
        "The methods below give those used here.",
        "They read naming errors from heat maps. The rule that turns an output into a name is ours.",
    ]
    if inputs.dataset.is_paper_tree:
        points.append(
            f"They do not say at which stage Table 1 was measured. We infer {TABLE1_NEURON_COUNT} neurons left from "
            f"its 62.50, which is (8 − {TABLE1_NEURON_COUNT}) / 8. That cell therefore shows only the network's rank, "
            "and the evidence is in level 1."
        )
    else:
        points.append("They use a binary tree of 8 items, so their Table 1 cannot be tested on this data.")
    if not inputs.dataset.branching:
        points.append("Norms have no levels, so bands of features that similar numbers of items share replace them.")
    return points
