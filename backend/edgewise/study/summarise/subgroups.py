"""Sorts a tube's cells into subgroups as they stream by, and sums each one apart."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.scatter import BLOCK_CELLS, Accumulator
from edgewise.study.plan.group import Group
from edgewise.study.plan.plan import Plan

# A subgroup with fewer cells in the random pilot waits for its first cells of the pass instead.
FEWEST_PILOT_CELLS = 500
MOST_WAITING_CELLS = 8_192


def subgroups_of(plan: Plan, group: Group, values: Array) -> Array:
    """(cells,) for a chunk that has been through the steps; -1 where an event fits none."""
    if plan.cell_types is None:
        return np.zeros(len(values), np.int16)
    rule, tube = plan.cell_types.rules[group]
    if len(rule.subgroups) == 1:
        return np.full(len(values), rule.subgroups[0], np.int16)
    keys = [column.key for column in plan.panel.measured]
    own = values[:, [keys.index(column.key) for column in rule.columns]]
    if plan.scales.scale == "rank":
        plan.scales.unranked(rule.columns).apply(own)
    return rule.numbered(rule.groups.assign(own, tube))


def by_subgroup(values: Array, subgroups: Array) -> Iterator[tuple[int, Array]]:
    counts = np.bincount(subgroups + 1)
    if np.count_nonzero(counts) > 1:
        values = values.T.take(np.argsort(subgroups, kind="stable"), axis=1).T
    for at, end in enumerate(counts.cumsum().tolist()):
        if counts[at]:
            yield at - 1, values[end - counts[at] : end]


class Part:
    """One subgroup of one tube. Its cells are gathered into blocks that are worth summing."""

    def __init__(self, start: Callable[[Array], Accumulator], pilot: Array | None = None) -> None:
        self._start, self._waiting, self._held = start, list[Array](), 0
        enough = pilot is not None and len(pilot) >= FEWEST_PILOT_CELLS
        self._accumulator = start(pilot) if pilot is not None and enough else None
        self.count = 0

    def add(self, cells: Array) -> None:
        self._waiting.append(cells)
        self._held += len(cells)
        self.count += len(cells)
        if self._held >= (BLOCK_CELLS if self._accumulator else MOST_WAITING_CELLS):
            self.finish()

    def finish(self) -> Accumulator:
        cells = _joined(self._waiting)
        self._accumulator = self._accumulator or self._start(cells)
        self._accumulator.add(cells)
        self._waiting, self._held = [], 0
        return self._accumulator


def _joined(pieces: Sequence[Array]) -> Array:
    if len(pieces) < 2:
        return pieces[0] if pieces else np.empty((0, 0))
    return np.concatenate([piece.T for piece in pieces], axis=1).T
