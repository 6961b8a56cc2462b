"""From each pair's binned entry of Ω to its posterior of ρ, and to joint draws."""

import numpy as np
from scipy.special import ndtr

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sampling.summary import Summary
from edgewise.models.sparse.propagation.correcting import EDGES
from edgewise.models.sparse.propagation.joint import Joint
from edgewise.models.sparse.propagation.tilting import Tilted
from edgewise.stats.posterior import INTERVAL, LEVELS, ONLY_RULE, Posterior, kept_draws

FINE_LEVELS = (np.arange(400) + 0.5) / 400


def summarise_marginals(
    joint: Joint, tilted: Tilted, masses: Array, chains: int, random: np.random.Generator
) -> Summary:
    centre, variance = tilted.moments(slice(1, None))
    inclusion = masses[:, 1:].sum(axis=1).clip(1e-300, 1)
    bins = masses[:, 1:] / inclusion[:, None]
    middle, width = _fisher_scale(joint, centre, variance)
    # The entry rises as ρ falls.
    bins, edges = bins[:, ::-1], np.tanh(middle[:, None] + width[:, None] * EDGES)
    below = np.cumsum(np.pad(bins, [(0, 0), (1, 0)]), axis=1)
    strength = inclusion * (bins * (edges[:, 1:] + edges[:, :-1]) / 2).sum(axis=1)

    pairs = len(inclusion)
    fine = _quantiles(below, edges, np.ones(pairs), np.tile(FINE_LEVELS, (pairs, 1)))
    fine = np.sort(np.abs(fine), axis=1)
    after = np.rint(LEVELS * len(FINE_LEVELS)).astype(int)
    sizes = (fine[:, (after - 1).clip(0)] + fine[:, after.clip(None, len(FINE_LEVELS) - 1)]) / 2
    bounds = _quantiles(below, edges, inclusion, np.tile(INTERVAL, (pairs, 1)))
    ranks = _joint_ranks(joint, chains * kept_draws(chains, pairs), random)
    draws = _quantiles(below, edges, inclusion, ranks).T.reshape(chains, -1, pairs)
    posterior = Posterior(np.ascontiguousarray(draws), inclusion, {ONLY_RULE: sizes})
    return Summary(posterior, strength, *bounds.T.astype(float, order="C"))


def _fisher_scale(joint: Joint, centre: Array, variance: Array) -> tuple[Array, Array]:
    """The mean and deviation of atanh ρ where the entry has this mean and variance."""
    own, (first, second) = np.arange(len(centre)), len(centre) + joint.pairs.T
    lower, mean, spread = joint.covariance, joint.mean, joint.variance()
    # With u the log of √(Ω_jj Ω_kk): its regression on the entry, and what that leaves.
    together = (lower[first, own] / mean[first] + lower[second, own] / mean[second]) / 2
    left = spread[first] / mean[first] ** 2 + spread[second] / mean[second] ** 2
    left = left / 4 + lower[second, first] / (2 * mean[first] * mean[second])
    slope = together / spread[own]
    size = np.sqrt(mean[first] * mean[second]) * (1 + slope * (centre - mean[own]))
    strength = -centre / size
    square = variance * (1 / size + strength * slope) ** 2
    square += strength**2 * (left - slope * together)
    return np.arctanh(strength), np.sqrt(square) / (1 - strength**2)


def _joint_ranks(joint: Joint, draws: int, random: np.random.Generator) -> Array:
    """(pairs, draws) uniform numbers that depend on each other as the pairs' ρ do."""
    noise, pairs = joint.draw_noise(draws, random), len(joint.pairs)
    relative = noise[pairs:] / (2 * joint.mean[pairs:, None]).astype(np.float32)
    falls = relative[joint.pairs[:, 0]] + relative[joint.pairs[:, 1]]
    rises = falls * joint.mean[:pairs, None].astype(np.float32) - noise[:pairs]
    return ndtr(rises / rises.std(axis=1, keepdims=True), dtype=float)


@kernel
def _quantiles(below: Array, edges: Array, inclusion: Array, levels: Array) -> Array:
    """Of each pair's bins mixed with its zeros. `below` is the bins' share under each edge."""
    values = np.zeros(levels.shape, np.float32)
    for pair in range(len(levels)):
        shares, ends = below[pair], edges[pair]
        negative = np.interp(0.0, ends, shares)
        for k in range(levels.shape[1]):
            level = levels[pair, k] / inclusion[pair]
            if level > negative:
                level = 1 - (1 - levels[pair, k]) / inclusion[pair]
                if level <= negative:
                    continue
            last = 0
            for share in shares[:-1]:
                last += share < level
            last = max(last, 1)
            within = (level - shares[last - 1]) / max(shares[last] - shares[last - 1], 1e-12)
            values[pair, k] = ends[last - 1] + min(within, 1.0) * (ends[last] - ends[last - 1])
    return values
