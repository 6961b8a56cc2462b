"""Reads fixed-size records from a file, a small window at a time.

A memory map would be simpler, but every page it touched would count as resident memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.reading.table import Rows

WINDOW_BYTES = 1 << 19


@dataclass(frozen=True)
class Records:
    path: Path
    offset: int
    count: int
    size: int
    """Bytes in a record."""

    def selected(self, rows: Rows) -> int:
        return len(range(self.count)[rows] if isinstance(rows, slice) else rows)

    def windows(self, rows: Rows) -> Iterator[tuple[slice, Array]]:
        """Where in the selection each window belongs, and its (records, size) bytes.

        The bytes are valid until the next window is read.
        """
        span = max(1, WINDOW_BYTES // self.size)
        buffer = np.empty((min(span, self.count), self.size), np.uint8)
        done = 0
        with self.path.open("rb") as stream:
            for first, length, picked in self._spans(rows, span):
                stream.seek(self.offset + first * self.size)
                if stream.readinto(buffer[:length].data) < length * self.size:
                    raise InputError(f"{self.path.name} changed while it was read. Add it again.")
                window = buffer[:length][picked]
                yield slice(done, done + len(window)), window
                done += len(window)

    def _spans(self, rows: Rows, span: int) -> Iterator[tuple[int, int, Rows]]:
        if isinstance(rows, slice):
            start, stop, step = rows.indices(self.count)
            for first in range(start, stop, max(1, span // step) * step):
                yield first, min(max(1, span // step * step), stop - first), slice(None, None, step)
            return
        done = 0
        while done < len(rows):
            first = int(rows[done])
            end = int(np.searchsorted(rows, first + span))
            yield first, int(rows[end - 1]) - first + 1, rows[done:end] - first
            done = end
