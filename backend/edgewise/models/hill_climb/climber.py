"""Drives the search: its start, its progress and its end."""

from dataclasses import dataclass
from math import exp, log

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress, silent
from edgewise.models.hill_climb import kernels

MOVES_AT_A_TIME = 1_000
FRUITLESS_TURNS = 8


@dataclass(frozen=True)
class Rules:
    allowed: Array
    """[child, parent], false on the diagonal."""
    required: Array
    """(arcs, 2) parents and children, without a cycle."""
    gamma: float
    most_parents: int

    def reordered(self, order: Array) -> "Rules":
        allowed = self.allowed.take(order, 0).take(order, 1)
        return Rules(allowed, np.argsort(order)[self.required], self.gamma, self.most_parents)


class Climber:
    """Minimises n Σ log(residual variance) + arcs (log n + 4γ log p), from the required arcs."""

    def __init__(self, correlation: Array, count: float, rules: Rules) -> None:
        nodes = len(correlation)
        self.arc_cost = log(count) + 4 * rules.gamma * log(nodes)
        self.at_top = False
        every = np.arange(nodes)
        descendants = np.zeros((nodes, (nodes + 63) // 64), np.uint64)
        descendants[every, every >> 6] = np.uint64(1) << (every & 63).astype(np.uint64)
        self._room = nodes * rules.most_parents + 1
        self._search = kernels.Search(
            correlation=correlation,
            allowed=rules.allowed,
            arc_factor=exp(self.arc_cost / count),
            factors=np.empty((nodes, nodes)),
            parents=np.empty((nodes, rules.most_parents), np.int64),
            parent_counts=np.zeros(nodes, np.int64),
            descendants=descendants,
            best_parent=np.empty(nodes, np.int64),
            best_factor=np.empty(nodes),
            arcs=np.empty((2, self._room), np.int64),
            arc_factors=np.empty((2, self._room)),
            counts=np.array([0, len(rules.required), 0]),
        )
        kernels.rescore_all(self._search)
        for parent, child in rules.required.tolist():
            kernels.add_arc(self._search, parent, child)

    @property
    def arcs(self) -> Array:
        """(arcs, 2) parents and children, in the order of the children."""
        found = self._search.arcs[:, : self._search.counts[0]]
        return found.T[np.lexsort(found)].astype(np.int32)

    @property
    def moves(self) -> int:
        return int(self._search.counts[2])

    def step(self, moves: int) -> None:
        self.at_top = kernels.climb(self._search, moves, self._room)

    def climb(self, most_arcs: int | None = None, progress: Progress = silent) -> None:
        """Take the best moves until there are `most_arcs` arcs, or none improves."""
        limit, counts = most_arcs or self._room, self._search.counts
        self.at_top = False
        while not self.at_top and counts[0] < limit:
            progress("Adding and turning arrows", counts[0] / most_arcs if most_arcs else None)
            self.at_top = kernels.climb(self._search, MOVES_AT_A_TIME, limit)

    def finish(self, generator: np.random.Generator, progress: Progress = silent) -> None:
        """Climb to the top, then on from equivalent graphs for as long as that leads higher."""
        self.climb(None, progress)
        fruitless = 0
        while fruitless < FRUITLESS_TURNS:
            before = self.moves
            kernels.turn_covered_arcs(self._search, generator.random(self._search.counts[0]) < 0.5)
            self.climb(None, progress)
            fruitless = fruitless + 1 if self.moves == before else 0
