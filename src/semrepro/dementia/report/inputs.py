"""The results and settings that the report is built from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.hyperparameters import Hyperparameters, resolve_hyperparameters
from semrepro.dementia.naming import Namer
from semrepro.dementia.settings import ModelSettings, TherapySettings
from semrepro.text import format_count, format_seed_share

ACTIVATION_LABELS = {"linear": "Linear", "relu": "ReLU"}


@dataclass(frozen=True)
class ReportInputs:
    dataset: FeatureDataset
    settings: ModelSettings
    tables: dict[str, pd.DataFrame]
    """The summaries of `tables.make_tables`."""
    example: dict[str, np.ndarray]
    """The first seed's arrays."""
    evidence: pd.DataFrame
    """Of the main run and of all variations."""
    untrained: pd.DataFrame
    """The variations whose networks could not be trained."""
    source: str | None
    """The file name of the norms."""
    threshold: float
    therapy: TherapySettings | None = None

    @cached_property
    def hyperparameters(self) -> Hyperparameters:
        return resolve_hyperparameters(self.dataset, "linear", self.settings)

    @cached_property
    def namer(self) -> Namer:
        return Namer(self.dataset, self.hyperparameters.hidden)

    @property
    def seed_count(self) -> int:
        return len(self.tables["seeds"])

    @cached_property
    def measures(self) -> dict[str, np.ndarray]:
        """Each measure's values in the main run."""
        rows = self.evidence[self.evidence["parameter"] == ""]
        return {str(name): values.to_numpy() for name, values in rows.groupby("measure")["x"]}

    @cached_property
    def condition_labels(self) -> dict[str, str]:
        relearning = "Relearning" if self.settings.relearn_epochs else "Relearning set to 0"
        return {
            "base": "No relearning",
            "relearn": relearning,
            "skewed": f"{relearning}, skewed",
            "rescaled": "Rescaled, no relearning",
        }

    @cached_property
    def plotted_targets(self) -> pd.DataFrame:
        """The true values of the items and features that figures show."""
        targets = pd.DataFrame(self.dataset.targets, self.dataset.items, self.dataset.features)
        return targets.iloc[*self.dataset.plotted_indices]

    @property
    def has_table1(self) -> bool:
        return "table1_linear_base_level1" in self.measures

    @property
    def table1_neurons_left(self) -> int:
        return int(self.tables["table1"]["neurons_left"].iloc[0])

    def get_curve_cells(self, neurons_left: int) -> pd.DataFrame:
        """One stage of the error curves, indexed by activation, condition and level."""
        return (
            self.tables["curves"]
            .query(f"neurons_left == {neurons_left}")
            .set_index(["activation", "condition", "level"])
        )

    def get_failure_medians(self) -> pd.DataFrame:
        """(levels, conditions): the median number of neurons left when a level of the linear network fails."""
        rows = self.tables["failures"].query("activation == 'linear'")
        return rows.pivot(index="level", columns="condition", values="median")

    def format_seed_share(self, measure: str) -> str:
        """The seeds in which a pattern holds, such as "198 of 200 seeds"."""
        return format_seed_share(self.measures[measure])

    def format_seed_count(self, count: float) -> str:
        return f"{count:,.0f} of {format_count(self.seed_count, 'seed')}"

    def count_neurons_left(self, atrophy: float) -> int:
        """The neurons left, at least one, when the fraction `atrophy` is deleted."""
        return max(1, round(self.hyperparameters.hidden * (1 - atrophy)))

    def format_stage(self, neurons_left: int) -> str:
        atrophy = 1 - neurons_left / self.hyperparameters.hidden
        return f"{atrophy:.0%} atrophy, {format_count(neurons_left, 'neuron')} left"
