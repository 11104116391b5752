import numpy as np
import pytest

from semrepro.config.loader import load_config
from semrepro.eeg.check import describe_input
from semrepro.errors import InputError
from semrepro.stats.participants import compute_sign_flip_p


def load_uci_config(reference_data, pattern="", **eeg):
    data = {"path": reference_data / "eeg" / "uci" / pattern, "congruent": "match", "incongruent": "nomatch"}
    return load_config([], {"eeg": eeg | {"data": data | eeg.get("data", {})}})


def test_the_simulated_cohort_and_its_fits_are_described():
    lines = describe_input(load_config([], {}))
    assert lines[0].startswith("Simulated cohort: 37 participants")
    assert "1,440 in the inner folds, 14 to be tested, 14 to be saved" in "".join(lines)


def test_real_recordings_are_described(reference_data):
    text = "\n".join(describe_input(load_uci_config(reference_data, outer_folds="loso")))
    assert "Outer folds: 10, each training on 9 participants and testing 1." in text
    assert f"{2 * 36 * 10 * 9:,} in the inner folds" in text
    assert "nomatch" in text
    assert "inconclusive" not in text
    assert "significance" not in text


@pytest.mark.parametrize(
    ("count", "expected"),
    [
        (4, "too small to reach significance: with 4 test participants the smallest possible p is 0.062"),
        (5, "only the primary model can reach significance. The 2 other tests are corrected together, and take 6"),
    ],
)
def test_a_cohort_too_small_for_significance_is_named(reference_data, count, expected):
    config = load_uci_config(reference_data, f"sub-0[1-{count}]*", models=["lda", "mlp", "xdawn"])
    text = "\n".join(describe_input(config))
    assert expected in text
    assert "inconclusive" in text
    assert compute_sign_flip_p([np.full(count, 0.4)], "greater", 0, cross_validated=True) == [2**-count]


def test_too_few_participants_are_refused(reference_data):
    with pytest.raises(InputError, match="Too few participants: found 2"):
        describe_input(load_uci_config(reference_data, "sub-0[12]*"))


def test_a_terminal_window_outside_the_epoch_is_refused(reference_data):
    with pytest.raises(InputError, match="outside the epoch"):
        describe_input(load_uci_config(reference_data, "sub-0[1-3]*", data={"terminal": [0.5, 1.5]}))


def test_an_estimator_that_cannot_be_imported_is_refused():
    with pytest.raises(InputError, match="cannot be imported"):
        describe_input(load_config([], {"eeg": {"models": ["sklearn.svm:Missing"]}}))
