"""Whether a control explains a model's score: the controls' own AUC, and the models' AUC given their output."""

import numpy as np
import pandas as pd

from semrepro.eeg.evaluation.scores import compute_scores

KEYS = ["control", "model", "window"]
MAX_STRATUM_COUNT, MIN_STRATUM_SIZE = 5, 8


def compute_conditional_auc(labels: np.ndarray, outputs: np.ndarray, control: np.ndarray) -> float:
    """One participant's AUC among trials that `control` does not tell apart. All arguments are (trials,).

    Only trials within the range of `control` that both classes reach are used. They are divided into quantiles of
    `control`. In each, the ranks of `outputs` are regressed on those of `control`, and the residuals of each pair of
    a positive and a negative trial are compared. Without any such pair the AUC is 0.5.
    """
    classes = control[labels == 0], control[labels == 1]
    shared = (control >= max(map(np.min, classes))) & (control <= min(map(np.max, classes)))
    positive, x, y = labels[shared] == 1, _rank(control[shared]), _rank(outputs[shared])
    strata = (x * np.clip(len(x) // MIN_STRATUM_SIZE, 1, MAX_STRATUM_COUNT)).astype(int)
    sign_sum, pair_count = 0.0, 0
    for inside in (strata == stratum for stratum in np.unique(strata)):
        centred = x[inside] - x[inside].mean()
        slope = centred @ y[inside] / max(centred @ centred, 1e-12)
        residuals = np.round(y[inside] - slope * centred, 9)  # rounding errors must not break ties
        signs = np.sign(np.subtract.outer(residuals[positive[inside]], residuals[~positive[inside]]))
        sign_sum, pair_count = sign_sum + signs.sum(), pair_count + signs.size
    return 0.5 + sign_sum / max(pair_count, 1) / 2


def _rank(values: np.ndarray) -> np.ndarray:
    """Mid-ranks, scaled to lie strictly between 0 and 1."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / max(2 * len(values), 1)


def compute_control_scores(controls: pd.DataFrame, unseen: pd.DataFrame) -> pd.DataFrame:
    """The `auc` by control, model, window and participant. `unseen` holds the predictions on unseen items."""
    return compute_scores(pd.concat([controls, unseen.assign(control="unseen_items")], ignore_index=True), KEYS)


def compute_adjusted_scores(predictions: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """The `auc` given each control's output, by control, model, window and participant."""
    rows = []
    for control, outputs in controls.groupby("control", sort=False):
        # The order of trials is the same in every window.
        on = ["participant", "trial", *(["window"] if control == "ocular" else [])]
        paired = predictions.merge(outputs[[*on, "probability"]], on=on, suffixes=("", "_control"))
        labels, model, other = (paired[name].to_numpy() for name in ("label", "probability", "probability_control"))
        for key, indices in paired.groupby(["model", "window", "participant"], sort=False).groups.items():
            rows.append((control, *key, compute_conditional_auc(labels[indices], model[indices], other[indices])))
    return pd.DataFrame(rows, columns=[*KEYS, "participant", "auc"])
