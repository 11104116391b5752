from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.dementia.hierarchy import tree
from semrepro.dementia.naming import ERROR_TYPES, Namer
from semrepro.dementia.norms import convert_matrix
from semrepro.dementia.readout import Readout
from semrepro.errors import InputError


def name_outputs(dataset, outputs, hidden=100, forced=False):
    """Each item's response and error type, for `outputs` (items, features)."""
    namer, readout = Namer(dataset, hidden), Readout(dataset, np.eye(len(dataset.items))[None], outputs.T[None])
    (responses,) = namer.select_responses(readout, 0.4, namer.draw_preferences([0], 0))[forced]
    error_types = namer.classify_responses(responses)
    return [(namer.names[name], ERROR_TYPES[index]) for name, index in zip(responses, error_types, strict=True)]


def mix_items(dataset, mixture):
    """The same output for every item: the sum of some items' targets, with the weights in `mixture`."""
    return np.tile([mixture.get(item, 0) for item in dataset.items] @ dataset.targets, (len(dataset.items), 1))


@pytest.mark.parametrize(
    ("mixture", "expected", "forced_choice"),
    [
        ({"Dog": 0.5, "Cat": 0.45}, ("Dog", "correct"), "Dog"),
        ({"Dog": 0.45, "Cat": 0.5}, ("Cat", "coordinate"), "Cat"),
        ({"Dog": 0.39, "Cat": 0.2}, ("mammal", "superordinate"), "Dog"),
        ({"Cat": 0.3, "Salmon": 0.2}, ("animal", "superordinate"), "Cat"),
        ({"Dog": 0.2, "Oak": 0.3}, ("living thing", "superordinate"), "Oak"),
        ({"Salmon": 0.3, "Sunfish": 0.2, "Dog": 0.35}, ("fish", "cross-category"), "Dog"),
        ({"Sunfish": 0.5, "Dog": 0.3, "Cat": 0.3}, ("Sunfish", "cross-category"), "Sunfish"),
        ({"Dog": 0.3}, ("–", "omission"), "Dog"),
    ],
)
def test_the_dog_gets_the_most_specific_name_above_the_threshold(mixture, expected, forced_choice):
    dataset = tree()
    outputs, dog = mix_items(dataset, mixture), dataset.items.index("Dog")
    assert name_outputs(dataset, outputs)[dog] == expected
    assert name_outputs(dataset, outputs, forced=True)[dog][0] == forced_choice


def test_without_categories_a_wrong_name_has_no_type():
    dataset = replace(tree(), categories=None)
    assert name_outputs(dataset, mix_items(dataset, {"Cat": 0.5}))[2] == ("Cat", "wrong item")
    assert name_outputs(dataset, mix_items(dataset, {"Dog": 0.3, "Cat": 0.3}))[2] == ("–", "omission")


@given(st.lists(st.integers(2, 4), min_size=1, max_size=4))
def test_any_tree_gives_an_item_one_feature_per_level_and_its_own_name(branching):
    dataset = tree(branching)
    assert len(dataset.items) == np.prod(branching) == len(set(dataset.items))
    assert (dataset.targets @ dataset.level_membership == 1).all()
    assert name_outputs(dataset, dataset.targets, hidden=256) == [(item, "correct") for item in dataset.items]


@given(seed=st.integers(0, 99), feature_count=st.integers(12, 60), hidden=st.integers(6, 40))
def test_the_best_fit_of_any_size_names_every_item_of_any_norms(seed, feature_count, hidden):
    features = np.random.default_rng(seed).random((30, feature_count)) < np.linspace(0.2, 0.8, feature_count)
    features[-1] = features[0]
    dataset = convert_matrix(features)
    modes = dataset.modes[1][:, :hidden]
    named = name_outputs(dataset, modes @ modes.T @ dataset.targets, hidden)
    assert {error_type for _, error_type in named} == {"correct"}


def test_an_oversized_tree_is_refused():
    with pytest.raises(InputError, match="The limits are"):
        tree([10] * 12)
