import pytest
from typer.testing import CliRunner

from semrepro.cli import app
from semrepro.config.loader import STUDIES, load_config
from semrepro.errors import InputError
from semrepro.workflow.estimates import estimate_remaining_seconds


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


@pytest.mark.parametrize("study", STUDIES)
def test_init_writes_one_screen_of_valid_keys_for_a_study(tmp_path, study):
    invoke("init", tmp_path, "--study", study)
    file = tmp_path / "config.yaml"
    lines = file.read_text().splitlines()
    assert len(lines) <= 24
    assert load_config([file]).studies == [study]
    file.write_text("\n".join(line.replace("  # ", "  ", line.lstrip().startswith("#")) for line in lines))
    assert load_config([file]).studies == [study]


def test_init_never_overwrites_a_config(tmp_path):
    invoke("init", tmp_path)
    assert load_config([tmp_path / "config.yaml"]) == load_config()
    with pytest.raises(InputError, match="exists already"):
        invoke("init", tmp_path)


def test_check_describes_each_study_and_writes_nothing(empty_workspace):
    files = set(empty_workspace.directory.rglob("*"))
    output = empty_workspace.run_command("check", "--config", empty_workspace.config)
    assert set(STUDIES) <= set(output.splitlines())
    assert "sub-04" in output
    assert "Estimated time" in output
    assert set(empty_workspace.directory.rglob("*")) == files


def test_check_hashes_no_recording(empty_workspace):
    script = "from semrepro import cli\nfrom semrepro.workflow import keys\nkeys.compute_sha256 = None\ncli.main()\n"
    (empty_workspace.directory / "without_hashing.py").write_text(script)
    process = empty_workspace.start("check", "--config", empty_workspace.config, module="without_hashing")
    assert "Estimated time" in empty_workspace.wait_for_output(process)


def test_an_unknown_snakemake_option_gives_one_line(empty_workspace):
    output = empty_workspace.run("--", "--no-such-option", succeeds=False)
    assert "--no-such-option" in output
    assert len(output.splitlines()) == 1


def test_the_time_left_follows_each_rules_measured_jobs():
    pending = [("eeg_search", 40), ("eeg_search", 40), ("report", 3)]
    assert estimate_remaining_seconds(pending, []) == 83
    assert estimate_remaining_seconds(pending, [("eeg_search", 40, 20), ("claims", 3, 30)]) == 43
