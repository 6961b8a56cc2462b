"""Every gene's spike-and-slab regression, with priors and sample sizes learnt from all of them."""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.core.threads import map_on_threads
from edgewise.models.nodewise.random_effect import RandomEffect, Screen, screen
from edgewise.models.nodewise.sampler import WARM_UP, run_chain
from edgewise.stats.mcmc.diagnostics import Convergence, standard_error

CANDIDATES = 16
"""Sampled for each gene, besides those that forward selection chose."""
SWEEPS = (50, 500, 5_000)
"""A chain's lengths, tried in turn. More short chains would only average over their starts."""
FEWEST_CHAINS, MOST_CHAINS = 3, 30
TARGET_ERROR = 0.02
NARROWEST_SLAB = 0.1
FEWEST_CONTROLS = 30
GENES_AT_A_TIME = 256


@dataclass(frozen=True)
class Regressions:
    """Rows are responses and columns predictors."""

    probability: Array
    partial: Array
    """The partial correlation, as forward selection saw it."""
    error: Array
    """Monte Carlo error of the probability."""
    alone: Array
    """The predictor's |z| given the random effect only."""
    observations: Array
    """(genes,) how many independent samples each gene's data are worth."""
    link_share: float
    sweeps: int


def regress_all(
    random_effect: RandomEffect,
    allowed: Array,
    degrees_of_freedom: float,
    seed: int,
    progress: Progress,
) -> Regressions:
    genes = len(allowed)
    batches = np.array_split(np.arange(genes), -(-genes // GENES_AT_A_TIME))
    screens = []
    for batch in batches:
        progress("Looking for each gene's likely neighbours", batch[0] / genes)
        screens.append(screen(random_effect, batch, allowed, degrees_of_freedom))
    observations = np.concatenate([_worth(found, allowed, degrees_of_freedom) for found in screens])
    slabs = observations * np.concatenate([_slab_variance(found) for found in screens])
    partial = np.concatenate([found.partial for found in screens])
    chosen = np.concatenate([found.chosen for found in screens])
    del screens
    link_share = _link_share(partial, allowed, observations, slabs)
    log_odds = np.log(link_share / (1 - link_share))
    probability, error, alone = (np.zeros_like(partial) for _ in range(3))

    def regress(gene: int) -> int:
        evidence = _log_bayes_factors(partial[gene], observations[gene], slabs[gene])
        usable = allowed & (np.arange(genes) != gene)
        probability[gene] = usable / (1 + np.exp(-evidence - log_odds))
        alone[gene] = (
            usable * np.abs(random_effect.correlations(gene)) * np.sqrt(observations[gene])
        )
        candidates = _candidates(usable, alone[gene], partial[gene], chosen[gene])
        if not len(candidates):
            return 0
        chains, length = sample_regression(
            random_effect.correlations_among(np.append(candidates, gene), responses=1),
            chosen[gene, candidates],
            observations[gene],
            slabs[gene],
            log_odds,
            np.random.default_rng([seed, gene]),
        )
        probability[gene, candidates] = chains.mean(axis=0)
        error[gene, candidates] = standard_error(chains)
        return len(chains) * length

    sweeps = 0
    for batch in batches:
        progress("Weighing each gene's neighbours", batch[0] / genes)
        sweeps += sum(map_on_threads(regress, batch.tolist()))
    return Regressions(probability, partial, error, alone, observations, link_share, sweeps)


def sample_regression(
    correlations: Array,
    start: Array,
    observations: float,
    slab: float,
    log_odds: float,
    generator: np.random.Generator,
) -> tuple[Array, int]:
    """(chains, candidates) probabilities from chains, added until they agree, and their length.

    They start in turn from forward selection's answer and from nothing.
    """
    for length in SWEEPS:
        chains = np.zeros((MOST_CHAINS, len(start)))
        for count, means in enumerate(chains, 1):
            uniforms = generator.random((WARM_UP + length, 2, len(start)))
            first = start & (count % 2 == 1)
            run_chain(correlations, first, observations, slab, log_odds, uniforms, means)
            if count % FEWEST_CHAINS == 0 and _agree(chains[:count]):
                return chains[:count], length
    return chains, length


def _agree(chains: Array) -> bool:
    return Convergence.of_chains(standard_error(chains)).shortfall(TARGET_ERROR) <= 1


def _worth(found: Screen, allowed: Array, degrees_of_freedom: float) -> Array:
    """Among ν independent samples, unlinked genes have squared partial correlations of 1/ν.

    Most genes are unlinked, so their spread shows the ν that the random effect has left: genomic
    control (Devlin and Roeder 1999), gene by gene.
    """
    controls = ~found.chosen & (found.partial != 0)
    if allowed.sum() >= FEWEST_CONTROLS:
        controls &= allowed
    # Imagined controls at the nominal spread steady the estimate where the real ones are few.
    squares = (found.partial**2 * controls).sum(axis=1, dtype=np.float64) + 10 / degrees_of_freedom
    return np.minimum(
        degrees_of_freedom, (controls.sum(axis=1) + 10) / squares + found.chosen.sum(axis=1)
    )


def _slab_variance(found: Screen) -> Array:
    """In units of the noise. Too narrow a slab would leave part of a strong link to other genes."""
    explained = 1 / found.unexplained - 1
    return np.maximum(NARROWEST_SLAB, explained / np.maximum(1, found.chosen.sum(axis=1)))


def _log_bayes_factors(partial: Array, observations: Array, slab: Array) -> Array:
    explained = partial.astype(np.float64) ** 2 * slab / (1 + slab)
    return np.minimum(-(observations * np.log1p(-explained) + np.log1p(slab)) / 2, 60)


def _link_share(partial: Array, allowed: Array, observations: Array, slabs: Array) -> float:
    """The most likely share of pairs with a link, from at most about a million of them."""
    step = 1 + len(partial) * int(allowed.sum()) // 10**6
    own = partial[::step, allowed]
    evidence = _log_bayes_factors(own, observations[::step, None], slabs[::step, None])
    excess = np.expm1(evidence[own != 0])
    low, high = np.log(1 / (own.size + 2)), np.log(0.5)
    for _ in range(12):
        middle = (low + high) / 2
        rising = (excess / (1 + np.exp(middle) * excess)).sum() > 0
        low, high = (middle, high) if rising else (low, middle)
    return float(np.exp(low))


def _candidates(usable: Array, alone: Array, partial: Array, chosen: Array) -> Array:
    """The chosen genes, those that would add most to them, and those that could stand in."""
    others = np.flatnonzero(usable & ~chosen)
    if len(others) > CANDIDATES:
        alone = alone[others]
        adding = np.argpartition(-np.abs(partial[others]), CANDIDATES // 2)[: CANDIDATES // 2]
        alone[adding] = np.inf
        others = others[np.argpartition(-alone, CANDIDATES)[:CANDIDATES]]
    return np.concatenate([np.flatnonzero(chosen), others])
