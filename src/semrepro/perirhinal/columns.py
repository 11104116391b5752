"""What the two kinds of user table share: required columns, and columns of names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from semrepro.errors import InputError
from semrepro.io.tables import SUMMARY_WORDS, find_summary_labels, is_missing, read_table, split_words
from semrepro.perirhinal.limits import MAX_TABLE_BYTES
from semrepro.text import format_list

format_names = partial(format_list, quoted=True)


def read_columns(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str],
    max_row_count: int,
    headers: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """`read_table`, refusing a table that is too large or lacks a required column. Rows without values are dropped.

    `headers` is `perirhinal.columns`, for a table to which that setting applies.
    """
    if path.is_file() and path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path}: is larger than {MAX_TABLE_BYTES / 1e6:.0f} MB. Keep only the columns needed.")
    table = read_table(path, [*required, *optional], headers=headers)
    found = f"Found {format_names(table.columns, 30)}."
    if missing := [header for name, header in (headers or {}).items() if name not in table]:
        raise InputError(f"{path}: has no column {format_names(missing)}, which perirhinal.columns names. {found}")
    if missing := [name for name in required if name not in table]:
        remedy = "" if headers is None else f", or give its header as in perirhinal.columns: {{{missing[0]}: HEADER}}"
        raise InputError(f"{path}: has no column {format_names(missing)}. {found} Rename or add one{remedy}.")
    if len(table) > max_row_count:
        raise InputError(f"{path}: has {len(table):,} rows, and the limit is {max_row_count:,}. Split it.")
    return table[~table.isin({cell for cell in set(table.to_numpy().flat) if is_missing(cell)}).all(axis=1)]


def find_summary_rows(table: pd.DataFrame, identifier: str, factors: Sequence[str]) -> pd.Series:
    """Whether each row holds totals, means or a footnote instead of data.

    A statistic is named in the `identifier` column, possibly with levels of `factors`, as in "Mean sham". If that
    cell is empty, it may be named in any column.
    """
    qualifiers = {word for name in factors for label in set(table[name]) for word in split_words(label)}
    qualifiers = {word for word in qualifiers if not word.isdigit()}
    labels = set(table[identifier])
    statistics = find_summary_labels(labels, qualifiers) | {
        text for text in labels if split_words(text) & SUMMARY_WORDS
    }
    # If every row is labelled as a mean, the means are the data.
    is_summary = table[identifier].isin(statistics if labels - statistics else ())
    unnamed = table[table[identifier].str.casefold().isin({"", "all", "-", *qualifiers})]
    is_summary[unnamed.index] |= unnamed.isin(find_summary_labels(unnamed.to_numpy().flat, qualifiers)).any(axis=1)
    is_footnote = (is_summary | ((table != "").sum(axis=1) == 1))[::-1].cummin()[::-1]
    return is_summary | is_footnote


def describe_reading(table: pd.DataFrame, is_summary: pd.Series) -> list[str]:
    """Sentences on the encoding if it was inferred, and on the rows that are not data."""
    notes = ["The file is not Unicode, so it is read as Windows-1252."] * (table.attrs["encoding"] == "windows-1252")
    if is_summary.any():
        lines = format_list(table.index[is_summary])
        notes.append(f"Totals, means and footnotes are not data, so these lines are left out: {lines}.")
    return notes


def normalize_label(label: str) -> str:
    """Case and spacing do not distinguish labels. Signs do, as in "+/+" and "-/-"."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def match_label(name: str, labels: Sequence[str]) -> str | None:
    """The table's spelling of a name from the config, where YAML turns 0.50 into 0.5."""
    matches = (label for key in (normalize_label, _normalize_number) for label in labels if key(label) == key(name))
    return next(matches, None)


def _normalize_number(label: str) -> float | str:
    return float(label.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", label) else label


def read_labels(table: pd.DataFrame, column: str, path: Path, max_count: int | None = None) -> pd.Series:
    """A column of names, each in the spelling of its first occurrence."""
    cells = table[column]
    reject_rows(path, table, column, cells == "", "Fill it in, or remove the row.")
    spellings: dict[str, str] = {}
    names = cells.map({label: spellings.setdefault(normalize_label(label), label) for label in cells.unique()})
    if max_count and len(spellings) > max_count:
        raise InputError(
            f"{path}: '{column}' has {len(spellings):,} values, and the limit is {max_count}. Check that column."
        )
    return names


def reject_rows(path: Path, table: pd.DataFrame, column: str, invalid: pd.Series, remedy: str) -> None:
    """Raise InputError for the first line that is `invalid`, naming its value in `column`."""
    if invalid.any():
        line = invalid.idxmax()
        cell = table.at[line, column]
        raise InputError(f"{path}, line {line}: {column} is {format_names([cell]) if cell else 'empty'}. {remedy}")
