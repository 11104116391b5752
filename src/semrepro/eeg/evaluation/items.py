"""Folds of items, so that a model is tested on participants and on stimuli that it has never been trained on.

A model can recognise a sentence from its evoked response. If each sentence always has the same class, that alone
predicts the class in new participants.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semrepro.eeg.evaluation.tasks import ItemHoldout
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.errors import InputError
from semrepro.io.cells import normalize_name
from semrepro.seeds import derive_seed
from semrepro.text import format_list


def normalize_item(item: str) -> str:
    """One spelling for "Dog_07" and "dog 7"."""
    return normalize_name(re.sub(r"(?<!\d)0+(?=\d)", "", item))


def _get_items(trials: Trials) -> np.ndarray:
    """Unknown items count as one, since they may be one stimulus."""
    items = [""] * len(trials.label) if trials.item is None else trials.item
    return np.array([normalize_item(item) for item in items], dtype=str)


def check_items_known(cohort: Sequence[Trials]) -> None:
    """Refuse a participant without items, whose trials cannot be kept apart from the held-out items."""
    if names := [trials.participant for trials in cohort if not any(_get_items(trials))]:
        raise InputError(
            f"The trials of {format_list(names)} name no item, but those of other participants do. Add the column of "
            "eeg.data.item_column to their events, exclude them, or set eeg.item_folds to null."
        )


@dataclass(frozen=True)
class ItemFolds:
    """An assignment of items to `count` folds."""

    count: int
    seed: int
    training_folds: dict[str, int]

    def assign(self, trials: Trials) -> np.ndarray:
        """The fold of each trial. An item that no training participant has gets one from its name alone."""
        return np.array(
            [self.training_folds.get(item, derive_seed(self.seed, item) % self.count) for item in _get_items(trials)]
        )


def make_item_folds(training: Sequence[Trials], holdout: ItemHoldout) -> ItemFolds | None:
    """Folds with near-equal class shares, or None if a class has fewer than two items. No test label is read."""
    labels = pd.Series(
        np.concatenate([trials.label for trials in training]), np.concatenate(list(map(_get_items, training)))
    )
    positive_shares = labels.groupby(level=0).mean()
    count = int(min(holdout.fold_count, (positive_shares > 0).sum(), (positive_shares < 1).sum()))
    if count < 2:
        return None
    order = sorted(positive_shares.items(), key=lambda entry: (entry[1], derive_seed(holdout.seed, entry[0])))
    return ItemFolds(count, holdout.seed, {str(item): index % count for index, (item, _) in enumerate(order)})
