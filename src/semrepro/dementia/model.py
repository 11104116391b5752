"""The model of Jarvis et al. (2023), step by step, and one condition of the study as a function."""

import copy
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import batched
from typing import Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from semrepro.arguments import MAX_SEED, check_choice, check_integer, check_number, check_seed, validate_settings
from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.hierarchy import tree
from semrepro.dementia.hyperparameters import check_stability, resolve_hyperparameters
from semrepro.dementia.limits import MAX_EPOCHS, MAX_SEED_COUNT
from semrepro.dementia.naming import ERROR_TYPES, Namer
from semrepro.dementia.network import BATCH_SIZE, Networks, draw_initial_weights, make_networks, split_seeds
from semrepro.dementia.norms import convert_matrix, read_norms
from semrepro.dementia.readout import Readout
from semrepro.dementia.settings import Activation, Deletion, Frequency, NetworkSettings
from semrepro.dementia.tables import make_error_table, make_long_table
from semrepro.dementia.theory import compute_minimum_errors, compute_total_errors
from semrepro.errors import InputError

CONVERGENCE_TOLERANCE = 1.0
"""Percentage points of total error."""
DIVERGENCE_THRESHOLD = 1000.0
"""Total error in percent."""

type Features = FeatureDataset | pd.DataFrame | ArrayLike | str | os.PathLike[str] | None
type ItemWeights = ArrayLike | Mapping[str, float] | None

_get_namer = lru_cache(maxsize=1)(Namer)


class DementiaModel:
    """Two-layer networks, one per seed, that map one-hot items to features: ŷ = W² φ(W¹x + b).

    `train`, `delete_neurons` and `relearn` change the model in place and return it; `copy` branches an experiment.
    A seed's result does not depend on which other seeds the model holds. `items` and `features` label the axes of the
    returned arrays, in the order of the input.

    Parameters
    ----------
    features
        None for the paper's tree; an (items, features) array; a table of norms, as a path or a DataFrame; or
        the result of `hierarchy.tree` or `norms.read_norms`. A cell of at least `threshold` has the feature.
    activation
        "linear" or "relu".
    seeds
        The number of networks, or their indices. `seed` and its index determine a network's initial weights.

    The other parameters are the `dementia` settings of the same names, and None selects the default for the data.
    """

    def __init__(
        self,
        features: Features = None,
        activation: Activation = "linear",
        hidden: int | None = None,
        seeds: int | Iterable[int] = 100,
        *,
        seed: int = 0,
        threshold: float = 1,
        rate: float | None = None,
        epochs: int | None = None,
        initial_scale: float = 0.001,
        relu_leak: float = 0.0,
        relu_bias: bool = False,
    ) -> None:
        check_choice("activation", activation, get_args(Activation))
        check_seed(seed)
        settings = validate_settings(
            NetworkSettings,
            hidden=hidden,
            rate=rate,
            epochs=epochs,
            initial_scale=initial_scale,
            relu_leak=relu_leak,
            relu_bias=relu_bias,
        )
        self.seeds, self.seed = _list_seeds(seeds), seed
        self.dataset = _resolve_dataset(features, threshold)
        # The dataset sorts its features by level. Results are returned in the order of the input.
        self._feature_order = np.argsort(self.dataset.column_indices or range(len(self.dataset.features)))
        self.items, self.features = list(self.dataset.items), [self.dataset.features[i] for i in self._feature_order]
        self.hyperparameters = resolve_hyperparameters(self.dataset, activation, settings)
        self.neurons_left = self.hyperparameters.hidden
        self.namer = _get_namer(self.dataset, self.neurons_left)
        self._batches = [
            make_networks(
                self.dataset,
                self.hyperparameters,
                *draw_initial_weights(self.dataset, self.hyperparameters, batch, seed),
            )
            for batch in split_seeds(self.dataset, self.neurons_left, self.seeds)
        ]

    def copy(self) -> Self:
        """An independent model in the same state."""
        return copy.copy(self)  # the batches are immutable

    def train(self) -> Self:
        """Train on all items for `epochs` epochs. Raises InputError if the networks diverge or do not converge."""
        if self.neurons_left:
            self._batches = [self._train_to_convergence(networks) for networks in self._batches]
        return self

    def delete_neurons(self, count: int = 1, deletion: Deletion = "random") -> Self:
        """Delete `count` hidden neurons of each network: random ones, or those that contribute most or least."""
        check_integer("count", count, 0, self.neurons_left)
        check_choice("deletion", deletion, get_args(Deletion))
        for _ in range(count):
            self._batches = [networks.delete_neuron(_select_neurons(networks, deletion)) for networks in self._batches]
        self.neurons_left -= count
        return self

    def relearn(self, epochs: int = 200, item_weights: ItemWeights = None) -> Self:
        """Run `epochs` steps of full-batch gradient descent on ½ Σᵢ wᵢ ‖yᵢ − ŷᵢ‖².

        `item_weights` holds each wᵢ, in the order of `items` or by item name. An omitted item has weight 1.
        """
        check_integer("epochs", epochs, 0, MAX_EPOCHS)
        weights = self._resolve_item_weights(item_weights)
        if epochs and self.neurons_left:
            check_stability(self.dataset, self.hyperparameters.rate, weights)
            self._batches = [self._check_divergence(networks.train(epochs, weights)) for networks in self._batches]
        return self

    def iterate_atrophy(
        self,
        relearn_epochs: int = 200,
        item_weights: ItemWeights = None,
        deletion: Deletion = "random",
    ) -> Iterator[Self]:
        """Yield the model as it is, then after each deletion and its relearning, until no neuron is left."""
        check_integer("relearn_epochs", relearn_epochs, 0, MAX_EPOCHS)
        check_choice("deletion", deletion, get_args(Deletion))
        weights = self._resolve_item_weights(item_weights)
        yield self
        while self.neurons_left:
            yield self.delete_neurons(1, deletion).relearn(relearn_epochs, weights)

    def get_weights(self) -> tuple[np.ndarray, np.ndarray]:
        """Copies of W¹ (seeds, neurons, items) and W² (seeds, features, neurons)."""
        incoming = np.concatenate([networks.incoming for networks in self._batches])
        return incoming.mT, self.map_readouts(lambda readout: readout.outgoing[:, self._feature_order])

    def get_biases(self) -> np.ndarray:
        """(seeds, neurons): zero unless `relu_bias` is set."""
        return np.vstack([networks.bias for networks in self._batches]).reshape(len(self.seeds), self.neurons_left)

    def get_hidden_activations(self) -> np.ndarray:
        """(seeds, items, neurons)."""
        return self.map_readouts(lambda readout: readout.activations)

    def get_outputs(self) -> np.ndarray:
        """(seeds, items, features)."""
        return self.map_readouts(lambda readout: readout.outputs[:, :, self._feature_order])

    def get_targets(self) -> np.ndarray:
        """(items, features): the zeros and ones that the outputs are trained towards."""
        return self.dataset.targets[:, self._feature_order]

    def compute_similarity(self) -> np.ndarray:
        """(seeds, items, items): the cosine between the items' hidden activations; 0 if one of them has none."""
        return self.map_readouts(lambda readout: readout.unit_activations @ readout.unit_activations.mT)

    def compute_errors(self) -> pd.DataFrame:
        """`seed, level, error_percent`: the squared error as a percentage of that of an all-zero output."""
        levels = range(1, len(self.dataset.level_names) + 1)
        errors = self.map_readouts(Readout.compute_level_errors)
        return make_long_table({"seed": self.seeds, "level": levels}, error_percent=errors)

    def compute_item_errors(self) -> pd.DataFrame:
        """`seed, item, error_percent`: as `compute_errors`, over all features of each item."""
        errors = self.map_readouts(Readout.compute_item_errors)
        return make_long_table({"seed": self.seeds, "item": self.dataset.items}, error_percent=errors)

    def name_items(self, naming_threshold: float = 0.4) -> pd.DataFrame:
        """`seed, item, response, error_type`, by the rule of `naming.Namer`."""
        check_number("naming_threshold", naming_threshold, 0, 1, exclusive=True)
        responses, _ = self.select_responses(naming_threshold)
        return make_long_table(
            {"seed": self.seeds, "item": self.dataset.items},
            response=np.take(self.namer.names, responses),
            error_type=np.take(ERROR_TYPES, self.namer.classify_responses(responses)),
        )

    def select_responses(self, naming_threshold: float) -> np.ndarray:
        """(2, seeds, items): the results of `Namer.select_responses`, as indices into `namer.names`."""
        batches = zip(self._batches, self._preferences, strict=True)
        results = [self.namer.select_responses(batch.readout, naming_threshold, ties) for batch, ties in batches]
        return np.concatenate(results, axis=1)

    def map_readouts(self, function: Callable[[Readout], np.ndarray]) -> np.ndarray:
        """Apply `function` to the readout of each batch of networks, and concatenate the results along the seeds."""
        return np.concatenate([function(networks.readout) for networks in self._batches])

    @cached_property
    def _preferences(self) -> list[np.ndarray]:
        batches = split_seeds(self.dataset, self.hyperparameters.hidden, self.seeds)
        return [self.namer.draw_preferences(batch, self.seed) for batch in batches]

    def _resolve_item_weights(self, item_weights: ItemWeights) -> np.ndarray | None:
        if item_weights is None:
            return None
        weights: ArrayLike
        if isinstance(item_weights, Mapping | pd.Series):
            by_name = dict(item_weights)
            by_index = dict(zip(self.dataset.find_items(by_name, "item_weights"), by_name.values(), strict=True))
            weights = [by_index.get(index, 1) for index in range(len(self.items))]
        else:
            weights = item_weights
        try:
            weights = np.asarray(weights, dtype=float)
        except TypeError, ValueError:
            weights = np.empty(0)
        if weights.shape != (len(self.items),):
            raise InputError(f"item_weights must be {len(self.items)} numbers, or map item names to numbers.")
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError("item_weights must be finite and not negative.")
        return weights

    def _train_to_convergence(self, networks: Networks) -> Networks:
        dataset, epochs = self.dataset, self.hyperparameters.epochs
        checkpoint = networks.train(epochs - epochs // 10)
        networks = self._check_divergence(checkpoint.train(epochs // 10))
        errors = compute_total_errors(dataset, networks.readout.compute_level_errors())
        if self.hyperparameters.is_linear:
            excess = errors - compute_minimum_errors(dataset, self.neurons_left)[0]
            description = f"{np.median(excess):.1f} points above the minimum"
        else:
            # A ReLU network has no known optimum, so its error must have fallen and then stopped changing.
            change = compute_total_errors(dataset, checkpoint.readout.compute_level_errors()) - errors
            excess = np.where(errors > 100 - CONVERGENCE_TOLERANCE, errors, np.abs(change))
            description = f"{np.median(errors):.1f}% and has not settled"
        if np.median(excess) > CONVERGENCE_TOLERANCE:
            raise InputError(
                f"Training did not converge: after {epochs:,} epochs at rate {self.hyperparameters.rate:g} the error "
                f"is {description}. Raise dementia.epochs, or leave dementia.epochs and dementia.rate unset."
            )
        return networks

    def _check_divergence(self, networks: Networks) -> Networks:
        with np.errstate(all="ignore"):
            errors = compute_total_errors(self.dataset, networks.readout.compute_level_errors())
        if not (errors < DIVERGENCE_THRESHOLD).all():
            raise InputError(
                f"Training diverged at rate {self.hyperparameters.rate:g} from weights of size "
                f"{self.hyperparameters.initial_scale:g}. Lower dementia.rate or dementia.initial_scale."
            )
        return networks


def atrophy(
    features: Features = None,
    *,
    activation: Activation = "linear",
    frequency: Frequency = "uniform",
    hidden: int | None = None,
    relearn_epochs: int = 200,
    seeds: int | Iterable[int] = 100,
    seed: int = 0,
    threshold: float = 1,
    deletion: Deletion = "random",
    rate: float | None = None,
    epochs: int | None = None,
    initial_scale: float = 0.001,
    relu_leak: float = 0.0,
    relu_bias: bool = False,
) -> pd.DataFrame:
    """Train one network per seed, delete its hidden neurons one by one, and relearn after each deletion.

    With `frequency="skewed"`, relearning weights the items by their frequencies or, if they have none, gives every
    other item twice the weight. The other parameters are those of `DementiaModel` and its `iterate_atrophy`.

    Returns
    -------
    The columns of errors.csv: one row per seed, count of neurons left and level. `error_percent` is the squared
    error in the level as a percentage of that of an all-zero output, and level 1 is the most general.
    """
    check_choice("frequency", frequency, get_args(Frequency))
    check_choice("deletion", deletion, get_args(Deletion))
    check_integer("relearn_epochs", relearn_epochs, 0, MAX_EPOCHS)
    seeds, dataset = _list_seeds(seeds), _resolve_dataset(features, threshold)
    item_weights = dataset.skewed_weights if frequency == "skewed" else None
    errors = []
    # One batch at a time, so that the weights of all seeds are never in memory together.
    for batch in batched(seeds, BATCH_SIZE if dataset.is_small else 1, strict=False):
        model = DementiaModel(
            dataset,
            activation,
            hidden,
            batch,
            seed=seed,
            rate=rate,
            epochs=epochs,
            initial_scale=initial_scale,
            relu_leak=relu_leak,
            relu_bias=relu_bias,
        )
        stages = model.train().iterate_atrophy(relearn_epochs, item_weights, deletion)
        errors.append(np.stack([stage.map_readouts(Readout.compute_level_errors) for stage in stages], axis=1))
    return make_error_table(np.concatenate(errors), seeds, activation, relearn_epochs, frequency)


def _select_neurons(networks: Networks, deletion: Deletion) -> np.ndarray | None:
    if deletion == "random":
        # Neurons start as independent draws, so always deleting the last one is a uniformly random order.
        return None
    strengths = networks.readout.compute_neuron_strengths()
    return strengths.argmax(axis=1) if deletion == "strongest" else strengths.argmin(axis=1)


def _resolve_dataset(features: Features, threshold: float) -> FeatureDataset:
    if features is None:
        return tree()
    if isinstance(features, FeatureDataset):
        return features
    if isinstance(features, str | os.PathLike | pd.DataFrame):
        return read_norms(features, threshold=threshold)
    return convert_matrix(features, threshold=threshold)


def _list_seeds(seeds: int | Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable):
        check_integer("seeds", seeds, 1, MAX_SEED_COUNT)
        return list(range(seeds))
    seeds = list(seeds)
    check_integer("The number of seeds", len(seeds), 1, MAX_SEED_COUNT)
    for index in seeds:
        check_integer("Each of seeds", index, 0, MAX_SEED)
    return seeds
