"""The simulations behind the lookup table. They do not depend on the animals, so every fit shares them."""

from collections.abc import Iterable

import numpy as np

from semrepro.perirhinal.dataset import draw_similar_objects
from semrepro.perirhinal.fit.lookup import CYCLE_NODES, FRACTION_NODES, INTERFERER_NODES
from semrepro.perirhinal.layer import compute_readouts
from semrepro.perirhinal.model import RecognitionModel
from semrepro.perirhinal.settings import FIT_NETWORK_COUNT, ModelSettings, Readout
from semrepro.seeds import derive_seed

_NOVEL_COUNT = 4
"""Novel objects per network. A test costs much less than the interference before it."""


def simulate_lookup_table(settings: ModelSettings, readout: Readout, seed: int, networks: Iterable[int]) -> np.ndarray:
    """d (networks, cycles, fractions, interferers) at the nodes. Each network has its own objects."""
    options = settings.model_copy(update={"encoding_cycles": 1}).model_dump()
    seed = derive_seed(seed, "perirhinal", "fit")
    models = [RecognitionModel(FIT_NETWORK_COUNT, seed, fraction, **options) for fraction in FRACTION_NODES[:-1]]
    table = []
    for network in networks:
        caudal_layer = models[0].layers[2 * network]
        sample = caudal_layer.draw_objects(1, "sample")
        novels = draw_similar_objects(sample, _NOVEL_COUNT, 0, seed=caudal_layer.network_seed, levels=settings.levels)
        caudal = _simulate_layer(models[0].select_layers([caudal_layer]), sample, novels)
        perirhinal = [_simulate_layer(m.select_layers([m.layers[2 * network + 1]]), sample, novels) for m in models]
        # The same caudal layer serves as the complete lesion, so that differences between fractions have little noise.
        lesions = [*(np.array([caudal, layer]) for layer in perirhinal), caudal[None]]
        scores = [
            compute_readouts(layers[..., :1], layers[..., 1:], fraction)[readout].mean(axis=-1)
            for layers, fraction in zip(lesions, FRACTION_NODES, strict=True)
        ]
        table.append(np.stack(scores, axis=1))
    return np.array(table)


def _simulate_layer(encoded: RecognitionModel, sample: np.ndarray, novels: np.ndarray) -> np.ndarray:
    """Selectivity (cycles, interferers, sample and novels) of one layer. Each node continues from the previous one."""
    objects, results = np.concatenate([sample, novels]), []
    for cycle_count in np.diff(CYCLE_NODES, prepend=0):
        model = encoded.encode(np.repeat(sample, cycle_count, axis=0)).copy()
        counts = np.diff(INTERFERER_NODES, prepend=0)
        results.append([model.present_interference(count).compute_selectivity_array(objects)[0] for count in counts])
    return np.array(results)
