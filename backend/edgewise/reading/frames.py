"""A pandas DataFrame as a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.reading.columns import ColumnParser
from edgewise.reading.stored import ROW_ID, stray_notes, word_labels
from edgewise.reading.table import Column, Rows, Table, number_labels, number_repeats


class FrameTable(Table):
    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        if frame.empty:
            raise InputError(f"{name} is empty. Give a row for each cell.")
        frame = with_index(frame.rename_axis(ROW_ID) if _are_codes(frame.index) else frame)
        self.name = self.file = name
        self.rows = len(frame)
        self._parsers = [
            ColumnParser(header) for header in number_repeats(str(c).strip() for c in frame.columns)
        ]
        self._values = _columns_of(frame, self._parsers)
        self.columns = tuple(Column(parser.name, parser.kind) for parser in self._parsers)
        self.notes = tuple(stray_notes(self._parsers, name))

    def numbers(self, columns: Sequence[int], rows: Rows = slice(None)) -> Array:
        values = np.full((len(self._values[0][rows]), len(columns)), np.nan)
        for position, column in enumerate(columns):
            if self.columns[column].kind == "number":
                values[:, position] = self._values[column][rows]
        values[np.isinf(values)] = np.nan
        return values

    def labels(self, column: int, rows: Rows = slice(None)) -> pd.Categorical:
        values, parser = self._values[column][rows], self._parsers[column]
        if parser.kind == "number":
            return number_labels(values.astype(np.float64), parser.digits)
        return word_labels(values, list(parser.words))


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index that is more than row numbers becomes the first columns."""
    if frame.index.name is None and pd.api.types.is_numeric_dtype(frame.index):
        return frame
    names = [level or ROW_ID for level in frame.index.names]
    return frame.reset_index(names=names, allow_duplicates=True)


def _are_codes(index: pd.Index) -> bool:
    """Numbers that name the rows, as Entrez's do, run far beyond the number of rows."""
    numbered = index.name is None and pd.api.types.is_integer_dtype(index)
    return bool(numbered and index.max() > 20 * len(index) and index.is_unique)


def _columns_of(frame: pd.DataFrame, parsers: list[ColumnParser]) -> list[Array]:
    """Thousands of genes are taken as one block, since a Series for each costs more than a fit."""
    block = (frame.dtypes == np.float64).to_numpy() & (frame.shape[1] > len(frame))
    numbers = iter((frame if block.all() else frame.iloc[:, block]).to_numpy().T)
    return [
        next(numbers) if block[at] else _parse(frame.iloc[:, at], parser)
        for at, parser in enumerate(parsers)
    ]


def _parse(cells: pd.Series, parser: ColumnParser) -> Array:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
        return cells.to_numpy()
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(np.float64, na_value=np.nan)
    if isinstance(cells.dtype, pd.CategoricalDtype):
        parser.kind = "text"
    values = parser.parse(pa.array(cells.astype("string[pyarrow]")).cast(pa.string()))
    return parser.settle(values) if parser.met_words else values
