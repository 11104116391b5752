"""Which jobs Snakemake would run, and what each of them reads."""

import shutil
from pathlib import Path

import pytest

MODELS = ["attention_gru", "mlp"]
REPORTING_RULES = {"eeg_cohort", "eeg_controls", "eeg_statistics", "eeg_figures"}


@pytest.fixture(scope="module")
def list_jobs(make_workflow):
    workflow = make_workflow()
    return lambda robustness=None, **eeg: workflow.list_jobs(eeg, preset="config", robustness=robustness)


@pytest.fixture(scope="module")
def default(list_jobs):
    return list_jobs(models=MODELS)


def list_new_jobs(before, after):
    return [job for job in after if job not in before and job.partition("/")[0] not in REPORTING_RULES]


def test_a_search_reads_the_training_participants_and_waits_for_the_cohort_check(default):
    searches = [inputs for job, inputs in default.items() if job.startswith("eeg_search")]
    assert searches
    for inputs in searches:
        assert [Path(path).stem for path in inputs if path.endswith(".npz")] == [f"sub-{n:02}" for n in range(1, 14)]
        assert any(path.startswith("eeg_cohort") for path in inputs)


def test_adding_a_model_refits_no_other(default, list_jobs):
    new = list_new_jobs(default, list_jobs(models=["gru", *MODELS, "sklearn.naive_bayes:GaussianNB"]))
    assert {job.split("/")[2] for job in new} == {"gru", "sklearn.naive_bayes.GaussianNB"}


def test_the_terminal_window_repeats_nothing_of_the_whole_window(default, list_jobs):
    new = list_new_jobs(default, list_jobs(models=MODELS, data={"terminal": [0, 0.8]}))
    assert {job.partition("/")[0] for job in new} == {"eeg_search", "eeg_fit"}
    assert all("terminal" in job for job in new)


def test_a_gru_setting_refits_no_other_model(default, list_jobs):
    new = list_new_jobs(default, list_jobs(models=MODELS, epochs=2, noise=0.1, inner_folds=5))
    assert {job.split("/")[2] for job in new} == {"attention_gru"}


def test_detectability_and_robustness_repeat_no_main_fit(default, list_jobs):
    new = list_new_jobs(default, list_jobs({"mode": "single"}, models=MODELS, detectability={"effects": [0, 10]}))
    assert {job.partition("/")[0] for job in new} == {"eeg_resimulate", "eeg_fit"}
    assert not any("-main" in job for job in new)


def test_a_changed_recording_repeats_only_the_jobs_that_read_it(list_jobs, tmp_path):
    original = tmp_path / "original"
    original.mkdir()
    for number in range(1, 7):
        (original / f"sub-{number}.edf").write_text(str(number))  # a dry run reads no signal
    settings = {"outer_folds": "holdout", "models": ["gru"]}
    before = list_jobs(data={"path": str(original)}, **settings)
    (training,) = {" ".join(inputs) for job, inputs in before.items() if job.startswith("eeg_search")}
    (tested,) = [f"sub-{number}" for number in range(1, 7) if f"/sub-{number}/" not in training]
    moved = shutil.copytree(original, tmp_path / "moved")
    (moved / f"{tested}.edf").write_text("changed")
    new = list_new_jobs(before, list_jobs(data={"path": str(moved)}, **settings))
    assert [job.split("/")[1] for job in new if job.startswith("eeg_preprocess")] == [tested]
    assert not any(job.startswith("eeg_search") for job in new)
    assert any(job.startswith("eeg_fit") for job in new)
