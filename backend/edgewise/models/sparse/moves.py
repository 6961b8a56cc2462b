"""Moves between sets of neighbours, with the column's entries integrated out.

Let entry k of column j have a slab of mean m_k and variance v_k. With U = (s_jj + λ) C + diag(1/v)
and b = s_j - m/v, a set z of neighbours has weight

    prior(z) |U_z|^(-1/2) exp(b_z' U_z⁻¹ b_z / 2) ∏_z v^(-1/2) exp(-m² / 2v),

and given z the entries are N(-U_z⁻¹ b_z, U_z⁻¹). U and b are held swept on z (Goodnight's
operator, rows of z only), so that weighing a move costs a few operations and making it |z| rows.
"""

import math
from typing import NamedTuple

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

CERTAIN = 60.0
"""A log weight beyond which a move's outcome is not in doubt."""


class Stretch(NamedTuple):
    """Consecutive entries of column j, from `first`. Positions in its arrays count from there."""

    j: int
    first: int
    scale: float
    """s_jj + λ."""
    covariance: Array
    rows: Array
    """The rows of swept U that belong to neighbours."""
    pivots: Array
    """The diagonal of swept U."""
    slopes: Array
    """Swept b. For a marker that is not a neighbour, m/v is left out until it joins."""
    slab: Array
    """1/v."""
    pulls: Array
    """m/v."""
    inside: Array
    members: Array
    """The neighbours, first; the functions here pass on how many there are."""
    scratch: Array


@kernel
def flip_singly(
    stretch: Stretch, size: int, odds: float, weights: Array, random: np.random.Generator
) -> int:
    """Offer each entry a flip, and leave in `weights` its odds of inclusion at that moment."""
    inside, pulls, own = stretch.inside, stretch.pulls, stretch.j - stretch.first
    _weigh(stretch, np.int64(0), odds, weights)
    for k in range(len(stretch.pivots)):
        # Flipping with the Metropolis chance moves more often than drawing afresh.
        chance = random.random()
        if k == own or not (chance * weights[k] < 1 if inside[k] else chance < weights[k]):
            continue
        if not inside[k]:
            against = quick_exp(2 * stretch.slopes[k] * pulls[k] / stretch.pivots[k])
            if random.random() * (1 + against) >= 1:
                pulls[k] = -pulls[k]
        size = flip(stretch, size, k)
        _weigh(stretch, k + 1, odds, weights)
    return size


@kernel
def _weigh(stretch: Stretch, start: int, odds: float, weights: Array) -> None:
    """The odds of inclusion of each entry from `start` on, with the slab's sign summed over."""
    pivots, slopes, slab = stretch.pivots[start:], stretch.slopes[start:], stretch.slab[start:]
    pulls, inside, weights = stretch.pulls[start:], stretch.inside[start:], weights[start:]
    for k in range(len(pivots)):
        inverse = 1 / pivots[k]
        variance = -pivots[k] if inside[k] else inverse
        slope = abs(pulls[k] - slopes[k] * inverse if inside[k] else slopes[k])
        pull = abs(pulls[k])
        evidence = ((slope + pull) ** 2 * variance - pull**2 / slab[k]) / 2
        signs = (1 + quick_exp(-2 * slope * pull * variance)) / 2
        weights[k] = odds * math.sqrt(slab[k] * variance) * signs * quick_exp(evidence)


@kernel
def quick_exp(power: float) -> float:
    """exp of a power held within ±CERTAIN, to seven digits. Unlike math.exp, it vectorises."""
    x = max(-CERTAIN, min(power, CERTAIN)) / 256
    value = 1.0
    for term in range(7, 0, -1):
        value = 1 + value * x * (1 / term)
    for _ in range(8):
        value *= value
    return value


@kernel
def flip_in_pairs(
    stretch: Stretch,
    size: int,
    odds: float,
    rivals: Array,
    partners: int,
    random: np.random.Generator,
) -> int:
    """Offer rivals a swap, and the first `partners` of them also to come or go together."""
    pivots, slopes, slab, pulls = stretch.pivots, stretch.slopes, stretch.slab, stretch.pulls
    inside, rows, covariance = stretch.inside, stretch.rows, stretch.covariance
    j, first, offered = stretch.j, stretch.first, stretch.scratch
    for rival in range(len(rivals)):
        one, two = rivals[rival, 0] - first, rivals[rival, 1] - first
        if one < 0 or two >= len(pivots) or j - first in (one, two):
            continue
        if inside[one] == inside[two] and rival >= partners:
            continue
        if inside[two]:
            one, two = two, one
        theirs, own = covariance[first + one][first:], covariance[j][first:]
        share = own[one] / covariance[j, j]
        between = theirs[two] - share * own[two]
        swap = inside[one] and not inside[two]
        if swap and pulls[one] != 0 and pulls[two] != 0:
            # The newcomer takes the sign with which it does the same job.
            pulls[two] = pulls[one] if between > 0 else -pulls[one]
        else:
            for k in (one, two):
                if not inside[k] and random.random() < 0.5:
                    pulls[k] = -pulls[k]
        if inside[one]:
            between = rows[one, two]
        else:
            for k in stretch.members[:size]:
                between -= (theirs[k] - share * own[k]) * rows[k, two]
            between *= stretch.scale
        factors, gain = 1.0, 0.0
        for a in range(2):
            k = two if a else one
            if inside[k]:
                factors /= odds**2 * slab[k]
                gain += pulls[k] ** 2 / slab[k]
                offered[a] = slopes[k]
            else:
                factors *= odds**2 * slab[k]
                gain -= pulls[k] ** 2 / slab[k]
                offered[a] = slopes[k] - pulls[k]
        determinant = pivots[one] * pivots[two] - between**2
        squares = offered[0] ** 2 * pivots[two] + offered[1] ** 2 * pivots[one]
        gain += (squares - 2 * offered[0] * offered[1] * between) / determinant
        weight = quick_exp(gain / 2)
        weight *= math.sqrt(factors / abs(determinant))
        if random.random() < weight:
            size = flip(stretch, flip(stretch, size, one), two)
    return size


@kernel
def flip(stretch: Stretch, size: int, k: int) -> int:
    """Sweep entry k into or out of the neighbours."""
    pivots, slopes, rows, row = stretch.pivots, stretch.slopes, stretch.rows, stretch.scratch
    members, inside, width = stretch.members, stretch.inside, len(stretch.pivots)
    if inside[k]:
        size -= 1
        for a in range(size):
            if members[a] == k:
                members[a] = members[size]
        for other in range(width):
            row[other] = rows[k, other]
    else:
        slopes[k] -= stretch.pulls[k]
        covariance, j, first, scale = stretch.covariance, stretch.j, stretch.first, stretch.scale
        theirs, own = covariance[first + k][first:], covariance[j][first:]
        share = own[k] / covariance[j, j]
        for other in range(width):
            row[other] = scale * (theirs[other] - share * own[other])
        for a in range(size):
            member = members[a]
            entry = scale * (theirs[member] - share * own[member])
            for other in range(width):
                row[other] -= entry * rows[member, other]
        for a in range(size):
            row[members[a]] = rows[members[a], k]
    sign = -1.0 if inside[k] else 1.0
    inverse, slope = 1 / pivots[k], slopes[k]
    for a in range(size):
        member = members[a]
        multiple = row[member] * inverse
        for other in range(width):
            rows[member, other] -= multiple * row[other]
        rows[member, k] = sign * multiple
    for other in range(width):
        multiple = row[other] * inverse
        rows[k, other] = multiple
        pivots[other] -= multiple * row[other]
        slopes[other] -= multiple * slope
    rows[k, k] = pivots[k] = -inverse
    slopes[k] = sign * slope * inverse
    inside[k] = not inside[k]
    if inside[k]:
        members[size] = k
        size += 1
    else:
        slopes[k] += stretch.pulls[k]
    return size
