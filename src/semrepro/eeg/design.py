"""What the config asks for, resolved: the participants, the folds and every fit. No signal is read here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from semrepro.eeg.cohort import SimulationSettings
from semrepro.eeg.evaluation.description import RunDescription
from semrepro.eeg.evaluation.splits import DEFAULT_FOLD_COUNT, Fold, make_folds, shuffle_names
from semrepro.eeg.evaluation.tasks import MAIN_COHORT, FitTask, InnerFold, ItemHoldout, SearchTask, Window
from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings
from semrepro.eeg.io.discovery import ParticipantFiles, discover_recordings
from semrepro.eeg.models.registry import DECODERS, REGRESSION
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.settings import GRU_MODELS, EegSettings
from semrepro.errors import InputError
from semrepro.robustness import RobustnessSettings, Variation, list_variations
from semrepro.seeds import derive_seed

MAX_INNER_FIT_COUNT = 2_000_000
CLAIM_RUNS = [("attention_gru", "whole"), ("attention_gru", "terminal"), ("gru", "whole")]
"""The models and windows that decide a claim. Every claim needs the first."""
OCULAR_CONTROL_MODEL = "recommended"
"""The strongest decoder, so that no model finds more in the eye signals than the control does."""


@dataclass(frozen=True)
class Design:
    """One run's design."""

    settings: EegSettings
    robustness: RobustnessSettings
    seed: int
    sources: dict[str, ParticipantFiles]
    """The user's files by participant; empty when simulated."""
    participants: list[str]
    folds: list[Fold]

    @property
    def judged(self) -> list[str]:
        """The test participants on whom the statistics and claims rest."""
        excluded = self.settings.figure_participants
        return sorted(name for fold in self.folds for name in fold.test if name not in excluded)

    @property
    def own_models(self) -> list[str]:
        """The import paths of the user's estimators."""
        return [model for model in self.settings.models if model not in GRU_MODELS and model not in DECODERS]

    @cached_property
    def preprocessing(self) -> PreprocessingSettings:
        """The preprocessing of the main cohort."""
        return PreprocessingSettings.from_config(self.settings.resolved_data, self.settings.resolved_preprocess)

    @property
    def description(self) -> RunDescription:
        """The design without what cannot change a table: the path, the device and an unused simulation."""
        settings = self.settings
        resolved = {
            "data": settings.resolved_data.model_copy(update={"path": None}),
            "preprocess": settings.resolved_preprocess,
            "simulation": settings.simulation if settings.simulated else SimulationSettings(),
            "primary_model": settings.resolved_primary_model,
            "device": "cpu",
        }
        return RunDescription(
            settings=settings.model_copy(update=resolved),
            simulated=settings.simulated,
            seed=self.seed,
            figure_participants=settings.figure_participants,
            folds=self.folds,
        )

    @cached_property
    def variations(self) -> list[Variation]:
        """The changes to the unstated settings under which the claims are decided again."""
        signal, noise = self.settings.preprocess, self.settings.noise
        # The cut-off only falls: raising it needs a higher rate, which a user's recordings may not have.
        lowpasses = [signal.lowpass * share for share in (0.5, 0.75)]
        options: dict[str, list] = {
            "lowpass": [edge for edge in lowpasses if edge > max(signal.highpass or 0, 1)],
            "noise": [noise / 2, noise * 2] if noise else [0.5],
            "augmentation": ["none"],
            "training_seed": [1, 2, 3],
        }
        options = {name: values for name, values in options.items() if values}
        has_claims = CLAIM_RUNS[0] in self.settings.runs
        return list_variations(options, self.robustness, self.seed, "eeg") if has_claims else []

    def get_preprocessing(self, cohort: str) -> PreprocessingSettings:
        """The preprocessing of a cohort, by its name."""
        return self.preprocessing.model_copy(update=_parse_cohort(cohort, "lowpass"))

    def get_simulation(self, cohort: str) -> SimulationSettings:
        """The simulation of a cohort, by its name. All cohorts share their noise."""
        return self.settings.simulation.model_copy(update=_parse_cohort(cohort, "effect"))

    def make_search(self, model: str, window: str, fold: Fold) -> SearchTask:
        """The search of a GRU's grid in the inner folds of one outer fold."""
        grid = self.settings.grid
        inner_folds = [
            InnerFold(
                outer=fold.outer,
                inner=inner,
                training=[name for name in fold.training if name not in validation],
                validation=validation,
                seed=self._derive_seed(model, window, fold.outer, "inner", inner),
            )
            for inner, validation in enumerate(fold.validation)
        ]
        return SearchTask(
            model=model,
            window=self.make_window(window),
            folds=inner_folds,
            grid=[Hyperparameters(*values) for values in product(grid.hidden, grid.augmentation, grid.l2)],
            gru=self._make_training_settings(model),
            epochs=self.settings.epochs,
        )

    def list_fits(self, model: str, window: str, contrast: str | None = None) -> dict[str, list[FitTask]]:
        """The fits of one model in one window, by their purpose. Only the main contrast saves models and has claims."""
        tests = [self._make_fit(model, window, fold) for fold in self.folds]
        if model == REGRESSION:
            return {"main": tests}
        # A variation keeps the main fit's seed, and tests only the participants who count for the claims.
        judged = set(self.judged)
        retests = [fit.model_copy(update={"test": [name for name in fit.test if name in judged]}) for fit in tests]
        variations = self.variations if (model, window) in CLAIM_RUNS and not contrast else []
        return {
            "main": [*map(self._hold_out_items, tests), *([] if contrast else [self._make_fit(model, window, None)])],
            "detectability": list(self._vary_cohort(retests)) if model in self.settings.curve_models else [],
            "robustness": [
                self._hold_out_items(self._apply_variation(fit, variation))
                for variation, fit in product(variations, retests)
            ],
        }

    def list_control_fits(self) -> list[FitTask]:
        """The fits of the ocular control. The control on trial order uses the same folds."""
        return [self._make_fit(OCULAR_CONTROL_MODEL, *key) for key in product(self.settings.windows, self.folds)]

    @property
    def contrasts(self) -> list[str | None]:
        """None for the main contrast, then the names of the further ones."""
        return [None, *self.settings.data.contrasts]

    @property
    def fitted_models(self) -> list[str]:
        """The classifiers and, with a graded column, the regression."""
        return [*self.settings.models, *([REGRESSION] if self.settings.resolved_data.target else [])]

    @property
    def inner_fit_count(self) -> int:
        """The number of rows of fits.csv, over all contrasts."""
        search_count = len(self.contrasts) * sum(model in GRU_MODELS for model, _ in self.settings.runs)
        return search_count * self.settings.grid.size * sum(len(fold.validation) for fold in self.folds)

    def count_fits(self) -> dict[str, int]:
        """The number of fits by their purpose, in the words of `semrepro check`. Folds of items are not counted."""
        fits = [self.list_fits(*key) for key in product(self.fitted_models, self.settings.windows, self.contrasts)]
        return {
            "in the inner folds": self.inner_fit_count,
            "to be tested": len(fits) * len(self.folds),
            "to be saved": len(self.settings.runs),
            "for detectability": sum(len(own.get("detectability", [])) for own in fits),
            "for robustness": sum(len(own.get("robustness", [])) for own in fits),
        }

    def _derive_seed(self, model: str, window: str, *identity: object) -> int:
        return derive_seed(self.seed, "eeg", "fit", model, window, *identity)

    def make_window(self, name: str) -> Window:
        terminal = self.settings.resolved_data.terminal
        return Window(name="terminal", terminal=terminal) if name == "terminal" else Window(name="whole")

    def _make_training_settings(self, model: str) -> TrainingSettings:
        settings = self.settings
        return TrainingSettings(
            GRU_MODELS[model], settings.batch_size, settings.noise, settings.learning_rate, settings.device
        )

    def _make_fit(self, model: str, window: str, fold: Fold | None) -> FitTask:
        """The fit that is tested in `fold` or, with None, fitted on all participants and saved."""
        return FitTask(
            model=model,
            window=self.make_window(window),
            outer=fold.outer if fold else None,
            training=fold.training if fold else self.participants,
            test=fold.test if fold else [],
            seed=self._derive_seed(model, window, fold.outer if fold else "refit"),
            gru=self._make_training_settings(model) if model in GRU_MODELS else None,
        )

    def _hold_out_items(self, fit: FitTask) -> FitTask:
        if self.settings.simulated or not self.settings.item_folds:
            return fit
        holdout = ItemHoldout(fold_count=self.settings.item_folds, seed=derive_seed(self.seed, "eeg", "items"))
        return fit.model_copy(update={"items": holdout})

    def _vary_cohort(self, fits: list[FitTask]) -> Iterator[FitTask]:
        """`fits` at the other simulated effects, and on nested subsets of the training participants."""
        cohorts = {effect: f"effect={effect}" for effect in self.settings.curve_effects}
        if cohorts and fits[0].gru:
            # Settings that were selected at one effect can fail at another, and a search per effect would multiply
            # the run's time. So at every effect a GRU is the classifier at its defaults, with the config's seed.
            cohorts[self.settings.simulation.effect] = MAIN_COHORT
        for (effect, cohort), fit in product(cohorts.items(), fits):
            untuned = {"tuned": False, "seed": self.seed} if fit.gru else {}
            yield fit.model_copy(update={"cohort": cohort, "parameter": "effect", "value": str(effect)} | untuned)
        for fit, size in product(fits, self.settings.curve_training_sizes):
            subset = sorted(shuffle_names(fit.training, self.seed, "subset", fit.outer)[:size])
            yield fit.model_copy(update={"training": subset, "parameter": "training_participants", "value": str(size)})

    def _apply_variation(self, fit: FitTask, variation: Variation) -> FitTask:
        changes = variation.changes
        update: dict[str, object] = {"parameter": variation.parameter, "value": variation.value}
        if "lowpass" in changes:
            update["cohort"] = f"lowpass={changes['lowpass']}"
        if "noise" in changes and fit.gru:
            update["gru"] = replace(fit.gru, noise=changes["noise"])
        if "augmentation" in changes:
            update["augmented"] = False
        if "training_seed" in changes:
            update["seed"] = self._derive_seed(fit.model, fit.window.name, fit.outer, "again", changes["training_seed"])
        return fit.model_copy(update=update)


def _parse_cohort(cohort: str, setting: str) -> dict[str, float]:
    """The change to `setting` that a cohort's name, such as effect=15.0, stands for."""
    name, _, value = cohort.partition("=")
    return {name: float(value)} if cohort != MAIN_COHORT and name == setting else {}


def list_table_names(settings: EegSettings) -> list[str]:
    """The tables of the statistics. They follow from the settings alone, since they are outputs of a rule."""
    has_attention = CLAIM_RUNS[0] in settings.runs
    has_attention_curve = settings.curve_effects and "attention_gru" in settings.curve_models
    conditions = {
        "predictions scores summary controls adjusted_scores fits measures": True,
        "comparisons": len(settings.runs) > 1,
        "anova": set(product(GRU_MODELS, ("whole", "terminal"))) <= set(settings.runs),
        "validation": set(GRU_MODELS) & set(settings.models),
        "attention": has_attention,
        "detectability": settings.curve_effects,
        "detectability_measures detectability_attention": has_attention_curve,
        "training_sizes": settings.curve_training_sizes,
        "regression regression_scores regression_estimates": settings.resolved_data.target,
    }
    return [name for names, condition in conditions.items() if condition for name in names.split()]


def resolve_design(settings: EegSettings, robustness: RobustnessSettings, seed: int) -> Design:
    """The design of a run. Raises `InputError` for missing files, too few participants or too many fits."""
    outer_folds = settings.outer_folds or ("holdout" if settings.simulated else DEFAULT_FOLD_COUNT)
    data, sources, held_out = settings.data, {}, []
    if data.path is None:
        if data.task or data.exclude_participants:
            raise InputError("eeg.data names a task or participants to exclude, but no recordings. Set eeg.data.path.")
        participants = settings.simulation.participants
        held_out = participants[settings.simulation.training :] if outer_folds == "holdout" else []
    else:
        sources = discover_recordings(data.path, data.task, data.exclude_participants, data.participant_pattern)
        participants = list(sources)
    folds = make_folds(participants, outer_folds, settings.inner_folds, seed, held_out)
    design = Design(settings, robustness, seed, sources, participants, folds)
    _check_sizes(design)
    return design


def _check_sizes(design: Design) -> None:
    if design.inner_fit_count > MAX_INNER_FIT_COUNT:
        raise InputError(
            f"This design has {design.inner_fit_count:,} inner fits; the limit is {MAX_INNER_FIT_COUNT:,}. "
            "Make eeg.grid, eeg.inner_folds or eeg.outer_folds smaller."
        )
    available = min(len(fold.training) for fold in design.folds)
    requested = max(design.settings.curve_training_sizes, default=0)
    if requested > available:
        raise InputError(
            f"eeg.detectability.training_participants asks for {requested}, but an outer fold has only {available} "
            "training participants. List smaller numbers, or add participants."
        )
