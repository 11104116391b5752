import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from semrepro.stats.anova import compute_mixed_anova, compute_one_way_anova, compute_repeated_anova
from semrepro.stats.apa import format_anova, format_p


def draw_scores(sizes, conditions, seed=0):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    noise = rng.normal(size=(len(groups), conditions)) @ rng.normal(size=(conditions, conditions))
    return noise + np.outer(groups, np.arange(conditions)), groups


def test_example_worked_by_hand_with_unequal_groups():
    # Group a (2 subjects) has mean (1, 3, 5) and group b (3 subjects) has mean (2, 2, 2).
    # Subjects' levels differ from their group's by 1, -1, 1, 0, -1: error 3 × 4 = 12 on 3 df.
    # The rest is ±(1, 0, -1) in a and (1, -2, 1), (0, 0, 0), (-1, 2, -1) in b. These two directions are orthogonal,
    # with sums of squares 4 and 12: error 16 on 6 df, and ε = 16² / (2 (4² + 12²)) = 0.8.
    # With 1 / (1/2 + 1/3) = 1.2: group 1.2 × 3 × 1² = 3.6; condition and interaction 1.2 × (2² + 0 + 2²) = 9.6.
    scores = [[3, 4, 5], [-1, 2, 5], [4, 1, 4], [2, 2, 2], [0, 3, 0]]
    table = compute_mixed_anova(scores, list("aabbb"))
    assert table["effect"].tolist() == ["group", "condition", "interaction"]
    assert table[["df1", "df2"]].to_numpy().tolist() == [[1, 3], [2, 6], [2, 6]]
    assert table["F"].tolist() == pytest.approx([0.9, 1.8, 1.8])
    assert table["partial_eta_squared"].tolist() == pytest.approx([3.6 / 15.6, 0.375, 0.375])
    assert table["epsilon"].tolist() == pytest.approx([1, 0.8, 0.8])
    assert table["p"][2] == pytest.approx((1 + 2 * 1.8 / 6) ** -3)
    assert table["p_corrected"][2] == pytest.approx(stats.f.sf(1.8, 1.6, 4.8))


def test_equal_groups_match_pingouin():
    import pingouin

    scores, groups = draw_scores([6, 6], 4)
    long = pd.DataFrame(scores).assign(group=groups).reset_index().melt(["index", "group"])
    expected = pingouin.mixed_anova(long, dv="value", within="variable", subject="index", between="group")
    table = compute_mixed_anova(scores, groups)
    np.testing.assert_allclose(table[["F", "p", "partial_eta_squared"]], expected[["F", "p_unc", "np2"]])


def test_unequal_groups_match_type_three_regressions_on_contrasts():
    from scipy.linalg import helmert
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    scores, groups = draw_scores([4, 9, 6], 4)
    fits = [ols("y ~ C(g, Sum)", pd.DataFrame({"y": y, "g": groups})).fit() for y in helmert(4, full=True) @ scores.T]
    squares = np.array([anova_lm(fit, typ=3)["sum_sq"] for fit in fits])
    (_, group, between), (condition, interaction, within) = squares[0], squares[1:].sum(axis=0)
    roots = np.linalg.eigvalsh(np.cov([fit.resid for fit in fits[1:]]))
    epsilon = roots.sum() ** 2 / (3 * (roots**2).sum())
    ratios = [group / 2 / (between / 16), condition / 3 / (within / 48), interaction / 6 / (within / 48)]

    table = compute_mixed_anova(scores, groups)
    np.testing.assert_allclose(table["F"], ratios)
    assert table["p_corrected"][2] == pytest.approx(stats.f.sf(ratios[2], 6 * epsilon, 48 * epsilon))


@given(st.lists(st.integers(2, 7), min_size=2, max_size=4), st.integers(2, 5), st.integers(0, 999))
def test_order_and_units_do_not_matter(sizes, conditions, seed):
    scores, groups = draw_scores(sizes, conditions, seed)
    order = np.random.default_rng(seed).permutation(len(groups))
    table = compute_mixed_anova(scores, groups)
    pd.testing.assert_frame_equal(table, compute_mixed_anova(3 * scores[order, ::-1] + 7, groups[order]))
    assert table["epsilon"].between(1 / (conditions - 1) - 1e-9, 1 + 1e-9).all()


def test_no_error_variance_gives_no_test():
    table = compute_mixed_anova([[0.1, 0.2, 0.4]] * 3 + [[0.3, 0.7, 0.1]] * 3, list("aaabbb"))
    assert table[["F", "p", "p_corrected"]].isna().all(axis=None)
    assert "undefined" in format_anova(table.iloc[2])


@pytest.mark.parametrize(
    ("scores", "groups"),
    [([[1, 2], [3, np.nan], [1, 1]], "aab"), ([[1], [2], [3]], "aab"), ([[1, 2], [2, 4]], "ab"), ([[1, 2]] * 3, "aaa")],
)
def test_designs_without_a_test_are_refused(scores, groups):
    with pytest.raises(ValueError, match="mixed ANOVA needs"):
        compute_mixed_anova(scores, list(groups))


def test_apa_text():
    row = {"df1": 3, "df2": 30, "F": 4.126, "p": 0.0146, "p_corrected": 0.0146, "partial_eta_squared": 0.292}
    assert format_anova(row) == "F(3, 30) = 4.13, p = .015, ηp² = .29"
    assert format_anova(row | {"p_corrected": 0.031, "epsilon": 0.67}) == (
        "F(3, 30) = 4.13, p = .031 (Greenhouse–Geisser corrected, ε = .67), ηp² = .29"
    )
    assert [format_p(p) for p in (0.0009, 0.001, 1.0)] == ["p < .001", "p = .001", "p > .999"]


@given(st.lists(st.integers(2, 7), min_size=2, max_size=4), st.integers(0, 999))
def test_one_way_anova_matches_scipy(sizes, seed):
    scores, groups = draw_scores(sizes, 1, seed)
    expected = stats.f_oneway(*(scores[groups == group, 0] for group in range(len(sizes))))
    (row,) = compute_one_way_anova(scores[:, 0], groups).itertuples()
    assert (row.effect, row.df1, row.df2) == ("group", len(sizes) - 1, len(groups) - len(sizes))
    assert [row.F, row.p, row.p_corrected] == pytest.approx([expected.statistic, expected.pvalue, expected.pvalue])


def test_repeated_anova_matches_pingouin():
    import pingouin

    scores, _ = draw_scores([8], 4)
    expected = pingouin.rm_anova(pd.DataFrame(scores), correction=True, effsize="np2")
    table = compute_repeated_anova(scores)
    assert table["effect"].tolist() == ["condition"]
    np.testing.assert_allclose(
        table[["F", "p", "p_corrected", "partial_eta_squared"]], expected[["F", "p_unc", "p_GG_corr", "np2"]]
    )
