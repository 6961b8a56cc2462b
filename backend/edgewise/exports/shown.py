"""Where a display puts the markers."""

import numpy as np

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
