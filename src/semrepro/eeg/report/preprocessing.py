"""The preprocessing as sentences for a paper's methods."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from semrepro.eeg.preprocessing.eyes import PROXY_NAMES
from semrepro.eeg.preprocessing.ocular import MIN_EXPLAINED_VARIANCE
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.preprocessing.stacking import ONLINE_REFERENCE
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.stats.apa import format_number
from semrepro.text import format_count, format_series


def describe_ocular_correction(cohort: Sequence[Trials]) -> str:
    """What was done about eye activity, with the number of participants for each outcome."""
    if all(trials.ocular.status == "disabled" for trials in cohort):
        return "Ocular activity was not corrected."
    sentences = []
    if counts := [trials.ocular.component_count for trials in cohort if trials.ocular.method == "ica"]:
        sentences.append(
            f"In {format_count(len(counts), 'participant')}, ocular activity was removed by FastICA (Hyvärinen, 1999) "
            f"of the filtered epochs: frontal components that explained over {MIN_EXPLAINED_VARIANCE:.0%} of the "
            "variance of an EOG channel or a bipolar frontal derivation were subtracted "
            f"(M = {np.mean(counts):.1f}, range {min(counts)} to {max(counts)})."
        )
    if regressed := [trials for trials in cohort if trials.ocular.method == "regression"]:
        names = dict.fromkeys(
            name for trials in regressed for name in trials.eye_channels[: trials.ocular.component_count]
        )
        signals = format_series(f"a {name} frontal derivation" if name in PROXY_NAMES else name for name in names)
        sentences.append(
            f"In {format_count(len(regressed), 'participant')}, ocular activity was removed by regression on {signals}."
        )
    statuses = Counter(trials.ocular.status for trials in cohort)
    if count := statuses["unnecessary"]:
        sentences.append(f"No ocular activity to correct was found in {format_count(count, 'participant')}.")
    if count := statuses["impossible"]:
        sentences.append(
            f"The channels or trials of {format_count(count, 'participant')} allowed no ocular correction."
        )
    return " ".join(sentences)


def _describe_bad_channels(cohort: Sequence[Trials]) -> str:
    treatments = Counter(
        text.rpartition("; ")[2]
        for trials in cohort
        for text in trials.bad_channels.values()
        if not text.startswith(ONLINE_REFERENCE)
    )
    if not treatments:
        return "No channel was marked bad, flat or noisy."
    names = {"interpolated": "interpolated with spherical splines"}
    parts = [
        f"{names.get(name, name)} ({count / len(cohort):.2g} per participant)" for name, count in treatments.items()
    ]
    return f"Channels that were marked bad, flat or noisy were {' or '.join(parts)}."


def _describe_filters(cohort: Sequence[Trials], settings: PreprocessingSettings) -> str:
    rates = " or ".join(f"{rate:g}" for rate in sorted({rate for trials in cohort for rate in trials.source_rates}))
    counts = sorted({len(trials.channels) for trials in cohort})
    channels = (f"{counts[0]} to " if len(counts) > 1 else "") + format_count(counts[-1], "scalp channel")
    filters = f"low-pass filtered at {settings.lowpass:g} Hz (transition band {settings.transition_bandwidth:g} Hz)"
    if settings.highpass and not all(epoched := [trials.epoched for trials in cohort]):
        filters = f"high-pass filtered at {settings.highpass:g} Hz{' where continuous' * any(epoched)} and {filters}"
    return (
        f"The EEG ({channels}, sampled at {rates} Hz) was {filters} with zero-phase Hamming-windowed FIR filters, and "
        f"resampled to {settings.rate:g} Hz."
    )


def _describe_epochs(trials: Trials) -> str:
    def format_interval(seconds: Sequence[float]) -> str:
        return " to ".join(format_number(1000 * time, 0) for time in seconds) + " ms"

    baseline = f"the mean from {format_interval(trials.baseline)}" if trials.baseline else "no baseline"
    return f"Epochs ran from {format_interval(trials.span)} relative to the event, and {baseline} was subtracted."


def _describe_reference(reference: str | list[str] | None) -> str:
    if isinstance(reference, list):
        return f"The signals were re-referenced to {'the mean of ' * (len(reference) > 1)}{format_series(reference)}."
    return (
        "The signals were re-referenced to the average of the scalp channels."
        if reference
        else "The recording's reference was kept."
    )


def describe_preprocessing(cohort: Sequence[Trials], settings: PreprocessingSettings) -> str:
    """Each step in its order, with its parameters and counts."""
    sentences = [
        _describe_filters(cohort, settings),
        _describe_epochs(cohort[0]),
        _describe_bad_channels(cohort),
        _describe_reference(cohort[0].reference),
        describe_ocular_correction(cohort),
    ]
    if settings.reject:
        rejected_count = sum(reason.startswith("over ") for trials in cohort for _, reason in trials.dropped)
        screened_count = sum(len(trials.label) + len(trials.rejections) for trials in cohort)
        sentences.append(
            f"Epochs with a peak-to-peak amplitude over {settings.reject:g} µV in any channel were then rejected "
            f"({rejected_count / screened_count:.1%})."
        )
    return " ".join(sentences)
