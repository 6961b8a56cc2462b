"""A posterior that allows for having been picked as the best of several.

For every size x, the odds that the link exceeds x are divided by the number of candidates: the
prior belief that the pair is linked is shared out among them (Westfall, Johnson and Utts 1997).
The result is again a distribution, drawn towards zero by about as much as picking inflates it.
"""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.posterior import LEVELS, Posterior


def discounted(probability: Array, candidates: float) -> Array:
    return probability / (probability + candidates * (1 - probability))


def best_of(posterior: Posterior, candidates: int) -> Posterior:
    """The draws keep their order by size."""
    before = posterior.inclusion.clip(1e-300, 1)
    inclusion = discounted(before, candidates)
    beyond = discounted(np.outer(inclusion, 1 - LEVELS), 1 / candidates)
    levels = 1 - beyond / before[:, None]
    sizes = {
        rule: np.array(
            [np.interp(at, LEVELS, own) for at, own in zip(levels, quantiles, strict=True)],
            np.float32,
        )
        for rule, quantiles in posterior.sizes.items()
    }
    draws = posterior.draws
    flat = draws.reshape(-1, len(before))
    falling = np.argsort(-np.abs(flat), axis=0, kind="stable")
    shares = discounted((np.arange(len(flat)) + 0.5) / len(flat), 1 / candidates)
    moved = np.empty_like(flat)
    taken = np.take_along_axis(flat, falling[(shares * len(flat)).astype(int)], axis=0)
    np.put_along_axis(moved, falling, taken, axis=0)
    return Posterior(moved.reshape(draws.shape), inclusion, sizes)
