"""Finds the items, features and counts in a user's table of norms, wide or long."""

import re
import unicodedata
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from semrepro.dementia.limits import check_dataset_size
from semrepro.errors import InputError
from semrepro.io.tables import (
    convert_frame,
    find_row_number_columns,
    find_summary_labels,
    is_missing,
    normalize_name,
    parse_numbers,
    read_table,
)
from semrepro.text import format_list

KNOWN_HEADERS = {
    "item": ("concept", "item", "exemplar", "word", "cue", "name", "vectors"),
    "feature": ("feature", "property", "attribute"),
    "count": ("prod_freq", "pf", "production_frequency", "count", "freq", "n", "value"),
    "frequency": ("frequency",),
    "category": ("category", "domain"),
}
SIZE_REMEDY = "Use a part of the norms."
_BOOLEANS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_IDENTIFIER_HEADER = re.compile(r"(participant|subject|rater|trial)(no|nr|number)?|(participant|subject|rater|\w+_)?id")
_HOMONYMS = {"mean", "average", "overall"}
"""Statistics that are also plausible features or items."""
_LETTER = r"[^\W\deE]"


def normalize_spelling(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _unify_spellings(names: pd.Series) -> pd.Series:
    """Names that differ only in case or a final full stop, all spelt as the first of them."""
    first: dict[str, str] = {}
    return names.map({name: first.setdefault(normalize_spelling(name), name) for name in names.unique()})


class NormsTable:
    """A table whose columns are found by their role. `configured` gives the user's header of a role, or None."""

    def __init__(self, source: Path | pd.DataFrame, configured: Mapping[str, str | None]) -> None:
        self.configured, self.notes = configured, list[str]()
        self._headers = {role: [name] if (name := configured[role]) else known for role, known in KNOWN_HEADERS.items()}
        expected = [name for names in self._headers.values() for name in names]
        if isinstance(source, pd.DataFrame):
            self.name, self.cells = "The DataFrame", convert_frame(source, expected)
            if len(self.cells.columns) == len(source.columns) and not self.find_item_column():
                self.cells = convert_frame(source.rename_axis("item"), expected)
        else:
            self.name, self.cells = str(source), read_table(source, expected)
        if self.cells.attrs.get("encoding") == "windows-1252":
            self.notes.append("The file is not UTF-8, and was read as Windows-1252.")

    def find_column(self, role: str, *, required: bool = True) -> str | None:
        """The role's column. If `required`, a configured header must exist."""
        column = next((name for name in self._headers[role] if name in self.cells.columns), None)
        if column is None and required and (name := self.configured[role]):
            matches = get_close_matches(name, self.cells.columns, n=1)
            hint = f"Did you mean '{matches[0]}'?" if matches else f"Its columns are {self.format_columns()}."
            raise InputError(f"{self.name}: has no column '{name}' (dementia.data.{role}_column). {hint}")
        return column

    def format_columns(self) -> str:
        return format_list(self.cells.columns, quoted=True)

    def find_item_column(self) -> str | None:
        """The column with a known header, or else the first leading column of text that has no other role."""
        taken = {self.find_column(role, required=False) for role in ("feature", "category")}
        candidates = [name for name in self.cells.columns[:3] if name not in taken]
        known, text = self.find_column("item"), next(filter(self._is_text, candidates), None)
        if known and text and not self.configured["item"] and not self.find_column("feature", required=False):
            # In a wide table, repeated numbers under a header such as "word" are a feature of that name.
            return text if self.cells[known].duplicated().any() and not self._is_text(known) else known
        return known or text

    def read_attribute(self, role: str, item_column: str, *, required: bool = True) -> pd.Series | None:
        """Each item's frequency or category. An unconfigured column is ignored if it varies within an item."""
        column = self.find_column(role, required=required)
        if column is None:
            return None
        if role == "frequency":
            values = parse_numbers(self.cells, column, self.name)
        else:
            values = _unify_spellings(self.cells[column]).mask(self.cells[column].map(is_missing))
        grouped = values.groupby(self.cells[item_column], sort=False)
        varies = grouped.nunique() > 1
        if varies.any() and self.configured[role]:
            raise InputError(f"{self.name}: '{varies.idxmax()}' has several values of '{column}'. Give each item one.")
        return None if varies.any() else grouped.first()

    def read_counts(self, *, attributes_required: bool) -> tuple[pd.DataFrame, dict[str, pd.Series | None]]:
        """The counts (items, features), and the items' frequencies and categories by role."""
        feature = self.find_column("feature")
        if feature and not (self.configured["feature"] or self._is_text(feature)):
            feature = None
        item = self.find_item_column() or next((name for name in self.cells.columns if name != feature), None)
        if item is None or item == feature or len(self.cells.columns) < 2:
            raise InputError(
                f"{self.name}: needs a column of items and at least one more, separated by commas or tabs."
            )
        self._drop_unlabelled_summaries([item, feature] if feature else [item])
        if feature:
            self.cells[[item, feature]] = self.cells[[item, feature]].apply(_unify_spellings)
        roles = ("frequency", "category")
        attributes = {role: self.read_attribute(role, item, required=attributes_required) for role in roles}
        used = {item, feature, *(values.name for values in attributes.values() if values is not None)}
        columns = self._exclude_row_numbers([name for name in self.cells.columns if name not in used], item)
        counts = self._read_long(item, feature, columns) if feature else self._read_wide(item, columns)
        return self._drop_summaries(counts), attributes

    def _list_values(self, column: str) -> list[str]:
        return [text for text in self.cells[column].unique() if not is_missing(text)]

    def _is_text(self, column: str) -> bool:
        values = self._list_values(column)
        word_count = sum(bool(re.search(_LETTER, text)) and text.lower() not in _BOOLEANS for text in values)
        return word_count > len(values) / 2

    def _parse_counts(self, column: str) -> pd.Series:
        if all(text.lower() in _BOOLEANS for text in self._list_values(column)):
            return self.cells[column].str.lower().map(_BOOLEANS).astype(float)
        return parse_numbers(self.cells, column, self.name)

    def _drop_unlabelled_summaries(self, key_columns: list[str]) -> None:
        """Drop rows such as "Total,,21", which have no item or no feature. Any other such row is an error."""
        is_empty = self.cells[key_columns] == ""
        rows = self.cells[is_empty.any(axis=1)]
        labels = find_summary_labels(rows.to_numpy().ravel(), self.cells[key_columns[0]].drop(rows.index))
        for line in rows.index[~rows.isin(labels).any(axis=1)]:
            raise InputError(f"{self.name}, line {line}: '{is_empty.loc[line].idxmax()}' is empty. Fill it in.")
        self.cells = self.cells.drop(rows.index)
        self._note_exclusion("Rows of summary statistics", sorted(labels))

    def _exclude_row_numbers(self, columns: list[str], item: str) -> list[str]:
        data_rows = self.cells[~self.cells[item].isin(find_summary_labels(self.cells[item]))]
        row_numbers = [name for name in find_row_number_columns(data_rows) if name in columns]
        self._note_exclusion("Columns of row numbers", row_numbers)
        return [name for name in columns if name not in row_numbers]

    def _read_long(self, item: str, feature: str, columns: list[str]) -> pd.DataFrame:
        frequency = self.find_column("frequency", required=False)
        count = self.find_column("count") or (frequency if frequency in columns else None)
        item_codes, items = pd.factorize(self.cells[item])
        feature_codes, features = pd.factorize(self.cells[feature])
        check_dataset_size(self.name, len(items), len(features), SIZE_REMEDY)
        values = self._parse_counts(count) if count else pd.Series(1.0, self.cells.index)
        for line in values.index[values.isna()]:
            raise InputError(f"{self.name}, line {line}: '{count}' has no value. Fill it in, or remove the line.")
        numeric = [name for name in columns if self._list_values(name) and not self._is_text(name)]
        candidates = [name for name in numeric if not _IDENTIFIER_HEADER.fullmatch(re.sub(r"\W", "", name.lower()))]
        if candidates and not count:
            raise InputError(
                f"{self.name}: {format_list(candidates, 5, quoted=True)} may or may not count the feature. "
                "Name the counts in dementia.data.count_column, or remove the numeric columns."
            )
        counts = np.zeros((len(items), len(features)))
        np.add.at(counts, (item_codes, feature_codes), values.to_numpy())
        source = f"counts from '{count}'" if count else "each row counting once"
        note = f"The long table has {len(values):,} rows: items from '{item}', features from '{feature}' and {source}."
        if repeat_count := self.cells.duplicated([item, feature]).sum():
            note += f" Rows that repeat an item and feature ({repeat_count:,}) were added up."
        self.notes.insert(0, note)
        return pd.DataFrame(counts, index=items, columns=features, copy=False)

    def _read_wide(self, item: str, columns: list[str]) -> pd.DataFrame:
        hint = "If the table has one row per item and feature, set dementia.data.feature_column."
        if self.configured["count"]:
            raise InputError(f"{self.name}: has no column of feature names for count_column to go with. {hint}")
        names = self.cells[item]
        check_dataset_size(self.name, names.nunique(), len(columns), SIZE_REMEDY)
        for line, name in names[names.duplicated() & ~names.isin(find_summary_labels(names))].items():
            raise InputError(f"{self.name}, line {line}: '{name}' has a second row. Rename or merge it. {hint}")
        # A few columns of text are remarks. Many are features marked by words, which `parse_numbers` then refuses.
        remarks = [name for name in columns if self._is_remark(name)]
        remarks = remarks if len(remarks) <= len(columns) / 3 else []
        counts = {name: self._parse_counts(name).to_numpy() for name in columns if name not in remarks}
        self.notes.insert(0, f"The wide table has {len(names):,} rows, with items from '{item}'.")
        self._note_exclusion("Columns of text", remarks)
        return pd.DataFrame(counts, index=names.to_numpy(), dtype=float).fillna(0)

    def _is_remark(self, column: str) -> bool:
        return self._is_text(column) and all(re.search(_LETTER, text) for text in self._list_values(column))

    def _drop_summaries(self, counts: pd.DataFrame) -> pd.DataFrame:
        items = _find_summary_rows(counts.drop(columns=list(find_summary_labels(counts.columns))))
        features = _find_summary_rows(counts.drop(index=items).T)
        self._note_exclusion("Summary statistics", [*items, *features])
        return counts.drop(index=items, columns=features)

    def _note_exclusion(self, description: str, names: list[str]) -> None:
        if names:
            self.notes.append(f"{description} were left out: {format_list(names, 5, quoted=True)}.")


def _find_summary_rows(counts: pd.DataFrame) -> list[str]:
    """The labels of the rows of statistics. A homonym is data if it is on the others' scale and is not their mean."""
    labels = find_summary_labels(counts.index)
    others = counts.drop(index=list(labels)).to_numpy()

    def is_data(label: str) -> bool:
        values = counts.loc[label].to_numpy()
        is_on_scale = values.max(initial=0) <= others.max(initial=0) and (values % 1 == 0).all()
        return is_on_scale and not np.allclose(values, others.mean(axis=0), atol=0.5)

    kept = {label for label in labels if normalize_name(label) in _HOMONYMS and is_data(label)}
    return sorted(find_summary_labels(labels - kept))
