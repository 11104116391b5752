"""Objects, and the trials that are made of them. An object is 4 features of 2 values, stored as a row of 8."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from semrepro.arguments import MAX_SEED, check_integer
from semrepro.errors import InputError
from semrepro.perirhinal import limits

FEATURE_COUNT = 4
VALUE_COUNT = 2 * FEATURE_COUNT
VALUE_COLUMNS = [f"x{index + 1}" for index in range(VALUE_COUNT)]
ROLES = ("sample", "novel", "interferer")


class Trial(NamedTuple):
    """Encode every sample, present `interferers` and `delay` random objects, then test each pair."""

    samples: np.ndarray
    novels: np.ndarray
    delay: int = 0
    interferers: np.ndarray | None = None


class Condition(NamedTuple):
    """Trials whose d is averaged. With `restore`, each starts from the pretrained weights; otherwise only the first."""

    name: str
    trials: list[Trial]
    restore: bool = True
    probe_count: int = 0
    """The number of interfering objects, evenly spaced, whose selectivity is measured too."""
    measures_baseline: bool = False
    """Whether the samples' selectivity is also measured before they are encoded."""


@cache
def get_level_values(levels: int) -> np.ndarray:
    """The values that an input can take. Four levels give Cowell's 0.05, 0.333, 0.667 and 0.95."""
    values = np.linspace(0, 1, levels).clip(0.05, 0.95).round(3)
    values.flags.writeable = False
    return values


def draw_objects(rng: np.random.Generator, count: int, levels: int) -> np.ndarray:
    """(count, 8), with every value drawn independently."""
    return get_level_values(levels)[rng.integers(levels, size=(count, VALUE_COUNT))]


def draw_pairs(
    rng: np.random.Generator, count: int, levels: int, shared_features: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Samples and novel objects, each (count, 8). A pair has exactly `shared_features` in common; no object recurs."""
    code_count = levels**2
    objects: list[tuple[int, ...]] = []
    while len(objects) < 2 * count:
        sample = rng.integers(code_count, size=FEATURE_COUNT)
        offsets = rng.integers(1, code_count, size=FEATURE_COUNT) * (rng.permutation(FEATURE_COUNT) >= shared_features)
        pair = [tuple(sample), tuple((sample + offsets) % code_count)]
        if not set(pair) & set(objects):
            objects += pair
    values = get_level_values(levels)[np.stack(np.divmod(objects, levels), axis=-1)].reshape(count, 2, VALUE_COUNT)
    return values[:, 0], values[:, 1]


def draw_similar_objects(
    reference: ArrayLike, count: int, shared_features: int, *, seed: int = 0, levels: int = 4
) -> np.ndarray:
    """(count, 8) random objects that each share exactly `shared_features` of 4 features with `reference`."""
    values = validate_objects("reference", reference, 1).reshape(FEATURE_COUNT, 2)
    check_integer("count", count, 0, limits.MAX_INTERFERER_COUNT)
    check_integer("shared_features", shared_features, 0, FEATURE_COUNT)
    check_integer("levels", levels, 2, limits.MAX_LEVEL_COUNT)
    check_integer("seed", seed, 0, MAX_SEED)
    rng = np.random.default_rng(seed)
    features = get_level_values(levels)[np.stack(np.divmod(range(levels**2), levels), axis=-1)]
    others = np.stack([rng.choice(features[(features != feature).any(axis=1)], count) for feature in values], axis=1)
    is_shared = rng.random((count, FEATURE_COUNT)).argsort(axis=1) < shared_features
    return np.where(is_shared[..., None], values, others).reshape(count, VALUE_COUNT)


def validate_objects(
    name: str, objects: ArrayLike, max_count: int = limits.MAX_PAIR_COUNT, min_count: int = 1
) -> np.ndarray:
    """`objects` as floats (objects, 8). A single object may be a flat row."""
    try:
        given = np.array(objects, dtype=float)
    except TypeError, ValueError:
        raise InputError(f"{name} must be an array of numbers with shape (objects, {VALUE_COUNT}).") from None
    values = np.atleast_2d(given) if given.size else np.empty((0, VALUE_COUNT))
    if values.shape[1:] != (VALUE_COUNT,) or not min_count <= len(values) <= max_count:
        raise InputError(
            f"{name} has shape {given.shape}: give (objects, {VALUE_COUNT}), with {min_count} to {max_count:,} objects."
        )
    if not ((values >= 0) & (values <= 1)).all():
        raise InputError(f"{name} has values that are missing or outside 0 to 1, the weights' range: rescale them.")
    return values


def validate_interferers(name: str, objects: ArrayLike) -> np.ndarray:
    return validate_objects(name, objects, limits.MAX_INTERFERER_COUNT, min_count=0)


def validate_pairs(samples: ArrayLike, novels: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    pairs = validate_objects("samples", samples), validate_objects("novels", novels)
    if len(pairs[0]) != len(pairs[1]):
        raise InputError(f"{len(pairs[0])} samples but {len(pairs[1])} novels: give one of each per pair.")
    return pairs
