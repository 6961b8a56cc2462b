"""Quadratic terms that a linear model leaves in each marker's residuals."""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.linear import standardised

NOTABLE_CURVE = 0.15
SURE_DEVIATIONS = 4


@dataclass(frozen=True)
class Curvature:
    pairs: list[tuple[int, int]]
    """The targets and drivers with a clear curve, the strongest first."""
    quadratic: Array
    """(target, driver) partial correlations with the driver's square, given all but the target."""
    slopes: Array
    """(target, driver) regression coefficients."""
    values: Array
    """(cells, markers) winsorised and standardised, as are their `residuals`."""
    residuals: Array


def find_curvature(cells: Array, left_out: Array) -> Curvature:
    """Of (cells, markers) in standard deviations, but for the markers masked by `left_out`."""
    count, width = cells.shape
    values = standardised(cells.clip(-3.5, 3.5))
    precision = np.linalg.inv(values.T @ values / count + 1e-6 * np.eye(width))
    residuals = values @ precision / np.diag(precision)
    squares = standardised(values**2)
    squares -= values @ (precision @ (values.T @ squares) / count)
    unit = standardised(residuals)
    along = unit.T @ standardised(values**2) / count
    curve = along / np.sqrt(squares.var(axis=0) + along**2 + 1e-9)
    noise = np.sqrt(
        (unit**2).T @ squares**2 / count / (squares.var(axis=0) + 1e-9) / (count - width)
    )
    sure = (np.abs(curve) > np.maximum(NOTABLE_CURVE, SURE_DEVIATIONS * noise)) & ~np.eye(
        width, dtype=bool
    )
    sure &= ~(left_out[:, None] | left_out)
    strongest = np.where(sure, np.abs(curve), 0)
    pairs = np.argwhere(sure & (strongest >= strongest.T))
    pairs = pairs[np.argsort(-strongest[*pairs.T], kind="stable")]
    slopes = -precision / np.diag(precision)[:, None]
    return Curvature(list(map(tuple, pairs)), curve, slopes, values, residuals)
