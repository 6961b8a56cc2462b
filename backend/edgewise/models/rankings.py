"""Networks of growing size from a ranking of pairs, such as that by plain correlation."""

from collections.abc import Iterator

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.hill_climb.dag import fit_dag
from edgewise.models.model import SizedNetwork
from edgewise.models.regulators import regulator_mask
from edgewise.study.prepared import Prepared


def correlation_sequence(
    prepared: Prepared, regulators: list[str], sizes: list[int]
) -> Iterator[SizedNetwork]:
    correlation, count = prepared.correlation(), sizes[-1]
    listed = regulator_mask(regulators, prepared.markers)[0]
    eligible = np.triu(listed | listed[:, None], 1)
    places = np.flatnonzero(eligible)
    weakness = -np.abs(correlation.ravel()[places])
    best = np.argpartition(weakness, min(count, len(places) - 1))[:count]
    pairs = np.column_stack(np.divmod(places[best[np.argsort(weakness[best])]], len(listed)))
    return ranked_sequence(
        pairs, correlation[*pairs.T], correlation, prepared.degrees_of_freedom, sizes
    )


def ranked_sequence(
    pairs: Array, strength: Array, correlation: Array, degrees_of_freedom: float, sizes: list[int]
) -> Iterator[SizedNetwork]:
    """A ranking is no density, so each gene is regressed on its neighbours that have more links.

    That spends one coefficient an edge, on at most a third as many parents as there are samples.
    """
    for size in sizes:
        top = pairs[:size]
        degree = np.bincount(top.ravel(), minlength=len(correlation))
        rank = np.argsort(np.argsort(-degree, kind="stable"))
        arcs = np.take_along_axis(top, np.argsort(rank[top], axis=1), axis=1)
        arcs = arcs[np.argsort(arcs[:, 1], kind="stable")]
        among_parents = np.arange(len(arcs)) - np.searchsorted(arcs[:, 1], arcs[:, 1])
        dag = fit_dag(correlation, arcs[among_parents < degrees_of_freedom / 3])
        yield SizedNetwork(top, strength[:size], dag.precision())
