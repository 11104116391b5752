"""The inner folds: which hyperparameters they selected, and whether training was long enough."""

import pandas as pd
from matplotlib.collections import LineCollection

from semrepro.eeg.evaluation.selection import HYPERPARAMETERS
from semrepro.eeg.report.inputs import ReportInputs
from semrepro.report.section import Section
from semrepro.report.style import BLUE, GREY, VERMILION, create_subplots
from semrepro.text import format_count, format_series


def add_training(section: Section, inputs: ReportInputs) -> None:
    """Add validation loss over training, and the selected hyperparameters."""
    if not inputs.has_table("validation"):
        return
    curves = inputs.get_table("validation")
    stops = curves[curves.epoch == curves.stop]
    chosen = stops[stops.chosen]
    section.add_heading("Selecting the GRUs' hyperparameters")
    sentences = (
        _describe_training_length(inputs, curves),
        _describe_collapsed(stops),
        _describe_failures(inputs, chosen),
    )
    section.add_paragraph(" ".join(filter(None, sentences)))
    _add_loss_curves(section, inputs, curves)
    table = pd.DataFrame(
        {
            "Model": map(inputs.get_run_label, chosen.model, chosen.window, strict=True),
            "Outer fold": chosen.outer.to_numpy(),
            "Hidden units": chosen.hidden.to_numpy(),
            "Noisy copies": chosen.augmentation.to_numpy(),
            "L2": chosen.l2.to_numpy(),
            "Epochs": [f"{epochs:g}" for epochs in chosen.stop],
            "Validation accuracy (%)": [f"{100 * accuracy:.1f}" for accuracy in chosen.validation_accuracy],
        }
    ).drop(columns=[] if inputs.cross_validated else ["Outer fold"])
    caption = "The selected hyperparameters. Validation accuracy is the best of many, so it is optimistic."
    section.add_table(table, inputs.format_caption(caption), collapsed=len(table) > 8)


def _describe_training_length(inputs: ReportInputs, curves: pd.DataFrame) -> str:
    limit = inputs.settings.epochs
    minima = curves[curves.chosen].sort_values("validation_loss").drop_duplicates(["model", "window", "outer"])
    stopping = ", and evaluated at its lowest mean validation loss from the first epoch on"
    text = f"Each candidate was trained for {format_count(limit, 'epoch')}{stopping if limit > 1 else ''}. "
    if unfinished := (minima.epoch == limit).sum():
        return text + (
            f"For {unfinished} of the {format_count(len(minima), 'selected candidate')}, the loss was lowest at the "
            "end, so longer training (eeg.epochs) might help."
        )
    return text + "Every selected candidate reached its lowest loss before the end."


def _describe_collapsed(stops: pd.DataFrame) -> str:
    if not (collapsed_count := (stops.silent & ~stops.chosen).sum()):
        return ""
    return f"The search skipped {collapsed_count:,} of {len(stops):,} candidates whose weights had collapsed to zero."


def _describe_failures(inputs: ReportInputs, chosen: pd.DataFrame) -> str:
    losses = chosen.groupby(["model", "window"], sort=False)[["validation_loss", "guessing_loss"]].mean()
    if not (
        failed := [inputs.get_run_name(*key) for key in losses.index[losses.validation_loss >= losses.guessing_loss]]
    ):
        return ""
    names = "every GRU" if len(failed) == len(losses) > 1 else format_series(f"the {name}" for name in failed)
    return (
        f"For {names}, the mean validation loss of the selected candidates was no lower than that of guessing. "
        "Accuracy can still exceed chance, because the loss also penalises overconfidence."
    )


def _add_loss_curves(section: Section, inputs: ReportInputs, curves: pd.DataFrame) -> None:
    models = list(dict.fromkeys(curves.model))
    height = 0.9 + 2 * len(inputs.window_names)
    figure, axes = create_subplots(
        len(inputs.window_names), len(models), height=height, sharex=True, sharey=True, squeeze=False
    )
    for row, window in zip(axes, inputs.window_names, strict=True):
        for axis, model in zip(row, models, strict=True):
            run_curves = curves[(curves.model == model) & (curves.window == window)]
            overall = run_curves.groupby([*HYPERPARAMETERS, "epoch"], as_index=False).validation_loss.mean()
            for rows, keys, style in (
                (overall, HYPERPARAMETERS, {"color": GREY, "linewidth": 0.5, "alpha": 0.5, "label": "Each candidate"}),
                (run_curves[run_curves.chosen], ["outer"], {"color": BLUE, "linewidth": 1.4, "label": "Selected"}),
            ):
                lines = [line[["epoch", "validation_loss"]].to_numpy() for _, line in rows.groupby(keys)]
                axis.add_collection(LineCollection(lines, **style))  # type: ignore[arg-type]
            stops = run_curves[run_curves.chosen & (run_curves.epoch == run_curves.stop)]
            axis.plot(stops.epoch, stops.validation_loss, "o", color=VERMILION, markersize=4, label="Selected length")
            axis.axhline(run_curves.guessing_loss.mean(), color="black", linewidth=0.8, linestyle=":", label="Chance")
            axis.set_title(inputs.get_run_label(model, window))
        row[0].set_ylabel("Validation loss (nats)")
    for axis in axes[-1]:
        axis.set_xlabel("Epochs over the augmented set")
    # Candidates that overfit reach losses at which the selected ones would all look flat.
    selected_limit = curves.validation_loss[curves.chosen & (curves.epoch == curves.stop)].max() + 0.1
    high = axes[0, 0].get_ylim()[1]
    axes[0, 0].set_ylim(
        curves[["validation_loss", "guessing_loss"]].min(axis=None) - 0.015, min(high, max(0.9, selected_limit))
    )
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    fold_note = " There is one selected curve for each outer fold." if inputs.cross_validated else ""
    caption = f"Cross-entropy on the validation participants, averaged over the inner folds.{fold_note}"
    inputs.add_figure(section, "validation_loss", figure, caption)
