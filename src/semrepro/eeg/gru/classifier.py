"""The model of Motomura et al. as a scikit-learn estimator."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_random_state, check_scalar

from semrepro.eeg.gru.architecture import Architecture
from semrepro.eeg.gru.cpu.training import Predictor
from semrepro.eeg.gru.schedule import SearchFold
from semrepro.eeg.gru.settings import Hyperparameters, TrainingSettings
from semrepro.eeg.gru.training import train_grid
from semrepro.eeg.gru.trials import Scaling, TrialSet
from semrepro.eeg.models.base import TrialClassifier
from semrepro.errors import InputError

MAX_HIDDEN = 512
MAX_AUGMENTATION = 1000


class AttentionGRUClassifier(TrialClassifier):
    """A bidirectional GRU that classifies single trials into two classes (Motomura, Tanaka & Nakamura).

    With attention, eₜ = hₜ·w, α = softmax(e) and v = Σ αₜhₜ feed a softmax classifier; without it, the two final
    states do. Each channel is standardised on the training trials. Adam minimises cross-entropy + l2 · Σ weights².

    X is (trials, channels, times) in any unit, or MNE Epochs, of which the good EEG and MEG channels are read by name.
    A short trial ends in NaN, which is masked.

    Args:
        hidden: Units in each direction.
        attention: Pool over time by attention.
        augmentation: Noisy copies of each trial; 0 trains on the trials as they are.
        l2: Weight of the penalty. Biases are exempt.
        epochs: Passes over the augmented set. It may be a fraction.
        batch_size: Trials per step.
        random_state: Seeds the initial weights, the order of batches and the noise.
        noise: SD of the noise, in SDs of each channel.
        learning_rate: Adam's step size.
        device: Where to train: cpu, cuda, or auto, which takes a GPU if there is one and it is faster.
    """

    def __init__(
        self,
        hidden: int = 10,
        attention: bool = True,
        augmentation: int = 5,
        l2: float = 0.0,
        epochs: float = 3,
        batch_size: int = 32,
        random_state: Any = 0,
        noise: float = 0.5,
        learning_rate: float = 0.003,
        device: str = "cpu",
    ) -> None:
        self.hidden = hidden
        self.attention = attention
        self.augmentation = augmentation
        self.l2 = l2
        self.epochs = epochs
        self.batch_size = batch_size
        self.random_state = random_state
        self.noise = noise
        self.learning_rate = learning_rate
        self.device = device

    def _check_parameters(self) -> None:
        check_scalar(self.hidden, "hidden", Integral, min_val=1, max_val=MAX_HIDDEN)
        check_scalar(self.augmentation, "augmentation", Integral, min_val=0, max_val=MAX_AUGMENTATION)
        check_scalar(self.batch_size, "batch_size", Integral, min_val=1)
        for name in ("l2", "noise"):
            check_scalar(getattr(self, name), name, Real, min_val=0)
        for name in ("epochs", "learning_rate"):
            check_scalar(getattr(self, name), name, Real, min_val=0, include_boundaries="neither")

    def _make_architecture(self) -> Architecture:
        return Architecture(len(self.scaling_.mean), int(self.hidden), bool(self.attention))

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Train for every epoch. Without `y`, Epochs give their event codes. `groups` is not used."""
        self._check_parameters()
        X, lengths, labels = self._validate_training_data(X, y)
        seed = self.random_state
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31))
        fold = SearchFold(np.arange(len(X)), np.arange(0), seed)
        point = Hyperparameters(int(self.hidden), int(self.augmentation), self.l2)
        settings = TrainingSettings(
            bool(self.attention), int(self.batch_size), self.noise, self.learning_rate, self.device
        )
        (checkpoint,) = train_grid(TrialSet(X, lengths), labels, [fold], [point], settings, [self.epochs])
        self.scaling_, self.n_steps_ = checkpoint.group.scaling, checkpoint.step_count
        self.architecture_, self.parameters_ = self._make_architecture(), checkpoint.parameters
        return self

    def _run_forward(self, X: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        predictor = Predictor(self.architecture_, 1, TrialSet(X, lengths), np.arange(len(X)), self.scaling_)
        (log_odds,), (attention,) = predictor.predict(self.parameters_[None])
        return log_odds, np.pad(attention, [(0, 0), (0, X.shape[2] - attention.shape[1])])

    def _compute_decision(self, X: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return self._run_forward(X, lengths)[0]

    def attention_weights(self, X: Any) -> np.ndarray:
        """α (trials, times). Each row sums to 1, and is 0 in padding."""
        if not self.attention:
            raise InputError("This model has no attention. Fit one with attention=True.")
        return self._apply_to_trials(lambda X, lengths: self._run_forward(X, lengths)[1], X)

    def get_state(self) -> dict[str, np.ndarray]:
        """The fitted state, as numeric arrays. The weights load into `torch_model.AttentionGRU` by these names."""
        return self.architecture_.split_parameters(self.parameters_) | vars(self.scaling_)

    def set_state(self, state: dict[str, np.ndarray]) -> Self:
        """Restore the result of `get_state` into an estimator with the same parameters."""
        self.scaling_ = Scaling(state["mean"], state["deviation"])
        self.architecture_ = self._make_architecture()
        self.parameters_ = self.architecture_.join_parameters(dict(state))
        return self
