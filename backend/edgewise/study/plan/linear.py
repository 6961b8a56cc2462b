"""Reads a table through its spillover matrix."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.reading.table import Rows, Table
from edgewise.study.detect.spillover import Matrix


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
