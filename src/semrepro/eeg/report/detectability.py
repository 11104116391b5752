"""Curves for planning a study: accuracy against the effect size, and against the number of training participants."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from semrepro.eeg.report.attention import add_attention_figure, describe_attention
from semrepro.eeg.report.inputs import STUDY_RUN, ReportInputs, capitalize, get_model_name
from semrepro.eeg.settings import GRU_MODELS
from semrepro.report.marks import REFERENCE_LINE, compute_error_bars, get_series_style
from semrepro.report.section import Section
from semrepro.report.style import create_subplots
from semrepro.stats.apa import format_estimate
from semrepro.text import format_count, format_series


def _plot_curves(inputs: ReportInputs, table: pd.DataFrame, x_column: str, x_label: str) -> Figure:
    figure, axes = create_subplots(1, len(inputs.window_names), height=4, sharey=True, squeeze=False)
    for axis, (window, title) in zip(axes[0], inputs.window_names.items(), strict=True):
        for index, model in enumerate(inputs.settings.models):
            if len(rows := table[(table.model == model) & (table.window == window)]):
                style = {"markersize": 4, "linewidth": 1.2, "elinewidth": 0.7, "label": get_model_name(model)}
                errors = 100 * compute_error_bars(rows)
                axis.errorbar(rows[x_column], 100 * rows["mean"], errors, **style, **get_series_style(index))
        axis.axhline(50, **REFERENCE_LINE)
        axis.set(title=capitalize(title), xlabel=x_label)
        axis.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes[0, 0].set_ylabel("Balanced accuracy (%)")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _format_detection_threshold(rows: pd.DataFrame) -> str:
    """The smallest effect at and above which every interval exceeds both chance and the score with no effect."""
    baseline = max([0.5, *rows["mean"][rows.effect == 0]])
    detected = rows[::-1][(rows.low > baseline)[::-1].cummin()]
    return f"{detected.effect.min():g}" if len(detected) else "none"


def add_detectability(section: Section, inputs: ReportInputs) -> None:
    """Add accuracy against the simulated effect, with attention at the largest effect as a positive control."""
    if not inputs.has_table("detectability"):
        return
    table, simulation = inputs.get_table("detectability"), inputs.settings.simulation
    effects, null = sorted(table.effect.unique()), table[table.effect == 0]
    text = (
        f"The same cohort was simulated with effects of {format_series(f'{effect:g}' for effect in effects)} µV, and "
        "the models were trained on each."
    )
    if GRU_MODELS.keys() & set(table.model):
        text += " At every effect size, the GRUs use the classifier's default hyperparameters, without a search."
    if simulation.power_effect:
        text += f" The theta burst of {simulation.power_effect:g} µV is present at every effect size, including 0."
    if len(null):
        text += f" At 0 µV, mean balanced accuracy lay between {null['mean'].min():.1%} and {null['mean'].max():.1%}."
    if false_positive_count := (null.low > 0.5).sum():
        text += (
            f" There, {false_positive_count} of {format_count(len(null), 'interval')} lay above 50%, as 1 in 40 does "
            "by chance. The cohorts share their noise, so that error carries over to the other effect sizes."
        )
    section.add_heading("The effect size that each model needs")
    section.add_paragraph(text)
    caption = "Accuracy against the size of the effect, with 95% intervals over test participants."
    inputs.add_figure(section, "detectability", _plot_curves(inputs, table, "effect", "Simulated effect (µV)"), caption)
    if inputs.judged_count > 1:
        thresholds = [
            {"Model": get_model_name(str(model))}
            | {
                capitalize(name): _format_detection_threshold(rows[rows.window == window])
                for window, name in inputs.window_names.items()
            }
            for model, rows in table.groupby("model", sort=False)
        ]
        caption = "The smallest of these effects, in µV, at and above which a model's 95% interval exceeds chance"
        caption += " and its own score at 0 µV." if len(null) else "."
        section.add_table(pd.DataFrame(thresholds), inputs.format_caption(caption))
    if inputs.has_table("detectability_attention") and effects[-1] > simulation.effect:
        _add_positive_control(section, inputs, table, effects[-1])


def _add_positive_control(section: Section, inputs: ReportInputs, table: pd.DataFrame, effect: float) -> None:
    row = table.set_index(["model", "window", "effect"]).loc[(*STUDY_RUN, effect)]
    measures = inputs.get_table("detectability_measures")
    section.add_paragraph(
        f"The largest effect, {effect:g} µV, is a positive control of whether attention finds the terminal phrase. "
        f"There the GRU with attention scored {format_estimate(row['mean'], row.low, row.high, scale=100, unit='%')} "
        f"on the whole sentence. {describe_attention(inputs, measures[measures.effect == effect].set_index('measure'))}"
        + ("" if row.low > 0.5 else " The control failed: even here, the run does not show that the model learnt.")
    )
    curves = inputs.get_table("detectability_attention")
    add_attention_figure(section, inputs, "attention_control", curves, f"Attention at an effect of {effect:g} µV,")


def add_training_sizes(section: Section, inputs: ReportInputs) -> None:
    """Add accuracy against the number of training participants."""
    if not inputs.has_table("training_sizes"):
        return
    table = inputs.get_table("training_sizes")
    text = (
        f"Each model was trained again on nested subsets of {format_series(sorted(set(table.training_participants)))} "
        "training participants, and tested on the same participants as before."
    )
    if GRU_MODELS.keys() & set(table.model):
        text += " The GRUs keep the hyperparameters that were selected on all training participants."
    section.add_heading("The number of training participants")
    section.add_paragraph(text)
    figure = _plot_curves(inputs, table, "training_participants", "Training participants")
    caption = "Accuracy against the number of training participants, with 95% intervals over test participants."
    inputs.add_figure(section, "training_sizes", figure, caption)
