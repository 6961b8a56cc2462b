"""R-hat, effective draws and Monte Carlo error, from the means of blocks of draws.

Blocks are pooled into a few long batches a chain. The spread of all chains' batch means about
their common mean gives the Monte Carlo error, which therefore grows when chains disagree.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from edgewise.core.arrays import Array

BATCHES = 8
LARGEST_R_HAT = 1.05
LARGEST_ERROR = 0.025
LARGEST_DIVERGENT_SHARE = 0.01
FINEST_STRENGTH = 1e-4
"""Chains that differ by less than this agree, however narrow the posterior."""


@dataclass(frozen=True)
class Convergence:
    settled: bool
    """A sampler's comes from `of_chains`; a solver's says that it met its tolerance."""
    chains: int = 0
    draws: int = 0
    """Over all chains, after warm-up; a solver's iterations."""
    r_hat: float | None = None
    """The worst over the pairs."""
    effective_draws: float | None = None
    """The fewest over the pairs."""
    divergences: int | None = None
    largest_error: float | None = None
    """The largest Monte Carlo error of an edge's probability."""

    @classmethod
    def of_chains(cls, error: Array, **figures: Any) -> Self:
        """Judges a sampler by its probabilities' errors and whichever other figures it has."""
        return cls(False, **figures).with_error(error)

    def with_error(self, error: Array) -> Self:
        largest = float(error.max())
        within = largest <= LARGEST_ERROR and (self.r_hat or 1) <= LARGEST_R_HAT
        return replace(self, settled=within and not self.diverged, largest_error=largest)

    @property
    def diverged(self) -> bool:
        return (self.divergences or 0) > LARGEST_DIVERGENT_SHARE * self.draws

    def shortfall(self, target_error: float = LARGEST_ERROR) -> float:
        """How many times longer the run should be. Every sampler stops once this is at most 1."""
        return max(
            ((self.largest_error or 0) / target_error) ** 2,
            ((self.r_hat or 1) - 1) / ((LARGEST_R_HAT - 1) / 2),
        )


@dataclass(frozen=True)
class Block:
    """Means over consecutive sweeps of one chain, each (pairs,)."""

    sweeps: int
    strength: Array
    variance: Array
    above: Array
    """Share of draws whose size exceeds δ."""
    present: Array
    """Share of draws that are not zero."""
    inclusion: Array
    """Estimates the same as `present`, with less noise where the sampler knows how."""

    @classmethod
    def of_draws(cls, strengths: Array, sizes: Array, delta: float) -> Self:
        """For a model without exact zeros. `strengths` and `sizes` are (sweeps, pairs)."""
        always = np.broadcast_to(np.float32(1), strengths.shape[1])
        above = (sizes > delta).mean(axis=0, dtype=np.float32)
        mean = strengths.mean(axis=0, dtype=np.float64)
        return cls(len(strengths), mean, strengths.var(axis=0), above, always, always)


@dataclass(frozen=True)
class Diagnosis:
    convergence: Convergence
    error: Array
    """(pairs,) Monte Carlo error of each probability."""
    r_hat: Array
    effective_draws: Array


def diagnose(chains: Sequence[Sequence[Block]], divergences: int | None = None) -> Diagnosis:
    """Every chain has the same number of equally long blocks, a multiple of BATCHES."""
    draws = sum(block.sweeps for chain in chains for block in chain)

    def batches(name: str, centre: Array | None = None) -> Array:
        """(batches of all chains, pairs) means, or mean squares about `centre`."""
        length = len(chains[0]) // BATCHES
        sums = np.zeros((len(chains) * BATCHES, len(chains[0][0].strength)))
        for position, block in enumerate(block for chain in chains for block in chain):
            values = getattr(block, name)
            sums[position // length] += values if centre is None else (values - centre) ** 2
        return sums / length

    strength = batches("strength")
    variance = (batches("variance") + batches("strength", strength.mean(axis=0))).mean(axis=0)
    # Split R-hat (Gelman et al. 2013): each half of a chain counts as a chain.
    halves = strength.reshape(2 * len(chains), BATCHES // 2, -1).mean(axis=1)
    within = np.maximum(variance - halves.var(axis=0), FINEST_STRENGTH**2)
    r_hat = np.sqrt(1 + halves.var(axis=0, ddof=1) / within)
    effective = np.minimum(_ratio(variance, standard_error(strength) ** 2, draws), draws)
    error = _probability_error(batches("inclusion"), batches("above"), batches("present"))
    convergence = Convergence.of_chains(
        error,
        chains=len(chains),
        draws=draws,
        r_hat=float(r_hat.max()),
        effective_draws=float(effective.min()),
        divergences=divergences,
    )
    return Diagnosis(convergence, error, r_hat, effective)


def _probability_error(inclusion: Array, above: Array, present: Array) -> Array:
    """The error of inclusion × above / present, by the delta method."""
    share = _ratio(above.mean(axis=0), present.mean(axis=0), 1)
    weight = _ratio(inclusion.mean(axis=0), present.mean(axis=0), 0)
    return standard_error(share * inclusion + weight * (above - share * present))


def standard_error(means: Array) -> Array:
    """Of the mean of independent chains' or batches' means; zero for a single one."""
    return means.std(axis=0) / np.sqrt(max(1, len(means) - 1))


def _ratio(top: Array, bottom: Array, otherwise: float) -> Array:
    return np.divide(top, bottom, out=np.full(top.shape, float(otherwise)), where=bottom > 0)
