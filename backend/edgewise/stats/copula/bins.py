"""Cuts the whole real line into bins, finest near a column's median, to look values up quickly."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.stats.copula.floors import find_floors

BINS = 1024


class Bins:
    """For float32 columns from which their median, `origin`, has been taken."""

    def __init__(self, shifted: Array, origin: Array) -> None:
        ordered = np.sort(shifted, axis=1)
        tail = ordered.shape[1] // 10
        spread = (ordered[:, -1 - tail] - ordered[:, tail]) / 2
        spread = np.where(spread > 0, spread, (ordered[:, -1] - ordered[:, 0]) / 8)
        self._spread = np.where(spread > 0, spread, np.float32(1))
        squashed = (np.arange(BINS) + 0.5) / (BINS / 2) - 1
        self.values = np.outer(self._spread, squashed / (1 - np.abs(squashed)))
        """(columns, BINS) the middle of each bin."""
        codes = np.tile(np.arange(BINS, dtype=np.float32), (len(shifted), 1))
        floors = find_floors(ordered, -origin.astype(np.float32)).clip(min=-1e30)
        floor_codes = self.look_up(floors.astype(np.float32)[:, None], codes)
        merged = np.maximum(codes, floor_codes) + BINS * np.arange(len(shifted))[:, None]
        self.merged = merged.astype(np.intp)
        """(columns, BINS) the bin that counts each bin's cells, as an index into all columns' bins.
        A floor's all go to its top one."""
        self._pilot = self.look_up(shifted, self.merged).astype(np.intp)
        self._counts = np.bincount(self._pilot.ravel(), minlength=merged.size)

    def counts(self, kept: Array) -> Array:
        """(columns, BINS) histogram of the pilot's `kept` cells."""
        dropped = np.bincount(self._pilot[:, ~kept].ravel(), minlength=self.merged.size)
        return (self._counts - dropped).reshape(-1, BINS)

    def look_up(self, shifted: Array, table: Array) -> Array:
        """Each value's entry in the (columns, BINS) `table`."""
        found = np.empty(shifted.shape, np.float32)
        _look_up(
            np.ascontiguousarray(shifted), self._spread, table.astype(np.float32, copy=False), found
        )
        return found


@kernel
def _look_up(shifted: Array, spread: Array, table: Array, found: Array) -> None:
    half = np.float32(BINS / 2)
    codes = np.empty(shifted.shape[1], np.uint32)
    for column in range(shifted.shape[0]):
        values, entries, row, width = shifted[column], table[column], found[column], spread[column]
        # Two loops, because the first one alone vectorises.
        for cell in range(len(values)):
            position = half + half * (values[cell] / (width + abs(values[cell])))
            position = position if position > 0 else np.float32(0)
            codes[cell] = np.int32(position if position < BINS - 1 else np.float32(BINS - 1))
        for cell in range(len(values)):
            row[cell] = entries[codes[cell]]
