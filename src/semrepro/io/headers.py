"""Finding the header of a user's table, and naming its columns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile, zip_longest

from semrepro.errors import InputError
from semrepro.io.cells import is_missing, is_number, normalize_name, split_unit
from semrepro.text import format_list

HEAD_ROW_COUNT = 50
"""The header must be among this many first non-empty rows."""
_MAX_HEADER_ROW_COUNT = 5

Expected = dict[str, str]
"""The names that columns are to get, by the `normalize_name` of the header that has that role."""


def index_expected(columns: Iterable[str], headers: Mapping[str, str]) -> Expected:
    """`headers` gives the header of those `columns` that the file calls by another name."""
    expected = {normalize_name(name): name for name in columns if name not in headers}
    return expected | {_get_key(header): name for name, header in headers.items()}


def _get_key(header: str) -> str:
    return normalize_name(header) or header


def _list_keys(cell: str) -> set[str]:
    """The keys of a header cell, also without its unit, and without the body point of EthoVision's "zone / point"."""
    name = split_unit(cell)[0]
    return {_get_key(cell), _get_key(name), _get_key(name.partition(" / ")[0])}


def count_matches(cells: Iterable[str], expected: Expected) -> int:
    """How many of the expected names a row holds."""
    return len(expected.keys() & {key for cell in set(cells) for key in _list_keys(cell.strip())}) if expected else 0


def find_header(head: Sequence[list[str]], expected: Expected) -> slice:
    """The rows of the header. There are several if units lie below the names, or in an export from EthoVision."""
    start = _find_main_row(head, expected)
    text_rows = list(takewhile(_is_text, head[start + 1 : start + _MAX_HEADER_ROW_COUNT]))
    columns = zip_longest(*head[start + 1 + len(text_rows) :], fillvalue="") if text_rows else ()
    numeric = {index for index, cells in enumerate(columns) if _is_numeric(set(cells))}

    def continues_header(cells: list[str]) -> bool:
        labels = [cell for index, cell in enumerate(cells) if index in numeric and not is_missing(cell)]
        return bool(labels) and (not cells[0] or any(not split_unit(label)[0] for label in labels))

    stop = start + 1 + len(list(takewhile(continues_header, text_rows)))
    names = list(filter(None, head[start]))
    if stop > start + 1 or len(set(names)) < len(names):
        while start and not (above := head[start - 1])[0] and sum(map(bool, above)) > 1 and _is_text(above):
            start -= 1
    return slice(start, stop)


def _is_text(cells: Iterable[str]) -> bool:
    return not any(map(is_number, cells))


def _is_numeric(cells: set[str]) -> bool:
    return not _is_text(cells) and all(is_missing(cell) or is_number(cell) for cell in cells)


def _find_main_row(head: Sequence[list[str]], expected: Expected) -> int:
    """The row with most of the expected names or, if none has two, the first that spans the table."""
    matches = [count_matches(cells, expected) for cells in head]
    if max(matches) > 1:
        return matches.index(max(matches))
    filled = [{index for index, cell in enumerate(cells) if cell} for cells in head]
    used = {index for index, count in Counter(index for row in filled for index in row).items() if count > 1}
    # The cell above a column of row names is often empty.
    spanned = used - {min(used, default=0)}
    return next((row for row, cells in enumerate(filled) if len(cells & spanned) > 0.6 * len(spanned)), 0)


def name_columns(location: str, header: Mapping[int, Sequence[str]], expected: Expected) -> dict[str, str]:
    """Each column's distinct name, with its unit. `header` has the cells above the column at each index.

    Expected names get their given spelling, a column without a header is "column 3", and a repeat is "name (2)".
    """
    texts = {index: " ".join(dict.fromkeys(filter(None, cells))) for index, cells in header.items()}
    exact: dict[str, list[int]] = {}
    partial: dict[str, list[int]] = {}
    for index, cells in header.items():
        if (key := _get_key(texts[index])) in expected:
            exact.setdefault(key, []).append(index)
        elif keys := expected.keys() & set().union(*map(_list_keys, (texts[index], *cells))):
            partial.setdefault(max(sorted(keys), key=len), []).append(index)
    roles = {}
    for key, (index, *others) in (partial | exact).items():
        if others:
            found = format_list((texts[other] for other in (index, *others)), quoted=True)
            raise InputError(f"{location}: several columns could be '{expected[key]}': {found}. Keep or rename one.")
        roles[index] = expected[key]
    counts = Counter(expected.values())
    units = {}
    for index, cells in header.items():
        name = roles.get(index) or texts[index] or f"column {index + 1}"
        counts[name] += index not in roles
        unit = next(filter(None, (split_unit(cell)[1] for cell in reversed(cells))), "")
        units[name if index in roles or counts[name] == 1 else f"{name} ({counts[name]})"] = unit
    return units
