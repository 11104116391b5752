"""Intervals and tests over participants, from tables with one row per participant and condition."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from semrepro.eeg.evaluation.scores import SCORES
from semrepro.evidence import get_item_variance
from semrepro.stats.participants import adjust_holm, compute_sign_flip_p, compute_t_interval, compute_two_by_two_anova

ALIGNED_MODEL = "recommended_aligned"
"""It reads a batch of the test participant's unlabelled trials, so its tests form a separate family."""
TESTED_SCORES = ["balanced_accuracy", "auc"]
"""The scores whose chance level is 0.5 whatever the class sizes."""
STUDY_RUNS = [(model, window) for model in ("attention_gru", "gru") for window in ("whole", "terminal")]
ANOVA_COLUMNS = ["effect", "df1", "df2", "F", "p", "p_corrected", "partial_eta_squared"]


def _pivot_by_run(scores: pd.DataFrame, name: str) -> pd.DataFrame:
    """One row per participant and one column per (model, window), in the order of `scores`."""
    return pd.DataFrame(
        {run: rows.set_index("participant")[name] for run, rows in scores.groupby(["model", "window"], sort=False)}
    ).sort_index()


def _add_p_values(table: pd.DataFrame, p: np.ndarray, families: list[pd.Series]) -> pd.DataFrame:
    tested = table.assign(p=p)
    return tested.assign(p_holm=tested.p.groupby(families).transform(adjust_holm))


def _clip_interval(table: pd.DataFrame) -> pd.DataFrame:
    """A t interval can exceed a score's range from 0 to 1."""
    return table.assign(low=table.low.clip(0, 1), high=table.high.clip(0, 1))


@dataclass(frozen=True)
class Inference:
    """The statistics of one run. With `cross_validated`, all of them allow for the dependence of the scores."""

    seed: int
    cross_validated: bool

    def _compute_interval(self, values: ArrayLike, item_variance: float = 0) -> tuple[float, float, float]:
        return compute_t_interval(values, cross_validated=self.cross_validated, item_variance=item_variance)

    def _compute_p(self, differences: ArrayLike, alternative: str, item_variance: float = 0) -> np.ndarray:
        return compute_sign_flip_p(
            differences, alternative, self.seed, cross_validated=self.cross_validated, item_variance=item_variance
        )

    def compute_means(self, table: pd.DataFrame, by: list[str], column: str) -> pd.DataFrame:
        """For each combination of `by`: the `mean` of `column` over participants, and its 95% interval."""
        rows = [
            (*key, len(group), *self._compute_interval(group[column], get_item_variance(group)))
            for key, group in table.groupby(by, sort=False)
        ]
        return pd.DataFrame(rows, columns=[*by, "participants", "mean", "low", "high"])

    def summarise_auc(self, scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
        """For each combination of `by`: the mean `auc`, its 95% interval and the one-sided p against 0.5."""
        rows = [
            (
                *key,
                *self._compute_interval(group.auc, variance),
                *self._compute_p([group.auc - 0.5], "greater", variance),
            )
            for key, group in scores.groupby(by, sort=False)
            for variance in [get_item_variance(group)]
        ]
        return _clip_interval(pd.DataFrame(rows, columns=[*by, "auc", "low", "high", "p"]))

    def summarise_scores(self, scores: pd.DataFrame, primary_model: str) -> pd.DataFrame:
        """One row per model, window and score: the mean, its 95% interval and, for `TESTED_SCORES`, a one-sided p.

        The test of `primary_model` on the whole window was fixed in advance, so it is corrected for no other.
        """
        tables = []
        for name in SCORES:
            wide = _pivot_by_run(scores, name)
            table = pd.DataFrame(
                [(*run, name, len(wide), *self._compute_interval(values)) for run, values in wide.items()],
                columns=["model", "window", "score", "participants", "mean", "low", "high"],
            )
            if name in TESTED_SCORES:
                families = [table.model == ALIGNED_MODEL, (table.model == primary_model) & (table.window == "whole")]
                table = _add_p_values(table, self._compute_p(wide.to_numpy().T - 0.5, "greater"), families)
            tables.append(table)
        return _clip_interval(pd.concat(tables, ignore_index=True))

    def compare_models(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Paired differences between two models on one window, and between one model's windows, with two-sided p."""
        tables = []
        for name in TESTED_SCORES:
            wide = _pivot_by_run(scores, name)
            pairs = [(a, b) for a, b in combinations(wide.columns, 2) if a[0] == b[0] or a[1] == b[1]]
            differences = np.reshape([wide[a] - wide[b] for a, b in pairs], (len(pairs), len(wide)))
            table = pd.DataFrame(
                [(*a, *b, name, *self._compute_interval(own)) for (a, b), own in zip(pairs, differences, strict=True)],
                columns=["model", "window", "other_model", "other_window", "score", "difference", "low", "high"],
            )
            aligned = (table.model == ALIGNED_MODEL) | (table.other_model == ALIGNED_MODEL)
            tables.append(_add_p_values(table, self._compute_p(differences, "two-sided"), [aligned]))
        return pd.concat(tables, ignore_index=True)

    def compute_attention_anova(self, scores: pd.DataFrame) -> pd.DataFrame:
        """The 2 × 2 ANOVA of balanced accuracy, which has no rows without all of `STUDY_RUNS` and two participants."""
        wide = _pivot_by_run(scores, "balanced_accuracy")
        if len(wide) < 2 or not set(STUDY_RUNS) <= set(wide.columns):
            return pd.DataFrame(columns=ANOVA_COLUMNS)
        cells = wide[STUDY_RUNS].to_numpy().reshape(-1, 2, 2)
        return compute_two_by_two_anova(cells, ("attention", "window"), cross_validated=self.cross_validated)

    def summarise_correlations(self, correlations: pd.DataFrame) -> pd.DataFrame:
        """One row per window: the mean r and its 95% interval, both through Fisher's z, and a one-sided p."""
        rows = []
        for window, defined in correlations.dropna().groupby("window", sort=False):
            z = np.arctanh(defined.r.clip(-1 + 1e-9, 1 - 1e-9).to_numpy())
            rows.append((window, len(z), *np.tanh(self._compute_interval(z)), *self._compute_p([z], "greater")))
        return pd.DataFrame(rows, columns=["window", "participants", "r", "low", "high", "p"])
