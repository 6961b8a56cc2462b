"""Two modes in a marker or a principal component, and the links that they account for."""

from dataclasses import dataclass

import numpy as np

from edgewise.analysis.cells import CheckedCells
from edgewise.core.arrays import Array
from edgewise.stats.linear import standardised
from edgewise.stats.pairs import partial_correlations

EDGES = np.linspace(-5, 5, 81)
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2
SMALLEST_SHARE = 0.04
DEEP_VALLEY = 0.7
SURE_DEVIATIONS = 3.5
COMPONENTS = 2


@dataclass(frozen=True)
class Split:
    column: int
    """Among the checked markers, which the principal components follow."""
    depth: float
    """The valley's height over the lower peak's."""
    valley: float
    counts: Array
    upper: Array
    """(cells,) whether each lies above the valley."""


def find_splits(cells: CheckedCells) -> list[Split]:
    """The deepest first. Cells at a floor are a mode of their own, and are not counted."""
    values, counted = cells.measured, ~cells.at_floor
    columns = list(zip(values.T, counted.T, strict=True))
    if len(columns) > 2:
        directions = np.linalg.eigh(values.T @ values)[1][:, ::-1][:, :COMPONENTS]
        columns += [(each, counted.any(axis=1)) for each in standardised(values @ directions).T]
    splits = [_split(column, *each) for column, each in enumerate(columns)]
    return sorted(filter(None, splits), key=lambda split: split.depth)


def _split(column: int, values: Array, counted: Array) -> Split | None:
    counts = np.histogram(values[counted], EDGES)[0]
    # A window of five bins, 0.6 standard deviations, bridges the gaps between small whole counts.
    height = np.convolve(counts, np.ones(5), "same")
    peak = np.minimum(np.maximum.accumulate(height), np.maximum.accumulate(height[::-1])[::-1])
    below = counts.cumsum()
    possible = (np.minimum(below, below[-1] - below) > SMALLEST_SHARE * len(values)) & (
        peak - height > SURE_DEVIATIONS * np.sqrt(peak + height)
    )
    depth = np.where(possible, height / peak.clip(min=1), 1)
    if depth.min() > DEEP_VALLEY:
        return None
    valley = MIDDLES[depth.argmin()]
    return Split(column, float(depth.min()), float(valley), counts, values > valley)


def halved_within(
    cells: CheckedCells, splits: list[Split]
) -> list[tuple[Array, Split, float, float]]:
    """Links whose partial correlation halves within a split: that split, before and after."""
    values, links = cells.entered, cells.links[np.isin(cells.links, cells.markers).all(axis=1)]

    def partial(centred: Array) -> Array:
        covariance = centred.T @ centred / len(centred) + 1e-6 * np.eye(centred.shape[1])
        return partial_correlations(
            np.linalg.inv(covariance), np.searchsorted(cells.markers, links)
        )

    together = partial(values)
    found: dict[int, tuple[Array, Split, float, float]] = {}
    for split in splits:
        means = [values[side].mean(axis=0) for side in (~split.upper, split.upper)]
        within = partial(values - np.array(means)[split.upper.astype(int)])
        for link in np.flatnonzero(np.abs(within) < np.abs(together) / 2).tolist():
            found.setdefault(link, (links[link], split, together[link], within[link]))
    return list(found.values())
