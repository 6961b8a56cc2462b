"""The dense and neighbourhood models as one would write them in PyMC, on the cells."""

import time
from dataclasses import dataclass

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt

from edgewise.core.arrays import Array
from edgewise.stats.pairs import all_pairs, partial_correlations


@dataclass(frozen=True)
class Sampled:
    seconds: float
    """Tuning and sampling on one thread, without compiling."""
    draws: Array
    """(chains, draws, ...)"""


def _sample(model: pm.Model, name: str, chains: int, draws: int, **settings: float) -> Sampled:
    compiled = nutpie.compile_pymc_model(model)
    start = time.perf_counter()
    trace = nutpie.sample(
        compiled, chains=chains, draws=draws, cores=1, seed=1, progress_bar=False, **settings
    )
    return Sampled(time.perf_counter() - start, trace.posterior[name].values)


def dense_on_cells(cells: Array, chains: int, draws: int) -> Sampled:
    """Draws of the partial correlations."""
    markers = cells.shape[1]
    with pm.Model() as model:
        deviations = pm.Exponential.dist(1, shape=markers)
        root, _, _ = pm.LKJCholeskyCov("root", n=markers, eta=2, sd_dist=deviations)
        pm.MvNormal("cells", mu=np.zeros(markers), chol=root, observed=cells)
    sampled = _sample(model, "root_corr", chains, draws)
    strengths = partial_correlations(np.linalg.inv(sampled.draws), all_pairs(markers))
    return Sampled(sampled.seconds, strengths)


def neighbourhood_on_cells(cells: Array, chains: int, draws: int) -> Sampled:
    """Draws of (2, pairs) β_jk and β_kj."""
    count, markers = cells.shape
    shape = (markers, markers - 1)
    with pm.Model() as model:
        noise = pm.HalfNormal("noise", 1, shape=markers)
        overall = noise * 2 / (markers - 3) / np.sqrt(count) * pm.HalfCauchy("t", 1, shape=markers)
        square = (overall[:, None] * pm.HalfCauchy("local", 1, shape=shape)) ** 2
        slab = pm.InverseGamma("slab", 2, 2)
        slopes = pm.Normal("unit", shape=shape) * pt.sqrt(square * slab / (slab + square))
        others = np.nonzero(1 - np.eye(markers))
        matrix = pm.Deterministic(
            "slopes", pt.zeros((markers, markers))[others].set(slopes.ravel())
        )
        pm.Normal("cells", cells @ matrix.T, noise, observed=cells)
    sampled = _sample(model, "slopes", chains, draws, target_accept=0.95)
    pairs = all_pairs(markers).T
    return Sampled(sampled.seconds, sampled.draws[:, :, pairs, pairs[::-1]])
