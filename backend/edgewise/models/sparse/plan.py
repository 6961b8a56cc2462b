"""Lays a correlation matrix out for the sampler: its order, its units and its extra moves."""

import math

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.sampling.columns import FEW_CELLS_A_MARKER
from edgewise.models.sampling.groups import Groups, plan_groups
from edgewise.models.sampling.pilot import find_rivals, run_pilot
from edgewise.models.sparse.sweep import Problem
from edgewise.stats.pairs import all_pairs, partial_correlations

LIKELY_Z_SCORE = 2.0
NEIGHBOURS_A_STRETCH = 32


def make_problem(
    correlation: Array, degrees_of_freedom: float, delta: float
) -> tuple[Problem, Groups]:
    markers = len(correlation)
    first, second = all_pairs(markers).T
    pair = np.zeros((markers, markers), np.int64)
    pair[first, second] = pair[second, first] = np.arange(len(first))
    stretches = _count_stretches(correlation, degrees_of_freedom)
    if stretches > 1:
        order = _similar_together(correlation)
        correlation, pair = correlation[np.ix_(order, order)], pair[np.ix_(order, order)]
    pilot, rivals = run_pilot(correlation, degrees_of_freedom), find_rivals(correlation)
    distinct = ~np.isin(pair[*rivals.T], pair[*pilot.partners.T])
    problem = Problem(
        rate=pilot.rate,
        degrees_of_freedom=float(degrees_of_freedom),
        rivals=np.concatenate([pilot.partners, rivals[distinct]]),
        partners=len(pilot.partners),
        width=math.ceil(markers / stretches),
        pair=pair,
        delta=float(delta),
    )
    return problem, plan_groups(pilot.tight_groups, pilot.rate)


def _count_stretches(correlation: Array, degrees_of_freedom: float) -> int:
    markers = len(correlation)
    if degrees_of_freedom <= FEW_CELLS_A_MARKER * markers:
        return 1
    strengths = partial_correlations(np.linalg.inv(correlation), all_pairs(markers))
    likely = np.abs(strengths) * math.sqrt(degrees_of_freedom - markers) > LIKELY_Z_SCORE
    return max(1, math.ceil(likely.mean() * markers / NEIGHBOURS_A_STRETCH))


def _similar_together(correlation: Array) -> list[int]:
    """A path that goes on to the most correlated marker left, so that rivals share a stretch."""
    closeness, order = np.abs(correlation), [0]
    while len(order) < len(correlation):
        closeness[:, order[-1]] = -1
        order.append(int(closeness[order[-1]].argmax()))
    return order
