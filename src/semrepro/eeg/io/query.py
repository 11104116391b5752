"""Evaluating `eeg.data.query` on a table of text cells."""

import ast
import re

import numpy as np
import pandas as pd

from semrepro.eeg.io.query_syntax import parse_query
from semrepro.eeg.io.tables import get_column, parse_column
from semrepro.errors import InputError
from semrepro.io.cells import is_number, parse_cell

_TRUTH_VALUES = {"true": "1", "false": "0"}
_EQUALITY_NODES = (ast.Compare, ast.Name, ast.Load, ast.Constant, ast.Eq, ast.NotEq)


def _normalize_text(text: str, value_type: type | None) -> str:
    """Lower case. For `object`, also one spelling for "1", "01", "1.0" and "TRUE"."""
    text = text.casefold()
    if value_type is object and is_number(number := _TRUTH_VALUES.get(text, text)):
        return str(next(iter(parse_cell(number).values())))
    return text


def _infer_value_types(tree: ast.Expression) -> dict[ast.AST, type]:
    """For the nodes of each comparison: `float` with numbers, `object` in any other test of equality, else `str`."""
    value_types: dict[ast.AST, type] = {}
    for node in ast.walk(tree):
        parts = list(ast.walk(node)) if isinstance(node, ast.Compare | ast.Call) else []
        constants = [part.value for part in parts if isinstance(part, ast.Constant)]
        if constants and not any(isinstance(constant, str) for constant in constants):
            value_types |= dict.fromkeys(parts, float)
        elif all(isinstance(part, _EQUALITY_NODES) for part in parts):
            value_types |= dict.fromkeys(parts, object)
        elif constants:
            value_types |= dict.fromkeys(parts, str)
    return value_types


def _convert_column(table: pd.DataFrame, name: str, source: str, value_type: type | None) -> pd.Series:
    """A column in a nullable dtype, so that a comparison with an empty cell is neither true nor false."""
    cells = get_column(table, name, source)
    text = cells.map(lambda cell: _normalize_text(cell, value_type))
    if value_type in (float, None):
        try:
            converted = table.assign(**{str(cells.name): text.replace(_TRUTH_VALUES)})
            numbers = pd.Series(parse_column(converted, name, source), table.index, dtype="Float64")
        except InputError:
            if value_type is float:
                raise
        else:
            return numbers.astype("boolean") if not value_type and numbers.dropna().isin([0, 1]).all() else numbers
    return text.mask(text == "").astype("string")


def evaluate_query(query: str, table: pd.DataFrame, source: str) -> np.ndarray:
    """Which rows meet the condition. Letter case is ignored, and TRUE and FALSE are 1 and 0."""
    tree, columns = parse_query(query)
    value_types = _infer_value_types(tree)
    values = pd.DataFrame(index=table.index)
    for index, node in enumerate(ast.walk(tree)):
        if isinstance(node, ast.Name):  # one variable for each use, since a column may be both text and number
            values[f"_{index}"] = _convert_column(table, columns[node.id], source, value_types.get(node))
            node.id = f"_{index}"
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = _normalize_text(node.value, value_types.get(node))
    try:
        result = values.eval(ast.unparse(tree), engine="python", local_dict={}, global_dict={})
    except (TypeError, ValueError, AttributeError, NotImplementedError, re.PatternError) as error:
        raise InputError(f"eeg.data.query cannot be evaluated on {source} ({error}). Correct it.") from error
    if not pd.api.types.is_bool_dtype(result):
        raise InputError(f"eeg.data.query is not true or false for each row of {source}. Write it as a comparison.")
    return result.fillna(False).to_numpy(dtype=bool)
