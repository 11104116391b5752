"""Recognition memory in perirhinal cortex (Cowell, Bartko, Bussey and Saksida)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from semrepro.perirhinal.dataset import draw_similar_objects
    from semrepro.perirhinal.experiments import make_experiment, recognition
    from semrepro.perirhinal.model import RecognitionModel

__all__ = ["RecognitionModel", "draw_similar_objects", "make_experiment", "recognition"]
_MODULES = {
    "RecognitionModel": "model",
    "draw_similar_objects": "dataset",
    "make_experiment": "experiments",
    "recognition": "experiments",
}


def __getattr__(name: str) -> Any:
    # Importing the settings must not import NumPy and Numba.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
