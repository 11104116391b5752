"""The network's parameters: one float32 vector, in the order and with the names of `torch.nn.GRU`."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Architecture:
    """A one-layer bidirectional GRU, optional attention over time, and a softmax over two classes."""

    channel_count: int
    hidden: int
    attention: bool

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        gate_count = 3 * self.hidden
        direction_shapes = {
            "weight_ih": (gate_count, self.channel_count),
            "weight_hh": (gate_count, self.hidden),
            "bias_ih": (gate_count,),
            "bias_hh": (gate_count,),
        }
        shapes = {
            f"gru.{name}_l0{suffix}": shape for suffix in ("", "_reverse") for name, shape in direction_shapes.items()
        }
        if self.attention:
            shapes["attention.weight"] = (1, 2 * self.hidden)
        return shapes | {"classifier.weight": (2, 2 * self.hidden), "classifier.bias": (2,)}

    @property
    def multiply_add_count(self) -> int:
        """The matrix products' multiply-adds for one time of one trial, in the forward and backward passes."""
        return 2 * 3 * self.hidden * (2 * self.channel_count + 3 * self.hidden)

    def split_parameters(self, vector: np.ndarray) -> dict[str, np.ndarray]:
        """Views of a vector with a value for each parameter."""
        ends = np.cumsum([math.prod(shape) for shape in self.shapes.values()])
        parts = zip(self.shapes.items(), np.split(vector, ends[:-1]), strict=True)
        return {name: part.reshape(shape) for (name, shape), part in parts}

    def join_parameters(self, parts: dict[str, Any], dtype: type = np.float32) -> np.ndarray:
        return np.concatenate(
            [np.broadcast_to(parts[name], shape).ravel() for name, shape in self.shapes.items()]
        ).astype(dtype)

    def initialize_parameters(self, seed: int) -> np.ndarray:
        """Uniform in ±1/√hidden for the GRU and ±1/√inputs for the linear layers, as in torch."""
        generator = np.random.default_rng([seed, 0])
        return self.join_parameters(
            {
                name: generator.uniform(-1, 1, shape) / math.sqrt(self.hidden * (1 if name.startswith("gru") else 2))
                for name, shape in self.shapes.items()
            }
        )

    def compute_decay(self, l2: float) -> np.ndarray:
        """The gradient of the penalty l2 · Σw², over each parameter. Biases are not penalised."""
        return self.join_parameters({name: 0 if "bias" in name else 2 * l2 for name in self.shapes})
