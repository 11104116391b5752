import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from semrepro.eeg.evaluation.scores import compute_correlations, compute_scores

trials = st.lists(st.tuples(st.integers(0, 1), st.sampled_from([0.1, 0.4, 0.5, 0.6, 0.9])), max_size=20)


@given(trials, trials)
def test_scores_equal_scikit_learns(first, second):
    rows = [(name, *trial) for name, own in (("a", first), ("b", second)) for trial in [(0, 0.3), (1, 0.2), *own]]
    predictions = pd.DataFrame(rows, columns=["participant", "label", "probability"])
    for row in compute_scores(predictions, []).itertuples():
        own = predictions[predictions.participant == row.participant]
        arguments = own.label, own.probability > 0.5
        assert row.accuracy == pytest.approx(metrics.accuracy_score(*arguments))
        assert row.recall == pytest.approx(metrics.recall_score(*arguments))
        assert row.precision == pytest.approx(metrics.precision_score(*arguments, zero_division=0))
        assert row.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(*arguments))
        assert row.auc == pytest.approx(metrics.roc_auc_score(own.label, own.probability))


def test_correlations_are_within_participants():
    estimates = pd.DataFrame(
        {
            "window": "whole",
            "participant": list("aaabbbccc"),
            "target": [1, 2, 3, 11, 12, 13, 5, 5, 5],
            "estimate": [3, 2, 1, 13, 12, 11, 1, 2, 3],
        }
    )
    np.testing.assert_allclose(compute_correlations(estimates).r, [-1, -1, np.nan])
