"""Redraws the block of Ω that belongs to a nearly collinear group of markers.

Column updates creep along the direction in which such a block grows as a whole. Given the rest
of Ω, the block's Schur complement is Wishart but for the prior on its off-diagonal entries, so a
Wishart draw is proposed and that prior accepts or rejects it.
"""

import math
from typing import NamedTuple

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sampling.columns import symmetric_inverse
from edgewise.models.sampling.pilot import LARGEST_GROUP


class Groups(NamedTuple):
    sizes: Array
    members: Array
    """(groups, LARGEST_GROUP)"""
    roots: Array
    """(groups, LARGEST_GROUP, LARGEST_GROUP) Cholesky factors of the proposals' scales."""


def plan_groups(groups: list[tuple[int, ...]], rate: Array) -> Groups:
    """`rate` is the scatter matrix plus λ on its diagonal."""
    members = np.zeros((len(groups), LARGEST_GROUP), np.int64)
    roots = np.zeros((len(groups), LARGEST_GROUP, LARGEST_GROUP))
    for position, group in enumerate(groups):
        size = len(group)
        members[position, :size] = group
        scale = symmetric_inverse(rate[np.ix_(group, group)])
        roots[position, :size, :size] = np.linalg.cholesky(scale)
    return Groups(np.array([len(group) for group in groups], np.int64), members, roots)


@kernel
def redraw_groups(
    precision: Array,
    covariance: Array,
    prior: Array,
    groups: Groups,
    degrees_of_freedom: float,
    random: np.random.Generator,
) -> None:
    """Entries have normal priors: `prior` is (2, markers, markers) precision and precision × mean.

    A group with an entry of exactly zero is skipped.
    """
    markers = len(precision)
    old = np.empty((LARGEST_GROUP, LARGEST_GROUP))
    new = np.empty((LARGEST_GROUP, LARGEST_GROUP))
    factor = np.empty((LARGEST_GROUP, LARGEST_GROUP))
    change = np.empty((LARGEST_GROUP, LARGEST_GROUP))
    slopes = np.empty((LARGEST_GROUP, markers))
    moved = np.empty(markers)
    for group in range(len(groups.sizes)):
        size, members, root = groups.sizes[group], groups.members[group], groups.roots[group]
        complete = True
        for a in range(size):
            for b in range(size):
                complete &= precision[members[a], members[b]] != 0
                old[a, b] = change[a, b] = covariance[members[a], members[b]]
                factor[a, b] = 0.0
        if not complete:
            continue
        _invert(old, size)
        for a in range(size):
            for b in range(a + 1):
                if a == b:
                    bartlett = math.sqrt(
                        2 * random.standard_gamma((degrees_of_freedom + size + 1 - a) / 2)
                    )
                else:
                    bartlett = random.standard_normal()
                for c in range(a, size):
                    factor[c, b] += root[c, a] * bartlett
        log_ratio = 0.0
        for a in range(size):
            for b in range(size):
                new[a, b] = 0.0
                for c in range(size):
                    new[a, b] += factor[a, c] * factor[b, c]
                if b < a:
                    j, k, step = members[a], members[b], new[a, b] - old[a, b]
                    midway = precision[j, k] + step / 2
                    log_ratio += step * (prior[1, j, k] - prior[0, j, k] * midway)
        if random.random() >= math.exp(log_ratio):
            continue
        for a in range(size):
            for b in range(a + 1):
                entry = precision[members[a], members[b]] + new[a, b] - old[a, b]
                precision[members[a], members[b]] = precision[members[b], members[a]] = entry
        # The other markers' regression on the group stays; only the group's covariance changes.
        _invert(new, size)
        for a in range(size):
            for k in range(markers):
                slopes[a, k] = 0.0
            for b in range(size):
                change[a, b] = new[a, b] - change[a, b]
                for k in range(markers):
                    slopes[a, k] += old[a, b] * covariance[members[b], k]
        for a in range(size):
            for k in range(markers):
                moved[k] = 0.0
                for b in range(size):
                    moved[k] += change[a, b] * slopes[b, k]
            for k in range(markers):
                slope, row = slopes[a, k], covariance[k]
                for other in range(markers):
                    row[other] += slope * moved[other]


@kernel
def _invert(matrix: Array, size: int) -> None:
    """Gauss-Jordan elimination on the leading block of a positive-definite matrix."""
    for a in range(size):
        pivot = matrix[a, a]
        matrix[a, a] = 1.0
        for c in range(size):
            matrix[a, c] /= pivot
        for b in range(size):
            if b != a:
                multiple = matrix[b, a]
                matrix[b, a] = 0.0
                for c in range(size):
                    matrix[b, c] -= multiple * matrix[a, c]
