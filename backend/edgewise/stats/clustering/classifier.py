"""Assigns cells to groups: a normal cloud for each, in the few directions that tell them apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.stats.clustering.gaps import Cluster

BETWEEN = -1
"""The label of an event that lies outside every cloud."""
OUTSIDE_SHARE = 1e-4
BLOCK = 256


@dataclass(frozen=True)
class Classifier:
    projection: Array
    """(directions, markers)"""
    centres: Array
    """(groups, directions)"""
    whitenings: Array
    """(groups, directions, directions) lower triangular."""
    penalties: Array
    """(groups,) twice the negative log of each cloud's share and height."""

    @classmethod
    def of(cls, clusters: Sequence[Cluster]) -> "Classifier":
        """Of two or more clusters, whose values are in units of the finest detail that counts."""
        means = np.array([cluster.mean for cluster in clusters])
        counts = np.array([len(cluster.rows) for cluster in clusters])
        spreads = np.array([c.covariance for c in clusters]) + np.eye(means.shape[1]) / 4
        within = np.average(spreads, axis=0, weights=np.sqrt(counts))
        projection = np.linalg.qr(np.linalg.solve(within, (means[1:] - means[0]).T))[0].T
        roots = np.linalg.cholesky(projection @ spreads @ projection.T)
        penalties = 2 * np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1) - 2 * np.log(
            counts
        )
        parts = projection, means @ projection.T, np.linalg.inv(roots), penalties
        return cls(*(np.ascontiguousarray(part, np.float32) for part in parts))

    def assign(self, values: Array, scale: Array, offset: Array) -> Array:
        """(cells,) groups of the (cells, markers) `values * scale - offset`, or `BETWEEN`."""
        projected = (self.projection * scale).astype(np.float32) @ values.T
        centres = (self.centres + self.projection @ offset).astype(np.float32)
        cut = chdtri(len(self.projection), OUTSIDE_SHARE)
        projected = np.ascontiguousarray(projected, np.float32)
        return _likeliest(projected, centres, self.whitenings, self.penalties, np.float32(cut))


@kernel
def _likeliest(
    projected: Array, centres: Array, whitenings: Array, penalties: Array, cut: float
) -> Array:
    """Cells are the innermost loop, for vector instructions."""
    directions, cells = projected.shape
    labels = np.empty(cells, np.int16)
    best, distance = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    whitened = np.empty(BLOCK, np.float32)
    for start in range(0, cells, BLOCK):
        own = labels[start : start + BLOCK]
        own[:], best[:] = BETWEEN, np.inf
        for group in range(len(centres)):
            distance[:] = 0
            for row in range(directions):
                whitened[:] = 0
                for column in range(row + 1):
                    weight, centre = whitenings[group, row, column], centres[group, column]
                    line = projected[column, start : start + BLOCK]
                    for cell in range(len(own)):
                        whitened[cell] += weight * (line[cell] - centre)
                for cell in range(len(own)):
                    distance[cell] += whitened[cell] * whitened[cell]
            for cell in range(len(own)):
                score = distance[cell] + penalties[group]
                label = group if distance[cell] < cut else BETWEEN
                own[cell] = label if score < best[cell] else own[cell]
                best[cell] = min(best[cell], score)
    return labels
