from dataclasses import replace

import numpy as np
import pytest
import sklearn
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from semrepro.eeg import AttentionGRUClassifier
from semrepro.eeg.design import resolve_design
from semrepro.eeg.evaluation.fitting import Provenance, fit_model, run_fits
from semrepro.eeg.evaluation.outcome import concatenate_outcomes
from semrepro.eeg.evaluation.scores import compute_scores
from semrepro.eeg.evaluation.search import run_search
from semrepro.eeg.evaluation.selection import Selection
from semrepro.eeg.preprocessing.pipeline import preprocess_epochs, preprocess_recordings
from semrepro.eeg.settings import EegSettings
from semrepro.eeg.simulate import simulate_cohort
from semrepro.robustness import RobustnessSettings

MODELS = EegSettings().models


def make_design(**eeg):
    return resolve_design(EegSettings(learning_rate=0.02, **eeg), RobustnessSettings(), 0)


def fit_whole_window(model, cohort):
    task = make_design().list_fits(model, "whole")["main"][0]
    return fit_model(task, cohort, Selection(hidden=5, augmentation=5, l2=0.0, epochs=3))


@pytest.fixture(scope="module")
def cohort(make_trials):
    rng = np.random.default_rng(0)
    return [make_trials(f"p{number}", rng, effect=4, trials=40) for number in range(8)]


@pytest.fixture(scope="module", params=MODELS)
def fitted(request, cohort):
    return fit_whole_window(request.param, cohort[:5])


def test_an_effect_is_found_in_new_participants(fitted, cohort):
    assert compute_scores(fitted.predict(cohort[5:]).predictions, []).auc.mean() > 0.8


def test_one_test_participant_changes_no_others_predictions(fitted, cohort):
    changed = replace(cohort[5], data=cohort[5].data * 30 + 5, label=1 - cohort[5].label)
    before, after = (fitted.predict([first, *cohort[6:]]).predictions for first in (cohort[5], changed))
    others = before.participant != "p5"
    assert before[others].equals(after[others])
    assert not before.probability.equals(after.probability)


def test_a_participants_own_labels_change_no_prediction(fitted, cohort):
    before, after = (fitted.predict([replace(cohort[5], label=y)]) for y in (cohort[5].label, 1 - cohort[5].label))
    assert before.predictions.probability.equals(after.predictions.probability)


def test_the_order_of_a_participants_trials_changes_no_prediction(fitted, cohort):
    trials, order = cohort[5], np.random.default_rng(1).permutation(40)
    shuffled = replace(trials, data=trials.data[order], label=trials.label[order])
    before, after = (fitted.predict([one]).predictions.probability.to_numpy() for one in (trials, shuffled))
    np.testing.assert_allclose(after, before[order], atol=1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_shuffled_labels_score_at_chance(model, make_trials):
    rng = np.random.default_rng(2)
    cohort = [make_trials(f"p{number}", rng, effect=2, trials=40) for number in range(25)]
    cohort = [replace(trials, label=rng.permutation(trials.label)) for trials in cohort]
    predictions = fit_whole_window(model, cohort[:5]).predict(cohort[5:]).predictions
    # The standard error of this mean is 0.021.
    assert compute_scores(predictions, []).auc.mean() == pytest.approx(0.5, abs=0.065)


def test_a_test_participants_channels_do_not_shape_the_model(cohort):
    model = fit_whole_window("lda", cohort[:5])
    trials = cohort[5]
    extra = np.concatenate([trials.data[:, ::-1], 100 * trials.data[:, :1]], axis=1)
    other = replace(trials, data=extra, channels=["e3", "e2", "e1", "e0", "X"])
    assert model.predict([other]).predictions.equals(model.predict([trials]).predictions)


def test_a_search_ignores_the_test_participants_of_its_outer_fold(make_trials):
    grid = {"hidden": [5], "augmentation": [1], "l2": [0]}
    design = make_design(simulation={"training": 4, "test": 1, "further": 1}, outer_folds=2, epochs=1, grid=grid)
    tasks, rng = [design.make_search("gru", "whole", fold) for fold in design.folds], np.random.default_rng(0)
    cohort = [make_trials(name, rng) for name in design.participants]
    changed = [
        replace(trials, data=-trials.data[:, :3], channels=trials.channels[:3], label=1 - trials.label)
        if trials.participant in design.folds[0].test
        else trials
        for trials in cohort
    ]
    assert [run_search(task, cohort).equals(run_search(task, changed)) for task in tasks] == [True, False]


def test_only_the_time_frequency_model_finds_a_power_effect():
    design = make_design(simulation={"training": 4, "test": 1, "further": 2, "effect": 0, "power_effect": 15})
    cohort = [
        preprocess_epochs(name, epochs, design.preprocessing)
        for name, epochs in simulate_cohort(design.settings.simulation, 0)
    ]
    auc = {}
    for model in ("lda", "time_frequency"):
        fitted = fit_model(design.list_fits(model, "terminal")["main"][0], cohort[:4])
        auc[model] = compute_scores(fitted.predict(cohort[4:]).predictions, []).auc.mean()
    assert auc["time_frequency"] > 0.8 > 0.65 > auc["lda"]


def test_lda_decodes_the_real_recordings(reference_data):
    data = {"path": reference_data / "eeg" / "uci", "congruent": "match", "incongruent": "nomatch"}
    design = make_design(data=data, outer_folds="loso")
    cohort = {
        name: preprocess_recordings(name, files.recordings, design.preprocessing)
        for name, files in design.sources.items()
    }
    outcome = concatenate_outcomes(
        fit_model(task, [cohort[name] for name in task.training]).predict([cohort[name] for name in task.test])
        for task in design.list_fits("lda", "whole")["main"]
        if task.test
    )
    scores = compute_scores(outcome.predictions, [])
    assert len(scores) == 10
    assert scores.auc.mean() > 0.70


def make_unpicklable_classifier():
    return make_pipeline(FunctionTransformer(lambda signals: signals[:, 0]), GaussianNB())


def test_an_estimator_that_cannot_be_pickled_is_scored_and_not_saved(cohort, tmp_path, monkeypatch):
    monkeypatch.setattr(sklearn, "make_unpicklable_classifier", make_unpicklable_classifier, raising=False)
    design = make_design(simulation={"training": 5, "test": 1, "further": 2})
    named = dict(zip(design.participants, cohort, strict=True))
    provenance = Provenance(simulated=True, task=None, preprocessing=design.preprocessing)
    tasks = design.list_fits("sklearn:make_unpicklable_classifier", "whole")["main"]
    outcome, (notice,) = run_fits(tasks, lambda _, name: named[name], [], provenance, {"whole": tmp_path})
    assert compute_scores(outcome.predictions, []).auc.mean() > 0.8
    assert "not saved" in notice
    assert [path.name for path in tmp_path.iterdir()] == ["not-saved.txt"]


def test_a_gru_without_a_selection_is_the_classifier_at_its_defaults(cohort):
    design = resolve_design(EegSettings(), RobustnessSettings(), 0)
    task = design.list_fits("attention_gru", "whole")["detectability"][0]
    assert fit_model(task, cohort[:1]).estimator.get_params() == AttentionGRUClassifier().get_params()
