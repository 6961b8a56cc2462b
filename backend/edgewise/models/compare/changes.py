"""The posterior of each side's strengths and of their difference, and the kinds of change."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.compare.contrast import Contrast
from edgewise.models.compare.populations import Stratum
from edgewise.models.donors.replicates import numbered, own_strengths
from edgewise.stats.mixed.hierarchy import Effects, fit_hierarchy
from edgewise.stats.mixed.mixtures import Mixture, shrink_changes, sizes_of
from edgewise.stats.pairs import precision_of
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.study.prepared import Prepared

FEWEST_CELLS_FOR_TAILS = 100


@dataclass(frozen=True)
class Answer:
    """The mixed model's effects for some outcomes, such as links or levels."""

    effects: Effects
    across_groups: bool

    @property
    def shift(self) -> Mixture:
        return self.effects.mixture([0, 1])

    @property
    def sides(self) -> list[Mixture]:
        return [self.effects.mixture([1, half]) for half in (-0.5, 0.5)]

    def as_change(self, shifts: Array, back: Callable[[Array], Array]) -> Array:
        """(outcomes, ...) steps on the model's scale, as steps on the one that `back` gives."""
        middle = self.effects.mixture([0, 0, 1] if self.across_groups else [1]).mean
        middle = middle[:, None].astype(shifts.dtype)
        return back(middle + shifts / 2) - back(middle - shifts / 2)

    def as_side(self, values: Array, back: Callable[[Array], Array]) -> Array:
        return self.as_change(values, back) if self.across_groups else back(values)

    def side_means(self, back: Callable[[Array], Array]) -> Array:
        """(2, outcomes)"""
        return self.as_side(np.column_stack([side.mean for side in self.sides]), back).T


def answer(
    contrast: Contrast,
    values: Array,
    variance: Array,
    inflation: Array | float = 1.0,
    *,
    alike: bool = True,
) -> Answer:
    """`values` is (rows, outcomes). `inflation` scales the variance if cells are replicates."""
    across_groups = contrast.question.across is not None
    if contrast.replicates != "cells":
        return Answer(fit_hierarchy(contrast.design(variance), values, alike=alike), across_groups)
    terms = contrast.terms
    weights = np.broadcast_to(1 / (variance[:, None] * inflation), values.shape)
    covariances = np.linalg.inv(np.einsum("rk,re,rl->ekl", terms, weights, terms))
    means = np.einsum("ekl,rl,re->ek", covariances, terms, weights * values)
    effects = Effects(np.ones((len(means), 1)), means[:, None], covariances[:, None])
    return Answer(effects, across_groups)


def strengths_of(stratum: Stratum, pairs: Array) -> tuple[Array, Array]:
    """Each row's Fisher z, (rows, pairs), and its (rows,) sampling variance."""
    rows = stratum.contrast.rows
    # A small sample borrows slopes from its side or, along a trend, from its half.
    side = numbered(
        (late, row.group) for late, row in zip(stratum.contrast.position > 0.5, rows, strict=True)
    )
    values, variance = np.empty((len(rows), len(pairs))), np.empty(len(rows))
    for own in (np.flatnonzero(side == number) for number in np.unique(side)):
        values[own], variance[own] = own_strengths([stratum.pools[at] for at in own], pairs)
    return values, variance


def tail_inflation(prepared: Prepared, stratum: Stratum, pairs: Array) -> Array:
    """(rows, pairs) how far heavy tails raise the sampling variance above a Gaussian's.

    With replicates there is no need: their scatter shows it.
    """
    inflation = np.ones((len(stratum.pools), len(pairs)))
    if stratum.contrast.replicates != "cells":
        return inflation
    for at, (row, pool) in enumerate(zip(stratum.contrast.rows, stratum.pools, strict=True)):
        inside = np.array([any(s is own for own in row.samples) for s in prepared.samples])
        cells = prepared.cells.centred[inside[prepared.cells.sample]].astype(np.float64)
        enough = max(FEWEST_CELLS_FOR_TAILS, 2 * cells.shape[1])
        if len(cells) >= enough and cells.std(axis=0).all():
            # The degrees of freedom may already have been lowered for the tails.
            allowed = pool.degrees_of_freedom / pool.count
            inflation[at] = np.maximum(1, allowed * _sandwich(cells)[*pairs.T])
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
    ((inclusion, given),) = shrink_changes([strength])
    return inclusion, sizes_of(np.tanh(given.points()))


def kinds_of_change(before: Array, after: Array, present: float = DEFAULT_DELTA) -> Array:
    """(pairs,) the kind of each change.

    A link is there above `present` and absent below half of it: to cross one line is not to appear.
    """
    had, has = np.abs(before) > present, np.abs(after) > present
    lacked, lacks = np.abs(before) < present / 2, np.abs(after) < present / 2
    # Across zero, "stronger" would describe a link that fell.
    crossed = before * after < 0
    gained, lost = lacked & (has | crossed & ~lacks), lacks & (had | crossed & ~lacked)
    return np.select(
        [gained, lost, crossed, np.abs(after) > np.abs(before)],
        ["gained", "lost", "flipped", "stronger"],
        "weaker",
    )
