"""Markers with the others held fixed, straight from the cells and with no prior."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.models.donors.replicates import (
    FEWEST_DEGREES_OF_FREEDOM,
    Pool,
    grouped,
    origin_of,
    own_strengths,
)
from edgewise.results.network import Network, is_wide
from edgewise.stats.pairs import RIDGE, all_pairs, partial_correlations, precision_of
from edgewise.study.prepared import Cells, Prepared, Sample

EXPLAINERS = 4
SMALLEST_GAIN = 0.02

NEIGHBOURS = 8


@dataclass(frozen=True, eq=False)
class Given:
    """A set of markers, each to be seen given the rest. Arrays follow the order of `columns`."""

    columns: list[int]
    scatter: Array
    correlation: Array
    samples: tuple[Sample, ...]
    cells: Cells
    complete: bool
    """Whether the set is every marker, not just the neighbours."""
    averaged: bool
    """Whether samples were combined by their mean partial correlation, not by summing scatter."""

    @cached_property
    def precision(self) -> Array:
        return precision_of(self.correlation)

    def measured(self, places: list[int]) -> Array:
        """(cells, places) on their own scale, with every sample moved to the common mean.

        Differences between samples would give a slope that the network never saw.
        """
        return self._aligned[places].T

    @cached_property
    def _aligned(self) -> Array:
        means = np.array([sample.mean[self.columns] for sample in self.samples])
        shifts = means - np.average(means, axis=0, weights=[each.count for each in self.samples])
        aligned = self.cells.values[:, self.columns] - shifts[self.cells.sample]
        return np.ascontiguousarray(aligned.T, dtype=np.float32)

    def residuals(self, places: list[int]) -> Array:
        """(cells, places) what is left of these markers once the rest are regressed out."""
        block = self.precision[np.ix_(places, places)]
        return (np.linalg.inv(block).astype(np.float32) @ self._projected[places]).T

    @cached_property
    def _projected(self) -> Array:
        scale = np.sqrt(
            np.diag(self.scatter) / sum(sample.degrees_of_freedom for sample in self.samples)
        )
        standard = self.cells.centred[:, self.columns] / scale
        if self.averaged:
            # Or else the samples with the widest spread would set the slope.
            freedom = np.array([[sample.degrees_of_freedom] for sample in self.samples])
            squares = np.array([np.diag(sample.scatter)[self.columns] for sample in self.samples])
            spreads = np.sqrt(squares.clip(min=0) / freedom.clip(min=1)) / scale
            usable = (freedom >= FEWEST_DEGREES_OF_FREEDOM) & (spreads > 1e-6)
            standard /= np.where(usable, spreads, 1)[self.cells.sample]
        return (self.precision @ standard.T).astype(np.float32)

    def pair_index(self, markers: list[int]) -> int:
        """Where two markers are in the (pairs,) arrays below."""
        a, b = sorted(map(self.columns.index, markers))
        return int(((self._pairs[:, 0] == a) & (self._pairs[:, 1] == b)).argmax())

    @cached_property
    def partial(self) -> Array:
        return partial_correlations(self.precision, self._pairs)

    @cached_property
    def pools(self) -> list[tuple[str, Pool]]:
        """The tubes with enough cells for correlations of their own, by name."""
        block = np.ix_(self.columns, self.columns)
        filled = (one for one in self.samples if one.scatter.size and one.degrees_of_freedom > 0)
        pools = [(name, Pool.of(own)) for name, own in grouped(filled, origin_of).items()]
        pools = [
            (name, replace(pool, covariance=pool.covariance[block], mean=pool.mean[self.columns]))
            for name, pool in pools
        ]
        return [(name, pool) for name, pool in pools if pool.usable]

    @cached_property
    def in_each_sample(self) -> tuple[Array, Array]:
        """(pools, pairs) Fisher's z, and its (pools,) variance."""
        return own_strengths([pool for _, pool in self.pools], self._pairs)

    @cached_property
    def without_each_sample(self) -> Array:
        """(pools, pairs) partial correlations."""
        if self.averaged:
            own = np.tanh(self.in_each_sample[0])
            degrees_of_freedom = np.array([pool.degrees_of_freedom for _, pool in self.pools])
            pull = (own - np.average(own, axis=0, weights=degrees_of_freedom)) * degrees_of_freedom[
                :, None
            ]
            return (
                self.partial - pull / (degrees_of_freedom.sum() - degrees_of_freedom[:, None])
            ).clip(-1, 1)
        others = self.scatter - np.array(
            [pool.covariance * pool.degrees_of_freedom for _, pool in self.pools]
        )
        return partial_correlations(precision_of(others), self._pairs)

    @cached_property
    def _pairs(self) -> Array:
        return all_pairs(len(self.columns))


_complete: WeakKeyDictionary[Prepared, Given] = WeakKeyDictionary()
_scores: WeakKeyDictionary[Network, Array] = WeakKeyDictionary()


def given_others(network: Network, markers: list[int]) -> Given:
    """All other markers where the cells allow it, or else these markers' strongest neighbours."""
    prepared, width = network.prepared, len(network.markers)
    if not is_wide(network) and prepared.degrees_of_freedom >= 2 * width:
        if prepared not in _complete:
            _complete[prepared] = _given(prepared, list(range(width)))
        return _complete[prepared]
    pairs = network.estimate.pairs
    rows = np.flatnonzero(np.isin(pairs[:, 0], markers) | np.isin(pairs[:, 1], markers))
    if network not in _scores:
        _scores[network] = network.table().score
    best = np.argsort(-_scores[network][rows], kind="stable")[: 4 * NEIGHBOURS]
    ranked = pairs[rows[best]].ravel().tolist()
    room = len(markers) + min(NEIGHBOURS, int(prepared.degrees_of_freedom // 4))
    return _given(prepared, list(dict.fromkeys([*markers, *ranked]))[:room])


def _given(prepared: Prepared, columns: list[int]) -> Given:
    scatter, correlation = prepared.scatter(columns), prepared.correlation(columns)
    complete = len(columns) == len(prepared.markers)
    averaged = prepared.robust
    return Given(
        columns, scatter, correlation, prepared.samples, prepared.cells, complete, averaged
    )


def marker_index(network: Network, name: str) -> int:
    if name not in network.markers:
        raise InputError(f'This network has no marker "{name}".')
    return network.markers.index(name)


def sample_partial_correlation(network: Network, genes: list[int]) -> float | None:
    correlation = network.prepared.correlation(genes)
    if np.linalg.matrix_rank(correlation) < len(genes):
        return None
    return float(partial_correlations(np.linalg.inv(correlation), np.array([[0, 1]]))[0])


def explain_away(correlation: Array, a: int, b: int) -> Iterator[tuple[int, float]]:
    """The markers that, held fixed one after another, most shrink the correlation of a and b."""
    left, current = correlation + RIDGE * np.eye(len(correlation)), correlation[a, b]
    free = [place for place in range(len(left)) if place not in (a, b)]
    for _ in range(min(EXPLAINERS, len(free))):
        with_a, with_b, spread = left[a, free], left[b, free], np.diag(left)[free]
        after = (left[a, b] - with_a * with_b / spread) / np.sqrt(
            (left[a, a] - with_a**2 / spread) * (left[b, b] - with_b**2 / spread)
        )
        best = int(np.abs(after).argmin())
        if abs(current) - abs(after[best]) < SMALLEST_GAIN:
            return
        place, current = free.pop(best), float(after[best])
        left = left - np.outer(left[place], left[place]) / left[place, place]
        yield place, current


def pair_indices(network: Network, source: str, target: str) -> list[int]:
    if source == target:
        raise InputError("Choose two different markers.")
    return [marker_index(network, source), marker_index(network, target)]
