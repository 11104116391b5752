"""The syntax of `eeg.data.query`: the part of pandas' query language that cannot run code.

A query is saved with each model, and a model may come from someone else.
"""

import ast
import re

_ATTRIBUTES = {
    "abs",
    "between",
    "contains",
    "endswith",
    "isin",
    "isna",
    "isnull",
    "notna",
    "notnull",
    "startswith",
    "str",
}
_NODES = (
    *(ast.Expression, ast.Name, ast.Load, ast.Constant, ast.List, ast.Tuple, ast.Compare, ast.cmpop),
    *(ast.BoolOp, ast.boolop, ast.UnaryOp, ast.unaryop, ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Mod),
)
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`(?P<quoted>[^`]+)`|(?P<operator>&&?|\|\|?)""")


def _is_allowed(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr=name) | ast.Call(func=ast.Attribute(attr=name)):
            return name in _ATTRIBUTES
        case ast.Compare(left=ast.Constant(), ops=[ast.In() | ast.NotIn()]):  # pandas would not search the text
            raise ValueError("cannot search a column with `in`: write column.str.contains('text')")
    return isinstance(node, _NODES)


def parse_query(query: str) -> tuple[ast.Expression, dict[str, str]]:
    """The query's syntax tree, and the column that each of its variables stands for. Raises ValueError."""
    quoted_names: dict[str, str] = {}

    def translate_token(token: re.Match[str]) -> str:
        if token["quoted"]:
            quoted_names[variable := f"_column_{len(quoted_names)}"] = token["quoted"]
            return variable
        # As in pandas, & and | have the precedence of `and` and `or`.
        return {"&": " and ", "|": " or "}[token[0][0]] if token["operator"] else token[0]

    try:
        tree = ast.parse(_TOKEN.sub(translate_token, query).strip(), mode="eval")
    except SyntaxError, RecursionError, MemoryError:
        raise ValueError("is not a condition such as \"correct == 1 and block != 'practice'\"") from None
    if not all(map(_is_allowed, ast.walk(tree))):
        raise ValueError("may hold only columns, values, comparisons, arithmetic, and, or, not and in")
    columns = {node.id: quoted_names.get(node.id, node.id) for node in ast.walk(tree) if isinstance(node, ast.Name)}
    if not columns:
        raise ValueError("names no column")
    return tree, columns
