"""Recovers the correlations that ties have weakened.

If the scores are functions g and h of latent normals with correlation ρ, Mehler's formula gives
corr(g, h) = Σ a_m b_m ρ^m, where a and b are their Hermite coefficients. This holds for a floor, a
ceiling or small counts alike, and is inverted pair by pair.
"""

from functools import cache

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.copula.margins import Margins, normal_density

ORDERS = np.arange(1, 41)
LATENT_GRID = np.linspace(-4, 4, 1601)
CORRELATIONS = np.linspace(-1, 1, 101)
# Two dim markers are almost never positive together once ρ < -0.5, so the data stop telling values
# apart there. Bounding the slope keeps noise from being read as ρ = -1.
FLATTEST_SLOPE = 0.5


@cache
def _unit_steps() -> Array:
    """(grid, orders) Hermite coefficients of a step of height one at each point of the grid."""
    polynomials = np.polynomial.hermite_e.hermevander(LATENT_GRID, len(ORDERS) - 1)
    return normal_density(LATENT_GRID)[:, None] * polynomials / np.sqrt(np.cumprod(1.0 * ORDERS))


def hermite_coefficients(margins: Margins, table: Array) -> Array:
    """(columns, orders) of the step function that gives each bin its entry in `table`."""
    columns, points = len(table), len(LATENT_GRID)
    column, filled = np.nonzero(margins.shares)
    jumps = np.diff(table[column, filled]) * (np.diff(column) == 0)
    place = (margins.edges[column, filled] - LATENT_GRID[0]) / (LATENT_GRID[1] - LATENT_GRID[0])
    nearest = np.rint(place).clip(0, points - 1).astype(np.intp) + points * column
    steps = np.bincount(nearest[:-1], jumps, columns * points).reshape(columns, points)
    return steps @ _unit_steps()


def latent_correlation(observed: Array, coefficients: Array) -> tuple[Array, Array]:
    """The latent correlations, and how fast each moves with the observed one."""
    latent, gain = observed.copy(), np.ones_like(observed)
    first, second = np.triu_indices(len(observed), 1)
    products = coefficients[first] * coefficients[second]
    step = CORRELATIONS[1] - CORRELATIONS[0]
    rises = products @ np.diff(CORRELATIONS ** ORDERS[:, None])
    rises = np.maximum(rises, FLATTEST_SLOPE * step * products[:, :1])
    starts = rises.cumsum(axis=1) - rises
    starts -= starts[:, [len(CORRELATIONS) // 2]]
    target = observed[first, second]
    piece = (starts[:, 1:] <= target[:, None]).sum(axis=1)
    rows = np.arange(len(piece))
    slope = step / rises[rows, piece]
    solved = CORRELATIONS[piece] + (target - starts[rows, piece]) * slope
    latent[first, second] = latent[second, first] = solved.clip(-1, 1)
    gain[first, second] = gain[second, first] = slope
    return latent, gain


def without_shared_tails(
    latent: Array, coefficients: Array, squares: Array, square_coefficients: Array
) -> Array:
    """A floor hides one tail, so cells that are far out in every marker look bright in every one.

    An elliptical kurtosis κ moves any such curve B by κ/4 (1 - ρ²) ((1 - ρ²) B'' - ρ B'), to first
    order in an Edgeworth series. The correlations of the squared scores, `squares`, measure κ.
    """
    first, second = np.triu_indices(len(latent), 1)
    correlation = latent[first, second]
    free = 1 - correlation**2
    powers = np.vander(correlation, len(ORDERS) + 1, increasing=True)

    def curve(coefficients: Array) -> tuple[Array, Array, Array]:
        terms = coefficients[first] * coefficients[second]
        return (
            np.vecdot(terms, powers[:, 1:]),
            np.vecdot(terms * ORDERS, powers[:, :-1]),
            np.vecdot((terms * ORDERS * (ORDERS - 1))[:, 1:], powers[:, :-2]),
        )

    expected, slope, bend = curve(square_coefficients)
    response = free * (free * bend - correlation * slope) / 4
    weight = response * free**2
    kurtosis = weight @ (squares[first, second] - expected) / (weight @ response + 1e-3)
    _, slope, bend = curve(coefficients)
    slope = np.maximum(slope, FLATTEST_SLOPE * coefficients[first, 0] * coefficients[second, 0])
    shift = np.zeros_like(latent)
    # Only the term in B'' comes from the floor. The series puts a power of 2 on it, which
    # corrects strong correlations too little under Student t tails of 4 and 8 degrees of freedom.
    shift[first, second] = np.clip(kurtosis, 0, 1) / 4 * free**1.5 * bend / slope
    return latent - shift - shift.T


def keep_definite(latent: Array, observed: Array, cells: int) -> Array:
    """Pairwise corrections need not fit together, and a nearly singular matrix reads as certainty.

    So no direction may have less than a share of its observed variance; the fewer the cells, the
    larger that share.
    """
    least = observed * np.clip(2 * np.sqrt(len(observed) / cells), 0.1, 0.9)
    values, vectors = np.linalg.eigh(latent - least)
    return least + (vectors * values.clip(min=1e-9)) @ vectors.T
