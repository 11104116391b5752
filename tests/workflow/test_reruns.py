"""Each rule of incremental reruns, by the jobs that really ran."""

import os
import shutil
import sys

import pandas as pd
import yaml

FINAL_RULES = {"claims", "report"}
AFTER_FIT_RULES = {"eeg_statistics", "eeg_power", "eeg_figures", *FINAL_RULES}


def replace_text(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new, 1))


def append_code(file):
    file.write_text(file.read_text() + "\nEDITED = True\n")


def get_job_names(jobs, rule):
    return {name for job_rule, name in jobs if job_rule == rule}


def test_comments_touches_key_order_a_move_and_a_reinstall_rerun_nothing(workspace, completed):
    checkout = workspace.copy_checkout()
    replace_text(checkout / "src/semrepro/seeds.py", "import hashlib", "# a comment\n\n\nimport hashlib  # another")
    replace_text(checkout / "src/semrepro/seeds.py", "A 32-bit seed", "Another docstring")
    replace_text(checkout / "config/claims.yaml", "# Every claim", "# All claims")
    workspace.config.write_text(yaml.safe_dump(yaml.safe_load(workspace.config.read_bytes()), sort_keys=True))
    workspace.get_recording_path(1, "eeg.eeg").touch()
    assert workspace.record_rules() == set()
    assert workspace.read_tables() == completed.read_tables()

    snapshot = workspace.get_snapshot()
    assert "Nothing to do" in workspace.run()
    assert {
        file for file, _ in workspace.get_snapshot().items() - snapshot.items() if ".snakemake" not in file.parts
    } == set()


def test_editing_code_reruns_its_users_and_what_follows_them(workspace):
    append_code(workspace.copy_checkout() / "src/semrepro/eeg/models/lda.py")
    assert "the code in eeg/models/lda.py changed" in workspace.run("--dry-run")
    jobs = workspace.record_jobs(workspace.run)
    assert {rule for rule, _ in jobs} == {"eeg_fit", "eeg_patterns", "eeg_within_participant", *AFTER_FIT_RULES}
    assert all("lda" in name for name in get_job_names(jobs, "eeg_fit"))


def test_editing_a_figure_or_a_claim_retrains_nothing(workspace):
    checkout = workspace.copy_checkout()
    append_code(checkout / "workflow/scripts/dementia_figures.py")
    assert workspace.record_rules() == {"dementia_figures", "report"}
    replace_text(checkout / "config/claims.yaml", '"79.88"', '"1.00"')
    assert workspace.record_rules() == FINAL_RULES
    claims = pd.read_csv(workspace.results / "claims.csv", index_col="claim")
    assert claims.loc["table1_linear_base_level4", ["published", "verdict"]].tolist() == ["1.00", "inconclusive"]


def test_a_setting_reruns_only_what_reads_it_and_going_back_reruns_nothing(workspace, completed):
    def read_verdict():
        return pd.read_csv(workspace.results / "claims.csv", index_col="claim").loc["relearning_orders_loss", "verdict"]

    assert read_verdict() == "reproduced"
    workspace.set_config("dementia.relearn_epochs", 0)
    assert "the setting relearn_epochs changed" in workspace.run("--dry-run")
    rules = workspace.record_rules()
    assert "dementia_simulate" in rules
    assert all(rule.startswith("dementia_") for rule in rules - FINAL_RULES)
    assert read_verdict() == "not_reproduced"

    workspace.set_config("dementia.relearn_epochs", 200)
    assert workspace.record_rules() == set()
    assert workspace.read_tables() == completed.read_tables()

    (note := next(workspace.results.glob("steps/dementia_simulate/*/*")) / "notes.txt").write_text("mine")
    stored = len(workspace.get_records())
    workspace.run_command("clean", "--out", workspace.results)
    assert len(workspace.get_records()) == len(completed.get_records()) < stored
    assert note.exists()
    assert workspace.record_rules() == set()


def test_a_gru_setting_reruns_no_preprocessing_and_no_other_model(workspace):
    workspace.set_config("eeg.grid.l2", [0.001])
    jobs = workspace.record_jobs(workspace.run)
    assert {rule for rule, _ in jobs} == {"eeg_search", "eeg_fit", *AFTER_FIT_RULES}
    assert all("attention_gru" in name for name in get_job_names(jobs, "eeg_fit"))


def test_swapping_a_model_reuses_the_other_fits_and_removes_the_old_one(workspace):
    (workspace.directory / "own_model.py").write_text("from sklearn.linear_model import LogisticRegression as Model\n")
    workspace.environment["PYTHONPATH"] = os.pathsep.join([".", *sys.path[1:]])
    workspace.set_config("eeg.models", ["attention_gru", "own_model:Model"])
    jobs = workspace.record_jobs(workspace.run)
    # The cohort's check imports a user's model, so that a wrong path fails before any training.
    assert {rule for rule, _ in jobs} == {"eeg_cohort", "eeg_fit", *AFTER_FIT_RULES}
    assert all("own_model" in name for name in get_job_names(jobs, "eeg_fit"))
    assert set(pd.read_csv(workspace.results / "eeg/scores.csv")["model"]) == {"attention_gru", "own_model:Model"}
    assert not (workspace.results / "eeg/models/lda-whole").exists()
    append_code(workspace.directory / "own_model.py")
    assert "the code in own_model.py changed" in workspace.run("--dry-run")


def test_a_new_participant_or_changed_sidecar_preprocesses_only_those(workspace):
    workspace.add_participant(5)
    replace_text(workspace.get_recording_path(1, "events.tsv"), "2.0\t0\tfits\n", "")
    with workspace.get_recording_path(2, "eeg.vmrk").open("a") as markers:
        markers.write("Mk2=Comment,pause,5,1,0\n")
    explained = workspace.run("--dry-run")
    assert "the content of sub-01_task-a_events.tsv changed" in explained
    assert "eeg_preprocess (sub-05): not run before" in explained
    jobs = workspace.record_jobs(workspace.run)
    assert get_job_names(jobs, "eeg_preprocess") == {"sub-01", "sub-02", "sub-05"}
    assert all(rule.startswith("eeg_") or rule in FINAL_RULES for rule, _ in jobs)
    assert pd.read_csv(workspace.results / "eeg/trials.csv")["congruent"].tolist() == [11, 12, 12, 12, 12]


def test_a_dropped_study_is_never_shown_stale_and_users_files_stay(workspace):
    (workspace.results / "eeg" / "my notes.txt").write_text("mine")
    (workspace.results / "claims.csv").write_text("edited")
    shutil.rmtree(workspace.results / "provenance")
    workspace.set_config("eeg.epochs", 2)
    assert workspace.record_rules("dementia") == FINAL_RULES
    assert [file.name for file in (workspace.results / "eeg").iterdir()] == ["my notes.txt"]
    assert (workspace.results / "perirhinal/scores.csv").exists(), "it is still current"
    assert set(pd.read_csv(workspace.results / "claims.csv")["study"]) == {"dementia"}
    assert (workspace.results / "claims.yours-1.csv").read_text() == "edited"
    assert 'id="eeg"' not in (workspace.results / "report.html").read_text()


def test_a_failed_run_shows_the_cause_and_no_stale_result(workspace):
    workspace.set_config("eeg.data.congruent", ["fitts"])
    output = workspace.run(succeeds=False)
    assert "fitts" in output
    assert "fits" in output
    assert len(output.splitlines()) < 12
    assert not (workspace.results / "report.html").exists()
    assert not (workspace.results / "eeg").exists()


def test_provenance_is_recorded(completed):
    def read_record(name):
        return yaml.safe_load((completed.results / "provenance" / name).read_bytes())

    assert read_record("config.yaml")["eeg"]["preprocess"]["lowpass"] == 20
    assert {"semrepro", "snakemake", "python", "numpy", "mne", "code_sha256"} <= read_record("versions.json").keys()
    assert len(read_record("inputs.json")[str(completed.get_recording_path(1, "events.tsv"))]) == 64
    steps = read_record("steps.json")
    assert len(steps) == len(completed.get_records()) - 1  # all but its own
    assert all(step["seconds"] > 0 and 10 < step["peak_memory_mb"] < 2000 for step in steps)
