"""Where a sheet's header and data lie, and how its numbers are written."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from edgewise.core.errors import InputError
from edgewise.reading.sheets import Sheet, WorkbookSheet
from edgewise.reading.spelling import MISSING_NUMBER, Grid, is_number, proven_marks, small_number

# Enough of a wide row to tell what kind of row it is.
GLANCE = 60


@dataclass(frozen=True)
class Layout:
    header: list[str]
    skip: int
    """Rows before the first row of data."""
    marks: list[str]
    """Each column's decimal mark."""
    notes: tuple[str, ...]
    headerless: bool = False


def find_layout(sheet: Sheet) -> Layout:
    rows = [[] if row and row[0].startswith("!") else row for row in sheet.head]
    filled = [_filled(row) for row in rows]
    numbers = [sum(map(is_number, row[:GLANCE])) for row in rows]
    body = [at for at, count in enumerate(numbers) if count][-40:]
    if not body:
        raise InputError(
            f"{sheet.name} holds no measurements. Give a table with a header row, and a row of "
            "numbers for each cell."
        )
    usual_filled = median_high(filled[at] for at in body)
    usual_numbers = median_high(numbers[at] for at in body)
    width = Counter(len(rows[at]) for at in body).most_common(1)[0][0]
    full = [at for at, row in enumerate(rows) if filled[at] >= max(1, 0.6 * usual_filled - 0.3)]
    full = [at for at in full if len(rows[at]) >= width - 1] or full
    first = next((at for at in full if 2 * numbers[at] > usual_numbers), body[0])
    # Settings listed above a narrow table hold numbers too, but words where the table has none.
    numeric = _numeric_columns([rows[at] for at in body])
    typical = next((at for at in full if at >= first and _fits(rows[at], numeric)), first)
    above = [
        at
        for at in full
        if at < first or (at < typical and not numbers[at] and _is_named(rows[at]))
    ]
    if above and not numbers[above[-1]]:
        above = [at for at in above if not any(numbers[at + 1 : above[-1]]) and not numbers[at]]
    if above:
        # Titles, group headings and units hold fewer distinct cells than the header.
        top = max(above, key=lambda at: (len(set(rows[at]) - {""}), _standing(rows, at)))
    elif _is_numeric_header(rows[first], rows[first + 1 :]):
        top = first
    elif _lists_counts(rows[first:], width):
        body_rows = [row for row in rows[first:] if len(row) == width]
        return Layout([""] * width, first, _decimal_marks(sheet, [""] * width, body_rows), (), True)
    else:
        raise InputError(
            f"{sheet.name} has no header: row {first + 1} already holds numbers. Add a first row "
            "that names each column."
        )
    skip = next((at for at in range(top + 1, len(rows)) if numbers[at]), top + 1)
    skip = max([top, *(at for at in above if at < skip)]) + 1
    notes = [
        f"{sheet.name}: row {at + 1}, under the header, holds no numbers and was left out."
        for at in above
        if top < at < skip
    ]
    header = _fit_header(rows[top], [row for row in rows[skip:] if len(row) == width], width)
    marks = _decimal_marks(sheet, header, [row for row in rows[skip:] if len(row) == len(header)])
    return Layout(header, skip, marks, tuple(notes))


def _lists_counts(rows: Grid, width: int) -> bool:
    """Counting tools write a name and its count or counts, with no header."""
    names = [row[0] for row in rows if any(row)]
    return 1 < width <= 4 and len(set(names)) == len(names) > 10 and not any(map(is_number, names))


def _filled(row: list[str]) -> int:
    return sum(map(bool, row[:GLANCE]))


def _numeric_columns(body: Grid) -> list[int]:
    counts = Counter(at for row in body for at, cell in enumerate(row[:GLANCE]) if is_number(cell))
    return [at for at, count in counts.items() if 2 * count > len(body)]


def _fits(row: list[str], numeric: list[int]) -> bool:
    cells = [row[at] for at in numeric if at < len(row)]
    return any(map(is_number, cells)) and all(
        is_number(cell) or MISSING_NUMBER.fullmatch(cell) for cell in cells
    )


def _is_named(row: list[str]) -> bool:
    return len(set(row) - {""}) == sum(map(bool, row)) and not all(
        map(MISSING_NUMBER.fullmatch, row)
    )


def _standing(rows: Grid, at: int) -> tuple[bool, bool, int]:
    """Among equals, a header is no remark, is not set apart by a blank row, and comes first."""
    return not rows[at][0].startswith("#"), any(rows[at + 1]), -at


def _is_numeric_header(row: list[str], below: Grid) -> bool:
    """Columns may be named by numbers: identifiers, doses or times."""
    names = [cell for cell in row[:GLANCE] if is_number(cell)]
    if len(set(names)) < len(names):
        return False
    cells = [cell for later in below[:20] for cell in later[:GLANCE] if is_number(cell)]
    fractions = sum(not cell.lstrip("-").isdigit() for cell in cells)
    if all(map(str.isdigit, names)) and fractions > 0.8 * len(cells):
        return True
    values = [small_number(name) for name in names]
    return len(names) > 5 and all(a < b for a, b in pairwise(values))


def _fit_header(header: list[str], body: Grid, width: int) -> list[str]:
    header = [" ".join(cell.split()) for cell in header]
    header[0] = re.sub(r"^#\s*(?=\S)", "", header[0])
    if len(header) == width + 1 and header[0] == "#":
        return header[1:]
    if len(header) == width - 1 and any(row[-1] for row in body):
        return ["", *header]  # R names no column of row names
    while len(header) > width and not header[-1]:
        header.pop()
    return header + [""] * (width - len(header))


def _decimal_marks(sheet: Sheet, header: list[str], body: Grid) -> list[str]:
    unusual = sheet.delimiter == ";" or any("," in cell for row in body for cell in row)
    if not unusual:
        _refuse_grouping_points(sheet, body)
        return ["."] * len(header)
    columns = list(zip(*body, strict=True)) or [()] * len(header)
    proven = [proven_marks(column) for column in columns]
    in_file = set().union(*proven)
    marks = []
    for name, column, own in zip(header, columns, proven, strict=True):
        known = own if len(own) == 1 else in_file
        marks.append(min(known) if len(known) == 1 else _unproven_mark(sheet, name, column))
    return marks


def _refuse_grouping_points(sheet: Sheet, body: Grid) -> None:
    """Decimals are written to a fixed length or to every length; 3.087 beside 215 is neither."""
    cells = [cell for row in body[:100] for cell in row[:GLANCE] if is_number(cell)]
    pointed = [cell for cell in cells if "." in cell]
    if len(pointed) < 20 or isinstance(sheet, WorkbookSheet) or proven_marks(pointed):
        return
    for column in zip(*(row[:GLANCE] for row in body[:100]), strict=True):
        whole = sum(bool(re.fullmatch("[1-9][0-9]{0,2}", cell)) for cell in column)
        if whole > 2 and (own := [cell for cell in column if cell in pointed]):
            raise _ambiguous(sheet, "", own[0])


def _ambiguous(sheet: Sheet, name: str, cell: str) -> InputError:
    place = f"in column “{name}”, " if name else ""
    return InputError(
        f"{sheet.name}: {place}{cell} could be a decimal or a number in the thousands. Save the "
        "file with decimal points and no thousands separators."
    )


def _unproven_mark(sheet: Sheet, name: str, column: tuple[str, ...]) -> str:
    """Every mark here has three digits after it, as in 1,234."""
    numbers = [cell for cell in column if is_number(cell)]
    marked = [cell for cell in numbers if re.search("[.,]", cell)]
    if not marked or len(proven_marks(marked)) == 2:
        return "."
    mark = "," if "," in marked[0] else "."
    if mark == "." and (sheet.delimiter != ";" or isinstance(sheet, WorkbookSheet)):
        return mark
    if len(marked) == len(numbers) and (sheet.delimiter == ";" or mark == "."):
        return mark
    raise _ambiguous(sheet, name, marked[0])
