"""The network on `torch.nn.GRU`: it loads a classifier's weights, and is the reference for both backends' tests."""

import numpy as np
import torch
from torch import nn

from semrepro.eeg.gru.architecture import Architecture
from semrepro.eeg.gru.cpu.batches import Batch


class AttentionGRU(nn.Module):
    """eₜ = hₜ·w, α = softmax(e), v = Σ αₜhₜ, then a linear layer. Without attention, v is the two last states."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.gru = nn.GRU(architecture.channel_count, architecture.hidden, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(2 * architecture.hidden, 1, bias=False) if architecture.attention else None
        self.classifier = nn.Linear(2 * architecture.hidden, 2)

    def forward(self, x: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        """Logits (trials, 2) from x (trials, times, channels). `mask` (trials, times) is false in padding."""
        if mask is None:
            states, last = self.gru(x)
        else:
            packed = nn.utils.rnn.pack_padded_sequence(x, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
            packed, last = self.gru(packed)
            states, _ = nn.utils.rnn.pad_packed_sequence(packed, batch_first=True, total_length=x.shape[1])
        if self.attention is None:
            return self.classifier(torch.cat(tuple(last), dim=1))
        scores = self.attention(states)
        if mask is not None:
            scores = scores.masked_fill(~mask[..., None], -torch.inf)
        return self.classifier((scores.softmax(dim=1) * states).sum(dim=1))


class TorchGradients:
    """What `Workspace.compute_gradients` computes, on a device of torch's."""

    def __init__(self, architecture: Architecture, batch: Batch, device: str = "cuda") -> None:
        self._batch, self._device = batch, device
        with torch.random.fork_rng(devices=[]):  # building a module draws from the caller's random numbers
            self.model = AttentionGRU(architecture).to(device)

    def _get_trials(self) -> np.ndarray:
        blocks = self._batch.blocks[:, : self._batch.time_count, : self.model.gru.input_size + 1]
        return np.concatenate(list(blocks.transpose(0, 3, 1, 2)))[: self._batch.trial_count]

    def compute_gradients(self, parameters: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return np.stack([self._compute_gradient(vector, labels) for vector in parameters])

    def _compute_gradient(self, parameters: np.ndarray, labels: np.ndarray) -> np.ndarray:
        tensors = list(self.model.parameters())
        with torch.no_grad():
            values = torch.from_numpy(parameters).to(self._device).split([tensor.numel() for tensor in tensors])
            for tensor, value in zip(tensors, values, strict=True):
                tensor.copy_(value.view_as(tensor))  # in place, to keep cuDNN's single block of weights
        trials = torch.from_numpy(self._get_trials()).to(self._device)
        present = trials[..., -1] > 0
        # cuDNN rounds to TF32 by default, which put these gradients out by up to 9%.
        with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            logits = self.model(trials[..., :-1], None if present.all() else present)
            loss = nn.functional.cross_entropy(logits, torch.from_numpy(labels).long().to(self._device))
            parts = torch.autograd.grad(loss, tensors)
        return torch.cat([part.reshape(-1) for part in parts]).cpu().numpy()
