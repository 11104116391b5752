"""The `eeg` section of the config."""

from difflib import get_close_matches
from typing import Annotated, Literal, Self

from pydantic import Field, ValidatorFunctionWrapHandler, field_validator, model_validator

from semrepro.config.base import Settings
from semrepro.eeg.analysis.settings import AnalysisSettings
from semrepro.eeg.cohort import PUBLIC_EFFECT, SENTENCE_SECONDS, TERMINAL_WINDOW, Microvolts, SimulationSettings
from semrepro.eeg.io.settings import DataSettings
from semrepro.eeg.models.registry import DECODERS
from semrepro.eeg.preprocessing.settings import SignalSettings

GRU_MODELS = {"attention_gru": True, "gru": False}
"""The models of Motomura et al., and whether each has attention."""


def _validate_model_names(models: list[str]) -> list[str]:
    known = [*GRU_MODELS, *DECODERS]
    for model in models:
        parts = model.replace(":", ".", 1).split(".")
        if model not in known and not (len(parts) > 1 and all(part.isidentifier() for part in parts)):
            close = get_close_matches(model.lower(), known, n=1)
            hint = f"Did you mean '{close[0]}'?" if close else f"The models are {', '.join(known)}."
            raise ValueError(f"unknown model '{model}'. {hint} Name your own as 'package.module:Class'.")
    # "package.module:Class" and "package.module.Class" are one model.
    return list({model.replace(":", "."): model for model in models}.values())


class GridSettings(Settings):
    """The GRU settings among which the inner cross-validation chooses. The defaults are Motomura et al.'s."""

    hidden: list[Annotated[int, Field(ge=1, le=512)]] = Field(default=[5, 10, 20], min_length=1, max_length=20)
    """Hidden units in each direction."""
    augmentation: list[Annotated[int, Field(ge=0, le=1000)]] = Field(default=[5, 10, 20], min_length=1, max_length=20)
    """Noisy copies of each training trial; 0 trains on the trials as they are."""
    l2: list[Annotated[float, Field(ge=0)]] = Field(default=[0, 0.0001, 0.001, 0.1], min_length=1, max_length=20)
    """Weights of the L2 penalty."""

    @property
    def size(self) -> int:
        """The number of combinations."""
        return len(self.hidden) * len(self.augmentation) * len(self.l2)

    @field_validator("hidden", "augmentation", "l2")
    @classmethod
    def _sort_unique(cls, values: list[float]) -> list[float]:
        return sorted(set(values))


class DetectabilitySettings(Settings):
    """Curves of accuracy for planning a study."""

    effects: list[Microvolts] = Field(default=[0, PUBLIC_EFFECT, 4, 8, 15, 25], max_length=20)
    """Simulated effects in µV to test beside `simulation.effect`; [] draws no curve. Not used on your own data."""
    training_participants: list[Annotated[int, Field(ge=2)]] = Field(default=[], max_length=20)
    """Smaller numbers of training participants to test, such as [2, 4, 8]; [] draws no curve."""
    models: list[str] | None = Field(default=None, max_length=50)
    """Which of `eeg.models` are on these curves; null is all of them."""

    @field_validator("models")
    @classmethod
    def _validate_models(cls, models: list[str] | None) -> list[str] | None:
        return models and _validate_model_names(models)


class EegSettings(AnalysisSettings):
    """Detecting semantic incongruity in single-trial EEG."""

    data: DataSettings = DataSettings()
    """The recordings, their events and the windows."""
    preprocess: SignalSettings = SignalSettings()
    """From recordings to trials."""
    simulation: SimulationSettings = SimulationSettings()
    """The simulated cohort."""
    models: list[str] = Field(
        default=["attention_gru", "gru", "mlp", "lda", "xdawn", "recommended", "recommended_aligned"],
        min_length=1,
        max_length=50,
    )
    """Any of these, `time_frequency`, `eegnet`, or your own scikit-learn estimator as "package.module:Class"."""
    primary_model: str | None = None
    """The one of `models` whose score on the whole window is the run's result, and needs no correction for multiple
    tests; null is attention_gru if simulated, else recommended, or the first model if that one is not listed."""
    outer_folds: Literal["holdout", "loso"] | Annotated[int, Field(ge=2)] | None = None
    """holdout, a number or loso (one participant left out at a time); null is holdout if simulated, else 5."""
    inner_folds: int = Field(default=10, ge=2)
    """Folds that choose the GRU settings. With fewer training participants, each is a fold."""
    item_folds: int | None = Field(default=5, ge=2, le=100)
    """Folds of items that are held out together with the test participants, where items are known; null is none."""
    epochs: int = Field(default=3, ge=1, le=1000)
    """The maximum number of passes over the augmented set; the inner folds choose how many are used."""
    grid: GridSettings = GridSettings()
    """The GRU settings to choose among."""
    batch_size: int = Field(default=32, ge=1, le=4096)
    """Trials per step of GRU training."""
    noise: float = Field(default=0.5, ge=0, le=100)
    """SD of the augmentation noise, in SDs of the standardised signal."""
    learning_rate: float = Field(default=0.003, gt=0, le=1)
    """Adam's step size for the GRUs."""
    device: Literal["auto", "cpu", "cuda"] = "cpu"
    """Where the GRUs train: on the CPU, or on a GPU. auto takes the job's GPU, if it has one, from 64 hidden units."""
    detectability: DetectabilitySettings = DetectabilitySettings()
    """Accuracy against the size of the effect and the number of training participants."""

    @field_validator("models")
    @classmethod
    def _validate_models(cls, models: list[str]) -> list[str]:
        return _validate_model_names(models)

    @field_validator("outer_folds", mode="wrap")
    @classmethod
    def _validate_outer_folds(cls, value: object, validate: ValidatorFunctionWrapHandler) -> object:
        try:
            return validate(value)
        except ValueError:
            raise ValueError(f"'{value}' is not holdout, loso or an integer from 2.") from None

    @model_validator(mode="after")
    def _check_primary_model(self) -> Self:
        if self.primary_model is not None and self.primary_model not in self.models:
            raise ValueError(
                f"primary_model '{self.primary_model}' is not among the models ({', '.join(self.models)}). "
                "Add it to eeg.models, or name one of those."
            )
        return self

    @property
    def resolved_primary_model(self) -> str:
        """`primary_model`, or its default."""
        default = "attention_gru" if self.simulated else "recommended"
        return self.primary_model or (default if default in self.models else self.models[0])

    @property
    def resolved_preprocess(self) -> SignalSettings:
        """`preprocess`. The simulation has no eye activity, so by default none is corrected."""
        skips_ocular = self.simulated and self.preprocess.ocular == "auto"
        return self.preprocess.model_copy(update={"ocular": "none"} if skips_ocular else {})

    @property
    def simulated(self) -> bool:
        """Whether the run is on the simulated cohort."""
        return self.data.path is None

    @property
    def resolved_data(self) -> DataSettings:
        """`data`, with the simulated cohort's windows and columns in place of those that are unset."""
        defaults = {
            "window": (0.0, SENTENCE_SECONDS),
            "terminal": TERMINAL_WINDOW,
            "terminal_onset": "terminal_onset",
            "duration": "duration" if self.simulation.varied_lengths else None,
            "target": "cloze" if self.simulation.graded else None,
        }
        unset = {key: value for key, value in defaults.items() if getattr(self.data, key) is None}
        return self.data.model_copy(update=unset if self.simulated else {})

    @property
    def figure_participants(self) -> list[str]:
        """The simulated holdout's test participants in the figure by participant, who count for no claim."""
        is_holdout = self.simulated and self.outer_folds in (None, "holdout")
        return self.simulation.participants[self.simulation.training :][: self.simulation.test] if is_holdout else []

    @property
    def windows(self) -> list[str]:
        """The names of the windows that each model is run on."""
        return ["whole", "terminal"] if self.resolved_data.terminal else ["whole"]

    @property
    def runs(self) -> list[tuple[str, str]]:
        """Every (model, window)."""
        return [(model, window) for model in self.models for window in self.windows]

    @property
    def curve_models(self) -> list[str]:
        """The models on the detectability curves."""
        selected = self.detectability.models
        return [model for model in self.models if selected is None or model in selected]

    @property
    def curve_effects(self) -> list[float]:
        """The simulated effects of the detectability curve, other than `simulation.effect`."""
        others = set(self.detectability.effects) - {self.simulation.effect}
        return sorted(others) if self.simulated and self.curve_models else []

    @property
    def curve_training_sizes(self) -> list[int]:
        """The numbers of training participants of the second detectability curve."""
        return sorted(set(self.detectability.training_participants)) if self.curve_models else []
