from dataclasses import replace

import numpy as np
import pytest

from semrepro.perirhinal import experiments, model
from semrepro.perirhinal.evidence import compute_measures
from semrepro.perirhinal.scores import Scores

F_VALUES = {"f_group", "f_difficulty", "f_interaction"}


def list_failures(scores):
    return {name for name, values in compute_measures(scores).items() if not values.any()}


@pytest.fixture(scope="module")
def full_size(simulate):
    return simulate(seed_count=1, grid_size=200)


def test_every_pattern_holds_in_the_published_model(full_size):
    assert all(values.all() for values in compute_measures(full_size).values())
    assert full_size["difficulty"].anovas[["df1", "df2"]].head(3).to_numpy().tolist() == [[1, 10], [3, 30], [3, 30]]


def test_without_interference_nothing_depends_on_delay(simulate):
    failed = list_failures(simulate(seed_count=1, interference_rate=0))
    assert failed >= {
        "delay_deficit",
        "caudal_novel_selectivity_rises",
        "false_memory",
        "conjunctions_needed",
        "interferers_not_sharpened",
    }
    assert "difficulty_deficit" not in failed


def test_without_conjunctions_there_is_no_deficit(simulate, monkeypatch):
    def make_control(*arguments, **options):
        return model.RecognitionModel(*arguments, **options | {"conjunctions": False})

    monkeypatch.setattr(experiments, "RecognitionModel", make_control)
    assert list_failures(simulate(seed_count=1)) >= {
        "delay_deficit",
        "difficulty_deficit",
        "difficulty_effects",
        "list_length_deficit",
        "perirhinal_novel_stays_flat",
        "interferers_not_sharpened",
        "conjunctions_needed",
        "repeated_items_abolish_advantage",
        "matches_cowell",
    }


def test_without_encoding_nothing_sharpens(simulate, monkeypatch):
    monkeypatch.setattr(model, "ENCODING_RATE", 0)
    assert list_failures(simulate(seed_count=1)) >= {
        "encoding_sharpens",
        "lesioned_good_at_short_delay",
        "matches_cowell",
    }


def test_a_control_with_the_same_deficit_refutes_the_role_of_conjunctions(full_size):
    assert list_failures(full_size | {"delay_control": full_size["delay"]}) == {"conjunctions_needed"}


def test_f_values_need_the_published_degrees_of_freedom(full_size):
    assert compute_measures(full_size).keys() >= F_VALUES
    scores = full_size["difficulty"]
    fewer = replace(scores, d=scores.d[:, 1:-1], groups=scores.groups[1:-1])
    assert not compute_measures(full_size | {"difficulty": fewer}).keys() & F_VALUES


def test_a_deficit_needs_both_direction_and_significance():
    noise = np.random.default_rng(0).normal(0, 0.01, (8, 2))
    lesion_when_hard = np.outer(np.repeat([0, 1], 4), [0, 1])
    d = np.array([noise - effect * lesion_when_hard for effect in (0.3, -0.3, 0)])
    d[2, 0, 1] += 1
    scores = Scores(d, np.repeat(["sham", "lesion"], 4), ["easy", "hard"])
    assert (scores.deficit_growth > 0).tolist() == [True, False, True]
    assert scores.has_growing_deficit.tolist() == [True, False, False]
