"""Corrects each pair's tilted mixture for its rivals, and estimates the error that is left.

Propagation treats every other pair as normal. The correction (Cseke and Heskes 2011) gives a pair's
closest rivals their true mixtures back, one at a time. It is the leading term of the error, so
where it is large the pairs concerned are sampled together instead.
"""

import math

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sparse.moves import quick_exp
from edgewise.models.sparse.propagation.joint import Joint
from edgewise.models.sparse.propagation.tangle import sample_tangle
from edgewise.models.sparse.propagation.tilting import Tilted

EDGES = np.linspace(-5, 5, 48)
"""Of the bins of an edge's entry, in its standard deviations."""
RIVALS = 8
LEFT_OVER = 0.3
"""The error that remains after the correction, as a share of it."""
MILD, HOPELESS = 0.06, 0.3
"""Corrections. Beyond the second, the passes may have missed a mode altogether."""
LARGEST_TANGLE = 128


def correct(joint: Joint, tilted: Tilted, random: np.random.Generator) -> tuple[Array, Array, int]:
    """(pairs, 1 + bins) the probabilities of zero and of each bin, each pair's error at whichever
    δ is worst, and how many pairs were sampled."""
    centre, variance = tilted.moments(slice(1, None))
    entries = centre[:, None] + np.sqrt(variance)[:, None] * (EDGES[1:] + EDGES[:-1]) / 2
    weights, means, variances = (values[1:, :, None] for values in tilted)
    density = weights / np.sqrt(variances) * np.exp(-((entries - means) ** 2) / (2 * variances))
    density = density.sum(axis=0)
    density *= weights.sum(axis=0) / density.sum(axis=1, keepdims=True)
    plain = np.column_stack([tilted.weights[0], density])

    mean, deviation = joint.mean[: len(centre)], np.sqrt(joint.variance()[: len(centre)])
    standard = Tilted(
        tilted.weights, (tilted.means - mean) / deviation, tilted.variances / deviation**2
    )
    scores = (np.pad(entries, [(0, 0), (1, 0)]) - mean[:, None]) / deviation[:, None]
    sampled, noise = np.zeros(len(centre), bool), np.zeros(len(centre))

    def corrected() -> tuple[Array, Array, Array]:
        rivals = _find_rivals(joint.covariance, deviation, tilted.weights[0], sampled)
        masses = plain * _factors(joint.covariance, deviation, standard, scores, rivals)
        masses /= masses.sum(axis=1, keepdims=True)
        return masses, np.abs(np.cumsum(masses - plain, axis=1)).max(axis=1), rivals

    masses, moved, rivals = corrected()
    if MILD < moved.max() < HOPELESS:
        blame = moved.copy()
        np.add.at(blame, rivals, moved[:, None] / np.arange(2, RIVALS + 2))
        size = min(LARGEST_TANGLE, RIVALS * (3 + np.count_nonzero(moved > MILD / 2)))
        tangle = np.sort(np.argsort(-blame, kind="stable")[:size])
        sampled[tangle] = True
        plain[tangle], noise[tangle] = sample_tangle(joint, tilted, tangle, entries[tangle], random)
        masses, moved, _ = corrected()
    skew = masses[:, 0] * (1 - masses[:, 0]) * joint.missed_evidence()
    return masses, np.linalg.norm([LEFT_OVER * moved, noise, skew], axis=0), int(sampled.sum())


@kernel
def _find_rivals(lower: Array, deviation: Array, spike: Array, sampled: Array) -> Array:
    """(pairs, RIVALS) the closest first. Pairs that were sampled together need no correction."""
    pairs = len(deviation)
    # Rivals rank by squared correlation, but a mixture without a spike is as good as normal.
    oddness = (np.sqrt(spike) + 0.1) / deviation**2
    rivals, closeness = np.full((pairs, RIVALS), -1), np.zeros((pairs, RIVALS))
    for row in range(pairs):
        for column in range(row):
            square = 0.0 if sampled[row] and sampled[column] else lower[row, column] ** 2
            for one, two in ((row, column), (column, row)):
                close, place = square * oddness[two], RIVALS - 1
                if close > closeness[one, place]:
                    while place and close > closeness[one, place - 1]:
                        closeness[one, place] = closeness[one, place - 1]
                        rivals[one, place] = rivals[one, place - 1]
                        place -= 1
                    closeness[one, place], rivals[one, place] = close, two
    return rivals


@kernel
def _factors(
    lower: Array, deviation: Array, standard: Tilted, scores: Array, rivals: Array
) -> Array:
    """At each pair's standard `scores`, the mean of its rivals' mixtures over their normals."""
    pairs, (weights, means, variances) = len(deviation), standard
    factors, mixed = np.ones(scores.shape), np.empty(scores.shape[1])
    for pair in range(pairs):
        own = scores[pair]
        for rival in rivals[pair][rivals[pair] >= 0]:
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
