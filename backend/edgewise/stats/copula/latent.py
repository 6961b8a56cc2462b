"""Recovers the correlations that ties have weakened.

If the scores are functions g and h of latent normals with correlation ρ, Mehler's formula gives
corr(g, h) = Σ a_m b_m ρ^m, where a and b are their Hermite coefficients. This holds for a floor, a
ceiling or small counts alike, and is inverted pair by pair.
"""

from functools import cache

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.stats.copula.margins import Margins, normal_density

ORDERS = np.arange(1, 41)
LATENT_GRID = np.linspace(-4, 4, 1601)
CORRELATIONS = np.linspace(-1, 1, 101)
POWER_RISES = np.diff(CORRELATIONS ** ORDERS[:, None])
# Two dim markers are almost never positive together once ρ < -0.5, so the data stop telling values
# apart there. Bounding the slope keeps noise from being read as ρ = -1.
FLATTEST_SLOPE = 0.5


@cache
def _unit_steps() -> Array:
    """(grid, orders) Hermite coefficients of a step of height one at each point of the grid."""
    polynomials = np.polynomial.hermite_e.hermevander(LATENT_GRID, len(ORDERS) - 1)
    steps = normal_density(LATENT_GRID)[:, None] * polynomials / np.sqrt(np.cumprod(1.0 * ORDERS))
    return np.ascontiguousarray(steps)


def hermite_coefficients(margins: Margins, table: Array) -> Array:
    """(columns, orders) of the step function that gives each bin its entry in `table`."""
    table = np.ascontiguousarray(table, np.float64)
    return _sum_steps(margins.shares, margins.edges, table, LATENT_GRID, _unit_steps())


@kernel
def _sum_steps(shares: Array, edges: Array, table: Array, grid: Array, steps: Array) -> Array:
    """A step lies at the upper edge of each filled bin but the last."""
    sums = np.zeros((len(table), steps.shape[1]))
    for column in range(len(table)):
        own, last = sums[column], -1
        for at in range(table.shape[1]):
            if shares[column, at] != 0:
                if last >= 0:
                    place = np.rint((edges[column, last] - grid[0]) / (grid[1] - grid[0]))
                    step = steps[min(max(int(place), 0), len(grid) - 1)]
                    jump = table[column, at] - table[column, last]
                    for order in range(len(own)):
                        own[order] += jump * step[order]
                last = at
    return sums


def latent_correlation(observed: Array, coefficients: Array) -> tuple[Array, Array]:
    """The latent correlations, and how fast each moves with the observed one."""
    latent, gain = observed.copy(), np.ones_like(observed)
    first, second = np.triu_indices(len(observed), 1)
    products = coefficients[first] * coefficients[second]
    step = CORRELATIONS[1] - CORRELATIONS[0]
    rises = products @ POWER_RISES
    np.maximum(rises, FLATTEST_SLOPE * step * products[:, :1], out=rises)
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
