"""Cuts cells into small pieces, far more than there are groups."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

SEEDING_CELLS = 6_000
ROUNDS = 8


def kmeans(values: Array, pieces: int) -> Array:
    """(cells,) the piece of each of the (cells, markers) float32 `values`, the same every time."""
    rng = np.random.default_rng(0)
    few = values[rng.permutation(len(values))[:SEEDING_CELLS]]
    centres = _spread_out(few, rng.random(pieces))
    for cells in (*[few] * ROUNDS, values, values):
        labels = _move_centres(cells, cells @ centres.T, centres)
    return np.unique(labels, return_inverse=True)[1]


def _spread_out(values: Array, draws: Array) -> Array:
    """k-means++ (Arthur and Vassilvitskii 2007), which gives a rare, distant group a centre."""
    lengths = np.vecdot(values, values)
    distances, chosen = np.full(len(values), 1e30), []
    for draw in draws:
        total = distances.cumsum()
        chosen.append(int(np.searchsorted(total, draw * total[-1])))
        new = lengths + lengths[chosen[-1]] - 2 * values @ values[chosen[-1]]
        distances = np.minimum(distances, new.clip(min=0))
    return values[chosen]


@kernel
def _move_centres(values: Array, products: Array, centres: Array) -> Array:
    halves = (centres * centres).sum(axis=1) / np.float32(2)
    labels = np.zeros(len(values), np.int64)
    sums, counts = np.zeros(centres.shape), np.zeros(len(centres))
    for cell in range(len(values)):
        best, nearest = products[cell, 0] - halves[0], 0
        for piece in range(1, len(centres)):
            closeness = products[cell, piece] - halves[piece]
            nearest = piece if closeness > best else nearest
            best = max(best, closeness)
        labels[cell] = nearest
        counts[nearest] += 1
        for marker in range(values.shape[1]):
            sums[nearest, marker] += values[cell, marker]
    for piece in range(len(centres)):
        for marker in range(values.shape[1] if counts[piece] else 0):
            centres[piece, marker] = sums[piece, marker] / counts[piece]
    return labels
