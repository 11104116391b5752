"""EEGNet-8,2 (Lawhern et al., 2018), the standard convolutional decoder of EEG."""

from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from semrepro.eeg.models.base import Decoder

TEMPORAL_FILTER_COUNT, DEPTH = 8, 2
KERNEL_SECONDS, POOLED_RATES = 0.5, (32, 4)
"""At 128 Hz these give the published kernels of 64 and 16 samples, and pooling by 4 and 8."""
DROPOUT = 0.25
"""The published value for classification across participants."""
SPATIAL_MAX_NORM, CLASSIFIER_MAX_NORM = 1.0, 0.25
BATCH_SIZE, MIN_STEP_COUNT, MIN_EPOCH_COUNT = 64, 900, 15


class EEGNetModule(nn.Module):
    """From trials (trials, channels, times) to the logits (trials, 2). The attributes' names are saved identifiers.

    The published first block filters every channel in time, normalises, mixes the channels and normalises again. Both
    filters are linear and the second normalisation cancels the first, so mixing first computes the same function while
    filtering 16 signals per trial in place of 8 per channel.
    """

    def __init__(self, channel_count: int, sample_count: int, rate: float) -> None:
        super().__init__()
        map_count = TEMPORAL_FILTER_COUNT * DEPTH
        self.first_pool = min(max(1, round(rate / POOLED_RATES[0])), sample_count)
        pooled_rate, pooled_count = rate / self.first_pool, sample_count // self.first_pool
        self.second_pool = min(max(1, round(pooled_rate / POOLED_RATES[1])), pooled_count)

        self.spatial = _make_weights(map_count, channel_count)
        self.temporal = _make_weights(TEMPORAL_FILTER_COUNT, max(1, round(KERNEL_SECONDS * rate)))
        self.first_norm = nn.BatchNorm1d(map_count, eps=1e-3)
        self.depthwise = _make_weights(map_count, max(1, round(KERNEL_SECONDS * pooled_rate)))
        self.pointwise = _make_weights(map_count, map_count)
        self.second_norm = nn.BatchNorm1d(map_count, eps=1e-3)
        self.classifier = _make_weights(2, map_count * (pooled_count // self.second_pool))
        self.classifier_bias = nn.Parameter(torch.zeros(2))

    def forward(self, X: torch.Tensor) -> torch.Tensor:
        maps = _convolve_depthwise(self.spatial @ X, self.temporal.repeat_interleave(DEPTH, dim=0))
        maps = self._activate_and_pool(self.first_norm(maps), self.first_pool)
        maps = self.pointwise @ _convolve_depthwise(maps, self.depthwise)
        maps = self._activate_and_pool(self.second_norm(maps), self.second_pool)
        return functional.linear(maps.flatten(1), self.classifier, self.classifier_bias)

    @torch.no_grad()
    def constrain_norms(self) -> None:
        """Limit the norm of each spatial filter, and of each class's weights."""
        self.spatial.renorm_(2, 0, SPATIAL_MAX_NORM)
        self.classifier.renorm_(2, 0, CLASSIFIER_MAX_NORM)

    def _activate_and_pool(self, maps: torch.Tensor, pool: int) -> torch.Tensor:
        return functional.dropout(functional.avg_pool1d(functional.elu(maps), pool), DROPOUT, self.training)


class EEGNet(Decoder):
    """Trained on the CPU by Adam with batches of 64 trials, which are divided by the training trials' overall SD.

    `step_count=None` trains for 900 steps or 15 epochs, whichever is more.
    """

    state_attributes: ClassVar = {"scale": "scale_"}

    def __init__(
        self, rate: float = 50.0, random_state: int = 0, step_count: int | None = None, learning_rate: float = 0.001
    ) -> None:
        super().__init__(rate, random_state)
        self.step_count = step_count
        self.learning_rate = learning_rate

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {key: tensor.numpy() for key, tensor in self.module_.state_dict().items()}

    def set_state(self, state: dict[str, Any]) -> Self:
        super().set_state(state)
        self.module_ = self._make_module().eval()
        self.module_.load_state_dict({key: torch.tensor(state[key]) for key in self.module_.state_dict()})
        return self

    def _make_module(self) -> EEGNetModule:
        return EEGNetModule(self.input_spec_.channel_count, self.sample_count_, self._rate)

    def _fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        self.scale_ = float(X.std()) or 1.0
        batch_size, labels = min(BATCH_SIZE, len(y)), torch.from_numpy(y)
        step_count = self.step_count or max(MIN_STEP_COUNT, MIN_EPOCH_COUNT * len(y) // batch_size)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.random_state)
            self.module_ = self._make_module()
            optimizer = torch.optim.Adam(self.module_.parameters(), self.learning_rate, fused=True)
            order = torch.cat([torch.randperm(len(y)) for _ in range(step_count * batch_size // len(y) + 1)])
            for batch in order.split(batch_size)[:step_count]:
                optimizer.zero_grad()
                functional.cross_entropy(self._compute_logits(X[batch.numpy()]), labels[batch]).backward()
                optimizer.step()
                self.module_.constrain_norms()
        self.module_.eval()

    @torch.no_grad()
    def _compute_log_odds(self, X: np.ndarray) -> np.ndarray:
        return self._compute_logits(X).diff()[:, 0].numpy()

    def _compute_logits(self, X: np.ndarray) -> torch.Tensor:
        return self.module_(torch.from_numpy(X) / self.scale_)


def _make_weights(row_count: int, column_count: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(row_count, column_count)))


def _convolve_depthwise(maps: torch.Tensor, kernels: torch.Tensor) -> torch.Tensor:
    """Each of `maps` (trials, maps, times) filtered by its row of `kernels`, zero-padded to keep its length."""
    padded = functional.pad(maps, ((kernels.shape[1] - 1) // 2, kernels.shape[1] // 2))
    return functional.conv1d(padded, kernels[:, None], groups=len(kernels))
