"""Beyond a comparison's edges: each group and replicate, shifts in level, and pooling."""

from math import erfc

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.models.compare.changes import effects_on, link_sizes
from edgewise.models.compare.contrast import build_contrast
from edgewise.models.donors.replicates import Pool, donor_of, grouped, own_strengths
from edgewise.results.kinds import Difference, Factor
from edgewise.results.network import Network
from edgewise.stats.mixed.hierarchy import Design, fit_hierarchy
from edgewise.stats.mixed.mixtures import INTERVAL, Mixture, beyond, quantiles
from edgewise.stats.pairs import partial_correlations, precision_of
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.study.prepared import Sample

DELTAS = [0.02, 0.05, DEFAULT_DELTA, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5]


def difference_of(network: Network) -> Difference:
    if not isinstance(network.estimate, Difference):
        raise InputError("This fit is not a comparison. Compare two conditions first.")
    return network.estimate


def compared_samples(network: Network) -> list[list[Sample]]:
    difference = difference_of(network)
    factor, groups = difference.factor, difference.groups
    samples = [sample for sample in network.prepared.samples if sample.degrees_of_freedom > 0]
    return [[sample for sample in samples if getattr(sample, factor) == name] for name in groups]


def within_and_pooled(network: Network) -> Array:
    """(2, pairs) partial correlations within samples, and with all their cells thrown together."""
    first, second = compared_samples(network)
    within = Pool.of(first + second).covariance
    means = [sample.mean for sample in first + second]
    counts = [sample.count for sample in first + second]
    between = np.cov(means, rowvar=False, bias=True, fweights=counts)
    precisions = precision_of(np.array([within, within + between]))
    return partial_correlations(precisions, network.estimate.pairs)


def changed_on_cells(network: Network) -> int:
    """How many pairs a z-test on cells calls changed (Benjamini-Hochberg, at the same rate)."""
    pools = [Pool.of(samples) for samples in compared_samples(network)]
    values, _ = own_strengths(pools, network.estimate.pairs)
    variance = sum(1 / max(1, pool.count - len(network.markers) - 1) for pool in pools)
    p_values = np.sort([erfc(abs(gap) / np.sqrt(2 * variance)) for gap in values[1] - values[0]])
    ranks = np.arange(1, len(p_values) + 1)
    rate = network.options["false_discovery_rate"]
    return int(ranks[p_values <= rate * ranks / len(ranks)].max(initial=0))


def level_shifts(network: Network) -> Array:
    """(markers, 3) with their intervals: the comparison's own model, on the markers' means."""
    contrast = build_contrast(network.prepared, network.options["between"])
    pools = [row.pool for row in contrast.rows]
    scale = np.sqrt(np.mean([np.diagonal(pool.covariance) for pool in pools], axis=0))
    means = np.array([pool.mean for pool in pools]) / scale
    variance = np.array([1 / pool.degrees_of_freedom for pool in pools])
    effects = effects_on(contrast, means - means.mean(axis=0), variance, np.ones((2, len(scale))))
    shift = effects.mixture([0, 1])
    return np.column_stack([shift.mean, quantiles(shift.points(), INTERVAL)])


def by_replicate(network: Network, pair: int) -> dict[str, dict[int, float]]:
    """Each replicate's strength on each side that it has, over its batches."""
    estimate = difference_of(network)
    rows: dict[str, dict[int, list[int]]] = {}
    for row, (name, side) in enumerate(estimate.rows):
        rows.setdefault(name, {}).setdefault(side, []).append(row)
    values, weights = estimate.row_z[:, pair], 1 / estimate.row_variance
    return {
        name: {
            side: float(np.tanh(values[own] @ weights[own] / weights[own].sum()))
            for side, own in sides.items()
        }
        for name, sides in rows.items()
    }


def compared_group(network: Network, side: int) -> tuple[int, Array, Array]:
    """The replicates, the (pairs,) strengths and the (DELTAS, pairs) probabilities."""
    estimate = difference_of(network)
    replicates, sides = len({name for name, own in estimate.rows if own == side}), estimate.sides
    curves = beyond(sides.inclusion[side], sides.sizes[side], DELTAS)
    return replicates, sides.strength[side], curves


def group_on_its_own(
    network: Network, factor: Factor, name: str, pairs: Array
) -> tuple[int, Array, Array]:
    samples = [
        s
        for s in network.prepared.samples
        if getattr(s, factor) == name and s.degrees_of_freedom > 0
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
