"""The `perirhinal` section of the config, and the fixed sizes of the experiments."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from semrepro.config.base import Settings, UserPath
from semrepro.perirhinal import limits

ENCODING_RATE = 0.35
LIST_LENGTHS, LIST_COUNT = (1, 6), 4
SESSION_TRIAL_COUNT, SESSION_DELAY = 30, 200
FIT_NETWORK_COUNT = 48
"""The networks of the fit's lookup table."""
CONTROLS = {"delay_control": "delay", "difficulty_control": "difficulty"}
"""Each control repeats an experiment, on its stimuli and networks, with single features in the perirhinal layer."""
PARTIAL_LESIONS = {"delay_lesion": "delay", "difficulty_lesion": "difficulty"}
"""Each repeats an experiment, on its stimuli and networks, at every one of `lesion_fractions`."""

Readout = Literal["mean", "pooled", "best", "highest"]
Role = Literal["subject", "group", "condition", "d", "novel", "familiar"]
Fraction = Annotated[float, Field(ge=0, le=1)]


class ModelSettings(Settings):
    """The parameters of a network's grids."""

    grid_size: int = Field(default=200, ge=limits.MIN_GRID_SIZE, le=limits.MAX_GRID_SIZE)
    """Units along each side of a grid."""
    encoding_cycles: int = Field(default=20, ge=1, le=limits.MAX_ENCODING_CYCLES)
    """Learning cycles on each sample."""
    width: float = Field(default=2.085, ge=limits.MIN_WIDTH, le=limits.MAX_GRID_SIZE)
    """The width G of the neighbourhood that learns with the winner after pretraining, in units."""
    interference_rate: float = Field(default=0.05, ge=0, lt=1)
    """The learning rate for each interfering object."""
    levels: int = Field(default=4, ge=2, le=limits.MAX_LEVEL_COUNT)
    """How many values each input of a random object can take. There are levels² different features."""

    @classmethod
    def select_from(cls, settings: ModelSettings) -> Self:
        """This class's fields of a subclass's instance."""
        return cls(**settings.model_dump(include=set(cls.model_fields)))


class SimulationSettings(ModelSettings):
    """What a simulation job reads. It records every readout."""

    networks: int = Field(default=6, ge=2, le=limits.MAX_NETWORK_COUNT)
    """Networks in each group. The published F values are tested only with 6."""
    delays: list[NonNegativeInt] = Field(default=[0, 300, 600, 900], max_length=limits.MAX_CONDITION_COUNT)
    """The conditions of the delay experiment, as numbers of interfering objects."""
    shared_stimuli: bool = True
    """Whether all networks of a seed see the same pairs. Otherwise each gets its own, and F falls greatly."""
    lesion_fractions: list[Fraction] = Field(default=[], max_length=limits.MAX_LESION_FRACTION_COUNT)
    """Partial lesions, as shares of perirhinal units removed. Each is run on the delay and difficulty experiments."""

    @field_validator("lesion_fractions")
    @classmethod
    def _sort_fractions(cls, fractions: list[float]) -> list[float]:
        return sorted(set(fractions))

    @field_validator("delays")
    @classmethod
    def _sort_delays(cls, delays: list[int]) -> list[int]:
        if len(set(delays)) < max(len(delays), 2):
            raise ValueError("give at least two delays, each only once, such as [0, 900]")
        if sum(delays) > limits.MAX_INTERFERER_COUNT:
            raise ValueError(f"the delays may add up to at most {limits.MAX_INTERFERER_COUNT:,} objects")
        return sorted(delays)


class ExperimentSettings(SimulationSettings):
    """What decides the model's scores."""

    readout: Readout = "mean"
    """How an intact network's layers are combined: the `mean` of their d, d of their `pooled` selectivity, the
    `best` layer's d, or that of the `highest` (perirhinal) layer alone."""
    seeds: int = Field(default=40, ge=1, le=limits.MAX_SEED_COUNT)
    """How often each experiment is repeated, with new stimuli and networks. The long sessions get half as many."""


class FixedParameters(Settings):
    """Parameters that the fit holds at a known value, which makes the others easier to identify."""

    encoding_cycles: int | None = Field(default=None, ge=1, le=limits.MAX_FIT_ENCODING_CYCLES)
    """null fits it."""
    lesion_fraction: Fraction | None = None
    """For every group but the control. null fits one per group."""
    interferers: dict[str, Annotated[int, Field(ge=0, le=limits.MAX_FIT_INTERFERER_COUNT)]] = Field(default={})
    """By condition, such as {immediate: 0}. The other conditions' are fitted."""


class PerirhinalSettings(ExperimentSettings):
    """Recognition memory in perirhinal cortex."""

    variation_seeds: int = Field(default=10, ge=1, le=limits.MAX_SEED_COUNT)
    """The most seeds in a robustness variation, except for the difficulty experiment, whose F values need many."""
    stimuli: UserPath | None = None
    """A table of your own lists, run as the experiment "own": condition, pair, role, x1 to x8."""
    behaviour: UserPath | None = None
    """A table of your animals' scores: subject, group, condition, and d or both novel and familiar (times)."""
    columns: dict[Role, Annotated[str, Field(min_length=1)]] = Field(default={})
    """The behaviour table's own header for any of those roles, such as {subject: RatID, group: Treatment}."""
    control_group: str | None = None
    """The behaviour table's unlesioned group. null recognises sham, control and intact."""
    condition_order: list[str] | None = None
    """The behaviour table's conditions from easiest to hardest. null is their order in the file."""
    fit: bool = False
    """Whether to fit encoding cycles, interferers per condition and the lesion's extent to the behaviour table."""
    fit_fixed: FixedParameters = FixedParameters()

    @model_validator(mode="after")
    def _check_behaviour_settings(self) -> Self:
        if self.fit and not self.behaviour:
            raise ValueError("fit needs animals' scores. Set perirhinal.behaviour to their table")
        if len({header.casefold() for header in self.columns.values()}) < len(self.columns):
            raise ValueError("columns gives the same header to two roles")
        return self
