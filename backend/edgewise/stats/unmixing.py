"""Finds a spillover matrix in the stained cells themselves, where their shapes determine it.

Sums of skewed signals are not jointly normal on any scale. The matrix is the one whose inverse
makes them so on an arcsinh scale, by maximum likelihood.
"""

from itertools import pairwise

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.leaks import Scores, tilts

FEWEST_CELLS_A_CHANNEL = 150
PLAIN_TILT = 0.07
# Removing spillover leaves its photons' noise behind, which tilts a dark channel the other way.
NOISE_TILT = 0.25
# Where the cells' shapes mislead it, the fit runs to its bound, or leaves heavy tails.
MOST_SPILLOVER, MOST_KURTOSIS = 0.9, 0.2
# Below 1, at which two channels that spill into each other make a singular matrix.
BOUND = 0.99
MOST_STEPS = 300
TRIAL_CELLS = 2_000
# Nats a cell for each unit of spillover: enough to keep noise out of the matrix's zeros.
PENALTY = 0.002


def blind_spillover(values: Array, markers: int, kind: Array, group: Array) -> Array | None:
    """(markers, markers), from (markers then covariates, cells) linear values in order of `group`.

    Each `kind` of cell has its own covariance, and each group within it its own mean.
    None unless the cells plainly show leaks, and show none once the matrix is undone. That is
    judged on ranks, so it does not rest on the shapes that the likelihood assumes.
    """
    count, scores_of = values.shape[1], Scores(group)
    if count < FEWEST_CELLS_A_CHANNEL * markers:
        return None
    before = _tilts(values, markers, scores_of)
    if before.min() > -max(PLAIN_TILT, 5 / np.sqrt(count)):
        return None
    point = None
    # A short run on a few cells shows whether the long one is worth its time.
    for step, steps in ((max(1, count // TRIAL_CELLS), MOST_STEPS // 2), (1, MOST_STEPS)):
        matrix, point = _most_likely(
            values[:, ::step], markers, kind[::step], group[::step], point, steps
        )
        unmixed = np.vstack([np.linalg.solve(matrix.T, values[:markers]), values[markers:]])
        after = _tilts(unmixed, markers, scores_of)
        if after.min() < 0.8 * before.min() or after.max() > NOISE_TILT:
            return None
        if (matrix - np.eye(markers)).max() > MOST_SPILLOVER:
            return None
    normal = all(
        _jointly_normal(Scores(group[kind == own])(unmixed[:, kind == own]), markers)
        for own in np.unique(kind)
    )
    return matrix if normal and after.min() > -0.02 - 3 / np.sqrt(count) else None


def _jointly_normal(scores: Array, markers: int) -> bool:
    """By the excess kurtosis of each marker given the rest, with three standard errors to spare."""
    squares = (np.linalg.pinv(scores @ scores.T)[:markers] @ scores) ** 2
    kurtosis = (squares**2).mean(axis=1) / squares.mean(axis=1) ** 2 - 3
    return bool(kurtosis.max() < MOST_KURTOSIS + 3 * np.sqrt(24 / scores.shape[1]))


def _tilts(values: Array, markers: int, scores_of: Scores) -> Array:
    return tilts(scores_of(values))[:markers, :markers][~np.eye(markers, dtype=bool)]


def _most_likely(
    values: Array, markers: int, kind: Array, group: Array, start: Array | None, steps: int
) -> tuple[Array, Array]:
    """The matrix, and the point from which to go on."""
    from scipy.optimize import minimize

    count, off = values.shape[1], ~np.eye(markers, dtype=bool)
    level = np.quantile(np.abs(values), 0.6, axis=1, keepdims=True)
    light, covariates = np.split((values / level).astype(np.float32), [markers])
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    sizes = np.diff(starts, append=count)
    ends = np.flatnonzero(np.diff(kind, prepend=-1, append=-1))
    kinds = [slice(*bounds) for bounds in pairwise(ends)]
    ratio = level[:markers].T / level[:markers]

    def mixing(point: Array) -> Array:
        matrix = np.eye(markers)
        matrix[off] = point[markers:]
        return matrix

    def loss(point: Array) -> tuple[float, Array]:
        cofactor = np.exp(3 * point[:markers, None]).astype(np.float32)
        inverse = np.linalg.inv(mixing(point))
        own = inverse.T.astype(np.float32) @ light
        squares = own**2 + cofactor**2
        scaled = np.vstack([np.arcsinh(own / cofactor), np.arcsinh(20 * covariates)])
        scaled -= np.repeat(np.add.reduceat(scaled, starts, axis=1) / sizes.astype("f4"), sizes, 1)
        value = np.log(squares).sum(dtype=np.float64) / (2 * count) - np.linalg.slogdet(inverse)[1]
        pull = np.empty_like(own)
        for cells in kinds:
            part = scaled[:, cells]
            covariance = part @ part.T / part.shape[1] + 1e-4 * np.eye(len(part))
            value += np.linalg.slogdet(covariance)[1] * part.shape[1] / (2 * count)
            pull[:, cells] = np.linalg.inv(covariance)[:markers].astype(np.float32) @ part
        pull /= np.sqrt(squares)
        by_cofactor = (cofactor**2 / squares - pull * own).mean(axis=1)
        relative = np.eye(markers) - own @ (pull + own / squares).T / count
        slopes = np.append(3 * by_cofactor, (relative @ inverse.T)[off] + PENALTY)
        return value + PENALTY * point[markers:].sum(), slopes

    if start is None:
        start = np.append(np.full(markers, -0.7), np.zeros(off.sum()))
    bounds = [(-2, 0.3)] * markers + [(0, most) for most in BOUND / ratio[off]]
    options = {"maxfun": steps, "ftol": 1e-7, "maxcor": 20}
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return mixing(best.x) * ratio, best.x
