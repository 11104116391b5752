"""The input that an estimator was fitted on, and the conversion of new arrays or MNE Epochs to it."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import BaseModel

from semrepro.eeg.padding import validate_trials
from semrepro.errors import InputError
from semrepro.text import format_list

if TYPE_CHECKING:
    from mne import BaseEpochs

MAX_AMPLITUDE_RATIO = 300
"""Between two recordings in one unit. Volts, millivolts and microvolts differ by at least 1,000."""


class InputSpec(BaseModel, frozen=True, extra="forbid"):
    """What new trials must have in common with the training trials."""

    channel_count: int
    amplitude: float | None = None
    """The median absolute value, in the unit of the training trials."""
    channel_names: list[str] | None = None
    """Known, like the following fields, only if the training trials were Epochs."""
    rate: float | None = None
    start_time: float | None = None

    @classmethod
    def from_training_trials(cls, X: Any) -> tuple[Self, np.ndarray, np.ndarray]:
        """The specification of X, then the array and lengths of `validate_trials`."""
        fields: dict[str, Any] = {}
        if epochs := get_epochs_list(X):
            names, rate, start_time = _list_good_channels(epochs), epochs[0].info["sfreq"], float(epochs[0].tmin)
            fields = {"channel_names": names, "rate": rate, "start_time": start_time}
            X = cls(channel_count=len(names), **fields)._read_epochs(epochs)
        X, lengths = validate_trials(X)
        return cls(channel_count=X.shape[1], amplitude=_estimate_amplitude(X), **fields), X, lengths

    def convert_trials(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """New trials as the array and lengths of `validate_trials`, with the training trials' channels and times."""
        if epochs := get_epochs_list(X):
            X = self._read_epochs(epochs)
        X, lengths = validate_trials(X, self.channel_count)
        ratio = _estimate_amplitude(X) / self.amplitude if self.amplitude else 0
        if ratio and not 1 / MAX_AMPLITUDE_RATIO < ratio < MAX_AMPLITUDE_RATIO:
            raise InputError(
                f"The trials' amplitudes are {ratio:.2g} times those of training. Give them in the same unit: "
                "MNE's Epochs and get_data() are in volts, and `semrepro run` trains on arrays in µV."
            )
        return X, lengths

    def _read_epochs(self, epochs: list[BaseEpochs]) -> np.ndarray:
        names = self.channel_names or _list_good_channels(epochs)
        arrays = [
            part.get_data(_find_channel_indices(part, names), verbose=False)[..., self._find_start_index(part) :]
            for part in epochs
        ]
        if len(sample_counts := {array.shape[2] for array in arrays}) > 1:
            raise InputError(f"The Epochs have {format_list(sorted(sample_counts))} samples. Crop them to one length.")
        return np.concatenate(arrays)

    def _find_start_index(self, epochs: BaseEpochs) -> int:
        if self.rate is None or self.start_time is None:
            return 0
        start_index = round((self.start_time - epochs.tmin) * self.rate)
        if start_index < 0 or not np.isclose(epochs.info["sfreq"], self.rate):
            raise InputError(
                f"The model takes epochs at {self.rate:g} Hz from {self.start_time:g} s, but these are at "
                f"{epochs.info['sfreq']:g} Hz from {epochs.tmin:g} s. Resample them, or epoch them with that tmin."
            )
        return start_index


def get_epochs_list(X: Any) -> list[BaseEpochs]:
    """The MNE Epochs in X: itself, or the list that scikit-learn's splitters make of it. Empty for an array."""
    parts = X if isinstance(X, list) else [X]
    return parts if parts and hasattr(parts[0], "event_id") else []


def _list_good_channels(epochs: list[BaseEpochs]) -> list[str]:
    from mne import pick_types

    bad_names = sorted({name for part in epochs for name in part.info["bads"]})
    picks = pick_types(epochs[0].info, meg=True, eeg=True, csd=True, seeg=True, ecog=True, ref_meg=False, exclude=[])
    if names := [name for pick in picks if (name := epochs[0].ch_names[pick]) not in bad_names]:
        return names
    raise InputError("The epochs have no good EEG or MEG channel. Set their types, or pass an array.")


def _find_channel_indices(epochs: BaseEpochs, names: list[str]) -> list[int]:
    indices = {name.lower(): index for index, name in enumerate(epochs.ch_names) if name not in epochs.info["bads"]}
    if missing := [name for name in names if name.lower() not in indices]:
        raise InputError(
            f"The epochs lack channels that the model was fitted on, or mark them as bad: {format_list(missing)}. "
            "Interpolate them, or fit without them."
        )
    return [indices[name.lower()] for name in names]


def _estimate_amplitude(X: np.ndarray) -> float:
    return float(np.nanmedian(np.abs(X[:: len(X) // 16 + 1, :, :: X.shape[2] // 16 + 1])))
