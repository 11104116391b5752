import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.multitest import multipletests

from semrepro.stats.participants import adjust_holm, compute_sign_flip_p, compute_t_interval, compute_two_by_two_anova


def test_interval_is_the_t_interval():
    values = np.random.default_rng(0).normal(3, 2, 9)
    assert compute_t_interval(values) == pytest.approx(
        (values.mean(), *stats.ttest_1samp(values, 0).confidence_interval())
    )


def test_one_participant_has_a_mean_but_no_interval_or_test():
    mean, low, high = compute_t_interval([0.7])
    assert mean == 0.7
    assert np.isnan([low, high, *compute_sign_flip_p([[0.7]], "greater", 0)]).all()


def test_four_participants_cannot_give_a_p_below_one_sixteenth():
    differences = [[1, 2, 3, 4], [-1, -2, -3, -4], [0, 0, 0, 0]]
    assert compute_sign_flip_p(differences, "greater", 0) == pytest.approx([1 / 16, 1, 1])
    assert compute_sign_flip_p(differences, "two-sided", 0) == pytest.approx([1 / 8, 1 / 8, 1])


def test_a_sampled_test_does_not_depend_on_the_other_rows():
    differences = np.random.default_rng(0).normal(0.3, 1, (3, 20))
    assert compute_sign_flip_p(differences, "greater", 5)[1] == compute_sign_flip_p(differences[1:2], "greater", 5)[0]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_matches_statsmodels(p_values):
    assert adjust_holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_anova_matches_statsmodels():
    cells = np.random.default_rng(1).normal(size=(11, 2, 2)) + np.array([[1.0, 0.2], [0, 0.1]])
    long = pd.DataFrame(
        [(*index, cells[index]) for index in np.ndindex(cells.shape)], columns=["participant", "a", "b", "y"]
    )
    expected = AnovaRM(long, "y", "participant", ["a", "b"]).fit().anova_table
    table = compute_two_by_two_anova(cells, ("a", "b"))
    assert list(table.effect) == ["a", "b", "interaction"]
    np.testing.assert_allclose(table[["F", "df1", "df2", "p"]], expected)


def test_identical_scores_give_no_f():
    assert compute_two_by_two_anova(np.full((5, 2, 2), 0.5), ("a", "b")).F.isna().all()


@pytest.mark.parametrize("alternative", ["greater", "two-sided"])
@pytest.mark.parametrize("participants", [7, 20])
def test_sign_flip_matches_scipy(participants, alternative):
    values = np.random.default_rng(2).normal(0.3, 1, participants)
    expected = stats.permutation_test((values,), np.mean, permutation_type="samples", alternative=alternative, rng=1)
    assert compute_sign_flip_p([values], alternative, 1)[0] == pytest.approx(
        expected.pvalue, abs=0.02 * (participants > 13)
    )


def test_cross_validated_scores_rank_a_smaller_t_among_the_sign_patterns():
    values = np.random.default_rng(3).normal(0.8, 1, 8)
    flipped = values * (1 - 2 * np.array(list(np.ndindex(*[2] * 8))))
    t = stats.ttest_1samp(flipped, 0, axis=1).statistic
    assert compute_sign_flip_p([values], "greater", 0, cross_validated=True)[0] == np.mean(t >= t[0] / np.sqrt(2))


def test_a_clear_effect_survives_the_allowance_for_cross_validation():
    assert compute_sign_flip_p(
        [np.linspace(0.2, 0.3, 10), np.zeros(10)], "greater", 0, cross_validated=True
    ).tolist() == [
        1 / 1024,
        1,
    ]
