"""The cells on which rules are learned."""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.threads import map_on_threads
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.plan.compensation import Compensation
from edgewise.study.plan.group import Group
from edgewise.study.study import random_rows

SUBSET_CELLS = 30_000


@dataclass(frozen=True)
class Subset:
    """A uniform random subset of the kept cells, as compensated linear values."""

    keys: list[str]
    values: Array
    group: Array
    """(cells,) ascending index into the groups."""
    places: Array
    """(cells,) where each is in its group."""

    def of(self, columns: list[StudyColumn]) -> Array:
        return self.values[:, [self.keys.index(column.key) for column in columns]]

    def complete(self, columns: list[StudyColumn]) -> "Subset":
        whole = np.isfinite(self.of(columns)).all(axis=1)
        if whole.all():
            return self
        values = np.asfortranarray(self.values[whole])
        return Subset(self.keys, values, self.group[whole], self.places[whole])


NO_SUBSET = Subset([], np.empty((0, 0)), np.empty(0, int), np.empty(0, int))


def draw_subset(
    groups: list[Group], columns: list[StudyColumn], compensation: Compensation
) -> Subset:
    starts = np.cumsum([0, *(group.count for group in groups)])
    chosen = random_rows(int(starts[-1]), SUBSET_CELLS)
    bounds = np.searchsorted(chosen, starts)

    def read(index: int) -> Array:
        group, places = groups[index], chosen[bounds[index] : bounds[index + 1]] - starts[index]
        return compensation.reader(group.table, columns).read(group.at(places))

    values = np.asfortranarray(np.concatenate(map_on_threads(read, range(len(groups)))))
    owners = np.repeat(np.arange(len(groups)), np.diff(bounds))
    return Subset([column.key for column in columns], values, owners, chosen - starts[owners])
