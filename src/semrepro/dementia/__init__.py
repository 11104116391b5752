"""Atrophy and relearning in a two-layer network, after Jarvis et al. (2023)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from semrepro.dementia.model import DementiaModel, atrophy

__all__ = ["DementiaModel", "atrophy"]


def __getattr__(name: str) -> Any:
    # Reading the settings must not import NumPy and numba.
    if name in __all__:
        return getattr(import_module("semrepro.dementia.model"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
