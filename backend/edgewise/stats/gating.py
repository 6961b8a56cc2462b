"""The geometry and the one-dimensional searches from which gates are made."""

import numpy as np

from edgewise.core.arrays import Array

BINS = 160
# A valley is this far below the lower of its peaks, and this many standard errors.
DEPTH, SURE = 0.7, 3.5
FEWEST_IN_STRETCH, MOST_STRETCHES = 50, 100
# In standard deviations of a channel, and in those of its stretches' means.
LARGE_SHIFT, SURE_SHIFT = 0.3, 5


def inside_polygon(x: Array, y: Array, vertices: Array) -> Array:
    """By the even-odd rule. A point with a missing coordinate is outside."""
    inside = np.zeros(len(x), bool)
    for (x0, y0), (x1, y1) in zip(vertices.tolist(), np.roll(vertices, 1, 0).tolist(), strict=True):
        if y0 != y1:
            crossing = x0 if x0 == x1 else x0 + (y - y0) * ((x1 - x0) / (y1 - y0))
            inside ^= ((y >= y0) != (y >= y1)) & (x < crossing)
    return inside


def valleys(values: Array, bandwidth: float) -> list[float]:
    """Where the smoothed density dips between two peaks, in ascending order."""
    low, high = np.quantile(values, [0.001, 0.999])
    if not high - low > bandwidth > 0:
        return []
    counts, edges = np.histogram(values, BINS, (low - bandwidth, high + bandwidth))
    places = (edges[1:] + edges[:-1]) / 2
    weights = np.exp(-0.5 * ((places[:, None] - places) / bandwidth) ** 2)
    # The square root of a count has a standard error of a half; smoothing takes off a further √2.
    density = weights @ counts
    found = []
    for at in np.flatnonzero((density[1:-1] < density[:-2]) & (density[1:-1] <= density[2:])) + 1:
        lower = np.flatnonzero(density < density[at])
        first, last = lower[lower < at].max(initial=0), lower[lower > at].min(initial=BINS)
        peak = min(density[first:at].max(), density[at:last].max())
        if density[at] < DEPTH * peak and 2 * (peak**0.5 - density[at] ** 0.5) > SURE:
            found.append(float(places[at]))
    return found


def lower_peak(values: Array) -> tuple[float, float]:
    """The centre and standard deviation of a peak that has up to 45% of strays above it."""
    ordered = np.sort(values)
    centre, spread = np.quantile(ordered, 0.3), 0.0
    for _ in range(5):
        below = ordered[: np.searchsorted(ordered, centre, "right")]
        spread = (centre - below[len(below) // 2]) / 0.6745
        core = ordered[: np.searchsorted(ordered, centre + 3 * spread, "right")]
        centre = core[len(core) // 2]
    return float(centre), float(spread)


def clipped_scores(values: Array) -> Array:
    """Standard scores of (events, channels) that are as robust as ranks, with no full sort."""
    some = np.sort(np.nan_to_num(values[:: 1 + len(values) // 2000]), axis=0)
    clipped = np.nan_to_num(values).clip(some[len(some) // 5], some[4 * len(some) // 5])
    clipped = clipped.astype(float) - clipped.mean(axis=0, dtype=float)
    return clipped / clipped.std(axis=0).clip(min=1e-12)


def shifted_stretches(values: Array) -> list[tuple[int, int]]:
    """The runs of rows of (events in order, channels) in which some level leaves its usual one."""
    count = min(MOST_STRETCHES, len(values) // FEWEST_IN_STRETCH)
    if count < 10:
        return []
    clipped = clipped_scores(values)
    bounds = np.linspace(0, len(values), count + 1).astype(int)
    means = np.add.reduceat(clipped, bounds[:-1]) / np.diff(bounds)[:, None]
    shifts = np.abs(means - np.median(means, axis=0))
    error = np.maximum(1.48 * np.median(shifts, axis=0), np.sqrt(count / len(values)))
    sure = (shifts > np.maximum(LARGE_SHIFT, SURE_SHIFT * error)).any(axis=1)
    # A run goes on while it is likely, and takes in the stretches in which it begins and ends.
    likely = (shifts > 3 * error).any(axis=1)
    runs = np.flatnonzero(np.diff(likely, prepend=False, append=False)).reshape(-1, 2)
    odd = np.zeros(count, bool)
    for first, last in runs:
        odd[max(0, first - 1) : last + 1] |= sure[first:last].any()
    ends = bounds[np.flatnonzero(np.diff(odd, prepend=False, append=False))]
    return list(zip(ends[::2].tolist(), ends[1::2].tolist(), strict=True))
