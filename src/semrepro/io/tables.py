"""The one reader of users' tables: delimited text, xlsx or a DataFrame, as people really save them."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
from pandas.api.types import is_integer_dtype

from semrepro.errors import InputError
from semrepro.io.cells import is_missing, normalize_name, parse_cell
from semrepro.io.headers import HEAD_ROW_COUNT, Expected, find_header, index_expected, name_columns
from semrepro.io.rows import Rows, check_cell_count, format_cell, normalize_rows, read_rows

__all__ = [
    "SUMMARY_WORDS",
    "convert_frame",
    "find_row_number_columns",
    "find_summary_labels",
    "get_unit",
    "is_missing",
    "normalize_name",
    "parse_numbers",
    "read_table",
    "split_words",
]

SUMMARY_WORDS = {
    *("total", "totals", "subtotal", "sum", "sums", "mean", "means", "average", "averages", "avg", "median", "overall"),
    *("sem", "stdev", "stddev", "stderr", "deviation", "variance"),
    *("summe", "gesamt", "mittelwert", "moyenne", "somme", "totaal", "gemiddelde", "totale", "suma", "promedio"),
}
_AMBIGUOUS_WORDS = {"sd", "std", "dev", "se", "error", "n", "m", "count", "min", "max", "minimum", "maximum", "media"}
"""Statistics that are also plausible names."""
_FILLER_WORDS = {"grand", "standard", "group", "row", "column", "col", "of", "the", "all", "per", "for"}
_ROW_NUMBER_HEADER = re.compile(r"|(item|row|concept)?(id|no|nr|num|number|index|idx)|row|x|(column|unnamed)\d+")


def read_table(path: Path, columns: Iterable[str] = (), *, headers: Mapping[str, str] | None = None) -> pd.DataFrame:
    """Read a table as text cells with normalized whitespace, indexed by line number in the file.

    `columns` are names that the header may hold. They are matched by `normalize_name`, with or without a unit (see
    `get_unit`), and returned as spelt here. They help to find the header below title rows, and the right sheet of a
    workbook. The caller decides which are required. `headers` maps some of them to the file's own headers.
    """
    path, expected = Path(path), index_expected(columns, headers or {})
    source = read_rows(path, expected)
    head = [cells for _, cells in source.rows[:HEAD_ROW_COUNT]]
    return _build_frame(path, source, find_header(head, expected) if head else slice(0, 1), expected)


def convert_frame(frame: pd.DataFrame, columns: Iterable[str] = (), name: str = "The DataFrame") -> pd.DataFrame:
    """`frame` as `read_table` would read it from a file. Its index is a column, unless it only numbers the rows."""
    check_cell_count(name, frame.size)
    has_row_names = frame.index.name is not None or not is_integer_dtype(frame.index)
    header = [*(frame.index.names if has_row_names else ()), *frame.columns]
    values = (frame.reset_index(allow_duplicates=True) if has_row_names else frame).astype(object)
    rows = ([format_cell(value) for value in row] for row in [header, *values.where(values.notna(), None).to_numpy()])
    source = Rows(list(normalize_rows(name, enumerate(rows, 1))))
    return _build_frame(name, source, slice(0, 1), index_expected(columns, {}))


def get_unit(table: pd.DataFrame, column: str) -> str:
    """The unit in a column's header, such as "ms" for "Onset (ms)", or ""."""
    return table.attrs.get("units", {}).get(column, "")


def find_summary_labels(labels: Iterable[str], qualifiers: Iterable[str] = ()) -> set[str]:
    """The labels of rows or columns that hold statistics, such as "Total", "Grand mean" or "Mean (n = 5)".

    A label may also have the words of `qualifiers`, as "Mean sham" does. "SD", "N" or "Max" count only if another label
    is certainly a statistic.
    """
    ignored = _FILLER_WORDS.union(*map(split_words, set(qualifiers))) - SUMMARY_WORDS
    words = {label: split_words(re.sub(r"(?<=.)\(.*\)", "", label)) - ignored for label in set(labels)}
    statistics = {label for label, found in words.items() if found and found <= SUMMARY_WORDS | _AMBIGUOUS_WORDS}
    return statistics if any(words[label] & SUMMARY_WORDS for label in statistics) else set()


def split_words(label: str) -> set[str]:
    """The lower-case words of a label, with "S.E.M." as "sem"."""
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=\b\w)\.", "", label.casefold())))


def find_row_number_columns(table: pd.DataFrame) -> list[str]:
    """The columns of distinct integers that have a header such as "id" or none, or that are first and count up by 1."""
    names = []
    for index, name in enumerate(table.columns):
        is_named = _ROW_NUMBER_HEADER.fullmatch(normalize_name(name))
        if not (is_named or index == 0) or not table[name].str.fullmatch(r"\d{1,15}\.?").all():
            continue
        numbers = table[name].str.rstrip(".").astype(int)
        if numbers.is_unique and numbers.max() > 1 and (is_named or (numbers.diff().iloc[1:] == 1).all()):
            names.append(name)
    return names


def parse_numbers(table: pd.DataFrame, column: str, path: Path | str) -> pd.Series:
    """A column of `read_table` as floats, with a decimal point or comma. A missing value gives NaN."""
    cells = table[column]
    values = {}
    for text in cells.unique():
        readings = parse_cell(text)
        if len(readings) == 1:
            (values[text],) = readings.values()
            continue
        mark = "." if "." in text else ","
        if readings and _is_decimal_mark(mark, table, column):
            values[text] = readings[mark]
            continue
        location = f"{path}, line {cells.index[cells == text][0]}, column '{column}'"
        if not readings:
            raise InputError(
                f"{location}: '{text[:60]}' is not a number. Write a number there, or leave the cell empty."
            )
        small, large = sorted(readings.values(), key=abs)
        raise InputError(
            f"{location}: '{text}' could be {small:g} or {large:.0f}. Write {large:.0f}, or add a decimal 0."
        )
    return pd.Series([values[text] for text in cells.to_numpy()], index=cells.index, name=column, dtype=float)


def _is_decimal_mark(mark: str, table: pd.DataFrame, column: str) -> bool:
    """Whether the other numbers of the column, or else of the table, show that `mark` starts the decimals."""
    delimiter = table.attrs.get("delimiter", ",")
    if mark == "." and delimiter in {"", ","} and not any("," in text for text in table[column].unique()):
        return True
    for cells in (table[column], table):
        readings = (parse_cell(text) for text in set(cells.to_numpy().ravel()) if isinstance(text, str))
        marks = {next(iter(reading)) for reading in readings if len(reading) == 1} - {""}
        if marks:
            return marks == {mark}
    # Semicolons come from the locales that write thousands with a point.
    return mark == "." and delimiter != ";"


def _build_frame(path: Path | str, source: Rows, header_rows: slice, expected: Expected) -> pd.DataFrame:
    header = [cells for _, cells in source.rows[header_rows]]
    body = [(line, cells) for line, cells in source.rows[header_rows.stop :] if cells not in header]
    if not body:
        raise InputError(f"{path}: holds no table. It needs a header row and at least one row of values.")
    header_line, header_width, delimiter = source.rows[header_rows.start][0], max(map(len, header)), source.delimiter
    if delimiter in {" ", "\t", ";"} and all(len(cells) == header_width + 1 and cells[-1] for _, cells in body):
        # R's write.table gives the row names no header.
        header, header_width = [["", *cells] for cells in header], header_width + 1
    for line, cells in body:
        if delimiter and any(cells[header_width:]):
            raise InputError(
                f"{path}, line {line}: has {len(cells)} cells, but the header on line {header_line} has "
                f"{header_width}. Put quotation marks around any value that holds {delimiter!r}."
            )
    width = max(header_width, *(len(cells) for _, cells in body))
    check_cell_count(path, width * len(body))
    for _, cells in body:
        cells.extend([""] * (width - len(cells)))
    table = pd.DataFrame([cells for _, cells in body], [line for line, _ in body], range(width), dtype=object)
    headers = {index: [cells[index] if index < len(cells) else "" for cells in header] for index in range(width)}
    columns = {index: cells for index, cells in headers.items() if any(cells) or table[index].any()}
    units = name_columns(f"{path}, line {header_line}", columns, expected)
    table = table[list(columns)].set_axis(list(units), axis="columns").rename_axis("line")
    # pandas copies `attrs` at every operation, so only the units of expected columns are kept.
    table.attrs["units"] = {name: units[name] for name in expected.values() if units.get(name)}
    table.attrs |= {"delimiter": delimiter, "encoding": source.encoding}
    return table
