"""The edges and positions that a display puts on screen."""

import numpy as np
import pandas as pd

from edgewise.analysis.layouts.markers import (
    circle_order,
    circle_positions,
    force_positions,
    guiding_pairs,
)
from edgewise.analysis.scores import match_reference
from edgewise.core.arrays import Array
from edgewise.exports.display import Display
from edgewise.results.network import Network, is_wide, select_at_rate
from edgewise.views.graph.payload import DECIMALS


def edge_table(network: Network, display: Display) -> pd.DataFrame:
    """Every listed pair, strongest first, with `selected` following the display's threshold."""
    estimate, threshold = network.estimate, display.threshold
    table = network.pair_table(display.delta, display.rule)
    path = estimate.path
    sure = table.get("link_probability", table["probability"]).to_numpy(float)
    # The page decides on probabilities as they were sent to it.
    sure = sure.round(DECIMALS)
    bayesian, rate = network.probability() is not None, display.false_discovery_rate
    if bayesian and (rate is not None or threshold is not None):
        shown = sure > threshold if rate is None else select_at_rate(sure, rate)
        if "linked" in table:
            # A slider decides which links show; it never turns a line into an arrow.
            table["linked"], table["selected"] = shown, table["selected"] & shown
        else:
            table["selected"] = shown
    elif threshold is None:
        pass
    elif path is not None and path.strengths is not None:
        strengths = path.strengths[np.abs(path.penalties - threshold).argmin()]
        table[estimate.measure], table["selected"] = strengths, strengths != 0
    else:
        table["selected"] = table["score"] >= threshold
    if network.reference is not None:
        match = match_reference(network.reference, network.markers)
        table["in_reference"] = match.holds(estimate.pairs, directed=estimate.directed)
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def drawn_edges(network: Network, display: Display) -> pd.DataFrame:
    """One row for each line on screen, with `arrow` where the data give it a direction."""
    table = edge_table(network, display)
    table["arrow"] = table["selected"] & network.estimate.directed & table.get("compelled", True)
    drawn = table[table["selected"] | table.get("linked", False)]
    drawn = drawn.sort_values("arrow", ascending=False, kind="stable")
    ends = pd.Series(map(frozenset, zip(drawn["source"], drawn["target"], strict=True)))
    drawn = drawn[~ends.duplicated().to_numpy()].sort_index()
    return drawn.drop(columns=["selected", "linked"], errors="ignore").dropna(axis=1, how="all")


def positions(network: Network, display: Display) -> Array:
    """(markers, 2) from -1 to 1, with y downwards."""
    pairs = guiding_pairs(network)
    if is_wide(network):
        from edgewise.views.genes.overview import overview_positions

        places = overview_positions(len(network.markers), pairs)
    else:
        order = circle_order(len(network.markers), pairs)
        places = (
            force_positions(order, pairs) if display.layout == "force" else circle_positions(order)
        )
    return np.array(
        [display.positions.get(name, at) for name, at in zip(network.markers, places, strict=True)]
    )
