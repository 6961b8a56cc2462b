"""A Gaussian DAG: its regressions, equivalence class, moral graph and precision matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.pairs import RIDGE
from edgewise.stats.precision import Precision


@dataclass(frozen=True)
class Dag:
    arcs: Array
    """(arcs, 2) parents and children, in the order of the children."""
    coefficients: Array
    variances: Array
    """(nodes,) residual."""
    partial_correlations: Array
    """(arcs,) of parent and child, given the child's other parents."""

    def precision(self) -> Precision:
        """Ω = (I - B)' diag(1/ν) (I - B). Its pairs are the moral graph."""
        nodes, (parents, children) = len(self.variances), self.arcs.T
        scaled = self.coefficients / self.variances[children]
        diagonal = 1 / self.variances + np.bincount(parents, scaled * self.coefficients, nodes)
        first, second = _arcs_to_one_child(self.arcs, nodes)
        pairs, slot = _distinct_pairs(self.arcs, first, second, nodes)
        terms = np.concatenate([-scaled, scaled[first] * self.coefficients[second]])
        return Precision(diagonal, pairs, np.bincount(slot, terms, len(pairs)))


def fit_dag(correlation: Array, arcs: Array) -> Dag:
    coefficients, partial = np.empty(len(arcs)), np.empty(len(arcs))
    variances = np.ones(len(correlation))
    for children, rows in _families(arcs, len(correlation)):
        family = np.column_stack([arcs[rows, 0], children])
        within = correlation[family[:, :, None], family[:, None, :]]
        inverse = np.linalg.inv(within + RIDGE * np.eye(family.shape[1]))
        own = np.diagonal(inverse, axis1=1, axis2=2)
        variances[children] = 1 / own[:, -1]
        coefficients[rows] = -inverse[:, -1, :-1] / own[:, -1:]
        partial[rows] = -inverse[:, -1, :-1] / np.sqrt(own[:, :-1] * own[:, -1:])
    return Dag(arcs, coefficients, variances, partial)


def moral_pairs(arcs: Array, nodes: int) -> Array:
    """(pairs, 2) each arc, and each two parents of a child, without direction."""
    return _distinct_pairs(arcs, *_arcs_to_one_child(arcs, nodes), nodes)[0]


def compelled_arcs(arcs: Array) -> Array:
    """(arcs,) whether every equivalent graph has the arc this way round (Chickering 1995)."""
    parents: dict[int, set[int]] = {node: set() for node in np.unique(arcs).tolist()}
    for parent, child in arcs.tolist():
        parents[child].add(parent)
    rank = {node: place for place, node in enumerate(TopologicalSorter(parents).static_order())}
    compelled: dict[int, set[int]] = {}
    for child in rank:
        own = compelled[child] = parents[child]
        if own:
            last = max(own, key=rank.__getitem__)
            if compelled[last] <= own and own - {last} <= parents[last]:
                compelled[child] = compelled[last]
    return np.array([parent in compelled[child] for parent, child in arcs.tolist()], bool)


def _families(arcs: Array, nodes: int) -> Iterator[tuple[Array, Array]]:
    """For each number of parents: those children, and (children, parents) rows of their arcs."""
    counts = np.bincount(arcs[:, 1], minlength=nodes)
    starts = np.cumsum(counts) - counts
    for count in np.unique(counts[counts > 0]):
        children = np.flatnonzero(counts == count)
        yield children, starts[children, None] + np.arange(count)


def _arcs_to_one_child(arcs: Array, nodes: int) -> tuple[Array, Array]:
    found = [np.empty((2, 0), np.intp)]
    for _, rows in _families(arcs, nodes):
        first, second = np.triu_indices(rows.shape[1], 1)
        found.append(np.array([rows[:, first].ravel(), rows[:, second].ravel()]))
    first, second = np.concatenate(found, axis=1)
    return first, second


def _distinct_pairs(arcs: Array, first: Array, second: Array, nodes: int) -> tuple[Array, Array]:
    joined = np.concatenate([arcs, np.column_stack([arcs[first, 0], arcs[second, 0]])])
    codes = joined.min(axis=1).astype(np.int64) * nodes + joined.max(axis=1)
    distinct, slot = np.unique(codes, return_inverse=True)
    return np.column_stack(np.divmod(distinct, nodes)).astype(np.int32), slot
