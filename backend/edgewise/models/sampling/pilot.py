"""A quick first look at the data, which sets the samplers' units and their extra moves."""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.pairs import all_pairs

MOST_PREDICTORS = 30
LARGEST_GROUP = 6
TIGHT = 0.3
"""A marker with less than this share of its variance unexplained slows column updates."""
RIVAL_CORRELATION = 0.3
RIVALS_A_MARKER = 2
DIAGONAL_RATE = 1.0
"""λ / 2, the rate of the exponential prior on Ω's diagonal."""


@dataclass(frozen=True)
class Pilot:
    tight_groups: list[tuple[int, ...]]
    """Small sets of markers that are nearly collinear."""
    partners: Array
    """(partners, 2) a marker of such a set and a predictor that brought it there."""
    rate: Array
    """(markers, markers) the scatter matrix in units of the unexplained standard deviations, plus λ
    on its diagonal. In these units Ω_jj is near 1 and -Ω_jk near ρ_jk, so one prior suits a marker
    that its neighbours almost determine as well as one that they barely touch."""


def find_rivals(correlation: Array) -> Array:
    """(rivals, 2) correlated markers, either of which may stand in for the other."""
    pairs = all_pairs(len(correlation)).astype(np.int64)
    closeness = np.abs(correlation[pairs[:, 0], pairs[:, 1]])
    closest = np.argsort(-closeness, kind="stable")[: RIVALS_A_MARKER * len(correlation)]
    return pairs[closest[closeness[closest] > RIVAL_CORRELATION]]


def run_pilot(correlation: Array, degrees_of_freedom: float) -> Pilot:
    """Regress every marker on the others by forward selection under the extended BIC."""
    markers = len(correlation)
    own = np.arange(markers)
    steps = min(markers - 1, MOST_PREDICTORS, int(degrees_of_freedom / 3))
    penalty = np.log(max(degrees_of_freedom, 1)) + 2 * np.log(markers)
    needed = -np.expm1(-penalty / max(degrees_of_freedom, 1))
    # Row j holds what is left, after marker j's predictors, of the others' variances and
    # of their covariances with j.
    variance, covariance = np.ones((markers, markers)), correlation.copy()
    directions = np.zeros((markers, steps, markers))
    free = ~np.eye(markers, dtype=bool)
    groups, pairs = set(), set()
    for step in range(steps):
        before = variance[own, own]
        gain = np.divide(covariance**2, variance, out=np.zeros_like(variance), where=free)
        best = gain.argmax(axis=1)
        growing = own[gain[own, best] > needed * before]
        if not len(growing):
            break
        chosen = best[growing]
        known = directions[growing, :step]
        loadings = directions[growing, :step, chosen]
        direction = correlation[chosen] - np.einsum("js,jsk->jk", loadings, known)
        direction /= np.sqrt(variance[growing, chosen])[:, None]
        directions[growing, step] = direction
        variance[growing] -= direction**2
        covariance[growing] -= direction[np.arange(len(growing)), growing, None] * direction
        free[growing, chosen] = False
        after = variance[own, own]
        if step + 2 <= LARGEST_GROUP:
            for j in own[(after < TIGHT) & (after < 0.7 * before)]:
                groups.add(tuple(np.flatnonzero(~free[j]).tolist()))
                pairs.add((min(j, best[j]), max(j, best[j])))
    unexplained = variance[own, own]
    # Forward selection misses predictors that only matter together; their own regressions do not.
    for members in map(list, groups):
        within = 1 / np.diag(np.linalg.inv(correlation[np.ix_(members, members)]))
        unexplained[members] = np.minimum(unexplained[members], within)
    units = np.sqrt(unexplained)
    rate = degrees_of_freedom * correlation / np.outer(units, units) + 2 * DIAGONAL_RATE * np.eye(
        markers
    )
    return Pilot(sorted(groups), np.array(sorted(pairs), np.int64).reshape(-1, 2), rate)
