"""The table from which every study's claims are decided."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def make_evidence_table(
    measures: Mapping[str, ArrayLike], data: str, parameter: str = "", value: str = ""
) -> pd.DataFrame:
    """One row per measure and seed or participant, with the measured value in `x`.

    `data` is paper, simulated or user. `parameter` and `value` name the variation, and are empty in the main run.
    """
    samples = {name: np.asarray(values, dtype=float) for name, values in measures.items()}
    names = [name for name, values in samples.items() for _ in values]
    x = np.concatenate([np.zeros(0), *samples.values()])
    return pd.DataFrame({"parameter": parameter, "value": value, "measure": names, "data": data, "x": x})


def get_item_variance(rows: pd.DataFrame) -> float:
    """The variance that shared items add to the mean of `rows`, from their optional column `item_variance`."""
    return float(rows["item_variance"].fillna(0).max()) if "item_variance" in rows else 0
