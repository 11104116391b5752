import numpy as np
import pandas as pd
import pytest

from semrepro.eeg.evaluation.attention import compute_attention_curves
from semrepro.eeg.evaluation.evidence import compute_measures
from semrepro.eeg.evaluation.outcome import Attention, Outcome

LABELS = [1, 1, 0, 0]


def make_predictions(model, window, probabilities):
    return pd.DataFrame(
        {"model": model, "window": window, "participant": "a", "label": LABELS, "probability": probabilities}
    )


def get_measures(outcome, terminal=(0, 0.2)):
    return {name: values.item() for name, values in compute_measures(outcome, terminal).items()}


def make_outcome(weights, onsets, probabilities=(0.9, 0.9, 0.1, 0.1)):
    trials = make_predictions("attention_gru", "whole", probabilities)
    return Outcome(trials, Attention(trials.assign(terminal_onset=onsets), np.arange(10) / 10, np.array(weights)))


def make_weights(*samples, length=10):
    weights = np.where(np.arange(10) < length, 0.0, np.nan)
    weights[list(samples)] = 1 / len(samples)
    return weights


def test_gains_are_paired_differences_in_points():
    runs = [
        make_predictions("attention_gru", "whole", [0.9, 0.9, 0.1, 0.9]),
        make_predictions("gru", "whole", [0.9, 0.9, 0.9, 0.9]),
        make_predictions("attention_gru", "terminal", [0.9, 0.9, 0.1, 0.1]),
    ]
    assert get_measures(Outcome(pd.concat(runs, ignore_index=True))) == {
        "above_chance": 25,
        "attention_gain": 25,
        "whole_gain": -25,
    }
    assert get_measures(Outcome(runs[0])) == {"above_chance": 25}
    assert get_measures(Outcome(runs[1])) == {}


def test_always_predicting_the_larger_class_is_chance():
    trials = make_predictions("attention_gru", "whole", 0.9).assign(label=[1, 1, 1, 0])
    assert get_measures(Outcome(trials)) == {"above_chance": 0}


def test_attention_that_follows_each_trials_onset_is_an_excess():
    result = get_measures(
        make_outcome([make_weights(3), make_weights(7, 8), make_weights(0), make_weights(0)], [0.3, 0.7, 0.5, 0.5])
    )
    assert result["terminal_attention_excess"] == pytest.approx(100 - 20)
    assert result["attention_differs_by_prediction"] == pytest.approx(100)


def test_uniform_attention_is_no_excess_whatever_the_padding():
    result = get_measures(
        make_outcome([make_weights(*range(10)), make_weights(*range(6), length=6)] * 2, [0.3, 0.5] * 2)
    )
    assert result["terminal_attention_excess"] == pytest.approx(0, abs=1e-9)
    assert result["attention_differs_by_prediction"] == pytest.approx(0, abs=1e-9)


def test_only_trials_with_a_true_positive_count_towards_the_excess():
    result = get_measures(
        make_outcome(
            [make_weights(0), make_weights(5), make_weights(5), make_weights(5)],
            0.5,
            probabilities=[0.9, 0.1, 0.9, 0.1],
        )
    )
    assert result["terminal_attention_excess"] == pytest.approx(-20)


def test_a_sample_on_the_windows_edge_is_counted_once_despite_rounding():
    for onset in np.arange(7) / 10:
        result = get_measures(make_outcome([make_weights(9)] * 4, onset))
        assert result["terminal_attention_excess"] == pytest.approx(-20)


def test_curves_are_aligned_to_the_onset():
    curves = compute_attention_curves(
        make_outcome(
            [make_weights(4), make_weights(6), make_weights(0), make_weights(0)], [0.3, 0.5, 0.4, 0.4]
        ).attention
    )
    incongruent = curves[curves.label == 1]
    assert incongruent.loc[incongruent.weight.idxmax(), ["time", "weight"]].tolist() == pytest.approx([0.1, 10])
