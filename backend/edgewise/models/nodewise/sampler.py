"""Gibbs sampling of which candidates enter one regression, with effects and noise integrated out.

With G the candidates' correlations, c theirs with the response, ν observations and slab variance
g, a set z has weight odds^|z| det(I + g G_z)^(-1/2) (1 - c_z'(G_z + I/g)⁻¹ c_z)^(-ν/2). The matrix
[[G + I/g, c], [c', 1]], swept on z, gives the ratio for any flip or swap in constant time.
"""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

WARM_UP = 10


@kernel
def _flip(table: Array, inside: Array, k: int, row: Array) -> None:
    """Sweep candidate k in or out."""
    pivot = 1 / table[k, k]
    for b in range(len(row)):
        row[b] = table[k, b]
    for a in range(len(row)):
        ratio = row[a] * pivot
        for b in range(len(row)):
            table[a, b] -= ratio * row[b]
    scale = -pivot if inside[k] else pivot
    for b in range(len(row)):
        table[k, b] = table[b, k] = row[b] * scale
    table[k, k] = -pivot
    inside[k] = not inside[k]


@kernel
def run_chain(
    correlations: Array,
    start: Array,
    observations: float,
    slab: float,
    log_odds: float,
    uniforms: Array,
    means: Array,
) -> None:
    """`correlations` has the response last; `uniforms` is (sweeps, 2, candidates).

    Adds each candidate's mean conditional probability to `means`.
    """
    count = len(start)
    table = correlations.copy()
    inside = np.zeros(count, np.bool_)
    row, swaps = np.empty(count + 1), np.empty(count)
    for k in range(count):
        table[k, k] += 1 / slab
    for k in range(count):
        if start[k]:
            _flip(table, inside, k, row)
    share = 1 / (len(uniforms) - WARM_UP)
    for sweep in range(len(uniforms)):
        for k in range(count):
            spread, cross, left = table[k, k], table[k, count], table[count, count]
            if inside[k]:
                spread = -1 / spread
                cross *= spread
                left += cross * cross / spread
            kept = max(1 - cross * cross / (spread * left), 1e-12)
            gain = log_odds - observations / 2 * np.log(kept)
            probability = 1 / (1 + np.sqrt(slab * spread) * np.exp(-min(gain, 60.0)))
            if sweep >= WARM_UP:
                means[k] += share * probability
            if (uniforms[sweep, 0, k] < probability) != inside[k]:
                _flip(table, inside, k, row)
        # Single flips seldom trade one of two near-copies for the other. So one member, picked
        # at random, is taken out and its place drawn afresh among all the outsiders.
        members = 0
        for k in range(count):
            members += inside[k]
        if members == 0 or count < 2:
            continue
        turn, out = int(uniforms[sweep, 1, 0] * members), 0
        while turn or not inside[out]:
            turn -= inside[out]
            out += 1
        _flip(table, inside, out, row)
        top = -1e300
        for k in range(count):
            if not inside[k]:
                left = max(1 - table[k, count] ** 2 / (table[k, k] * table[count, count]), 1e-12)
                swaps[k] = -(observations * np.log(left) + np.log(table[k, k])) / 2
                top = max(top, swaps[k])
        total = 0.0
        for k in range(count):
            total += 0.0 if inside[k] else np.exp(swaps[k] - top)
            swaps[k] = total
        drawn = 0
        while swaps[drawn] <= uniforms[sweep, 1, 1] * total:
            drawn += 1
        _flip(table, inside, drawn, row)
