"""The shipped example configs, on real files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.io import savemat
from sklearn.metrics import roc_auc_score

from semrepro.eeg.analysis.erp import compute_erps
from semrepro.eeg.io.discovery import discover_recordings
from semrepro.eeg.io.summary import summarize_recordings
from semrepro.eeg.models.lda import ShrinkageLDA
from semrepro.eeg.preprocessing.arrays import check_cohort, extract_window, find_common_channels
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.quality import count_trials
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.settings import EegSettings

EXAMPLES = Path(__file__).parents[3] / "config/examples"
EFFECT, LATENCY = -8.0, 0.42


def run_example(name, path):
    settings = EegSettings(**yaml.safe_load((EXAMPLES / name).read_text(encoding="utf-8"))["eeg"])
    sources, steps = (
        discover_recordings(path, settings.data.task),
        PreprocessingSettings.from_config(settings.data, settings.preprocess),
    )
    cohort = [preprocess_recordings(participant, source.recordings, steps) for participant, source in sources.items()]
    check_cohort(cohort, settings.data.terminal)
    return cohort, summarize_recordings(sources, steps, settings.data.terminal)


def write_synthetic_signals(events_file, rng):
    """A .set and .fdt as ERP CORE has them: offsets, noise and, after unrelated targets, a negativity and a blink."""
    stem = str(events_file).removesuffix("events.tsv")
    about = json.loads(Path(f"{stem}eeg.json").read_text(encoding="utf-8"))
    names, rate = list(pd.read_csv(f"{stem}channels.tsv", sep="\t")["name"]), about["SamplingFrequency"]
    second = rng.normal(rng.uniform(-2e4, 2e4, len(names)), 10, (rate + 7, len(names))).astype("<f4")
    microvolts = np.resize(second, (round(about["RecordingDuration"] * rate), len(names)))
    bump = np.exp(-0.5 * ((np.arange(rate) / rate - LATENCY) / 0.05) ** 2)
    heights = [{"Cz": EFFECT, "CPz": EFFECT, "Pz": EFFECT, "VEOG_lower": 300}.get(name, 0) for name in names]
    for onset in pd.read_csv(events_file, sep="\t").query("value in (221, 222)")["onset"]:
        microvolts[round(onset * rate) :][:rate] += np.outer(bump, heights)
    microvolts.tofile(f"{stem}eeg.fdt")
    header = {"nbchan": len(names), "pnts": len(microvolts), "trials": 1, "srate": float(rate), "xmin": 0.0}
    channels = np.rec.fromarrays([np.array(names, dtype=object)], names=["labels"])
    savemat(f"{stem}eeg.set", header | {"data": Path(f"{stem}eeg.fdt").name, "chanlocs": channels, "event": []})


def test_erp_core_gives_60_and_60_trials_and_the_planted_effect(reference_data, tmp_path):
    source, rng = reference_data / "eeg/erp-core-n400", np.random.default_rng(0)
    for file in filter(Path.is_file, source.rglob("*")):
        copy = tmp_path / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    for events_file in sorted(tmp_path.glob("sub-00[12]/eeg/*_events.tsv")):
        write_synthetic_signals(events_file, rng)
    cohort, summary = run_example("erp-core-n400.yaml", tmp_path)
    shutil.rmtree(tmp_path)

    assert count_trials(cohort).to_numpy().tolist() == [[f"sub-00{number}", 60, 60, 0] for number in (1, 2)]
    assert "EOG channels: HEOG_left, HEOG_right, VEOG_lower." in summary
    assert any("211 × 60, 212 × 60, 221 × 60, 222 × 60" in line for line in summary)
    erps = compute_erps(cohort, None)
    differences = erps.traces[:, 1] - erps.traces[:, 0]
    assert erps.times[differences.mean(axis=0).argmin()] == pytest.approx(LATENCY)
    np.testing.assert_allclose(differences.min(axis=1), EFFECT, atol=1)
    assert np.abs(np.delete(erps.difference, erps.plotted_indices, axis=0)).max() < abs(EFFECT) / 4
    assert np.isfinite(erps.positions).all()


def test_uci_keeps_its_trials_and_can_be_decoded(reference_data):
    cohort, summary = run_example("uci.yaml", reference_data / "eeg/uci/sub-*-epo.fif")
    assert "Events in epoch names: match × 183, nomatch × 186." in summary
    dropped = {trials.participant: trials.dropped for trials in cohort if trials.dropped}
    assert dropped == {"sub-03": [(32, "too many flat or bad channels")]}

    channels = find_common_channels(cohort)
    X = np.concatenate([extract_window(trials, channels, "whole", None) for trials in cohort])
    y = np.concatenate([trials.label for trials in cohort])
    owner = np.repeat(np.arange(10), [len(trials.label) for trials in cohort])
    assert X.shape == (368, 61, 50)
    scores = [
        roc_auc_score(y[test], ShrinkageLDA().fit(X[~test], y[~test]).decision_function(X[test]))
        for test in owner == np.arange(10)[:, None]
    ]
    assert np.mean(scores) > 0.70
