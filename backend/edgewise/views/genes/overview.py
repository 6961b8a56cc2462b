"""The genes of a large network, each with a place. Its edges are in the `graph` view."""

import numpy as np
from pydantic import Field

from edgewise.analysis.genes import degrees, reference_pairs, regulators_of
from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import numbers
from edgewise.views.graph.edges import MOST_WIDE_PAIRS


class Overview(Schema):
    genes: list[str]
    regulators: list[int]
    known_links: list[int] = Field(description="By gene, how many links the reference has")
    positions: list[list[float]] = Field(description="By gene: x and y, -1 to 1, y downwards")


def overview_positions(markers: int, pairs: Array) -> Array:
    """(markers, 2) from -1 to 1: linked genes in a disc, and the others in rings round it."""
    from edgewise.analysis.layouts.wide import spring_layout

    linked, renumbered = np.unique(pairs, return_inverse=True)
    alone = np.setdiff1d(np.arange(markers), linked)
    positions = np.empty((markers, 2))
    inner = 1 - 0.12 * len(alone) / markers
    if len(linked):
        disc = spring_layout(renumbered.reshape(-1, 2), len(linked))
        positions[linked] = disc * (inner - 0.04 * bool(len(alone)))
    # A sunflower's spiral spreads any number of points evenly.
    turns = np.arange(len(alone))
    radius, angle = inner + (1 - inner) * turns / max(1, len(alone)), turns * np.pi * (3 - 5**0.5)
    positions[alone] = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return positions


def gene_positions(network: Network) -> Array:
    table = network.table()
    return overview_positions(len(network.markers), table.pairs[table.lines[:MOST_WIDE_PAIRS]])


def overview(network: Network, _: NoQuestion) -> Overview:
    return Overview(
        genes=list(network.markers),
        regulators=regulators_of(network).tolist(),
        known_links=degrees(reference_pairs(network), len(network.markers)).tolist(),
        positions=numbers(gene_positions(network)),
    )
