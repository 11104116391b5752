"""Least-squares estimates of the parameters, with bootstrap intervals over animals."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from semrepro.errors import InputError
from semrepro.perirhinal.columns import format_names, match_label
from semrepro.perirhinal.fit.lookup import interpolate_table, scale_interferers, space_interferers
from semrepro.perirhinal.fit.result import Fit
from semrepro.perirhinal.limits import MAX_FIT_ENCODING_CYCLES, MAX_FIT_INTERFERER_COUNT
from semrepro.perirhinal.scores import Scores
from semrepro.perirhinal.settings import FixedParameters
from semrepro.seeds import derive_seed
from semrepro.text import format_count

BOOTSTRAP_COUNT = 1000
CONFIDENCE = 0.95
_RANGES: dict[str, tuple[int, int, Callable[[float], np.ndarray]]] = {
    "encoding_cycles": (1, MAX_FIT_ENCODING_CYCLES, np.log),
    "interferers": (0, MAX_FIT_INTERFERER_COUNT, scale_interferers),
    "lesion_fraction": (0, 1, np.asarray),
}
"""Each kind of parameter's minimum and maximum, and the scale on which the width of an interval is judged."""


def resolve_fixed(animals: Scores, fixed: FixedParameters) -> FixedParameters:
    """`fixed` with its conditions spelt as in the table. Refuses scores or settings that allow no fit."""
    if np.abs(animals.d).max() > 1:
        raise InputError(
            "perirhinal.fit needs scores on the scale of d, from −1 to 1, but the behaviour table has "
            f"{np.abs(animals.d).max():g}. Give exploration times or d, or set perirhinal.fit to false."
        )
    interferers = {}
    for name, count in fixed.interferers.items():
        if (condition := match_label(name, animals.conditions)) is None:
            found = format_names(animals.conditions)
            raise InputError(f"perirhinal.fit_fixed.interferers names '{name}', but the conditions are {found}.")
        interferers[condition] = count
    fixed = fixed.model_copy(update={"interferers": interferers})
    if not any(_list_parameters(animals, fixed).values()):
        raise InputError("perirhinal.fit_fixed fixes every parameter, so nothing can be fitted. Remove one.")
    return fixed


def _list_parameters(animals: Scores, fixed: FixedParameters) -> dict[str, bool]:
    """Each parameter's name, in the order of `_search_parameters`, and whether it is fitted."""
    return {
        "encoding_cycles": fixed.encoding_cycles is None,
        **{f"interferers:{name}": name not in fixed.interferers for name in animals.conditions},
        **{f"lesion_fraction:{name}": fixed.lesion_fraction is None for name in animals.group_names[1:]},
    }


def _count_degrees_of_freedom(animals: Scores, fixed: FixedParameters) -> tuple[int, int]:
    """The numbers of fitted parameters and of group means."""
    return sum(_list_parameters(animals, fixed).values()), len(animals.group_names) * len(animals.conditions)


def describe_design(animals: Scores, fixed: FixedParameters) -> str:
    parameter_count, mean_count = _count_degrees_of_freedom(animals, fixed)
    sentence = f"The fit estimates {format_count(parameter_count, 'parameter')} from {mean_count} group means"
    if parameter_count > mean_count:
        return f"{sentence}, which is too few to identify them. perirhinal.fit_fixed can fix the known ones."
    return f"{sentence}."


def fit_behaviour(
    animals: Scores, table: np.ndarray, fixed: FixedParameters, seed: int, bootstrap_count: int = BOOTSTRAP_COUNT
) -> Fit:
    """Fit the lookup `table` (networks, cycles, fractions, interferers) to the animals' group means.

    The intervals hold jointly, and include the table's own sampling error.
    """
    fixed, rng = resolve_fixed(animals, fixed), np.random.default_rng(derive_seed(seed, "perirhinal", "bootstrap"))
    groups = [animals.d[0, animals.groups == name] for name in animals.group_names]
    sizes, observed = np.array([len(scores) for scores in groups]), animals.compute_means()[0]
    fixed_interferers = [fixed.interferers.get(name) for name in animals.conditions]

    def search(means: np.ndarray) -> np.ndarray:
        return _search_parameters(means, sizes, table.mean(axis=0), fixed, fixed_interferers)

    (estimate,) = search(observed[None])
    cycles, interferers, fractions = np.split(estimate, [1, 1 + len(animals.conditions)])
    fitted = interpolate_table(table.mean(axis=0), cycles, [0, *fractions], interferers)[0]
    networks = interpolate_table(table, cycles, [0, *fractions], interferers)[:, 0]
    errors = np.stack([_resample_mean_errors(scores, bootstrap_count, rng) for scores in groups], axis=1)
    errors += _resample_mean_errors(networks, bootstrap_count, rng)
    low, high = compute_joint_interval(search(observed + errors))

    is_fitted = _list_parameters(animals, fixed)
    columns = {"estimate": estimate, "low": np.minimum(low, estimate), "high": np.maximum(high, estimate)}
    parameters = pd.DataFrame({"parameter": list(is_fitted), **columns})[list(is_fitted.values())]
    parameter_count, mean_count = _count_degrees_of_freedom(animals, fixed)
    parameters["identifiable"] = [
        parameter_count <= mean_count and _is_bounded(row.parameter, row.low, row.high)
        for row in parameters.itertuples()
    ]
    means = pd.DataFrame(product(animals.group_names, animals.conditions), columns=["group", "condition"])
    misfit, sampling = (np.square(values).sum(axis=-1) @ sizes for values in (observed - fitted, errors))
    return Fit(
        parameters.reset_index(drop=True),
        means.assign(observed=observed.ravel(), fitted=fitted.ravel()),
        (1 + np.count_nonzero(sampling >= misfit)) / (1 + bootstrap_count),
    )


def _resample_mean_errors(values: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, ...): bootstrap means over the first axis, minus the observed mean.

    The bootstrap is too narrow in a small sample, so the errors are scaled by √(n / (n − 1)) · t / z at the
    interval's quantile.
    """
    size, quantile = len(values), (1 + CONFIDENCE) / 2
    weights = rng.multinomial(size, np.full(size, 1 / size), count) / size
    scale = np.sqrt(size / (size - 1)) * stdtrit(size - 1, quantile) / ndtri(quantile)
    return scale * np.tensordot(weights, values - values.mean(axis=0), axes=1)


def _search_parameters(
    means: np.ndarray, sizes: np.ndarray, table: np.ndarray, fixed: FixedParameters, fixed_interferers: list[int | None]
) -> np.ndarray:
    """(samples, parameters) that minimise Σ size · (mean − d)² for `means` (samples, groups, conditions).

    The search is exhaustive, because the parameters trade off along ridges on which a local method would stop early.
    Given the cycles and the lesion, each condition's interferers are found separately. Several lesioned groups are
    pooled for that search, and each then gets its own fraction.
    """
    cycles = np.arange(1, MAX_FIT_ENCODING_CYCLES + 1) if fixed.encoding_cycles is None else [fixed.encoding_cycles]
    fractions = np.linspace(0, 1, 41) if fixed.lesion_fraction is None else [fixed.lesion_fraction]
    interferers = np.union1d(space_interferers(128), list(fixed.interferers.values()))
    penalty = np.array([np.where((count is None) | (interferers == count), 0, np.inf) for count in fixed_interferers])
    control, lesioned = np.split(interpolate_table(table, cycles, [0, *fractions], interferers), [1], axis=1)

    weights = np.array([sizes[0], sizes[1:].sum()])
    totals = np.stack([sizes[0] * means[:, 0], sizes[1:] @ means[:, 1:]], axis=-1).reshape(-1, 2)
    best_cost, best_cycle = np.full(len(means), np.inf), np.zeros(len(means), int)
    best_interferers = np.zeros((len(means), len(fixed_interferers)), int)
    for cycle, fraction in product(range(len(cycles)), range(len(fractions))):
        d = np.array([control[cycle, 0], lesioned[cycle, fraction]])
        # The sum of squares, without the term that no parameter changes.
        costs = (totals @ (-2 * d)).reshape(len(means), -1, len(interferers))
        costs += weights @ np.square(d) + penalty
        indices = costs.argmin(axis=-1)
        cost = np.take_along_axis(costs, indices[..., None], axis=-1).sum(axis=(1, 2))
        better = cost < best_cost
        best_cost[better], best_cycle[better], best_interferers[better] = cost[better], cycle, indices[better]

    candidates = lesioned[best_cycle[:, None], :, best_interferers]  # (samples, conditions, fractions)
    costs = np.square(candidates).sum(axis=1, keepdims=True) - 2 * means[:, 1:] @ candidates
    best_fractions = np.take(fractions, costs.argmin(axis=-1))
    return np.column_stack([np.take(cycles, best_cycle), interferers[best_interferers], best_fractions])


def compute_joint_interval(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Percentile intervals of the columns, widened equally until all hold together in `CONFIDENCE` of the rows."""
    ordered = np.sort(samples, axis=0)
    for rank in range(int(len(samples) * (1 - CONFIDENCE) / 2), -1, -1):
        low, high = ordered[rank], ordered[-1 - rank]
        if ((samples >= low) & (samples <= high)).all(axis=1).mean() >= CONFIDENCE:
            break
    return low, high


def _is_bounded(parameter: str, low: float, high: float) -> bool:
    """Whether an interval covers at most half of the range, and does not end at an arbitrary limit of the search."""
    kind = parameter.partition(":")[0]
    minimum, maximum, scale = _RANGES[kind]
    is_open = high == maximum and kind != "lesion_fraction"
    return not is_open and bool(scale(high) - scale(low) <= (scale(maximum) - scale(minimum)) / 2)
