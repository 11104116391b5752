"""The text of one cell of a user's table: as a name, a number, a missing value or a header with a unit."""

import math
import re
import sys
import unicodedata

_MISSING = {"", "na", "n/a", "#n/a", "#div/0!", "n.a.", "nan", "null", "-", "--", "–", "—", "−"}
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(?:\d*|[1-9]\d{{0,2}}(?:[{group}\s'’]\d{{3}})+)(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_ZERO_WIDTH = str.maketrans("", "", "\u00ad\u200b\u2060\ufeff")
_UNIT = re.compile(r"%|m?s|m?secs?|(?:milli)?seconds|min|minutes|samples|hz|[cm]m|[µμum]v", re.IGNORECASE)
_BRACKETED_UNIT = re.compile(r"(.*?) ?[(\[]([^()\[\]]+)[)\]]")
_TRAILING_UNIT = re.compile(rf"(.*?)(?:^|(?: in |, | / |[ _./]))({_UNIT.pattern})", re.IGNORECASE)


def normalize_cell(text: str) -> str:
    """The text in Unicode NFC, stripped, without zero-width characters, and with one space for any whitespace."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_ZERO_WIDTH))
    return sys.intern(" ".join(text.split()))


def normalize_name(name: str) -> str:
    """A name without its case, accents, spaces and punctuation: "Prod_Freq" and "prod freq" give the same key."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", name).casefold() if letter.isalnum())


def is_missing(text: str) -> bool:
    """Whether a cell is empty or marks a missing value, as "NA", "n/a" and a dash do."""
    return text.lower() in _MISSING


def is_number(text: str) -> bool:
    return not is_missing(text) and bool(parse_cell(text))


def parse_cell(text: str) -> dict[str, float]:
    """The numbers that a cell can mean, by decimal mark. The key is "" if the mark makes no difference."""
    if is_missing(text):
        return {"": math.nan}
    text = text.replace("−", "-")
    readings = {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text)
    }
    if len(readings) == 2 and readings["."] == readings[","]:
        readings = {"": readings["."]}
    return {mark: value for mark, value in readings.items() if math.isfinite(value)}


def split_unit(header: str) -> tuple[str, str]:
    """("Novel", "s") from "Novel (s)", "Novel [s]" or "Novel_s", and ("", "s") from "s". The unit may be ""."""
    match = _BRACKETED_UNIT.fullmatch(header) or _TRAILING_UNIT.fullmatch(header)
    return (match[1], match[2].strip()) if match else (header, "")
