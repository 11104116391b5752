"""The design of the simulated cohort, apart from the simulator so that parsing the workflow imports no numpy."""

from typing import Annotated

from pydantic import Field

from semrepro.config.base import Settings

TRIAL_COUNT = 80
"""Sentences per participant, half of them incongruent (Motomura et al.)."""

CHANNEL_COUNT = 31
"""Electrodes (Motomura et al.)."""

SENTENCE_SECONDS = 4.0
"""The duration of a sentence (Motomura et al.)."""

TRAIN_PARTICIPANTS, DEVELOP_PARTICIPANTS, TEST_PARTICIPANTS = 11, 2, 4
"""The split of Motomura et al."""

RECORDED_PARTICIPANTS = 19
"""The participants whom Motomura et al. recorded, of whom they used 17."""

TERMINAL_WINDOW = (0.0, 1.0)
"""Seconds from the onset of the last phrase. It always lies inside the sentence."""

PUBLIC_EFFECT = 2.0
"""µV: the sentence N400 at Cz, CPz and Pz over 400–600 ms in A. Newman's 26 participants."""

DEFAULT_EFFECT = 8.0
"""µV: a calibration by benchmarks/eeg_calibration.py, so that the GRU with attention is above chance."""

Microvolts = Annotated[float, Field(ge=0, le=1000)]


class SimulationSettings(Settings):
    """The simulated cohort, which is used when `eeg.data.path` is null."""

    effect: Microvolts = DEFAULT_EFFECT
    """Size of the simulated negativity after an incongruent phrase, in µV."""
    training: int = Field(default=TRAIN_PARTICIPANTS + DEVELOP_PARTICIPANTS, ge=2, le=500)
    """Training participants: the 11 train and 2 develop of Motomura et al., whose cross-validation pools them."""
    test: int = Field(default=TEST_PARTICIPANTS, ge=1, le=500)
    """Test participants in the figure of accuracy by participant, as in Motomura et al."""
    further: int = Field(default=20, ge=1, le=500)
    """Further test participants, on whom the claims are decided."""
    trials: int = Field(default=TRIAL_COUNT, ge=8, le=2000, multiple_of=2)
    """Sentences per participant, half of them incongruent."""
    varied_lengths: bool = False
    """Give the sentences different lengths."""
    graded: bool = False
    """Make the effect follow each sentence's cloze probability, and regress on it."""
    power_effect: Microvolts = 0
    """Peak in µV of a theta burst of random phase in incongruent trials, for the `time_frequency` model to find."""

    @property
    def participants(self) -> list[str]:
        """The names of the training, the test and the further participants, in that order."""
        return [f"sub-{number:02}" for number in range(1, self.training + self.test + self.further + 1)]
