import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from semrepro.report.verdicts import decide_difference, decide_number, decide_pattern


def make_outcomes(count, total=100):
    return np.arange(total) < count


@pytest.mark.parametrize(
    ("count", "verdict"), [(90, "reproduced"), (89, "inconclusive"), (50, "inconclusive"), (49, "not_reproduced")]
)
def test_a_pattern(count, verdict):
    assert decide_pattern(make_outcomes(count)).verdict == verdict


@pytest.mark.parametrize("total", [1, 2, 3, 100])
def test_a_pattern_must_be_rare_in_its_control_with_any_number_of_seeds(total):
    holds, half = make_outcomes(total, total), (total + 1) // 2
    assert decide_pattern(holds, rare=make_outcomes(half - 1, total)).verdict == "reproduced"
    assert decide_pattern(holds, rare=make_outcomes(half, total)).verdict == "not_reproduced"


@given(st.integers(2, 300), st.floats(0, 1))
def test_a_patterns_interval_is_the_exact_binomial_one(total, share):
    count = round(share * total)
    decision = decide_pattern(make_outcomes(count, total))
    assert (decision.low, decision.high) == pytest.approx(
        tuple(stats.binomtest(count, total).proportion_ci()), abs=1e-8
    )


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [("10.00", "reproduced"), ("9.90", "inconclusive"), ("97.50", "inconclusive"), ("97.70", "not_reproduced")],
)
def test_a_number_is_ranked_among_the_seeds(printed, verdict):
    decision = decide_number(np.linspace(0, 100, 1001), printed)
    assert decision.verdict == verdict
    assert decision.percentile == pytest.approx(float(printed), abs=0.1)


def test_a_number_is_compared_at_its_printed_precision():
    assert decide_number(np.full(40, 0.04), "0.0").verdict == "reproduced"
    assert decide_number(np.full(40, 0.04), "0.00").verdict == "not_reproduced"


@pytest.mark.parametrize(("seed_count", "verdict"), [(1, "inconclusive"), (39, "inconclusive"), (40, "not_reproduced")])
def test_a_number_needs_forty_seeds_to_be_rejected(seed_count, verdict):
    assert decide_number(np.arange(seed_count), "1000").verdict == verdict


@given(st.integers(1, 150))
def test_a_correct_model_is_rejected_at_under_five_percent_of_ranks(seed_count):
    published_at_each_rank = [f"{rank - 0.5:.1f}" for rank in range(seed_count + 1)]
    verdicts = [decide_number(np.arange(seed_count), printed).verdict for printed in published_at_each_rank]
    assert verdicts.count("not_reproduced") / len(verdicts) < 0.05


@pytest.mark.parametrize(
    ("mean", "spread", "count", "verdict"),
    [(1, 1, 20, "reproduced"), (0, 1, 20, "not_reproduced"), (0, 9, 20, "inconclusive"), (30, 1, 4, "inconclusive")],
)
def test_a_difference(mean, spread, count, verdict):
    assert decide_difference(mean + spread * np.resize([-1.0, 1.0], count)).verdict == verdict
