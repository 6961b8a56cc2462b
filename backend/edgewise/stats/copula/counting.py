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
from edgewise.core.compiling import kernel
from edgewise.stats.copula.latent import hermite_coefficients
from edgewise.stats.copula.margins import OUTER_EDGE, Margins

# The top count of each class: every whole number at first, and then steps of 4%.
TOPS = np.unique(np.floor(1.04 ** np.arange(-1, 420)))
USUAL_CLASSES = np.searchsorted(TOPS, np.arange(20_000))
AMOUNTS = np.concatenate([np.geomspace(0.01, 20, 70, endpoint=False), 20 * 1.04 ** np.arange(345)])
# From a log-normal start. Stopping early keeps it smooth where the counts say little.
ROUNDS = 20
NARROWEST_LOG_SPREAD = 0.1
NEGLIGIBLE = 1e-14


class CountModel:
    """Of (columns, cells) `counts`, which may be jittered below their whole number.

    `background` is each column's variance at an amount of zero, in counts: what compensation or a
    baseline took away, less its noise.
    """

    def __init__(self, counts: Array, background: Array) -> None:
        # The allowance is for whole numbers that have been through a transform and back.
        counts = np.ceil(counts * (1 - 1e-5) - 1e-3).clip(0, TOPS[-1])
        self._classes = np.ascontiguousarray(_classes_of(counts))
        classes = min(self._classes.max() + 12, len(TOPS))
        amounts = AMOUNTS[: np.searchsorted(AMOUNTS, TOPS[classes - 1]) + 1]
        self._cells = np.array([np.bincount(own, minlength=classes) for own in self._classes])
        # Few distinct levels, since each needs a table of its own.
        levels = np.rint(np.rint(3 * np.sqrt(background)) ** 2 / 9).astype(int)
        self._chances = [
            (levels == level, _chances(level)[: len(amounts), :classes]) for level in set(levels)
        ]
        shares = _log_normal(counts, levels, amounts)
        for level in set(levels):
            own = levels == level
            seen = self._cells[own] / counts.shape[1]
            shares[own] = _deconvolved(shares[own], seen, *_bands(level))
        self._shares = shares = shares / shares.sum(axis=1, keepdims=True)
        logs = np.log(amounts) - (shares @ np.log(amounts))[:, None]
        self.log_spread = np.sqrt(np.vecdot(shares, logs**2)).clip(min=NARROWEST_LOG_SPREAD)
        """(columns,) the standard deviation of the amounts' logarithms."""

    def coefficients(self, scores: Array) -> tuple[Array, Array]:
        """Of the standardised (columns, cells) `scores`, expected given the amounts.

        Returns their Hermite coefficients, and the share of the scores' variance that they hold.
        """
        means, jitter = _by_class(np.ascontiguousarray(scores), self._classes, self._cells)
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


@kernel
def _deconvolved(shares: Array, seen: Array, chances: Array, bands: Array) -> Array:
    """Expectation-maximisation, in place, on the classes seen and the amounts that reach them."""
    for column in range(len(shares)):
        fitted = shares[column]
        for _ in range(ROUNDS):
            growth = np.zeros(len(fitted))
            for at in range(seen.shape[1]):
                if seen[column, at] > 0:
                    start, stop = bands[at]
                    own, gains = fitted[start:stop], growth[start:stop]
                    chance, expected = chances[at, start:stop], 1e-30
                    for amount in range(len(own)):
                        expected += own[amount] * chance[amount]
                    ratio = seen[column, at] / expected
                    for amount in range(len(own)):
                        gains[amount] += ratio * chance[amount]
            for amount in range(len(fitted)):
                fitted[amount] = fitted[amount] * growth[amount] + 1e-20
    return shares


@kernel
def _by_class(scores: Array, classes: Array, cells: Array) -> tuple[Array, Array]:
    """The mean score in each class, and each column's variance within them."""
    means, within = np.zeros(cells.shape), np.zeros(len(cells))
    for column in range(len(cells)):
        own, squares = means[column], 0.0
        for cell in range(scores.shape[1]):
            score = np.float64(scores[column, cell])
            own[classes[column, cell]] += score
            squares += score * score
        for at in range(len(own)):
            own[at] /= max(cells[column, at], 1)
            squares -= cells[column, at] * own[at] * own[at]
        within[column] = max(squares, 0.0) / scores.shape[1]
    return means, within


@cache
def _bands(background: int) -> tuple[Array, Array]:
    """(classes, amounts) chances, and for each class the range of amounts in which they matter."""
    chances = np.ascontiguousarray(_chances(background).T)
    matter = chances >= NEGLIGIBLE * chances.max(axis=1, keepdims=True)
    ends = matter.argmax(axis=1), len(AMOUNTS) - matter[:, ::-1].argmax(axis=1)
    return chances, np.column_stack(ends)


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
