import pandas as pd
import pytest

from semrepro.evidence import make_evidence_table
from semrepro.io.frames import save_frame
from semrepro.perirhinal.design import EXPERIMENTS
from semrepro.perirhinal.evidence import compute_measures, make_variation_evidence
from semrepro.perirhinal.scores import split_experiments
from semrepro.perirhinal.tables import load_rows, make_tables
from semrepro.stats.anova import compute_mixed_anova

DELAYS = [0, 90, 300]


@pytest.fixture(scope="module")
def rows(make_runner):
    return make_runner(delays=DELAYS).run(dict.fromkeys(EXPERIMENTS, range(2)))


def test_rows_do_not_depend_on_how_seeds_are_divided(rows, tmp_path):
    for name, part in [*rows.groupby("seed"), ("all", rows)]:
        save_frame(part, tmp_path / f"{name}.npz")
    merged = load_rows([tmp_path / "0.npz", tmp_path / "1.npz"]).reset_index(drop=True)
    pd.testing.assert_frame_equal(merged, load_rows([tmp_path / "all.npz"]))


def test_the_anova_table_is_the_anova_of_the_scores_table(rows):
    tables = make_tables(rows, split_experiments(rows, "best"), "best")
    scores, anova = tables["scores"], tables["anova"]
    assert list(scores.columns) == ["experiment", "group", "network", "condition", "d"]
    assert " ".join(anova.columns) == "experiment effect df1 df2 F p p_corrected partial_eta_squared epsilon"
    for name, table in anova.groupby("experiment"):
        wide = scores[scores["experiment"] == name].pivot(index=["group", "network"], columns="condition", values="d")
        expected = compute_mixed_anova(wide, wide.index.get_level_values("group"))
        assert table["F"].tolist() == pytest.approx(expected["F"].tolist())
    assert len(tables["scores_all_seeds"]) == 2 * len(scores)


def test_a_variation_replaces_only_the_experiments_that_it_simulated(rows, make_runner):
    changed_rows = make_runner(delays=DELAYS, interference_rate=0).run({"delay": range(2)})
    evidence = make_variation_evidence(rows, [("p", "same", "mean", None), ("p", "changed", "mean", changed_rows)])
    x = evidence.groupby(["value", "measure"])["x"].sum()
    main = make_evidence_table(compute_measures(split_experiments(rows, "mean")), "paper").groupby("measure")["x"].sum()
    assert x["same"].to_dict() == main.to_dict()
    assert main["false_memory"] > x["changed", "false_memory"] == 0
    assert x["changed", "encoding_sharpens"] == 2
