"""What counts as a replicate, and each replicate's own partial correlations."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.copula.pooling import pooled_correlation
from edgewise.stats.linear import correlation_of
from edgewise.stats.pairs import fisher_z, partial_correlations, precision_of
from edgewise.study.prepared import ExpressionMatrix, Prepared, Sample

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

FEWEST_DEGREES_OF_FREEDOM = 5


def origin_of(sample: Sample) -> str:
    return sample.origin or sample.name


def donor_of(sample: Sample) -> str:
    """A sample without a donor is taken to come from a donor of its own."""
    return sample.donor or sample.specimen or origin_of(sample)


def treatment_of(sample: Sample) -> tuple[str | None, ...]:
    return sample.condition, *sample.design.values()


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


@dataclass(frozen=True)
class Pool:
    """Samples taken together, each still centred on its own mean."""

    covariance: Array
    degrees_of_freedom: float
    mean: Array
    count: int

    @classmethod
    def of(cls, samples: Sequence[Sample], shares: Array | None = None) -> Self:
        """By default each sample counts in proportion to its cells."""
        if len(samples) == 1:
            (one,) = samples
            own = float(one.degrees_of_freedom)
            return cls(one.scatter / own, own, one.mean, one.count)
        degrees_of_freedom = np.array([sample.degrees_of_freedom for sample in samples])
        weights = (
            degrees_of_freedom / degrees_of_freedom.sum()
            if shares is None
            else shares / shares.sum()
        )
        return cls(
            covariance=_covariance(samples, weights * degrees_of_freedom.sum()),
            degrees_of_freedom=float(1 / (weights**2 / degrees_of_freedom).sum()),
            mean=weights @ np.array([sample.mean for sample in samples]),
            count=sum(sample.count for sample in samples),
        )

    @property
    def flat_markers(self) -> Array:
        """Indices of the markers that do not vary."""
        variances = np.diagonal(self.covariance)
        return np.flatnonzero(variances <= 1e-20 * (1 + self.mean**2))

    @property
    def usable(self) -> bool:
        return self.degrees_of_freedom >= FEWEST_DEGREES_OF_FREEDOM and not len(self.flat_markers)


def _covariance(samples: Sequence[Sample], counts: Array) -> Array:
    """Unlike samples differ in spread, so a plain sum would link markers that none of them does."""
    labels = [(*treatment_of(sample), sample.population, sample.batch) for sample in samples]
    alike = np.array([[label == kind for label in labels] for kind in dict.fromkeys(labels)])
    scatters = np.tensordot(
        alike * counts, [each.scatter / each.degrees_of_freedom for each in samples], 1
    )
    covariance = scatters.sum(axis=0) / counts.sum()
    if len(scatters) == 1:
        return covariance
    spread = np.sqrt(np.diagonal(covariance))
    return pooled_correlation(scatters, alike @ counts) * np.outer(spread, spread)


def fewest_to_regress(markers: int) -> int:
    """The degrees of freedom in which a marker can be regressed on all the others."""
    return markers + max(10, markers // 2)


def donor_pools(prepared: Prepared) -> dict[tuple[str, str | None], Pool]:
    """Each donor's cells in each batch, over all conditions. Empty without replicates.

    Unnamed donors are told apart by their samples, if some condition has several. With one
    sample a condition, what differs between samples is the treatment.
    """
    samples = [sample for sample in prepared.samples if sample.degrees_of_freedom > 0]
    conditions = grouped(samples, lambda sample: sample.condition).values()
    repeated = any(len(set(map(donor_of, own))) > 1 for own in conditions)
    if isinstance(prepared, ExpressionMatrix) or not (
        repeated or any(sample.donor for sample in samples)
    ):
        return {}
    visits = grouped(samples, lambda sample: (donor_of(sample), sample.batch))
    pools = {visit: Pool.of(own) for visit, own in visits.items()}
    return {visit: pool for visit, pool in pools.items() if pool.usable}


def numbered(labels: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels])


def own_strengths(pools: Sequence[Pool], pairs: Array) -> tuple[Array, Array]:
    """Fisher's z of each pool's partial correlations, (pools, pairs), and its (pools,) variance.

    A pool too small to regress on every other marker borrows the slopes of all pools together.
    """
    covariances = np.array([pool.covariance for pool in pools])
    degrees_of_freedom = np.array([pool.degrees_of_freedom for pool in pools])
    markers = covariances.shape[-1]
    small = degrees_of_freedom < fewest_to_regress(markers)
    strengths = np.empty((len(pools), len(pairs)))
    strengths[~small] = partial_correlations(precision_of(covariances[~small]), pairs)
    if small.any():
        together = np.tensordot(degrees_of_freedom, covariances, 1)
        strengths[small] = _residual_correlations(covariances[small], together, pairs)
    borrowed = (markers - 2) * degrees_of_freedom / degrees_of_freedom.sum()
    left = np.maximum(degrees_of_freedom - 2 - np.where(small, borrowed, markers - 2), 1)
    # Fisher's z overshoots by ρ/2n, which would pass for a change where cell counts differ.
    return fisher_z(strengths) - strengths / (2 * (left[:, None] + 2)), 1 / left


def _residual_correlations(covariances: Array, together: Array, pairs: Array) -> Array:
    precision = precision_of(together)
    loadings = precision / np.sqrt(np.diagonal(together))
    moments = loadings @ covariances @ loadings.T
    block = (pairs[:, :, None], pairs[:, None, :])
    inverse = np.linalg.inv(precision[block])
    return correlation_of(inverse @ moments[:, *block] @ inverse)[..., 0, 1]
