"""A dataset from a user's feature norms."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from semrepro.arguments import check_number
from semrepro.dementia.bands import assign_bands
from semrepro.dementia.dataset import FeatureDataset
from semrepro.dementia.limits import check_dataset_size
from semrepro.dementia.norms_table import KNOWN_HEADERS, SIZE_REMEDY, NormsTable, normalize_spelling
from semrepro.errors import InputError
from semrepro.text import format_list

log = logging.getLogger(__name__)


def read_norms(
    path: str | os.PathLike[str] | pd.DataFrame,
    *,
    threshold: float = 1,
    item_column: str | None = None,
    feature_column: str | None = None,
    count_column: str | None = None,
    items: str | os.PathLike[str] | None = None,
    frequency_column: str | None = None,
    category_column: str | None = None,
    bands: Sequence[int] | None = None,
) -> FeatureDataset:
    """Read norms from a file or a DataFrame. The arguments are the settings of `dementia.data`."""
    headers = (item_column, feature_column, count_column, frequency_column, category_column)
    configured = dict(zip(KNOWN_HEADERS, headers, strict=True))
    table = NormsTable(path if isinstance(path, pd.DataFrame) else Path(path), configured)
    counts, attributes = table.read_counts(attributes_required=items is None)
    sources = dict.fromkeys(attributes, table.name)
    if items is not None:
        for role, values in _read_item_table(NormsTable(Path(items), configured), counts.index, attributes).items():
            attributes[role], sources[role] = values, str(items)
    dataset = _make_dataset(counts, threshold, table.name, bands)
    notes, by_role = [*table.notes, *dataset.notes], {}
    for role, attribute in attributes.items():
        if attribute is not None:
            by_role[role] = _align_attribute(attribute, dataset.items, sources[role])
            notes.append(f"Each item's {role} is from '{attribute.name}'.")
    frequencies = by_role.get("frequency")
    if frequencies and (min(frequencies) < 0 or min(frequencies) == max(frequencies)):
        raise InputError(
            f"{sources['frequency']}: item frequencies must differ and not be negative. Fix or remove that column."
        )
    return replace(dataset, frequencies=frequencies, categories=by_role.get("category"), notes=tuple(notes))


def convert_matrix(features: ArrayLike, *, threshold: float = 1) -> FeatureDataset:
    """Norms from an (items, features) array. Items and features are named by their indices."""
    try:
        values = np.asarray(features, dtype=float)
    except TypeError, ValueError:
        raise InputError("features must be numbers, with one row per item.") from None
    if values.ndim != 2:
        raise InputError(f"features has shape {values.shape}: give (items, features).")
    check_dataset_size("features", len(values), values.shape[1], SIZE_REMEDY)
    dataset = _make_dataset(pd.DataFrame(values).rename(index=str, columns=str), threshold, "features", None)
    for note in dataset.notes:  # an excluded row or column shifts the indices of the results
        log.warning(note)
    return dataset


def _read_item_table(table: NormsTable, names: pd.Index, known: dict[str, pd.Series | None]) -> dict[str, pd.Series]:
    """The frequencies and categories of a second table, indexed by the spelling that the norms have in `names`."""
    item = table.find_column("item", required=False)
    if item is None:
        candidates = table.cells.columns[:3]
        item = max(candidates, key=lambda name: table.cells[name].str.lower().isin(names.str.lower()).sum())
    spellings = {normalize_spelling(name): name for name in names} | {name: name for name in names}
    table.cells[item] = [spellings.get(name) or spellings.get(normalize_spelling(name)) for name in table.cells[item]]
    attributes = {role: table.read_attribute(role, item, required=values is None) for role, values in known.items()}
    if all(values is None for values in attributes.values()):
        raise InputError(
            f"{table.name}: has no frequency or category column, only {table.format_columns()}. "
            "Name one in dementia.data.frequency_column or category_column."
        )
    return {role: values for role, values in attributes.items() if values is not None}


def _align_attribute(attribute: pd.Series, items: list[str], source: str) -> list:
    values = attribute.reindex(items)
    if values.isna().any():
        missing = format_list(values.index[values.isna()], 5, quoted=True)
        raise InputError(f"{source}: gives no '{attribute.name}' for {missing}. Give every item one.")
    return values.tolist()


def _make_dataset(counts: pd.DataFrame, threshold: float, source: str, bands: Sequence[int] | None) -> FeatureDataset:
    """Apply `threshold`, exclude the items and features that are then empty, and assign the features to levels."""
    check_number("threshold", threshold, 0, np.inf, exclusive=True)
    is_present, notes = counts.to_numpy() >= threshold, []
    has_features, item_counts = is_present.any(axis=1), is_present.sum(axis=0)
    if has_features.sum() < 2:
        raise InputError(
            f"{source}: fewer than two items have a feature at threshold {threshold:g}; the largest value is "
            f"{np.nanmax(counts.to_numpy(), initial=0):g}. Lower the threshold, or name a long table's count_column."
        )
    if unused_count := np.count_nonzero(item_counts == 0):
        notes.append(f"Features that no item has at threshold {threshold:g} were left out: {unused_count:,}.")
    if not has_features.all():
        names = format_list(counts.index[~has_features], 20, quoted=True)
        notes.append(f"Items with no feature at threshold {threshold:g} were left out: {names}.")
    # Sorting makes the result independent of the order in which the table lists its features.
    order = np.lexsort((counts.columns.to_numpy(dtype=str), -item_counts))[: len(item_counts) - unused_count]
    levels, level_names = assign_bands(item_counts[order], bands)
    if len(level_names) < 2:
        remedy = "Change dementia.data.bands." if bands else "Change the threshold, or add features."
        raise InputError(f"{source}: all features fall in one band of sharedness, so none is more general. {remedy}")
    targets = is_present[np.ix_(has_features, order)].astype(np.float32, order="C")
    items, features = list(counts.index[has_features]), list(counts.columns[order])
    return FeatureDataset(
        items, features, targets, levels, level_names, notes=tuple(notes), column_indices=order.tolist()
    )
