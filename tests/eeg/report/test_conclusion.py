from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from semrepro.eeg.evaluation.description import RunDescription
from semrepro.eeg.evaluation.splits import Fold
from semrepro.eeg.preprocessing.trials import OcularResult
from semrepro.eeg.report.conclusion import set_conclusion
from semrepro.eeg.report.controls import add_contrasts, add_controls
from semrepro.eeg.report.inputs import ReportInputs
from semrepro.eeg.settings import EegSettings
from semrepro.report.section import Section

HIGH, CHANCE, MARGINAL = (0.73, 0.68, 0.78, 0.004), (0.51, 0.46, 0.56, 0.4), (0.55, 0.49, 0.61, 0.04)
CONTROL_COLUMNS = ["control", "model", "window", "auc", "low", "high", "p"]


def make_tables(score, participant_count=8, *, unseen=None, eyes=None, given_eyes=None):
    controls = [("trial_order", "cubic", "whole", *CHANCE)]
    adjusted = []
    if unseen:
        controls.append(("unseen_items", "lda", "whole", *unseen))
    if eyes:
        controls.append(("ocular", "recommended", "whole", *eyes))
        adjusted += [("ocular", "mlp", "whole", *HIGH), ("ocular", "lda", "whole", *given_eyes)]
    run = {"model": "lda", "window": "whole"}
    summary = pd.DataFrame([score], columns=["mean", "low", "high", "p"])
    return {
        "summary": summary.assign(**run, score="auc", participants=participant_count),
        "scores": pd.DataFrame(run | {"judged": True, "auc": np.full(participant_count, score[0])}),
        "controls": pd.DataFrame(controls, columns=CONTROL_COLUMNS),
        "adjusted_scores": pd.DataFrame(adjusted, columns=CONTROL_COLUMNS),
    }


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes the conclusion and the controls of a user's run. Other tests save figures."""
    monkeypatch.setattr(Section, "set_key_figure", lambda *_: None)

    def write_section(tables, events=(["related"], ["unrelated"]), ocular="corrected", **data):
        settings = EegSettings(models=["lda", "mlp"], primary_model="lda", data=data)
        folds = [Fold(0, [], list("abcdefgh"), [])]
        description = RunDescription(settings=settings, simulated=False, seed=0, figure_participants=[], folds=folds)
        conditions = dict(zip(("congruent", "incongruent"), events, strict=True))
        cohort = [SimpleNamespace(conditions=conditions, ocular=OcularResult(status=ocular))]
        section = Section(tmp_path)
        for add in (set_conclusion, add_controls, add_contrasts):
            add(section, ReportInputs(description, tables, cohort))
        return section

    return write_section


def test_a_users_result_has_the_score_the_controls_and_their_condition_names(write):
    assert write(make_tables(HIGH, eyes=CHANCE, given_eyes=HIGH)).conclusion == {
        "sentence": "Decoding of unrelated versus related trials is above chance: AUC 0.73, 95% CI [0.68, 0.78], "
        "one-sided p = .004 (shrinkage LDA, 8 held-out participants).",
        "details": [
            "Eye activity alone gives AUC 0.51 [0.46, 0.56]; adjusted for it, the model gives 0.73 [0.68, 0.78].",
            "Trial order alone gives AUC 0.51 [0.46, 0.56].",
        ],
        "user_data": True,
    }


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        (make_tables(CHANCE), "is not reliably above chance: AUC 0.51"),
        (make_tables(MARGINAL), "is not reliably above chance, as its interval includes 0.5: AUC 0.55"),
        (make_tables(HIGH, 5), "cannot be tested with fewer than 6 test participants: AUC 0.73"),
        (make_tables(HIGH, unseen=CHANCE), "is not reliably above chance once the items are new: AUC 0.51"),
        (make_tables(HIGH, eyes=HIGH, given_eyes=CHANCE), "may be explained by eye activity: AUC 0.73"),
    ],
)
def test_a_doubtful_score_is_never_called_above_chance(write, tables, expected):
    section = write(tables)
    assert expected in section.conclusion["sentence"]
    assert "stays above chance when adjusted for it" not in section.blocks[1]["text"]


def test_the_result_says_when_eye_activity_could_not_be_corrected(write):
    details = write(make_tables(HIGH), ocular="impossible").conclusion["details"]
    assert "neither corrected nor tested" in details[-1]


def test_numeric_events_are_named_as_events(write):
    sentence = write(make_tables(HIGH), events=(["211", "212"], ["221"])).conclusion["sentence"]
    assert "event 221 versus event 211/212 trials" in sentence


def test_a_further_contrast_has_its_own_result(write):
    tables = make_tables(HIGH) | {f"contrasts/cloze/{name}": table for name, table in make_tables(CHANCE).items()}
    section = write(tables, contrasts={"cloze": [["high"], ["low"]]})
    assert "the contrast cloze is not reliably above chance: AUC 0.51" in section.conclusion["details"][-1]
    assert section.blocks[-1]["rows"][0][:3] == ["cloze", "low versus high", "0.51 [0.46, 0.56]"]
