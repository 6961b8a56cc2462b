"""Finds columns that hold nothing that earlier columns do not."""

import numpy as np

from edgewise.core.arrays import Array

# The share of a column's variance that is left when a copy was rounded to a few digits.
ROUNDING = 1e-6
# Spare rows without which a column can be predicted exactly by chance.
SPARE_ROWS = 5
FEWEST_RANKED_ROWS = 30


def redundant_columns(linear: Array, scaled: Array, group: Array) -> dict[int, list[int]]:
    """Each redundant column, and the earlier ones from which it can be calculated.

    A sum shows on the linear scale, a product on the transformed one, and the same marker on
    two scales in the ranks.
    """
    views = [_trimmed(linear, group)]
    if np.isfinite(scaled).all():
        views.append(_trimmed(scaled, group))
    if len(linear) >= FEWEST_RANKED_ROWS:
        ranks = np.column_stack([np.searchsorted(np.sort(own), own) for own in linear.T])
        views.append(_centred(ranks.astype(np.float64), group))
    degrees_of_freedom = len(linear) - len(np.unique(group))
    found: dict[int, list[int]] = {}
    for view in views:
        found |= _dependent(view.T @ view, degrees_of_freedom, skipped=set(found))
    return dict(sorted(found.items()))


def _centred(values: Array, group: Array) -> Array:
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    sizes = np.diff(starts, append=len(group))
    return values - np.repeat(np.add.reduceat(values, starts) / sizes[:, None], sizes, axis=0)


def _trimmed(values: Array, group: Array) -> Array:
    """Without the wildest rows, one of which can make any two columns look alike."""
    distance = np.abs(values - np.median(values, axis=0))
    usual = np.quantile(distance, 0.9, axis=0)
    kept = ((distance <= 100 * usual) | (usual == 0)).all(axis=1)
    return _centred(values[kept], group[kept]) if kept.mean() > 0.5 else _centred(values, group)


def _dependent(scatter: Array, degrees_of_freedom: int, skipped: set[int]) -> dict[int, list[int]]:
    """A Cholesky factorisation that passes over the columns with nothing left to explain."""
    spread = np.sqrt(np.diag(scatter))
    usable = [at for at in range(len(scatter)) if spread[at] > 0 and at not in skipped]
    correlation = scatter / np.outer(spread, spread).clip(min=np.finfo(float).tiny)
    residual = correlation.copy()
    basis: list[int] = []
    found = {}
    for at in usable if degrees_of_freedom >= SPARE_ROWS else ():
        twins = [b for b in usable if b < at and 1 - correlation[at, b] ** 2 < ROUNDING]
        if twins:
            found[at] = twins[:1]
        elif len(basis) + SPARE_ROWS > degrees_of_freedom:
            continue
        elif residual[at, at] < ROUNDING:
            weights = np.linalg.solve(correlation[np.ix_(basis, basis)], correlation[basis, at])
            found[at] = [b for b, weight in zip(basis, weights, strict=True) if abs(weight) > 1e-3]
        else:
            basis.append(at)
            residual -= np.outer(residual[at], residual[at]) / residual[at, at]
    return found
