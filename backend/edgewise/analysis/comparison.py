"""Beyond a comparison's edges: each group, replicate and batch on its own, and pooling."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import ndtr

from edgewise.core.arrays import Array
from edgewise.models.compare import CompareOptions, contrasts_of
from edgewise.models.compare.changes import answer, link_sizes
from edgewise.models.compare.populations import has_spread
from edgewise.models.donors.replicates import Pool, donor_of, donor_pools, grouped, own_strengths
from edgewise.results.changes import EVERY_CELL, SMALLEST_SHIFT, Part, Shift
from edgewise.results.kinds import LinkPosterior
from edgewise.results.network import Network, difference_of
from edgewise.stats.mixed.hierarchy import Design, fit_hierarchy
from edgewise.stats.mixed.mixtures import Mixture, beyond, quantiles
from edgewise.stats.pairs import all_pairs, partial_correlations, precision_of
from edgewise.stats.posterior import DEFAULT_DELTA, INTERVAL
from edgewise.study.factors import value_of

DELTAS = [0.02, 0.05, DEFAULT_DELTA, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5]

Found = TypeVar("Found")


def _once_a_network(compute: Callable[[Network], Found]) -> Callable[[Network], Found]:
    """A report asks about every pair in turn."""
    known: WeakKeyDictionary[Network, Found] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(network: Network) -> Found:
        if network not in known:
            known[network] = compute(network)
        return known[network]

    return remembered


def pair_number(network: Network, ends: list[int]) -> int:
    """Its place among all pairs."""
    low, high = sorted(ends)
    return low * len(network.markers) - low * (low + 1) // 2 + high - low - 1


@_once_a_network
def scores_of(network: Network) -> Array:
    return network.table().score


@_once_a_network
def within_and_pooled(network: Network) -> Array:
    """(2, pairs) partial correlations within samples, and with all their cells thrown together."""
    samples = [sample for sample in network.samples if sample.degrees_of_freedom > 0]
    within = Pool.of(samples).covariance
    means, counts = [sample.mean for sample in samples], [sample.count for sample in samples]
    between = np.cov(means, rowvar=False, bias=True, fweights=counts)
    precisions = precision_of(np.array([within, within + between]))
    return partial_correlations(precisions, all_pairs(len(network.markers)))


def changed_on_cells(network: Network) -> int | None:
    """How many changes a z-test on cells calls (Benjamini-Hochberg, at the same rate)."""
    estimate, found = difference_of(network), []
    if any(len(each.levels) > 2 or each.groups for each in estimate.comparisons):
        return None
    for part in estimate.parts:
        weights = np.equal.outer([0, 1], [level for _, level, _ in part.rows]) / part.row_variance
        first, second = weights @ part.row_z / weights.sum(axis=1, keepdims=True)
        found.append(2 * ndtr(-np.abs(second - first) / np.sqrt(sum(1 / weights.sum(axis=1)))))
    p_values = np.sort(np.concatenate(found))
    ranks = np.arange(1, len(p_values) + 1)
    rate = network.options["false_discovery_rate"]
    return int(ranks[p_values <= rate * ranks / len(ranks)].max(initial=0))


def levels_in(network: Network) -> tuple[Shift, ...]:
    """Format 1 stored none, and showed those of the links' own model, over all populations."""
    estimate = difference_of(network)
    if estimate.levels:
        return estimate.levels
    options = CompareOptions(**network.options | {"by": estimate.factor})
    (contrast,) = contrasts_of(network.prepared.samples, options)
    pooled = [(row, Pool.of(row.samples)) for row in contrast.within(has_spread).rows]
    rows, pools = zip(*((row, pool) for row, pool in pooled if pool.usable), strict=True)
    scale = np.sqrt(np.mean([np.diagonal(pool.covariance) for pool in pools], axis=0))
    means = np.array([pool.mean for pool in pools]) / scale
    variance = np.array([1 / pool.degrees_of_freedom for pool in pools])
    found = answer(replace(contrast, rows=rows), means, variance)
    sides, shift = found.side_means(lambda values: scale[:, None] * values), found.shift
    interval = quantiles(shift.points(), INTERVAL)
    figures = np.column_stack([shift.mean, interval, shift.beyond(SMALLEST_SHIFT)])
    return tuple(
        Shift(0, EVERY_CELL, marker, tuple(own), *rest)
        for marker, own, rest in zip(
            network.markers, sides.T.tolist(), figures.tolist(), strict=True
        )
    )


def by_replicate(part: Part, pair: int) -> dict[tuple[str, int], dict[int, float]]:
    """By replicate and group, its strength at each level that it has, over its batches."""
    rows: dict[tuple[str, int], dict[int, list[int]]] = {}
    for row, (name, level, group) in enumerate(part.rows):
        rows.setdefault((name, group), {}).setdefault(level, []).append(row)
    values, weights = part.row_z[:, pair], 1 / part.row_variance
    return {
        key: {
            level: float(np.tanh(values[own] @ weights[own] / weights[own].sum()))
            for level, own in sorted(levels.items())
        }
        for key, levels in rows.items()
    }


@_once_a_network
def by_batch(network: Network) -> dict[str, tuple[Array, Array]]:
    """Each batch's donors' Fisher z, (donors, pairs), and their (donors,) sampling variance."""
    if not (isinstance(network.estimate, LinkPosterior) and network.estimate.donors):
        return {}
    if len({sample.batch for sample in network.samples}) < 2:
        return {}
    pools = donor_pools(network.prepared)
    batches = np.array([batch or "(none)" for _, batch in pools])
    values, variance = own_strengths(list(pools.values()), all_pairs(len(network.markers)))
    return {
        name: (values[batches == name], variance[batches == name])
        for name in dict.fromkeys(batches.tolist())
    }


def compared_side(network: Network, side: int) -> tuple[int, Array, Array]:
    """Of a comparison with one part: replicates, strengths and (DELTAS, pairs) probabilities."""
    estimate = difference_of(network)
    replicates = len({name for name, level, _ in estimate.parts[0].rows if level == side})
    curves = beyond(estimate.sides.inclusion[side], estimate.sides.sizes[side], DELTAS)
    return replicates, estimate.sides.strength[side], curves


def group_on_its_own(
    network: Network, column: str, name: str, pairs: Array
) -> tuple[int, Array, Array]:
    samples = [
        s
        for s in network.prepared.samples
        if value_of(s, column) == name and s.degrees_of_freedom > 0
    ]
    pools = [Pool.of(own) for own in grouped(samples, donor_of).values()]
    pools = [pool for pool in pools if pool.usable]
    if sum(pool.degrees_of_freedom for pool in pools) < len(network.markers) + 10:
        return 0, np.full(len(pairs), np.nan), np.zeros((len(DELTAS), len(pairs)))
    values, variance = own_strengths(pools, pairs)
    strength = (
        fit_hierarchy(Design.of_mean(variance), values).mixture([1])
        if len(pools) > 1
        else Mixture(np.ones_like(values.T), values.T, np.full_like(values.T, variance[0]))
    )
    return len(pools), np.tanh(strength.mean), beyond(*link_sizes(strength), DELTAS)
