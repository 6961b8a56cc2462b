"""Learns the groups on a subset of the cells, and a rule that assigns any other cell."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.clustering.classifier import Classifier
from edgewise.stats.clustering.gaps import RARE, Cluster, join_pieces, rows_by_label
from edgewise.stats.clustering.kmeans import kmeans

MOST_PIECES = 40
CELLS_A_PIECE = 40
KEPT_ENTROPY = 0.95
# The finest detail that counts, as a share of a bright marker's spread.
DETAIL = 0.25
# The same, as a share of a smear's length. Its density is even to within this factor.
SMEAR_DETAIL, EVEN = 0.5, 3
# A clump of antibody brightens its markers together, or by amounts that vary widely.
CLUMP_CORRELATION, CLUMP_VARIANCE = 0.35, 6

Recogniser = Callable[[Array], list[str | None]]
"""From the (pieces, markers) means of all cells, to what each piece is known to be."""


@dataclass(frozen=True)
class Groups:
    scale: Array
    """(markers,) from values to units of the finest detail."""
    offsets: Array
    """(samples, markers) each sample's shift of level, in those units."""
    classifier: Classifier | None
    """None for a single group."""
    kinds: tuple[str | None, ...] = (None,)
    """What each group was recognised as."""

    @property
    def count(self) -> int:
        return len(self.classifier.centres) if self.classifier else 1

    def assign(self, values: Array, sample: int) -> Array:
        """(cells,) the group of each of one sample's (cells, markers) `values`, or `BETWEEN`."""
        if self.classifier is None:
            return np.zeros(len(values), np.int16)
        return self.classifier.assign(values, self.scale, self.offsets[sample])

    def aligned(self, values: Array, sample: Array) -> Array:
        return np.ascontiguousarray(values * self.scale - self.offsets[sample], np.float32)

    def labels(self, values: Array, sample: Array) -> Array:
        """As `assign`, with a sample for each cell."""
        if self.classifier is None:
            return np.zeros(len(values), np.int16)
        unchanged = np.ones_like(self.scale), np.zeros_like(self.scale)
        return self.classifier.assign(self.aligned(values, sample), *unchanged)

    def halved(self, values: Array, sample: Array, group: int) -> "Groups":
        """With one group cut in two, gap or no gap. The new half comes last."""
        aligned, labels = self.aligned(values, sample), self.labels(values, sample)
        rows = [np.flatnonzero(labels == each) for each in range(self.count)]
        if len(rows[group]) < 2 * CELLS_A_PIECE or not all(map(len, rows)):
            return self
        own = rows[group]
        rows[group], *other = (own[half] for half in rows_by_label(kmeans(aligned[own], 2)))
        clusters = [Cluster.of(aligned, each) for each in rows + other]
        return replace(self, classifier=Classifier.of(clusters)) if other else self


def find_groups(
    values: Array,
    sample: Array,
    samples: int,
    least_detail: float = 0,
    recognise: Recogniser = lambda pieces: [None] * len(pieces),
) -> Groups:
    """Of (cells, markers) `values`, whose `sample` counts from 0 to below `samples`."""
    if not len(values):
        return Groups(np.ones(values.shape[1]), np.zeros((samples, values.shape[1])), None)
    means = _by_sample(values, sample, samples)
    spread = (values - means[sample]).std(axis=0).clip(min=1e-9)
    # Markers share one scale, so that a dim one's noise stays small, unless their units differ.
    usual = np.clip(np.quantile(spread, 0.75), spread / 2, 4 * spread)
    scale = 1 / np.maximum(DETAIL * usual, least_detail)
    smears = np.array([_smear(column) for column in values[:: len(values) // 4_000 + 1].T])
    blurred = (1 / np.maximum(1, SMEAR_DETAIL * smears * scale)).astype(np.float32)
    centre = values.mean(axis=0) * scale

    def learn(offsets: Array) -> tuple[Groups, float]:
        """With the entropy of the groups, which grows with every real gap that is found."""
        aligned = np.ascontiguousarray(values * scale - offsets[sample], np.float32)
        labels = kmeans(aligned, int(np.clip(len(values) // CELLS_A_PIECE, 1, MOST_PIECES)))
        pieces = [Cluster.of(aligned, rows) for rows in rows_by_label(labels)]
        # A few wild events would stretch the range against which the others are judged.
        solid = [piece for piece in pieces if len(piece.rows) >= CELLS_A_PIECE / 2] or pieces
        kinds = recognise(np.array([(piece.mean + centre) / scale for piece in solid]))
        known = dict(zip(solid, kinds, strict=True))
        pieces = [replace(piece, kind=known.get(piece)) for piece in pieces]
        clusters = join_pieces(aligned, sample, pieces)
        if blurred.min() < 1 and _parted_by_floors_alone(aligned * blurred, sample, clusters):
            clusters = [reduce(add, clusters)]
        clusters.sort(key=lambda each: -len(each.rows))
        clusters = [c for c in clusters if not _is_clump(c, clusters[0], len(values))]
        shares = np.array([len(each.rows) for each in clusters]) / len(values)
        classifier = Classifier.of(clusters) if len(clusters) > 1 else None
        return Groups(
            scale, offsets, classifier, tuple(each.kind for each in clusters)
        ), -shares @ np.log(shares)

    groups, entropy = learn(np.tile(centre, (samples, 1)))
    if np.ptp(sample) and np.abs(shifts := _shifts(groups, values, sample)).max() > 1:
        again, more = learn(groups.offsets + shifts)
        # Where groups were missed, the shifts hold differences of mix, and do harm.
        return again if more > KEPT_ENTROPY * entropy else groups
    return groups


def _smear(values: Array) -> float:
    """The median above zero, if a floor cuts through the marker's one distribution; else 0.

    Its linear values are then spread evenly just above zero, and the valley between them and the
    floor's spike is the arcsinh's doing.
    """
    above = values[values > 0]
    if not CELLS_A_PIECE < len(above) < 0.95 * len(values):
        return 0
    shares = np.array([0.1, 0.2, 0.35, 0.5])
    quantiles = np.quantile(above, shares)
    widths = np.diff(np.sinh(quantiles.clip(max=20)), prepend=0) / np.diff(shares, prepend=0)
    return float(quantiles[-1]) if widths.max() < EVEN * widths.min() else 0


def _parted_by_floors_alone(blurred: Array, sample: Array, clusters: list[Cluster]) -> bool:
    """A smear's floor does part types, but only a gap elsewhere or known lineages prove a mix."""
    if len({each.kind for each in clusters} - {None}) > 1:
        return False
    pieces = [Cluster.of(blurred, each.rows) for each in clusters]
    return len(join_pieces(blurred, sample, pieces)) == 1


def _is_clump(cluster: Cluster, largest: Cluster, cells: int) -> bool:
    """Unlike a rare type, it is dimmer in no marker, and smeared or bright in nearly all."""
    step = (cluster.mean - largest.mean) / np.sqrt(np.diag(largest.covariance) + 1)
    bright = step > step.max() / 2
    if len(cluster.rows) > RARE * cells or bright.sum() < 2 or step.min() < -step.max() / 3:
        return False
    covariance = cluster.covariance[np.ix_(bright, bright)]
    shared = (covariance.sum() / covariance.trace() - 1) / (bright.sum() - 1)
    wider = covariance.trace() / (np.diag(largest.covariance) + 1)[bright].sum()
    doublets = np.mean(step > step.max() / 4) > 0.75
    return bool(shared > CLUMP_CORRELATION or wider > CLUMP_VARIANCE or doublets)


def _shifts(groups: Groups, values: Array, sample: Array) -> Array:
    """(samples, markers) from cells' distances to their own group, whatever the mix."""
    labels, samples = groups.labels(values, sample), len(groups.offsets)
    known = labels >= 0
    aligned, labels, sample = groups.aligned(values, sample)[known], labels[known], sample[known]
    pairs = samples * groups.count
    cell = sample * groups.count + labels
    counts = np.bincount(cell, minlength=pairs).reshape(samples, -1)
    sums = _by_sample(aligned, cell, pairs).reshape(samples, groups.count, -1) * counts[..., None]
    # Least squares on samples and groups. A sample of few cells is drawn towards no shift.
    sizes = counts.sum(axis=1, keepdims=True) + 10
    shares = counts / sizes
    centres = np.linalg.lstsq(
        np.diag(counts.sum(axis=0)) - counts.T @ shares,
        sums.sum(axis=0) - shares.T @ sums.sum(axis=1),
    )[0]
    return sums.sum(axis=1) / sizes - shares @ centres


def _by_sample(values: Array, sample: Array, samples: int) -> Array:
    """(samples, markers) means."""
    sums = np.column_stack([np.bincount(sample, column, samples) for column in values.T])
    return sums / np.bincount(sample, minlength=samples).clip(min=1)[:, None]
