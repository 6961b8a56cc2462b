"""Finds floors whose values were scattered, so that their order says nothing about the cells."""

import numpy as np

from edgewise.core.arrays import Array

FEWEST_AT_FLOOR = 8


def find_floors(ordered: Array, zero: Array) -> Array:
    """(columns,) the top of each floor, or -inf, from sorted columns that read 0 at `zero`.

    Mistaking dim cells for a floor costs information but adds no bias.
    """
    below_zero = _jittered_below_zero(ordered - zero[:, None])
    return np.maximum(np.where(below_zero, zero, -np.inf), _top_of_spike(ordered))


def _jittered_below_zero(ordered: Array) -> Array:
    """Mass cytometers spread zeros over (-1, 0], so the density drops abruptly at zero."""
    rows, cells = np.arange(len(ordered)), ordered.shape[1]
    negative = (ordered <= 0).sum(axis=1)

    def drops(share: float, ratio: float) -> Array:
        below = (share * negative).astype(int)
        band = -ordered[rows, (negative - below).clip(max=cells - 1)]
        above = (ordered <= band[:, None]).sum(axis=1) - negative
        return (below > ratio * above) & (below - above > 2 * np.sqrt((below + above).clip(min=0)))

    # A bell curve centred below zero falls there too, but has no long positive tail.
    bright = ordered[rows, ((negative + 9 * cells) // 10).clip(max=cells - 1)]
    reaches_far = bright > -2.5 * ordered[rows, (negative // 2).clip(max=cells - 1)]
    return (negative >= FEWEST_AT_FLOOR) & reaches_far & (drops(0.25, 1.7) | drops(0.5, 3))


def _top_of_spike(ordered: Array) -> Array:
    """Anywhere else, a floor is a spike a tenth as wide as the rest and eight times as dense."""
    rows, cells = np.arange(len(ordered)), ordered.shape[1]
    ranks = np.linspace(max(FEWEST_AT_FLOOR, cells // 20), 0.9 * cells, 64).astype(int)
    top = ordered[:, ranks].astype(np.float64)
    width = top - ordered[:, ranks // 20]
    gap = ordered[:, np.minimum(ranks + ranks // 8, (ranks + cells) // 2)] - top
    rest = ordered[:, (ranks + cells) // 2] - top
    sharpness = np.where((gap > width) & (rest > 10 * width), gap / (width + 1e-30), 0)
    return np.where(sharpness.any(axis=1), top[rows, sharpness.argmax(axis=1)], -np.inf)
