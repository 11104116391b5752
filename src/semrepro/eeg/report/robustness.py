"""The measures behind the claims, as the settings that Motomura et al. leave unstated vary."""

from semrepro.eeg.report.inputs import ReportInputs
from semrepro.report.marks import REFERENCE_LINE, compute_error_bars
from semrepro.report.section import Section
from semrepro.report.style import BLUE, VERMILION, create_subplots
from semrepro.text import format_count

MEASURE_TITLES = {
    "above_chance": "Accuracy\nminus chance",
    "attention_gain": "With minus\nwithout attention",
    "whole_gain": "Whole minus\nterminal",
    "terminal_attention_excess": "Terminal attention\nminus time",
    "attention_differs_by_prediction": "Terminal attention\nby prediction",
}
VARIATION_LABELS = {
    "": "As configured",
    "lowpass": "Low-pass {} Hz",
    "noise": "Noise {} SD",
    "augmentation": "No augmentation",
    "training_seed": "Training seed {}",
}


def add_robustness(section: Section, inputs: ReportInputs) -> None:
    """Add a figure with one panel per measure and one row per variation."""
    if not inputs.has_table("measures"):
        return
    table = inputs.get_table("measures")
    variations = table[["parameter", "value"]].drop_duplicates(ignore_index=True)
    if len(variations) < 2:
        return
    table = table.merge(variations.reset_index(names="row"))
    combined = not variations.parameter.isin(VARIATION_LABELS).all()
    accuracy = 50 + table["mean"][table.measure == "above_chance"]
    section.add_heading("Robustness to unstated settings")
    section.add_paragraph(
        f"The GRUs behind the claims were trained again in {format_count(len(variations) - 1, 'variation')}, with "
        "their selected size and penalty. Across these and the configured run, the balanced accuracy of the GRU with "
        f"attention on the {inputs.window_names['whole']} lay between {accuracy.min():.1f}% and {accuracy.max():.1f}%."
    )
    measures = [measure for measure in MEASURE_TITLES if measure in set(table.measure)]
    height = 1.5 + min(0.22 * len(variations), 4)
    figure, axes = create_subplots(1, len(measures), height=height, sharey=True, squeeze=False)
    for axis, measure in zip(axes[0], measures, strict=True):
        for configured, rows in table[table.measure == measure].groupby(table.parameter == ""):
            style = {"markersize": 2 if combined else 4, "linewidth": 0.9, "color": VERMILION if configured else BLUE}
            axis.errorbar(rows["mean"], rows.row, xerr=compute_error_bars(rows), fmt="o", **style)
        axis.axvline(0, **REFERENCE_LINE)
        left, right = axis.get_xlim()
        axis.set_xlim(min(left, -2.5), max(right, 2.5))  # so that a negligible difference is not magnified
        axis.set_title(MEASURE_TITLES[measure], fontsize=9)
    labelled = variations.head(1) if combined else variations
    axes[0, 0].set_yticks(labelled.index, [VARIATION_LABELS[name].format(value) for name, value in labelled.to_numpy()])
    axes[0, 0].set_ylim(len(variations) - 0.5, -0.5)
    figure.supxlabel("Percentage points", fontsize="medium")
    caption = "The measures that decide the claims, with 95% intervals over test participants. Each claim predicts "
    caption += "a value above zero." + (" Each further row is one combination of the settings." if combined else "")
    inputs.add_figure(section, "robustness", figure, caption)
