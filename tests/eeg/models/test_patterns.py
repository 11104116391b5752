import numpy as np
import pytest

from semrepro.eeg.models.registry import LINEAR_DECODERS


@pytest.mark.parametrize("decoder", LINEAR_DECODERS)
def test_the_pattern_excludes_a_channel_that_only_cancels_noise(make_cohort, fit_model, decoder):
    """Channel 1 shares its noise with channel 0 and has no effect, so it has a large weight and no activation."""
    cohort = make_cohort(effect=2, trials=200, channels=2, offset=1)
    cohort.X[:] += 3 * np.random.default_rng(1).standard_normal(cohort.X[:, :1].shape)
    pattern = fit_model(decoder, cohort).compute_activation_pattern(cohort.X, cohort.groups)
    assert np.unravel_index(pattern.argmax(), pattern.shape) in [(0, 17), (0, 18), (0, 19)]
    source, other = pattern[:, 17:20].mean(axis=1)
    assert source == pytest.approx(1, abs=0.4)  # half of the effect, per SD of the log odds
    assert abs(other) < source / 3
