import json
import shutil
import subprocess
import sys
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from semrepro.eeg import AttentionGRUClassifier
from semrepro.eeg.models.build import build_estimator
from semrepro.eeg.models.description import ModelDescription
from semrepro.eeg.models.store import load_model, save_model
from semrepro.eeg.predict import predict
from semrepro.eeg.preprocessing.arrays import extract_window, find_common_channels
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.errors import InputError

CHANNELS = ["Fz", "F3", "F4", "Cz", "C3", "C4", "Pz", "P3", "P4"]
LABELS = np.arange(30) % 2
MODELS = {
    "lda": ("lda", "whole"),
    "terminal": ("lda", "terminal"),
    "own": ("sklearn.linear_model:LogisticRegression", "whole"),
    "attention_gru": ("attention_gru", "whole"),
    "recommended": ("recommended", "whole"),
    "recommended_aligned": ("recommended_aligned", "whole"),
}
# Saved by the first release with its default preprocessing, beside its probabilities for `make_blinking_recording`.
FORMAT_1_MODEL = Path(__file__).parent / "models" / "recordings_format1"


def make_recording(seed, rate=100, names=("related", "unrelated"), channels=CHANNELS):
    """Slow noise, with a negativity at Pz 0.4 s after each unrelated word. Only its sampling depends on `rate`."""
    rng, times = np.random.default_rng(seed), np.arange(64 * rate) / rate
    onsets = 2.0 + 2 * np.arange(len(LABELS))
    waves = np.sin(2 * np.pi * rng.uniform(1, 12, (40, 1)) * times + rng.uniform(0, 7, (40, 1)))
    microvolts = rng.normal(size=(len(channels), 40)) @ waves
    microvolts[6] -= 20 * np.exp(-(((times - onsets[LABELS == 1, None] - 0.4) / 0.1) ** 2)).sum(axis=0)
    raw = mne.io.RawArray(microvolts * 1e-6, mne.create_info(channels, rate, "eeg"), verbose="error")
    return raw.set_annotations(mne.Annotations(onsets, 0, np.array(names)[LABELS]))


def make_blinking_recording(seed):
    """A recording with an EOG channel, and a blink 0.3 s after every third word."""
    raw = make_recording(seed, channels=[*CHANNELS, "VEOG"]).set_channel_types({"VEOG": "eog"})
    blinks = np.exp(-(((raw.times - raw.annotations.onset[::3, None] - 0.3) / 0.08) ** 2)).sum(axis=0)
    raw[:] = raw.get_data() + 1e-6 * np.outer([80, 70, 70, 30, 25, 25, 10, 8, 8, 300], blinks)
    return raw


def make_epochs(raw):
    return mne.Epochs(raw, tmin=-0.5, tmax=1.2, baseline=None, verbose="error")


def save_signals(signals, path):
    signals.save(path, verbose="error")
    return path


def train_and_save(directory, paths, model="lda", window="whole", **options):
    """Train on all recordings but the last, and return the probabilities for the last from before saving."""
    settings = PreprocessingSettings(congruent="related", incongruent="unrelated", **options)
    cohort = [preprocess_recordings(path.name, [path], settings) for path in paths]
    channels, terminal = find_common_channels(cohort), (0.2, 0.6) if window == "terminal" else None
    *training, test = (extract_window(trials, channels, window, terminal) for trials in cohort)
    if model == "attention_gru":
        estimator = AttentionGRUClassifier(hidden=5, epochs=10, learning_rate=0.02)
    else:
        estimator = build_estimator(model, settings.rate, 0)
    groups = np.repeat(np.arange(len(training)), len(LABELS))
    estimator.fit(np.concatenate(training), np.tile(LABELS, len(training)), groups)
    description = ModelDescription(
        model=model,
        channels=channels,
        window=window,
        terminal=terminal,
        preprocessing=cohort[0].resolve_settings(settings),
    )
    save_model(estimator, description, directory)
    return estimator.predict_proba(test)[:, 1]


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    directory = tmp_path_factory.mktemp("recordings")
    return [save_signals(make_recording(seed), directory / f"sub-{seed}_raw.fif") for seed in range(4)]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module", autouse=True)
def expected(recordings, models):
    return {name: train_and_save(models / name, recordings, *run) for name, run in MODELS.items()}


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_predicts_as_it_did_before(models, recordings, expected, name):
    table = predict(models / name, [recordings[3], recordings[0]], events=[], trust=name == "own")
    assert list(table.columns) == ["participant", "trial", "probability", "recording", "onset", "event"]
    rows = table[table.participant == "sub-3"]
    assert rows.trial.tolist() == list(range(30))
    np.testing.assert_allclose(rows.probability, expected[name], atol=1e-7)
    assert roc_auc_score(LABELS, rows.probability) > 0.8


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_estimator_gives_the_probabilities_of_predict(models, tmp_path, name):
    epochs = make_epochs(make_recording(3).reorder_channels(CHANNELS[::-1]))
    table = predict(models / name, [save_signals(epochs.copy(), tmp_path / "new-epo.fif")], trust=True)
    probabilities = load_model(models / name, trust=True)[0].predict_proba(epochs)[:, 1]
    np.testing.assert_allclose(probabilities, table.probability, atol=1e-4)
    assert roc_auc_score(LABELS, probabilities) > 0.8


def test_a_loaded_estimator_gives_nan_for_a_dropped_epoch(models, tmp_path):
    raw = make_recording(3)
    raw[0, 610:615] = 1e-3
    epochs = make_epochs(raw).drop(0, verbose="error")
    estimator, _ = load_model(models / "lda")
    probabilities = estimator.predict_proba(epochs)[:, 1]
    assert (len(probabilities), np.flatnonzero(np.isnan(probabilities)).tolist()) == (29, [1])
    table = predict(models / "lda", [save_signals(epochs, tmp_path / "new-epo.fif")])
    np.testing.assert_allclose(np.delete(probabilities, 1), table.probability, atol=1e-4)
    with pytest.raises(InputError, match="drops the epochs at indices 1,"):
        estimator.predict(epochs)


def test_fitting_a_loaded_estimator_discards_its_preprocessing(models):
    epochs = make_epochs(make_recording(3))
    assert load_model(models / "lda")[0].fit(epochs, LABELS).score(epochs, LABELS) > 0.9


def test_rows_name_their_recording_onset_event_and_item(models, tmp_path):
    epochs = make_epochs(make_recording(3))
    epochs.metadata = pd.DataFrame({"item": [f"word{index}" for index in range(30)]})
    row = predict(models / "lda", save_signals(epochs, tmp_path / "new-epo.fif")).iloc[3]
    assert (row.recording, row.onset, row.event, row["item"]) == ("new-epo.fif", 8, "unrelated", "word3")


def test_applies_the_ocular_correction_of_training(tmp_path):
    paths = [save_signals(make_blinking_recording(seed), tmp_path / f"sub-{seed}_raw.fif") for seed in range(4)]
    expected = {}
    for ocular in ("auto", "none"):
        expected[ocular] = train_and_save(tmp_path / ocular, paths, "recommended", ocular=ocular)
        np.testing.assert_allclose(predict(tmp_path / ocular, paths[3]).probability, expected[ocular], atol=1e-7)
        from_epochs = load_model(tmp_path / ocular)[0].predict_proba(make_epochs(make_blinking_recording(3)))[:, 1]
        table = predict(
            tmp_path / ocular, save_signals(make_epochs(make_blinking_recording(3)), tmp_path / f"{ocular}-epo.fif")
        )
        np.testing.assert_allclose(from_epochs, table.probability, atol=1e-4)
    assert np.abs(expected["auto"] - expected["none"]).max() > 0.02


def test_a_dense_recording_keeps_the_reference_of_a_sparse_model(models, expected, tmp_path):
    further_names = ["Oz", "O1", "O2", "T7", "T8", "P7", "P8", "CP1", "CP2"]
    raw = make_recording(3).add_channels([make_recording(9, channels=further_names)])
    table = predict(models / "lda", save_signals(raw, tmp_path / "new_raw.fif"))
    np.testing.assert_allclose(table.probability, expected["lda"], atol=1e-6)


def test_the_trials_of_a_further_contrast_are_not_scored(models, tmp_path):
    estimator, description = load_model(models / "lda")
    preprocessing = description.preprocessing.model_copy(update={"contrasts": {"fillers": (["related"], ["filler"])}})
    save_model(estimator, description.model_copy(update={"preprocessing": preprocessing}), tmp_path / "model")
    path = save_signals(make_recording(3, names=("filler", "unrelated")), tmp_path / "new_raw.fif")
    assert predict(tmp_path / "model", path).event.tolist() == ["unrelated"] * 15


def test_names_participants_by_the_saved_pattern(models, tmp_path):
    estimator, description = load_model(models / "lda")
    pattern = {"participant_pattern": "(?P<participant>[a-z]+)_"}
    save_model(estimator, description.model_copy(update=pattern), tmp_path / "model")
    paths = [save_signals(make_recording(i), tmp_path / f"ann_{day}_raw.fif") for i, day in enumerate(["mon", "tue"])]
    assert predict(tmp_path / "model", paths).participant.nunique() == 1


def test_takes_strings_and_needs_no_events(models, recordings, expected):
    for recording in (str(recordings[3]), [str(recordings[3])]):
        np.testing.assert_allclose(predict(str(models / "lda"), recording).probability, expected["lda"])
    np.testing.assert_allclose(predict(models / "lda", recordings[3], "unrelated").probability, expected["lda"][1::2])


def test_the_command_predicts_the_same_in_a_new_process(models, recordings, expected, tmp_path):
    arguments = ["predict", models / "attention_gru", recordings[3], "--out", tmp_path / "p.csv"]
    subprocess.run([sys.executable, "-m", "semrepro", *arguments], check=True)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "p.csv").probability, expected["attention_gru"], atol=1e-6)


def test_channels_are_matched_by_name(models, expected, tmp_path):
    raw = make_recording(3).reorder_channels(CHANNELS[::-1]).rename_channels(str.upper)
    raw.add_channels([make_recording(9).pick("Fz").rename_channels({"Fz": "Oz"})])
    table = predict(models / "attention_gru", [save_signals(raw, tmp_path / "new_raw.fif")])
    np.testing.assert_allclose(table.probability, expected["attention_gru"], atol=1e-4)


def test_another_format_and_rate_give_nearly_the_same(models, expected, tmp_path):
    make_recording(3, rate=256).export(tmp_path / "new.edf", verbose="error")
    table = predict(models / "recommended", [tmp_path / "new.edf"])
    np.testing.assert_allclose(table.probability, expected["recommended"], atol=0.05)


def test_unlabelled_recordings_are_scored_at_the_events_named(models, expected, tmp_path):
    path = save_signals(make_recording(3, names=("word", "word")), tmp_path / "new_raw.fif")
    np.testing.assert_allclose(predict(models / "lda", [path], ["word"]).probability, expected["lda"])
    with pytest.raises(InputError, match=r"word × 30(?s:.*)--event"):
        predict(models / "lda", [path])


def test_warns_of_dropped_trials_and_missing_channels(models, tmp_path, caplog):
    raw = make_recording(3).drop_channels("F3")
    raw[0, 610:615] = 1e-3
    table = predict(models / "lda", [save_signals(raw, tmp_path / "new_raw.fif")])
    assert set(range(30)) - set(table.trial) == {2}
    assert "1 of 30 trials were dropped" in caplog.text
    assert "lacks the channels F3" in caplog.text


def test_too_few_of_the_models_channels_are_refused(models, tmp_path):
    with pytest.raises(InputError, match="lacks 5 of the model's 9 channels"):
        predict(models / "lda", [save_signals(make_recording(3).pick(CHANNELS[:4]), tmp_path / "new_raw.fif")])


def test_a_users_own_estimator_needs_trust(models, recordings):
    with pytest.raises(InputError, match="--trust"):
        predict(models / "own", recordings)


def test_a_model_without_preprocessing_is_refused(models, recordings, tmp_path):
    save_model(load_model(models / "lda")[0], {}, tmp_path)
    with pytest.raises(InputError, match="how to prepare"):
        predict(tmp_path, recordings)


def test_a_model_of_format_1_keeps_its_preprocessing(tmp_path):
    table = predict(FORMAT_1_MODEL, [save_signals(make_blinking_recording(3), tmp_path / "new_raw.fif")])
    np.testing.assert_allclose(table.probability, np.loadtxt(FORMAT_1_MODEL / "probabilities.txt"), atol=1e-5)


@pytest.mark.parametrize("format_version", [1, 2])
@pytest.mark.parametrize(
    ("old", "new"), [('"Pz"', '"Oz"'), ('"C3", "C4"', '"C4", "C3"'), ('"rate": 50.0', '"rate": 60.0')]
)
def test_edited_channels_or_an_edited_rate_are_refused(models, recordings, tmp_path, format_version, old, new):
    path = shutil.copytree(FORMAT_1_MODEL if format_version == 1 else models / "lda", tmp_path / "model") / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text())).replace(old, new, 1))
    with pytest.raises(InputError, match="was edited"):
        predict(path.parent, recordings)
