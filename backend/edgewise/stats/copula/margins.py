"""Tables from a column's bins to scores with a standard normal spread."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

OUTER_EDGE, FURTHEST_SCORE = 6, 8
LARGEST_SHARE_OF_VARIANCE = 0.04


@dataclass(frozen=True)
class Margins:
    """Arrays are (columns, bins)."""

    shares: Array
    edges: Array
    """The upper edge of each bin on the latent normal scale."""
    scores: Array
    """The mean latent value of the bin's cells, so that tied cells share one score."""
    tied: Array
    """(columns,) whether one bin holds enough cells to blur the correlations."""

    @property
    def information(self) -> Array:
        """(columns,) the share of the latent variance that the ties leave."""
        return (self.shares * self.scores**2).sum(axis=1)


def normal_density(z: Array) -> Array:
    return np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)


def margins_of(counts: Array) -> Margins:
    cells = counts[0].sum()
    quantiles = ndtri(np.arange(cells + 1) / cells).clip(-OUTER_EDGE, OUTER_EDGE)
    density = normal_density(quantiles)
    density[[0, -1]] = 0
    edges, scores = _edges_and_means(counts, quantiles, density * cells)
    return Margins(counts / cells, edges, scores, counts.max(axis=1) > 0.02 * cells + 2)


@kernel
def _edges_and_means(counts: Array, quantiles: Array, density: Array) -> tuple[Array, Array]:
    edges, means = np.empty(counts.shape), np.empty(counts.shape)
    for column in range(len(counts)):
        through, lowest, highest = 0, 0.0, 0.0
        for at in range(counts.shape[1]):
            count = counts[column, at]
            mean = (density[through] - density[through + count]) / max(count, 1)
            through += count
            edges[column, at], means[column, at] = quantiles[through], mean
            lowest, highest = min(lowest, mean), max(highest, mean)
        for at in range(counts.shape[1]):
            # An empty bin lies on an edge, but never beyond the outermost cells.
            between = min(max(edges[column, at], lowest), highest)
            means[column, at] = means[column, at] if counts[column, at] else between
    return edges, means


def tail_scores(margins: Margins, values: Array) -> Array:
    """Normal scores whose tails go on in a straight line: ranks hide how far out a cell is."""
    rows = np.arange(len(values))[:, None]
    through = margins.shares.cumsum(axis=1)
    floor = through[rows, (through > 0).argmax(axis=1)[:, None]] * margins.tied[:, None]
    scores = margins.scores
    for inner, outer, side in ((0.25, 0.03, -1), (0.75, 0.97, 1)):
        anchors = np.column_stack(
            [(through < floor + (1 - floor) * level - 1e-9).sum(axis=1) for level in (inner, outer)]
        )
        at, score = values[rows, anchors], margins.scores[rows, anchors]
        run = np.diff(at)
        slope = np.divide(np.diff(score), run, out=np.zeros_like(run), where=run != 0)
        beyond = side * (values - at[:, 1:])
        line = side * score[:, 1:] + slope * beyond
        scores = np.where((beyond > 0) & (line > side * scores), side * line, scores)
    return scores.clip(-FURTHEST_SCORE, FURTHEST_SCORE)


def standardise(table: Array, shares: Array) -> Array:
    centred = table - np.vecdot(shares, table)[:, None]
    variance = np.where(shares.max(axis=1) < 1, np.vecdot(shares * centred, centred), np.inf)
    centred *= variance[:, None] ** -0.5
    return centred


def linear_scores(margins: Margins, values: Array, cells: int) -> Array:
    """The values themselves, drawn in until no one cell holds much of a column's variance."""
    furthest = np.clip(np.sqrt(LARGEST_SHARE_OF_VARIANCE * cells), 2.75, 6)
    for _ in range(3):
        values = standardise(values, margins.shares).clip(-furthest, furthest)
    return standardise(values, margins.shares)
