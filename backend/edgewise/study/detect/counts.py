"""Tells counts from other measurements. In a list of markers, each one's values ascend."""

from collections.abc import Sequence

import numpy as np

from edgewise.core.arrays import Array

# Tools that share reads between transcripts leave some counts fractional.
WHOLE_SHARE = 0.5
MOST_MARKERS = 0.8
NARROWEST_JITTER, WIDEST_JITTER = 0.2, 2
JITTER_SQUARE = 1 / 3
FEWEST_NEGATIVES = 10


def no_fractions(values: Array) -> bool:
    """Of values in any order and shape. Missing ones do not count."""
    return not (values[np.isfinite(values)] % 1).any()


def are_whole(markers: Sequence[Array]) -> bool:
    """Never negative, and mostly whole numbers above zero."""
    whole = [(own[own > 0] % 1 == 0).mean() > WHOLE_SHARE for own in markers if own[-1] > 0]
    return all(own[0] >= 0 for own in markers) and bool(np.mean(whole) > MOST_MARKERS)


def are_jittered(markers: Sequence[Array]) -> bool:
    """Ion counts without their metals' names: many zeros, scattered by about one count."""
    dim = [own for own in markers if own[len(own) // 20] < 0]
    close = [
        NARROWEST_JITTER < -np.median(own[own < 0]) < WIDEST_JITTER
        and own[-1 - len(own) // 1000] > 10 * WIDEST_JITTER
        for own in dim
    ]
    return 2 * sum(close) > len(markers)


def could_be_poisson(markers: Sequence[Array]) -> bool:
    """Scores, and means over pixels, are steadier than counts can be.

    Any mixture of Poisson counts varies at least as much as its mean, and has 2 n₀ n₂ ≥ n₁² for
    its numbers of zeros, ones and twos. Both get room for chance and for calibrated counts.
    """
    spread = [own.var() > 0.7 * own.mean() for own in markers]
    through = np.sum([np.searchsorted(own, [0, 1, 2], "right") for own in markers], axis=0)
    zeros, ones, twos = np.diff(through, prepend=0) + np.array([3.0, 0, 3])
    return sum(spread) > MOST_MARKERS * len(markers) and 2 * zeros * twos >= 0.4 * ones**2


def background_of(ascending: Array) -> float:
    """The variance that compensation or a baseline left about zero, beyond a jitter of one."""
    negatives = ascending[: np.searchsorted(ascending, 0)]
    if len(negatives) < FEWEST_NEGATIVES:
        return 0
    squares = np.mean(negatives[len(negatives) // 100 :] ** 2, dtype=np.float64) - JITTER_SQUARE
    # The rarer they are, the more signal lifts them. The power is from simulated Poisson counts.
    return max(0.0, float(squares / min(1, 2 * len(negatives) / len(ascending)) ** (1 / 3)))
