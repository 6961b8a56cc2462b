"""Delimited text and workbook sheets as rows of cells, before any cell is interpreted."""

import csv
import io
import pickle
import re
import subprocess
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from edgewise.core.errors import InputError
from edgewise.reading import workbook_child
from edgewise.reading.spelling import Grid, clean_cell, is_number, is_remark

HEAD_ROWS = 300
HEAD_CHARACTERS = 1 << 16
BLOCK_CHARACTERS = 1 << 22
BLOCK_CELLS = 1 << 19
# Arrow spends several kilobytes on each column that it converts at once.
ARROW_COLUMNS = 22_000
LONGEST_ROW = 8_000_000
MOST_ROW_CELLS = 200_000
# Short rows are padded to the longest.
MOST_PADDING = 5_000_000
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# The first of equally good delimiters wins.
DELIMITERS = "\t;,|"


class Sheet(ABC):
    name: str
    head: Grid
    """The first rows, blank ones included."""
    delimiter: str = ""
    notes: tuple[str, ...] = ()

    @abstractmethod
    def rows(self) -> Iterator[list[str]]:
        """Every row, with trimmed cells."""

    @abstractmethod
    def batches(self, skip: int, marks: Sequence[str]) -> Iterator[list[pa.Array]]:
        """The rows after the first `skip`, as an array a column. `marks` are the decimal marks."""


class TextSheet(Sheet):
    def __init__(self, path: Path, name: str) -> None:
        import chardet

        self.path, self.name = path, name
        with path.open("rb") as stream:
            start = stream.read(HEAD_CHARACTERS)
        encoding = chardet.detect(start, include_encodings=ENCODINGS)["encoding"]
        if encoding is None:
            raise InputError(
                f"{name} is not a table or an FCS file, nor another format that Edgewise reads. "
                "Give FCS, LMD, CSV, TSV, Excel, Parquet, AnnData or 10x files."
            )
        # UTF-8 extends ASCII, and Greek letters may first appear far down the file.
        self._encoding = encoding.replace("ascii", "utf-8")
        with self._open() as text:
            lines = _first_lines(self._lines(text))
        self.delimiter = _choose_delimiter(lines)
        self.head = list(self._split(lines))

    def _open(self) -> TextIO:
        return self.path.open(encoding=self._encoding, errors="replace")

    def _lines(self, text: TextIO) -> Iterator[str]:
        """Refuses a row far past the limit on columns, before splitting it fills the memory."""
        while line := text.readline(LONGEST_ROW):
            if len(line) > MOST_ROW_CELLS and (
                len(line) == LONGEST_ROW or max(map(line.count, DELIMITERS + " ")) > MOST_ROW_CELLS
            ):
                raise InputError(
                    f"{self.name} has a row past the limit of {MOST_ROW_CELLS:,} values or "
                    f"{LONGEST_ROW:,} characters. Export it again, with a line for each row."
                )
            yield line

    def _split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        try:
            for row in _reader(lines, self.delimiter):
                yield list(map(clean_cell, row))
        except csv.Error:
            raise self._open_quote() from None

    def _open_quote(self) -> InputError:
        return InputError(
            f"{self.name} has a quotation mark that is never closed, or is not a table. "
            "Correct it, or export it again."
        )

    def rows(self) -> Iterator[list[str]]:
        cells = widest = 0
        with self._open() as text:
            for number, row in enumerate(self._split(self._lines(text)), 1):
                cells, widest = cells + len(row), max(widest, len(row))
                if number * widest > MOST_PADDING + 10 * cells:
                    raise InputError(
                        f"{self.name} has a row of {widest:,} values among far shorter ones. "
                        "Correct that row, or export it again."
                    )
                yield row

    def batches(self, skip: int, marks: Sequence[str]) -> Iterator[list[pa.Array]]:
        """Each block is read in the quickest way that suits it.

        Arrow reads plain numbers itself, until it meets something else among them; from then on
        it only splits cells. A block with uneven rows is split row by row.
        """
        plain = self._plain_columns(skip, marks)
        with self._open() as text:
            lines = self._lines(text)
            list(islice(self._split(lines), skip))
            while block := _read_block(text, lines, len(marks)):
                columns = self._with_arrow(block, plain, marks[0])
                if columns is None and any(plain):
                    plain = [False] * len(marks)
                    columns = self._with_arrow(block, plain, ".")
                if columns is None:
                    rows = self._split(self._lines(io.StringIO(block)))
                    yield from self._batches_of(rows, skip, len(marks))
                else:
                    yield columns
                skip += block.count("\n")

    def _plain_columns(self, skip: int, marks: Sequence[str]) -> list[bool]:
        """Those that start with a number, and not with a code such as 007."""
        first = next((row for row in self.head[skip:] if len(row) == len(marks)), None)
        if first is None or len(set(marks)) > 1 or marks[0] == self.delimiter:
            return [False] * len(marks)
        return [is_number(cell) and not re.match(r"0\d", cell) for cell in first]

    def _with_arrow(self, block: str, plain: list[bool], mark: str) -> list[pa.Array] | None:
        from pyarrow import csv as arrow_csv

        names, encoded = list(map(str, range(len(plain)))), block.encode()
        columns = []
        try:
            for first in range(0, len(names), ARROW_COLUMNS):
                types = {
                    name: pa.float64() if plain[int(name)] else pa.string()
                    for name in names[first : first + ARROW_COLUMNS]
                }
                table = arrow_csv.read_csv(
                    pa.py_buffer(encoded),
                    arrow_csv.ReadOptions(
                        use_threads=False, block_size=len(encoded) + 1, column_names=names
                    ),
                    arrow_csv.ParseOptions(
                        delimiter=self.delimiter, newlines_in_values='"' in block
                    ),
                    arrow_csv.ConvertOptions(
                        column_types=types,
                        include_columns=list(types),
                        decimal_point=mark,
                        null_values=["", "NA"],
                        strings_can_be_null=True,
                        check_utf8=False,
                    ),
                )
                columns += [
                    column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
                    for column in table.columns
                ]
        except pa.ArrowInvalid:
            return None
        # An open quotation mark in the last column would swallow the rows after it.
        if table.num_rows and '"' in block and block.count('"') % 2 and "\n" in str(table[-1][-1]):
            raise self._open_quote()
        return columns

    def _batches_of(
        self, rows: Iterable[list[str]], skip: int, width: int
    ) -> Iterator[list[pa.Array]]:
        fitted = (self._fit(row, width, number) for number, row in enumerate(rows, skip + 1))
        for columns in _transposed(filter(None, fitted), width):
            yield [pa.array(column, pa.string()) for column in columns]

    def _fit(self, row: list[str], width: int, number: int) -> list[str] | None:
        """The row at the table's width, or None for a remark. A torn row is an error."""
        if not any(row) or (len(row) != width and is_remark(row[0])):
            return None
        if len(row) >= width and not any(row[width:]):
            return row[:width]
        if len(row) < width and not any(map(is_number, row)):
            self.notes = (
                f"{self.name}: row {number:,} (“{row[0][:40]}”) is not data and was left out.",
            )
            return None
        raise InputError(
            f"{self.name}: row {number:,} has {len(row)} values where the table has {width} "
            "columns. The file may be cut short or garbled: correct that row, or export it again."
        )


class WorkbookSheet(Sheet):
    def __init__(self, name: str, cells: list[list[Any]]) -> None:
        self.name, self._cells = name, cells
        self.head = list(islice(self.rows(), max(12, min(HEAD_ROWS, 10_000 // len(cells[0])))))

    def rows(self) -> Iterator[list[str]]:
        return ([spell(cell) for cell in row] for row in self._cells)

    def batches(self, skip: int, marks: Sequence[str]) -> Iterator[list[pa.Array]]:
        for columns in _transposed(self._cells[skip:], len(marks)):
            yield [
                pa.array(column, pa.float64())
                if set(map(type, column)) <= {float, int}
                else pa.nulls(len(column), pa.string())
                if column.count("") == len(column)
                else pa.array([spell(cell, mark) for cell in column], pa.string())
                for column, mark in zip(columns, marks, strict=False)
            ]


def read_workbook(path: Path, name: str) -> list[Sheet]:
    """The visible sheets that hold something."""
    loaded = subprocess.run(
        [sys.executable, "-P", workbook_child.__file__, path], capture_output=True, check=False
    )
    if loaded.returncode == workbook_child.OVERSIZED or b"memory allocation" in loaded.stderr:
        raise InputError(
            f"{name} has a cell far outside its table, or is too large to open. In each sheet, "
            "Ctrl+End shows the last cell: delete stray ones, or save the table as CSV."
        )
    if loaded.returncode == workbook_child.DAMAGED:
        raise InputError(
            f"{name} is damaged, protected by a password or not an Excel workbook. Save it "
            "again as .xlsx or CSV."
        )
    loaded.check_returncode()
    filled = pickle.loads(loaded.stdout)
    if not filled:
        raise InputError(f"{name} is empty. Leave it out, or save it again.")
    return [
        WorkbookSheet(f"{name} ({title})" if len(filled) > 1 else name, cells)
        for title, cells in filled
    ]


def spell(cell: Any, mark: str = ".") -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return clean_cell(str(cell))


def _transposed(rows: Iterable[Sequence[Any]], width: int) -> Iterator[list[tuple[Any, ...]]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, max(100, BLOCK_CELLS // width))):
        yield list(zip_longest(*batch, fillvalue=""))


def _first_lines(text: Iterable[str]) -> list[str]:
    """Enough to tell the layout, however wide the rows or long the remarks above them."""
    lines, rows, characters = [], 0, 0
    for line in islice(text, 10 * HEAD_ROWS):
        lines.append(line)
        if not is_remark(line):
            rows, characters = rows + 1, characters + len(line)
        if rows >= HEAD_ROWS or (rows >= 12 and characters > HEAD_CHARACTERS):
            break
    return lines


def _read_block(text: TextIO, lines: Iterator[str], width: int) -> str:
    # Each column of a block costs a few calls, so wide tables get longer blocks.
    block = text.read(max(BLOCK_CHARACTERS, min(width * 4000, 8 * BLOCK_CHARACTERS)))
    block += next(lines, "")
    if '"' in block and block.count('"') % 2:  # a quoted cell may go on over the line's end
        for line in islice(lines, 100):
            block += line
            if line.count('"') % 2:
                break
    return block


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    # A quotation mark in a remark opens no cell.
    plain = (line.replace('"', "") if line.startswith("# ") else line for line in lines)
    return csv.reader(plain, delimiter=delimiter, skipinitialspace=True)


def _choose_delimiter(lines: list[str]) -> str:
    """The one that splits most rows alike, a header like them, and the rest into numbers."""
    filled = [line for line in lines if line.strip() and not is_remark(line)]
    sample = filled[:15] + filled[15:][-15:]

    def merit(delimiter: str) -> float:
        try:
            rows = list(_reader(sample, delimiter))
        except csv.Error:
            return 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if 2 * widths.total() <= len(rows):
            return 0
        # Nobody types tabs into the cells of every row.
        if all(any("\t" in cell.strip() for cell in row) for row in rows):
            return 0
        ((width, alike),) = widths.most_common(1)
        numeric = [[is_number(cell.strip()) for cell in row[:20] if cell.strip()] for row in rows]
        has_header = any(
            len(row) in (width, max(2, width - 1)) and cells and not any(cells)
            for row, cells in zip(rows, numeric, strict=True)
        )
        numbers = sum(map(sum, numeric)) / max(1, sum(map(len, numeric)))
        return alike / len(rows) + 1.5 * has_header + 2 * numbers

    merits = {delimiter: merit(delimiter) for delimiter in DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    # Names hold spaces, so spaces divide cells only where nothing else does, or far better.
    if merits[best] and (best in sample[0] or merit(" ") < merits[best] + 0.7):
        return best
    return " " if merit(" ") else best
