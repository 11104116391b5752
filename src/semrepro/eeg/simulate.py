"""A simulated participant of the experiment of Motomura et al., as unfiltered epochs.

A trial is background activity, alpha, a response to each of four phrases and, after an incongruent last phrase, a
centro-parietal negativity. docs/simulation.md gives the source of each constant.
"""

from collections.abc import Iterator, Sequence
from functools import cache

import mne
import numpy as np
import pandas as pd
from scipy import fft

from semrepro.eeg.cohort import SENTENCE_SECONDS, TERMINAL_WINDOW, TRIAL_COUNT, SimulationSettings
from semrepro.errors import InputError
from semrepro.seeds import derive_seed

CHANNELS = [
    *("Fp1", "Fp2", "F7", "F3", "Fz", "F4", "F8", "FC5", "FC1", "FC2", "FC6", "T7", "C3", "Cz", "C4", "T8"),
    *("CP5", "CP1", "CPz", "CP2", "CP6", "TP9", "TP10", "P7", "P3", "Pz", "P4", "P8", "O1", "Oz", "O2"),
]
N400_CHANNELS = ["Cz", "CPz", "Pz"]
RATE = 100.0
BASELINE_SECONDS = 0.2
TIMES = np.arange(-round(BASELINE_SECONDS * RATE), round(SENTENCE_SECONDS * RATE) + 1) / RATE
PHRASE_COUNT = 4

# Amplitudes in µV.
BACKGROUND_RMS, ELECTRODE_RMS, ALPHA_RMS = 9.0, 3.0, 3.0
N1_PEAK, P2_PEAK, PHRASE_N400_PEAK = -2.0, 2.0, -1.0

# Times in seconds. The width is the standard deviation of the grand average, 184 ms wide at half height.
N400_LATENCY, N400_WIDTH, N400_WINDOW = 0.504, 0.184 / 2.355, (0.4, 0.6)
PARTICIPANT_LATENCY_SD = TRIAL_LATENCY_SD = 0.03

GAIN_SD, EFFECT_GAIN_SD = 0.2, 0.3
CONGRUENT_CLOZE, INCONGRUENT_CLOZE = (0.2, 1.0), (0.0, 0.2)

# Patches of cortex, as directions from the head's centre (right, front, up); their sizes are in radians.
CENTRO_PARIETAL, FRONTO_CENTRAL, OCCIPITAL = (0.0, -0.3, 1.0), (0.0, 0.4, 1.0), (0.0, -1.0, 0.3)
PATCH_WIDTH, PATCH_SHIFT_SD = 0.5, 0.15
DIPOLE_COUNT = 300

BERG_PARAMETERS = {
    "mu": np.array([0.9448358897745127, 0.6677479203613091, -0.29201355327328793]),
    "lambda": np.array([0.4147420413559714, 2.07179143567222, -0.03086801439723077]),
}
"""One of MNE's fits to its four shells. The fit is ill-conditioned, so each BLAS would give another cohort."""


def simulate_participant(
    participant: str,
    seed: int,
    *,
    effect: float,
    trials: int = TRIAL_COUNT,
    varied_lengths: bool = False,
    graded: bool = False,
    power_effect: float = 0.0,
) -> mne.Epochs:
    """Average-referenced epochs from −0.2 to 4 s, with `terminal_onset`, `duration` (s) and `cloze` as metadata.

    `effect` is the cohort's mean negativity in µV at Cz, CPz and Pz, 400–600 ms after an incongruent last phrase; with
    `graded` it grows linearly as cloze probability falls. `power_effect` is the peak in µV of a theta burst of random
    phase in those trials. Neither changes a random draw, so cohorts of one seed differ only by these effects.
    """
    if trials < 2:
        raise InputError(f"A simulated participant needs at least 2 trials, one of each class, not {trials}.")
    rng = np.random.default_rng(derive_seed(seed, "simulate", participant))
    head = _HeadModel(rng)
    incongruent = rng.permutation(np.arange(trials) % 2 == 1)
    sentences = _draw_sentences(rng, incongruent, varied_lengths)
    onsets = sentences["terminal_onset"].to_numpy()
    congruent_mean, incongruent_mean = np.mean(CONGRUENT_CLOZE), np.mean(INCONGRUENT_CLOZE)
    surprise = (congruent_mean - sentences["cloze"].to_numpy()) / (congruent_mean - incongruent_mean)

    early, late = _draw_phrase_responses(rng, onsets)
    late += _draw_n400(rng, onsets) * effect * (surprise if graded else incongruent)[:, None]
    early += _draw_theta_bursts(rng, onsets) * power_effect * incongruent[:, None]
    sources = np.stack([early, late, _draw_alpha(rng, trials)], axis=1).astype(np.float32)
    microvolts = head.noise_mixing @ _draw_coloured_noise(rng, (trials, len(CHANNELS)), _get_frequencies() ** -0.5)
    microvolts += head.topographies @ sources

    event_id = {"congruent": 1, "incongruent": 2}
    events = np.column_stack([np.arange(1, trials + 1) * 2 * len(TIMES), np.zeros(trials, int), 1 + incongruent])
    volts = np.multiply(microvolts, head.gain * 1e-6, dtype=float)
    return mne.EpochsArray(volts, _create_info(), events, TIMES[0], event_id, metadata=sentences, verbose="error")


def simulate_cohort(
    settings: SimulationSettings, seed: int, participants: Sequence[str] = ()
) -> Iterator[tuple[str, mne.Epochs]]:
    """The name and epochs of each of `participants`, by default the whole cohort, one at a time."""
    arguments = settings.model_dump(exclude={"training", "test", "further"})
    return ((name, simulate_participant(name, seed, **arguments)) for name in participants or settings.participants)


@cache
def _create_info() -> mne.Info:
    info = mne.create_info(CHANNELS, RATE, "eeg")
    info["description"] = "Simulated by semrepro"
    return info.set_montage("easycap-M1")


@cache
def _compute_forward_model() -> tuple[np.ndarray, np.ndarray]:
    """Directions (dipoles, 3) over the upper part of a four-shell sphere, and the lead field (channels, dipoles, 3)."""
    height = np.linspace(-0.3, 1, DIPOLE_COUNT, endpoint=False)
    azimuth = np.arange(DIPOLE_COUNT) * np.pi * (3 - np.sqrt(5))  # the golden angle spaces them evenly
    ring = np.sqrt(1 - height**2)
    directions = np.column_stack([ring * np.cos(azimuth), ring * np.sin(azimuth), height])
    radius, centre, _ = mne.bem.fit_sphere_to_headshape(_create_info(), dig_kinds="eeg", units="m", verbose="error")
    sphere = mne.make_sphere_model(centre, radius, verbose="error")
    sphere.update(BERG_PARAMETERS)
    positions = {"rr": centre + 0.75 * radius * directions, "nn": directions}
    cortex = mne.setup_volume_source_space(pos=positions, verbose="error")
    forward = mne.make_forward_solution(_create_info(), None, cortex, sphere, meg=False, verbose="error")
    lead_field = forward["sol"]["data"].reshape(len(CHANNELS), DIPOLE_COUNT, 3)
    return directions, lead_field - lead_field.mean(axis=0)


class _HeadModel:
    """One participant's gain, source topographies (channels, 3) and noise mixing matrix (channels, channels)."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.gain = _draw_gain(rng, GAIN_SD)
        early, late, alpha = (_draw_topography(rng, centre) for centre in (FRONTO_CENTRAL, CENTRO_PARIETAL, OCCIPITAL))
        at_n400_channels = late[[CHANNELS.index(name) for name in N400_CHANNELS]].mean()
        columns = [early / early.max(), late / at_n400_channels, alpha / np.sqrt(np.mean(alpha**2))]
        self.topographies = np.column_stack(columns).astype(np.float32)

        _, lead_field = _compute_forward_model()
        weighted = (lead_field * rng.lognormal(0, 0.5, (DIPOLE_COUNT, 3))).reshape(len(CHANNELS), -1)
        covariance = weighted @ weighted.T
        covariance *= BACKGROUND_RMS**2 / covariance.diagonal().mean()
        covariance += np.diag((ELECTRODE_RMS * _draw_gain(rng, 0.3, len(CHANNELS))) ** 2)
        mixing = np.linalg.cholesky(covariance)
        self.noise_mixing = (mixing - mixing.mean(axis=0)).astype(np.float32)


def _draw_gain(rng: np.random.Generator, sd: float, size: int = 1) -> np.ndarray:
    """Log-normal factors with a mean of 1."""
    return rng.lognormal(-(sd**2) / 2, sd, size)


def _draw_topography(rng: np.random.Generator, centre: tuple[float, float, float]) -> np.ndarray:
    """The scalp map (channels,) of radial dipoles around `centre`, which is shifted at random."""
    directions, lead_field = _compute_forward_model()
    shifted = np.array(centre) / np.linalg.norm(centre) + rng.normal(0, PATCH_SHIFT_SD, 3)
    weights = np.exp((directions @ shifted / np.linalg.norm(shifted) - 1) / PATCH_WIDTH**2)
    return np.einsum("cdk,dk,d->c", lead_field, directions, weights)


def _draw_sentences(rng: np.random.Generator, incongruent: np.ndarray, varied_lengths: bool) -> pd.DataFrame:
    """Timing and cloze probability. Timing falls on samples and never depends on the class."""
    trials = len(incongruent)
    shortening = rng.integers(0, round(RATE) + 1, trials) * varied_lengths
    duration = round(SENTENCE_SECONDS * RATE) - shortening
    last_phrase = round(TERMINAL_WINDOW[1] * RATE) + rng.integers(5, 51, trials)
    cloze = np.where(incongruent, rng.uniform(*INCONGRUENT_CLOZE, trials), rng.uniform(*CONGRUENT_CLOZE, trials))
    return pd.DataFrame(
        {"terminal_onset": (duration - last_phrase) / RATE, "duration": duration / RATE, "cloze": cloze}
    )


def _compute_gaussians(centres: np.ndarray, width: float) -> np.ndarray:
    """Gaussians of height 1 over TIMES: (..., times)."""
    return np.exp(-0.5 * np.minimum(((TIMES - centres[..., None]) / width) ** 2, 60))


def _draw_phrase_responses(rng: np.random.Generator, terminal_onsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The N1–P2 and the small N400 that follow every phrase in both classes: each (trials, times)."""
    onsets = terminal_onsets[:, None] * np.linspace(0, 1, PHRASE_COUNT)
    onsets[:, 1:-1] += rng.uniform(-0.15, 0.15, (len(onsets), PHRASE_COUNT - 2))
    early = N1_PEAK * _compute_gaussians(onsets + 0.1, 0.025) + P2_PEAK * _compute_gaussians(onsets + 0.2, 0.04)
    return early.sum(axis=1), PHRASE_N400_PEAK * _compute_gaussians(onsets + N400_LATENCY, N400_WIDTH).sum(axis=1)


def _draw_n400(rng: np.random.Generator, onsets: np.ndarray) -> np.ndarray:
    """Negativities (trials, times) whose grand average has the public data's shape and a mean of −1 in N400_WINDOW."""
    latencies = N400_LATENCY + rng.normal(0, PARTICIPANT_LATENCY_SD) + rng.normal(0, TRIAL_LATENCY_SD, len(onsets))
    # Averaging over latencies widens and lowers a Gaussian, so single trials are narrower and higher.
    width = np.sqrt(N400_WIDTH**2 - PARTICIPANT_LATENCY_SD**2 - TRIAL_LATENCY_SD**2)
    window_mean = np.exp(-0.5 * ((np.linspace(*N400_WINDOW, 201) - N400_LATENCY) / N400_WIDTH) ** 2).mean()
    return (
        -_draw_gain(rng, EFFECT_GAIN_SD)
        * N400_WIDTH
        / width
        / window_mean
        * _compute_gaussians(onsets + latencies, width)
    )


def _draw_theta_bursts(rng: np.random.Generator, onsets: np.ndarray) -> np.ndarray:
    """Bursts at 5–7 Hz (trials, times) of random phase, which cancel in an average."""
    frequency, phase = rng.uniform(5, 7), rng.uniform(0, 2 * np.pi, (len(onsets), 1))
    return _compute_gaussians(onsets + 0.5, 0.15) * np.cos(2 * np.pi * frequency * TIMES + phase)


def _draw_alpha(rng: np.random.Generator, trials: int) -> np.ndarray:
    """A rhythm (trials, times) of varying amplitude around the participant's own frequency."""
    spectrum = np.exp(-0.5 * (_get_frequencies() - rng.uniform(9, 11)) ** 2)
    return ALPHA_RMS * _draw_gain(rng, 0.4) * _draw_coloured_noise(rng, (trials,), spectrum)


def _get_frequencies() -> np.ndarray:
    """The positive frequencies of a transform that is longer than an epoch, so that the noise is not periodic in it."""
    return fft.rfftfreq(512, 1 / RATE)[1:]


def _draw_coloured_noise(rng: np.random.Generator, shape: tuple[int, ...], amplitudes: np.ndarray) -> np.ndarray:
    """Gaussian noise (*shape, times) of variance 1, with these relative amplitudes at `_get_frequencies()`."""
    spectrum = rng.standard_normal((*shape, len(amplitudes) + 1, 2), dtype=np.float32).view(np.complex64)[..., 0]
    spectrum *= np.append(0, amplitudes / (2 * np.linalg.norm(amplitudes))).astype(np.float32)
    return fft.irfft(spectrum, norm="forward")[..., : len(TIMES)]
