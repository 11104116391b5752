"""The name that a network gives each item, and the type of error that it is. Trees and norms share this rule."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.readout import Readout
from semrepro.dementia.theory import compute_retained_fractions
from semrepro.seeds import derive_seed

ERROR_TYPES = ("correct", "coordinate", "superordinate", "cross-category", "omission", "wrong item")
CORRECT, COORDINATE, SUPERORDINATE, CROSS_CATEGORY, OMISSION, WRONG_ITEM = range(len(ERROR_TYPES))
NO_RESPONSE = "–"
TIE_TOLERANCE = 1e-5
"""Outputs closer than this differ by rounding, so a random preference decides between them, and not their index."""
MIN_RELATIVE_GAIN = 0.05
"""Of the mean gain. Dividing by a smaller one would amplify noise."""


class Namer:
    """Each item and category has a name unit: the least-squares readout of its members from the features.

    For targets Y and 0/1 memberships M (items, names), the units' outputs are ŷY⁺M. On a tree, that is the output of
    each node's own feature. A network with fewer neurons than modes cannot drive the units fully, so each is divided by
    its gain: the mean output for its members in the best fit with `hidden` neurons. The response is the best-matching
    name at the most specific depth where its output exceeds a threshold.

    Responses are indices into `names`: the items, the categories from specific to general, and `NO_RESPONSE`.
    """

    def __init__(self, dataset: FeatureDataset, hidden: int) -> None:
        self._dataset, self._hidden, self._item_count = dataset, hidden, len(dataset.items)
        self.names, self._members, self._bounds = list(dataset.items), [], [0, self._item_count]
        for labels in dataset.taxonomy:
            categories = list(dict.fromkeys(labels))
            self.names += categories
            self._members.append(np.array(labels)[:, None] == np.array(categories))
            self._bounds.append(len(self.names))
        self.names.append(NO_RESPONSE)

    def draw_preferences(self, seeds: Sequence[int], seed: int) -> np.ndarray:
        """(seeds, 1, names): each network's tie-breaking preferences."""
        generators = (np.random.default_rng(derive_seed(seed, "dementia", "ties", index)) for index in seeds)
        draws = [generator.uniform(-TIE_TOLERANCE, TIE_TOLERANCE, (1, self._bounds[-1])) for generator in generators]
        return np.array(draws, np.float32)

    def select_responses(
        self, readout: Readout, threshold: float, preferences: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The responses, and the best-matching items whatever their output, both as (networks, items)."""
        weights, root_gains = self._name_units
        # Dividing by the root of the gain ranks the names by the cosine between the output and their own best fit.
        scores = readout.activations @ (weights @ readout.target_weights).mT
        scores += preferences
        responses = np.full(scores.shape[:2], len(self.names) - 1)
        for start, stop in reversed(list(pairwise(self._bounds))):
            best = start + scores[:, :, start:stop].argmax(axis=2)
            outputs = np.take_along_axis(scores, best[:, :, None], axis=2)[:, :, 0] / root_gains[best]
            responses = np.where(outputs > threshold, best, responses)
        return responses.astype(np.int16), best.astype(np.int16)

    def classify_responses(self, responses: np.ndarray) -> np.ndarray:
        """The index into `ERROR_TYPES` of each of `responses` (…, items)."""
        return self._error_types[np.arange(self._item_count), responses]

    @cached_property
    def _name_units(self) -> tuple[np.ndarray, np.ndarray]:
        """The weights MᵀK⁺ (names, items) over the root of each name's gain, and those roots. K is YYᵀ."""
        modes, members = self._dataset.modes[1], np.hstack([np.eye(self._item_count), *self._members])
        gains = (members.T @ modes) ** 2 @ compute_retained_fractions(self._dataset, self._hidden) / members.sum(axis=0)
        root_gains = np.sqrt(np.maximum(gains, MIN_RELATIVE_GAIN * gains.mean()))
        return (members.T @ self._dataset.inverse_overlaps / root_gains[:, None]).astype(np.float32), root_gains

    @cached_property
    def _error_types(self) -> np.ndarray:
        """(items, names)."""
        overlaps, wrong = self._dataset.overlaps, np.array(WRONG_ITEM)
        if self._members:
            category = self._members[0].argmax(axis=1)
            wrong = np.where(category[:, None] == category, COORDINATE, CROSS_CATEGORY)
        # Items with identical features cannot be told apart.
        is_identical = (overlaps == overlaps.diagonal()) & (overlaps == overlaps.diagonal()[:, None])
        categories = [np.where(members, SUPERORDINATE, CROSS_CATEGORY) for members in self._members]
        omissions = np.full((self._item_count, 1), OMISSION)
        return np.hstack([np.where(is_identical, CORRECT, wrong), *categories, omissions]).astype(np.int8)
