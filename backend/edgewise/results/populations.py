"""Each population's own estimate, and the cells that it rests on."""

from dataclasses import dataclass, replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.results.kinds import AnyEstimate
from edgewise.stats.pairs import all_pairs, partial_correlations, precision_of
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.study.prepared import CellSummary, Prepared

FLAT = 1e-12


@dataclass(frozen=True)
class PopulationFit:
    name: str
    estimate: AnyEstimate


def of_population(prepared: Prepared, name: str) -> Prepared:
    """That population's samples and stored cells alone."""
    own = np.array([sample.population == name for sample in prepared.samples])
    samples = [prepared.samples[index] for index in np.flatnonzero(own)]
    # A marker that a cell type lacks altogether is linked to nothing there.
    flat = np.add.reduce([np.diag(sample.scatter) for sample in samples]) <= 0
    if flat.any():
        samples = [replace(one, scatter=one.scatter + FLAT * np.diag(flat)) for one in samples]
    rows = own[prepared.cells.sample]
    cells = replace(
        prepared.cells,
        **{field: own[rows] for field, own in vars(prepared.cells).items() if own is not None},
    )
    renumbered = (np.cumsum(own, dtype=np.int32) - 1)[cells.sample]
    alone = replace(prepared, samples=tuple(samples), cells=replace(cells, sample=renumbered))
    if isinstance(alone, CellSummary) and alone.floor_shares and rows.any():
        # A marker that is dim in the whole may be bright here.
        columns = zip(prepared.cells.values.T, alone.floor_shares, strict=True)
        shares = (
            share and (values[rows] <= np.quantile(values, share)).mean()
            for values, share in columns
        )
        return replace(alone, floor_shares=tuple(map(float, shares)))
    return alone


def links_between(prepared: Prepared) -> Array:
    """(markers, markers) partial correlations in the mixed cells that the mixing alone makes.

    Zero for every other pair. Samples stay centred apart, so only populations' levels count.
    """
    counts = np.array([sample.count for sample in prepared.samples])
    apart = population_offsets(prepared)
    spread = np.sqrt(np.diag(prepared.scatter()) / prepared.degrees_of_freedom)
    within = prepared.correlation() * np.outer(spread, spread)
    mixed = within + (counts * apart.T) @ apart / counts.sum()
    pairs = all_pairs(len(spread))
    alone, together = (partial_correlations(precision_of(each), pairs) for each in (within, mixed))
    least = DEFAULT_DELTA + 2 / np.sqrt(counts.sum())
    made = (np.abs(together) > least) & (alone * np.sign(together) < np.abs(together) / 2)
    links = np.zeros_like(within)
    links[*pairs.T] = links[*pairs.T[::-1]] = np.where(made, together, 0)
    return links


def population_offsets(prepared: Prepared) -> Array:
    """(samples, markers) each one's mean, less that of the whole tube that it was cut from."""
    samples = prepared.samples
    tube = np.unique([sample.origin or sample.name for sample in samples], return_inverse=True)[1]
    means, counts = np.array([one.mean for one in samples]), [one.count for one in samples]
    totals = np.column_stack([np.bincount(tube, counts * marker) for marker in means.T])
    return means - (totals / np.bincount(tube, counts)[:, None])[tube]
