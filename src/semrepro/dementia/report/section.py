"""The dementia section of the report: what it shows, and in which order."""

import numpy as np
import pandas as pd

from semrepro.dementia.naming import CORRECT, ERROR_TYPES, OMISSION
from semrepro.dementia.patterns import PROTOTYPING_THRESHOLD, RARE_EXCESS_THRESHOLD
from semrepro.dementia.report import figures, text
from semrepro.dementia.report.figures import RELIABLE_FRACTION
from semrepro.dementia.report.inputs import ACTIVATION_LABELS, ReportInputs
from semrepro.report.section import Section, make_heatmap_panel, make_table_panel
from semrepro.text import format_count, format_list, format_series

PUBLISHED = {
    ("linear", "base"): ("58.25", "79.88"),
    ("linear", "relearn"): ("0.0", "62.50"),
    ("relu", "base"): ("51.50", "84.50"),
    ("relu", "relearn"): ("2.75", "62.50"),
}
"""Table 1 of Jarvis et al. (2023): levels 1 and 4."""
FIGURE_ATROPHY, LATER_ATROPHY = 0.85, 0.9
MAX_FRAME_COUNT = 65
NAMING_STAGE_COUNT = 5
MIN_THERAPY_GAIN = 1.0
"""Percentage points of error."""
BAND_CAPTION = "Lines are medians over seeds, and bands hold the central 95%."


def write_section(section: Section, inputs: ReportInputs) -> None:
    section.set_conclusion(*text.describe_conclusion(inputs), user_data=inputs.dataset.origin == "user")
    caption = "The linear network's median error in each level as neurons are lost."
    section.set_key_figure("order", figures.plot_order(inputs), caption)
    section.add_heading("The model")
    section.add_paragraph(text.describe_model(inputs))
    if notes := [*inputs.dataset.notes, *_describe_intact_error(inputs)]:
        section.add_bullets(notes)
    for add_part in (_add_order, _add_naming, _add_therapy, _add_similarity, _add_controls, _add_differences):
        add_part(section, inputs)
    section.add_heading("Methods")
    section.add_copyable(text.describe_methods(inputs), "Methods")


def _describe_sample(inputs: ReportInputs) -> str:
    item_count, feature_count = shape = inputs.plotted_targets.shape
    is_complete = shape == inputs.dataset.targets.shape
    return "" if is_complete else f" It shows {item_count} of the items and {feature_count} of their features."


def _format_interval(row: pd.Series, digits: int) -> str:
    return f"{row['median']:.{digits}f} [{row['low']:.{digits}f}, {row['high']:.{digits}f}]"


def _describe_intact_error(inputs: ReportInputs) -> list[str]:
    """A caveat for a network with too few neurons to learn everything."""
    error = inputs.get_curve_cells(inputs.hyperparameters.hidden).loc[("linear", "base", 0), "median"]
    caveat = (
        f"Even intact, the linear network has {error:.0f}% error over all features. Losses and first naming errors "
        "are counted from there, and a larger dementia.hidden lets it learn more."
    )
    return [caveat] if error >= 1 else []


def _add_order(section: Section, inputs: ReportInputs) -> None:
    section.add_heading("The order in which knowledge is lost")
    section.add_paragraph(
        f"{text.describe_failures(inputs)} The loss is ordered if the levels fail strictly in turn. In the ReLU "
        f"network, that holds in {inputs.format_seed_share('relu_ordered_with_relearning')} with relearning, and in "
        f"{inputs.format_seed_share('relu_ordered_without_relearning')} without it."
    )
    neurons_left = inputs.count_neurons_left(FIGURE_ATROPHY)
    section.add_figure(
        "figure2",
        figures.plot_outputs(inputs, [("relearn", neurons_left), ("base", neurons_left)]),
        "The true features of each item, and the linear network's output with and without relearning in the first "
        "seed, as in Figure 2 of Jarvis et al. White lines separate the levels, with the most general on top."
        + _describe_sample(inputs),
    )
    _add_table1(section, inputs)
    section.add_figure(
        "error-curves",
        figures.plot_error_curves(inputs),
        f"The error in each level as neurons are lost. {BAND_CAPTION} Dotted lines are each level's error in the best "
        f"linear fit with that many neurons (Eckart–Young). With skewed frequency, {text.describe_skew(inputs)}.",
    )
    names = inputs.dataset.level_names
    rows = [
        {"Network": ACTIVATION_LABELS[activation], "Condition": inputs.condition_labels[condition]}
        | {name: _format_interval(row, 0) for name, (_, row) in zip(names, levels.iterrows(), strict=True)}
        | {"In order": inputs.format_seed_count(levels["ordered"].iloc[0])}
        for (activation, condition), levels in inputs.tables["failures"].groupby(
            ["activation", "condition"], sort=False
        )
    ]
    caption = "The neurons left when each level fails, as median [central 95% of seeds]."
    section.add_table(pd.DataFrame(rows), caption, collapsed=True)


def _add_table1(section: Section, inputs: ReportInputs) -> None:
    cells, names, rows = inputs.get_curve_cells(inputs.table1_neurons_left), inputs.dataset.level_names, []
    for (activation, condition), published in PUBLISHED.items():
        epochs = inputs.settings.relearn_epochs if condition == "relearn" else 0
        row = {"Network": ACTIVATION_LABELS[activation], "Relearning epochs": epochs}
        ours = {name: _format_interval(cells.loc[activation, condition, n], 2) for n, name in enumerate(names, 1)}
        if inputs.has_table1:
            for name, cell in zip((names[0], names[-1]), published, strict=True):
                row |= {f"{name}, paper": cell, f"{name}, here": ours[name]}
        rows.append(row if inputs.has_table1 else row | ours)
    caption = (
        f"The error in percent with {format_count(inputs.table1_neurons_left, 'neuron')} left, as median [central "
        f"95%] over {format_count(inputs.seed_count, 'seed')}."
    )
    comparison = " Table 1 of Jarvis et al. gives one value per cell, with 0 or 200 epochs of relearning."
    section.add_table(pd.DataFrame(rows), caption + comparison * inputs.has_table1)


def _add_naming(section: Section, inputs: ReportInputs) -> None:
    section.add_heading("Naming errors")
    section.add_paragraph(text.describe_naming(inputs))
    _add_longitudinal_table(section, inputs)
    if inputs.dataset.categories:
        section.add_paragraph(
            "If the network must name an item, whatever the threshold, its first error is a coordinate one in "
            f"{inputs.format_seed_share('coordinate_first')} with relearning, and in "
            f"{inputs.format_seed_share('coordinate_first_without_relearning')} without it. With the threshold and "
            f"relearning, superordinate errors occur in {inputs.format_seed_share('superordinate_errors')} and "
            f"cross-category errors in {inputs.format_seed_share('cross_category_errors')}."
        )
    skewed, uniform = inputs.tables["seeds"][["frequent_skewed", "frequent_uniform"]].mean()
    sentences = [
        f"In skewed relearning, {text.describe_skew(inputs)}. Over {PROTOTYPING_THRESHOLD:.0%} of the wrong item names "
        f"are then frequent items in {inputs.format_seed_share('prototyping')}.",
        f"That fraction averages {skewed:.0%}, against {uniform:.0%} at uniform frequency."
        * pd.notna(skewed + uniform),
        f"The skew raises the rare items' error by over {RARE_EXCESS_THRESHOLD:g} point more than the frequent items' "
        f"in {inputs.format_seed_share('rare_items_lost_first')}.",
    ]
    section.add_paragraph(" ".join(filter(None, sentences)))
    earlier, later = inputs.count_neurons_left(FIGURE_ATROPHY), inputs.count_neurons_left(LATER_ATROPHY)
    section.add_figure(
        "figure1",
        figures.plot_outputs(inputs, [("relearn", earlier), ("skewed", earlier), ("relearn", later)]),
        "The true features, and the linear network's output after relearning at uniform and at skewed frequency in "
        f"the first seed, as in Figure 1a of Jarvis et al.{_describe_sample(inputs)}",
    )
    caption = f"The linear network's responses by type, over all items and {format_count(inputs.seed_count, 'seed')}."
    section.add_figure("naming", figures.plot_naming(inputs), caption)
    _add_slider(section, inputs)


def _get_responses(inputs: ReportInputs, condition: str) -> tuple[np.ndarray, np.ndarray]:
    """The first seed's names and error types, as (neurons left, plotted items)."""
    responses, items = inputs.example[f"responses_{condition}"][::-1], inputs.dataset.plotted_indices[0]
    return np.take(inputs.namer.names, responses[:, items]), inputs.namer.classify_responses(responses)[:, items]


def _add_longitudinal_table(section: Section, inputs: ReportInputs) -> None:
    (names, error_types), hidden = _get_responses(inputs, "relearn"), inputs.hyperparameters.hidden
    onset = int(np.flatnonzero((error_types != error_types[hidden]).any(axis=1)).max(initial=1))
    stages = sorted({hidden, *np.geomspace(onset, 1, NAMING_STAGE_COUNT).round().astype(int)}, reverse=True)
    cells = np.where(error_types == CORRECT, "+", names)
    columns = {"Intact" if stage == hidden else format_count(stage, "neuron"): cells[stage] for stage in stages}
    section.add_table(
        pd.DataFrame({"Item": inputs.plotted_targets.index} | columns),
        "The responses of the first seed's linear network as it loses neurons and relearns, in the form of a patient's "
        "longitudinal naming table. A plus is a correct name, and a dash is no response. responses.csv lists every "
        "item and stage.",
    )


def _add_slider(section: Section, inputs: ReportInputs) -> None:
    items, features = list(inputs.plotted_targets.index), list(inputs.plotted_targets.columns)
    hidden, frames = inputs.hyperparameters.hidden, []
    stages = np.unique(np.linspace(0, hidden, min(hidden + 1, MAX_FRAME_COUNT)).round().astype(int))[::-1]
    responses = {condition: _get_responses(inputs, condition) for condition in ("relearn", "base")}
    for stage in stages.tolist():
        panels, table = [], {"Item": items}
        for condition, (names, error_types) in responses.items():
            label = inputs.condition_labels[condition]
            panels.append(
                make_heatmap_panel(label, inputs.example[f"outputs_{condition}"][-1 - stage], items, features)
            )
            table[label] = [
                {CORRECT: name, OMISSION: "omission"}.get(error_type, f"{name} ({ERROR_TYPES[error_type]})")
                for name, error_type in zip(names[stage], error_types[stage], strict=True)
            ]
        frames.append((inputs.format_stage(stage), [*panels, make_table_panel("Responses", pd.DataFrame(table))]))
    section.add_slider(
        "Atrophy",
        frames,
        f"The output and the responses of the first seed's linear network at each stage.{_describe_sample(inputs)}",
        start=int(np.abs(stages - inputs.count_neurons_left(FIGURE_ATROPHY)).argmin()),
    )


def _add_therapy(section: Section, inputs: ReportInputs) -> None:
    if (therapy := inputs.therapy) is None:
        return
    gains = inputs.tables["therapy_gain"].query(f"neurons_left <= {therapy.neurons_left}")
    sentences = [
        f"With {format_count(therapy.neurons_left, 'neuron')} left, the linear network gets "
        f"{format_count(therapy.epochs, 'epoch')} on the treated items alone ({format_list(therapy.items)})."
    ]
    for row in gains[gains["neurons_left"] == therapy.neurons_left].itertuples():
        sentences.append(
            f"The {'treated' if row.treated else 'untreated'} items' mean error is then {row.error_percent:.1f}%, "
            f"against {row.control_error_percent:.1f}% without therapy, and {row.correct_percent:.0f}% of them are "
            f"named correctly, against {row.control_correct_percent:.0f}%."
        )
    stage_count = int((gains.loc[gains["treated"], "gain"] > MIN_THERAPY_GAIN).cummin().sum())
    duration = f"lasts for {format_count(stage_count - 1, 'further deletion')}"
    duration = {0: "does not occur", 1: "is lost at the next deletion"}.get(stage_count, duration)
    sentences.append(f"A median gain of over {MIN_THERAPY_GAIN:g} point for the treated items {duration}.")
    section.add_heading("Naming therapy")
    section.add_paragraph(" ".join(sentences))
    caption = "The mean error over seeds with and without therapy. The vertical line marks the therapy."
    section.add_figure("therapy", figures.plot_therapy(inputs, therapy.neurons_left), caption)


def _add_similarity(section: Section, inputs: ReportInputs) -> None:
    section.add_heading("The similarity of hidden representations")
    section.add_figure(
        "similarity",
        figures.plot_similarity(inputs, inputs.count_neurons_left(FIGURE_ATROPHY)),
        "The cosine between two items' hidden activations in the linear network. Items with a cosine of 1 cannot be "
        f"told apart. The top row shows the first seed, and the bottom row the mean over pairs. {BAND_CAPTION}",
    )


def _describe_minimum_dose(doses: pd.DataFrame) -> str:
    """The smallest dose from which on every dose orders the loss reliably."""
    is_reliable = (doses["ordered"] >= RELIABLE_FRACTION * doses["seeds"])[::-1].cummin()[::-1]
    result = f"orders the loss in at least {RELIABLE_FRACTION:.0%} of {format_count(doses['seeds'].iloc[0], 'seed')}"
    if not is_reliable.any():
        return f"Not even the most relearning tested, {doses['relearn_epochs'].max()} epochs, {result}."
    minimum = doses["relearn_epochs"][is_reliable].min()
    amounts = f" from {format_count(minimum, 'epoch')} upwards" if minimum else ", including none,"
    return f"Every tested amount of relearning{amounts} {result}."


def _add_controls(section: Section, inputs: ReportInputs) -> None:
    seeds = inputs.tables["seeds"]
    section.add_heading("Controls and exact results")
    section.add_bullets(
        [
            _describe_minimum_dose(inputs.tables["doses"]),
            "Relearning might only restore the output's size. Rescaling the output by the inverse of the fraction of "
            f"neurons left, in place of relearning, fails to order the loss in "
            f"{inputs.format_seed_share('rescaling_not_ordered')}.",
            "With relearning, the loss is ordered whether random, strong or weak neurons are deleted first in "
            f"{inputs.format_seed_share('atrophy_kind_irrelevant')}.",
            f"With relearning, the total error is at most {max(seeds['excess_error'].max(), 0):.2f} points above the "
            "Eckart–Young bound, which is the minimum for the neurons left, at any stage of any seed.",
        ]
    )
    section.add_figure(
        "controls",
        figures.plot_controls(inputs),
        f"The left panel shows the linear network's error over all features, up to 150%. {BAND_CAPTION} The right "
        f"panel shows the seeds whose loss is ordered, with a 95% interval and a line at {RELIABLE_FRACTION:.0%}.",
    )
    section.add_figure(
        "learning",
        figures.plot_learning(inputs),
        f"The initial learning of the data's {format_count(inputs.example['exact'].shape[1], 'strongest mode')} "
        "(singular values), in small steps from an aligned start, beside the solution of Saxe et al. (2019). Modes of "
        f"equal strength coincide. No seed deviates by more than {seeds['deviation'].max():.1%} of a mode's strength.",
    )


def _describe_dead_units(inputs: ReportInputs) -> str:
    cell = inputs.get_curve_cells(inputs.table1_neurons_left).loc["relu", "relearn", 1]
    published = f", where Jarvis et al. have {PUBLISHED['relu', 'relearn'][0]}%" * inputs.has_table1
    sentences = [
        f"With {format_count(inputs.table1_neurons_left, 'neuron')} left after relearning, the ReLU network's error in "
        f"the most general level is {_format_interval(cell, 1)}%{published}. In "
        f"{inputs.format_seed_count((inputs.tables['seeds']['silent_items'] > 0).sum())} there is an item to which no "
        "neuron responds."
    ]
    if not inputs.settings.relu_leak:
        sentences.append("A ReLU that is silent for an item gets no gradient from it, so relearning cannot recruit it.")
    rows = inputs.evidence.query("measure == 'table1_relu_relearn_level1' and parameter in ('relu_bias', 'relu_leak')")
    labels = {"True": "a hidden bias", "False": "no bias"}
    medians = [
        f"{median:.1f}% with {labels.get(value, f'a leak of {value}')}"
        for value, median in rows.groupby("value")["x"].median().items()
    ]
    return " ".join([*sentences, f"The median error is {format_series(medians)}."] if medians else sentences)


def _add_differences(section: Section, inputs: ReportInputs) -> None:
    section.add_heading("Differences from Jarvis et al.")
    section.add_bullets([*text.list_departures(inputs), _describe_dead_units(inputs)])
    if len(inputs.untrained):
        caption = "These variations lack some or all verdicts, because their networks could not be trained."
        section.add_table(inputs.untrained.rename(columns=str.capitalize), caption, collapsed=True)
