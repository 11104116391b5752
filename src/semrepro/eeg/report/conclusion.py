"""The sentence and the figure with which the report opens."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from semrepro.eeg.cohort import DEFAULT_EFFECT
from semrepro.eeg.report.inputs import ReportInputs, capitalize, get_model_name
from semrepro.eeg.report.result import CHANCE, CONTROL_NAMES, Result, read_result
from semrepro.eeg.settings import GRU_MODELS
from semrepro.report.marks import REFERENCE_LINE, plot_participants
from semrepro.report.section import Section
from semrepro.report.style import BLUE, GREY, KEY_SIZE, create_subplots
from semrepro.report.verdicts import MIN_PARTICIPANT_COUNT
from semrepro.stats.apa import format_number
from semrepro.text import format_count

MAX_LISTED_CONTRASTS = 2


def set_conclusion(section: Section, inputs: ReportInputs) -> None:
    """Set the section's conclusion and its key figure."""
    if inputs.concludes_on_study_model:
        section.set_conclusion(_describe_simulation(inputs))
        figure, caption = _plot_study_models(inputs), "The GRUs' accuracy on new participants, with 95% intervals."
    else:
        result = read_result(inputs)
        details = [*_describe_controls(inputs, result), *_describe_contrasts(inputs)]
        section.set_conclusion(_describe_result(inputs, result), details, user_data=not inputs.simulated)
        figure, caption = _plot_result(inputs, result), "Mean AUC with its 95% interval. Each dot is one participant."
    section.set_key_figure("conclusion", inputs.mark_simulated(figure), caption)


def _describe_simulation(inputs: ReportInputs) -> str:
    effect, measures = inputs.settings.simulation.effect, inputs.measures
    if inputs.judged_count < MIN_PARTICIPANT_COUNT:
        outcome = f", but {format_count(inputs.judged_count, 'test participant')} cannot show that this exceeds chance"
    elif not inputs.study_model_decodes:
        outcome = ", which is not reliably above chance"
    elif "attention_gain" not in measures.index:
        outcome = ", which is above chance"
    elif measures.low["attention_gain"] > 0:
        outcome = f", {format_number(measures['mean']['attention_gain'], 0)} points more than without attention"
    else:
        outcome = ", which is above chance but not reliably better than without attention"
    size = f"{'a calibrated' if effect == DEFAULT_EFFECT else 'an'} effect of {effect:g} µV"
    return (
        f"The original recordings are private; on simulated EEG with {size}, the GRU with attention classifies "
        f"{inputs.format_study_accuracy(0)} of single trials correctly{outcome}."
    )


def _describe_result(inputs: ReportInputs, result: Result) -> str:
    negative, positive = inputs.condition_names
    participants = format_count(
        result.participant_count, f"{'simulated' if inputs.simulated else 'held-out'} participant"
    )
    return (
        f"Decoding of {positive} versus {negative} trials {result.format_outcome()}: {result.score.format_test()} "
        f"({get_model_name(inputs.primary_model)}, {participants}{', unseen items' if result.unseen_items else ''})."
    )


def _describe_controls(inputs: ReportInputs, result: Result) -> list[str]:
    lines = [
        f"{capitalize(CONTROL_NAMES[name])} alone gives AUC {control.alone.format_auc()}"
        + (f"; adjusted for it, the model gives {control.adjusted.format_auc()}." if control.adjusted else ".")
        for name, control in result.controls.items()
    ]
    if result.unseen_items:
        lines.append(f"When test items also occur in training, its AUC is {result.all_items.format_auc()}.")
    if inputs.simulated:
        return lines
    uncorrected_count = sum(trials.ocular.status in ("impossible", "disabled") for trials in inputs.cohort)
    if "ocular" not in result.controls:
        verb = "neither corrected nor tested" if uncorrected_count == len(inputs.cohort) else "not tested"
        lines.append(f"Eye activity was {verb} here, because the recordings have no EOG or frontal channel.")
    elif uncorrected_count:
        lines.append(f"Eye activity was not corrected in {format_count(uncorrected_count, 'participant')}.")
    return lines


def _describe_contrasts(inputs: ReportInputs) -> list[str]:
    results = {name: read_result(inputs, name) for name in list(inputs.settings.data.contrasts)[:MAX_LISTED_CONTRASTS]}
    return [
        f"Decoding of the contrast {name} {result.format_outcome()}: AUC {result.score.format_auc()}."
        for name, result in results.items()
    ]


class _Estimate(NamedTuple):
    """One line of the key figure: a mean with its interval (mean, low, high), and the participants' values."""

    label: str
    interval: Sequence[float]
    colour: str
    values: Sequence[float] = ()


def _plot_estimates(estimates: Sequence[_Estimate], x_label: str, chance: float) -> Figure:
    figure, axis = create_subplots(**KEY_SIZE)
    for index, (_, (mean, low, high), colour, values) in enumerate(estimates):
        plot_participants(axis, values, index, 0.6, colour)
        axis.plot([low, high], [index, index], "|-", [mean], [index], "o", color=colour)
    axis.axvline(chance, **REFERENCE_LINE)
    axis.set_yticks(range(len(estimates)), [estimate.label for estimate in estimates])
    axis.set(xlabel=x_label, ylim=(len(estimates) - 0.5, -0.5))
    return figure


def _get_participant_scores(inputs: ReportInputs, model: str, window: str, score: str) -> pd.Series:
    scores = inputs.get_table("scores")
    return scores[score][scores.judged & (scores.model == model) & (scores.window == window)]


def _plot_study_models(inputs: ReportInputs) -> Figure:
    summary = inputs.get_table("summary")
    estimates = [
        _Estimate(
            f"{'With' if GRU_MODELS[row.model] else 'No'} attention,\n{inputs.window_names[row.window]}",
            list(100 * row[["mean", "low", "high"]]),
            BLUE if GRU_MODELS[row.model] else GREY,
            list(100 * _get_participant_scores(inputs, row.model, row.window, row.score)),
        )
        for _, row in summary[(summary.score == "balanced_accuracy") & summary.model.isin(GRU_MODELS)].iterrows()
    ]
    return _plot_estimates(estimates, "Balanced accuracy (%); chance is 50", 100 * CHANCE)


def _plot_result(inputs: ReportInputs, result: Result) -> Figure:
    values = list(_get_participant_scores(inputs, inputs.primary_model, "whole", "auc"))
    estimates = [_Estimate("EEG, all items" if result.unseen_items else "EEG", result.all_items[:3], BLUE, values)]
    if result.unseen_items:
        estimates.append(_Estimate("EEG, unseen items", result.unseen_items[:3], BLUE))
    for name, control in result.controls.items():
        if control.adjusted:
            estimates.append(_Estimate(f"EEG, adjusted for\n{CONTROL_NAMES[name]}", control.adjusted[:3], BLUE))
        estimates.append(_Estimate(f"{capitalize(CONTROL_NAMES[name])}\nalone", control.alone[:3], GREY))
    return _plot_estimates(estimates, "AUC; chance is 0.5", CHANCE)
