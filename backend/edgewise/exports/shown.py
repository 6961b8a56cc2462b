"""The edges and positions that a display puts on screen."""

import numpy as np
import pandas as pd

from edgewise.analysis.layouts.markers import (
    circle_order,
    circle_positions,
    force_positions,
    guiding_pairs,
)
from edgewise.core.arrays import Array
from edgewise.exports.display import Display
from edgewise.results.network import Network, is_wide
from edgewise.views.genes.overview import gene_positions


def edge_table(network: Network, display: Display) -> pd.DataFrame:
    """Every listed pair, best first, with `selected` following the display's threshold."""
    return network.table(display).ranked(marks=True)


def drawn_edges(network: Network, display: Display) -> pd.DataFrame:
    """One row for each line on screen, with `arrow` where the data give it a direction."""
    table = network.table(display)
    drawn = table.frame(marks=True).assign(arrow=table.arrow).iloc[table.lines]
    return drawn.drop(columns=["selected", "linked"], errors="ignore").dropna(axis=1, how="all")


def positions(network: Network, display: Display) -> Array:
    """(markers, 2) from -1 to 1, with y downwards."""
    if is_wide(network):
        places = gene_positions(network)
    else:
        pairs = guiding_pairs(network)
        order = circle_order(len(network.markers), pairs)
        places = (
            force_positions(order, pairs) if display.layout == "force" else circle_positions(order)
        )
    return np.array(
        [display.positions.get(name, at) for name, at in zip(network.markers, places, strict=True)]
    )
