"""Counting noise: a count is Poisson about the amount that the network is about.

The noise is independent between columns, so it weakens their correlations, and a weakened marker
no longer screens its neighbours from one another. Each column's amounts are deconvolved from its
counts. The expected score given the amount is then a function of a latent normal like any other,
and Mehler's formula undoes it.
"""

from functools import cache

import numpy as np
from scipy.special import ndtri, pdtr

from edgewise.core.arrays import Array
from edgewise.stats.copula.latent import hermite_coefficients
from edgewise.stats.copula.margins import OUTER_EDGE, Margins

# The top count of each class: every whole number at first, and then steps of 4%.
TOPS = np.unique(np.floor(1.04 ** np.arange(-1, 420)))
USUAL_CLASSES = np.searchsorted(TOPS, np.arange(20_000))
AMOUNTS = np.concatenate([np.geomspace(0.01, 20, 70, endpoint=False), 20 * 1.04 ** np.arange(345)])
# From a log-normal start. Stopping early keeps it smooth where the counts say little.
ROUNDS = 20
NARROWEST_LOG_SPREAD = 0.1


class CountModel:
    """Of (columns, cells) `counts`, which may be jittered below their whole number.

    `background` is each column's variance at an amount of zero, in counts: what compensation or a
    baseline took away, less its noise.
    """

    def __init__(self, counts: Array, background: Array) -> None:
        # The allowance is for whole numbers that have been through a transform and back.
        counts = np.ceil(counts * (1 - 1e-5) - 1e-3).clip(0, TOPS[-1])
        self._classes = _classes_of(counts)
        classes = min(self._classes.max() + 12, len(TOPS))
        amounts = AMOUNTS[: np.searchsorted(AMOUNTS, TOPS[classes - 1]) + 1]
        self._classes += classes * np.arange(len(counts))[:, None]
        self._cells = np.bincount(self._classes.ravel(), minlength=classes * len(counts))
        self._cells = self._cells.reshape(-1, classes)
        # Few distinct levels, since each needs a table of its own.
        levels = np.rint(np.rint(3 * np.sqrt(background)) ** 2 / 9).astype(int)
        self._chances = [
            (levels == level, _chances(level)[: len(amounts), :classes]) for level in set(levels)
        ]
        shares = _log_normal(counts, levels, amounts)
        for own, chances in self._chances:
            fitted, seen = shares[own], self._cells[own] / counts.shape[1]
            for _ in range(ROUNDS):
                fitted = fitted * ((seen / (fitted @ chances + 1e-30)) @ chances.T) + 1e-20
            shares[own] = fitted / fitted.sum(axis=1, keepdims=True)
        self._shares = shares
        logs = np.log(amounts) - (shares @ np.log(amounts))[:, None]
        self.log_spread = np.sqrt(np.vecdot(shares, logs**2)).clip(min=NARROWEST_LOG_SPREAD)
        """(columns,) the standard deviation of the amounts' logarithms."""

    def coefficients(self, scores: Array) -> tuple[Array, Array]:
        """Of the standardised (columns, cells) `scores`, expected given the amounts.

        Returns their Hermite coefficients, and the share of the scores' variance that they hold.
        """
        sums = np.bincount(self._classes.ravel(), scores.ravel(), self._cells.size)
        means = sums.reshape(self._cells.shape) / self._cells.clip(min=1)
        jitter = (scores - means.ravel()[self._classes]).var(axis=1)
        tops = np.sqrt(TOPS[: means.shape[1]])
        for row, seen in zip(means, self._cells > 0, strict=True):
            row[:] = np.interp(tops, tops[seen], row[seen])
        shares = self._shares
        expected, squares = np.empty((2, *shares.shape))
        for own, chances in self._chances:
            covered = chances.sum(axis=1) + 1e-300
            expected[own] = means[own] @ chances.T / covered
            squares[own] = means[own] ** 2 @ chances.T / covered
        mean = np.vecdot(shares, expected)
        variance = (np.vecdot(shares, squares) - mean**2).clip(min=0) + jitter + 1e-9
        table = (expected - mean[:, None]) / np.sqrt(variance)[:, None]
        edges = ndtri(shares.cumsum(axis=1).clip(0, 1)).clip(-OUTER_EDGE, OUTER_EDGE)
        margins = Margins(shares, edges, table, np.ones(len(table), bool))
        return hermite_coefficients(margins, table), np.vecdot(shares, table**2)


def _classes_of(counts: Array) -> Array:
    """From a table, which is ten times as quick as a search, where it reaches."""
    classes = USUAL_CLASSES.take(counts.astype(np.intp), mode="clip")
    beyond = counts >= len(USUAL_CLASSES)
    classes[beyond] = np.searchsorted(TOPS, counts[beyond])
    return classes


@cache
def _chances(background: int) -> Array:
    """(amounts, classes) of each class of count. What falls below zero counts as zero."""
    chances = np.diff(pdtr(TOPS + background, AMOUNTS[:, None] + background), prepend=0)
    return chances.clip(min=1e-30)


def _log_normal(counts: Array, background: Array, amounts: Array) -> Array:
    """(columns, amounts) shares with the counts' mean, and their variance less the noise."""
    mean = counts.mean(axis=1, dtype=np.float64).clip(min=amounts[0])
    excess = (counts.var(axis=1, dtype=np.float64) - mean - background).clip(min=0)
    variance = np.log1p(excess / mean**2).clip(min=NARROWEST_LOG_SPREAD**2)[:, None]
    logs = np.log(amounts)
    density = np.exp(-((logs - np.log(mean)[:, None] + variance / 2) ** 2) / (2 * variance))
    shares = (density + 1e-9) * np.gradient(logs)
    return shares / shares.sum(axis=1, keepdims=True)
