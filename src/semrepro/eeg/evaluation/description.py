"""How a run was made, as its statistics and its section of the report read it."""

from pydantic import BaseModel

from semrepro.eeg.evaluation.splits import Fold
from semrepro.eeg.settings import EegSettings


class RunDescription(BaseModel, frozen=True):
    """`settings.data` is resolved and has no path, so `simulated` replaces `settings.simulated`."""

    settings: EegSettings
    simulated: bool
    seed: int
    figure_participants: list[str]
    """The simulated test participants of the figure by participant, who count for no claim."""
    folds: list[Fold]
