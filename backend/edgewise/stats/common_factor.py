"""Takes out a factor that every column shares and none measures exactly: depth, or cell size.

Such a factor lowers the precision matrix by one term, Ω = Ω₀ - c w w', and so links every pair a
little. Its loadings give the direction w. The amount c is the one that leaves most pairs unlinked:
it has a posterior under a spike-and-slab prior on the partial correlations, whose width is the
doubt that remains.
"""

from dataclasses import dataclass, replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.linear import correlation_of

# Of absent, faint and strong links, in a sparse, a middling and a dense network.
LINK_SHARES = np.array([[0.8, 0.1, 0.1], [0.6, 0.2, 0.2], [0.3, 0.1, 0.6]])
LINK_SPREADS = np.array([0.01, 0.05, 0.3])
# Of c, where w is scaled so that 1 removes an overwhelming factor from unlinked columns.
AMOUNTS = np.linspace(0, 2.5, 41)
# Even odds of no factor at all, and amounts far above 1 are rare.
AMOUNT_PRIOR = np.exp(-(AMOUNTS**2))
AMOUNT_PRIOR[0] = AMOUNT_PRIOR[1:].sum()
LEAST_RELIABLE_SIZE = 0.2
NEGLIGIBLE_LINK = 0.005
ROUNDS = 4


@dataclass(frozen=True)
class Factor:
    """Part of the variance of `cells @ weights`, and of all that goes with it."""

    weights: Array
    share: float
    doubt: float
    """The variance that not knowing `share` adds to a partial correlation."""
    matters: bool
    """Whether it may move the partial correlations enough to be seen."""

    def covariance(self, total: Array) -> Array:
        """Its part of the `total` covariance."""
        along = total @ self.weights
        return self.share * np.outer(along, along) / (self.weights @ along + 1e-300)

    def in_cells(self, centred: Array, total: Array) -> Array:
        """What to take from (cells, columns) for their covariance to lose that part."""
        along = total @ self.weights
        slopes = (1 - np.sqrt(1 - self.share)) * along / (self.weights @ along + 1e-300)
        return np.outer(centred @ self.weights, slopes)


def depth_factor(covariance: Array, log_spread: Array, cells: float) -> Factor:
    """A factor that multiplies all columns alike. Their logarithms have this spread."""
    scale = np.sqrt(np.diag(covariance)).clip(min=1e-100)
    total, loadings = _unit(covariance, scale), 1 / log_spread
    factor = Factor(loadings, 0.9, 0, True)
    weights = loadings / np.diag(total - factor.covariance(total))
    for _ in range(ROUNDS):
        precision = _steady_precision(total, total - factor.covariance(total), cells)
        factor, sparse = _fit(total, precision, weights, cells, np.inf)
        # The direction is Ω₀ times the loadings. Only the clear links enter: the noise of the
        # others would be multiplied by the factor's strength.
        weights = sparse @ loadings
    return replace(factor, weights=factor.weights / scale)


def size_factor(covariance: Array, explained: Array, cells: float) -> Factor:
    """What is left of size in `covariance`, after noisy channels `explained` their part of it."""
    scale = np.sqrt(np.diag(covariance)).clip(min=1e-100)
    total = _unit(covariance, scale)
    values, vectors = np.linalg.eigh(explained / np.outer(scale, scale))
    loadings = vectors[:, -1] * np.sqrt(max(values[-1], 1e-12))
    precision = _steady_precision(total, total, cells)
    weights = precision @ loadings
    most = (1 / LEAST_RELIABLE_SIZE - 1) * (weights @ loadings) ** 2 / (weights @ total @ weights)
    factor, _ = _fit(total, precision, weights, cells, most)
    return replace(factor, weights=factor.weights / scale)


def _unit(covariance: Array, scale: Array) -> Array:
    return np.where(np.eye(len(scale), dtype=bool), 1 + 1e-9, covariance / np.outer(scale, scale))


def _steady_precision(total: Array, own: Array, cells: float) -> Array:
    """The columns' `own` correlations are shrunk, so that few cells can be inverted too."""
    shrinkage = len(total) / (len(total) + cells)
    return np.linalg.inv(total - shrinkage * (own - np.diag(np.diag(own))))


def _fit(
    total: Array, precision: Array, weights: Array, cells: float, largest_share: float
) -> tuple[Factor, Array]:
    """Also returns the precision without the factor, and with only its clear links."""
    weights = weights / np.sqrt(weights**2 @ (1 / np.diag(precision)))
    variance = weights @ total @ weights
    most = largest_share / (1 - largest_share) / variance if largest_share < 1 else np.inf
    amounts = AMOUNTS * min(1, most / AMOUNTS[-1])
    first, second = np.triu_indices(len(total), 1)
    diagonals = np.diag(precision) + np.outer(amounts, weights**2)
    links = precision[first, second] + np.outer(amounts, weights[first] * weights[second])
    links /= np.sqrt(diagonals[:, first] * diagonals[:, second])
    each = np.log(np.tensordot(LINK_SHARES, _densities(links, cells), 1)).sum(axis=2)
    fits = np.logaddexp.reduce(each, axis=0)
    # A larger diagonal shrinks every link, which is no merit: this is that change's Jacobian.
    fits -= (len(total) - 1) / 2 * np.log(diagonals).sum(axis=1)
    posterior = AMOUNT_PRIOR * np.exp(fits - fits.max())
    posterior /= posterior.sum()
    amount = posterior @ amounts
    doubt = (posterior @ (links - posterior @ links) ** 2).mean()
    without = precision + amount * np.outer(weights, weights)
    densities = LINK_SHARES[1, :, None, None] * _densities(correlation_of(without), cells)
    clear = np.maximum(densities[-1] / densities.sum(axis=0), np.eye(len(total)))
    share = amount * variance / (1 + amount * variance)
    matters = bool(np.abs(posterior @ links - links[0]).max() > NEGLIGIBLE_LINK)
    return Factor(weights, float(share), float(doubt), matters), without * clear


def _densities(links: Array, cells: float) -> Array:
    """(kinds of link, ...) of these estimates of partial correlations."""
    variances = (LINK_SPREADS**2 + 1 / cells)[:, None, None]
    return np.exp(-(links**2) / (2 * variances)) / np.sqrt(variances)
