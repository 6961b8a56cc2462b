"""How people and spreadsheets spell numbers and missing values."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import takewhile

import numpy as np

from edgewise.core.arrays import Array

Grid = list[list[str]]
"""Rows of trimmed cells."""

MISSING_LABELS = frozenset({"", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "#N/A", "NULL", "null"})
MISSING_NUMBER = re.compile(
    r"|n[./]?[ad]\.?|-?nan|<na>|null|none|nil|missing|\\n|[-–—.?*]+|[+-]?inf(inity)?"
    r"|#(n/a|[a-z/0]+[!?])",
    re.IGNORECASE,
)
BELOW_LIMIT = re.compile(
    r"[<≤]=?\s*([-+.,\de]+|l?lo[dq]|dl)|oor ?<|bl?lo[dq]|bdl|blq", re.IGNORECASE
)
MINUS = "−–"
GROUPING = "'’ \u00a0\u202f"
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
OTHER_SPELLING = "[\uff10-\uff19]|" r"^\(.*[0-9]\)$|[0-9]-$"
"""Finds what `respelled` changes. Valid in RE2 as well."""
_OTHER_SPELLING = re.compile(OTHER_SPELLING)


def number_pattern(mark: str) -> str:
    """Numbers with this decimal mark, their thousands grouped or not. Valid in RE2 as well."""
    other = "," if mark == "." else "."
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{GROUPING}][0-9]{{3}})+)"
    return rf"^[+\-{MINUS}]?(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}$"


_WITH_POINT, _WITH_COMMA = (re.compile(number_pattern(mark)) for mark in ".,")
_EITHER = re.compile(f"{_WITH_POINT.pattern}|{_WITH_COMMA.pattern}")


def clean_cell(cell: str) -> str:
    """Trimmed, and with accents composed: macOS and Windows spell "é" differently."""
    return unicodedata.normalize("NFC", cell.replace("\0", "").strip())


def respelled(cell: str) -> str:
    """Full-width digits, (1.2) and 1.2-, which spreadsheets write and read, in the usual way."""
    if not _OTHER_SPELLING.search(cell):
        return cell
    usual = re.sub("[\uff01-\uff5e]", lambda wide: unicodedata.normalize("NFKC", wide[0]), cell)
    return re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", usual)


def is_number(cell: str) -> bool:
    return bool(cell and (_EITHER.match(cell) or _EITHER.match(respelled(cell))))


def is_remark(line: str) -> bool:
    """By its start: "#1" is a label and "#N/A" a missing value. GEO starts remarks with "!"."""
    return re.match(r"!|#(?!\d+($|[^.])|N/A|[A-Z/0]+[!?]|$)", line) is not None


def proven_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove: "1,5" proves a comma, "1,500" nothing."""
    marks = set()
    for cell in map(respelled, cells):
        point, comma = bool(_WITH_POINT.match(cell)), bool(_WITH_COMMA.match(cell))
        if point != comma:
            marks.add("." if point else ",")
    return marks


def to_float(cell: str, mark: str) -> float:
    """One cell that `is_number`."""
    bare = re.sub(f"[{',' if mark == '.' else '.'}{GROUPING}]", "", respelled(cell))
    return float(re.sub(f"[{MINUS}]", "-", bare.replace(",", ".")))


def small_number(cell: str) -> float:
    """A cell too small to have its thousands grouped; NaN if it is not a number."""
    cell = cell.removesuffix("%").strip()
    last = "," if cell.rfind(",") > cell.rfind(".") else "."
    return to_float(cell, min(proven_marks([cell]), default=last)) if is_number(cell) else np.nan


def plain_numbers(cells: list[str]) -> list[str]:
    """A column of numbers with decimal points and no grouping; any other column as it is."""
    filled = list(filter(None, cells))
    marks = proven_marks(filled)
    if not all(map(is_number, filled)) or len(marks) != 1:
        return cells
    (mark,) = marks
    return [
        cell
        if re.fullmatch("[-+0-9eE.]*" if mark == "." else "[0-9]*", cell)
        else np.format_float_positional(to_float(cell, mark), trim="-")
        for cell in cells
    ]


def read_matrix(grid: Grid) -> tuple[list[str], list[str], Array] | None:
    """Row names (the columns' where there are none), column names, and values or NaN.

    A row that is named after a column takes that column's spelling.
    """
    titles = (
        list(takewhile(lambda row: np.isnan(list(map(small_number, row))).all(), grid[:-1]))
        or grid[:1]
    )
    header = max(titles, key=lambda row: len(set(map(header_key, row)) - {""}))
    body = grid[grid.index(header) + 1 :]
    numbers = {cell: small_number(cell) for cell in {cell for row in body for cell in row}}
    values = np.array([[numbers[cell] for cell in row] for row in body]).reshape(-1, len(header))
    known = np.isfinite(values)
    words = ~known.any(axis=0) & [any(row[at] for row in body) for at in range(len(header))]
    firsts = [row[0] for row in body]
    words[0] |= not header[0] or firsts in (header[1:], [""] * len(header[1:]))
    rows, columns = np.flatnonzero(known[:, ~words].any(axis=1)), np.flatnonzero(~words)
    if not len(rows):
        return None
    values[np.array(body) == ""] = 0
    names = [header[at] for at in columns]
    if not words.any():
        return names, names, values[rows]
    spellings = {header_key(name): name for name in names} | {name: name for name in names}
    labels = {row: body[row][int(np.argmax(words))] for row in rows}
    matched = {
        row: name
        for row, label in labels.items()
        if (name := spellings.get(label, spellings.get(header_key(label))))
    }
    labels = matched if len(matched) == len(names) else labels | matched
    return list(labels.values()), names, values[np.ix_(list(labels), columns)]


def header_key(cell: str) -> str:
    """ "File name", "file_name" and "1)fileName" are one header."""
    return re.sub(r"^\d+\)|[\W_]", "", cell).casefold()


def find_column(header: Sequence[str], keys: Sequence[str]) -> int | None:
    """The column with the earliest of these header keys."""
    present = [header_key(cell) for cell in header]
    return next((present.index(key) for key in keys if key in present), None)
