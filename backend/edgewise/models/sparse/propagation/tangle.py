"""Samples the pairs that are too tangled for propagation, while the others keep their sites.

Where several pairs offer rival explanations, their joint posterior has separate modes. Each such
pair's site is replaced by one part of its true prior, and Gibbs sampling moves between the parts
with all values integrated out. A change of part is a rank-one update of a small covariance matrix.
"""

import math

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sparse.moves import quick_exp
from edgewise.models.sparse.propagation.joint import Joint
from edgewise.models.sparse.propagation.tilting import Tilted
from edgewise.stats.mcmc.diagnostics import standard_error

BATCHES = 16
SWEEPS = 40
"""A batch, in the first round."""
MOST_ROUNDS = 4
TARGET_ERROR = 0.008
RECORDS = 20
"""Of a batch's sweeps, so many go into the bins."""
SPIKE = 1e-4
"""Stands for zero: a variance, as a share of the cavity's."""


def sample_tangle(
    joint: Joint, tilted: Tilted, tangle: Array, entries: Array, random: np.random.Generator
) -> tuple[Array, Array]:
    """The tangled pairs' probabilities of zero and of each of their `entries`, and the errors."""
    cavity_mean, cavity_variance = (values[tangle] for values in joint.cavity())
    weights, means, variances = (values[:, tangle] for values in tilted)
    variances[0] = SPIKE * cavity_variance
    # Each part of the prior as a site: its tilted normal over the cavity.
    precision = 1 / variances - 1 / cavity_variance
    pull = means / variances - cavity_mean / cavity_variance
    with np.errstate(divide="ignore"):
        height = np.log(weights) - (np.log(variances) + means**2 / variances) / 2
    parts = np.ascontiguousarray(np.transpose([precision, pull, height]))

    lower = joint.covariance[np.ix_(tangle, tangle)].astype(float)
    covariance, mean = np.tril(lower) + np.tril(lower, -1).T, joint.mean[tangle]
    sites = np.column_stack(
        [1 / covariance.diagonal() - 1 / cavity_variance, mean / covariance.diagonal()]
    )
    sites[:, 1] -= cavity_mean / cavity_variance

    def batch(sweeps: int) -> Array:
        return _sweep(covariance, mean, sites, parts, entries, sweeps, random)

    batch(SWEEPS)
    batches: list[Array] = []
    for _ in range(MOST_ROUNDS):
        batches += [batch(SWEEPS) for _ in range(BATCHES)]
        error = standard_error(np.cumsum(batches, axis=2)).max(axis=1)
        if error.max() <= TARGET_ERROR:
            break
    masses = np.mean(batches, axis=0)
    # quick_exp never reaches zero, and a correction could blow its floor up.
    return masses * (masses > 1e-12), error


def warm_up_tangle() -> None:
    """No tiny table has a tangle, and its kernel takes seconds to compile."""
    empty, random = np.empty((0, 0)), np.random.default_rng(0)
    _sweep(empty, np.empty(0), empty, np.empty((0, 0, 0)), empty, SWEEPS, random)


@kernel
def _sweep(
    covariance: Array,
    mean: Array,
    sites: Array,
    parts: Array,
    entries: Array,
    sweeps: int,
    random: np.random.Generator,
) -> Array:
    """`sites` is (pairs, 2) precision and pull; `parts` (pairs, 4, 3) adds a log height."""
    pairs, bins = entries.shape
    masses, row = np.zeros((pairs, 1 + bins)), np.empty(pairs)
    chances, centres, sureness = np.empty(4), np.empty(4), np.empty(4)
    for step in range(sweeps):
        for k in range(pairs):
            precision = 1 / covariance[k, k] - sites[k, 0]
            pull = mean[k] / covariance[k, k] - sites[k, 1]
            most, total = -np.inf, 0.0
            for part in range(4):
                sureness[part] = precision + parts[k, part, 0]
                centres[part] = (pull + parts[k, part, 1]) / sureness[part]
                chances[part] = parts[k, part, 2] + centres[part] ** 2 * sureness[part] / 2
                most = max(most, chances[part])
            for part in range(4):
                chances[part] = quick_exp(chances[part] - most) / math.sqrt(sureness[part])
                total += chances[part]
            masses[k, 0] += chances[0] / total
            for part in range(1, 4):
                if step % (sweeps // RECORDS) == 0 and chances[part] > 1e-4 * total:
                    height, at = chances[part] / total * math.sqrt(sureness[part]), centres[part]
                    half, own, into = sureness[part] / 2, entries[k], masses[k, 1:]
                    for position in range(bins):
                        into[position] += height * quick_exp(-half * (own[position] - at) ** 2)

            pick, part = random.random() * total - chances[0], 0
            while pick > 0 and part < 3:
                part += 1
                pick -= chances[part]
            if parts[k, part, 0] == sites[k, 0] and parts[k, part, 1] == sites[k, 1]:
                continue
            sites[k, 0], sites[k, 1] = parts[k, part, 0], parts[k, part, 1]
            lost, moved = covariance[k, k] - 1 / sureness[part], centres[part] - mean[k]
            for other in range(pairs):
                row[other] = covariance[k, other] / covariance[k, k]
            for one in range(pairs):
                mean[one] += moved * row[one]
                multiple = lost * row[one]
                for other in range(pairs):
                    covariance[one, other] -= multiple * row[other]
    for k in range(pairs):
        masses[k, 0] /= sweeps
        masses[k, 1:] *= (1 - masses[k, 0]) / max(masses[k, 1:].sum(), 1e-300)
    return masses
