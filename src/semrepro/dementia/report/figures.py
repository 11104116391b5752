"""The dementia study's figures."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import betaincinv

from semrepro.dementia.report.inputs import ACTIVATION_LABELS, ReportInputs
from semrepro.report import style

MAX_NAME_LENGTH = 26
RELIABLE_FRACTION = 0.9
"""Of seeds, as for a reproduced pattern."""
LEVEL_COLOURS = (*style.PALETTE[:6], style.GREY)
ERROR_TYPE_COLOURS = {
    "correct": "#D9DCE1",
    "coordinate": style.BLUE,
    "superordinate": style.ORANGE,
    "cross-category": style.PINK,
    "wrong item": style.BLUE,
    "omission": style.GREY,
}


def _truncate_names(names: list[str]) -> list[str]:
    return [name if len(name) <= MAX_NAME_LENGTH else f"{name[: MAX_NAME_LENGTH - 1]}…" for name in names]


def plot_outputs(inputs: ReportInputs, panels: list[tuple[str, int]]) -> Figure:
    """The true features, then the first seed's output for each (condition, neurons left)."""
    targets = inputs.plotted_targets
    items, features = list(targets.index), list(targets.columns)
    maps = [("Truth", targets.to_numpy())] + [
        (
            f"{inputs.condition_labels[condition]}\n{inputs.format_stage(left)}".replace(", ", "\n"),
            inputs.example[f"outputs_{condition}"][-1 - left],
        )
        for condition, left in panels
    ]
    figure, axes = style.create_subplots(1, len(maps), height=1.7 + 0.17 * len(features), sharey=True)
    edges = np.flatnonzero(np.diff(inputs.dataset.levels[inputs.dataset.plotted_indices[1]])) + 0.5
    for axis, (title, values) in zip(axes, maps, strict=True):
        image = axis.imshow(values.T, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
        axis.set_title(title, fontsize=9)
        axis.set_xticks(range(len(items)), _truncate_names(items), rotation=90, fontsize=8 if len(items) < 10 else 7)
        axis.tick_params(length=0)
        axis.spines[:].set_visible(False)
        for edge in edges:
            axis.axhline(edge, color="white", linewidth=1.5)
    axes[0].set_yticks(range(len(features)), _truncate_names(features), fontsize=8)
    figure.colorbar(image, ax=axes, label="Output (1 = has the feature)", extend="both", aspect=30, pad=0.02)
    return figure


def _plot_band(axis: Any, rows: Any, colour: str, label: str) -> None:
    axis.fill_between(rows["neurons_left"], rows["low"], rows["high"], color=colour, alpha=0.18, linewidth=0)
    axis.plot(rows["neurons_left"], rows["median"], color=colour, label=label)


def _format_atrophy_axis(axis: Any, inputs: ReportInputs) -> None:
    axis.set_xlim(inputs.hyperparameters.hidden, 0)
    axis.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))


def plot_order(inputs: ReportInputs) -> Figure:
    """The key figure: the linear network's median error by level, with and without relearning."""
    curves, names = inputs.tables["curves"].query("activation == 'linear'"), inputs.dataset.level_names
    figure, axes = style.create_subplots(1, 2, sharey=True, **style.KEY_SIZE)
    for axis, condition in zip(axes, ("base", "relearn"), strict=True):
        medians = curves[curves["condition"] == condition].pivot(index="neurons_left", columns="level", values="median")
        # Many levels would not fit the legend, so it names only the two ends.
        ends = {0: f"{names[0]} (general)", len(names) - 1: f"{names[-1]} (specific)"}
        for level, name in enumerate(names):
            label = ends.get(level, name if len(names) <= 4 else None)
            axis.plot(medians[level + 1], color=LEVEL_COLOURS[level % len(LEVEL_COLOURS)], label=label)
        axis.set(title=inputs.condition_labels[condition], xlabel="Neurons left")
        _format_atrophy_axis(axis, inputs)
    axes[0].set_ylabel("Error (%)")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, labelspacing=0.2)
    return figure


def plot_error_curves(inputs: ReportInputs) -> Figure:
    """Error by level as neurons are lost, for each network and condition."""
    curves = inputs.tables["curves"]
    figure, axes = style.create_subplots(2, 3, height=5.2, sharex=True, sharey=True)
    for row, activation in zip(axes, ACTIVATION_LABELS, strict=True):
        for axis, condition in zip(row, ("base", "relearn", "skewed"), strict=True):
            panel = curves[(curves["activation"] == activation) & (curves["condition"] == condition)]
            for level, name in enumerate(inputs.dataset.level_names):
                rows = panel[panel["level"] == level + 1]
                _plot_band(axis, rows, LEVEL_COLOURS[level % len(LEVEL_COLOURS)], name)
                if (activation, condition) == ("linear", "relearn"):
                    axis.plot(rows["neurons_left"], rows["eckart_young"], ":", color=style.BLACK, linewidth=1.1)
            axis.set_title(f"{ACTIVATION_LABELS[activation]}: {inputs.condition_labels[condition].lower()}")
            _format_atrophy_axis(axis, inputs)
        row[0].set_ylabel("Error (% of an all-zero output's)")
    axes[1, 1].set_xlabel("Hidden neurons left")
    axes[0, 0].plot([], [], ":", color=style.BLACK, label="Eckart–Young")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def plot_naming(inputs: ReportInputs) -> Figure:
    """The types of response, stacked, as neurons are lost."""
    table = inputs.tables["naming"]
    figure, axes = style.create_subplots(1, 3, height=3.1, sharey=True)
    for axis, condition in zip(axes, ("base", "relearn", "skewed"), strict=True):
        rows = table[table["condition"] == condition]
        percentages = rows.pivot(index="neurons_left", columns="kind", values="percent")[rows["kind"].unique()]
        edges, below = np.arange(len(percentages) + 1) - 0.5, np.zeros(len(percentages))
        for error_type in percentages:
            above = below + percentages[error_type].to_numpy()
            axis.stairs(
                above,
                edges,
                baseline=below,
                fill=True,
                color=ERROR_TYPE_COLOURS[error_type],
                linewidth=0,
                label=error_type,
            )
            below = above
        _format_atrophy_axis(axis, inputs)
        axis.set(title=inputs.condition_labels[condition], xlim=(edges[-1], edges[0]), ylim=(0, 100))
    axes[0].set_ylabel("Responses (%)")
    axes[1].set_xlabel("Hidden neurons left")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def plot_therapy(inputs: ReportInputs, neurons_left: int) -> Figure:
    """The treated and untreated items' error, with and without a therapy at `neurons_left`."""
    figure, axis = style.create_subplots(width=6, height=3.4)
    for treated, rows in inputs.tables["therapy_gain"].groupby("treated", sort=False):
        group, colour = ("Treated", style.BLUE) if treated else ("Untreated", style.VERMILION)
        axis.plot(rows["neurons_left"], rows["error_percent"], color=colour, label=f"{group} items, with therapy")
        axis.plot(
            rows["neurons_left"], rows["control_error_percent"], "--", color=colour, label=f"{group} items, without"
        )
    axis.axvline(neurons_left, color=style.GREY, linewidth=0.8)
    _format_atrophy_axis(axis, inputs)
    axis.set(xlabel="Hidden neurons left", ylabel="Error (%)", xlim=(min(2 * neurons_left + 2, axis.get_xlim()[0]), 0))
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def plot_similarity(inputs: ReportInputs, neurons_left: int) -> Figure:
    """The first seed's cosine matrices when intact and with `neurons_left`, and the mean cosines at every stage."""
    figure, (top, bottom) = style.create_subplots(2, 3, height=5.6, sharey="row")
    items, table = _truncate_names(list(inputs.plotted_targets.index)), inputs.tables["similarity"]
    panels = [("Intact", inputs.example["cosines_base"][0])] + [
        (
            f"{inputs.condition_labels[c]}\n{inputs.format_stage(neurons_left)}",
            inputs.example[f"cosines_{c}"][-1 - neurons_left],
        )
        for c in ("base", "relearn")
    ]
    for axis, (title, cosines) in zip(top, panels, strict=True):
        image = axis.imshow(cosines, vmin=-1, vmax=1, cmap=style.DIVERGING, aspect="auto", interpolation="nearest")
        axis.set_title(title, fontsize=9)
        axis.set_xticks(range(len(items)), items, rotation=90, fontsize=8)
    top[0].set_yticks(range(len(items)), items, fontsize=8)
    figure.colorbar(image, ax=top, label="Cosine", pad=0.02)
    for axis, condition in zip(bottom, ("base", "relearn", "skewed"), strict=True):
        groups = table[table["condition"] == condition].groupby("pairs", sort=False)
        for (pairs, rows), colour in zip(groups, (style.BLUE, style.VERMILION), strict=False):
            _plot_band(axis, rows, colour, f"Pairs of items: {pairs}")
        axis.set(title=inputs.condition_labels[condition], xlabel="Hidden neurons left")
        _format_atrophy_axis(axis, inputs)
    bottom[0].set_ylabel("Mean cosine")
    figure.legend(*bottom[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def plot_controls(inputs: ReportInputs) -> Figure:
    """Total error beside its bound, and how much relearning it takes to order the loss."""
    curves, doses = inputs.tables["curves"], inputs.tables["doses"]
    totals = curves[(curves["activation"] == "linear") & (curves["level"] == 0)]
    figure, (left, right) = style.create_subplots(1, 2, height=3.6)
    for condition, colour in (("base", style.VERMILION), ("rescaled", style.GREEN), ("relearn", style.BLUE)):
        rows = totals[totals["condition"] == condition]
        # With no neurons there is nothing to rescale.
        _plot_band(
            left, rows.iloc[:-1] if condition == "rescaled" else rows, colour, inputs.condition_labels[condition]
        )
    left.plot(rows["neurons_left"], rows["eckart_young"], ":", color=style.BLACK, label="Eckart–Young bound")
    _format_atrophy_axis(left, inputs)
    left.set(
        title="All features", xlabel="Hidden neurons left", ylabel="Error (% of an all-zero output's)", ylim=(-2, 150)
    )
    left.legend(loc="upper left")

    count, seeds = doses["ordered"].to_numpy(), doses["seeds"].to_numpy()
    low = np.where(count > 0, betaincinv(count, seeds - count + 1, 0.025), 0)
    high = np.where(count < seeds, betaincinv(count + 1, seeds - count, 0.975), 1)
    right.fill_between(doses["relearn_epochs"], 100 * low, 100 * high, color=style.BLUE, alpha=0.18, linewidth=0)
    right.plot(doses["relearn_epochs"], 100 * count / seeds, "o-", color=style.BLUE, markersize=3.5, clip_on=False)
    right.axhline(100 * RELIABLE_FRACTION, color=style.GREY, linestyle="--", linewidth=1)
    right.set_xscale("symlog", linthresh=1, linscale=0.3)
    ticks = [0, 1, 3, 10, 30, 100]
    right.set_xticks(ticks, map(str, ticks))
    right.set(
        title="How much relearning is needed",
        xlabel="Epochs of relearning after each deletion",
        ylabel="Seeds with an ordered loss (%)",
        xlim=(0, doses["relearn_epochs"].max()),
        ylim=(0, 102),
    )
    return figure


def plot_learning(inputs: ReportInputs) -> Figure:
    """The strongest modes' growth beside the exact solution."""
    times, learnt, exact = (inputs.example[name] for name in ("times", "learnt", "exact"))
    figure, axis = style.create_subplots(width=5.5, height=3)
    lines = axis.plot(times, exact, color=style.BLACK, linewidth=1)
    dots = axis.plot(times, learnt, "o", color=style.BLUE, markersize=2.5)
    axis.set(xlabel="Time (rate × epochs)", ylabel="Strength learnt of each mode")
    figure.legend([dots[0], lines[0]], ["Network", "Exact solution"], loc="outside lower center", ncols=2)
    return figure
