"""Whether each arrow survives resampling, and a change of scale."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.core.threads import map_on_threads
from edgewise.models.causal.environments import Environments, Moments
from edgewise.stats.normal import normal_scores
from edgewise.study.prepared import Prepared
from edgewise.study.summarise.from_cells import labelled_as, prepare_cells

SURE = 0.9
"""The least probability of an arrow."""
RESAMPLES, MOST_RESAMPLES = 20, 100
STEADY = 0.8
"""The least share of resamples in which an arrow is more probable than not."""
ON_RANKS = 0.6
"""The probability that an arrow must keep on ranks: clear of the half of an undecided link."""
FEWEST_CELLS = 10


def row_cells(prepared: Prepared, environments: Environments) -> list[Array]:
    """For each row, the indices of its cells among those that were kept."""
    position = {id(sample): index for index, sample in enumerate(prepared.samples)}
    order = np.argsort(prepared.cells.sample, kind="stable")
    ends = np.searchsorted(prepared.cells.sample[order], np.arange(1, len(prepared.samples)))
    by_sample = np.split(order, ends)
    return [
        np.concatenate([by_sample[position[id(sample)]] for sample in row])
        for row in environments.members
    ]


def resampler(
    prepared: Prepared, environments: Environments
) -> Callable[[np.random.Generator], Moments]:
    """Bayesian bootstraps: of the donors where there are several, otherwise of the cells."""
    if environments.replicated:
        donors = np.bincount(environments.environment).max()
        # This concentration gives the variance of the classical bootstrap.
        concentration = (donors - 1) / donors

        def by_donors(random: np.random.Generator) -> Moments:
            weights = random.gamma(concentration, size=environments.donor.max() + 1) + 1e-3
            return environments.moments(weights[environments.donor])

        return by_donors

    cells = [
        prepared.cells.centred[own] / environments.scale
        for own in row_cells(prepared, environments)
    ]
    counts = [sum(sample.count for sample in row) for row in environments.members]

    def by_cells(random: np.random.Generator) -> Moments:
        covariance, mean = environments.covariance.copy(), environments.mean.copy()
        for row, (own, count) in enumerate(zip(cells, counts, strict=True)):
            if len(own) >= FEWEST_CELLS:
                weights = random.dirichlet(np.ones(len(own)))
                # A subset of the cells wavers more than all of them would.
                share = np.sqrt(len(own) / count)
                covariance[row] += share * ((own.T * weights) @ own - covariance[row])
                mean[row] += share * (weights @ own - own.mean(axis=0))
        return replace(environments, covariance=covariance, mean=mean).moments()

    return by_cells


def least_support(resamples: int) -> float:
    """Two standard errors above the bar, so that a lucky seed does not draw an arrow."""
    return STEADY + 2 * (STEADY * (1 - STEADY) / resamples) ** 0.5


def resample_support(
    refit: Callable[[np.random.Generator], Array],
    contenders: Array,
    random: np.random.Generator,
    progress: Progress,
) -> tuple[Array, int]:
    """The share of resamples in which each arrow is more probable than not, and their number.

    More are drawn while a contender is above the bar, but not yet clear of it.
    """

    def holds(job: tuple[int, np.random.Generator]) -> Array:
        progress("Checking each arrow on resamples", job[0] / MOST_RESAMPLES)
        return refit(job[1]) > 0.5

    held: list[Array] = []
    while True:
        held += map_on_threads(holds, enumerate(random.spawn(RESAMPLES), len(held)))
        support = np.mean(held, axis=0)
        close = (support >= STEADY) & (support < least_support(len(held)))
        if len(held) >= MOST_RESAMPLES or not (close & contenders).any():
            return support, len(held)


def on_ranks(prepared: Prepared) -> Environments:
    """The study as normal scores, ranked over all samples so that their shifts remain."""
    cells = prepared.cells
    scores = normal_scores(cells.values)
    ranked = prepare_cells(scores, sample=cells.sample, covariates=cells.covariates)
    return Environments.of(labelled_as(prepared, cells.sample, ranked))
