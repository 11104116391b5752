"""The primary model's result on one contrast, and the one criterion by which the section calls a score significant."""

from dataclasses import dataclass
from math import isnan
from typing import NamedTuple, Self

import pandas as pd

from semrepro.eeg.report.inputs import ReportInputs
from semrepro.report.verdicts import MIN_PARTICIPANT_COUNT
from semrepro.stats.apa import ALPHA, format_estimate, format_p

CHANCE = 0.5
CONTROL_NAMES = {"ocular": "eye activity", "trial_order": "trial order"}


class Score(NamedTuple):
    """A mean AUC over participants, with its 95% interval and its one-sided p against chance."""

    auc: float
    low: float
    high: float
    p: float

    @classmethod
    def from_row(cls, row: pd.Series, column: str = "auc") -> Self:
        return cls(row[column], row.low, row.high, row.p)

    @property
    def above_chance(self) -> bool:
        """The criterion of the verdict rule, which is stricter than a one-sided p < .05."""
        return self.low > CHANCE

    def format_auc(self) -> str:
        return format_estimate(self.auc, self.low, self.high, digits=2)

    def format_test(self) -> str:
        """As in "AUC 0.73, 95% CI [0.70, 0.77], one-sided p < .001"."""
        if isnan(self.low):
            return f"AUC {self.format_auc()}"
        return f"AUC {self.format_auc().replace(' ', ', 95% CI ', 1)}, one-sided {format_p(self.p)}"


@dataclass(frozen=True)
class Control:
    """A nuisance signal's own score, and the primary model's score given that signal's decoder output."""

    alone: Score
    adjusted: Score | None
    """None where the control cannot mislead the model, as when trial order does not predict the class."""

    @property
    def explains_score(self) -> bool:
        return self.adjusted is not None and not self.adjusted.above_chance


@dataclass(frozen=True)
class Result:
    """The primary model on the window "whole"."""

    participant_count: int
    all_items: Score
    unseen_items: Score | None
    controls: dict[str, Control]

    @property
    def score(self) -> Score:
        return self.unseen_items or self.all_items

    @property
    def decidable(self) -> bool:
        return self.participant_count >= MIN_PARTICIPANT_COUNT

    @property
    def confounds(self) -> list[str]:
        """The names of the controls given which a score above chance no longer is."""
        if not (self.decidable and self.score.above_chance):
            return []
        return [CONTROL_NAMES[name] for name, control in self.controls.items() if control.explains_score]

    def format_outcome(self) -> str:
        """A predicate for the score, as in "is above chance"."""
        if not self.decidable:
            return f"cannot be tested with fewer than {MIN_PARTICIPANT_COUNT} test participants"
        if self.confounds:
            return f"may be explained by {' or '.join(self.confounds)}"
        if self.score.above_chance:
            return "is above chance"
        if self.unseen_items and self.all_items.above_chance:
            return "is not reliably above chance once the items are new"
        return "is not reliably above chance" + (", as its interval includes 0.5" if self.score.p < ALPHA else "")


def read_result(inputs: ReportInputs, contrast: str | None = None) -> Result:
    """The result of a further `contrast`, or of the main one."""
    prefix, model = f"contrasts/{contrast}/" if contrast else "", inputs.primary_model

    def find_score(table_name: str, **values: str) -> Score | None:
        if not inputs.has_table(prefix + table_name):
            return None
        table = inputs.get_table(prefix + table_name).query("window == 'whole'")
        rows = table[(table[list(values)] == list(values.values())).all(axis=1)]
        return Score.from_row(rows.iloc[0]) if len(rows) else None

    summary = inputs.get_table(f"{prefix}summary").set_index(["model", "window", "score"]).loc[model, "whole", "auc"]
    controls = {
        name: Control(alone, find_score("adjusted_scores", control=name, model=model))
        for name in CONTROL_NAMES
        if (alone := find_score("controls", control=name))
    }
    unseen_items = find_score("controls", control="unseen_items", model=model)
    return Result(int(summary.participants), Score.from_row(summary, "mean"), unseen_items, controls)
