"""The figures of the perirhinal study."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from scipy.special import stdtrit

from semrepro.perirhinal import published
from semrepro.perirhinal.fit.result import Fit
from semrepro.perirhinal.scores import Scores
from semrepro.perirhinal.settings import CONTROLS, PARTIAL_LESIONS
from semrepro.perirhinal.snapshots import Snapshot
from semrepro.report import style
from semrepro.report.marks import REFERENCE_LINE

FACTORS = {
    "delay": "Delay (interfering objects)",
    "difficulty": "Difficulty (features shared, of 4)",
    "list_length": "List length (objects)",
    "repetition": "Objects of the session",
    "own": "Your list",
    "behaviour": "Condition",
}
_SHORT_FACTORS = {"delay": "Interfering objects", "difficulty": "Features shared"}
_D_LABEL = "Discrimination d"
_COLOURS = (style.BLUE, style.VERMILION, style.GREEN, style.ORANGE, style.PINK, style.SKY, style.BLACK)
_MARKERS = "os^Dv<"
_MAX_TICK_COUNT = 20


def _truncate_label(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:23]}…"


def _plot_means(
    axes: Axes,
    series: Mapping[str, np.ndarray],
    conditions: Sequence[str],
    factor: str,
    colours: Sequence[str] = _COLOURS,
    offsets: np.ndarray | None = None,
) -> None:
    """Each series' mean over its rows (seeds or animals), with the mean's 95% t interval."""
    positions = np.array(conditions, dtype=float) if factor == "delay" else np.arange(len(conditions))
    for index, (name, values) in enumerate(series.items()):
        count = len(values)
        error = stdtrit(count - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(count) if count > 1 else None
        line_style: dict[str, Any] = {"color": colours[index % len(colours)], "marker": _MARKERS[index % len(_MARKERS)]}
        line_style["linestyle"] = "--" if index else "-"
        # A legend skips a label that starts with an underscore.
        axes.errorbar(
            positions + (0 if offsets is None else offsets[index]),
            values.mean(axis=0),
            error,
            capsize=3,
            ms=4.5,
            label=f" {_truncate_label(name)}",
            **line_style,
        )
    if factor != "delay" or np.diff(positions).min() > np.ptp(positions) / 7:
        _label_ticks(axes, positions, conditions)
    axes.margins(x=0.25 if len(conditions) < 3 else 0.08)
    axes.set_xlabel(FACTORS[factor])


def _label_ticks(axes: Axes, positions: np.ndarray, labels: Sequence[str]) -> None:
    step = -(-len(labels) // _MAX_TICK_COUNT)
    names = [_truncate_label(name) for name in labels[::step]]
    rotate = len(names) * max(map(len, names)) > 40
    axes.set_xticks(positions[::step], names, rotation=40 * rotate, ha="right" if rotate else "center")


def _add_legend_below(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def _include_zero(axes: Axes) -> None:
    low, high = axes.get_ylim()
    axes.set_ylim(min(low, 0), max(high * 1.05, 0))


def _plot_groups(axes: Axes, scores: Scores, factor: str) -> None:
    means = scores.compute_means()
    _plot_means(axes, {"Intact": means[:, 0], "Lesioned": means[:, 1]}, scores.conditions, factor)


def plot_discrimination(experiments: Mapping[str, Scores], titles: Mapping[str, str]) -> Figure:
    """d of both groups, with one panel for each experiment in `titles`."""
    figure, (panels,) = style.create_subplots(1, len(titles), sharey=True, squeeze=False)
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        _plot_groups(axes, experiments[name], name)
        axes.set_title(title)
    panels[0].set_ylabel(_D_LABEL)
    _include_zero(panels[0])
    _add_legend_below(figure, panels[0])
    return figure


def plot_published_f(difficulty: Scores) -> Figure:
    figure, panels = style.create_subplots(1, 3, height=2.5, sharey=True)
    titles = ("Group, F(1, 10)", "Difficulty, F(3, 30)", "Interaction, F(3, 30)")
    for axes, title, (effect, published_f) in zip(panels, titles, published.F_VALUES.items(), strict=True):
        ratios = difficulty.get_effect(effect, "F")
        ratios = ratios[ratios > 0]
        low, high = ratios.min(initial=published_f), ratios.max(initial=published_f)
        margin = max(1.2, np.sqrt(10 * low / high))  # a decade always holds two ticks
        low, high = low / margin, high * margin
        axes.hist(ratios, np.geomspace(low, high, 15), color=style.SKY, label="Our seeds")
        axes.axvline(published_f, color=style.BLACK, linestyle="--", label="Cowell et al.")
        axes.set(xscale="log", title=title, xlabel="F (log scale)")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if high / low < 100 else (1,)))
        axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,g}"), minor_formatter=NullFormatter())
    panels[0].set_ylabel("Seeds")
    panels[0].yaxis.get_major_locator().set_params(integer=True)
    _add_legend_below(figure, panels[0])
    return figure


def plot_encoding(snapshots: Sequence[Snapshot]) -> Figure:
    """The sample's activation before and after encoding: the whole perirhinal grid, its peak, and a caudal one."""
    figure, rows = style.create_subplots(2, 3, height=5.1)
    scale = {"vmin": 0, "vmax": snapshots[-1].peaks.max(), "interpolation": "none"}
    edge = snapshots[0].peaks.shape[-1] / 2
    for panels, snapshot, stage in zip(rows, snapshots, ("Before encoding", "After encoding"), strict=True):
        image = panels[0].imshow(snapshot.perirhinal, **scale)
        panels[0].set(title="Perirhinal grid, whole", ylabel=f"{stage}\nRow")
        for axes, grid, name in zip(panels[1:], (-1, 0), ("Perirhinal peak", "A caudal peak"), strict=True):
            axes.imshow(snapshot.peaks[grid], extent=(-edge, edge, edge, -edge), **scale)
            axes.set_title(f"{name}\nselectivity {1000 * snapshot.selectivity[grid]:.2f}")
    for axes, label in zip(rows[1], ("Column", "Units from the winner", "Units from the winner"), strict=True):
        axes.set_xlabel(label)
    figure.colorbar(image, ax=rows, label="Activation (−ln mismatch)", shrink=0.7)
    return figure


def plot_mechanism(delay: Scores) -> Figure:
    figure, panels = style.create_subplots(1, 2, sharey=True)
    for axes, layer, inputs in zip(panels, ("caudal", "perirhinal"), ("features", "whole objects"), strict=True):
        items = {"Sample": "familiar", "Novel object": "novel"}
        series = {label: 1000 * delay.compute_means(f"{layer}_{item}")[:, 0] for label, item in items.items()}
        _plot_means(axes, series, delay.conditions, "delay", (style.GREEN, style.PINK))
        axes.set_title(f"{layer.capitalize()} layer ({inputs})")
    panels[0].set_ylabel("Selectivity (thousandths)")
    _include_zero(panels[0])
    _add_legend_below(figure, panels[0])
    return figure


def plot_control(experiments: Mapping[str, Scores]) -> Figure:
    figure, panels = style.create_subplots(1, 2, sharey=True)
    for axes, (name, original) in zip(panels, CONTROLS.items(), strict=True):
        series = {"Conjunctions": experiments[original].deficit, "Single features": experiments[name].deficit}
        axes.axhline(0, **REFERENCE_LINE)
        _plot_means(axes, series, experiments[name].conditions, original, (style.BLUE, style.ORANGE))
    panels[0].set_ylabel("Intact minus lesioned d")
    _add_legend_below(figure, panels[0])
    return figure


def plot_published_means(lists: Scores) -> Figure:
    figure, axes = style.create_subplots(width=4.4, height=3.9)
    simulated = lists.compute_means().mean(axis=0)
    expected = np.array([[published.MEANS[name][group] for name in lists.conditions] for group in lists.group_names])
    span = np.array([expected.min() - 0.04, expected.max() + 0.04])
    band = {"color": style.GREY, "alpha": 0.18, "linewidth": 0, "label": f"Within {published.MEAN_TOLERANCE}"}
    axes.fill_between(span, span - published.MEAN_TOLERANCE, span + published.MEAN_TOLERANCE, **band)
    for index, group in enumerate(lists.group_names):
        axes.plot(
            expected[index], simulated[index], _MARKERS[index], color=_COLOURS[index], ms=5, label=group.capitalize()
        )
    axes.set(xlabel="Mean d from Cowell's program", ylabel="Mean d here")
    axes.legend()
    return figure


def plot_key_result(experiments: Mapping[str, Scores], names: Sequence[str]) -> Figure:
    """A small version of `plot_discrimination`, for the first screen."""
    figure, (panels,) = style.create_subplots(1, len(names), sharey=True, squeeze=False, **style.KEY_SIZE)
    for axes, name in zip(panels, names, strict=True):
        _plot_groups(axes, experiments[name], name)
        axes.set_xlabel(_SHORT_FACTORS.get(name, FACTORS[name]))
    panels[0].set_ylabel(_D_LABEL)
    _include_zero(panels[0])
    panels[0].legend(loc="lower left")
    return figure


def plot_partial_lesions(experiments: Mapping[str, Scores], fractions: Sequence[float]) -> Figure:
    """One line per lesion fraction, from the intact to the lesioned group."""
    figure, panels = style.create_subplots(1, 2, sharey=True)
    for axes, (name, original) in zip(panels, PARTIAL_LESIONS.items(), strict=True):
        means = collect_lesion_means(experiments[original], experiments[name], fractions)
        colours = [to_hex(colormaps[style.SEQUENTIAL](0.85 * fraction)) for fraction in means]
        series = {f"{100 * fraction:g}%": values for fraction, values in means.items()}
        _plot_means(axes, series, experiments[name].conditions, original, colours)
    panels[0].set_ylabel(_D_LABEL)
    _include_zero(panels[0])
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside right upper", title="Removed", ncols=1 + len(means) // 12
    )
    return figure


def collect_lesion_means(complete: Scores, partial: Scores, fractions: Sequence[float]) -> dict[float, np.ndarray]:
    """Mean d (seeds, conditions) by lesion fraction, including 0 and 1."""
    intact, lesioned = complete.compute_means().swapaxes(0, 1)
    return {0: intact, **dict(zip(fractions, partial.compute_means().swapaxes(0, 1), strict=True)), 1: lesioned}


def _plot_animals(axes: Axes, animals: Scores) -> None:
    """Each animal as a dot, and each group's mean with its 95% interval."""
    series = {group: animals.d[0, animals.groups == group] for group in animals.group_names}
    offsets = _spread_groups(animals)
    for index, values in enumerate(series.values()):
        jitter = (np.arange(len(values))[:, None] * 0.618 % 1 - 0.5) * np.ptp(offsets) / len(offsets) / 2
        positions = np.arange(values.shape[1]) + offsets[index] + jitter
        axes.plot(positions.flat, values.flat, ".", color=_COLOURS[index % len(_COLOURS)], alpha=0.3, markersize=4)
    _plot_means(axes, series, animals.conditions, "behaviour", offsets=offsets)
    axes.axhline(0, **REFERENCE_LINE)
    axes.set_ylabel(_D_LABEL if np.abs(animals.d).max() <= 1 else "Score in your table")
    if len(animals.conditions) == 1:
        _label_ticks(axes, offsets, animals.group_names)
        axes.set_xlabel("Group")


def _spread_groups(animals: Scores) -> np.ndarray:
    """Each group's horizontal offset from its condition, so that intervals do not overlap."""
    return np.linspace(-0.07, 0.07, len(animals.group_names))


def plot_key_animals(animals: Scores) -> Figure:
    figure, axes = style.create_subplots(**style.KEY_SIZE)
    _plot_animals(axes, animals)
    if len(animals.conditions) > 1:
        figure.legend(loc="outside upper center", ncols=min(3, len(animals.group_names)))
    return figure


def plot_behaviour(animals: Scores, experiments: Mapping[str, Scores], model_experiments: Sequence[str]) -> Figure:
    """The user's animals, then the model in `model_experiments`."""
    shares_scale = bool(np.abs(animals.d).max() <= 1)
    figure, (first, *others) = style.create_subplots(1, 1 + len(model_experiments), height=3.4, sharey=shares_scale)
    _plot_animals(first, animals)
    first.set_title("Your animals")
    for axes, name in zip(others, model_experiments, strict=True):
        _plot_groups(axes, experiments[name], name)
        axes.set(title="The model", ylabel="" if shares_scale else _D_LABEL, xlabel=FACTORS[name].replace(" (", "\n("))
    for axes in () if shares_scale else others:
        _include_zero(axes)
    if len(animals.conditions) > 1:
        first.legend()
    others[0].legend()
    return figure


def plot_fit(animals: Scores, fit: Fit) -> Figure:
    """The animals as in `plot_behaviour`, with the fitted means as crosses."""
    figure, axes = style.create_subplots(width=6, height=3.4)
    _plot_animals(axes, animals)
    positions = _spread_groups(animals)[:, None] + np.arange(len(animals.conditions))
    axes.plot(positions.flat, fit.means["fitted"], "x", color=style.BLACK, ms=8, zorder=3, label="Fitted model")
    figure.legend(loc="outside right upper")
    return figure
