"""Each pair's cavity times the true prior, with the prior's learned parts integrated out."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

from edgewise.core.arrays import Array
from edgewise.models.sparse.prior import FIRM, Prior

FEWEST_POINTS, MOST_POINTS = 128, 1_024
POINTS_BY_PAIRS = 60_000
"""Fewer pairs leave the hyperparameters vaguer, and make a point cheaper."""
ENOUGH = 0.25
"""The share of the points that must count, after weighting."""
MOST_ROUNDS = 6
WIDER = 1.25
FREE_MOVES = 3
"""A proposal that serves moves only so often, or its noise would keep the passes going."""


class Tilted(NamedTuple):
    """Mixtures, each (4, pairs): the spike, the slabs at μ and at -μ, and the wide slab."""

    weights: Array
    means: Array
    variances: Array

    def moments(self, parts: slice = slice(None)) -> tuple[Array, Array]:
        weights = self.weights[parts] / self.weights[parts].sum(axis=0)
        mean = (weights * self.means[parts]).sum(axis=0)
        spread = self.variances[parts] + (self.means[parts] - mean) ** 2
        return mean, (weights * spread).sum(axis=0)


class Hyperposterior:
    """Adaptive importance sampling on fixed, evenly spread points.

    The coordinates are nearly independent given the data: the logit of the share of edges,
    log(μ² + v), asinh(μ/√v), whose sign has no meaning, and the logit of the wide slab's share.
    """

    def __init__(self, prior: Prior, pairs: int) -> None:
        self._prior = prior
        share = prior.share_for / (prior.share_for + prior.share_against)
        firm = prior.share_for + prior.share_against > FIRM / 2
        self._centre = np.array([logit(share) if firm else -1, -4, 0.7, -3])
        self._root = np.diag([(FIRM * share * (1 - share)) ** -0.5 if firm else 1.2, 1.2, 0.8, 1])
        # Roberts's sequence, mirrored and whitened.
        count = min(max(POINTS_BY_PAIRS // pairs, FEWEST_POINTS), MOST_POINTS)
        steps = np.outer(np.arange(1, count // 2 + 1), 1.1673039782614187 ** -np.arange(1, 5))
        half = ndtri((0.5 + steps) % 1)
        half = half @ np.linalg.inv(np.linalg.cholesky(half.T @ half / len(half))).T
        self._points = WIDER * np.concatenate([half, -half])
        self.settled, self._moves = False, 0
        self.mean = np.full(4, np.nan)
        """Of the hyperparameters, in the sampler's order."""

    def tilt(self, mean: Array, variance: Array) -> Tilted:
        for _ in range(MOST_ROUNDS):
            drawn, log_weights = self._propose()
            parts = _evidence(drawn, mean, variance, self._prior.wide_variance)
            total = parts.sum(axis=0)
            weights = self._adapt(log_weights + np.log(total).sum(axis=1, dtype=float))
            if self.settled:
                break
        self.mean = drawn @ weights
        parts *= weights[:, None].astype(np.float32) / total
        shares = np.maximum(parts.sum(axis=1, dtype=float), 1e-300)
        means, variances = np.zeros((2, *shares.shape))
        # Given the hyperparameters, a slab's mean is the cavity's less `pulled`.
        _, centre, slab, _ = drawn[:, :, None].astype(np.float32)
        single_mean, single_variance = mean.astype(np.float32), variance.astype(np.float32)
        shrunk = single_variance / (slab + single_variance)
        for part, sign in ((1, 1), (2, -1)):
            pulled = shrunk * (single_mean - sign * centre)
            first, second = (
                np.einsum("kp,kp->p", parts[part], values) / shares[part]
                for values in (pulled, slab * shrunk + pulled**2)
            )
            means[part], variances[part] = mean - first, second - first**2
        kept = self._prior.wide_variance / (self._prior.wide_variance + variance)
        means[3], variances[3] = kept * mean, kept * variance
        return Tilted(shares, means, variances)

    def _propose(self) -> tuple[Array, Array]:
        """(4, points) hyperparameters, and the log of their prior over their proposal density."""
        prior = self._prior
        self._at = at = self._centre + self._points @ self._root.T
        at[:, 2] = np.abs(at[:, 2])
        proposal = np.logaddexp(
            *(
                -(np.linalg.solve(self._root, (side - self._centre).T) ** 2).sum(0) / WIDER**2 / 2
                for side in (at, at * [1, 1, -1, 1])
            )
        )
        share, wide = expit(at[:, 0]), expit(at[:, 3])
        size = np.exp(at[:, 1] / 2)
        centre, slab = size * np.tanh(at[:, 2]), (size / np.cosh(at[:, 2])) ** 2
        density = prior.share_for * np.log(share) + prior.share_against * np.log1p(-share)
        density += np.log(wide) + prior.wide_against * np.log1p(-wide)
        density += (0.5 - prior.variance_shape) * np.log(slab) - prior.variance_scale / slab
        density += np.log(np.cosh(at[:, 2])) - centre**2 / (2 * prior.centre_variance)
        return np.array([share, centre, slab, wide]), density - proposal

    def _adapt(self, log_weights: Array) -> Array:
        """Move the proposal to the weighted points, flattening the weights while too few count."""
        power = 1.0
        while True:
            weights = np.exp(power * (log_weights - log_weights.max()))
            weights /= weights.sum()
            if not weights @ weights * len(weights) * ENOUGH > 1:
                break
            power *= 0.7
        self.settled = power == 1
        self._moves += self.settled
        if not self.settled or self._moves <= FREE_MOVES:
            self._centre = weights @ self._at
            apart = self._at - self._centre
            self._root = np.linalg.cholesky(apart.T * weights @ apart)
        return weights


def _evidence(drawn: Array, mean: Array, variance: Array, wide_variance: float) -> Array:
    """(4, points, pairs) each part's prior share times its fit, over the wide slab's fit."""
    share, centre, slab, wide = drawn[:, :, None].astype(np.float32)
    base = (mean**2 / (wide_variance + variance) + np.log(wide_variance + variance)) / 2
    spike = np.exp(base - (mean**2 / variance + np.log(variance)) / 2)
    spike[spike < 1e-12] = 0
    mean, variance, base = (values.astype(np.float32) for values in (mean, variance, base))
    parts = np.empty((4, len(share), len(mean)), np.float32)
    parts[0], parts[3] = (1 - share) * spike.astype(np.float32), share * wide
    sureness = 1 / (slab + variance)
    height = share * (1 - wide) / 2 * np.sqrt(sureness)
    for part, sign in ((1, 1), (2, -1)):
        power = base - (mean - sign * centre) ** 2 * (sureness / 2)
        parts[part] = height * np.exp(power.clip(-40, 40, out=power))
    return parts
