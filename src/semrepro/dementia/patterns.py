"""The patterns that the claims are about, each decided for every seed, and their thresholds.

Errors are (seeds, stages, levels), and responses and their types (seeds, stages, items). Stage 0 is the intact network.
"""

import numpy as np

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.naming import COORDINATE, CORRECT

FAILURE_THRESHOLD = 0.1
"""The fraction of the intact network's knowledge that a level has lost when it counts as failing."""
PROTOTYPING_THRESHOLD = 0.75
"""The fraction of wrong item names."""
RARE_EXCESS_THRESHOLD = 1.0
"""Percentage points of an item's error."""
BOUND_TOLERANCE = 1.0
"""Percentage points of total error."""
TRAJECTORY_TOLERANCE = 0.05
"""The fraction of a mode's final strength."""
TABLE1_NEURON_COUNT = 3


def _compute_lost_fractions(errors: np.ndarray) -> np.ndarray:
    """The loss relative to the intact network. It equals the error if the intact network has none, as on the tree."""
    intact = errors[:, :1]
    return (errors - intact) / np.maximum(100 - intact, 1e-9)


def _find_first_stage(condition: np.ndarray) -> np.ndarray:
    """The first stage at which `condition` holds, or the number of stages if it never does."""
    return np.where(condition.any(axis=1), condition.argmax(axis=1), condition.shape[1])


def find_failure_stages(errors: np.ndarray) -> np.ndarray:
    """(seeds, levels): the stage at which each level first exceeds `FAILURE_THRESHOLD`."""
    return _find_first_stage(_compute_lost_fractions(errors) > FAILURE_THRESHOLD)


def is_ordered(errors: np.ndarray) -> np.ndarray:
    """Whether levels fail strictly in order, from the finest to the most general."""
    return np.diff(find_failure_stages(errors), axis=1).max(axis=1) < 0


def is_simultaneous(errors: np.ndarray) -> np.ndarray:
    """Whether every level has failed by the stage at which the finest has lost half."""
    return find_failure_stages(errors).max(axis=1) <= _find_first_stage(_compute_lost_fractions(errors)[:, :, -1] > 0.5)


def _mask_intact_errors(error_types: np.ndarray) -> np.ndarray:
    """`error_types`, with the items that the intact network misnames set to correct."""
    return np.where(error_types[:, :1] == CORRECT, error_types, CORRECT)


def find_onset(error_types: np.ndarray, error_type: int) -> np.ndarray:
    """The first stage with a new error of this type, or the number of stages."""
    return _find_first_stage((_mask_intact_errors(error_types) == error_type).any(axis=2))


def is_coordinate_first(error_types: np.ndarray) -> np.ndarray:
    """Whether a coordinate error precedes every error of another type."""
    is_other = ~np.isin(_mask_intact_errors(error_types), (CORRECT, COORDINATE))
    return find_onset(error_types, COORDINATE) < _find_first_stage(is_other.max(axis=2))


def compute_frequent_fraction(dataset: FeatureDataset, responses: np.ndarray, error_types: np.ndarray) -> np.ndarray:
    """The fraction of wrong item names that name a frequent item; NaN for a seed that gives none."""
    is_wrong_item = (responses < len(dataset.items)) & (error_types != CORRECT)
    is_frequent = is_wrong_item & dataset.is_frequent.take(responses, mode="clip")
    with np.errstate(invalid="ignore"):
        return is_frequent.sum(axis=(1, 2)) / is_wrong_item.sum(axis=(1, 2))


def compute_group_difference(values: np.ndarray, in_group: np.ndarray) -> np.ndarray:
    """The mean of `values` (seeds, stages, items) over the items `in_group`, minus that over the other items."""
    by_item = values.mean(axis=1)
    return by_item[:, in_group].mean(axis=1) - by_item[:, ~in_group].mean(axis=1)
