"""The rule that sets aside debris, aggregates and doublets.

It cuts so far out that clean cells almost never meet it, and mainly along an ellipsoid, which
leaves the correlations of an elliptical cloud as they were. So the cut needs no correction.
"""

import numpy as np

from edgewise.core.arrays import Array

CUT_IN_DEVIATIONS = np.array([[3.7], [4.2], [4.2]])
CORE_BRIGHTNESS = 2.5
MOST_CUT_BY_ONE_MEASURE = 0.05
CLUMP_SHARE = 0.01
VERY_BRIGHT = 2.3


class OutlierRule:
    """Three measures of a cell, each cut beyond the spread of the pilot's own values.

    They are its Mahalanobis distance; how bright it is in every column at once, as doublets are;
    and how far it lies towards the furthest bright cells, as aggregates of a few antibodies do.
    """

    def __init__(self, bounded: Array, scores: Array) -> None:
        """The cloud's shape comes from the `bounded` scores of the cells kept so far."""
        columns = len(bounded)
        whitening = np.linalg.inv(np.linalg.cholesky(steady_covariance(bounded)))
        clump = _towards_clump(scores, whitening.astype(np.float32))
        directions = np.array([whitening.sum(axis=1), clump])
        directions /= np.linalg.norm(directions, axis=1, keepdims=True) + 1e-30
        self._projection = np.vstack([whitening, directions @ whitening]).astype(np.float32)
        measures = self._measures(scores)
        ordered = np.sort(measures, axis=1)
        levels = np.array([0.5, 0.84, 1 - MOST_CUT_BY_ONE_MEASURE])
        middle, upper, lowest_cut = np.hsplit(ordered[:, (levels * scores.shape[1]).astype(int)], 3)
        # The cube root of a chi-squared is nearly normal, with this relative spread.
        normal_spread = np.array([middle[0] * np.sqrt(2 / (9 * columns)), [1], [1]])
        spread = np.maximum(upper - middle, normal_spread)
        self._cuts = np.maximum(middle + CUT_IN_DEVIATIONS * spread, lowest_cut)
        self.kept = (measures <= self._cuts).all(axis=0)
        """(cells,) of `scores`."""
        self.core = self.kept & (measures[1] <= middle[1] + CORE_BRIGHTNESS * spread[1])
        """Leaves out the merely bright too, as many doublets stretch the cloud and so hide."""

    def keeps(self, scores: Array) -> Array:
        """(cells,)"""
        return (self._measures(scores) <= self._cuts).all(axis=0)

    def _measures(self, scores: Array) -> Array:
        projected = self._projection @ scores
        distance = np.einsum("ij,ij->j", projected[:-2], projected[:-2])
        return np.vstack([np.cbrt(distance), projected[-2:]])


def steady_covariance(bounded: Array) -> Array:
    """Of (columns, cells) scores; invertible however few the cells."""
    columns, cells = bounded.shape
    covariance = (bounded @ bounded.T).astype(np.float64) / cells
    # Full variance for tied columns, so that a dim marker's few positive cells are no outliers.
    np.fill_diagonal(covariance, np.maximum(np.diag(covariance), 1) + 2 * columns / cells + 1e-4)
    return covariance


def _towards_clump(scores: Array, whitening: Array) -> Array:
    """The mean of the furthest cells, then of those furthest in that direction, whitened.

    It is zero unless they are very bright in several columns. Any other clump is a kind of cell.
    """
    whitened = whitening @ scores
    columns, cells = whitened.shape
    # Enough of them that no clean cell pulls the direction far towards itself.
    size = min(cells, max(3, columns // 3, int(CLUMP_SHARE * cells)))
    reach = np.einsum("ij,ij->j", whitened, whitened)
    for count in (min(cells, 3 * size), size, size):
        furthest = np.argpartition(reach, -count)[-count:]
        direction = whitening @ scores[:, furthest].mean(axis=1).clip(min=0)
        reach = direction @ whitened
    bright = np.median(scores[:, np.argsort(reach)[-max(3, size // 2) :]], axis=1) > VERY_BRIGHT
    return direction * (bright.sum() >= 2)
