"""The training data: which items have which features."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from semrepro.errors import InputError
from semrepro.text import format_list

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_DENSE_CELL_COUNT = 20_000
MAX_PLOTTED_ITEM_COUNT = 16
MAX_PLOTTED_FEATURE_COUNT = 32


@dataclass(frozen=True, eq=False)
class FeatureDataset:
    """Items and their binary features. Each feature has a level, from general (0) to specific."""

    items: list[str]
    features: list[str]
    targets: np.ndarray
    """(items, features), float32 zeros and ones."""
    levels: np.ndarray
    """(features,), ascending."""
    level_names: list[str]
    branching: list[int] | None = None
    """Children per node at each depth of a tree; None for norms."""
    frequencies: list[float] | None = None
    categories: list[str] | None = None
    """Each item's most specific category."""
    ancestors: Sequence[list[str]] = ()
    """On a tree, each item's category at each further depth, from specific to general."""
    notes: tuple[str, ...] = ()
    """Sentences on how the table was read and what was excluded."""
    column_indices: Sequence[int] = ()
    """For norms, each feature's column in the input."""

    @property
    def is_paper_tree(self) -> bool:
        return self.branching == [2, 2, 2]

    @property
    def origin(self) -> str:
        """The `data` column of claims.csv."""
        return "paper" if self.is_paper_tree else "simulated" if self.branching else "user"

    @property
    def is_small(self) -> bool:
        """Whether dense products with `targets` are faster than sparse ones."""
        return self.targets.size <= MAX_DENSE_CELL_COUNT

    @property
    def taxonomy(self) -> list[list[str]]:
        """Each item's category at each depth, from specific to general."""
        return [self.categories, *self.ancestors] if self.categories else []

    @cached_property
    def sparse_targets(self) -> csr_array:
        from scipy.sparse import csr_array  # slow to import, and the paper's tree does not need it

        return csr_array(self.targets)

    @cached_property
    def transposed_sparse_targets(self) -> csr_array:
        return self.sparse_targets.T.tocsr()

    @cached_property
    def overlaps(self) -> np.ndarray:
        """(items, items): the number of features that two items share."""
        return self.targets @ self.targets.T

    @cached_property
    def modes(self) -> tuple[np.ndarray, np.ndarray]:
        """The singular values of `targets` in descending order, and the left singular vectors as columns."""
        eigenvalues, vectors = np.linalg.eigh(self.overlaps.astype(float))
        eigenvalues[eigenvalues < 1e-10 * eigenvalues[-1]] = 0
        return np.sqrt(eigenvalues[::-1]), np.ascontiguousarray(vectors[:, ::-1])

    @cached_property
    def inverse_overlaps(self) -> np.ndarray:
        """(items, items): the pseudo-inverse of `overlaps`."""
        strengths, modes = self.modes
        scaled = modes[:, strengths > 0] / strengths[strengths > 0]
        return scaled @ scaled.T

    @cached_property
    def level_membership(self) -> np.ndarray:
        """(features, levels), one-hot."""
        return np.eye(len(self.level_names))[self.levels]

    @cached_property
    def level_starts(self) -> np.ndarray:
        """(levels,): the index of each level's first feature."""
        return np.searchsorted(self.levels, range(len(self.level_names)))

    @cached_property
    def level_totals(self) -> np.ndarray:
        """(levels,): the squared error of an all-zero output."""
        return self.targets.sum(axis=0, dtype=float) @ self.level_membership

    @cached_property
    def skewed_weights(self) -> np.ndarray:
        """(items,): each item's weight in the loss when frequency is skewed. The maximum is 2."""
        if self.frequencies is None:
            return 2.0 - np.arange(len(self.items)) % 2
        return 2 * np.array(self.frequencies) / max(self.frequencies)

    @cached_property
    def is_frequent(self) -> np.ndarray:
        """(items,): marks the more frequent half, as nearly as ties allow."""
        median = np.median(self.skewed_weights)
        splits = (self.skewed_weights > median, self.skewed_weights >= median)
        return min(splits, key=lambda split: abs(split.mean() - 0.5))

    @cached_property
    def is_typical(self) -> np.ndarray:
        """(items,): marks the items whose mean cosine with their category's members is above the category's median."""
        norms = np.sqrt(self.overlaps.diagonal(), dtype=float)
        labels = np.array(self.categories or [""] * len(self.items))
        is_typical = np.zeros(len(self.items), bool)
        for members in (labels == label for label in set(labels)):
            cosines = self.overlaps[np.ix_(members, members)] / np.outer(norms[members], norms[members])
            typicality = cosines.mean(axis=1).round(9)
            is_typical[members] = typicality > np.median(typicality)
        return is_typical

    @cached_property
    def plotted_indices(self) -> tuple[np.ndarray, np.ndarray]:
        """The items and features that figures show: all if few, else 12 items and their commonest features."""
        item_count, level_count = len(self.items), len(self.level_names)
        if item_count <= MAX_PLOTTED_ITEM_COUNT and len(self.features) <= MAX_PLOTTED_FEATURE_COUNT:
            return np.arange(item_count), np.arange(len(self.features))
        count = min(item_count, 12)
        items = np.arange(count) if self.branching else np.linspace(0, item_count - 1, count).round().astype(int)
        totals = self.targets[items].sum(axis=0)
        ranked = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        by_level = [ranked[self.levels[ranked] == level][: 20 // level_count] for level in range(level_count)]
        return items, np.concatenate(by_level)

    def find_items(self, names: Iterable[str], parameter: str) -> list[int]:
        """The index of each of `names`, in any letter case. `parameter` is their source, for the error message."""
        indices = {name.casefold(): index for index, name in enumerate(self.items)}
        indices |= {name: index for index, name in enumerate(self.items)}
        names = list(map(str, names))
        if unknown := [name for name in names if name.casefold() not in indices]:
            raise InputError(
                f"{parameter}: no item is called {format_list(unknown, 5, quoted=True)}. "
                f"Choose among {format_list(self.items)}."
            )
        return [indices.get(name, indices[name.casefold()]) for name in names]

    def save(self, path: Path) -> None:
        names = [field.name for field in fields(self) if field.name not in {"targets", "levels"}]
        metadata = json.dumps({name: getattr(self, name) for name in names})
        np.savez_compressed(path, targets=self.targets.astype(bool), levels=self.levels, metadata=metadata)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            metadata = json.loads(arrays["metadata"].item())
            return cls(targets=arrays["targets"].astype(np.float32), levels=arrays["levels"], **metadata)
