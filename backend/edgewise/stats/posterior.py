"""A posterior over the pairs' strengths, summarised so that any δ is answered without a refit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from edgewise.core.arrays import Array

DEFAULT_DELTA = 0.1
INTERVAL = (0.05, 0.95)
LEVELS = np.linspace(0, 1, 101)
KEPT_DRAWS = 250
"""A chain, at most."""
KEPT_NUMBERS = 4_000_000
ONLY_RULE = "size"


@dataclass(frozen=True)
class Posterior:
    draws: Array
    """(chains, draws, pairs) thinned joint draws of the signed strength, float32."""
    inclusion: Array
    """(pairs,) probability of not being exactly zero."""
    sizes: dict[str, Array]
    """By rule, the default first: (pairs, LEVELS) quantiles of the size, given inclusion."""

    @classmethod
    def from_draws(
        cls, draws: Array, inclusion: Array | None = None, sizes: Mapping[str, Array] | None = None
    ) -> Self:
        """`sizes` holds each rule's draws, shaped as `draws`; by default their absolute values."""
        sizes = sizes or {ONLY_RULE: np.abs(draws)}
        # The rules share one inclusion, so a rule that is zero more often keeps those zeros.
        counts = np.max([np.count_nonzero(size, (0, 1)) for size in sizes.values()], axis=0)
        chains, length, pairs = draws.shape
        kept = min(length, kept_draws(chains, pairs))
        return cls(
            draws=draws[:, np.arange(kept) * length // kept].astype(np.float32),
            inclusion=counts / (chains * length) if inclusion is None else inclusion,
            sizes={rule: _quantiles_of_largest(size, counts) for rule, size in sizes.items()},
        )

    def of(self, pairs: Array) -> Self:
        sizes = {rule: sizes[pairs] for rule, sizes in self.sizes.items()}
        return type(self)(self.draws[..., pairs], self.inclusion[pairs], sizes)

    def probability(self, delta: float, rule: str | None = None) -> Array:
        """(pairs,) P(size > δ)."""
        quantiles = self._quantiles(rule)
        above = (quantiles <= np.float32(delta)).sum(axis=1).clip(1, len(LEVELS) - 1)
        ends = np.take_along_axis(quantiles, np.column_stack([above - 1, above]), 1)
        low, high = ends.T.astype(np.float64)
        within = np.divide(delta - low, high - low, out=1.0 * (delta >= high), where=high > low)
        below = LEVELS[above - 1] + within.clip(0, 1) * (LEVELS[above] - LEVELS[above - 1])
        return self.inclusion * (1 - below)

    def expected_size(self, rule: str | None = None) -> Array:
        quantiles = self._quantiles(rule)
        total = quantiles.sum(axis=1, dtype=np.float64) - (quantiles[:, 0] + quantiles[:, -1]) / 2
        return self.inclusion * total / (len(LEVELS) - 1)

    def _quantiles(self, rule: str | None) -> Array:
        return self.sizes[rule or next(iter(self.sizes))]


def kept_draws(chains: int, pairs: int) -> int:
    """The most joint draws that a posterior keeps from each chain."""
    return min(KEPT_DRAWS, max(1, KEPT_NUMBERS // (chains * pairs)))


def _quantiles_of_largest(sizes: Array, counts: Array) -> Array:
    ordered = np.array(sizes.reshape(-1, sizes.shape[-1]).T, np.float32, order="C")
    ordered.sort(axis=1)
    spans = np.maximum(counts - 1, 0)[:, None]
    positions = ordered.shape[1] - 1 - np.rint((1 - LEVELS) * spans).astype(np.intp)
    return np.take_along_axis(ordered, positions, axis=1)
