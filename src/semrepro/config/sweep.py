"""Which settings a sweep can vary, and the check of its values against each study's own settings."""

from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from semrepro.config.base import Settings
from semrepro.robustness import Value

SWEPT_SETTINGS = {
    "dementia": (
        *("hidden", "rate", "epochs", "initial_scale", "relearn_epochs", "deletion"),
        *("relu_bias", "relu_leak", "naming_threshold"),
    ),
    "perirhinal": ("grid_size", "encoding_cycles", "width", "interference_rate", "levels", "shared_stimuli", "readout"),
    "eeg": ("noise", "lowpass"),
}


def validate_axes(study: str, axes: Mapping[str, Sequence[Value]], settings: Settings) -> dict[str, list[Value]]:
    """`axes` with each value typed, as the study's `settings` would type it, and listed once."""
    validated, sections = {}, [settings, *(value for _, value in settings if isinstance(value, Settings))]
    for name, values in axes.items():
        location = f"parameters.{study}.{name}"
        if name not in SWEPT_SETTINGS[study]:
            raise ValueError(f"{location}: cannot be swept. Choose among {', '.join(SWEPT_SETTINGS[study])}.")
        section = next(section for section in sections if name in type(section).model_fields)
        try:
            varied = [section.model_validate(dict(section) | {name: value}) for value in values]
        except ValidationError as error:
            detail = error.errors()[0]
            value = "" if detail["type"] == "value_error" else f", not {detail['input']!r}"
            raise ValueError(f"{location}: {detail['msg'].removeprefix('Value error, ')}{value}") from None
        validated[name] = list(dict.fromkeys(getattr(copy, name) for copy in varied))
    return validated
