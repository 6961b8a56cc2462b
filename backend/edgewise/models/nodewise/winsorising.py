"""Keeps a few extreme samples from making a link.

Knockouts and dropouts give many genes a far outlier. Among millions of pairs some share theirs by
chance, and a Gaussian model takes that one sample for overwhelming evidence.
"""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.linear import standardised
from edgewise.stats.normal import normal_scores

FURTHEST, ROUNDS = 3, 20
# Among fewer samples, two or three shared values at the limit would still make a link.
RANKED_BELOW = 100


def winsorise(centred: Array, seed: int) -> Array:
    """(samples, genes) with no value far out."""
    bounded = _rankits if len(centred) < RANKED_BELOW else _clipped
    return bounded(centred.astype(np.float64), np.random.default_rng(seed))


def describe_winsorising(samples: int) -> str:
    if samples < RANKED_BELOW:
        return "Each gene was replaced by its normal scores, with ties broken at random."
    return (
        f"Each gene was winsorised at {FURTHEST} standard deviations, with noise added to any that "
        "varied in only a few samples."
    )


def _rankits(values: Array, generator: np.random.Generator) -> Array:
    ranks = np.lexsort([generator.random(values.shape), values], axis=0).argsort(axis=0)
    return normal_scores(ranks, offset=0.5)


def _clipped(values: Array, generator: np.random.Generator) -> Array:
    values = standardised(values)
    for _ in range(ROUNDS):
        values = standardised(values.clip(-FURTHEST, FURTHEST))
    # A gene that is flat but for a few samples keeps its shape however it is clipped.
    excess = (np.abs(values).max(axis=0) / FURTHEST) ** 2 - 1
    flat = excess > 0.1
    values[:, flat] += np.sqrt(excess[flat]) * generator.normal(size=(len(values), flat.sum()))
    return standardised(values)
