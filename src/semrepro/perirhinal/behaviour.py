"""Reading the results of a spontaneous object recognition experiment."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from semrepro.errors import InputError
from semrepro.io.tables import find_summary_labels, get_unit, parse_numbers
from semrepro.perirhinal import limits
from semrepro.perirhinal.columns import (
    describe_reading,
    find_summary_rows,
    format_names,
    match_label,
    normalize_label,
    read_columns,
    read_labels,
    reject_rows,
)
from semrepro.perirhinal.settings import Role
from semrepro.text import format_count, format_series

SINGLE_CONDITION = "all"
"""The condition of a table without that column."""
_CONTROL = re.compile(r"(?<![a-z])(sham|control|intact)s?(?![a-z])")


class Behaviour(NamedTuple):
    cells: pd.DataFrame
    """`subject, group, condition, d, trials` of the complete animals: controls first, each from easiest to hardest."""
    excluded: pd.DataFrame
    """`subject, group, missing`: the animals that lack a condition, and which."""
    notes: list[str]
    """What was found and done, in sentences."""
    notices: list[str]
    """The lines for the terminal: what was left out or inferred."""


def read_behaviour(
    path: Path,
    control_group: str | None = None,
    condition_order: Sequence[str] | None = None,
    columns: Mapping[Role, str] | None = None,
) -> Behaviour:
    """Score each row, average an animal's rows in each condition, and exclude the animals that lack one."""
    table, reading_notes = _read_trial_rows(path, columns or {}, condition_order or ())
    d, source = _read_scores(path, table)
    trials = pd.DataFrame(
        {
            "subject": read_labels(table, "subject", path),
            "group": read_labels(table, "group", path, limits.MAX_GROUP_COUNT),
            "condition": _read_conditions(path, table),
            "d": d,
        }
    )
    moved = trials["group"] != trials.groupby("subject")["group"].transform("first")
    if moved.any():
        both = format_names(trials.loc[trials["subject"] == trials["subject"][moved].iloc[0], "group"].unique())
        reject_rows(
            path, table, "subject", moved, f"It is in the groups {both}: correct one, or rename one of two animals."
        )
    groups = _order_groups(path, list(trials["group"].unique()), control_group)
    conditions = _order_conditions(path, list(trials["condition"].unique()), condition_order)

    group_of = trials.groupby("subject", sort=False)["group"].first()
    group_of = group_of.sort_values(key=lambda names: names.map(groups.index), kind="stable")
    cells = trials.groupby(["subject", "condition"])["d"].agg(d="mean", trials="count")
    found = cells[cells["trials"] > 0].groupby("subject").size().reindex(group_of.index, fill_value=0)
    complete = group_of[found == len(conditions)]
    excluded = _list_excluded(trials, group_of[found < len(conditions)], conditions)
    sizes = complete.value_counts().reindex(groups, fill_value=0)
    if sizes.min() < 2:
        lacking = f" These lack a condition: {format_names(excluded['subject'])}." if len(excluded) else ""
        raise InputError(
            f"{path}: group '{sizes.idxmin()}' has {format_count(sizes.min(), 'animal')} with a score in "
            f"each of {format_names(conditions)}, and the ANOVA needs 2.{lacking} "
            "Check the names, or add the missing rows."
        )
    every_cell = pd.MultiIndex.from_product([complete.index, conditions], names=["subject", "condition"])
    cells = cells.reindex(every_cell).reset_index()
    cells.insert(1, "group", cells["subject"].map(complete))

    order = "as configured" if condition_order else "as in the file; perirhinal.condition_order changes it"
    notes = [
        f"The analysis includes {format_series(f'{size} {group}' for group, size in sizes.items())} animals. "
        f"The control group is {groups[0]}.",
        f"The conditions, from easiest to hardest, are {format_series(conditions)} ({order})."
        if len(conditions) > 1
        else "There is one condition, so the groups are compared by a one-way ANOVA.",
        source,
    ]
    notices = [f"{animal.subject} is left out, having no {animal.missing}." for animal in excluded.itertuples()]
    notes += reading_notes + _describe_omissions(trials, cells, excluded)
    return Behaviour(cells, excluded, notes, reading_notes + notices)


def _read_trial_rows(
    path: Path, columns: Mapping[Role, str], condition_order: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The table without its rows of totals and means, and notes on how it was read."""
    # Times that the config names take precedence over a column that happens to be called d.
    scores = ["novel", "familiar"] if columns.keys() & {"novel", "familiar"} else ["d", "novel", "familiar"]
    headers = {str(role): header for role, header in columns.items()}
    table = read_columns(path, ["subject", "group"], ["condition", *scores], limits.MAX_BEHAVIOUR_ROW_COUNT, headers)
    table = table.drop(columns=[] if "d" in {*scores, *columns} else ["d"], errors="ignore")
    is_summary = find_summary_rows(table, "subject", [name for name in ("group", "condition") if name in table])
    if "condition" in table:
        labels = table.loc[~is_summary, "condition"].map(normalize_label)
        conditions = list(labels.unique())
        # "Average" is a level of difficulty if other conditions follow it.
        statistics = find_summary_labels(conditions) - ({"average"} & set(conditions[:-1]))
        statistics -= set(map(normalize_label, condition_order))
        is_summary[labels.index] = labels.isin(statistics if len(statistics) < len(conditions) else ())
    if is_summary.all():
        raise InputError(f"{path}: has no row with an animal's score. Give one row per animal and condition.")
    return table[~is_summary], describe_reading(table, is_summary)


def _read_conditions(path: Path, table: pd.DataFrame) -> pd.Series | str:
    if "condition" in table:
        return read_labels(table, "condition", path, limits.MAX_CONDITION_COUNT)
    # Averaging these rows could silently merge conditions whose column has another header.
    remedy = (
        "It has several rows, but no column is called 'condition'. Give that column's header as in "
        "perirhinal.columns: {condition: HEADER}, or add one with a single value to average the rows."
    )
    reject_rows(path, table, "subject", table["subject"].map(normalize_label).duplicated(), remedy)
    return SINGLE_CONDITION


def _read_scores(path: Path, table: pd.DataFrame) -> tuple[pd.Series, str]:
    """Each row's d, NaN where it has none, and a sentence on where it came from."""
    if "d" in table and (given := parse_numbers(table, "d", path)).notna().any():
        return given, "The score d is taken from the table."
    if "novel" not in table or "familiar" not in table:
        raise InputError(
            f"{path}: has no scores. Give a column 'd', or exploration times in both 'novel' and 'familiar'. "
            f"Found {format_names(table.columns, 30)}. perirhinal.columns can give these roles to other headers."
        )
    units = [get_unit(table, name) for name in ("novel", "familiar")]
    if all(units) and len({re.sub(r"sec(ond)?s?", "s", unit.casefold()) for unit in units}) > 1:
        raise InputError(f"{path}: 'novel' is in {units[0]} but 'familiar' in {units[1]}. Give both in one unit.")
    novel, familiar = parse_numbers(table, "novel", path), parse_numbers(table, "familiar", path)
    for times in (novel, familiar):
        reject_rows(path, table, str(times.name), times < 0, "A time cannot be negative: leave a missing one empty.")
    return (novel - familiar) / (novel + familiar), "Each row's score is d = (novel − familiar) / (novel + familiar)."


def _order_groups(path: Path, found: list[str], control: str | None) -> list[str]:
    """The control group, then the others."""
    if len(found) < 2:
        raise InputError(
            f"{path}: has only the group {format_names(found)}. The ANOVA needs a control and a lesioned group."
        )
    if control is None:
        matches = [name for name in found if _CONTROL.search(normalize_label(name))]
        if len(matches) != 1:
            raise InputError(
                f"{path}: which of {format_names(found)} is unlesioned? Set perirhinal.control_group to it."
            )
        (control,) = matches
    control = _require_label(path, control, found, "control_group")
    return [control, *(name for name in found if name != control)]


def _order_conditions(path: Path, found: list[str], order: Sequence[str] | None) -> list[str]:
    ordered = [_require_label(path, name, found, "condition_order") for name in order or found]
    if sorted(ordered) != sorted(found):
        raise InputError(f"{path}: perirhinal.condition_order must name each of {format_names(found)} once.")
    return ordered


def _require_label(path: Path, name: str, found: list[str], setting: str) -> str:
    if (label := match_label(name, found)) is None:
        raise InputError(f"{path}: has no '{name}', which perirhinal.{setting} names. Found {format_names(found)}.")
    return label


def _list_excluded(trials: pd.DataFrame, group_of: pd.Series, conditions: list[str]) -> pd.DataFrame:
    scored = set(trials.dropna()[["subject", "condition"]].itertuples(index=False, name=None))
    rows = [
        (subject, group, ", ".join(name for name in conditions if (subject, name) not in scored))
        for subject, group in group_of.items()
    ]
    return pd.DataFrame(rows, columns=["subject", "group", "missing"], dtype=object)


def _describe_omissions(trials: pd.DataFrame, cells: pd.DataFrame, excluded: pd.DataFrame) -> list[str]:
    notes = []
    if cells["trials"].max() > 1:
        notes.append(f"An animal's trials in one condition, up to {cells['trials'].max()}, are averaged.")
    if len(unscored := trials[trials["d"].isna()]):
        rows = format_names(
            f"{subject} in {condition}" for subject, condition in unscored[["subject", "condition"]].values
        )
        notes.append(
            f"The analysis leaves out {format_count(len(unscored), 'row')} without a score or any exploration: {rows}."
        )
    if len(excluded):
        animals = "; ".join(f"{animal.subject} (no {animal.missing})" for animal in excluded.itertuples())
        notes.append(
            f"The analysis leaves out {format_count(len(excluded), 'animal')} with a missing condition: {animals}."
        )
    if (trials["d"].abs() > 1).any():
        notes.append("Some scores lie outside −1 to 1, so they are not on the scale of the model's d.")
    return notes
