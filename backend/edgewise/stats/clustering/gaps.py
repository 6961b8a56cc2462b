"""Joins pieces until a real gap lies between every two, after ISO-SPLIT (Magland and Barnett 2015).

A gap is a valley in the density along the line that best tells two clusters apart. It counts only
inside samples that hold cells on both sides, so a shift between samples is never one. Values are in
units of the finest detail that counts: the density is blurred by at least one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

# A valley lies below this share of the lower peak, by this many standard errors of counting.
SHALLOWEST_VALLEY = 0.8
STANDARD_ERRORS, CLOSE, HINT = 3.5, 2.5, 1.5
# Further blur, as a share of the clusters' spread, which hides ripples and a floor's spike.
BLUR = 0.3
BINS = 48
RARE = 0.03
CLOSE_BLUR, CLOSE_MARKERS = 0.7, 3
# Where each type fills its own samples, the rarer is a mere shoulder in every one. A close look
# then takes a deep valley in all samples together, if they share this much of the lower peak.
DEEP_VALLEY, SHARED_PEAK = 0.5, 0.05
# Neighbours lie within this many of their standard deviations, and this many make a crowd.
NEAR, CROWD = 5, 4


@dataclass(frozen=True, eq=False)
class Cluster:
    rows: Array
    sums: Array
    products: Array
    kind: str | None = None
    """What its markers say it is, if anything."""

    @classmethod
    def of(cls, values: Array, rows: Array) -> "Cluster":
        own = values[rows].astype(np.float64)
        return cls(rows, own.sum(axis=0), own.T @ own)

    def __add__(self, other: "Cluster") -> "Cluster":
        rows = np.concatenate([self.rows, other.rows])
        smaller, larger = sorted((self, other), key=lambda each: len(each.rows))
        kind = larger.kind or smaller.kind
        return Cluster(rows, self.sums + other.sums, self.products + other.products, kind)

    def differs(self, other: "Cluster") -> bool:
        return len({self.kind, other.kind} - {None}) > 1

    def distance(self, other: "Cluster") -> float:
        """Between the means, in standard deviations along the line through them."""
        step = other.mean - self.mean
        return step @ step / np.sqrt(step @ (self.covariance + other.covariance) @ step / 2 + 1e-9)

    @cached_property
    def mean(self) -> Array:
        return self.sums / len(self.rows)

    @cached_property
    def covariance(self) -> Array:
        return self.products / len(self.rows) - np.outer(self.mean, self.mean)


Apart = Callable[[Cluster, Cluster], bool]


def join_pieces(values: Array, sample: Array, pieces: list[Cluster]) -> list[Cluster]:
    """Nearest pairs first, so that one type's shifted copies meet before two types do.

    One wrong join leads to more, so the doubtful ones wait: first pairs with no hint of a valley
    are joined, then those with no gap, and last those of two known kinds, if even a close look
    finds no valley.
    """

    def hint(first: Cluster, second: Cluster) -> bool:
        return first.differs(second) or valley(values, sample, first, second, HINT) < 1

    def gap(first: Cluster, second: Cluster) -> bool:
        return valley(values, sample, first, second) < SHALLOWEST_VALLEY

    def closely(first: Cluster, second: Cluster) -> bool:
        return not first.differs(second) or valley(values, sample, first, second, CLOSE, True) < 1

    def settle(clusters: list[Cluster], known: Apart) -> list[Cluster]:
        while True:
            clusters = _join_until(lambda a, b: known(a, b) or gap(a, b), clusters)
            fewer = _join_slices(values, sample, clusters, known)
            if len(fewer) == len(clusters):
                return clusters
            clusters = fewer

    kinds = settle(_join_until(hint, pieces), Cluster.differs)
    several = any(a.differs(b) for a in kinds for b in kinds)
    plain = settle(kinds, lambda a, b: False) if several else kinds
    # A close look would cut the floor off one population, so it takes a proven mixture.
    mixed = sum(len(cluster.rows) > RARE * len(values) for cluster in plain) > 1
    return _join_until(closely, kinds) if mixed else plain


def _join_slices(
    values: Array, sample: Array, clusters: list[Cluster], known: Apart
) -> list[Cluster]:
    """Joins each cluster that has no valley towards a crowd of neighbours to the nearest of them.

    In many dimensions, two slices of one cloud seem to have a gap: other slices hold the cells
    between them.
    """
    left = list(clusters)
    for own in sorted(clusters, key=lambda each: len(each.rows)):
        if own not in left:
            continue
        others = [each for each in left if each is not own and not known(own, each)]
        near = sorted((each for each in others if own.distance(each) < NEAR), key=own.distance)
        if (
            len(near) >= CROWD
            and valley(values, sample, own, reduce(add, near)) > SHALLOWEST_VALLEY
        ):
            left[left.index(near[0])] += own
            left.remove(own)
    return left


def _join_until(apart: Apart, pieces: list[Cluster]) -> list[Cluster]:
    clusters, means = list(pieces), np.array([piece.mean for piece in pieces])
    waiting = np.linalg.norm(means[:, None] - means, axis=2) + np.diag(np.full(len(means), np.inf))
    alive = np.ones(len(clusters), bool)
    while np.isfinite(waiting.min()):
        first, second = divmod(int(waiting.argmin()), len(waiting))
        waiting[first, second] = waiting[second, first] = np.inf
        if apart(clusters[first], clusters[second]):
            continue
        clusters[first] += clusters[second]
        means[first], alive[second] = clusters[first].mean, False
        distances = np.where(alive, np.linalg.norm(means - means[first], axis=1), np.inf)
        waiting[first] = waiting[:, first] = distances
        waiting[second] = waiting[:, second] = waiting[first, first] = np.inf
    return [cluster for cluster, kept in zip(clusters, alive, strict=True) if kept]


def rows_by_label(labels: Array) -> list[Array]:
    order = np.argsort(labels.astype(np.int16), kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels))[:-1])


def valley(
    values: Array,
    sample: Array,
    first: Cluster,
    second: Cluster,
    errors: float = STANDARD_ERRORS,
    close: bool = False,
) -> float:
    """The density between two clusters as a share of the lower peak; 1 if chance explains it.

    It is the lowest along their discriminant and along the markers that part them best.
    """
    step = second.mean - first.mean
    if not step.any():
        return 1
    within = (first.covariance + second.covariance) / 2
    # Shrinkage keeps a few cells in many dimensions from being told apart by luck.
    luck = within.trace() / min(len(first.rows), len(second.rows))
    steady = within + (1 + luck) * np.eye(len(step))
    best = np.argsort(-(step**2) / steady.diagonal())[: CLOSE_MARKERS if close else 1]
    deepest = 1.0
    for line in (np.linalg.solve(steady, step), *np.diag(step)[best[step[best] != 0]]):
        line /= np.linalg.norm(line)
        length, spread = step @ line, np.sqrt(abs(line @ within @ line))
        blur = CLOSE_BLUR if close else max(1.0, BLUR * np.hypot(spread, length / 2))
        margin = spread + 2 * blur
        width = (length + 2 * margin) / BINS
        start, counts = (first.mean @ line - margin) / width, np.zeros((sample.max() + 1, BINS))
        for rows in (first.rows, second.rows):
            _count(values, rows, sample, (line / width).astype(np.float32), start, counts)
        deepest = min(deepest, _deepest(counts, blur / width, int(margin / width), errors, close))
    return deepest


@kernel
def _count(
    values: Array, rows: Array, sample: Array, line: Array, start: float, counts: Array
) -> None:
    for row in rows:
        position = np.float32(0)
        for marker in range(len(line)):
            position += values[row, marker] * line[marker]
        if 0 <= position - start < BINS:
            counts[sample[row], int(position - start)] += 1


@kernel
def _deepest(counts: Array, blur: float, margin: int, errors: float, close: bool) -> float:
    """Of (samples, bins) `counts`, with the clusters' means `margin` bins from the ends."""
    weights = np.exp(-((np.arange(BINS) / blur) ** 2) / 2)
    density, pooled = np.zeros(counts.shape), np.zeros(BINS)
    for sample in range(len(counts)):
        for source in range(BINS):
            for target in range(BINS if counts[sample, source] else 0):
                near = counts[sample, source] * weights[abs(source - target)]
                density[sample, target] += near
                pooled[target] += near
    deepest = 1.0
    for middle in range(max(margin, 1), BINS - max(margin, 1)):
        left, right = pooled[:middle].argmax(), middle + 1 + pooled[middle + 1 :].argmax()
        peak = 0.0
        for sample in range(len(counts)):
            peak += min(density[sample, left], density[sample, right])
        lower = min(pooled[left], pooled[right])
        if close and peak > SHARED_PEAK * lower and pooled[middle] < DEEP_VALLEY * lower:
            peak = lower
        # Under a normal kernel of height one, a count's variance is its mean over √2.
        if peak - pooled[middle] > errors * np.sqrt((peak + pooled[middle]) / np.sqrt(2)):
            deepest = min(deepest, pooled[middle] / peak)
    return deepest
