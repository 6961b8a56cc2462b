"""Each condition's means and scatter, weighted by what its replicates can really tell.

Conditions are compared only within a block: one batch and one population and, where every
condition has a different single donor, one donor. A condition within a block is an environment.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.donors.replicates import Pool, donor_of, grouped
from edgewise.stats.pairs import all_pairs, fisher_z, partial_correlations, precision_of
from edgewise.study.prepared import Sample

# Two tubes of the same cells never agree exactly, however many cells they hold. These are the
# least variation assumed: of a mean, in standard deviations, and of a partial correlation.
LEAST_MEAN_VARIATION = 0.1
LEAST_SCATTER_VARIATION = 0.02
UNSTEADY_MARKER = 0.75
"""Variation is measured at this quantile of the markers."""


@dataclass(frozen=True)
class Moments:
    """By environment, in units of each marker's standard deviation within samples."""

    scatter: Array
    degrees_of_freedom: Array
    mean: Array
    """From the middle of its block."""
    mean_weight: Array
    """The number of independent cells that the mean is worth."""


@dataclass(frozen=True)
class Environments:
    """A row is one donor in one environment."""

    conditions: tuple[str | None, ...]
    block: Array
    """(environments,)"""
    members: tuple[tuple[Sample, ...], ...]
    """By row."""
    environment: Array
    donor: Array
    terms: Array
    """(rows, terms): the environments, then the offsets of donors who link them."""
    scale: Array
    covariance: Array
    mean: Array
    degrees_of_freedom: Array
    mean_weight: Array

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        samples = [sample for sample in samples if sample.degrees_of_freedom > 0]
        keys, members = [], []
        for block, own in enumerate(_blocks(samples)):
            for key, row in grouped(own, lambda s: (s.condition, donor_of(s))).items():
                keys.append((block, *key))
                members.append(tuple(row))
        names = list(dict.fromkeys(key[:2] for key in keys))
        environment = np.array([names.index(key[:2]) for key in keys])
        blocks = np.array([block for block, _ in names])
        donor = np.unique([key[2] for key in keys], return_inverse=True)[1]
        pools = [Pool.of(row) for row in members]
        scale = np.sqrt(np.diagonal(Pool.of(samples).covariance))
        covariance = np.array([pool.covariance for pool in pools]) / np.outer(scale, scale)
        mean = np.array([pool.mean for pool in pools]) / scale
        degrees_of_freedom = np.array([pool.degrees_of_freedom for pool in pools])
        terms, informs = _terms(environment, donor, blocks[environment])
        of_scatter, of_mean = _variation(covariance, mean, degrees_of_freedom, terms, len(names))
        return cls(
            conditions=tuple(condition for _, condition in names),
            block=blocks,
            members=tuple(members),
            environment=environment,
            donor=donor,
            terms=terms,
            scale=scale,
            covariance=covariance,
            mean=mean,
            degrees_of_freedom=1 / (1 / degrees_of_freedom + of_scatter),
            mean_weight=informs / (1 / (degrees_of_freedom + 1) + of_mean),
        )

    @property
    def replicated(self) -> bool:
        return len(self.environment) > len(self.block)

    @property
    def cells(self) -> Array:
        """(environments,) degrees of freedom, before the replicates limit them."""
        return np.bincount(
            self.environment, [sum(s.degrees_of_freedom for s in row) for row in self.members]
        )

    def moments(self, weights: Array | None = None) -> Moments:
        """`weights`, by row, shift the balance between donors but not the totals."""
        weights = np.ones(len(self.donor)) if weights is None else weights
        inside = self.terms[:, : len(self.block)].T
        degrees_of_freedom = inside @ self.degrees_of_freedom
        shares = inside * (self.degrees_of_freedom * weights)
        shares *= (degrees_of_freedom / shares.sum(axis=1))[:, None]
        root = np.sqrt(weights * (self.mean_weight + 1e-3))[:, None]
        mean = np.linalg.lstsq(self.terms * root, self.mean * root)[0][: len(inside)]
        for block in np.unique(self.block):
            mean[self.block == block] -= mean[self.block == block].mean(axis=0)
        scatter = np.tensordot(shares, self.covariance, 1)
        return Moments(scatter, degrees_of_freedom, mean, inside @ self.mean_weight)


def _blocks(samples: Sequence[Sample]) -> list[list[Sample]]:
    blocks: list[list[Sample]] = []
    for own in grouped(samples, lambda sample: (sample.batch, sample.population)).values():
        visits = {(sample.condition, sample.donor) for sample in own}
        unreplicated = max(Counter(condition for condition, _ in visits).values()) == 1
        blocks += grouped(own, lambda sample: sample.donor).values() if unreplicated else [own]
    return blocks


def _terms(environment: Array, donor: Array, block: Array) -> tuple[Array, Array]:
    """The design for the means, and whether each row says anything about its condition's mean."""
    inside = environment[:, None] == np.unique(environment)
    terms, informs = [inside], np.ones(len(donor), bool)
    for rows in block == np.unique(block)[:, None]:
        offsets = rows[:, None] & (donor[:, None] == np.unique(donor[rows]))
        conditions = inside[:, inside[rows].any(axis=0)]
        both = np.column_stack([conditions, offsets])[rows].astype(float)
        # Only where donors link all of a block's conditions can their offsets be taken out.
        if conditions.shape[1] > 1 and np.linalg.matrix_rank(both) == both.shape[1] - 1 < len(both):
            terms.append(offsets[:, 1:])
            informs[rows] = (offsets @ offsets.sum(axis=0))[rows] > 1
    return np.column_stack(terms).astype(float), informs


def _variation(
    covariance: Array, mean: Array, degrees_of_freedom: Array, terms: Array, environments: int
) -> tuple[float, float]:
    """The variance between replicates, beyond sampling error, of scatters and of means."""
    markers = mean.shape[1]
    pooled = np.tensordot(degrees_of_freedom / degrees_of_freedom.sum(), covariance, 1)
    own = (degrees_of_freedom / (degrees_of_freedom + markers))[:, None, None]
    steadied = own * covariance + (1 - own) * pooled
    precision, together = precision_of(steadied), precision_of(pooled)
    log_variances = np.log(np.diagonal(steadied, 0, 1, 2))
    log_residuals = log_variances - np.log(np.diagonal(precision, 0, 1, 2))
    strengths = fisher_z(partial_correlations(precision, all_pairs(markers)))

    def excess(values: Array, design: Array) -> float:
        spare = len(design) - design.shape[1]
        if not spare:
            return 0.0
        weight = 1 / (1 / degrees_of_freedom + LEAST_MEAN_VARIATION**2)
        root = np.sqrt(weight)[:, None]
        residuals = (
            values * root - (design * root) @ np.linalg.lstsq(design * root, values * root)[0]
        )
        variances = (residuals**2).sum(axis=0) / spare / weight.mean()
        return float(
            np.quantile(variances, UNSTEADY_MARKER)
            - np.average(1 / degrees_of_freedom, None, weight)
        )

    of_scatter = max(
        LEAST_SCATTER_VARIATION**2,
        excess(strengths, terms[:, :environments]),
        excess(log_variances / np.sqrt(2), terms),
        excess(log_residuals / np.sqrt(2), terms),
    )
    unexplained = mean @ together / np.sqrt(np.diagonal(together))
    return of_scatter, max(LEAST_MEAN_VARIATION**2, excess(mean, terms), excess(unexplained, terms))
