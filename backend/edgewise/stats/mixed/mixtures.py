"""Summaries of normal mixtures, and the prior that allows for looking at every pair.

Most pairs have no effect. So an effect is exactly zero, or normal with one of a few scales, and
the share of each kind is learned from the other pairs (after Stephens 2017, "False discovery
rates: a new deal"). One pair that stands out among a hundred must then stand out further.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from edgewise.core.arrays import Array
from edgewise.stats.posterior import LEVELS, ONLY_RULE, Posterior

SCALES = np.array([0.025, 0.05, 0.1, 0.2, 0.4, 0.8])
PRIOR_COUNT = 2.0
"""Before the data, zero and each scale count as this many pairs (a Dirichlet prior)."""
UNCHANGED_COUNT = 30.0
"""Zero's count among changes. Few donors cannot tell it from the least scale, so this decides."""
BORROWED = 0.5
"""How much a family's prior takes from the average other family, beside its own pairs."""

# Points of a Fibonacci lattice cover a mixture evenly, so that no result depends on a seed.
POINTS, STRIDE = 987, 610
LATTICE = ndtri((np.arange(POINTS) * STRIDE % POINTS + 0.5) / POINTS)
EDGES_AT_ONCE = 500


@dataclass(frozen=True)
class Mixture:
    """A mixture of normals for each edge. Arrays are (edges, components)."""

    weights: Array
    means: Array
    variances: Array

    @property
    def mean(self) -> Array:
        return (self.weights * self.means).sum(axis=1)

    def beyond(self, size: float) -> Array:
        """(edges,) the probability of an absolute value above `size`."""
        tails = (ndtr((side * self.means - size) / np.sqrt(self.variances)) for side in (1, -1))
        return (self.weights * sum(tails)).sum(axis=1)

    def points(self) -> Array:
        """(edges, POINTS) evenly spread values, in rising order."""
        points = np.empty((len(self.weights), POINTS), np.float32)
        for start in range(0, len(points), EDGES_AT_ONCE):
            edges = slice(start, start + EDGES_AT_ONCE)
            total = np.cumsum(self.weights[edges], axis=1)
            ends = np.rint(total * (POINTS / total[:, -1:])).astype(np.intp)
            counts = np.diff(ends, prepend=0).ravel()
            means, variances = (
                np.repeat(values[edges].ravel(), counts).reshape(-1, POINTS)
                for values in (self.means, self.variances)
            )
            points[edges] = means + np.sqrt(variances) * LATTICE
        points.sort()
        return points

    def by_scale(self) -> Array:
        """(edges, zero and the scales, components) the likelihood of each."""
        total = self.variances[:, None] + np.append(0, SCALES**2)[:, None]
        exponent = self.means[:, None] ** 2 / (-2 * total)
        return self.weights[:, None] * np.exp(exponent) / np.sqrt(total) + 1e-300

    def shrink(self, prior: Array | None = None) -> tuple[Array, Self]:
        """From a flat prior to the learned one: P(not zero), and the mixture given that."""
        prior_variances = np.append(0, SCALES**2)[:, None]
        total = self.variances[:, None] + prior_variances
        joint = self.by_scale()
        likelihood = joint.sum(axis=2)
        if prior is None:
            (prior,) = _shares([likelihood], PRIOR_COUNT)
        kinds = prior * likelihood
        included = kinds[:, 1:].sum(axis=1)
        kept = prior_variances[1:] / total[:, 1:]
        parts = (
            joint[:, 1:] * (prior[:, 1:] / included[:, None])[..., None],
            kept * self.means[:, None],
            kept * self.variances[:, None],
        )
        given = type(self)(*(part.reshape(len(part), -1) for part in parts))
        return included / kinds.sum(axis=1), given


def shrink_changes(
    families: Sequence[Mixture], zero_count: float = UNCHANGED_COUNT
) -> Iterator[tuple[Array, Mixture]]:
    """`shrink` for each of several families of changes, such as one for each population."""
    priors = _shares([family.by_scale().sum(axis=2) for family in families], zero_count)
    return (family.shrink(prior) for family, prior in zip(families, priors, strict=True))


def quantiles(points: Array, levels: ArrayLike) -> Array:
    """(..., levels) from (..., POINTS) in rising order."""
    return points[..., np.minimum(np.multiply(levels, POINTS).astype(int), POINTS - 1)]


def with_zeros(points: Array, inclusion: Array) -> Array:
    """(edges, POINTS) in rising order, of which only the share `inclusion` is not zero."""
    stretch = (1 / np.maximum(inclusion, 1e-4)).astype(np.float32)[:, None]
    positions = ((np.arange(POINTS, dtype=np.float32) + 0.5) * stretch).astype(np.int32)
    kept = np.take_along_axis(points, np.minimum(positions, POINTS - 1), axis=1)
    return np.sort(np.where(positions < POINTS, kept, 0))


def largest_share(points: Array, share: Array) -> Array:
    """(edges, POINTS) in rising order, spread over the `share` of each edge's largest sizes."""
    cut = np.flatnonzero(share < 1)
    levels = 1 - share[cut, None] * (np.arange(POINTS) + 0.5) / POINTS
    positions = np.minimum((levels * POINTS).astype(int), POINTS - 1)
    order = np.take_along_axis(np.argsort(np.abs(points[cut])), positions, axis=1)
    kept = points.copy()
    kept[cut] = np.sort(points[cut[:, None], order])
    return kept


def sizes_of(points: Array) -> Array:
    """(edges, LEVELS) quantiles of the absolute value, as a Posterior holds them."""
    return quantiles(np.sort(np.abs(points)), LEVELS)


def beyond(inclusion: Array, sizes: Array, deltas: Iterable[float]) -> Array:
    """(deltas, edges) the probability that the size exceeds each δ."""
    posterior = Posterior(np.empty((0, 0, len(sizes))), inclusion, {ONLY_RULE: sizes})
    return np.array([posterior.probability(delta) for delta in deltas])


def _shares(families: list[Array], zero_count: float) -> list[Array]:
    """(edges, kinds) each edge's prior: the counts, plus what the other edges seem to be.

    The families divide the scales' counts, so that more of them give chance no more openings.
    """
    likelihood, sizes = np.vstack(families), [len(family) for family in families]
    starts = np.cumsum([0, *sizes[:-1]])
    counts = np.append(zero_count, np.full(len(SCALES), PRIOR_COUNT / len(families)))
    prior = np.broadcast_to(counts, likelihood.shape)
    for _ in range(200):
        belief = prior * likelihood
        belief /= belief.sum(axis=1, keepdims=True)
        own = np.add.reduceat(belief, starts)
        others = BORROWED * (own.sum(axis=0) - own) / max(1, len(families) - 1)
        previous, prior = prior, counts + np.repeat(own + others, sizes, axis=0) - belief
        if np.abs(prior / previous - 1).max() < 1e-3:
            break
    return np.split(prior, starts[1:])
