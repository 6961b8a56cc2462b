"""The spike-and-slab sampler's sweep over the columns of Ω.

A column with k neighbours among p markers costs k²p to update at once. In a large, dense network
it is therefore updated in stretches, each given the entries outside it.
"""

import math
from typing import NamedTuple

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sampling.columns import factorise, replace_column
from edgewise.models.sparse.moves import Stretch, flip, flip_in_pairs, flip_singly

# The rows of a tally, each (pairs,).
INCLUSION, PRESENT, ABOVE, TOTAL, SQUARES = range(5)
VISITS = 2
"""A pair is updated with each of its two columns."""
MIRRORS = 2
CODES = 2**16
"""A draw of ρ is kept as one of this many equal steps from -1 to 1."""


class Problem(NamedTuple):
    rate: Array
    """(markers, markers) the scatter matrix plus λ on its diagonal."""
    degrees_of_freedom: float
    rivals: Array
    """(rivals, 2) correlated markers, the smaller index first."""
    partners: int
    """The first so many rivals are nearly collinear."""
    width: int
    """Of a stretch."""
    pair: Array
    """(markers, markers) each pair's position in the edge table."""
    delta: float


def strengths_of(codes: Array) -> Array:
    return (codes + 0.5) / (CODES / 2) - 1


@kernel
def sweep(
    precision: Array,
    covariance: Array,
    slabs: Array,
    odds: float,
    problem: Problem,
    columns: Array,
    tally: Array,
    keys: Array,
    random: np.random.Generator,
) -> int:
    """Update the columns in turn, and record the last `markers` of them, which are one of each.

    Returns how many `keys` it wrote, pair × CODES + code a draw.
    `slabs` is (2, markers, markers): each pair's 1/v and m/v.
    """
    markers, rate, pair = len(precision), problem.rate, problem.pair
    rows, factor = (
        np.empty((problem.width, problem.width)),
        np.empty((problem.width, problem.width)),
    )
    vectors, scratch = np.empty((7, markers)), np.empty((2, markers))
    pivots, slopes, row = vectors[0], vectors[1], vectors[2]
    entries, held, weights, noise = vectors[3], vectors[4], vectors[5], vectors[6]
    members, inside = np.empty(markers, np.int64), np.empty(markers, np.bool_)
    written = 0
    for turn, j in enumerate(columns):
        recorded = turn >= len(columns) - markers
        scale, own = rate[j, j], covariance[j]
        schur = 2 * random.standard_gamma(problem.degrees_of_freedom / 2 + 1) / scale
        for k in range(markers):
            entries[k] = precision[j, k]
        entries[j] = 0.0
        for first in range(0, markers, problem.width):
            last = min(first + problem.width, markers)
            stretch = Stretch(
                j,
                first,
                scale,
                covariance,
                rows,
                pivots[: last - first],
                slopes,
                slabs[0, j][first:],
                slabs[1, j][first:],
                inside,
                members,
                row,
            )
            base = schur + _hold_the_rest(covariance, j, entries, first, last, held)
            for k in range(first, last):
                remaining = covariance[k, k] - own[k] ** 2 / own[j]
                pivots[k - first] = scale * remaining + slabs[0, j, k]
                slopes[k - first] = rate[j, k] + scale * held[k]
                inside[k - first] = False
            size = np.int64(0)
            for k in range(first, last):
                if entries[k] != 0:
                    size = flip(stretch, size, k - first)
            size = flip_singly(stretch, size, odds, weights, random)
            size = flip_in_pairs(stretch, size, odds, problem.rivals, problem.partners, random)
            for k in range(first, last):
                entries[k] = 0.0
                if recorded and k != j:
                    tally[INCLUSION, pair[j, k]] += weights[k - first] / (1 + weights[k - first])
                if inside[k - first]:
                    slabs[1, k, j] = slabs[1, j, k]

            # The draw's mirror image about its mean is a draw too, and their errors mostly cancel.
            # Both are recorded; the chain goes on from the second.
            _draw_noise(stretch, size, factor, noise, random)
            for a in range(size):
                entries[first + members[a]] = noise[a] - slopes[members[a]]
            for mirror in range(MIRRORS * recorded):
                for a in range(size):
                    row[a] = (2 * mirror - 1) * noise[a] - slopes[members[a]]
                diagonal, along = base, 0.0
                for a in range(size):
                    k = first + members[a]
                    along += row[a] * own[k]
                    diagonal += row[a] * (2 * held[k] + row[a] * covariance[k, k])
                    for b in range(a):
                        diagonal += 2 * row[a] * row[b] * covariance[k, first + members[b]]
                diagonal -= along**2 / own[j]
                for a in range(size):
                    k = first + members[a]
                    strength = -row[a] / math.sqrt(diagonal * precision[k, k])
                    tally[PRESENT, pair[j, k]] += 1
                    tally[ABOVE, pair[j, k]] += abs(strength) > problem.delta
                    tally[TOTAL, pair[j, k]] += strength
                    tally[SQUARES, pair[j, k]] += strength**2
                    code = min(int((strength + 1) * (CODES / 2)), CODES - 1)
                    keys[written] = pair[j, k] * CODES + code
                    written += 1
        replace_column(precision, covariance, j, entries, schur, scratch)
    return written


@kernel
def _hold_the_rest(
    covariance: Array, j: int, entries: Array, first: int, last: int, held: Array
) -> float:
    """With w the entries outside the stretch, put Cw in `held` and return w'Cw."""
    markers = len(entries)
    for k in range(markers):
        held[k] = 0.0
    if last - first == markers:
        return 0.0
    for k in range(markers):
        if entries[k] != 0 and not first <= k < last:
            for other in range(markers):
                held[other] += entries[k] * covariance[k, other]
    share, total = held[j] / covariance[j, j], 0.0
    for k in range(markers):
        held[k] -= share * covariance[j, k]
        if not first <= k < last:
            total += entries[k] * held[k]
    return total


@kernel
def _draw_noise(
    stretch: Stretch, size: int, factor: Array, noise: Array, random: np.random.Generator
) -> None:
    """A draw from N(0, U_z⁻¹), in the order of the members."""
    members, rows = stretch.members, stretch.rows
    for a in range(size):
        noise[a] = random.standard_normal()
        for b in range(a + 1):
            factor[a, b] = -rows[members[a], members[b]]
    factorise(factor, size)
    for a in range(size - 1, -1, -1):
        value = 0.0
        for b in range(a + 1):
            value += factor[a, b] * noise[b]
        noise[a] = value
