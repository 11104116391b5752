"""The measures that decide the EEG claims: one value per test participant, in percentage points.

Accuracy here is balanced, so that chance is 50 whatever the class sizes. With equal classes it is plain accuracy.
"""

import pandas as pd

from semrepro.eeg.evaluation.attention import compute_share_difference, compute_terminal_excess, compute_terminal_shares
from semrepro.eeg.evaluation.item_variance import compute_influences, estimate_item_variance
from semrepro.eeg.evaluation.outcome import ATTENTION_RUN, Outcome
from semrepro.eeg.evaluation.scores import compute_scores

CHANCE_PERCENT = 50
BASELINE_RUNS = {"attention_gain": ("gru", "whole"), "whole_gain": ("attention_gru", "terminal")}


def compute_measures(outcome: Outcome, terminal: tuple[float, float] | None) -> dict[str, pd.Series]:
    """Each measure by participant. A measure whose model or window was not run is omitted."""
    scores = compute_scores(outcome.predictions, ["model", "window"]).set_index("participant")
    accuracy = {run: 100 * rows.balanced_accuracy for run, rows in scores.groupby(["model", "window"])}
    measures = {}
    if ATTENTION_RUN in accuracy:
        measures["above_chance"] = accuracy[ATTENTION_RUN] - CHANCE_PERCENT
        for name, baseline in BASELINE_RUNS.items():
            if baseline in accuracy:
                measures[name] = accuracy[ATTENTION_RUN] - accuracy[baseline]
    if outcome.attention and terminal:
        shares = compute_terminal_shares(outcome.attention, terminal)
        measures["terminal_attention_excess"] = compute_terminal_excess(shares)
        measures["attention_differs_by_prediction"] = compute_share_difference(shares)
    return {name: values.sort_index() for name, values in measures.items()}


def compute_control_measures(adjusted_scores: pd.DataFrame) -> dict[str, pd.Series]:
    """The AUC of the GRU with attention given each control's output, in points above chance."""
    rows = adjusted_scores[(adjusted_scores[["model", "window"]] == list(ATTENTION_RUN)).all(axis=1)]
    return {f"above_chance_given_{name}": 100 * part.auc - CHANCE_PERCENT for name, part in rows.groupby("control")}


def estimate_measure_variances(unseen: pd.DataFrame) -> dict[str, float]:
    """The variance that items add to each measure of accuracy, in squared points, from predictions on unseen items."""
    runs = dict(list(unseen.groupby(["model", "window"])))
    if ATTENTION_RUN not in runs:
        return {}
    accuracy, auc = (compute_influences(runs[ATTENTION_RUN], score) for score in ("balanced_accuracy", "auc"))
    influences = {"above_chance": accuracy, "above_chance_given_ocular": auc, "above_chance_given_trial_order": auc}
    for name, baseline in BASELINE_RUNS.items():
        if baseline in runs:
            influences[name] = accuracy - compute_influences(runs[baseline], "balanced_accuracy")
    return {name: estimate_item_variance(100 * values) for name, values in influences.items()}
