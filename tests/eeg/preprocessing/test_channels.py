import json
from dataclasses import replace

import numpy as np
import pytest

from semrepro.eeg.preprocessing.arrays import check_cohort, extract_window
from semrepro.eeg.preprocessing.settings import PreprocessingSettings
from semrepro.errors import InputError


@pytest.mark.parametrize("reject", [None, 200, 5000])
@pytest.mark.parametrize(("channel", "trial_count"), [("C4", 60), ("C4", 20), ("Fp1", 60), ("Fp1", 20)])
def test_a_noisy_channel_is_interpolated_whatever_reject_is(simulation, reject, channel, trial_count):
    simulation.get_channel(channel)[:trial_count] += simulation.rng.normal(0, 300, (trial_count, 101))
    trials = simulation.preprocess(reject=reject)
    assert (trials.bad_channels, trials.dropped) == ({channel: "noisy; interpolated"}, [])


def test_electrode_pops_are_found_in_data_that_was_average_referenced(simulation):
    simulation.get_channel("P3")[::3] += simulation.make_peaks(np.full(20, 900))
    simulation.data -= simulation.data.mean(axis=1, keepdims=True)
    assert simulation.preprocess(reject=None).bad_channels == {"P3": "noisy; interpolated"}


def test_a_noisy_channel_of_three_is_removed(simulation):
    simulation.get_channel("Cz")[:] *= 40
    trials = simulation.preprocess(["Fz", "Cz", "Pz"])
    assert (trials.channels, trials.bad_channels) == (["Fz", "Pz"], {"Cz": "noisy; removed"})


def test_blinks_in_every_trial_make_no_channel_bad(simulation):
    simulation.add_source(simulation.get_topography("Fpz"), simulation.make_peaks(simulation.rng.uniform(500, 900, 60)))
    trials = simulation.preprocess()
    assert (trials.bad_channels, trials.dropped) == ({}, [])


@pytest.mark.parametrize(("channel_count", "expected"), [(1, None), (15, None), (16, "average")])
def test_the_average_reference_needs_a_dense_montage(simulation, channel_count, expected):
    channels = simulation.CHANNELS[-channel_count:]
    trials = simulation.preprocess(channels)
    check_cohort([trials], None)
    assert trials.reference == trials.resolve_settings(PreprocessingSettings()).reference == expected
    data = extract_window(trials, channels, "whole", None)
    np.testing.assert_array_equal(data, simulation.preprocess(channels, reference=expected).data)
    assert data.std() > 1


def test_participants_on_both_sides_of_the_density_limit_are_refused(simulation):
    cohort = [replace(simulation.preprocess(simulation.CHANNELS[:count]), participant=str(count)) for count in (15, 16)]
    with pytest.raises(InputError, match="auto differs between"):
        check_cohort(cohort, None)


@pytest.mark.parametrize("reference", ["auto", ["T7", "T8"], ["Cz", "T8"]])
@pytest.mark.parametrize("is_stored", [False, True])
def test_the_online_reference_is_restored(simulation, reference, is_stored):
    expected = simulation.preprocess(reference=reference)
    simulation.data -= simulation.get_channel("Cz")[:, None].copy()
    channels = [name for name in simulation.CHANNELS if is_stored or name != "Cz"]
    trials = simulation.preprocess(channels, reference=reference, online_reference="Cz")
    assert (sorted(trials.channels), trials.bad_channels) == (sorted(expected.channels), {})
    np.testing.assert_allclose(extract_window(trials, expected.channels, "whole", None), expected.data, atol=1e-3)


def test_a_zero_channel_that_the_sidecar_declares_as_the_reference_is_kept(workspace):
    raw = workspace.make_raw(names=None).set_eeg_reference(["Cz"])
    path = workspace.write_bids(["onset trial_type", "2 congruent", "4 incongruent"], raw)
    assert workspace.preprocess_participant(reference="average").bad_channels == {"Cz": "flat; interpolated"}
    path.with_suffix(".json").write_text(json.dumps({"EEGReference": "Cz"}))
    trials = workspace.preprocess_participant(reference="average")
    assert (trials.bad_channels, workspace.get_peak_amplitudes(trials)) == ({}, [9, 18])


def test_without_re_referencing_the_online_reference_is_removed_and_not_interpolated(simulation):
    simulation.data -= simulation.get_channel("Cz")[:, None].copy()
    trials = simulation.preprocess(reference=None, online_reference="Cz")
    assert ("Cz" in trials.channels, trials.bad_channels) == (False, {"Cz": "online reference; removed"})
