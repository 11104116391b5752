import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from semrepro.eeg.models.lengths import match_lengths, pad_by_mirroring
from semrepro.eeg.padding import validate_trials


def test_a_short_trial_is_continued_by_its_mirror_image():
    X = np.array([[[1, 2, 3, np.nan]], [[1, 2, 3, 4]]])
    np.testing.assert_array_equal(
        pad_by_mirroring(*validate_trials(X), 8)[:, 0], [[1, 2, 3, 3, 2, 1, 1, 2], [1, 2, 3, 4, 4, 3, 2, 1]]
    )


@given(st.lists(st.tuples(st.integers(1, 50), st.integers(1, 50)), min_size=1))
def test_matched_classes_have_the_same_lengths(pairs):
    lengths, y = np.ravel(pairs), np.tile([0, 1], len(pairs))
    matched = match_lengths(np.zeros((len(y), 1, 1)), lengths, y)
    assert (matched <= lengths).all()
    assert sorted(matched[y == 0]) == sorted(matched[y == 1])


@given(st.lists(st.integers(1, 50), min_size=1), st.integers(1, 3))
def test_classes_of_equal_lengths_lose_nothing(shared, ratio):
    lengths, y = np.array(shared * (1 + ratio)), np.repeat([0, 1], [len(shared), ratio * len(shared)])
    np.testing.assert_array_equal(match_lengths(np.zeros((len(y), 1, 1)), lengths, y), lengths)
