"""The parts of the report on the user's animals and stimuli."""

from collections.abc import Mapping

import pandas as pd

from semrepro.perirhinal.fit.result import Fit
from semrepro.perirhinal.report import figures
from semrepro.perirhinal.report.summaries import (
    describe_anova,
    describe_deficit,
    describe_error_bars,
    format_d,
    make_means_table,
)
from semrepro.perirhinal.scores import Scores
from semrepro.report.section import Section
from semrepro.stats.apa import ALPHA, format_anova
from semrepro.text import format_count, format_list, format_seed_share, format_series


def set_stimulus_conclusion(section: Section, experiments: Mapping[str, Scores]) -> None:
    sentence, test = _describe_stimuli(experiments["own"])
    section.set_conclusion(sentence, [test], user_data=True)
    section.set_key_figure("summary", figures.plot_key_result(experiments, ["own"]), "The model on your lists.")


def _describe_stimuli(own: Scores) -> tuple[str, str]:
    """Sentences on the result and on its test."""
    if len(own.conditions) == 1:
        intact, lesioned = map(format_d, own.compute_means().mean(axis=0)[:, 0])
        share = format_seed_share(own.get_effect("group", "p") < ALPHA)
        return (
            f"On your list {own.conditions[0]}, mean d is {intact} in intact networks and {lesioned} in lesioned ones.",
            f"The groups differ significantly in {share}.",
        )
    deficit = describe_deficit(own, *(f"for {own.conditions[end]}" for end in (0, -1)))
    share = format_seed_share(own.get_effect("interaction", "p_corrected") < ALPHA)
    return (
        f"On your lists, intact minus lesioned d {deficit}.",
        f"The Group × List interaction is significant in {share}.",
    )


def add_stimuli(section: Section, experiments: Mapping[str, Scores]) -> None:
    own = experiments["own"]
    section.add_heading("Your stimuli")
    text = "Each network encodes all the samples of one of your lists, and is then tested on each pair."
    section.add_paragraph(" ".join([text, *_describe_stimuli(own)]))
    section.add_copyable(describe_anova(own, "List"), "ANOVA of your lists, first seed")
    caption = f"The model on your lists. {describe_error_bars(own)}"
    section.add_figure("own", figures.plot_discrimination(experiments, {"own": ""}), caption)
    section.add_table(make_means_table(own, "own"), "Mean d for your lists.")


def set_animal_conclusion(section: Section, animals: Scores, fit: Fit | None) -> None:
    names = {"group": "Group", "interaction": "Group × Condition"}
    details = [
        f"{names[row['effect']]}: {format_anova(row)}."
        for _, row in animals.anovas.iterrows()
        if row["effect"] in names
    ]
    section.set_conclusion(
        _describe_animals(animals), details + (fit.list_warnings()[:1] if fit else []), user_data=True
    )
    caption = "Your animals, with group means and their 95% intervals."
    section.set_key_figure("summary", figures.plot_key_animals(animals), caption)


def _describe_animals(animals: Scores) -> str:
    opening = f"In your {format_count(len(animals.groups), 'animal')},"
    effect = "group" if len(animals.conditions) == 1 else "interaction"
    (p,) = animals.get_effect(effect, "p_corrected")
    if len(animals.conditions) == 1:
        means = [
            f"{format_d(d)} in {name}"
            for name, (d,) in zip(animals.group_names, animals.compute_means()[0], strict=True)
        ]
        result = f"mean discrimination d is {format_series(means) if len(means) <= 4 else format_list(means, 4)}"
        outcome = f"the groups {'differ' if p < ALPHA else 'do not differ'} significantly"
    else:
        control, *others = animals.group_names
        deficit = describe_deficit(animals, *(f"in {animals.conditions[end]}" for end in (0, -1)))
        comparison = others[0] if len(others) == 1 else "the mean of the other groups"
        result = f"discrimination d of {control} minus {comparison} {deficit}"
        change = "changes significantly but does not grow" if p < ALPHA else "does not change significantly"
        outcome = f"this difference {'grows significantly' if animals.has_growing_deficit[0] else change}"
    return f"{opening} {result}; {'the scores vary too little for a test' if pd.isna(p) else outcome}."


def add_animals(section: Section, experiments: Mapping[str, Scores], notes: list[str]) -> None:
    animals = experiments["behaviour"]
    section.add_heading("Your animals")
    section.add_bullets(notes)
    pattern = "the pattern of Cowell et al., a deficit that grows significantly as the task gets harder"
    if len(animals.conditions) == 1:
        section.add_paragraph(f"{_describe_animals(animals)} One condition cannot show {pattern}.")
    else:
        verb = "show" if animals.has_growing_deficit[0] else "do not show"
        section.add_paragraph(f"{_describe_animals(animals)} These animals therefore {verb} {pattern}.")
    model_experiments = ["own"] if "own" in experiments else ["delay", "difficulty"]
    caption = (
        "Your animals (dots) with group means and 95% intervals over animals. The model beside them is not fitted to "
        "them, so compare the patterns rather than the values."
    )
    section.add_figure("behaviour", figures.plot_behaviour(animals, experiments, model_experiments), caption)
    section.add_copyable(describe_anova(animals, "Condition"), "ANOVA of your animals (type III sums of squares)")
    table = {"Condition": animals.conditions}
    for group in animals.group_names:
        scores = animals.d[0, animals.groups == group]
        cells = zip(scores.mean(axis=0), scores.std(axis=0, ddof=1), strict=True)
        table[f"{group} (n = {len(scores)})"] = [f"{format_d(mean)} ({deviation:.2f})" for mean, deviation in cells]
    section.add_table(pd.DataFrame(table), "Mean d (standard deviation) of your animals.")


def add_fit(section: Section, animals: Scores, fit: Fit) -> None:
    section.add_heading("The model fitted to your animals")
    section.add_paragraph(
        "The fit treats each condition as a delay between unrelated objects, and the control group as intact. It finds "
        "the encoding cycles, the interfering objects in each condition and the share of perirhinal units removed in "
        "each other group that best predict the group means. "
        + " ".join(
            fit.list_warnings() or ["The model fits within sampling error, and every parameter is identifiable."]
        )
    )
    caption = "Your animals (dots), their group means with 95% intervals, and the fitted model (crosses)."
    section.add_figure("fit", figures.plot_fit(animals, fit), caption)
    rows = [
        (row.parameter, f"{row.estimate:g}", f"{row.low:g} to {row.high:g}", "yes" if row.identifiable else "no")
        for row in fit.parameters.itertuples()
    ]
    caption = (
        "Estimates, with 95% bootstrap intervals over animals that hold jointly. A parameter is not identifiable if "
        "its interval covers over half of the range searched or has no upper bound, or if there are fewer means than "
        "parameters. Fixing known values in perirhinal.fit_fixed narrows the other intervals."
    )
    section.add_table(pd.DataFrame(rows, columns=["Parameter", "Estimate", "95% interval", "Identifiable"]), caption)
