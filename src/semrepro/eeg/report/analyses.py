"""The report's parts on the analyses beside the main score, and their sentences for the methods."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from semrepro.eeg.analysis.clusters import PERMUTATION_COUNT
from semrepro.eeg.analysis.erp import is_aligned_to_terminal, merge_positions
from semrepro.eeg.analysis.power import PARTICIPANT_COUNTS, TARGET_POWER, find_sample_size
from semrepro.eeg.report.inputs import ReportInputs, capitalize, get_model_name
from semrepro.eeg.report.scalp_maps import can_map, plot_channel_image, plot_scalp_map
from semrepro.report import style
from semrepro.report.marks import REFERENCE_LINE, plot_participants
from semrepro.report.section import Section
from semrepro.stats.apa import ALPHA, format_estimate, format_number, format_p
from semrepro.stats.participants import compute_t_interval
from semrepro.text import format_count, format_series

_MAP_COUNT = 8
_TEST_NAMES = {"amplitude": "Amplitude test", "decoding": "Decoding above chance"}


@dataclass(frozen=True)
class _Contrast:
    """One contrast's tables and figures. `name` is "" for the main contrast."""

    section: Section
    inputs: ReportInputs
    name: str

    def get_table(self, stem: str) -> pd.DataFrame:
        """The table, or an empty one if the analysis did not run."""
        return self.inputs.tables.get(f"contrasts/{self.name}/{stem}" if self.name else stem, pd.DataFrame())

    @property
    def condition_names(self) -> tuple[str, ...]:
        if not self.name:
            return self.inputs.condition_names
        return tuple(", ".join(events) for events in self.inputs.settings.data.contrasts[self.name])

    @property
    def time_label(self) -> str:
        aligned = is_aligned_to_terminal(self.inputs.cohort[0], self.inputs.settings.data.terminal)
        return "Time from the terminal phrase (s)" if aligned else "Time from the event (s)"

    def add_heading(self, text: str) -> None:
        self.section.add_heading(f"{text}: {self.name}" if self.name else text)

    def add_paragraph(self, text: str) -> None:
        self.section.add_paragraph(self.inputs.format_caption(text))

    def add_figure(self, stem: str, figure: Figure, caption: str) -> None:
        self.inputs.add_figure(self.section, f"{stem}-{self.name}" if self.name else stem, figure, caption)


def format_amplitude_test(test: pd.Series, amplitudes: np.ndarray, conditions: tuple[str, ...]) -> str:
    """A row of erp_test.csv in APA form. `amplitudes` is (participants, classes) in µV."""
    first, second = (
        f"{name} (M = {format_number(values.mean(), 2)} µV, SD = {values.std(ddof=1):.2f})"
        for name, values in zip(conditions, amplitudes.T, strict=True)
    )
    numbers = {
        name: format_number(test[name], 2) for name in ("difference_uv", "low", "high", "t", "dz", "dz_low", "dz_high")
    }
    verb = "differed" if test["p"] < ALPHA else "did not differ significantly"
    return (
        f"The mean amplitude at {test['channels']} from {1000 * test['start']:g} to {1000 * test['end']:g} ms {verb} "
        f"between {second} and {first} trials, mean difference = {numbers['difference_uv']} µV, 95% CI "
        f"[{numbers['low']}, {numbers['high']}], t({test['df']:.0f}) = {numbers['t']}, {format_p(test['p'])}, "
        f"dz = {numbers['dz']}, 95% CI [{numbers['dz_low']}, {numbers['dz_high']}]."
    )


def _add_amplitudes(contrast: _Contrast) -> None:
    test = contrast.get_table("erp_test").iloc[0]
    amplitudes = contrast.get_table("erp_amplitudes")["amplitude_uv"].to_numpy().reshape(-1, 2)
    contrast.add_heading("The amplitude test")
    if np.isfinite(test["t"]):
        text = format_amplitude_test(test, amplitudes, contrast.condition_names)
        contrast.section.add_copyable(contrast.inputs.format_caption(text), "Paired t test")
    figure, (paired, difference) = style.create_subplots(1, 2, height=2.6, width_ratios=(1, 1.3))
    paired.plot(amplitudes.T, color=style.GREY, alpha=0.35, linewidth=0.7)
    paired.plot(amplitudes.mean(axis=0), "o-", color=style.BLACK)
    paired.set(xlim=(-0.4, 1.4), ylabel="Mean amplitude (µV)")
    paired.set_xticks([0, 1], contrast.condition_names)
    paired.set_title("A  Each class", loc="left")
    _plot_estimate(difference, pd.Series(amplitudes[:, 1] - amplitudes[:, 0]), 0)
    difference.axvline(0, **REFERENCE_LINE)
    difference.set(yticks=[], ylim=(-0.6, 0.6), xlabel="{1} − {0} (µV)".format(*contrast.condition_names))
    difference.spines.left.set_visible(False)
    difference.set_title("B  Difference", loc="left")
    contrast.add_figure(
        "erp-amplitudes",
        figure,
        f"The mean amplitude at {test['channels']} from {test['start']:g} to {test['end']:g} s, as eeg.erp fixes them. "
        "A: One line per participant, and their mean. B: One dot per participant, and their mean with its 95% "
        "interval.",
    )


def _plot_estimate(axes: Axes, values: pd.Series, y: float) -> None:
    mean, low, high = compute_t_interval(values)
    plot_participants(axes, values, y, 0.5, style.BLUE)
    axes.errorbar(mean, y, xerr=[[mean - low], [high - mean]], fmt="o", color=style.BLACK, capsize=3)


def _select_significant_clusters(contrast: _Contrast, analysis: str) -> pd.DataFrame:
    clusters = contrast.get_table("clusters")
    return clusters if clusters.empty else clusters[(clusters["analysis"] == analysis) & (clusters["p"] < ALPHA)]


def _add_time_resolved(contrast: _Contrast) -> None:
    aucs = contrast.get_table("time_resolved").pivot(index="participant", columns="time", values="auc")
    times, clusters = aucs.columns.to_numpy(), _select_significant_clusters(contrast, "time_resolved")
    cross_validated = contrast.inputs.cross_validated
    mean, low, high = np.array([compute_t_interval(aucs[time], cross_validated=cross_validated) for time in times]).T
    extents = [
        f"from {format_number(row['start'], 2)} to {format_number(row['end'], 2)} s ({format_p(row['p'])})"
        for _, row in clusters.iterrows()
    ]
    result = (
        f"Decoding is above chance in {format_count(len(extents), 'cluster')}, {format_series(extents)}. A cluster "
        "shows that there is an effect; its limits are not tested, and filters spread an effect in time."
        if extents
        else "No cluster is significant."
    )
    items = " Items are not held out here." if contrast.inputs.cohort[0].item is not None else ""
    contrast.add_heading("When the classes differ")
    contrast.add_paragraph(
        f"A linear discriminant was trained on the channels at each time point, and tested on "
        f"{format_count(len(aucs), 'participant')} whom it had not seen.{items} The mean AUC peaks at "
        f"{mean.max():.2f}, at {format_number(times[mean.argmax()], 2)} s. {result}"
    )
    figure, axes = style.create_subplots(height=2.8)
    axes.fill_between(times, low, high, color=style.BLUE, alpha=0.18, linewidth=0)
    axes.plot(times, mean, color=style.BLUE)
    half_step = 0.5 / contrast.inputs.cohort[0].rate
    for _, row in clusters.iterrows():
        axes.axvspan(
            row["start"] - half_step, row["end"] + half_step, color=style.YELLOW, alpha=0.3, linewidth=0, zorder=0
        )
    axes.axhline(0.5, **REFERENCE_LINE)
    axes.set(xlabel=contrast.time_label, ylabel="AUC", xmargin=0)
    caption = "The mean AUC at each time, with its 95% interval. Clusters with p < .05 are shaded."
    contrast.add_figure("time-resolved", figure, caption)


def _add_generalization(contrast: _Contrast) -> None:
    table = contrast.get_table("temporal_generalization").pivot(index="training_time", columns="test_time")
    aucs, significant, times = table["auc"].to_numpy(), table["cluster_p"].to_numpy() < ALPHA, table.index.to_numpy()
    contrast.add_heading("Generalisation across time")
    figure, axes = style.create_subplots(width=5.3, height=4.2)
    limit = max(np.abs(aucs - 0.5).max(), 0.05)
    mesh = axes.pcolormesh(
        times, times, aucs, cmap=style.DIVERGING, vmin=0.5 - limit, vmax=0.5 + limit, rasterized=True
    )
    if significant.any() and not significant.all():
        axes.contour(times, times, significant, [0.5], colors=style.BLACK, linewidths=0.9)
    axes.plot(times[[0, -1]], times[[0, -1]], **REFERENCE_LINE | {"zorder": 2})
    axes.set(xlabel="Test time (s)", ylabel="Training time (s)")
    figure.colorbar(mesh, label="Mean AUC")
    clusters = _select_significant_clusters(contrast, "temporal_generalization")
    result = (
        f"Outlined: {format_count(len(clusters), 'cluster')} with p < .05."
        if len(clusters)
        else "No cluster is significant."
    )
    contrast.add_figure(
        "temporal-generalization",
        figure,
        "Each time point's discriminant, tested at every time. A square block is one sustained scalp pattern, and a "
        f"narrow diagonal is a sequence of patterns. {result}",
    )


def _plot_pattern_maps(patterns: dict[str, pd.DataFrame], positions: np.ndarray, rate: float) -> Figure:
    """One row of scalp maps per decoder, each the mean over consecutive times."""
    figure, grid = style.create_subplots(len(patterns), _MAP_COUNT, height=0.3 + 1.3 * len(patterns), squeeze=False)
    for row, (label, pattern) in zip(grid, patterns.items(), strict=True):
        bins = np.array_split(pattern.columns.to_numpy(), min(_MAP_COUNT, pattern.shape[1]))
        maps = np.array([pattern[times].mean(axis=1) for times in bins])
        for axes, values, times in zip(row, maps, bins, strict=False):
            image = plot_scalp_map(axes, values, positions, np.abs(maps).max())
            axes.set_title(f"{format_number(times[0], 2)} to\n{format_number(times[-1] + 1 / rate, 2)} s", fontsize=8)
        for axes in row[len(bins) :]:
            axes.set_axis_off()
        row[0].set_ylabel(label.replace(" ", "\n"), fontsize=8)
        figure.colorbar(image, ax=row, shrink=0.7, aspect=10, pad=0.01, label="µV")
    return figure


def _plot_pattern_images(patterns: dict[str, pd.DataFrame]) -> Figure:
    figure, grid = style.create_subplots(len(patterns), height=0.4 + 1.7 * len(patterns), squeeze=False)
    for axes, (label, pattern) in zip(grid[:, 0], patterns.items(), strict=True):
        image = plot_channel_image(axes, pattern.to_numpy(), pattern.columns.to_numpy(), list(pattern.index))
        axes.set_title(label, loc="left")
        figure.colorbar(image, label="µV")
    grid[-1, 0].set_xlabel("Time (s)")
    return figure


def _add_patterns(contrast: _Contrast) -> None:
    inputs, patterns, peaks = contrast.inputs, {}, []
    for (model, window), rows in contrast.get_table("patterns").groupby(["model", "window"], sort=False):
        patterns[capitalize(inputs.get_run_label(model, window))] = pattern = rows.pivot(
            index="channel", columns="time", values="activation"
        )
        peak = rows.loc[rows["activation"].abs().idxmax()]
        peaks.append(
            f"at {peak['channel']} and {format_number(peak['time'], 2)} s for the {inputs.get_run_name(model, window)} "
            f"({format_number(peak['activation'])} µV)"
        )
    positions = merge_positions(inputs.cohort, list(pattern.index))
    contrast.add_heading("Where the decoders find the difference")
    contrast.add_paragraph(
        "An activation pattern is the signal that goes with a decoder's output. Unlike the weights, which also cancel "
        f"noise, it can be read as an ERP. The pattern is largest {format_series(peaks)}. A decoder at chance has a "
        "pattern too, which then shows the noise."
    )
    is_mapped = can_map(positions)
    layout = "Each map is a mean over time, nose up." if is_mapped else "Too few electrode positions are known to map."
    contrast.add_figure(
        "patterns",
        _plot_pattern_maps(patterns, positions, inputs.cohort[0].rate) if is_mapped else _plot_pattern_images(patterns),
        f"Activation patterns in µV per SD of the log odds of {contrast.condition_names[1]}, of decoders fitted on all "
        f"participants. {layout}",
    )


def _add_within(contrast: _Contrast) -> None:
    table, inputs = contrast.get_table("within_scores"), contrast.inputs
    runs = {key: rows["auc"] for key, rows in table.groupby(["model", "window"], sort=False)}
    estimates = [
        f"{format_estimate(*compute_t_interval(aucs), digits=2)} for the {inputs.get_run_name(*key)}"
        for key, aucs in runs.items()
    ]
    omitted_count = len(inputs.cohort) - table["participant"].nunique()
    omitted = f" No split with both classes in every fold exists for {format_count(omitted_count, 'participant')}."
    contrast.add_heading("Within participants")
    contrast.add_paragraph(
        f"Trained and tested on one participant's own trials, in folds of {_describe_splits(table)}, the mean AUC with "
        f"its 95% interval is {format_series(estimates)}.{omitted if omitted_count else ''}"
    )
    figure, axes = style.create_subplots(height=0.9 + 0.45 * len(runs))
    for row, aucs in enumerate(runs.values()):
        _plot_estimate(axes, aucs, row)
    axes.set_yticks(range(len(runs)), [capitalize(inputs.get_run_label(*key)) for key in runs])
    axes.axvline(0.5, **REFERENCE_LINE)
    axes.set(xlabel="AUC within participants", ylim=(len(runs) - 0.5, -0.5))
    contrast.add_figure("within-participant", figure, "One dot per participant, and their mean with its 95% interval.")


def _describe_splits(scores: pd.DataFrame) -> str:
    names = {"runs": "whole runs", "blocks": "consecutive trials"}
    return " or ".join(names[split] for split in sorted(set(scores["split"])))


def _describe_sample_size(curve: pd.DataFrame) -> str:
    estimate, least, most = (
        str(count) if (count := find_sample_size(curve, column)) else f"over {PARTICIPANT_COUNTS[-1]:,}"
        for column in ("power", "high", "low")
    )
    return f"{estimate} participants" + ("" if least == most else f" (95% interval: {least} to {most})")


def _add_power(contrast: _Contrast) -> None:
    curves = dict(list(contrast.get_table("power").groupby("test", sort=False)))
    subjects = {
        "amplitude": "the amplitude test",
        "decoding": f"decoding above chance with the {get_model_name(contrast.inputs.primary_model)}",
    }
    needs = [f"{subjects[test]} needs {_describe_sample_size(curve)}" for test, curve in curves.items()]
    decoding_note = " The decoder's score is taken before any control, and falls with fewer training participants."
    contrast.add_heading("Participants for the next study")
    contrast.add_paragraph(
        f"For {TARGET_POWER:.0%} power at α = .05, with as many trials as here, {format_series(needs)}. The "
        "interval comes from that of the effect size. An effect that is followed up because it was significant is "
        "likely to be overestimated, so plan near the upper limit." + (decoding_note if "decoding" in curves else "")
    )
    figure, grid = style.create_subplots(1, len(curves), height=2.6, sharey=True, squeeze=False)
    for axes, (test, curve) in zip(grid[0], curves.items(), strict=True):
        axes.fill_between(
            curve["participant_count"], curve["low"], curve["high"], color=style.BLUE, alpha=0.18, linewidth=0
        )
        axes.plot(curve["participant_count"], curve["power"], color=style.BLUE)
        axes.axhline(TARGET_POWER, **REFERENCE_LINE)
        axes.set(xscale="log", xlabel="Participants", xlim=PARTICIPANT_COUNTS[[0, -1]], ylim=(0, 1.02))
        axes.set_xticks(ticks := [2, 5, 10, 20, 50, 100, 300, 1000], map(str, ticks))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_title(_TEST_NAMES[test], loc="left")
    grid[0, 0].set_ylabel("Power")
    contrast.add_figure("power", figure, "Power at the observed effect size, and over its 95% interval.")


_PARTS: dict[str, Callable[[_Contrast], None]] = {
    "erp_test": _add_amplitudes,
    "time_resolved": _add_time_resolved,
    "temporal_generalization": _add_generalization,
    "patterns": _add_patterns,
    "within_scores": _add_within,
    "power": _add_power,
}


def add_analyses(section: Section, inputs: ReportInputs) -> None:
    """Add a part for each analysis that has results, for the main contrast and then for each further one."""
    for name in ("", *inputs.settings.data.contrasts):
        contrast = _Contrast(section, inputs, name)
        for stem, add_part in _PARTS.items():
            if not contrast.get_table(stem).empty:
                add_part(contrast)


def describe_analyses(inputs: ReportInputs) -> str:
    """The methods of the analyses that have results, or ""."""
    sentences = []
    if inputs.has_table("erp_test"):
        test = inputs.get_table("erp_test").iloc[0]
        sentences.append(
            f"Mean amplitudes at {test['channels']} from {1000 * test['start']:g} to {1000 * test['end']:g} ms were "
            "compared with a two-sided paired t test."
        )
    if inputs.has_table("time_resolved") or inputs.has_table("temporal_generalization"):
        scope = (
            "at every time point (King & Dehaene, 2014)"
            if inputs.has_table("temporal_generalization")
            else "at that time"
        )
        dependence = ", with the observed t divided by √2 for the dependence of cross-validated scores"
        sentences.append(
            "A linear discriminant with Ledoit–Wolf shrinkage was trained on the channels at each time point in the "
            f"same outer folds, and tested {scope}. AUCs were compared with 0.5 by one-sided cluster-based permutation "
            f"tests over participants (Maris & Oostenveld, 2007; cluster-forming p < .05, summed t, up to "
            f"{PERMUTATION_COUNT:,} sign patterns){dependence if inputs.cross_validated else ''}."
        )
    if inputs.has_table("patterns"):
        sentences.append(
            "Activation patterns are the covariance of the signal with a decoder's output (Haufe et al., 2014)."
        )
    if inputs.has_table("within_scores"):
        splits = _describe_splits(inputs.get_table("within_scores"))
        sentences.append(f"Within participants, AUCs were averaged over up to five folds of {splits}.")
    if inputs.has_table("power"):
        sentences.append("Power was computed from the noncentral t distribution at the observed dz and its 95% limits.")
    return " ".join(sentences)
