"""The stored cells, as the checks of the data read them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from edgewise.analysis.genes import degrees
from edgewise.core.arrays import Array
from edgewise.results.network import Network
from edgewise.stats.linear import standardised
from edgewise.stats.scatter import part_means

MOST_CELLS = 20_000
MOST_MARKERS = 60
FLOOR_SHARE = 0.05


@dataclass(frozen=True)
class CheckedCells:
    """Arrays are (cells, markers), for the best-linked markers where there are very many."""

    markers: Array
    """(markers,) indices into the network's."""
    names: list[str]
    measured: Array
    """Centred within each sample, in standard deviations."""
    entered: Array
    """As the model saw them, in standard deviations."""
    at_floor: Array
    links: Array
    """(links, 2) those shown, as indices into the network's markers."""

    @classmethod
    def of(cls, network: Network, links: Array) -> Self:
        cells, total = network.prepared.cells, len(network.markers)
        markers = np.sort(np.argsort(-degrees(links, total), kind="stable")[:MOST_MARKERS])
        rows = slice(None, None, -(-len(cells.values) // MOST_CELLS))
        values, sample = cells.values[rows][:, markers].astype(np.float64), cells.sample[rows]
        floor = values.min(axis=0)
        at_floor = values == floor
        at_floor &= at_floor.sum(axis=0) > max(2, FLOOR_SHARE * len(values))
        values -= part_means(values, sample, np.ones(len(sample)))[sample]
        return cls(
            markers,
            [network.markers[marker] for marker in markers],
            standardised(values),
            standardised(cells.centred[rows][:, markers].astype(np.float64)),
            at_floor,
            links,
        )
