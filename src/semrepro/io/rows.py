"""The rows of a delimited text file or an xlsx workbook, as text."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from semrepro.errors import InputError
from semrepro.io.cells import normalize_cell, normalize_name
from semrepro.io.headers import HEAD_ROW_COUNT, Expected, count_matches

MAX_BYTES = 200_000_000
MAX_CELL_COUNT = 25_000_000
_NOT_WESTERN = re.compile(rb"[\x80-\x9f\xa1-\xff]{4}|[\xc2\xc3][\x80-\xbf]")
"""Nearly all bytes are valid Windows-1252. These sequences come from other scripts, or from damaged UTF-8."""

Row = tuple[int, list[str]]
"""A line number, and the cells that start on that line."""


class Rows(NamedTuple):
    """The non-empty rows of a table. Only a text file has a `delimiter` and an `encoding`."""

    rows: list[Row]
    delimiter: str = ""
    encoding: str = ""


def read_rows(path: Path, expected: Expected) -> Rows:
    """The `expected` names decide the delimiter, or the sheet of a workbook."""
    if path.suffix.lower() in {".xls", ".ods", ".numbers"}:
        raise InputError(f"{path}: {path.suffix} files cannot be read. Save the table as .xlsx or CSV.")
    try:
        _check_size(path, path.stat().st_size)
        if path.suffix.lower() in {".xlsx", ".xlsm"}:
            return Rows(_read_workbook_rows(path, expected))
        return _read_text_rows(path, expected)
    except OSError as error:
        remedy = "It is a link to a missing file: download its content." if path.is_symlink() else "Check the path."
        raise InputError(f"{path}: cannot be read ({error.strerror}). {remedy}") from None


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{path}: holds {size / 1e6:.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f} MB. "
            "Keep only the rows and columns that are needed."
        )


def normalize_rows(path: Path | str, rows: Iterable[Row]) -> Iterator[Row]:
    """The non-empty rows, with `normalize_cell` applied."""
    count = 0
    for line, cells in rows:
        count += len(cells)
        check_cell_count(path, count)
        normalized = list(map(normalize_cell, cells))
        if any(normalized):
            yield line, normalized


def check_cell_count(path: Path | str, count: int) -> None:
    if count > MAX_CELL_COUNT:
        raise InputError(
            f"{path}: has more than {MAX_CELL_COUNT:,} cells. Keep only the rows and columns that are needed."
        )


def _decode(path: Path) -> tuple[str, str]:
    """The text and its encoding: that of the byte-order mark, or else UTF-8 if it is valid, or else Windows-1252."""
    content = path.read_bytes() or b"\n"  # UnicodeDammit reports an empty result as a failure
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    is_supported = encoding.startswith("utf-") or (encoding == "windows-1252" and not _NOT_WESTERN.search(content))
    if not is_supported or decoded.contains_replacement_characters or "\0" in text:
        raise InputError(f"{path}: is not UTF-8, UTF-16 or Windows-1252 text. Save it as 'CSV UTF-8' or as .xlsx.")
    return text, encoding


def _read_text_rows(path: Path, expected: Expected) -> Rows:
    text, encoding = _decode(path)
    source = io.StringIO(text, newline=None)

    def split_rows(delimiter: str) -> Iterator[Row]:
        source.seek(0)
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
        start = 0
        try:
            for cells in reader:
                # A quote left open reads the rows below it as one cell.
                if reader.line_num - start > 1 and any(
                    cell.count("\n") and _contains_rows(cell, delimiter, cells) for cell in cells
                ):
                    raise csv.Error("a quotation mark is never closed")
                yield start + 1, cells
                start = reader.line_num
        except csv.Error as error:
            raise InputError(f"{path}, line {start + 1}: {error}. Fix that line.") from None

    def score_candidate(delimiter: str) -> tuple[int, int]:
        source.seek(0)
        lines = islice((line for line in source if line.strip(",;\t| \n")), HEAD_ROW_COUNT)
        head = [
            line.replace('"', "").split(delimiter)
            for line in (re.sub(r'"[^"]*"', _remove_delimiters, line) for line in lines)
        ]
        widths = Counter(len(cells) for cells in head if len(cells) > 1)
        names = max((count_matches(cells, expected) for cells in head if len(cells) > 1), default=0)
        return names, max(widths.values(), default=0)

    # A tie goes to the earlier one: commas also occur inside the numbers of the other kinds of file.
    scores = {delimiter: score_candidate(delimiter) for delimiter in "\t;|,"}
    delimiter = max(scores, key=scores.__getitem__)
    if scores[delimiter][0] == 0 and scores[delimiter][1] < 2 <= score_candidate(" ")[1]:
        delimiter = " "
    return Rows(list(normalize_rows(path, split_rows(delimiter))), delimiter, encoding)


def _remove_delimiters(quoted: re.Match[str]) -> str:
    return normalize_name(quoted[0])


def _contains_rows(cell: str, delimiter: str, cells: list[str]) -> bool:
    return any(line.count(delimiter) >= max(len(cells) - 1, 1) for line in cell.splitlines()[1:])


def _read_workbook_rows(path: Path, expected: Expected) -> list[Row]:
    """The rows of the first visible sheet among those that best match the expected names and hold a table."""
    import openpyxl  # slow to import, and text files do not need it

    def iterate_rows(sheet: openpyxl.worksheet.worksheet.Worksheet) -> Iterator[Row]:
        sheet.reset_dimensions()  # some programs write a wrong size
        rows = ([format_cell(value) for value in row] for row in sheet.iter_rows(values_only=True))
        return normalize_rows(path, enumerate(rows, 1))

    def score_candidate(sheet: openpyxl.worksheet.worksheet.Worksheet) -> tuple[int, bool]:
        head = [cells for _, cells in islice(iterate_rows(sheet), HEAD_ROW_COUNT)]
        names = max((count_matches(cells, expected) for cells in head), default=0)
        return names if names > 1 else 0, sum(sum(map(bool, cells)) > 1 for cells in head) > 1

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore", category=UserWarning):
            # openpyxl warns of the styles and extensions that it skips; only values are read here.
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return list(
                iterate_rows(
                    max((sheet for sheet in book.worksheets if sheet.sheet_state == "visible"), key=score_candidate)
                )
            )
    except InputError:
        raise
    except zipfile.BadZipFile, KeyError, SyntaxError, ValueError:
        raise InputError(f"{path}: is damaged or not an xlsx workbook. Save it again as .xlsx or CSV.") from None


def format_cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)
