"""The distribution of attention over time."""

import pandas as pd

from semrepro.eeg.report.inputs import ReportInputs
from semrepro.report.marks import REFERENCE_LINE
from semrepro.report.section import Section
from semrepro.report.style import BLUE, GREY, VERMILION, create_subplots
from semrepro.stats.apa import format_estimate
from semrepro.text import format_count


def add_attention(section: Section, inputs: ReportInputs) -> None:
    """Add the plot of attention, if the GRU with attention was run."""
    if not inputs.has_table("attention"):
        return
    text = (
        f"The GRU with attention weights each sample of the {inputs.window_names['whole']}, and classifies the "
        f"weighted mean of its hidden states. {describe_attention(inputs, inputs.measures)}"
    )
    if not inputs.study_model_decodes:
        text += " These weights decide no claim until the model's balanced accuracy is shown to exceed chance."
    section.add_heading("Attention over time")
    section.add_paragraph(text)
    add_attention_figure(section, inputs, "attention", inputs.get_table("attention"), "Attention over time")


def describe_attention(inputs: ReportInputs, measures: pd.DataFrame) -> str:
    """Sentences on the terminal window's share of attention, from one run's `measures`, indexed by measure."""
    if not inputs.settings.data.terminal:
        return "No terminal window is set (eeg.data.terminal), so its share of attention is not measured."
    terminal, (negative, positive) = inputs.window_names["terminal"], inputs.condition_names

    def format_measure(measure: str) -> str:
        row = measures.loc[measure]
        estimate = format_estimate(row["mean"], row.low, row.high, unit=" points")
        return f"{estimate} ({format_count(int(row.participants), 'participant')})"

    if "terminal_attention_excess" not in measures.index:
        return f"No trial was correctly classified as {positive}, so attention on the {terminal} is not measured."
    text = (
        f"In trials correctly classified as {positive}, the {terminal}'s share of attention minus its share of time "
        f"was {format_measure('terminal_attention_excess')}."
    )
    if "attention_differs_by_prediction" in measures.index:
        text += (
            f" Its share when the model predicted {positive}, minus its share when the model predicted {negative}, "
            f"was {format_measure('attention_differs_by_prediction')}."
        )
    return text


def add_attention_figure(section: Section, inputs: ReportInputs, name: str, curves: pd.DataFrame, title: str) -> None:
    """Add a figure with one panel per predicted class."""
    terminal, aligned = inputs.settings.data.terminal, inputs.settings.data.terminal_onset is not None
    figure, axes = create_subplots(1, 2, sharex=True, sharey=True)
    for axis, label in zip(axes, (1, 0), strict=True):
        rows = curves[curves.label == label]
        axis.plot(rows.time, rows["mean"], color=BLUE)
        axis.fill_between(rows.time, rows.low.clip(lower=0), rows.high, color=BLUE, alpha=0.2, linewidth=0)
        axis.axhline(1, **REFERENCE_LINE)
        if rows.empty:
            axis.text(0.5, 0.7, "No such trial", transform=axis.transAxes, ha="center", color=GREY)
        if terminal:
            axis.axvspan(*terminal, color=GREY, alpha=0.1, linewidth=0)
        if aligned:
            axis.axvline(0, color=VERMILION, linestyle="--")
        origin = "the terminal phrase's onset" if aligned else "the event"
        axis.set(title=f"Classified as {inputs.condition_names[label]}", xlabel=f"Time from {origin} (s)")
    # A range from 0 to at least 2 keeps nearly uniform attention from looking like a pattern.
    axes[0].set(ylabel="Attention (1 = uniform)", ylim=(0, max(2, axes[0].get_ylim()[1])))
    caption = f"{title} in correctly classified test trials: the mean over participants, with its 95% interval."
    if aligned:
        caption += " The dashed line marks the onset of the terminal phrase."
    if terminal:
        caption += " The terminal window is shaded."
    inputs.add_figure(section, name, figure, caption)
