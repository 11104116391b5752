"""The workflow as a Snakemake user runs it."""

import shutil
import zipfile
from pathlib import Path

import pandas as pd

MODULE_PAGE = Path(__file__).parents[2] / "docs/module.md"


def get_rules(jobs):
    return {rule for rule, _ in jobs}


def test_a_result_file_is_a_target_and_is_never_stale(workspace, completed):
    def build():
        return get_rules(workspace.record_jobs(lambda: workspace.run_snakemake("my results/dementia/errors.csv")))

    workspace.set_config("dementia.seeds", 3)
    rules = build()
    assert "dementia_simulate" in rules
    assert rules.isdisjoint({"dementia_figures", "claims", "report"})
    assert pd.read_csv(workspace.results / "dementia/errors.csv")["seed"].nunique() == 3

    workspace.set_config("dementia.seeds", 8)
    shutil.rmtree(workspace.directory / ".snakemake")
    assert build() == set()
    assert workspace.read_tables()["dementia/errors.csv"] == completed.read_tables()["dementia/errors.csv"]


def test_each_study_and_each_published_path_is_a_target(workspace, completed):
    for name in ("dementia", "perirhinal", "eeg", "provenance"):
        shutil.rmtree(workspace.results / name)
    workspace.run_snakemake("dementia", "perirhinal", "my results/eeg/models/lda-whole")
    assert (workspace.results / "perirhinal/anova.csv").exists()
    assert list(workspace.results.glob("dementia/figures/*.pdf"))
    assert [path.name for path in (workspace.results / "eeg").iterdir()] == ["models"]

    assert not workspace.record_jobs(lambda: workspace.run_snakemake("eeg", "my results/provenance/config.yaml"))
    assert workspace.read_tables() == completed.read_tables()
    assert "Nothing to be done" in workspace.run_snakemake()


def test_forcerun_reruns_what_follows_and_nothing_else(workspace, completed):
    rules = workspace.record_rules("--", "--forcerun", "dementia_tables")
    assert (
        {"dementia_tables", "dementia_figures", "report"}
        <= rules
        <= {"claims", "report"}
        | {
            "dementia_tables",
            "dementia_figures",
        }
    )
    assert workspace.read_tables() == completed.read_tables()


def test_the_documented_module_uses_its_own_config_and_feeds_another_rule(empty_workspace):
    workspace = empty_workspace
    (workspace.directory / "Snakefile").write_text(MODULE_PAGE.read_text().split("```python")[1].split("```")[0])

    def run():
        return workspace.wait_for_output(workspace.start("seed_count.txt", "--cores", 1, module="snakemake"))

    run()
    assert (workspace.directory / "seed_count.txt").read_text().strip() == "3"
    assert "Nothing to be done" in run()


def test_summary_and_report_list_our_files(workspace):
    summary = workspace.run_snakemake("--summary")
    assert any("my results/eeg/scores.csv" in line and "no update" in line for line in summary.splitlines())
    workspace.run_snakemake("--report", "report.zip")
    with zipfile.ZipFile(workspace.directory / "report.zip") as archive:
        names = {Path(name).name for name in archive.namelist()}
    figures = {figure.name for figure in workspace.results.glob("*/figures/*.png")}
    assert len(figures) > 10
    assert figures | {"claims.csv"} <= names


def test_a_sweep_reuses_its_cells_when_the_grid_grows(workspace):
    def sweep(doses):
        grid = {"dementia": {"hidden": [20], "relearn_epochs": doses}}
        workspace.set_config("robustness", {"mode": "grid", "parameters": grid})
        return [name for rule, name in workspace.record_jobs(lambda: workspace.run("dementia")) if "robust" in rule]

    assert len(sweep([0])) == 1
    assert len(sweep([0, 200])) == 1
    table = pd.read_csv(workspace.results / "sweep.csv")
    assert list(table) == ["study", "claim", "hidden", "relearn_epochs", "verdict", "reproduced"]
    verdicts = table[table["claim"] == "relearning_orders_loss"].set_index("relearn_epochs")["verdict"]
    assert verdicts.to_dict() == {0: "not_reproduced", 200: "reproduced"}
    assert (workspace.results / "figures/sweep_dementia.png").exists()
    assert "Parameter sweep" in (workspace.results / "report.html").read_text()
