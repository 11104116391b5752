import json

import numpy as np
import pytest

from semrepro.eeg.analysis.amplitudes import measure_amplitudes
from semrepro.eeg.analysis.erp import compute_erps
from semrepro.eeg.analysis.patterns import compute_patterns
from semrepro.eeg.analysis.power import make_power_table
from semrepro.eeg.analysis.settings import ErpSettings
from semrepro.eeg.analysis.time_resolved import decode_over_time, make_time_tables
from semrepro.eeg.analysis.within import score_within_participants
from semrepro.eeg.evaluation.description import RunDescription
from semrepro.eeg.evaluation.splits import make_folds
from semrepro.eeg.evaluation.tasks import Window
from semrepro.eeg.report.analyses import add_analyses, describe_analyses
from semrepro.eeg.report.inputs import ReportInputs
from semrepro.eeg.settings import EegSettings
from semrepro.report.section import Section


@pytest.fixture
def render_analyses(tmp_path, monkeypatch):
    def render(cohort, prefix=""):
        """The section's text with the methods, and the names of its figures, which are built but not drawn."""
        folds, windows = make_folds([trials.participant for trials in cohort], 4, 2, 0), [Window(name="whole")]
        courses = decode_over_time(cohort, folds, None, generalize=True)
        tables = measure_amplitudes(compute_erps(cohort, None), cohort, ErpSettings())
        tables |= make_time_tables(courses, ["time_resolved", "temporal_generalization"], True, 0)
        tables["patterns"] = compute_patterns(cohort, ["lda"], windows, 0)
        tables["within_scores"] = score_within_participants(cohort, ["lda"], windows, 0)
        tables["power"] = make_power_table(tables["erp_amplitudes"], courses.sliding[:, 15], True)
        settings = EegSettings(data={"contrasts": {"priming": ["primed", "unprimed"]}}, models=["lda"])
        description = RunDescription(settings=settings, simulated=False, seed=0, figure_participants=[], folds=folds)
        inputs = ReportInputs(description, {prefix + name: table for name, table in tables.items()}, cohort)
        section, names = Section(tmp_path), []
        monkeypatch.setattr(section, "add_figure", lambda name, figure, caption: names.append(name))
        add_analyses(section, inputs)
        return json.dumps(section.blocks, ensure_ascii=False) + describe_analyses(inputs), names

    return render


def test_an_effect_is_reported_with_its_test_time_and_channel(make_cohort, render_analyses):
    text, names = render_analyses(make_cohort(10))
    assert names == [
        "erp-amplitudes",
        "time-resolved",
        "temporal-generalization",
        "patterns",
        "within-participant",
        "power",
    ]
    for expected in (
        "differed between incongruent",
        "t(7) = −",
        "above chance in 1 cluster",
        "largest at Pz and 0.40 s",
        "divided by √2",
    ):
        assert expected in text


def test_a_further_contrast_without_an_effect_or_positions_is_reported_as_such(make_cohort, render_analyses):
    cohort = make_cohort()
    for trials in cohort:
        trials.positions = np.full_like(trials.positions, np.nan)
    text, names = render_analyses(cohort, "contrasts/priming/")
    assert "patterns-priming" in names
    for expected in ("did not differ significantly between unprimed", "No cluster is significant", "over 1,000"):
        assert expected in text
