"""A group of networks, and the steps of an experiment on them."""

import copy
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from semrepro.arguments import check_choice, check_integer, check_number, check_seed, validate_settings
from semrepro.errors import InputError
from semrepro.perirhinal import limits
from semrepro.perirhinal.dataset import VALUE_COUNT, validate_interferers, validate_objects, validate_pairs
from semrepro.perirhinal.grid import Grid
from semrepro.perirhinal.layer import Layer, compute_readouts
from semrepro.perirhinal.settings import ENCODING_RATE, ModelSettings, Readout
from semrepro.seeds import derive_seed

DEFAULTS = ModelSettings()


class RecognitionModel:
    """`networks` pretrained networks of one group, which take every step together.

    `lesion_fraction` is the share of perirhinal units removed. 0 gives the intact group of `recognition` with this
    `seed`, and 1 its lesioned group, which are separate networks. A partial lesion is made in the intact networks.
    With `conjunctions=False`, the perirhinal layer is four grids of single features. The other keywords are the
    config's settings. Objects are arrays (objects, 8) with values from 0 to 1.
    """

    def __init__(
        self,
        networks: int = 6,
        seed: int = 0,
        lesion_fraction: float = 0.0,
        *,
        grid_size: int = DEFAULTS.grid_size,
        encoding_cycles: int = DEFAULTS.encoding_cycles,
        width: float = DEFAULTS.width,
        interference_rate: float = DEFAULTS.interference_rate,
        levels: int = DEFAULTS.levels,
        readout: Readout = "mean",
        conjunctions: bool = True,
    ) -> None:
        check_integer("networks", networks, 1, limits.MAX_NETWORK_COUNT)
        check_seed(seed)
        check_number("lesion_fraction", lesion_fraction, 0, 1)
        check_choice("readout", readout, get_args(Readout))
        if not isinstance(conjunctions, bool | np.bool):
            raise InputError(f"conjunctions must be True or False, not {conjunctions!r}.")
        self.settings = validate_settings(
            ModelSettings,
            grid_size=grid_size,
            encoding_cycles=encoding_cycles,
            width=width,
            interference_rate=interference_rate,
            levels=levels,
        )
        self.networks, self.lesion_fraction, self.readout = networks, float(lesion_fraction), readout
        self.layers: list[Layer] = []
        for network in range(networks):
            network_seed = derive_seed(seed, "lesioned" if lesion_fraction == 1 else "intact", network)
            self.layers.append(Layer(network, network_seed, "caudal", self.settings))
            if lesion_fraction < 1:
                self.layers.append(
                    Layer(network, network_seed, "perirhinal", self.settings, conjunctions, lesion_fraction)
                )
        self._draw_count = 0
        self._interferers: dict[int, np.ndarray] = {}

    @property
    def group(self) -> str:
        """The group's name in result tables."""
        return {0.0: "intact", 1.0: "lesioned"}.get(self.lesion_fraction, f"lesion {self.lesion_fraction}")

    @cached_property
    def _grids(self) -> list[list[Grid]]:
        plane_count = sum(VALUE_COUNT + len(layer.input_slices) for layer in self.layers)
        if (size := 4 * plane_count * self.settings.grid_size**2) > limits.MAX_WEIGHT_BYTES:
            raise InputError(
                f"The weights would take {size / 1e9:.0f} GB, and the limit is {limits.MAX_WEIGHT_BYTES / 1e9:.0f} GB. "
                "Lower networks or grid_size, and repeat the experiment with several seeds."
            )
        return [layer.pretrain_grids() for layer in self.layers]

    def copy(self) -> Self:
        """An independent model with the current weights, for example to start every trial from the same state."""
        clone = copy.copy(self)
        clone._grids = [[grid.copy() for grid in grids] for grids in self._grids]
        return clone

    def encode(self, objects: ArrayLike) -> Self:
        """Train every grid on each object in turn, for `encoding_cycles` cycles at η = 0.35."""
        for grid, inputs in self.iterate_grids(validate_objects("objects", objects)):
            grid.train(inputs, ENCODING_RATE, self.settings.width, self.settings.encoding_cycles)
        return self

    def present_interference(self, objects: ArrayLike | int, *, stream: str = "list") -> Self:
        """Train every grid on each object in turn, for one cycle at η = `interference_rate`.

        An integer is a count of random objects. Each network draws its own, from its seed, the name `stream` and the
        number of its earlier draws. The workflow names the stream after the condition.
        """
        networks = {layer.network: layer for layer in self.layers}
        if isinstance(objects, int | float | np.number):
            check_integer("The count of objects", objects, 0, limits.MAX_INTERFERER_COUNT)
            self._interferers = {
                network: layer.draw_objects(int(objects), stream, self._draw_count)
                for network, layer in networks.items()
                if objects
            }
            self._draw_count += 1
        else:
            values = validate_interferers("objects", objects)
            self._interferers = dict.fromkeys(networks, values) if len(values) else {}
        if not self._interferers:
            return self
        rate, width = self.settings.interference_rate, self.settings.width
        for layer, grids in zip(self.layers, self._grids, strict=True):
            for grid, part in zip(grids, layer.input_slices, strict=True):
                grid.train(self._interferers[layer.network][:, part], rate, width)
        return self

    def get_interferers(self, network: int = 0) -> np.ndarray:
        """(objects, 8): what one network saw in the latest `present_interference`."""
        check_integer("network", network, 0, self.networks - 1)
        return self._interferers.get(network, np.empty((0, VALUE_COUNT))).copy()

    def compute_selectivity(self, objects: ArrayLike) -> pd.DataFrame:
        """`network, layer, object, selectivity`, where `object` is the row of `objects`. Testing changes no weight."""
        values = self.compute_selectivity_array(objects)
        rows = [
            (layer.network, layer.name, index, selectivity)
            for layer, selectivities in zip(self.layers, values, strict=True)
            for index, selectivity in enumerate(selectivities)
        ]
        return pd.DataFrame(rows, columns=["network", "layer", "object", "selectivity"])

    def compute_discrimination(self, samples: ArrayLike, novels: ArrayLike) -> pd.DataFrame:
        """`network, d`: d = (f − n) / (f + n) from the selectivities for each sample and novel object, averaged."""
        return pd.DataFrame({"network": range(self.networks), "d": self._score_pairs(samples, novels).mean(axis=1)})

    def compute_choice_probability(
        self, samples: ArrayLike, novels: ArrayLike, sensitivity: float = 1.0
    ) -> pd.DataFrame:
        """`network, probability` of choosing the novel object in delayed non-matching to sample, averaged over pairs.

        This is Luce's choice rule, p = f^γ / (f^γ + n^γ) = (1 + tanh(γ · artanh d)) / 2, with γ = `sensitivity`.
        """
        check_number("sensitivity", sensitivity, 0, limits.MAX_SENSITIVITY)
        probabilities = (1 + np.tanh(sensitivity * np.arctanh(self._score_pairs(samples, novels)))) / 2
        return pd.DataFrame({"network": range(self.networks), "probability": probabilities.mean(axis=1)})

    def compute_activations(self, objects: ArrayLike) -> np.ndarray:
        """(networks, grids, objects, size, size): each unit's activation. The perirhinal grid is the last."""
        values = validate_objects("objects", objects)
        activations = np.array(
            [list(map(grid.compute_activation, inputs)) for grid, inputs in self.iterate_grids(values)]
        )
        return activations.reshape(self.networks, -1, *activations.shape[1:])

    def _score_pairs(self, samples: ArrayLike, novels: ArrayLike) -> np.ndarray:
        """(networks, pairs) of d."""
        familiar, novel = (
            self.compute_selectivity_array(objects).reshape(self.networks, -1, len(objects)).swapaxes(0, 1)
            for objects in validate_pairs(samples, novels)
        )
        return compute_readouts(familiar, novel, self.lesion_fraction)[self.readout]

    def compute_selectivity_array(self, objects: ArrayLike) -> np.ndarray:
        """(layers, objects): the mean selectivity of each layer's grids, in the order of `self.layers`."""
        values = (grid.compute_selectivity(x) for grid, x in self.iterate_grids(validate_objects("objects", objects)))
        return np.array([sum(islice(values, len(grids))) / len(grids) for grids in self._grids])

    def iterate_grids(self, objects: np.ndarray) -> Iterator[tuple[Grid, np.ndarray]]:
        """Every grid, with the values of `objects` that it receives."""
        for layer, grids in zip(self.layers, self._grids, strict=True):
            yield from zip(grids, (objects[:, part] for part in layer.input_slices), strict=True)

    def select_layers(self, layers: list[Layer]) -> Self:
        """A newly pretrained model of some of `self.layers`. Layers do not interact, so they can be simulated apart."""
        clone = copy.copy(self)
        clone.layers, clone._draw_count, clone._interferers = layers, 0, {}
        clone._grids = [layer.pretrain_grids() for layer in layers]
        return clone
