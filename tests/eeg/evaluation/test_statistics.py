import numpy as np
import pandas as pd
import pytest

from semrepro.eeg.evaluation.scores import SCORES
from semrepro.eeg.evaluation.statistics import Inference


def make_scores(**runs):
    tables = [
        pd.DataFrame(
            {"model": model, "window": window, "participant": range(len(values)), **dict.fromkeys(SCORES, values)}
        )
        for model, by_window in runs.items()
        for window, values in by_window.items()
    ]
    return pd.concat(tables, ignore_index=True)


GOOD = np.linspace(0.6, 0.8, 8)
CHANCE = 0.5 + np.resize([0.02, -0.02], 8)


def test_models_are_tested_against_chance_with_the_aligned_one_apart():
    table = make_scores(lda={"whole": GOOD}, mlp={"whole": CHANCE}, recommended_aligned={"whole": GOOD})
    auc = Inference(0, False).summarise_scores(table, "absent").query("score == 'auc'").set_index("model")
    assert auc.p.lda == 1 / 256
    assert (auc.p_holm.lda, auc.p_holm.recommended_aligned) == (2 / 256, 1 / 256)
    assert auc.p_holm.mlp > 0.5
    assert auc.low.lda < auc["mean"].lda == pytest.approx(0.7)


def test_comparisons_are_paired_by_participant_and_change_one_thing():
    table = make_scores(lda={"whole": GOOD + 0.01, "terminal": CHANCE}, mlp={"whole": GOOD, "terminal": CHANCE})
    shuffled = pd.concat(
        [
            rows.sample(frac=1, random_state=seed)
            for seed, (_, rows) in enumerate(table.groupby(["model", "window"], sort=False))
        ]
    )
    pairs = Inference(0, False).compare_models(shuffled).query("score == 'auc'")
    assert len(pairs) == 4
    (row,) = pairs.query("window == 'whole' and other_window == 'whole'").itertuples()
    assert (row.difference, row.low, row.high) == pytest.approx((0.01, 0.01, 0.01))
    assert (row.p, row.p_holm) == (2 / 256, 8 / 256)


def test_the_anova_separates_attention_from_window():
    noise = np.random.default_rng(0).normal(0, 0.01, (4, 8))
    noise -= noise.mean(axis=1, keepdims=True)
    table = make_scores(
        gru={"terminal": CHANCE + noise[0], "whole": CHANCE + noise[1]},
        attention_gru={"whole": GOOD + noise[2], "terminal": GOOD + noise[3]},
    )
    p = Inference(0, False).compute_attention_anova(table).set_index("effect").p
    assert p.attention < 0.001
    assert min(p.window, p.interaction) > 0.05
    assert Inference(0, False).compute_attention_anova(table[table.window == "whole"]).empty


def test_the_primary_model_needs_no_correction_and_costs_the_others_none():
    table = make_scores(lda={"whole": GOOD, "terminal": GOOD}, mlp={"whole": GOOD, "terminal": GOOD})
    auc = Inference(0, False).summarise_scores(table, "mlp").query("score == 'auc'")
    assert (256 * auc.p_holm).tolist() == [3, 3, 1, 3]


def test_cross_validation_widens_every_interval_and_lowers_f():
    values = np.random.default_rng(0).normal(0.6, 0.05, (4, 8))
    table = make_scores(
        gru={"whole": values[0], "terminal": values[1]}, attention_gru={"whole": values[2], "terminal": values[3]}
    )
    for summarise in (
        lambda inference: inference.summarise_scores(table, "gru"),
        lambda inference: inference.compare_models(table),
        lambda inference: inference.summarise_auc(table, ["model", "window"]),
        lambda inference: inference.compute_means(table, ["model", "window"], "auc"),
        lambda inference: inference.summarise_correlations(table.assign(r=table.auc)),
    ):
        independent, dependent = (summarise(Inference(0, flag)).eval("high - low") for flag in (False, True))
        assert (dependent > 1.4 * independent).all()
    independent, dependent = (Inference(0, flag).compute_attention_anova(table).F for flag in (False, True))
    assert (dependent <= independent / 2 + 1e-12).all()
