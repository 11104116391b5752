from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semrepro.eeg.evaluation.splits import list_split_rows, make_folds
from semrepro.errors import InputError

cohorts = st.sets(st.text(min_size=1, max_size=4, alphabet="ab01-é"), min_size=4, max_size=30).map(sorted)
schemes = st.sampled_from(["holdout", "loso"]) | st.integers(2, 40)


@given(cohorts, schemes, st.integers(2, 12), st.integers(0, 99))
def test_no_participant_is_on_two_sides_of_any_split(participants, outer, inner, seed):
    folds = make_folds(participants, outer, inner, seed)
    roles = Counter(row[:3] for row in list_split_rows(folds))
    assert set(roles.values()) == {1}
    for fold in folds:
        assert sorted(fold.training + fold.test) == participants
        assert sorted(name for part in fold.validation for name in part) == fold.training
        assert len(fold.validation) == min(inner, len(fold.training))
        assert all(0 < len(part) < len(fold.training) for part in fold.validation)


@given(cohorts, st.just("loso") | st.integers(2, 40))
def test_cross_validation_tests_each_participant_once(participants, outer):
    assert sorted(name for fold in make_folds(participants, outer, 3, 0) for name in fold.test) == participants


@given(cohorts, schemes)
def test_folds_ignore_the_order_given(participants, outer):
    assert make_folds(participants, outer, 3, 1) == make_folds(participants[::-1], outer, 3, 1)


def test_holdout_of_seventeen_is_the_published_split():
    (fold,) = make_folds([f"p{number}" for number in range(17)], "holdout", 10, 0)
    assert (len(fold.training), len(fold.test), len(fold.validation)) == (13, 4, 10)


@pytest.mark.parametrize(("participants", "outer"), [("a", 5), ("ab", "loso"), ("ab", "holdout"), ("abc", 2)])
def test_too_few_participants_are_refused(participants, outer):
    with pytest.raises(InputError, match=f"Too few participants: found {len(participants)}"):
        make_folds(list(participants), outer, 10, 0)
