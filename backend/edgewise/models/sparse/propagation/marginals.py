"""From the tilted mixtures to each pair's posterior of ρ, corrected for its rivals.

Propagation treats every other pair as normal. The correction (Cseke and Heskes 2011) gives a pair's
closest rivals their true mixtures back, one at a time. It is the leading term of the
approximation's error, so its size also says whether the approximation can be trusted.
"""

import math

import numpy as np
from scipy.special import ndtr

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sampling.summary import INTERVAL, Summary
from edgewise.models.sparse.moves import quick_exp
from edgewise.models.sparse.propagation.joint import Joint
from edgewise.models.sparse.propagation.tilting import Tilted
from edgewise.stats.posterior import LEVELS, ONLY_RULE, Posterior, kept_draws

EDGES = np.linspace(-5, 5, 48)
"""Of the bins of an edge's entry, in its standard deviations."""
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2
RIVALS = 8
FINE_LEVELS = (np.arange(400) + 0.5) / 400


def summarise_marginals(
    joint: Joint, tilted: Tilted, chains: int, seed: int
) -> tuple[Summary, Array]:
    """Also each pair's largest correction to a probability."""
    centre, variance = tilted.moments(slice(1, None))
    plain, corrected = _masses(joint, tilted, centre, np.sqrt(variance))
    correction = np.abs(np.cumsum(corrected - plain, axis=1))
    inclusion = corrected[:, 1:].sum(axis=1).clip(0, 1)
    bins = corrected[:, 1:] / inclusion[:, None]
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
    ranks = _joint_ranks(joint, chains * kept_draws(chains, pairs), np.random.default_rng(seed))
    draws = _quantiles(below, edges, inclusion, ranks).T.reshape(chains, -1, pairs)
    posterior = Posterior(np.ascontiguousarray(draws), inclusion, {ONLY_RULE: sizes})
    return Summary(posterior, strength, *bounds.T.astype(float, order="C")), correction.max(axis=1)


def _masses(joint: Joint, tilted: Tilted, centre: Array, width: Array) -> tuple[Array, Array]:
    """(pairs, 1 + bins) the probabilities of zero and of each bin, before and after correction."""
    weights, means, variances = (values[1:, :, None] for values in tilted)
    entries = centre[:, None] + width[:, None] * MIDDLES
    density = weights / np.sqrt(variances) * np.exp(-((entries - means) ** 2) / (2 * variances))
    density = density.sum(axis=0)
    density *= weights.sum(axis=0) / density.sum(axis=1, keepdims=True)
    plain = np.column_stack([tilted.weights[0], density])

    mean, deviation = joint.mean[: len(centre)], np.sqrt(joint.variance()[: len(centre)])
    standard = Tilted(
        tilted.weights, (tilted.means - mean) / deviation, tilted.variances / deviation**2
    )
    scores = (np.pad(entries, [(0, 0), (1, 0)]) - mean[:, None]) / deviation[:, None]
    corrected = plain * _rivals_factors(joint.covariance, deviation, standard, scores)
    return plain / plain.sum(axis=1, keepdims=True), corrected / corrected.sum(1, keepdims=True)


@kernel
def _rivals_factors(lower: Array, deviation: Array, standard: Tilted, scores: Array) -> Array:
    """At each pair's standard `scores`, the mean of its rivals' mixtures over their normals."""
    pairs, (weights, means, variances) = len(deviation), standard
    # Rivals rank by squared correlation, but a mixture without a spike is as good as normal.
    oddness = (np.sqrt(weights[0]) + 0.1) / deviation**2
    rivals, closeness = np.zeros((pairs, RIVALS), np.int64), np.zeros((pairs, RIVALS))
    for row in range(pairs):
        for column in range(row):
            square = lower[row, column] ** 2
            for one, two in ((row, column), (column, row)):
                close, place = square * oddness[two], RIVALS - 1
                if close > closeness[one, place]:
                    while place and close > closeness[one, place - 1]:
                        closeness[one, place] = closeness[one, place - 1]
                        rivals[one, place] = rivals[one, place - 1]
                        place -= 1
                    closeness[one, place], rivals[one, place] = close, two
    factors, mixed = np.ones(scores.shape), np.empty(scores.shape[1])
    for pair in range(pairs):
        own = scores[pair]
        for rival in rivals[pair][closeness[pair] > 0]:
            link = lower[max(pair, rival), min(pair, rival)] / (deviation[pair] * deviation[rival])
            mixed[:] = 0
            for part in range(len(weights)):
                sureness = 1 / (1 + link**2 * (variances[part, rival] - 1))
                height, at = weights[part, rival] * math.sqrt(sureness), link * means[part, rival]
                for k in range(len(own)):
                    mixed[k] += height * quick_exp(
                        (own[k] ** 2 - (own[k] - at) ** 2 * sureness) / 2
                    )
            for k in range(len(own)):
                factors[pair, k] *= mixed[k]
    return factors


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
