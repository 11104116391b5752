"""The config section `eeg.preprocess`, and the settings that preprocessing reads."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidatorFunctionWrapHandler, field_validator, model_validator

from semrepro.config.base import Settings
from semrepro.eeg.io.settings import CLASSES, MAX_SECONDS, Names, TrialSettings, check_interval

MIN_AVERAGE_REFERENCE_COUNT = 16
"""Scalp channels from which `reference: auto` is the average."""
OcularMethod = Literal["auto", "regression", "ica", "none"]


class SignalSettings(Settings):
    """How each participant's signals are filtered and cleaned. No step reads a label."""

    lowpass: float = Field(default=20.0, ge=1, le=400)
    """Upper edge of the pass band in Hz."""
    highpass: float | None = Field(default=0.1, ge=0.01, le=2)
    """Lower edge of the pass band in Hz, for continuous recordings only; null is none."""
    rate: float = Field(default=50.0, ge=10, le=1000)
    """Samples per second after filtering; at least 2.5 times `lowpass`."""
    reference: Literal["auto", "average"] | Annotated[Names, Field(min_length=1)] | None = "auto"
    """average, channels to subtract and leave out, or null for the recording's; auto is average from 16 channels."""
    online_reference: str | None = None
    """The recording's reference channel, if it is stored as zeros or absent; it is restored before re-referencing."""
    baseline: Literal["auto"] | tuple[float | None, float | None] | None = "auto"
    """[start, end] in seconds to subtract, a null limit being the window's; auto is up to 0.2 s before the event."""
    ocular: OcularMethod = "auto"
    """Correction of blinks and eye movements; auto is ICA, or regression on EOG where the montage is sparse."""
    noisy_channel_ratio: Annotated[float, Field(ge=1.5)] | None = 3.0
    """Interpolate a channel whose noise exceeds this multiple of the median channel's SD; null turns this off."""
    reject: float | None = Field(default=200.0, ge=1)
    """Drop a trial in which a channel's peak-to-peak amplitude exceeds this many µV after cleaning; null keeps all."""
    exclude_channels: Names = Field(default=[])
    """Channels to leave out, beyond those whose type or name shows that they are not scalp EEG."""

    def resolve_reference(self, channel_count: int) -> str | list[str] | None:
        """`reference` without auto. A sparse montage's average is not near zero, and holds part of the effect."""
        if self.reference != "auto":
            return self.reference
        return "average" if channel_count >= MIN_AVERAGE_REFERENCE_COUNT else None

    @field_validator("baseline", mode="wrap")
    @classmethod
    def _check_baseline(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            baseline = validate(value)
        except ValueError:
            raise ValueError(f"{value!r} is not auto, null or [start, end] in seconds, such as [null, 0]") from None
        if isinstance(baseline, tuple):
            start, end = baseline
            check_interval((-MAX_SECONDS if start is None else start, MAX_SECONDS if end is None else end))
        return baseline

    @model_validator(mode="after")
    def _check_pass_band(self) -> Self:
        # The transition band is at least a quarter of `lowpass` wide, and must end below half of `rate`.
        if self.rate < 2.5 * self.lowpass:
            raise ValueError(f"a low-pass of {self.lowpass:g} Hz needs a rate of at least {2.5 * self.lowpass:g}")
        if self.highpass is not None and self.highpass >= self.lowpass:
            raise ValueError("highpass must be below lowpass")
        return self


class PreprocessingSettings(SignalSettings, TrialSettings):
    """All that determines a participant's trials, apart from the recordings. Saved with each model to predict."""

    congruent: Names = Field(default=["congruent"])
    incongruent: Names = Field(default=["incongruent"])
    lowpass_transition: float | None = None
    """The width of the low-pass's transition band in Hz; None is `transition_bandwidth`'s default."""
    infer_online_reference: bool = True
    """Whether the EEGReference of a BIDS sidecar stands in for a null `online_reference` that is stored as zeros."""

    @property
    def transition_bandwidth(self) -> float:
        """MNE's default for the low-pass, narrowed if it would pass frequencies that alias at `rate`."""
        return self.lowpass_transition or min(max(self.lowpass / 4, 2), self.rate / 2 - self.lowpass)

    @classmethod
    def from_config(cls, data: TrialSettings, signal: SignalSettings) -> Self:
        """Merge `eeg.data` and `eeg.preprocess`. Event names are sorted, so that their order changes no job's key."""
        events = {name: sorted(set(getattr(data, name))) or [name] for name in CLASSES}
        return cls.model_validate(
            data.model_dump(include=set(TrialSettings.model_fields)) | events | signal.model_dump()
        )


def get_format_1_settings(saved: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that a model of format 1 did not save, with the values that reproduce its preprocessing."""
    return {
        "ocular": "none",
        "noisy_channel_ratio": None,
        "infer_online_reference": False,
        "lowpass_transition": max(saved["lowpass"] / 4, 2),
    }
