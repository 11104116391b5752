"""The report's event-related potentials: the grand average, and each participant's."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from semrepro.eeg.analysis.erp import CENTRO_PARIETAL, Erps, compute_erps
from semrepro.eeg.io.channel_names import normalize_channel_name
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.eeg.report.inputs import ReportInputs, capitalize
from semrepro.eeg.report.scalp_maps import can_map, plot_channel_image, plot_scalp_map, truncate_text
from semrepro.report import style
from semrepro.report.section import Section
from semrepro.stats.apa import format_number
from semrepro.stats.participants import compute_t_interval
from semrepro.text import format_count, format_series

_LINES: tuple[dict[str, Any], ...] = ({"color": style.BLUE}, {"color": style.VERMILION, "linestyle": (0, (4, 1))})
_COLUMN_COUNT, _PANELS_PER_FIGURE = 5, 40


def _format_participants(count: int, simulated: bool) -> str:
    return format_count(count, "simulated participant" if simulated else "participant")


def _describe_channels(erps: Erps) -> str:
    names = [erps.channels[index] for index in erps.plotted_indices]
    return names[0] if len(names) == 1 else f"the mean of {format_series(names)}"


def _get_time_label(erps: Erps) -> str:
    return f"Time from the {'terminal phrase' if erps.from_terminal_onset else 'event'} (s)"


def _describe_reference(trials: Trials) -> str:
    if isinstance(trials.reference, list):
        reference = f"The reference is {' and '.join(trials.reference)}"
    else:
        reference = "The reference is the channels' average" if trials.reference else "The reference is as recorded"
    if not trials.baseline:
        return f"{reference}, and no baseline was subtracted."
    start, end = (format_number(time, 2) for time in trials.baseline)
    return f"{reference}, and the baseline is {start} to {end} s from the event."


def _draw_zero_lines(axes: Axes, times: np.ndarray) -> None:
    axes.axhline(0, color=style.GREY, linewidth=0.5)
    if times[0] < 0 < times[-1]:
        axes.axvline(0, color=style.GREY, linewidth=0.5)
    axes.margins(x=0)


def _plot_participant_erps(
    erps: Erps, names: list[str], traces: np.ndarray, classes: Sequence[str], simulated: bool
) -> Figure:
    columns = min(_COLUMN_COUNT, len(names))
    rows = math.ceil(len(names) / columns)
    height = 1.0 + 1.05 * rows
    # Fixed margins and ticks on the outer panels alone: an automatic layout of 40 panels takes seconds.
    figure = Figure(figsize=(style.WIDTH, height))
    grid = figure.add_gridspec(
        rows, columns, left=0.08, right=0.985, bottom=0.52 / height, top=1 - 0.55 / height, wspace=0.12, hspace=0.38
    )
    limit = 1.05 * np.abs(erps.traces).max() or 1
    for index, (name, class_traces) in enumerate(zip(names, traces, strict=True)):
        axes = figure.add_subplot(grid[index], ylim=(-limit, limit))
        _draw_zero_lines(axes, erps.times)
        lines = [
            axes.plot(erps.times, trace, linewidth=1, **line)[0]
            for trace, line in zip(class_traces, _LINES, strict=True)
        ]
        axes.set_title(truncate_text(name, 20), fontsize=8.5, y=1, pad=2)
        for axis, outer in ((axes.xaxis, index + columns >= len(names)), (axes.yaxis, index % columns == 0)):
            axis.set_major_locator(MaxNLocator(3) if outer else NullLocator())
        axes.tick_params(labelsize=8)
    figure.legend(lines, classes, loc="upper center", ncols=2)
    figure.supxlabel(_get_time_label(erps), fontsize="medium", y=0.06 / height)
    figure.supylabel("Simulated amplitude (µV)" if simulated else "Amplitude (µV)", fontsize="medium", x=0.005)
    return figure


def _plot_mean_interval(axes: Axes, times: np.ndarray, traces: np.ndarray, label: str, line: dict[str, Any]) -> None:
    mean, low, high = np.array([compute_t_interval(sample) for sample in traces.T]).T
    axes.fill_between(times, low, high, color=line["color"], alpha=0.18, linewidth=0)
    axes.plot(times, mean, label=label, **line)


def _plot_erp(erps: Erps, classes: Sequence[str], mapped: bool, simulated: bool) -> Figure:
    figure = Figure(figsize=(style.WIDTH, 4.2), layout="constrained")
    axes = figure.subplot_mosaic("ac;bc", width_ratios=(1.6, 1), height_ratios=(1.4, 1))
    for label, (name, line) in enumerate(zip(classes, _LINES, strict=True)):
        _plot_mean_interval(axes["a"], erps.times, erps.traces[:, label], name, line)
    _plot_mean_interval(axes["b"], erps.times, erps.traces[:, 1] - erps.traces[:, 0], "", {"color": style.BLACK})
    start, end = erps.times[erps.peak_window][[0, -1]]
    axes["b"].axvspan(start, end, color=style.YELLOW, alpha=0.3, linewidth=0, zorder=0)
    for panel in "ab":
        _draw_zero_lines(axes[panel], erps.times)
        axes[panel].set_ylabel("Amplitude (µV)")
    axes["a"].set_title("A  Grand average" + (" (simulated)" if simulated else ""), loc="left")
    axes["b"].set_title(f"B  {capitalize(classes[1])} − {classes[0]}", loc="left")
    axes["b"].set_xlabel(_get_time_label(erps))
    figure.legend(*axes["a"].get_legend_handles_labels(), loc="outside upper left", ncols=2)
    axes["c"].set_title(
        f"C  Difference, {start:.2f} to {end:.2f} s" if mapped else "C  Difference by channel", loc="left"
    )
    if mapped:
        values = erps.difference[:, erps.peak_window].mean(axis=1)
        image = plot_scalp_map(axes["c"], values, erps.positions, np.abs(values).max(), erps.plotted_indices)
    else:
        image = plot_channel_image(axes["c"], erps.difference, erps.times, erps.channels)
        axes["c"].set_xlabel(_get_time_label(erps))
    figure.colorbar(image, ax=axes["c"], location="bottom", shrink=0.8, label="Difference (µV)")
    return figure


def add_erp(section: Section, inputs: ReportInputs) -> None:
    """A heading, and the grand-average ERP with its scalp map or, without positions, an image of every channel."""
    cohort, simulated, conditions = inputs.cohort, inputs.simulated, inputs.condition_names
    erps = compute_erps(cohort, inputs.settings.data.terminal)
    mapped = can_map(erps.positions)
    start, end = erps.times[erps.peak_window][[0, -1]]
    differences = (erps.traces[:, 1] - erps.traces[:, 0])[:, erps.peak_window].mean(axis=1)
    by_channel = erps.difference[:, erps.peak_window].mean(axis=1)
    peak = np.abs(by_channel).argmax()
    negative = differences.mean() < 0
    origin = "onset of the terminal phrase" if erps.from_terminal_onset else "event"
    section.add_heading("The simulated event-related potential" if simulated else "The event-related potential")
    section.add_paragraph(
        "An event-related potential (ERP) is the average of many trials; a decoder has to find the difference between "
        f"the classes in one. Over all channels, the {'simulated ' * simulated}classes differ most from "
        f"{format_number(start, 2)} to {format_number(end, 2)} s, counted from the {origin}, and most of all at "
        f"{erps.channels[peak]} ({format_number(by_channel[peak])} µV). In that window, at {_describe_channels(erps)}, "
        f"{conditions[1]} trials are on average {abs(differences.mean()):.1f} µV more "
        f"{'negative' if negative else 'positive'} than {conditions[0]} "
        f"ones, and {np.sum(differences < 0 if negative else differences > 0)} of "
        f"{_format_participants(len(cohort), simulated)} differ in that direction. That window was chosen from "
        "the same data, so this is a description and not a test; no decoder uses the choice."
    )
    is_centro_parietal = normalize_channel_name(erps.channels[erps.plotted_indices[0]]) in CENTRO_PARIETAL
    channel_caption = (
        ""
        if is_centro_parietal
        else " Cz, CPz and Pz are not there, so this is the channel whose mean of both classes varies most."
    )
    panel_caption = (
        "The difference over the scalp in the window that is shaded in B, nose up; larger dots are the channels of A."
        if mapped
        else "The difference at every channel, since too few electrode positions are known for a scalp map."
    )
    section.add_figure(
        "erp",
        _plot_erp(erps, conditions, mapped, simulated),
        f"A: The average of {_format_participants(len(cohort), simulated)} at {_describe_channels(erps)}, positive "
        f"up.{channel_caption} B: The difference between the classes, shaded where it is strongest over all channels. "
        f"Bands are 95% intervals over participants. C: {panel_caption} {_describe_reference(cohort[0])}",
    )


def add_participant_erps(section: Section, inputs: ReportInputs) -> None:
    """One panel per participant, in as many figures as that takes."""
    erps = compute_erps(inputs.cohort, inputs.settings.data.terminal)
    names = [trials.participant for trials in inputs.cohort]
    for page, start in enumerate(range(0, len(names), _PANELS_PER_FIGURE)):
        part = slice(start, start + _PANELS_PER_FIGURE)
        section.add_figure(
            "participant-erps" + (f"-{page + 1}" if page else ""),
            _plot_participant_erps(erps, names[part], erps.traces[part], inputs.condition_names, inputs.simulated),
            f"Each {'simulated ' * inputs.simulated}participant's average of the kept trials at "
            f"{_describe_channels(erps)}. All panels share their scales, and positive is up.",
        )
