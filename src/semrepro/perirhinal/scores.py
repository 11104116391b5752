"""An experiment's scores as an array, and the tests that are made on them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from semrepro.stats.anova import compute_mixed_anova, compute_one_way_anova
from semrepro.stats.apa import ALPHA


@dataclass(frozen=True)
class Scores:
    """`d` is (seeds, subjects, conditions), with the conditions from easiest to hardest. Animals make one "seed"."""

    d: np.ndarray
    groups: np.ndarray
    """Each subject's group. The first subject is a control."""
    conditions: list[str]
    selectivity: dict[str, np.ndarray] = field(default_factory=dict)
    """`<layer>_<measure>`, each shaped like `d`, with NaN for a layer that a network lacks."""

    @classmethod
    def from_networks(cls, rows: pd.DataFrame, readout: str) -> Self:
        """From one experiment's rows of `ExperimentRunner.run`."""
        rows = rows.sort_values(["seed", "network"], kind="stable")
        conditions = list(rows["condition"].unique())

        def get_array(column: str) -> np.ndarray:
            return rows[column].to_numpy().reshape(rows["seed"].nunique(), -1, len(conditions))

        layers = {name: get_array(name) for name in rows.columns if name.startswith(("caudal_", "perirhinal_"))}
        return cls(get_array(f"d_{readout}"), get_array("group")[0, :, 0].astype(str), conditions, layers)

    @classmethod
    def from_animals(cls, cells: pd.DataFrame) -> Self:
        """From `Behaviour.cells`."""
        conditions = list(cells["condition"].unique())
        groups = cells["group"].to_numpy(dtype=str)[:: len(conditions)]
        return cls(cells["d"].to_numpy().reshape(1, len(groups), len(conditions)), groups, conditions)

    @property
    def group_names(self) -> list[str]:
        return list(dict.fromkeys(self.groups.tolist()))

    def compute_means(self, measure: str | None = None) -> np.ndarray:
        """(seeds, groups, conditions): each group's mean d, or mean selectivity. The controls come first."""
        values = self.selectivity[measure] if measure else self.d
        return np.stack([values[:, self.groups == group].mean(axis=1) for group in self.group_names], axis=1)

    @property
    def deficit(self) -> np.ndarray:
        """(seeds, conditions): control minus lesioned d. Several lesioned groups count equally."""
        means = self.compute_means()
        return means[:, 0] - means[:, 1:].mean(axis=1)

    @property
    def deficit_growth(self) -> np.ndarray:
        """(seeds,): the deficit in the hardest condition minus that in the easiest."""
        return self.deficit[:, -1] - self.deficit[:, 0]

    @cached_property
    def anovas(self) -> pd.DataFrame:
        """Every seed's mixed ANOVA, one row per effect. With one condition, the one-way ANOVA of the groups."""
        tables = {
            seed: compute_mixed_anova(d, self.groups) if d.shape[1] > 1 else compute_one_way_anova(d[:, 0], self.groups)
            for seed, d in enumerate(self.d)
        }
        return pd.concat(tables, names=["seed", None]).reset_index("seed").reset_index(drop=True)

    def get_effect(self, name: str, column: str) -> np.ndarray:
        """(seeds,): one entry of the ANOVA table."""
        return self.anovas[column].to_numpy()[self.anovas["effect"].to_numpy() == name]

    @property
    def has_growing_deficit(self) -> np.ndarray:
        """(seeds,): whether the interaction is significant, and the deficit larger when the task is hardest."""
        return (self.get_effect("interaction", "p_corrected") < ALPHA) & (self.deficit_growth > 0)


def split_experiments(rows: pd.DataFrame, readout: str, animals: pd.DataFrame | None = None) -> dict[str, Scores]:
    """The experiments in the rows of `ExperimentRunner.run`, and "behaviour" from `animals` (`Behaviour.cells`)."""
    groups = rows.groupby("experiment", sort=False)
    experiments = {str(name): Scores.from_networks(part, readout) for name, part in groups}
    return experiments if animals is None else experiments | {"behaviour": Scores.from_animals(animals)}
