"""Lays a spillover matrix over a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.reading.table import Spillover, Table
from edgewise.study.detect.headers import fold, parse_headers
from edgewise.study.study import Study, remembered


@dataclass(frozen=True, eq=False)
class Matrix:
    """A spillover matrix laid over one table."""

    positions: list[int]
    spill: Array
    unmatched: list[str]

    def inverse(self, wanted: Sequence[int]) -> Array:
        return np.linalg.inv(self.spill)[:, [self.positions.index(at) for at in wanted]]


@remembered
def matrix_for(study: Study, table: Table, spillover: Spillover | None) -> Matrix | None:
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
