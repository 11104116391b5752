"""The outer and inner folds. Both split by participant.

Parsing the workflow runs this, so it uses the standard library alone.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from semrepro.errors import InputError
from semrepro.seeds import derive_seed

DEFAULT_FOLD_COUNT = 5
HOLDOUT_SHARE = 4 / 17
"""Motomura et al. test 4 of their 17 participants."""
MIN_TRAINING_COUNT = 2
"""Choosing a setting needs one participant to train on and another to validate on."""


@dataclass(frozen=True)
class Fold:
    """One outer fold. `validation` divides `training` into the inner folds."""

    outer: int
    training: list[str]
    test: list[str]
    validation: list[list[str]]


def shuffle_names(participants: Iterable[str], seed: int, *purpose: object) -> list[str]:
    """A seeded order that does not depend on the order given, since names often follow groups or recording dates."""
    return sorted(participants, key=lambda participant: (derive_seed(seed, *purpose, participant), participant))


def _split_round_robin(participants: list[str], fold_count: int) -> list[list[str]]:
    return [sorted(participants[start::fold_count]) for start in range(min(fold_count, len(participants)))]


def make_folds(
    participants: list[str], outer_folds: int | str, inner_folds: int, seed: int, held_out: list[str] | None = None
) -> list[Fold]:
    """The folds of `outer_folds`: "holdout", "loso" or a number. With more folds than participants, each is a fold.

    "holdout" tests `held_out`, or without it `HOLDOUT_SHARE` of the participants.
    """
    order = shuffle_names(participants, seed, "outer")
    if outer_folds == "holdout":
        tests = [sorted(held_out or order[: max(1, round(len(order) * HOLDOUT_SHARE))])]
    elif outer_folds == "loso":
        tests = [[participant] for participant in sorted(participants)]
    else:
        tests = _split_round_robin(order, int(outer_folds))
    folds = []
    for outer, test in enumerate(tests):
        training = sorted(set(participants) - set(test))
        if len(training) < MIN_TRAINING_COUNT:
            raise InputError(
                f"Too few participants: found {len(participants)} ({', '.join(sorted(participants))}), and "
                f"eeg.outer_folds: {outer_folds} leaves {len(training)} to train on. Models are tested on unseen "
                f"participants, so at least {MIN_TRAINING_COUNT + 1} are needed, {MIN_TRAINING_COUNT} of them "
                "outside each test fold. Add recordings to eeg.data.path, or use eeg.outer_folds: loso."
            )
        validation = _split_round_robin(shuffle_names(training, seed, "inner", outer), inner_folds)
        folds.append(Fold(outer, training, test, validation))
    return folds


def list_split_rows(folds: Iterable[Fold]) -> Iterator[tuple[int, int, str, str]]:
    """The rows of splits.csv: outer, inner, participant, role."""
    for fold in folds:
        for inner, validation in enumerate(fold.validation):
            for participant in fold.training:
                yield fold.outer, inner, participant, "validation" if participant in validation else "train"
            for participant in fold.test:
                yield fold.outer, inner, participant, "test"
