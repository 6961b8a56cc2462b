"""Posterior predictive checks: does each marker look like cells drawn from the fitted model?

One marker on its own is normal under a Gaussian network. Each simulated experiment draws that
normal's mean and spread from their posterior, which the links do not affect, and then the cells.
"""

from dataclasses import dataclass

import numpy as np

from edgewise.analysis.cells import CheckedCells
from edgewise.core.arrays import Array

EDGES = np.linspace(-4.5, 4.5, 37)
EXPERIMENTS = 400
# Thousands of cells expose any departure, so it must also be large enough to matter.
HARMLESS_GAP = 0.05


@dataclass(frozen=True)
class PredictiveCheck:
    measured: Array
    """(markers, bins) shares of the cells as measured; `entered` has them as the model saw them."""
    entered: Array
    band: Array
    """(2, bins) the 95% predictive interval."""
    distance: Array
    """(markers,) Kolmogorov's, from the predictive distribution."""
    entered_distance: Array
    p_value: Array
    limit: float
    """The largest distance that is harmless or chance."""


def predictive_check(cells: CheckedCells, seed: int) -> PredictiveCheck:
    simulated = _simulate(len(cells.measured), np.random.default_rng(seed))
    measured, entered = _histograms(cells.measured), _histograms(cells.entered)
    chance, distance, entered_distance = (
        np.abs((shares - simulated.mean(axis=0)).cumsum(axis=1)).max(axis=1)
        for shares in (simulated, measured, entered)
    )
    band = np.quantile(simulated, [0.025, 0.975], axis=0)
    p_value = (chance[:, None] >= distance).mean(axis=0)
    limit = max(HARMLESS_GAP, float(np.quantile(chance, 0.99)))
    return PredictiveCheck(measured, entered, band, distance, entered_distance, p_value, limit)


def _simulate(count: int, rng: np.random.Generator) -> Array:
    """(experiments, bins) shares of cells, in units of the observed standard deviation."""
    from scipy.special import ndtr

    spread = np.sqrt(count / rng.chisquare(count - 1, (EXPERIMENTS, 1)))
    mean = rng.normal(0, spread / np.sqrt(count))
    chances = np.diff(ndtr((EDGES[1:-1] - mean) / spread), prepend=0, append=1)
    return rng.multinomial(count, chances) / count


def _histograms(values: Array) -> Array:
    inside = values.clip(EDGES[0], EDGES[-1])
    return np.array([np.histogram(column, EDGES)[0] for column in inside.T]) / len(values)
