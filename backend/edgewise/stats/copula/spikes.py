"""Mends values that are wild in one channel of an otherwise ordinary cell.

If 1% of each channel is wild, a third of the cells of a 40-marker panel are touched: too many to
set aside. Left in, they act as noise in a marker, which links its neighbours to one another.
"""

import numpy as np
from scipy.special import ndtr

from edgewise.core.arrays import Array
from edgewise.stats.copula.outliers import steady_covariance

EXTREME_SCORE = 2.5
UNEXPECTED = 3.8
# Fewer touched cells than this are left to the rule for whole cells.
NOTABLE_SHARE = 0.035
FEWEST_SPIKES = 3
COLUMNS_A_SPIKE = 15
ROUNDS = 2


class SpikeRule:
    """A spike is extreme for its column, and far beyond what the other columns predict."""

    def __init__(self, bounded: Array) -> None:
        precision = np.linalg.inv(steady_covariance(bounded))
        self._slopes = (precision / np.diag(precision)[:, None]).astype(np.float32)
        self._cuts = UNEXPECTED / np.sqrt(np.diag(precision))

    def mend(self, scores: Array) -> tuple[Array, Array]:
        """Put the prediction in place of each spike. Returns their columns and cells."""
        column, cell = np.divmod(np.flatnonzero(np.abs(scores) > EXTREME_SCORE), scores.shape[1])
        residual = np.einsum("ij,ji->i", self._slopes[column], scores[:, cell])
        wild = residual * np.sign(scores[column, cell]) > self._cuts[column]
        # A cell that is wild in many columns predicts none of them, and is set aside whole.
        spikes = np.bincount(cell[wild], minlength=scores.shape[1])
        wild &= spikes[cell] <= 1 + len(scores) // COLUMNS_A_SPIKE
        column, cell = column[wild], cell[wild]
        scores[column, cell] -= residual[wild]
        return column, cell


def without_spikes(values: Array, bounded: Array, far: Array) -> Array | None:
    """The pilot's `values` mended, or None if spikes are rare. `far` scores keep their tails."""
    cells = values.shape[1]
    bounded = bounded.copy()
    for _ in range(ROUNDS):
        mended = far.copy()
        column, cell = SpikeRule(bounded).mend(mended)
        if len(cell) < max(FEWEST_SPIKES, NOTABLE_SHARE * cells):
            return None
        bounded[column, cell] = mended[column, cell]
    rank = (ndtr(mended[column, cell]) * (cells - 1)).round().astype(np.intp)
    values = values.copy()
    values[column, cell] = np.sort(values, axis=1)[column, rank]
    return values
