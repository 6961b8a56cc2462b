"""Lays a spillover matrix over a table, and reads the table through it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.reading.table import Rows, Table
from edgewise.study.detect.headers import fold, parse_headers
from edgewise.study.study import Study, remembered


@dataclass(frozen=True)
class Matrix:
    """A spillover matrix laid over one table."""

    positions: list[int]
    spill: Array
    unmatched: list[str]

    def inverse(self, wanted: Sequence[int]) -> Array:
        return np.linalg.inv(self.spill)[:, [self.positions.index(at) for at in wanted]]


@remembered
def matrix_for(study: Study, table: Table) -> Matrix | None:
    spillover = study.reading.spillover or table.spillover
    if spillover is None:
        return None
    headers = list(enumerate(parse_headers(table.columns)))
    known: dict[str, int] = {}
    for field in ("channel", "text", "name", "dye"):
        for position, header in headers:
            if table.columns[position].kind == "number" and getattr(header, field):
                known.setdefault(fold(getattr(header, field)), position)
    places: dict[int, int] = {}
    unmatched: list[str] = []
    for place, channel in enumerate(spillover.channels):
        spellings = [fold(part) for part in (channel, *channel.split("::"))]
        if found := [known[spelling] for spelling in spellings if spelling in known]:
            places.setdefault(found[0], place)
        else:
            unmatched.append(channel)
    if len(places) < 2:
        return None
    inside = list(places.values())
    return Matrix(list(places), spillover.matrix[np.ix_(inside, inside)], unmatched)


class LinearReader:
    """Reads columns of one table as compensated linear values."""

    def __init__(self, table: Table, positions: list[int], matrix: Matrix | None) -> None:
        self.table, self.sources = table, positions
        self._width = len(positions)
        self._mixed = [i for i, at in enumerate(positions) if matrix and at in matrix.positions]
        if matrix and self._mixed:
            self.sources = positions + [at for at in matrix.positions if at not in positions]
            self._detectors = [self.sources.index(at) for at in matrix.positions]
            self._inverse = matrix.inverse([positions[place] for place in self._mixed])

    def read(self, rows: Rows) -> Array:
        return self.compensate(self.table.numbers(self.sources, rows))

    def compensate(self, values: Array) -> Array:
        if not self._mixed:
            return values
        with np.errstate(invalid="ignore", over="ignore"):
            values[:, self._mixed] = values[:, self._detectors] @ self._inverse.astype(values.dtype)
        return values[:, : self._width]
