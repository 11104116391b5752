"""Tables of events and channels (sidecars, epochs' metadata), as text so that no code is reinterpreted."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from semrepro.errors import InputError
from semrepro.io import tables
from semrepro.text import format_list

MAX_TABLE_MB = 20
_MISSING_TEXT = ("n/a", "#n/a", "nan")
_COLUMNS = {
    "events": ("onset", "duration", "trial_type", "value", "sample"),
    "channels": ("name", "type", "status", "units"),
    "electrodes": ("name", "x", "y", "z"),
}
"""By kind of sidecar. The first column of each is required."""
_SECONDS_PER_UNIT = {"": 1.0, "s": 1.0, "sec": 1.0, "secs": 1.0, "seconds": 1.0, "ms": 1e-3, "msec": 1e-3}


def convert_to_text(table: pd.DataFrame) -> pd.DataFrame:
    """The table with text for headers and cells, and "" where there is no value."""
    cells = table.astype("string").fillna("").astype(object).map(str.strip)
    text = cells.mask(cells.map(str.lower).isin(_MISSING_TEXT), "").rename(columns=str)
    text.attrs = table.attrs
    return text


def read_sidecar(path: Path) -> pd.DataFrame:
    """An events.tsv, channels.tsv or electrodes.tsv, indexed by line number."""
    expected = _COLUMNS[path.stem.rpartition("_")[2].lower()]
    if path.stat().st_size > MAX_TABLE_MB * 1e6:
        raise InputError(f"{path} is larger than the limit of {MAX_TABLE_MB} MB. Remove the rows that are not needed.")
    lines = path.read_bytes().replace(b"\0", b"").rstrip().splitlines()  # without the zero bytes of UTF-16
    if len(lines) == 1:  # a run without events
        return pd.DataFrame(columns=expected, dtype=object).rename_axis("line")
    table = convert_to_text(tables.read_table(path, expected))
    # A quotation that opens on one word's row and closes on another's would join the two events.
    delimiter = table.attrs["delimiter"].encode()
    for start, following in pairwise([*table.index, len(lines) + 1]):
        is_open = lines[start - 1].count(b'"') % 2 and delimiter in lines[start - 1]
        if is_open and any(line.count(delimiter) >= len(table.columns) - 1 for line in lines[start : following - 1]):
            raise InputError(f"{path}, line {start}: a quotation mark is not closed on that line. Remove it.")
    if expected[0] not in table:
        found = format_list(table.columns)
        raise InputError(f"{path} has no column '{expected[0]}' (found: {found}). Add or rename it.")
    return table


def find_column(table: pd.DataFrame, name: str) -> str | None:
    """The header of the column that a setting names, in any letter case and punctuation."""
    key = tables.normalize_name(name)
    return name if name in table else next((header for header in table if tables.normalize_name(header) == key), None)


def get_column(table: pd.DataFrame, name: str, source: str) -> pd.Series:
    """The column that a setting names. `source` names the table in messages."""
    if header := find_column(table, name):
        return table[header]
    if len(table) == 0:
        return pd.Series(dtype=object, name=name)
    raise InputError(
        f"{source} has no column '{name}' (found: {format_list(table.columns, 40) or 'none'}). Correct the config, "
        "or add the column to the events.tsv or to the epochs' metadata."
    )


def parse_column(table: pd.DataFrame, name: str, source: str) -> np.ndarray:
    """A column as floats, NaN where there is no value."""
    cells = get_column(table, name, source)
    values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float)
    # BIDS and Python both write a decimal point, so 1.234 is not ambiguous here.
    if (np.isfinite(values) | (cells == "")).all():
        return values
    return tables.parse_numbers(table, str(cells.name), Path(source)).to_numpy()


def parse_seconds(table: pd.DataFrame, name: str, source: str) -> np.ndarray:
    """A column of times in seconds, converted if its header gives another unit, as in "onset (ms)"."""
    unit = tables.get_unit(table, find_column(table, name) or name).lower()
    if unit not in _SECONDS_PER_UNIT:
        raise InputError(f"{source} gives the column '{name}' in '{unit}'. Give it in seconds.")
    return parse_column(table, name, source) * _SECONDS_PER_UNIT[unit]
