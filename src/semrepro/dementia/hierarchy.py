"""Items at the leaves of a tree, with one feature per node."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.limits import check_dataset_size
from semrepro.errors import InputError

PAPER_NAMES = [
    *["living thing", "animal", "plant", "fish", "mammal", "tree", "flower"],
    *["Salmon", "Sunfish", "Dog", "Cat", "Oak", "Pine", "Daisy", "Rose"],
]
"""The name of each node. The paper names only the items, so the categories' names are chosen here."""
PAPER_FEATURES = [
    *["Grow", "Move", "Roots", "Swim", "Walk", "Leaves", "Petal"],
    *["Freshwater", "Saltwater", "Canine", "Feline", "Acorn", "Pine Cone", "Leaves", "Thorns"],
]


def tree(branching: Sequence[int] = (2, 2, 2)) -> FeatureDataset:
    """A tree whose nodes at depth d have `branching[d]` children. The default is the paper's, with its names."""
    counts = list(branching) if np.iterable(branching) else []
    if not counts or not all(isinstance(count, int | np.integer) and count >= 2 for count in counts):
        raise InputError(f"branching must list at least two children per split, such as [3, 2], not {branching!r}.")
    branching = list(map(int, counts))
    widths = [math.prod(branching[:depth]) for depth in range(len(branching) + 1)]
    item_count = widths[-1]
    check_dataset_size("dementia.tree", item_count, sum(widths), "Lower its depth or branching.")
    paths = (path for depth in range(len(widths)) for path in product(*map(range, branching[:depth])))
    names = features = [".".join(str(child + 1) for child in path) or "root" for path in paths]
    if branching == [2, 2, 2]:
        names, features = PAPER_NAMES, PAPER_FEATURES
    targets = np.hstack([np.eye(width, dtype=np.float32).repeat(item_count // width, axis=0) for width in widths])
    # Each item has one node per depth.
    items, categories, *ancestors = np.array(names)[np.nonzero(targets)[1]].reshape(item_count, -1).T[::-1].tolist()
    return FeatureDataset(
        items=items,
        features=features,
        targets=targets,
        levels=np.repeat(np.arange(len(widths)), widths),
        level_names=[f"Level {level + 1}" for level in range(len(widths))],
        branching=branching,
        categories=categories,
        ancestors=ancestors,
    )
