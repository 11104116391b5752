"""Tables that the product writes: exact ones between steps, and CSV files for people."""

from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from semrepro.io.files import write_atomic

_FORMULA = r"^(?![+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?$)(?=[=+\-@\t\r])"


def save_frame(frame: pd.DataFrame, path: Path) -> None:
    """Store a table as `.npz` for a later step. Numbers keep every bit and text such as "001" or "NA" stays text."""
    columns = {
        f"column:{name}": column.to_numpy() if is_numeric_dtype(column) else column.fillna("").to_numpy(dtype=str)
        for name, column in frame.infer_objects().items()
    }
    np.savez_compressed(path, allow_pickle=False, **columns)


def load_frame(path: Path) -> pd.DataFrame:
    """Read what `save_frame` stored."""
    with np.load(path) as columns:
        return pd.DataFrame({name.removeprefix("column:"): columns[name] for name in columns.files})


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a result table. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def escape_formulas(values: pd.Series) -> pd.Series:
        return values if is_numeric_dtype(values) else values.astype("string").str.replace(_FORMULA, "'", regex=True)

    escaped = pd.DataFrame({name: escape_formulas(column) for name, column in frame.infer_objects().items()})
    header = list(escape_formulas(pd.Series(frame.columns, dtype="string")))
    write_atomic(path, escaped.to_csv(index=False, header=header, float_format="%.8g").encode())
