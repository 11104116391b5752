"""What a search job or a fit job is asked to do. The workflow passes these as plain values in a job's params."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings

MAIN_COHORT = "main"
"""The name of the trials at the configured effect and filter. Other cohorts vary one of them."""


class Window(BaseModel, frozen=True):
    """The samples of a trial that a model reads."""

    name: Literal["whole", "terminal"]
    terminal: tuple[float, float] | None = None
    """[start, end) in seconds from the terminal phrase's onset. The whole window does not depend on it."""


class InnerFold(BaseModel, frozen=True):
    """One division of an outer fold's training participants."""

    outer: int
    inner: int
    training: list[str]
    validation: list[str]
    seed: int


class SearchTask(BaseModel, frozen=True):
    """Train one GRU at every setting of `grid` in each of `folds`, which belong to one outer fold."""

    model: str
    window: Window
    folds: list[InnerFold]
    grid: list[Hyperparameters]
    gru: TrainingSettings
    epochs: int

    @property
    def participants(self) -> list[str]:
        """The participants who train or validate."""
        return sorted({name for fold in self.folds for name in fold.training + fold.validation})


class ItemHoldout(BaseModel, frozen=True):
    """How items are divided for the test on unseen items. All models share the division."""

    fold_count: int
    seed: int


class FitTask(BaseModel, frozen=True):
    """Fit one model on `training`, then predict `test` or, without an `outer` fold, save the model."""

    model: str
    window: Window
    outer: int | None
    """The outer fold whose inner folds choose a GRU's settings; with None, all of them choose together."""
    training: list[str]
    test: list[str]
    seed: int
    gru: TrainingSettings | None = None
    tuned: bool = True
    """Whether a GRU gets the settings that the inner folds chose, or else the classifier's defaults."""
    augmented: bool = True
    items: ItemHoldout | None = None
    """If set and the items allow it, each test trial is predicted by a model that was trained without its item."""
    cohort: str = MAIN_COHORT
    parameter: str = ""
    """What this fit varies, such as effect or noise; empty in the main run."""
    value: str = ""

    @property
    def needs_search(self) -> bool:
        return self.gru is not None and self.tuned


def list_trial_keys(tasks: Iterable[FitTask], role: Literal["training", "test"]) -> list[tuple[str, str]]:
    """The (cohort, participant) of each file in a fit job's input `role`, in order."""
    return sorted({(task.cohort, name) for task in tasks for name in getattr(task, role)})
