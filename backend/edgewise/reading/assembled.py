"""Tables made from a matrix in memory, or from the columns of other tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.reading.table import Column, Rows, Table, number_labels, number_repeats

ANNOTATION = "annotation"


class Part(NamedTuple):
    table: Table
    position: int
    column: Column


def parts_of(table: Table, aside: str = "") -> list[Part]:
    """Its columns; with `aside`, as ones that describe the rows and are not measurements."""
    return [
        Part(table, at, replace(column, aside=aside) if aside else column)
        for at, column in enumerate(table.columns)
    ]


class Assembled(Table):
    """Columns of tables that have the same rows, under the name of the table `like`."""

    def __init__(self, like: Table, parts: Iterable[Part], of_cells: bool = False) -> None:
        self.parts = list(parts)
        self.name, self.file, self.notes = like.name, like.file, like.notes
        self.workspace, self.of_cells = like.workspace, of_cells or like.of_cells
        self.remarks = like.remarks
        self.rows = self.parts[0].table.rows
        self.columns = tuple(part.column for part in self.parts)

    def numbers(self, columns: Sequence[int], rows: Rows = slice(None)) -> Array:
        places = defaultdict(list)
        for place, column in enumerate(columns):
            places[self.parts[column].table].append(place)
        count = len(range(self.rows)[rows] if isinstance(rows, slice) else rows)
        values = np.empty((count, len(columns)))
        for table, own in places.items():
            values[:, own] = table.numbers([self.parts[columns[at]].position for at in own], rows)
        return values

    def labels(self, column: int, rows: Rows = slice(None)) -> pd.Categorical:
        table, position, _ = self.parts[column]
        return table.labels(position, rows)


class MatrixTable(Table):
    """A dense array, or a sparse one that is made dense a few rows at a time."""

    def __init__(self, name: str, values: Any, names: Iterable[str], genes: bool = False) -> None:
        self.name = self.file = name
        self.values = values.tocsr() if hasattr(values, "tocsr") else np.asarray(values)
        self.rows = self.values.shape[0]
        self.columns = tuple(
            Column(name, "number", gene=genes) for name in number_repeats(map(str, names))
        )

    def numbers(self, columns: Sequence[int], rows: Rows = slice(None)) -> Array:
        picked = self.values[rows][:, np.asarray(columns, np.intp)]
        values = np.asarray(picked.toarray() if hasattr(picked, "toarray") else picked, np.float64)
        values[np.isinf(values)] = np.nan
        return values

    def labels(self, column: int, rows: Rows = slice(None)) -> pd.Categorical:
        return number_labels(self.numbers([column], rows)[:, 0])


class Layer(NamedTuple):
    matrix: MatrixTable
    proteins: bool = False
    """Antibodies that were counted beside the genes."""


class Layered(Assembled):
    """Several matrices on the same rows. Until one is chosen, it shows the first."""

    def __init__(self, annotation: Table, layers: dict[str, Layer]) -> None:
        self.annotation, self.layers = annotation, layers
        first = next(iter(layers.values())).matrix
        super().__init__(annotation, [*parts_of(annotation, ANNOTATION), *parts_of(first)])
