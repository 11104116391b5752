"""Reading a user's stimulus lists."""

from pathlib import Path

import pandas as pd

from semrepro.errors import InputError
from semrepro.io.tables import parse_numbers
from semrepro.perirhinal import limits
from semrepro.perirhinal.columns import (
    describe_reading,
    find_summary_rows,
    format_names,
    normalize_label,
    read_columns,
    read_labels,
    reject_rows,
)
from semrepro.perirhinal.dataset import ROLES, VALUE_COLUMNS, VALUE_COUNT

_LABEL_COLUMNS = ["condition", "pair", "role"]


def read_stimuli(path: Path) -> tuple[pd.DataFrame, list[str]]:
    """One row per object: `condition, pair, role, delay, x1 … x8`, and notes on how the file was read.

    A condition is one list. Conditions and pairs keep their order in the file. Before the test come the list's
    interferers, whose `pair` is ignored, and `delay` random objects.
    """
    extra = f"x{VALUE_COUNT + 1}"
    table = read_columns(path, [*_LABEL_COLUMNS, *VALUE_COLUMNS], ["delay", extra], 2 * limits.MAX_PAIR_COUNT)
    if extra in table:
        raise InputError(
            f"{path}: has a column '{extra}', but an object has {VALUE_COUNT} values. Keep x1 to x{VALUE_COUNT}."
        )
    roles = table["role"].map(normalize_label)
    is_summary = find_summary_rows(table, "condition", []) & ~roles.isin(ROLES)
    notes, table, roles = describe_reading(table, is_summary), table[~is_summary], roles[~is_summary]
    reject_rows(path, table, "role", ~roles.isin(ROLES), "Write sample, novel or interferer.")
    is_interferer = roles == "interferer"
    if is_interferer.all():
        raise InputError(f"{path}: has no pair. Give at least one sample row and one novel row.")
    lists = pd.DataFrame(
        {
            "condition": read_labels(table, "condition", path, limits.MAX_CONDITION_COUNT),
            "pair": read_labels(table[~is_interferer], "pair", path).reindex(table.index, fill_value=""),
            "role": roles,
        }
    )
    has_no_pair = is_interferer.groupby(lists["condition"]).transform("all")
    reject_rows(path, table, "condition", has_no_pair, "It has only interferers: add a sample and a novel row.")
    lists["delay"] = _read_delays(path, table, lists["condition"])
    for column in VALUE_COLUMNS:
        lists[column] = parse_numbers(table, column, path)
        reject_rows(path, table, column, ~lists[column].between(0, 1), "Give a value from 0 to 1, the weights' range.")

    pairs = lists.groupby(["condition", "pair"], sort=False)
    unpaired = ~is_interferer & ((pairs["role"].transform("size") != 2) | lists.duplicated(_LABEL_COLUMNS, keep=False))
    condition = format_names(lists["condition"][unpaired][:1])
    reject_rows(path, table, "pair", unpaired, f"In condition {condition}, give it one sample row and one novel row.")
    return lists.iloc[pairs.ngroup().to_numpy().argsort(kind="stable")].reset_index(drop=True), notes


def _read_delays(path: Path, table: pd.DataFrame, conditions: pd.Series) -> pd.Series:
    if "delay" not in table:
        return pd.Series(0, table.index)
    given = parse_numbers(table, "delay", path)
    reject_rows(path, table, "delay", (given < 0) | (given % 1 > 0), "Give a whole number of interfering objects.")
    delays = given.groupby(conditions).transform("first").fillna(0)
    reject_rows(path, table, "delay", given.notna() & (given != delays), "Give each condition only one delay.")
    if delays.groupby(conditions).first().sum() > limits.MAX_INTERFERER_COUNT:
        raise InputError(
            f"{path}: the delays add up to more than {limits.MAX_INTERFERER_COUNT:,} objects. Shorten them."
        )
    return delays.astype(int)
