"""How well each model decodes new participants."""

import numpy as np
import pandas as pd

from semrepro.eeg.evaluation.statistics import ALIGNED_MODEL
from semrepro.eeg.report.inputs import STUDY_RUN, ReportInputs, capitalize, get_model_name
from semrepro.eeg.report.result import CHANCE, read_result
from semrepro.eeg.settings import GRU_MODELS
from semrepro.report.marks import REFERENCE_LINE, compute_error_bars, get_series_style, plot_participants
from semrepro.report.section import Section
from semrepro.report.style import create_subplots
from semrepro.report.verdicts import MIN_PARTICIPANT_COUNT
from semrepro.stats.apa import ALPHA, format_estimate, format_p_cell
from semrepro.text import format_count

MAX_PLOTTED_PARTICIPANTS = 24
SCORE_NAMES = {
    "accuracy": "Accuracy (%)",
    "balanced_accuracy": "Balanced accuracy (%)",
    "recall": "Recall (%)",
    "precision": "Precision (%)",
    "auc": "AUC",
}


def add_accuracy(section: Section, inputs: ReportInputs) -> None:
    """Add the scores of all models, then the GRUs' accuracy by test participant."""
    summary, scores = inputs.get_table("summary"), inputs.get_table("scores")
    section.add_heading("Decoding new participants")
    section.add_paragraph(_describe_scores(inputs, summary[summary.score == "auc"]))
    _add_score_figure(section, inputs, summary, scores[scores.judged])
    _add_score_table(section, inputs, summary)
    if GRU_MODELS.keys() & inputs.settings.models:
        _add_participant_figure(section, inputs, scores)


def _describe_scores(inputs: ReportInputs, auc: pd.DataFrame) -> str:
    """One statement about significance per model and window, so that no two can disagree."""
    primary_run, runs = (inputs.primary_model, "whole"), auc.set_index(["model", "window"])
    sentences = [
        f"The scores are means over {format_count(inputs.judged_count, 'test participant')}. The primary model is the "
        f"{inputs.get_run_name(*primary_run)}, whose test needs no correction for multiple comparisons."
    ]
    if not inputs.concludes_on_study_model:
        result = read_result(inputs)
        items = " on unseen items" if result.unseen_items else ""
        sentences.append(f"Its score{items} {result.format_outcome()} ({result.score.format_test()}).")
    if "above_chance" in inputs.measures.index:
        sentences.append(
            f"The claims of Motomura et al. are decided on the balanced accuracy of the "
            f"{inputs.get_run_name(*STUDY_RUN)}, which was {inputs.format_study_accuracy(1)}."
        )
    others = runs.drop([primary_run, STUDY_RUN], errors="ignore")
    if len(others) and inputs.judged_count >= MIN_PARTICIPANT_COUNT:
        # The smallest one-sided p of n participants is 1 / 2ⁿ.
        if (len(runs) - 1) * 0.5**inputs.judged_count >= ALPHA and others.p_holm.min() >= ALPHA:
            sentences.append("There are too few participants to test the remaining models after correction.")
        else:
            significant_count = ((others.p_holm < ALPHA) & (others.low > CHANCE)).sum()
            sentences.append(
                f"After Holm's correction, AUC was above chance in {significant_count} of "
                f"{format_count(len(others), 'further test')}."
            )
    return " ".join(sentences)


def _add_score_figure(section: Section, inputs: ReportInputs, summary: pd.DataFrame, scores: pd.DataFrame) -> None:
    models, window_count = inputs.settings.models, len(inputs.window_names)
    spacing = 0.7 / window_count
    figure, axes = create_subplots(1, 2, height=1.2 + len(models) * (0.25 + 0.12 * window_count), sharey=True)
    for axis, score, scale in zip(axes, ("balanced_accuracy", "auc"), (100, 1), strict=True):
        for index, (window, label) in enumerate(inputs.window_names.items()):
            positions = np.arange(len(models)) + spacing * (index - (window_count - 1) / 2)
            rows = summary[(summary.score == score) & (summary.window == window)].set_index("model").loc[models]
            style = get_series_style(index)
            style.update(linestyle="", markersize=5, label=capitalize(label))
            for model, position in zip(models, positions, strict=True):
                values = scores[score][(scores.model == model) & (scores.window == window)]
                plot_participants(axis, scale * values, position, 0.7 * spacing, style["color"])
            axis.errorbar(scale * rows["mean"], positions, xerr=scale * compute_error_bars(rows), **style)
        axis.axvline(scale / 2, **REFERENCE_LINE)
        axis.set_xlabel(SCORE_NAMES[score])
    axes[0].set_yticks(range(len(models)), map(get_model_name, models))
    axes[0].set_ylim(len(models) - 0.5, -0.5)
    if window_count > 1:
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    caption = "Each model's mean score with its 95% interval. Each faint dot is one test participant, and the dotted "
    inputs.add_figure(section, "scores", figure, caption + "line marks chance.")


def _add_score_table(section: Section, inputs: ReportInputs, summary: pd.DataFrame) -> None:
    by_score = {score: rows.reset_index() for score, rows in summary.groupby("score")}
    auc = by_score["auc"]
    table = pd.DataFrame({"Model": map(inputs.get_run_label, auc.model, auc.window, strict=True)})
    for score, title in SCORE_NAMES.items():
        scale, digits = (1, 2) if score == "auc" else (100, 1)
        estimates = by_score[score][["mean", "low", "high"]].to_numpy()
        table[title] = [format_estimate(*row, scale=scale, digits=digits) for row in estimates]
    if all(2 * trials.label.sum() == len(trials.label) for trials in inputs.cohort):
        table = table.drop(columns=SCORE_NAMES["balanced_accuracy"])
    caption = (
        f"Means over test participants, with 95% intervals. The positive class is {inputs.condition_names[1]}, and "
        "precision is 0 for a participant with no positive prediction. p is the one-sided test of AUC against "
        "chance, with Holm's correction for all but the primary model."
    )
    if read_result(inputs).unseen_items:
        caption += " In this table and the figure above, test items also occur in training."
    if ALIGNED_MODEL in inputs.settings.models:
        caption += (
            " The aligned decoder also reads the test participant's unlabelled trials, so its tests are corrected "
            "separately."
        )
    section.add_table(table.assign(p=auc.p_holm.map(format_p_cell)), inputs.format_caption(caption))


def _compute_wilson_interval(proportion: pd.Series, trial_counts: np.ndarray) -> tuple[pd.Series, pd.Series]:
    """The 95% interval of a proportion."""
    weight = 1.96**2 / trial_counts
    centre, margin = proportion + weight / 2, np.sqrt(weight * proportion * (1 - proportion) + weight**2 / 4)
    return (centre - margin) / (1 + weight), (centre + margin) / (1 + weight)


def _add_participant_figure(section: Section, inputs: ReportInputs, scores: pd.DataFrame) -> None:
    participants = inputs.description.figure_participants or list(dict.fromkeys(scores.participant))
    shown = participants[:MAX_PLOTTED_PARTICIPANTS]
    trial_counts = {trials.participant: len(trials.label) for trials in inputs.cohort}
    models = [model for model in GRU_MODELS if model in inputs.settings.models]
    runs = [(model, window) for window in inputs.window_names for model in models]
    figure, axis = create_subplots(height=3.6)
    for index, (model, window) in enumerate(runs):
        rows = scores[(scores.model == model) & (scores.window == window)].set_index("participant").loc[shown]
        low, high = _compute_wilson_interval(rows.accuracy, np.array([trial_counts[name] for name in shown]))
        axis.errorbar(
            np.arange(len(shown)) + 0.6 / len(runs) * (index - (len(runs) - 1) / 2),
            100 * rows.accuracy,
            100 * compute_error_bars(rows.assign(low=low, high=high), "accuracy"),
            label=inputs.get_run_label(model, window),
            **get_series_style(index) | {"linestyle": "", "linewidth": 0.9, "markersize": 5},
        )
    axis.axhline(50, **REFERENCE_LINE)
    rotation = {"rotation": 45, "ha": "right"} if sum(len(name) + 2 for name in shown) > 90 else {}
    axis.set_xticks(range(len(shown)), [name if len(name) <= 24 else f"…{name[-23:]}" for name in shown], **rotation)
    axis.set(xlabel="Test participant", ylabel="Accuracy (%)", xlim=(-0.5, len(shown) - 0.5))
    figure.legend(loc="outside lower center", ncols=2)
    caption = "Accuracy by test participant, as Motomura et al. plot it, with 95% intervals over trials."
    if inputs.description.figure_participants:
        caption += " These participants correspond to their test set, and enter no mean and no claim."
    if len(shown) < len(participants):
        caption += f" The first {len(shown)} of {len(participants)} are shown; eeg/scores.csv has all of them."
    inputs.add_figure(section, "accuracy_by_participant", figure, caption)
