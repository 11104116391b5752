"""How the searches and fits of a design are divided among jobs, and estimates of their time and memory."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from statistics import fmean

from semrepro.batching import split_work
from semrepro.eeg.cohort import CHANNEL_COUNT, SENTENCE_SECONDS
from semrepro.eeg.design import Design
from semrepro.eeg.evaluation.tasks import FitTask, SearchTask, Window
from semrepro.eeg.settings import GRU_MODELS
from semrepro.seeds import derive_seed

GRU_MULTIPLY_ADDS_PER_SECOND = 25e9
FIT_SECONDS_PER_MEGABYTE = 0.1
EEGNET_SECONDS = 30
TYPICAL_TRIAL_COUNT, TYPICAL_WINDOW_SECONDS = 120, 1
"""Assumed of a user's recordings, which are not opened here."""
SINGLE_JOB_SECONDS = 10
"""A model whose fits take less in all gets one job: repeating them is cheaper than the imports of further jobs."""
EPOCHS_SIZE_RATIO, RECORDING_SIZE_RATIO = 5, 30
"""The approximate size of a file over that of its preprocessed trials."""


def make_slug(name: str) -> str:
    """A participant's name as a wildcard value. A hash keeps names apart that differ only in other characters."""
    slug = re.sub(r"[^A-Za-z0-9_+-]", "_", name)
    return slug if slug == name else f"{slug[:60]}-{derive_seed(0, name):08x}"


def make_model_slug(model: str) -> str:
    """A model's name as a wildcard value and in its directory's name, also when it is an import path."""
    return model.replace(":", ".")


def make_contrast_slug(name: str | None) -> str:
    """A contrast's name as a wildcard value. The prefix lets a further contrast be called main."""
    return f"further-{name}" if name else "main"


class Workload:
    """The jobs of a design, by the values of their wildcards."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.participants = {make_slug(name): name for name in design.participants}
        """The participants' names by their slugs."""
        self.contrasts = {make_contrast_slug(name): name for name in design.contrasts}

    @cached_property
    def searches(self) -> dict[tuple[str, str, str], SearchTask]:
        """The task of each search job, by (model, window, part). All contrasts have the same."""
        design, jobs = self.design, {}
        for (model, window), fold in product(design.settings.runs, design.folds):
            if model in GRU_MODELS:
                task = design.make_search(model, window, fold)
                for index, chunk in enumerate(split_work(task.folds, self.estimate_search_seconds(task))):
                    jobs[model, window, f"outer-{fold.outer}.{index}"] = task.model_copy(update={"folds": chunk})
        return jobs

    @cached_property
    def fits(self) -> dict[tuple[str, str, str], Sequence[FitTask]]:
        """The tasks of each fit job, by (contrast, model, part). A job holds one model, so adding one refits none."""
        jobs: dict[tuple[str, str, str], Sequence[FitTask]] = {}
        for (slug, contrast), model in product(self.contrasts.items(), self.design.fitted_models):
            groups = {
                f"{window}-{purpose}": tasks
                for window in self.design.settings.windows
                for purpose, tasks in self.design.list_fits(model, window, contrast).items()
            }
            every_task = [task for tasks in groups.values() for task in tasks]
            if self.estimate_fit_seconds(every_task) < SINGLE_JOB_SECONDS:
                groups = {"all": every_task}
            for name, tasks in groups.items():
                for index, chunk in enumerate(split_work(tasks, self.estimate_fit_seconds(tasks))):
                    jobs[slug, make_model_slug(model), f"{name}.{index}"] = chunk
        return jobs

    @cached_property
    def chunks(self) -> dict[str, Sequence[str]]:
        """The participants of each job that preprocesses a variation, by its first and last participant."""
        participants = self.design.participants
        chunks = split_work(participants, self.estimate_preprocessing_seconds(participants))
        return {f"{make_slug(names[0])}..{make_slug(names[-1])}": names for names in chunks}

    def find_searches(self, tasks: Sequence[FitTask]) -> list[tuple[str, str, str]]:
        """The search jobs whose validation curves choose the settings of `tasks`."""
        required = ((task.model, task.window.name, task.outer) for task in tasks if task.needs_search)
        return list(dict.fromkeys(job for key in required for job in self._searches_by_fold[key]))

    @cached_property
    def _searches_by_fold(self) -> dict[tuple[str, str, int | None], list[tuple[str, str, str]]]:
        """The search jobs by (model, window, outer fold). The refit, whose fold is None, reads all folds."""
        jobs = defaultdict(list)
        for job, search in self.searches.items():
            for outer in (search.folds[0].outer, None):
                jobs[*job[:2], outer].append(job)
        return jobs

    def find_refit(self, model: str, window: str) -> str:
        """The `part` of the fit job that saves a model, which is named by its slug."""
        return next(
            part
            for (_, slug, part), tasks in self.fits.items()
            if slug == model and any(task.outer is None and task.window.name == window for task in tasks)
        )

    def get_file_megabytes(self, participant: str) -> float:
        """The size of a participant's own files."""
        return sum(file.stat().st_size for file in self.design.sources[participant].files if file.is_file()) / 1e6

    @cached_property
    def trial_megabytes(self) -> float:
        """An estimate of the size of one participant's preprocessed trials."""
        settings = self.design.settings
        if sources := self.design.sources:
            epoched = "epo" in sources[self.design.participants[0]].recordings[0].name
            return fmean(map(self.get_file_megabytes, sources)) / (
                EPOCHS_SIZE_RATIO if epoched else RECORDING_SIZE_RATIO
            )
        return settings.simulation.trials * CHANNEL_COUNT * SENTENCE_SECONDS * settings.preprocess.rate * 4 / 1e6

    def estimate_preprocessing_seconds(self, participants: Iterable[str]) -> float:
        """The time of preprocessing a user's participants on one core."""
        return sum(0.5 + self.get_file_megabytes(name) / 10 for name in participants)

    def estimate_search_seconds(self, task: SearchTask) -> float:
        """The time of a search on one core."""
        seconds = sum(self._estimate_gru_seconds(task.window, own.hidden, own.augmentation) for own in task.grid)
        return seconds * sum(len(fold.training) for fold in task.folds)

    def estimate_fit_seconds(self, tasks: Sequence[FitTask]) -> float:
        """The time of these fits on one core. A GRU's settings are not chosen yet, so it counts as the grid's mean."""
        grid, seconds = self.design.settings.grid, 0.0
        for task in tasks:
            if task.gru:
                per_participant = self._estimate_gru_seconds(task.window, fmean(grid.hidden), fmean(grid.augmentation))
            else:
                per_participant = (
                    FIT_SECONDS_PER_MEGABYTE * self._channel_count * self._count_samples(task.window) * 4e-6
                )
            seconds += (EEGNET_SECONDS if task.model == "eegnet" else 0.1) + per_participant * len(task.training)
        return seconds

    def estimate_memory(self, participant_count: int) -> int:
        """MB for a job that holds the trials of this many participants and a model's working copies of them."""
        # The libraries take 750 MB with torch.
        return int(1300 + 6 * self.trial_megabytes * participant_count)

    def _count_samples(self, window: Window) -> float:
        """An estimate of one participant's trials × samples in `window`."""
        settings = self.design.settings
        start, end = window.terminal or self.design.preprocessing.window or (0, TYPICAL_WINDOW_SECONDS)
        trial_count = settings.simulation.trials if settings.simulated else TYPICAL_TRIAL_COUNT
        return trial_count * (end - start) * settings.preprocess.rate

    @cached_property
    def _channel_count(self) -> float:
        return max(1, self.trial_megabytes / 4e-6 / self._count_samples(Window(name="whole")))

    def _estimate_gru_seconds(self, window: Window, hidden: float, augmentation: float) -> float:
        """The time of training one GRU, per training participant."""
        sample_count = self._count_samples(window) * max(augmentation, 1) * self.design.settings.epochs
        return sample_count * 6 * hidden * (2 * self._channel_count + 3 * hidden) / GRU_MULTIPLY_ADDS_PER_SECOND
