"""Ranks as normal quantiles."""

import numpy as np
from scipy.special import ndtri

from edgewise.core.arrays import Array


def normal_scores(values: Array, offset: float = 0) -> Array:
    """Φ⁻¹((rank - offset) / (rows + 1 - 2 offset)) in each column. Ties share their mean rank.

    An offset of 0 gives van der Waerden's scores, and one of ½ rankits.
    """
    ranks = np.empty(values.shape)
    for column, own in zip(values.T, ranks.T, strict=True):
        _, positions, ties = np.unique(column, return_inverse=True, return_counts=True)
        own[:] = (np.cumsum(ties) - (ties - 1) / 2)[positions]
    return ndtri((ranks - offset) / (len(values) + 1 - 2 * offset))
