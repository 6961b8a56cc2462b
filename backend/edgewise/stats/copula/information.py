"""How many normal cells the robust correlations are worth."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.linear import correlation_of

FOLDS = 24
# What 75% of the cells at the floor leave.
ENOUGH_INFORMATION = 0.6
HARMLESS_ERROR = 0.03
PLAINLY_AN_EDGE = 0.3


def damping(information: Array, cells: int) -> Array:
    """(columns,) factors that draw the correlations of nearly empty columns towards zero.

    Models take one sample size for all pairs. Undamped, such a column's noise would pass for edges,
    or else cost every other marker its cells. Damping ends once that noise is too small to matter.
    """
    needed = min(ENOUGH_INFORMATION, 1 / (HARMLESS_ERROR * np.sqrt(cells)))
    return np.sqrt((information / needed).clip(max=1))


def variance_inflation(scores: Array, latent: Array, gain: Array) -> float:
    """The sampling variance of the partial correlations, over its value for normal cells.

    `scores` are (columns, cells), and `gain` is how fast `latent` moves with their correlations.
    The spread between folds of the cells measures it, whatever its cause. Weak and noisy pairs
    count most, as it is they that would turn into false edges.
    """
    columns, cells = scores.shape
    folds = min(FOLDS, cells)
    size = cells // folds
    scores = scores[:, : size * folds] - scores.mean(axis=1)[:, None]
    scores /= np.sqrt(np.einsum("ij,ij->i", scores, scores) / scores.shape[1] + 1e-30)[:, None]
    parts = scores.reshape(columns, folds, size).swapaxes(0, 1)
    products = parts @ parts.swapaxes(1, 2) / size
    observed = products.mean(axis=0)
    change = products - observed
    own = np.diagonal(change, axis1=1, axis2=2)
    in_scale = (own[:, :, None] + own[:, None, :]) / 2
    change = gain * (change - observed * in_scale) + latent * in_scale
    precision = np.linalg.inv(latent + (columns / cells) * np.eye(columns))
    variance = size * ((precision @ change @ precision) ** 2).sum(axis=0) / (folds - 1)
    normal = precision @ latent @ precision
    pairs = np.triu_indices(columns, 1)
    ratio = (variance / (np.outer(np.diag(normal), np.diag(normal)) + normal**2))[pairs]
    weight = ratio * np.exp(-((correlation_of(normal)[pairs] / PLAINLY_AN_EDGE) ** 2))
    measured = weight @ ratio / (weight.sum() + 1e-30) / (1 + 2 / (folds - 1))
    # With few pairs the measure is itself noisy, and should not cost clean data their cells.
    measured /= 1 + np.sqrt(2 / ((folds - 1) * len(ratio)))
    # In few cells the inverse hides heavy tails, which the plain products still show.
    kurtosis = (scores**2 @ scores.T**2 / scores.shape[1] * gain**2 / (1 + 2 * observed**2))[pairs]
    weak = np.exp(-((observed[pairs] / PLAINLY_AN_EDGE) ** 2))
    return float(max(1, measured, np.average(kurtosis, weights=weak)))
