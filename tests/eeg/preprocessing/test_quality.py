import json

import pandas as pd
import pytest

from semrepro.eeg.analysis.erp import compute_erps
from semrepro.eeg.evaluation.description import RunDescription
from semrepro.eeg.preprocessing.pipeline import preprocess_epochs
from semrepro.eeg.preprocessing.quality import make_quality_tables
from semrepro.eeg.report.data_quality import add_quality
from semrepro.eeg.report.erp import add_erp
from semrepro.eeg.report.inputs import ReportInputs
from semrepro.eeg.settings import EegSettings
from semrepro.report.section import Section


def make_cohort(workspace, names, metadata=None, channels=None, **settings):
    epochs = workspace.make_epochs(metadata=metadata, channels=channels or workspace.CHANNELS)
    return [preprocess_epochs(name, epochs, workspace.make_settings(**settings)) for name in names]


def render_report(workspace, cohort, simulated):
    section = Section(workspace.directory / "figures")
    description = RunDescription(settings=EegSettings(), simulated=simulated, seed=0, figure_participants=[], folds=[])
    for add_part in (add_quality, add_erp):
        add_part(section, ReportInputs(description, {}, cohort))
    names = {path.name for path in (workspace.directory / "figures").iterdir()}
    assert names == {"erp.png", "erp.pdf", "participant-erps.png", "participant-erps.pdf"}
    return section.blocks, json.dumps(section.blocks, ensure_ascii=False)


def test_the_report_gives_losses_and_the_effect(workspace):
    cohort = make_cohort(workspace, ["sub-01", "$a_$ <b>"])
    cohort[1].dropped += [(4, "no onset"), (5, "no onset")]
    cohort[1].bad_channels["Oz"] = "flat; interpolated"
    _, text = render_report(workspace, cohort, simulated=False)
    for expected in (
        "8 trials (4 congruent and 4 incongruent) of 2 participants",
        "no onset × 2",
        "lost by $a_$ <b> (33%)",
        "flat; interpolated",
        "from 0.30 to 0.50 s",
        "most of all at Cz",
        "more positive than congruent ones, and 2 of 2",
        "over the scalp",
    ):
        assert expected in text
    assert "simulated" not in text
    assert "N400" not in text


def test_simulated_data_is_called_so_and_unknown_positions_get_no_scalp_map(workspace):
    blocks, text = render_report(
        workspace, make_cohort(workspace, ["a"], channels=["Cz", "right"], ocular="none"), simulated=True
    )
    assert all("simulated" in block.get("text", block.get("caption", "simulated")) for block in blocks)
    assert "too few electrode positions" in text
    assert "No trial was dropped. No channel was bad." in text


def test_averages_follow_the_terminal_onset_and_end_with_the_sentences(workspace):
    metadata = pd.DataFrame({"phrase": 0.1, "length": [0.6, 0.5, 0.7, 0.6]})
    cohort = make_cohort(workspace, ["a", "b"], metadata, terminal_onset="phrase", duration="length")
    aligned, whole = compute_erps(cohort, [0, 0.4]), compute_erps(cohort, None)
    assert aligned.times[aligned.traces[0, 0].argmax()] == pytest.approx(0.3)
    assert aligned.difference.max() == pytest.approx(10, abs=0.2)
    assert whole.times[-1] == pytest.approx(0.58)


def test_quality_tables(workspace):
    cohort = make_cohort(workspace, ["sub-01", "sub-02"])
    cohort[0].dropped.append((4, "no onset"))
    tables = {name: table.to_csv(index=False).splitlines() for name, table in make_quality_tables(cohort).items()}
    assert tables.pop("artifacts")[1] == "sub-01,congruent,2,,0.0,none,impossible,0"
    assert tables == {
        "trials": ["participant,congruent,incongruent,dropped", "sub-01,2,2,1", "sub-02,2,2,0"],
        "dropped_trials": ["participant,trial,reason,channel", "sub-01,4,no onset,"],
        "bad_channels": ["participant,channel,problem"],
    }
