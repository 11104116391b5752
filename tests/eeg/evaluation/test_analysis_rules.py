"""Which analyses Snakemake would run."""

import pytest

ANALYSIS_RULES = {"eeg_erp", "eeg_time_resolved", "eeg_patterns", "eeg_within_participant", "eeg_power"}


@pytest.fixture
def list_analysis_jobs(make_workflow):
    def list_jobs(**eeg):
        jobs = make_workflow().list_jobs({"models": ["lda"], **eeg}, preset="config", robustness=None)
        return {tuple(job.split("/")[:2]) for job in jobs if job.partition("/")[0] in ANALYSIS_RULES}

    return list_jobs


def test_recordings_get_every_analysis_for_every_contrast(list_analysis_jobs, tmp_path):
    for number in range(1, 7):
        (tmp_path / f"sub-{number}.edf").write_text(str(number))  # a dry run reads no signal
    jobs = list_analysis_jobs(data={"path": str(tmp_path), "contrasts": {"priming": ["a", "b"]}})
    assert jobs == {(rule, contrast) for rule in ANALYSIS_RULES for contrast in ("main", "further-priming")}


def test_the_simulation_gets_only_the_named_analysis_and_what_it_reads(list_analysis_jobs):
    assert list_analysis_jobs(analyses=["power"]) == {("eeg_power", "main"), ("eeg_erp", "main")}
