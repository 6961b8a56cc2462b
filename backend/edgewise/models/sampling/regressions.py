"""Each marker regressed on others under a regularised horseshoe (Piironen and Vehtari 2017).

    σ_j ~ HalfNormal(1)    t_j ~ HalfCauchy(σ_j τ₀)    s_jk ~ HalfCauchy(t_j)
    c² ~ InverseGamma(2, 2)    β_jk ~ N(0, s_jk² c² / (c² + s_jk²))

with τ₀ = p₀ / (markers - 1 - p₀) / √n for p₀ expected neighbours.
"""

import math
from typing import NamedTuple

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sampling.options import ChainOptions, ExpectedNeighbours
from edgewise.models.sampling.pilot import find_rivals
from edgewise.models.sampling.shrinkage import update_coefficients, update_global_scale

USUAL_NEIGHBOURS = 2.0
SLAB_SHAPE = 2.0
SLAB_SCALE = 2.0
CITATIONS = (
    "Piironen J, Vehtari A (2017). Sparsity information and regularization in the horseshoe and "
    "other shrinkage priors. Electronic Journal of Statistics 11(2):5018-5051.",
)


class RegressionOptions(ChainOptions):
    expected_neighbours: ExpectedNeighbours = None

    def neighbours(self, markers: int) -> float:
        """p₀. With few markers, at most half of the others unless the user says otherwise."""
        if self.expected_neighbours is None:
            return min(USUAL_NEIGHBOURS, (markers - 1) / 2)
        return min(self.expected_neighbours, 0.95 * (markers - 1))

    def prior_scale(self, markers: int, degrees_of_freedom: float) -> float:
        """τ₀."""
        neighbours = self.neighbours(markers)
        return neighbours / (markers - 1 - neighbours) / math.sqrt(degrees_of_freedom)

    def other_priors(self, markers: int) -> dict[str, dict[str, float]]:
        neighbours = self.neighbours(markers)
        return {
            "sparser": {"expected_neighbours": neighbours / 4},
            "denser": {"expected_neighbours": min(4 * neighbours, (markers - 1 + neighbours) / 2)},
        }

    def describe_prior(self, markers: int) -> str:
        return (
            "a regularised horseshoe prior (expected neighbours a marker: "
            f"{self.neighbours(markers):g}; slab variance InverseGamma({SLAB_SHAPE:g}, "
            f"{SLAB_SCALE:g}); residual scale HalfNormal(1))"
        )


class Regressions(NamedTuple):
    """A chain's state. Row j belongs to the regression of marker j."""

    coefficients: Array
    scales: Array
    """(markers, markers) s, and zero where a marker is not a predictor."""
    global_scales: Array
    noises: Array
    """(markers,) σ."""
    slab_precision: Array
    """(1,) 1/c²."""
    counts: Array
    """(markers,) marker j's predictors are the first counts[j] markers, but for itself."""
    prior_scale: float
    rivals: Array


def start_regressions(
    correlation: Array, counts: Array, prior_scale: float, random: np.random.Generator
) -> Regressions:
    """Wide scales, so that the first draw is near least squares however many cells there are."""
    markers = len(correlation)
    predictors = (np.arange(markers) < counts[:, None]) & ~np.eye(markers, dtype=bool)
    return Regressions(
        coefficients=np.zeros((markers, markers)),
        scales=predictors * random.lognormal(-2, 1, (markers, markers)),
        global_scales=random.lognormal(-2, 0.5, markers),
        noises=np.ones(markers),
        slab_precision=np.ones(1),
        counts=counts.astype(np.int64),
        prior_scale=prior_scale,
        rivals=find_rivals(correlation),
    )


def draw_prior(
    draws: int, markers: int, predictors: int, prior_scale: float, random: np.random.Generator
) -> tuple[Array, Array]:
    """(draws, markers, predictors) coefficients and (draws, markers) noises."""
    noises = np.abs(random.standard_normal((draws, markers)))
    global_scales = noises * prior_scale * random.standard_cauchy((draws, markers))
    scales = global_scales[..., None] * random.standard_cauchy((draws, markers, predictors))
    slab_precision = random.gamma(SLAB_SHAPE, 1 / SLAB_SCALE, (draws, 1, 1))
    return random.standard_normal(scales.shape) / np.sqrt(scales**-2 + slab_precision), noises


def regressions_work(state: Regressions, degrees_of_freedom: float) -> float:
    governed = (state.scales**2 * degrees_of_freedom > state.noises[:, None] ** 2).sum(axis=1)
    singles = state.counts * (80 + 0.3 * state.counts)
    return float((300 + singles + 3 * governed**2 + 0.05 * governed**3).sum())


def run_gaussian(
    state: Regressions,
    correlation: Array,
    degrees_of_freedom: float,
    sweeps: int,
    random: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """Draws of the coefficients and of the noises, and the mean shrinkage weights."""
    markers = len(correlation)
    coefficients, noises = np.empty((sweeps, markers, markers)), np.empty((sweeps, markers))
    weights = np.zeros((markers, markers))
    scatter = degrees_of_freedom * correlation
    _run_gaussian(state, scatter, float(degrees_of_freedom), coefficients, noises, weights, random)
    return coefficients, noises, weights / sweeps


@kernel
def _run_gaussian(
    state: Regressions,
    scatter: Array,
    degrees_of_freedom: float,
    coefficients: Array,
    noises: Array,
    weights: Array,
    random: np.random.Generator,
) -> None:
    markers = len(scatter)
    block = np.empty((markers, markers))
    for step in range(len(noises)):
        for j in range(markers):
            update_regression(state, j, scatter, degrees_of_freedom, weights, block, random)
            noises[step, j] = state.noises[j]
            for k in range(markers):
                coefficients[step, j, k] = state.coefficients[j, k]
        update_slab(state, random)


@kernel
def update_regression(
    state: Regressions,
    j: int,
    scatter: Array,
    degrees_of_freedom: float,
    weights: Array,
    block: Array,
    random: np.random.Generator,
) -> None:
    """Update marker j's β, s, t and σ, and add its shrinkage weights 1 - κ to `weights`."""
    count, noise, slab_precision = state.counts[j], state.noises[j], state.slab_precision[0]
    coefficients, scales = state.coefficients[j][:count], state.scales[j][:count]
    scale = state.global_scales[j]
    update_coefficients(
        scatter,
        scatter[j],
        1 / noise**2,
        j,
        coefficients,
        scales,
        scale,
        slab_precision,
        state.rivals,
        block,
        random,
    )
    scale = update_global_scale(scale, scales, noise * state.prior_scale, random)
    state.global_scales[j] = scale

    squares = scatter[j, j]
    for k in range(count):
        fitted = 0.0
        for other in range(count):
            fitted += scatter[k, other] * coefficients[other]
        squares += coefficients[k] * (fitted - 2 * scatter[j, k])
    # The proposal is σ's conditional under the prior σ^(power - 1); the true prior and t then judge
    # it. Under 1/σ, a chain would be slow to leave its start for a marker with little noise.
    power = 2 if degrees_of_freedom > 4 else 0
    proposed = math.sqrt(squares / (2 * random.standard_gamma((degrees_of_freedom - power) / 2)))
    ratio = (proposed / noise) ** (2 - power) * math.exp((noise**2 - proposed**2) / 2)
    ratio *= (noise * state.prior_scale) ** 2 + scale**2
    if random.random() * ((proposed * state.prior_scale) ** 2 + scale**2) < ratio:
        state.noises[j] = noise = proposed

    for k in range(count):
        if k != j:
            signal = scatter[k, k] / (noise**2 * (1 / scales[k] ** 2 + slab_precision))
            weights[j, k] += signal / (1 + signal)


@kernel
def update_slab(state: Regressions, random: np.random.Generator) -> None:
    """A random-walk step in log(1/c²)."""
    old = state.slab_precision[0]
    step = 4 * random.standard_normal() / math.sqrt(len(state.noises) + 8)
    new = old * math.exp(step)
    log_ratio = SLAB_SHAPE * step - SLAB_SCALE * (new - old)
    for j in range(len(state.noises)):
        for k in range(state.counts[j]):
            square = state.scales[j, k] ** 2
            log_ratio += math.log((1 + square * new) / (1 + square * old)) / 2
            log_ratio -= state.coefficients[j, k] ** 2 * (new - old) / 2
    if random.random() < math.exp(log_ratio):
        state.slab_precision[0] = new
