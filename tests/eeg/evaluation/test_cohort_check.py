from dataclasses import replace

import numpy as np
import pytest

from semrepro.eeg.evaluation.cohort import check_own_models, load_checked_cohort
from semrepro.errors import InputError


def test_a_participant_with_one_class_is_refused(make_trials, tmp_path):
    *cohort, last = (make_trials(name, np.random.default_rng(seed)) for seed, name in enumerate("abc"))
    for trials in [*cohort, replace(last, label=np.zeros(24, int))]:
        trials.save(tmp_path / f"{trials.participant}.npz")
    assert len(load_checked_cohort([tmp_path / "a.npz", tmp_path / "b.npz"], None)) == 2
    with pytest.raises(InputError, match="c has one class only"):
        load_checked_cohort(sorted(tmp_path.iterdir()), None)


def test_an_estimator_that_cannot_be_imported_is_refused():
    with pytest.raises(InputError, match="cannot be imported"):
        check_own_models(["sklearn.svm:Missing"])
