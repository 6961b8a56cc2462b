"""What links would remain if signal had leaked between channels by unknown amounts.

A leak adds, where regulation multiplies: the brighter the source, the less room the target has to
vary. On normal scores, the target's squared residual then falls with the source, and it rises once
too much is taken away. That tilt tells a leak from a link where the cells' range is wide enough.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.linear import correlation_of

WEAKEST_LINK = 0.05
SWEEPS = 3
SEARCH_STEPS = 4
# How far a tilt may lie from zero with no leak at all, since no real cells follow a copula exactly.
MISFIT = 0.015
# The tilt vanishes at some fraction of the amount that would explain the whole link. These are that
# fraction's mean and spread for a link, and for a leak, whose own counting noise hides some tilt.
AS_LINK, AS_LEAK = (0.05, 0.12), (0.85, 0.22)
BOTH_WAYS = 0.25
"""Equal leaks each way cancel their tilts, so among leaking dyes no link is free of doubt."""
_LEVELS = (np.arange(2048) + 0.5) / 2048
_NORMAL = np.array([NormalDist().inv_cdf(level) for level in _LEVELS])


class Scores:
    """Normal scores within groups, for cells in order of their group."""

    def __init__(self, group: Array) -> None:
        sizes = np.diff(np.flatnonzero(np.diff(group, append=-1)) + 1, prepend=0)
        # So small a type is sorted in one pass.
        self._group = np.repeat(np.arange(len(sizes), dtype=np.min_scalar_type(len(sizes))), sizes)
        shares = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
        self._table = np.interp(shares, _LEVELS, _NORMAL)

    def __call__(self, values: Array) -> Array:
        """Along the last axis."""
        if values.ndim > 1:
            return np.array([self(row) for row in values])
        order, scores = values.argsort(), np.empty(len(values))
        scores[order[self._group[order].argsort(kind="stable")]] = self._table
        return scores


def untied(values: Array) -> Array:
    """(channels, cells) with ties broken at random, and those at a floor spread below it."""
    noise = np.random.default_rng(0).standard_normal(values.shape)
    values = values.astype(np.float64)
    for row, own in zip(values, noise, strict=True):
        floor = row == row.min()
        gap = np.quantile(row[~floor], 0.1) - row.min() if not floor.all() else 1
        row += gap * np.where(floor & (floor.mean() > 0.01), -np.abs(own), 1e-4 * own)
    return values


def _precision(products: Array) -> Array:
    return np.linalg.inv(
        products + 1e-6 * np.trace(products) / len(products) * np.eye(len(products))
    )


def links_of(products: Array) -> Array:
    """Partial correlations, with a zero diagonal."""
    return np.eye(len(products)) - correlation_of(_precision(products))


def tilts(scores: Array) -> Array:
    """(source, target) the correlation of one's scores with the other's squared residual."""
    squares = (_precision(scores @ scores.T) @ scores) ** 2
    return _correlations(scores, squares)


def _correlations(first: Array, second: Array) -> Array:
    first, second = (each - each.mean(axis=-1, keepdims=True) for each in (first, second))
    return first @ second.T / np.outer(*(np.linalg.norm(x, axis=-1) for x in (first, second)))


@dataclass(frozen=True)
class Leak:
    source: int
    target: int
    most: float
    """The amount that explains the whole link, or the most that is plausible."""
    fraction: float
    """Of `most`, at which the tilt vanishes."""
    error: float

    @property
    def evidence(self) -> float:
        """The Bayes factor of a leak, alone or beside a link, against a link alone."""
        return self._likelihood(*AS_LEAK) / self._likelihood(*AS_LINK) + self._beside_link()

    @property
    def alone(self) -> float:
        """The probability that a leak has no link beside it."""
        return 1 - self._beside_link() / self.evidence

    def _beside_link(self) -> float:
        return 0.15 * self._likelihood(0.4, 0.25) / self._likelihood(*AS_LINK)

    def _likelihood(self, mean: float, spread: float) -> float:
        return NormalDist(mean, np.hypot(spread, self.error)).pdf(min(max(self.fraction, -0.2), 1))


def find_leaks(values: Array, bounds: Array, scores_of: Scores) -> list[Leak]:
    """A candidate for each positive link that a leak could make.

    `values` is (channels, cells), linear, and `bounds` (source, target) the most that is plausible.
    """
    bounds = np.minimum(bounds, _room(values))
    values, scores = values.copy(), scores_of(values)
    leaks: dict[frozenset[int], Leak] = {}
    taken: dict[frozenset[int], tuple[int, Array]] = {}
    for _ in range(SWEEPS):
        links = links_of(scores @ scores.T) * (bounds + bounds.T > 0)
        strong = np.argwhere(np.triu(links) > WEAKEST_LINK)
        strong = strong[np.argsort(-links[*strong.T])].tolist()
        for pair in dict.fromkeys([*taken, *map(frozenset, strong)]):
            if pair in taken:
                target, signal = taken.pop(pair)
                values[target] += signal
                scores[target] = scores_of(values[target])
            a, b = sorted(pair)
            either = (
                _weigh(values, scores, scores_of, source, target, bounds[source, target])
                for source, target in ((a, b), (b, a))
            )
            leaks.pop(pair, None)
            if leak := max(filter(None, either), key=lambda each: each.evidence, default=None):
                leaks[pair] = leak
                if leak.evidence > 1:
                    taken[pair] = leak.target, amount_of(leak) * values[leak.source]
                    values[leak.target] -= taken[pair][1]
                    scores[leak.target] = scores_of(values[leak.target])
        if not taken:
            break
    return list(leaks.values())


def _room(values: Array) -> Array:
    """(source, target) a leak is no more than the target shows in cells bright in the source."""
    bright = values.argsort()[:, -max(30, values.shape[1] // 20) :]
    dimmest = np.quantile(values[:, bright], 0.2, axis=-1).T
    above_zero = dimmest - np.quantile(values, 0.1, axis=1).clip(max=0)
    return 1.5 * above_zero.clip(min=0) / np.diagonal(dimmest).clip(min=1e-9)[:, None]


def amount_of(leak: Leak) -> float:
    return leak.most * (1 if leak.alone > 0.5 else min(max(leak.fraction, 0), 1))


def _weigh(
    values: Array, scores: Array, scores_of: Scores, source: int, target: int, bound: float
) -> Leak | None:
    if bound <= 0:
        return None
    others = np.delete(scores, target, axis=0)
    inverse, at = _precision(others @ others.T), source - (source > target)
    unit = scores[source] - scores[source].mean()
    unit /= np.sqrt(unit @ unit)

    def without(amount: float) -> tuple[float, float]:
        """The link, as a slope over its residual spread, and the tilt."""
        own = scores_of(values[target] - amount * values[source]) if amount else scores[target]
        slopes = inverse @ (others @ own)
        squares = (own - slopes @ others) ** 2
        link = slopes[at] / np.sqrt(squares.sum() * inverse[at, at])
        squares -= squares.mean()
        return link, unit @ squares / np.sqrt(squares @ squares)

    link, tilt = without(0)
    if link < WEAKEST_LINK / 2:
        return None
    spreads = np.subtract(*np.quantile(values[[source, target], ::8], [0.9, 0.1], axis=1))
    amount = min(bound, min(link, 0.8) * spreads[1] / spreads[0])
    tried = 0.0, link
    for step in range(SEARCH_STEPS + 1):
        left, tilted = without(amount)
        if abs(left) < 0.005 or (left > 0 and amount == bound) or step == SEARCH_STEPS:
            break
        slope = min((left - tried[1]) / (amount - tried[0]), -1e-12)
        tried, amount = (
            (amount, left),
            min(bound, 3 * amount, max(amount - left / slope, amount / 3)),
        )
    if link - left < WEAKEST_LINK / 2:
        return None
    swing = max(tilted - tilt, 1e-3)
    error = np.hypot(MISFIT, len(scores[0]) ** -0.5) / swing
    return Leak(source, target, amount, -tilt / swing, error)


def chances(leaks: list[Leak], *, expected: bool) -> Array:
    """Each one's probability. Unless leaks are `expected`, they may all have been removed."""
    odds = np.array([leak.evidence for leak in leaks])
    for_any = np.log((1 + odds) / 2).sum().clip(-50, 50)
    if expected:
        return odds / (1 + odds)
    return np.maximum(odds / (1 + odds), BOTH_WAYS) / (1 + np.exp(-for_any))


def without_leaks(values: Array, leaks: list[Leak]) -> Array:
    mixing = np.eye(len(values))
    for leak in leaks:
        mixing[leak.target, leak.source] = amount_of(leak)
    return np.linalg.pinv(mixing) @ values


def background_products(values: Array, background: Array, markers: int, scores_of: Scores) -> Array:
    """(markers, markers) the covariance of scores that background gives unlinked markers.

    Both are (channels, cells): markers, then covariates, whose part is left out.
    """
    rng, count = np.random.default_rng(0), values.shape[1]
    background = background[:, rng.integers(background.shape[1], size=count)]

    def spread(rows: Array) -> Array:
        return np.subtract(*np.quantile(rows[:markers], [0.84, 0.16], axis=1, keepdims=True))

    own = np.sqrt((1 - (spread(background) / spread(values)) ** 2).clip(min=0))
    background[:markers] += own * rng.permuted(values[:markers], axis=1)
    scores = scores_of(background)
    products = np.linalg.inv(_precision(scores @ scores.T / count)[:markers, :markers])
    return products * ~np.eye(markers, dtype=bool)


def explained(before: Array, after: Array) -> Array:
    """From 0 to 1, how surely partial correlations that fall so far have ceased to be links."""
    left = after * np.sign(before)
    faint = ((0.12 - left) / 0.05).clip(0, 1)
    fallen = ((0.8 - left / np.abs(before).clip(min=1e-9)) / 0.3).clip(0, 1)
    return faint * fallen * (np.abs(before) > WEAKEST_LINK)
