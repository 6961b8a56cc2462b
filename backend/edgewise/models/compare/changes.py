"""The posterior of each group's strengths and of their difference, and the kinds of change."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.compare.contrast import Contrast
from edgewise.models.donors.replicates import Pool
from edgewise.stats.mixed.hierarchy import Effects, fit_hierarchy
from edgewise.stats.mixed.mixtures import Mixture, sizes_of
from edgewise.stats.pairs import precision_of
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.study.prepared import Prepared

SIDES = np.array([[1, -0.5], [1, 0.5]])
"""Each group's value from the effects: the middle, and B minus A."""
FEWEST_CELLS_FOR_TAILS = 100


def effects_on(contrast: Contrast, values: Array, variance: Array, inflation: Array) -> Effects:
    """`values` is (rows, edges). `inflation`, (2, edges), applies when cells are the replicates."""
    if contrast.replicates != "cells":
        return fit_hierarchy(contrast.design(variance), values)
    weights = np.array([(contrast.group == group) / variance for group in (0, 1)])
    total = weights.sum(axis=1, keepdims=True)
    from_sides = np.linalg.inv(SIDES)
    covariances = np.einsum("kg,ge,lg->ekl", from_sides, inflation / total, from_sides)
    means = (from_sides @ (weights @ values / total)).T
    return Effects(np.ones((len(means), 1)), means[:, None], covariances[:, None])


def tail_inflation(prepared: Prepared, contrast: Contrast, pairs: Array) -> Array:
    """(2, pairs) how far heavy tails raise the sampling variance above a Gaussian's.

    With replicates there is no need: their scatter shows it.
    """
    inflation = np.ones((2, len(pairs)))
    if contrast.replicates != "cells":
        return inflation
    for group, name in enumerate(contrast.groups):
        inside = np.array([getattr(sample, contrast.factor) == name for sample in prepared.samples])
        cells = prepared.cells.centred[inside[prepared.cells.sample]].astype(np.float64)
        if len(cells) >= FEWEST_CELLS_FOR_TAILS and cells.std(axis=0).all():
            pool = Pool.of([s for s, own in zip(prepared.samples, inside, strict=True) if own])
            # The degrees of freedom may already have been lowered for the tails.
            allowed = pool.degrees_of_freedom / pool.count
            inflation[group] = np.maximum(1, allowed * _sandwich(cells)[*pairs.T])
    return inflation


def _sandwich(cells: Array) -> Array:
    """(markers, markers) n times the variance of Fisher's z, from its influence function."""
    precision = precision_of(cells.T @ cells)
    residuals = (cells / cells.std(axis=0)) @ precision
    residuals /= residuals.std(axis=0)
    correlation = residuals.T @ residuals / len(cells)
    np.fill_diagonal(correlation, 0)
    squares = residuals**2
    even = squares.T @ squares / len(cells)
    odd = (squares * residuals).T @ residuals / len(cells)
    fourth = np.diagonal(even)
    variance = (
        even
        - correlation * (odd + odd.T)
        + correlation**2 / 4 * (fourth[:, None] + 2 * even + fourth)
    )
    return variance / (1 - correlation**2) ** 2


def link_sizes(strength: Mixture) -> tuple[Array, Array]:
    """One group's network from its Fisher z: each link's inclusion, and quantiles of its size."""
    inclusion, given = strength.shrink()
    return inclusion, sizes_of(np.tanh(given.points()))


def kinds_of_change(before: Array, after: Array, present: float = DEFAULT_DELTA) -> Array:
    """(pairs,) the kind of each change.

    A link is there above `present` and absent below half of it: to cross one line is not to appear.
    """
    had, has = np.abs(before) > present, np.abs(after) > present
    lacked, lacks = np.abs(before) < present / 2, np.abs(after) < present / 2
    crossed = (before * after < 0) & ~lacked & ~lacks
    return np.select(
        [has & lacked, had & lacks, crossed, np.abs(after) > np.abs(before)],
        ["gained", "lost", "flipped", "stronger"],
        "weaker",
    )
