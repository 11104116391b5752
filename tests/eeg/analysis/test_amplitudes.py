import mne
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from semrepro.eeg.analysis.amplitudes import make_empty_tables, measure_amplitudes, write_evoked
from semrepro.eeg.analysis.erp import compute_erps
from semrepro.eeg.analysis.output import write_tables
from semrepro.eeg.analysis.power import compute_effect_size, find_sample_size, make_power_table
from semrepro.eeg.analysis.settings import AnalysisSettings, ErpSettings
from semrepro.eeg.io.discovery import discover_recordings
from semrepro.eeg.preprocessing.pipeline import preprocess_recordings
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.eeg.report.analyses import format_amplitude_test
from semrepro.errors import InputError
from semrepro.io.frames import load_frame
from semrepro.stats.participants import compute_t_interval


def measure(cohort, **settings):
    return measure_amplitudes(compute_erps(cohort, None), cohort, ErpSettings(**settings))


def make_sample(effect_size, count):
    return effect_size + stats.zscore(np.arange(count), ddof=1)


def make_amplitudes(differences):
    return pd.DataFrame({"amplitude_uv": np.column_stack([0 * differences, differences]).ravel()})


def test_amplitudes_equal_those_of_the_evoked_files_and_the_test_is_paired(make_cohort, tmp_path):
    cohort = make_cohort(6)
    tables = measure(cohort, window=[0.32, 0.52])
    names = [trials.participant for trials in cohort]
    write_evoked(compute_erps(cohort, None), cohort, names, tmp_path / "evoked")
    evokeds = [
        mne.read_evokeds(tmp_path / f"evoked/{name}-ave.fif", verbose="error") for name in [*names, "grand-average"]
    ]
    *expected, grand = np.array(
        [[evoked.crop(0.32, 0.48).get_data(["Cz", "Pz"]).mean() * 1e6 for evoked in pair] for pair in evokeds]
    )
    np.testing.assert_allclose(tables["erp_amplitudes"]["amplitude_uv"], np.ravel(expected), atol=1e-5)
    np.testing.assert_allclose(grand, np.mean(expected, axis=0), atol=1e-5)
    assert [(evoked.comment, evoked.nave) for evoked in evokeds[0]] == [("congruent", 20), ("incongruent", 20)]
    test, peer = tables["erp_test"].iloc[0], stats.ttest_rel(*np.transpose(expected)[::-1])
    assert (test["channels"], test["t"], test["p"]) == (
        "Cz, Pz",
        pytest.approx(peer.statistic, 1e-4),
        pytest.approx(peer.pvalue, 1e-3),
    )


def test_the_apa_sentence():
    values = ["CPz", 0.3, 0.5, -2.0, -3.0, -1.0, -4.567, 11, 0.0008, -1.318, -2.09, -0.52]
    columns = ["channels", "start", "end", "difference_uv", "low", "high", "t", "df", "p", "dz", "dz_low", "dz_high"]
    assert format_amplitude_test(pd.Series(values, columns), np.array([[1, -2], [3, 2]]), ("related", "unrelated")) == (
        "The mean amplitude at CPz from 300 to 500 ms differed between unrelated (M = 0.00 µV, SD = 2.83) and related "
        "(M = 2.00 µV, SD = 1.41) trials, mean difference = −2.00 µV, 95% CI [−3.00, −1.00], t(11) = −4.57, p < .001, "
        "dz = −1.32, 95% CI [−2.09, −0.52]."
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"channels": "CP1"}, r"None of eeg.erp.channels \(CP1\)"),
        ({"window": [0.6, 1.2]}, "eeg.erp.window is 0.6 to 1.2 s"),
    ],
)
def test_a_measurement_outside_the_data_is_refused(make_cohort, settings, message):
    with pytest.raises(InputError, match=message):
        measure(make_cohort(), **settings)


def test_all_analyses_are_the_default_on_recordings_and_none_on_the_simulation():
    assert (len(AnalysisSettings().list_analyses(False)), AnalysisSettings().list_analyses(True)) == (6, [])
    assert AnalysisSettings(analyses=["power", "erp", "erp"]).list_analyses(True) == ["erp", "power"]


@pytest.mark.parametrize(("effect_size", "expected"), [(0.2, 199), (-0.5, 34), (0.8, 15), (0.01, None)])
def test_sample_sizes_equal_the_textbook_values(effect_size, expected):
    table = make_power_table(make_amplitudes(make_sample(effect_size, 20)), np.array([]), True)
    assert find_sample_size(table, "power") == expected
    assert (table["low"] <= table["power"]).all()
    assert (table["power"] <= table["high"]).all()


@pytest.mark.parametrize("effect_size", [0, -0.7, 3, 30])
def test_the_interval_of_the_effect_size_inverts_the_noncentral_t(effect_size):
    _, low, high = compute_effect_size(make_sample(effect_size, 16))
    assert stats.nct.cdf(4 * effect_size, 15, [4 * low, 4 * high]) == pytest.approx([0.975, 0.025], abs=1e-5)


def test_decoding_power_is_the_rate_at_which_the_interval_excludes_chance():
    table = make_power_table(make_amplitudes(np.array([])), 0.5 + 0.05 * make_sample(0.8, 20), True)
    samples = np.random.default_rng(0).normal(0.8, 1, (2000, 15))
    expected = np.mean([compute_t_interval(sample, cross_validated=True)[1] > 0 for sample in samples])
    assert table.set_index("participant_count")["power"][15] == pytest.approx(expected, abs=0.03)
    assert table["participant_count"].min() == 6
    below_chance = make_power_table(make_amplitudes(np.array([])), 0.5 + 0.05 * make_sample(-2, 20), True)
    assert below_chance["power"].max() < 0.025


def test_the_n400_of_erp_core(reference_data):
    settings = PreprocessingSettings(congruent="related", incongruent="unrelated")
    sources = discover_recordings(reference_data / "eeg/erp-core-n400-cpz")
    tables = measure([preprocess_recordings(name, source.recordings, settings) for name, source in sources.items()])
    test = tables["erp_test"].iloc[0]
    assert test["difference_uv"] == pytest.approx(-8.3, abs=0.3)
    power = make_power_table(tables["erp_amplitudes"], np.array([]), True).set_index("participant_count")["power"]
    assert power[5] == pytest.approx(stats.nct.sf(stats.t.ppf(0.975, 4), 4, abs(test["dz"]) * 5**0.5), abs=1e-4)


def test_a_skipped_amplitude_test_leaves_the_power_of_decoding(tmp_path):
    write_tables(make_empty_tables(), [tmp_path / "erp_amplitudes.csv"], tmp_path / "frames")
    table = make_power_table(load_frame(tmp_path / "frames/erp_amplitudes.npz"), np.array([0.6, 0.7, 0.65]), True)
    assert set(table["test"]) == {"decoding"}
