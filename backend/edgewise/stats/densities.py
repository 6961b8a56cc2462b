"""Binned kernel density estimates, from which no single value can be read back."""

from functools import lru_cache
from itertools import pairwise
from math import ceil, floor, log10

import numpy as np

from edgewise.core.arrays import Array

# About the share of a normal distribution that lies beyond three standard deviations.
TAIL = 0.002
EXTENT_CELLS = 4_000


def extent(values: Array) -> tuple[float, float]:
    """A range that holds nearly all values, and whose ends are no value's own."""
    spread = np.sort(values[:: max(1, len(values) // EXTENT_CELLS)])
    beyond = int(TAIL * len(spread))
    low, high = spread[[beyond, -1 - beyond]].tolist()
    step = 10.0 ** floor(log10((high - low) or 1) - 0.7)
    margin = 0.04 * ((high - low) or 1)
    return step * floor((low - margin) / step), step * ceil((high + margin) / step)


def _bin_of(values: Array, ends: tuple[float, float], bins: int) -> Array:
    """From 1 to `bins`, with 0 and `bins + 1` for what falls outside."""
    return ((values - ends[0]) * (bins / (ends[1] - ends[0])) + 1).clip(0, bins + 1).astype(np.intp)


@lru_cache(maxsize=8)
def _smoother(cells: int, bins: int) -> Array:
    # Scott's rule, for a range of about six standard deviations.
    width = max(0.8, 0.7 * bins / 6 * cells ** (-1 / 6))
    places = np.arange(bins)
    return np.exp(-0.5 * ((places[:, None] - places) / width) ** 2)


def density(values: Array, ends: tuple[float, float], bins: int) -> Array:
    """(bins,) with a peak of 1."""
    counts = np.bincount(_bin_of(values, ends, bins), minlength=bins + 2)[1:-1]
    smooth = _smoother(4 * len(values), bins) @ counts
    return smooth / max(smooth.max(), 1e-12)


def joint_density(
    x: Array, y: Array, across: tuple[float, float], up: tuple[float, float], bins: int
) -> Array:
    """(y bins, x bins) with a peak of 1."""
    side, smoother = bins + 2, _smoother(len(x), bins)
    flat = np.bincount(_bin_of(y, up, bins) * side + _bin_of(x, across, bins), minlength=side**2)
    smooth = smoother @ flat.reshape(side, side)[1:-1, 1:-1] @ smoother
    return smooth / max(smooth.max(), 1e-12)


def conditional_density(
    x: Array, y: Array, up: tuple[float, float], columns: int, rows: int, fewest: int
) -> tuple[Array, Array, Array, Array]:
    """The density of y in columns of x, which are widened until each holds `fewest` values.

    Returns the columns' edges, (rows, columns) densities with a peak of 1 in each column, and the
    columns' means of x and of y.
    """
    across = extent(x)
    fine = _bin_of(x, across, columns) - 1
    inside = (fine >= 0) & (fine < columns)
    counts = np.bincount(fine[inside], minlength=columns)
    # From the fullest column outwards, so that what is left over lies in the tails.
    starts, held, peak = [], 0, int(counts.argmax())
    for side in range(peak, columns), range(peak - 1, -1, -1):
        for column in side:
            held += counts[column]
            if held >= fewest:
                starts.append(column + (side.step > 0))
                held = 0
        held = 0
    edges = np.array(sorted([peak, *starts]))
    groups = [(fine >= first) & (fine < last) for first, last in pairwise(edges)]
    return (
        across[0] + edges * (across[1] - across[0]) / columns,
        np.array([density(y[group], up, rows) for group in groups]).T,
        np.array([x[group].mean() for group in groups]),
        np.array([y[group].mean() for group in groups]),
    )


def without_group_offsets(x: Array, y: Array, group: Array, columns: int) -> Array:
    """y less each group's offset in y = curve(x) + offset, with a step of the curve a column.

    Centring each group on both axes would instead make a bend of the values at a floor.
    """
    column, group = _bin_of(x, extent(x), columns), np.unique(group, return_inverse=True)[1]
    steps, sizes = columns + 2, np.bincount(group)
    counts = np.bincount(group * steps + column, minlength=len(sizes) * steps).reshape(-1, steps)
    shares, means = counts / sizes[:, None], np.bincount(group, y) / sizes
    gram = np.diag(counts.sum(axis=0)) - counts.T @ shares
    curve = np.linalg.lstsq(gram, np.bincount(column, y - means[group], steps), rcond=1e-9)[0]
    offsets = (means - shares @ curve)[group]
    return y - offsets + offsets.mean()
