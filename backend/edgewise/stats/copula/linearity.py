"""Decides, column by column, between normal scores and the values as they are.

Ranks undo a bent scale. They do harm where the scale is right and the cells are simply not normal:
if an on-or-off marker drives two others linearly, its ranks leave a link between those two.
"""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.linear import correlation_of

BLENDS = np.linspace(0, 1, 9)[:, None]
DEVIANCE_TO_GO_LINEAR = 8
WEAK_LINK = 0.15
ROUNDS = 4


def linear_weights(ranked: Array, linear: Array, tied: Array) -> Array:
    """(columns,) the weight of `linear` in each column's score. Both are standardised."""
    columns, cells = ranked.shape
    both = np.vstack([ranked, linear])
    covariance = (both @ both.T).astype(np.float64) / cells
    agreement = np.diagonal(covariance, columns)
    # Shapiro and Francia's statistic, against its mean in normal samples: ranks only add noise to
    # a column that is already normal, and across many small samples that noise would be a bias.
    expected = (np.log(np.log(cells)) - 0.45) / cells
    least = (2 * expected / (1 - agreement**2).clip(min=1e-12)).clip(max=1) ** 2 * ~tied
    weights = least
    if cells > 3 * columns:
        # Under heavy tails a few cells decide the fit, and it improves by chance more easily.
        squares = linear**2
        hurdle = DEVIANCE_TO_GO_LINEAR * (np.vecdot(squares, squares) / cells - 2).clip(min=1)
        candidates = np.maximum(BLENDS, least) * ~tied
        for _ in range(ROUNDS):
            unexplained, partial = _unexplained(covariance, weights, candidates)
            # Where the fit cannot tell, a column follows its neighbours: a relation that is
            # straight on either scale is bent between the two.
            closeness = np.square(np.square(partial - np.eye(columns)))
            pull = closeness @ weights / (closeness.sum(axis=1) + WEAK_LINK**4)
            price = hurdle * (1 - pull) - DEVIANCE_TO_GO_LINEAR * pull
            cost = (cells - columns) * np.log(unexplained) + price * candidates
            before, weights = weights, candidates[cost.argmin(axis=0), np.arange(columns)]
            if np.array_equal(before, weights):
                break
    return weights


def _unexplained(covariance: Array, weights: Array, candidates: Array) -> tuple[Array, Array]:
    """(candidates, columns) share of variance the other columns leave; the scaled precision."""
    columns = len(weights)
    blend = np.hstack([np.diag(1 - weights), np.diag(weights)])
    cross = blend @ covariance
    precision = np.linalg.inv(cross @ blend.T + 1e-6 * np.eye(columns))
    slopes = precision @ cross
    left = covariance - cross.T @ slopes
    # Adds back what each column's own current score explained.
    own = np.hstack([np.diagonal(slopes), np.diagonal(slopes, columns)])
    left += np.outer(own, own) / np.tile(np.diag(precision), 2)

    def variance(matrix: Array) -> Array:
        of_ranked, of_linear = np.diag(matrix).reshape(2, columns)
        between = 2 * candidates * (1 - candidates) * np.diagonal(matrix, columns)
        return (1 - candidates) ** 2 * of_ranked + between + candidates**2 * of_linear

    share = variance(left).clip(min=1e-9) / variance(covariance).clip(min=1e-9)
    return share, correlation_of(precision)
