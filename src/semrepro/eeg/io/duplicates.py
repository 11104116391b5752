"""Finding the same signals in two recordings, whatever their format, rate, scale, reference, filters or cropping.

Each recording is reduced to the Fourier coefficients of excerpts. Two recordings are the same if several excerpts of
one each have an almost perfect match in the other, and no comparable match within their own recording.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semrepro.eeg.io.plan import RecordingPlan, get_usable_durations
from semrepro.eeg.io.probes import Probe, select_evenly
from semrepro.errors import InputError

_MAX_TRIAL_COUNT = 256
_GRID_COUNT = 8
_LEADING_COUNT = 24
_TRIAL_STEP = 4
_CHANNEL_COUNT = 4
_MIN_DIMENSION_COUNT = 16
_MIN_CORRELATION = 0.9
_MAX_DISTANCE_RATIO = 0.15
"""Of 1 − r to the match, over 1 − r to the nearest other excerpt of the same recording."""
_MIN_MATCH_COUNT = 4


@dataclass
class Signature:
    """Excerpts of one recording: at its trials and, so that other events hide nothing, at its first seconds."""

    description: str
    channels: list[str]
    """In lower case."""
    coefficients: np.ndarray
    """(excerpts, channels, coefficients)."""
    digest: bytes


def compute_signature(participant: str, plan: RecordingPlan) -> Signature:
    recording, probe = plan.recording, Probe.from_window(plan.recording, plan.timing.span)
    trials, durations = plan.usable_indices, get_usable_durations(plan.trials)
    starts = np.arange(1, 0 if recording.epoched else min(_GRID_COUNT + 1, recording.signals.duration - 1))
    grid = np.round((starts - probe.start) * recording.rate)
    # Wherever a copy is cropped, its first trials include several of the original's evenly spaced ones.
    later = select_evenly(trials[_LEADING_COUNT::_TRIAL_STEP], _MAX_TRIAL_COUNT)
    indices = dict.fromkeys([*grid, *trials[:_LEADING_COUNT], *later])
    basis = probe.make_basis()
    excerpts = (probe.read(plan.channels.scalp, index, durations.get(index, np.inf)) for index in indices)
    coefficients = np.array([excerpt @ basis for excerpt in excerpts], np.float32)
    channels = [name.lower() for name in plan.channels.scalp]
    return Signature(f"{recording.name} ({participant})", channels, coefficients, hashlib.sha256(coefficients).digest())


def _compute_features(signature: Signature, channels: list[str]) -> np.ndarray:
    """(excerpts, features), each of length 1: without the reference and the ERP, and with a flat spectrum."""
    features = signature.coefficients[:, [signature.channels.index(name) for name in channels]].astype(float)
    if len(channels) > 2:
        features -= features.mean(axis=1, keepdims=True)
    features -= np.median(features, axis=0)
    # Scaling each channel keeps one that is noisy, or interpolated in a copy, from deciding the correlation.
    for axes in ((0, 2), (0, 1)):
        features /= np.median(np.abs(features), axis=axes, keepdims=True) + 1e-9
    features = features.reshape(len(features), -1)
    return (features / (np.linalg.norm(features, axis=1, keepdims=True) + 1e-9)).astype(np.float32)


def _find_similar_pair(signatures: Sequence[Signature]) -> tuple[int, int] | None:
    shared = np.array(sorted(set.intersection(*(set(signature.channels) for signature in signatures))))
    channels = list(select_evenly(shared, _CHANNEL_COUNT))
    if len(channels) * signatures[0].coefficients.shape[2] < _MIN_DIMENSION_COUNT:
        return None
    features = [_compute_features(signature, channels) for signature in signatures]
    all_features, starts = np.concatenate(features), np.cumsum([0, *map(len, features[:-1])])
    for index, recording_features in enumerate(features):
        queries = np.arange(min(len(recording_features), _GRID_COUNT + _LEADING_COUNT))
        correlations = np.abs(recording_features[queries] @ all_features.T)
        correlations[np.arange(len(queries)), starts[index] + queries] = 0
        nearest = np.maximum.reduceat(correlations, starts, axis=1)  # (queries, recordings)
        is_match = (nearest > _MIN_CORRELATION) & (1 - nearest + 1e-3 < _MAX_DISTANCE_RATIO * (1 - nearest[:, [index]]))
        if (match_counts := is_match.sum(axis=0)).max() >= _MIN_MATCH_COUNT:
            return index, int(match_counts.argmax())
    return None


def check_distinct_signals(signatures: Sequence[Signature]) -> None:
    """Refuse two recordings that hold the same signals. All must have the same window."""
    first_indices: dict[bytes, int] = {}
    pairs = ((first_indices.setdefault(signature.digest, index), index) for index, signature in enumerate(signatures))
    if pair := next((pair for pair in pairs if pair[0] != pair[1]), None) or _find_similar_pair(signatures):
        first, second = (signatures[index].description for index in sorted(pair))
        raise InputError(
            f"{first} and {second} hold the same signals, so their trials would count twice. Remove the copy from "
            "eeg.data.path or, if the files were renamed, correct the name of the data file in the header."
        )
