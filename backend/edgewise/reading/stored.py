"""A sheet parsed once into a binary file, from which rows are read on demand."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError, LimitError
from edgewise.core.limits import Limits
from edgewise.core.progress import Progress
from edgewise.core.schema import Schema
from edgewise.reading.columns import ColumnParser
from edgewise.reading.layout import find_layout
from edgewise.reading.records import Records
from edgewise.reading.sheets import Sheet
from edgewise.reading.table import Column, Rows, Table, number_labels, number_repeats

ROW_ID = "Row id"
UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+|#")
SUMMARY_ROW = r"(?i)^\s*((grand )?total|sum|mean|average|median|sd|std?\.? ?dev|std)\s*:?\s*$"
# These count only beside one of the above: MAX is also a gene.
FURTHER_SUMMARY_ROW = r"(?i)^\s*(min(imum)?|max(imum)?|count|n|sem?|%?cv|var(iance)?)\s*:?\s*$"
MOST_NOTES = 5


class StoredColumn(Schema):
    name: str
    kind: Literal["number", "text"]
    position: int
    words: list[str]
    digits: int


class StoredSheet(Schema):
    """Describes a file of (rows, width) doubles, in which words are stored by their position."""

    name: str
    values_file: str
    rows: int
    width: int
    columns: list[StoredColumn]
    notes: list[str]
    headerless: bool = False


class StoredTable(Table):
    def __init__(self, stored: StoredSheet, folder: Path, file: str) -> None:
        self.name, self.file, self.rows = stored.name, file, stored.rows
        self.columns = tuple(Column(column.name, column.kind) for column in stored.columns)
        self.notes, self.headerless = tuple(stored.notes), stored.headerless
        self._stored = stored.columns
        self._records = Records(folder / stored.values_file, 0, stored.rows, 8 * stored.width)

    def numbers(self, columns: Sequence[int], rows: Rows = slice(None)) -> Array:
        values = self._read(columns, rows)
        values[:, [self.columns[column].kind == "text" for column in columns]] = np.nan
        return values

    def labels(self, column: int, rows: Rows = slice(None)) -> pd.Categorical:
        values, stored = self._read([column], rows)[:, 0], self._stored[column]
        if stored.kind == "number":
            return number_labels(values, stored.digits)
        return word_labels(values, stored.words)

    def _read(self, columns: Sequence[int], rows: Rows) -> Array:
        positions = np.array([self._stored[column].position for column in columns], np.intp)
        values = np.empty((self._records.selected(rows), len(columns)))
        for place, window in self._records.windows(rows):
            values[place] = window.view(np.float64).take(positions, axis=1)
        return values


def word_labels(codes: Array, words: list[str]) -> pd.Categorical:
    whole = np.nan_to_num(codes, nan=-1).astype(np.int32)
    return pd.Categorical.from_codes(whole, pd.Index(words, dtype=object))


def store_sheet(sheet: Sheet, path: Path, limits: Limits, progress: Progress) -> StoredSheet:
    layout = find_layout(sheet)
    header = layout.header
    check_size(sheet.name, 0, len(header), limits)
    names = number_repeats(
        name if not UNNAMED.fullmatch(name) else f"Column {position + 1}" if position else ROW_ID
        for position, name in enumerate(header)
    )
    parsers = [ColumnParser(name, mark) for name, mark in zip(names, layout.marks, strict=True)]
    rows, summaries, counts_rows, next_number = 0, 0, True, None
    with path.open("wb") as stream:
        for batch in sheet.batches(layout.skip, layout.marks):
            cells, left_out = _data_rows(batch, header)
            summaries += left_out
            if not len(cells[0]):
                continue
            columns = [parser.parse(column) for parser, column in zip(parsers, cells, strict=True)]
            numbering = columns[0] if next_number is None else np.r_[next_number - 1, columns[0]]
            counts_rows = counts_rows and bool((np.diff(numbering) == 1).all())
            next_number = columns[0][-1] + 1
            stream.write(np.ascontiguousarray(np.array(columns).T).data)
            rows += len(cells[0])
            check_size(sheet.name, rows, len(header), limits)
            progress(f"Reading {sheet.name}")
    for position, parser in enumerate(parsers):
        if parser.met_words:
            values = np.memmap(path, np.float64, "r+", shape=(rows, len(header)))
            values[:, position] = parser.settle(np.array(values[:, position]))
            values.flush()

    def is_padding(position: int, parser: ColumnParser) -> bool:
        empty = not parser.number_count and not parser.words
        row_numbers = position == 0 and counts_rows and parser.kind == "number"
        return bool(UNNAMED.fullmatch(header[position])) and (empty or row_numbers)

    kept = [(at, parser) for at, parser in enumerate(parsers) if not is_padding(at, parser)]
    if not any(parser.kind == "number" and parser.number_count for _, parser in kept):
        raise InputError(
            f"{sheet.name} has no column of numbers. Give a table with a column for each marker."
        )
    notes = [*layout.notes, *sheet.notes, *stray_notes(parsers, sheet.name)]
    if summaries:
        notes.append(
            f"{sheet.name}: {summaries:,} of its rows held totals, remarks or the header again, "
            "and were left out."
        )
    return StoredSheet(
        name=sheet.name,
        values_file=path.name,
        rows=rows,
        width=len(header),
        columns=[
            StoredColumn(
                name=parser.name,
                kind=parser.kind,
                position=position,
                words=list(parser.words) if parser.kind == "text" else [],
                digits=parser.digits,
            )
            for position, parser in kept
        ],
        notes=notes,
        headerless=layout.headerless,
    )


def stray_notes(parsers: Sequence[ColumnParser], name: str) -> list[str]:
    notes = [note for parser in parsers if (note := parser.stray_note(name))]
    if len(notes) > MOST_NOTES:
        more = len(notes) - MOST_NOTES
        notes[MOST_NOTES:] = [f"{name}: {more:,} more columns have text among their numbers."]
    return notes


def check_size(name: str, rows: int, columns: int, limits: Limits) -> None:
    if columns > limits.columns:
        raise LimitError(
            f"{name} has {columns:,} columns, and the limit is {limits.columns:,}. Remove those "
            "that you do not need."
        )
    if rows > limits.cells:
        raise LimitError(
            f"{name} has more than {limits.cells:,} rows, which is the limit. Export fewer cells."
        )


def _data_rows(cells: list[pa.Array], header: list[str]) -> tuple[list[pa.Array], int]:
    """Without empty rows, totals and repeats of the header; and how many of the last two."""
    if not len(cells[0]):
        return cells, 0
    empty = np.ones(len(cells[0]), bool)
    for column in cells:
        if not empty.any():
            break
        empty &= _matches(column, r"^\s*$", null=True)
    at = next((at for at, name in enumerate(header) if not UNNAMED.fullmatch(name)), 0)
    other = _matches(cells[0], SUMMARY_ROW)
    if other.any():
        other |= _matches(cells[0], FURTHER_SUMMARY_ROW)
    # Totals close a table; further up, "total" is a label.
    if other[0] or not (other | empty)[np.argmax(other) :].all():
        other[:] = False
    other |= _matches(cells[0], "^# ")
    if pa.types.is_string(cells[at].type) and not header[at].isdigit():
        other |= pc.equal(cells[at], header[at]).fill_null(False).to_numpy(False) & _matches(
            cells[-1], f"^\\s*{re.escape(header[-1])}\\s*$"
        )
    if not (empty | other).any():
        return cells, 0
    keep = pa.array(~(empty | other))
    return [column.filter(keep) for column in cells], int(other.sum())


def _matches(cells: pa.Array, pattern: str, null: bool = False) -> Array:
    if not pa.types.is_string(cells.type):
        return cells.is_null().to_numpy(False) & null
    return pc.match_substring_regex(cells, pattern).fill_null(null).to_numpy(False, writable=True)
