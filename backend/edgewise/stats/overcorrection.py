"""The correction for counting noise enlarges links. If it overshoots, it makes new ones."""

import numpy as np
from scipy.special import ndtr

from edgewise.core.arrays import Array
from edgewise.stats.linear import correlation_of

PRIOR = 0.1
# Of a true link, noise leaves between this share and all.
LEAST_LEFT = 0.15
# What other links leave in an uncorrected partial correlation.
LEAKAGE = 0.015
SLIGHTEST_LINK = 0.08


def made_by_correction(corrected: Array, cells: Array) -> Array:
    """(markers, markers) the probability that a link is absent from the uncorrected `cells`.

    `corrected` is the correlation matrix; `cells` are (cells, markers), centred.
    """
    count, width = cells.shape
    if count < 5 * width:
        return np.zeros_like(corrected)
    links, seen = (
        correlation_of(np.linalg.inv(correlation_of(each + 1e-9 * np.eye(width))))
        for each in (corrected, cells.T.astype(np.float64) @ cells)
    )
    error = np.sqrt(1 / (count - width) + LEAKAGE**2)
    size, shown = np.abs(links).clip(min=1e-9) / error, seen * np.sign(links) / error
    absent = PRIOR * np.exp(-(shown.clip(min=0) ** 2) / 2) / np.sqrt(2 * np.pi)
    within = ndtr(shown - LEAST_LEFT * size) - ndtr(shown - size)
    present = (1 - PRIOR) * within / ((1 - LEAST_LEFT) * size)
    return np.where(np.abs(links) > SLIGHTEST_LINK, absent / (absent + present + 1e-12), 0)
