"""Detecting semantic incongruity in single-trial EEG (Motomura, Tanaka & Nakamura)."""

from pkgutil import resolve_name
from typing import Any

from semrepro.eeg.models.registry import ESTIMATORS

_IMPORT_PATHS = {path.partition(":")[2]: path for path in ESTIMATORS.values()}
__all__ = list(_IMPORT_PATHS)


def __getattr__(name: str) -> Any:
    # Imported by name and on demand, so that neither the config nor one model's jobs depend on another model.
    if name not in _IMPORT_PATHS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(_IMPORT_PATHS[name])
