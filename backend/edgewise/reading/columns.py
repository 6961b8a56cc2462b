"""Turns a column's cells into numbers, batch by batch, and decides whether it is text."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from edgewise.core.arrays import Array
from edgewise.reading.spelling import (
    BELOW_LIMIT,
    GROUPING,
    MINUS,
    MISSING_LABELS,
    MISSING_NUMBER,
    OTHER_SPELLING,
    clean_cell,
    number_pattern,
    respelled,
)
from edgewise.reading.table import number_labels

# A column with more distinct numbers than this holds measurements, not codes.
FEW_VALUES = 20


class ColumnParser:
    """Gives numbers, or for a column of words their positions in `words`."""

    def __init__(self, name: str, mark: str = ".") -> None:
        self.name, self._mark = name, mark
        self.words: dict[str, int] = {}
        self.kind: Literal["number", "text"] = "number"
        self.digits = 0
        """The width of codes written with leading zeros."""
        self._rows = self.number_count = 0
        self._distinct: set[float] = set()
        self._stray_rows: list[Array] = []
        self._stray_words: list[Array] = []

    def parse(self, cells: pa.Array) -> Array:
        if self.kind == "text":
            return self._encode(cells)
        if cells.null_count == len(cells):
            self._rows += len(cells)
            return np.full(len(cells), np.nan)
        values, strays = self._to_numbers(cells)
        present = values[np.isfinite(values)]
        if len(strays):
            codes = self._encode(cells.take(strays))
            if not self._rows and len(self._real_strays(codes)) > 9 * len(present):
                self.kind = "text"
                return self._encode(cells)
            self._stray_rows.append(strays + self._rows)
            self._stray_words.append(codes)
        if not self._rows and pa.types.is_string(cells.type):
            first = cells[0].as_py() or ""
            self.digits = len(first) if first.isdigit() and first.startswith("0") else 0
        if len(self._distinct) <= FEW_VALUES:
            self._distinct.update(present[:64].tolist())
        if len(self._distinct) <= FEW_VALUES:
            self._distinct.update(np.unique(present)[: FEW_VALUES + 1].tolist())
        self._rows += len(values)
        self.number_count += len(present)
        return values if len(present) == len(values) else np.where(np.isinf(values), np.nan, values)

    @property
    def met_words(self) -> bool:
        """Whether `settle` could change anything."""
        return bool(self._stray_rows)

    def settle(self, values: Array) -> Array:
        """The column, given all that `parse` returned, with the words among its numbers placed."""
        if self._holds_labels():
            return self._relabel(values)
        if self.number_count and len(rows := self._rows_below_limit()):
            # Counted as missing, the dimmest cells would be dropped, which distorts every link.
            values = values.copy()
            values[rows] = np.nanmin(values)
        return values

    def _rows_below_limit(self) -> Array:
        below = [code for word, code in self.words.items() if BELOW_LIMIT.fullmatch(word)]
        if not below:
            return np.empty(0, np.intp)
        return np.concatenate(self._stray_rows)[np.isin(np.concatenate(self._stray_words), below)]

    def _holds_labels(self) -> bool:
        """Whether a column that began with numbers turned out to be labels, as in 1, 2, "ctrl"."""
        if not self._stray_rows:
            return False
        codes = np.concatenate(self._stray_words)
        strays = codes[self._real_strays(codes)]
        if len(self._distinct) > FEW_VALUES:
            return len(strays) > self.number_count and len(np.unique(strays)) > 5
        repeated = 2 * len(self._distinct) <= self.number_count
        return len(strays) > (max(1, self._rows / 100) if repeated else self.number_count)

    def _relabel(self, values: Array) -> Array:
        """Make this a text column, given all that `parse` returned."""
        labels = pa.array(
            np.asarray(number_labels(values, self.digits)), pa.string(), from_pandas=True
        )
        codes = self._encode(labels)
        codes[np.concatenate(self._stray_rows)] = np.concatenate(self._stray_words)
        self.kind = "text"
        return codes

    def stray_note(self, table: str) -> str | None:
        if self.kind == "text" or not self._stray_rows:
            return None
        codes = np.concatenate(self._stray_words)
        real = self._real_strays(codes)
        rows, below = np.concatenate(self._stray_rows), self._rows_below_limit()
        real = real[~np.isin(rows[real], below)]
        if not len(real):
            return (
                f"{table}: {len(below):,} of the values in column “{self.name}” are below the "
                "limit of detection, and count as its lowest value."
                if len(below)
                else None
            )
        word, row = list(self.words)[int(codes[real[0]])], rows[real[0]]
        others = f" and {len(real) - 1:,} more" if len(real) > 1 else ""
        return (
            f"{table}: column “{self.name}” has text among its numbers (“{word[:40]}” in data row "
            f"{row + 1:,}{others}), which counts as missing. Correct the file if that is wrong."
        )

    def _real_strays(self, codes: Array) -> Array:
        """Positions of the words that are no usual spelling of a missing number."""
        real = [code for word, code in self.words.items() if not MISSING_NUMBER.fullmatch(word)]
        return np.flatnonzero(np.isin(codes, real))

    def _to_numbers(self, cells: pa.Array) -> tuple[Array, Array]:
        """The values, and the positions of cells that hold something else."""
        if not pa.types.is_string(cells.type) or (self._mark == "." and not self.words):
            try:
                return _floats(cells), np.empty(0, np.intp)
            except pa.ArrowInvalid:
                pass
        cells = pc.utf8_trim(cells, GROUPING + '\t"=')
        if pc.any(other := pc.match_substring_regex(cells, OTHER_SPELLING)).as_py():
            usual = map(respelled, cells.filter(other).to_pylist())
            cells = pc.replace_with_mask(cells, other, pa.array(usual, pa.string()))
        valid = pc.match_substring_regex(cells, number_pattern(self._mark))
        numbers = pc.if_else(valid, cells, None)
        numbers = pc.replace_substring(numbers, "," if self._mark == "." else ".", "")
        numbers = pc.replace_substring(numbers, ",", ".")
        if pc.any(pc.match_substring_regex(numbers, f"[{GROUPING}{MINUS}]")).as_py():
            numbers = pc.replace_substring_regex(numbers, f"[{GROUPING}]", "")
            numbers = pc.replace_substring_regex(numbers, f"[{MINUS}]", "-")
        return _floats(numbers), np.flatnonzero(~valid.fill_null(True).to_numpy(False))

    def _encode(self, cells: pa.Array) -> Array:
        encoded = cells.cast(pa.string()).dictionary_encode()
        codes = [
            np.nan if word in MISSING_LABELS else self.words.setdefault(word, len(self.words))
            for word in map(clean_cell, encoded.dictionary.to_pylist())
        ]
        return np.array([*codes, np.nan])[encoded.indices.fill_null(len(codes)).to_numpy()]


def _floats(cells: pa.Array) -> Array:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
