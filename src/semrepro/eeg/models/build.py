"""An unfitted estimator from its name or import path."""

import pkgutil

from sklearn.base import BaseEstimator, is_regressor

from semrepro.eeg.models.base import FixedLengthEstimator
from semrepro.eeg.models.own import OwnEstimator, seed_global_generators
from semrepro.eeg.models.registry import ESTIMATORS
from semrepro.errors import InputError


def build_estimator(model: str, rate: float, random_state: int) -> BaseEstimator:
    """The estimator for trials sampled at `rate` Hz. `model` is a name in DECODERS, REGRESSION or an import path.

    A path ("module:name" or "module.name") names a scikit-learn classifier, its class, or a function without arguments
    that returns one.
    """
    try:
        target = pkgutil.resolve_name(ESTIMATORS.get(model, model))
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(
            f"The model {model!r} cannot be imported: {error}.\n"
            "Name it as 'module:name', with the module installed or its directory in PYTHONPATH."
        ) from error
    if isinstance(target, type) and issubclass(target, FixedLengthEstimator):
        return target(rate=rate, random_state=random_state)
    remedy = "Name a scikit-learn classifier's class, or a function without arguments that returns a classifier."
    seed_global_generators(random_state)  # A network may draw its weights when it is constructed.
    try:
        estimator = target() if callable(target) else target
    except TypeError as error:
        raise InputError(f"The model {model!r} cannot be constructed: {error}.\n{remedy}") from error
    has_methods = all(hasattr(estimator, method) for method in ("get_params", "fit", "predict"))
    if not has_methods or (isinstance(estimator, BaseEstimator) and is_regressor(estimator)):
        raise InputError(f"The model {model!r} is a {type(estimator).__name__}, not a classifier.\n{remedy}")
    return OwnEstimator(estimator, rate=rate, random_state=random_state)
