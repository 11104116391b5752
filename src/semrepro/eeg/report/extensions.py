"""The future work of Motomura et al.: varied sentence lengths, time-frequency features and a graded target."""

import numpy as np
from scipy.stats import mannwhitneyu

from semrepro.eeg.report.inputs import ReportInputs, capitalize
from semrepro.report.marks import REFERENCE_LINE, compute_error_bars, get_series_style, plot_participants
from semrepro.report.section import Section
from semrepro.report.style import create_subplots
from semrepro.stats.apa import format_estimate, format_p
from semrepro.text import format_count


def add_extensions(section: Section, inputs: ReportInputs) -> None:
    """Add one part for each option that is in use."""
    if inputs.settings.data.duration:
        _add_lengths(section, inputs)
    if "time_frequency" in inputs.settings.models:
        _add_time_frequency(section, inputs)
    if inputs.settings.data.target:
        _add_regression(section, inputs)


def _add_lengths(section: Section, inputs: ReportInputs) -> None:
    seconds = np.concatenate([np.isfinite(trials.data[:, 0]).sum(axis=1) / trials.rate for trials in inputs.cohort])
    positive = np.concatenate([trials.label for trials in inputs.cohort]) == 1
    auc = mannwhitneyu(seconds[positive], seconds[~positive]).statistic / (positive.sum() * (~positive).sum())
    section.add_heading("Sentences of different lengths")
    section.add_paragraph(
        f"The trials last from {seconds.min():.2f} to {seconds.max():.2f} s, as given by the column "
        f"'{inputs.settings.data.duration}'. No model reads the samples after a sentence's end. Length alone predicts "
        f"the class with an AUC of {max(auc, 1 - auc):.2f}."
    )


def _format_p_clause(p: float, suffix: str = "") -> str:
    return "" if np.isnan(p) else f", {format_p(p)}{suffix}"


def _add_time_frequency(section: Section, inputs: ReportInputs) -> None:
    summary = inputs.get_table("summary").query("model == 'time_frequency' and score == 'auc'").set_index("window")
    sentences = [
        "The time-frequency model applies shrinkage LDA to the magnitudes of Morlet wavelet coefficients, so it can "
        "detect changes in power that cancel in an ERP."
    ]
    for window, name in inputs.window_names.items():
        auc = format_estimate(*summary.loc[window, ["mean", "low", "high"]], digits=2)
        sentences.append(f"On the {name}, its AUC was {auc}.")
        if "lda" in inputs.settings.models:
            pairs = inputs.get_table("comparisons").query("score == 'auc' and window == other_window == @window")
            models = ["lda", "time_frequency"]
            row = pairs[pairs.model.isin(models) & pairs.other_model.isin(models)].iloc[0]
            gain = (row.difference, row.low, row.high) if row.model != "lda" else (-row.difference, -row.high, -row.low)
            sentences.append(
                f"Its gain over LDA on amplitudes, with the same splits, was {format_estimate(*gain, digits=2)}"
                f"{_format_p_clause(row.p_holm, ' (corrected)')}."
            )
    if "lda" not in inputs.settings.models:
        sentences.append("Add lda to eeg.models to compare it with the same classifier on amplitudes.")
    section.add_heading("Time-frequency features")
    section.add_paragraph(" ".join(sentences))


def _add_regression(section: Section, inputs: ReportInputs) -> None:
    target = inputs.settings.data.target
    text = (
        f"A ridge regression on amplitudes estimated each test trial's value in the column '{target}', with the same "
        "splits. Its score is the correlation between estimate and true value within each participant. If the classes "
        "differ in that column, separating them is enough to produce a correlation."
    )
    section.add_heading("Estimating a graded value")
    if not inputs.has_table("regression"):
        section.add_paragraph(f"{text} The column varies within no test participant, so there is no correlation.")
        return
    summary, scores = inputs.get_table("regression"), inputs.get_table("regression_scores").query("judged")
    results = [
        f"On the {inputs.window_names[row.window]}, mean r over {format_count(row.participants, 'participant')} was "
        f"{format_estimate(row.r, row.low, row.high, digits=2)}{_format_p_clause(row.p)}."
        for _, row in summary.iterrows()
    ]
    section.add_paragraph(" ".join([text, *results]))
    figure, axis = create_subplots(height=1.3 + 0.5 * len(summary))
    for index, window in enumerate(summary.window):
        row, style = summary.iloc[[index]], get_series_style(index)
        plot_participants(axis, scores.r[scores.window == window], index, 0.5, style["color"])
        axis.errorbar(row.r, [index], xerr=compute_error_bars(row, "r"), **style)
    axis.axvline(0, **REFERENCE_LINE)
    axis.set_yticks(range(len(summary)), [capitalize(inputs.window_names[window]) for window in summary.window])
    axis.set(xlabel=f"Correlation of the estimate with {target} (r)", ylim=(len(summary) - 0.5, -0.5))
    caption = "The mean correlation with its 95% interval, through Fisher's z. Each faint dot is one test participant."
    inputs.add_figure(section, "regression", figure, caption)
