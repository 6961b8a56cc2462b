"""The whole of a large network, as a list of its strongest edges and a place for each gene."""

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.results.kinds import PenaltyPath
from edgewise.results.network import Network
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import numbers
from edgewise.views.genes.links import Links, degrees, links_of, reference_pairs, regulators_of

MOST_DRAWN = 20_000
LEAST_PROBABILITY = 0.1


class Overview(Schema):
    genes: list[str]
    regulators: list[int]
    known_links: list[int] = Field(description="By gene, how many links the reference has")
    positions: list[tuple[float, float]] = Field(description="By gene, -1 to 1, y downwards")
    links: Links = Field(description="The selected edges and the runners-up, by falling level")
    levels: list[float] = Field(description="Each link's probability, or else its score")
    dropped: list[list[int]] = Field(
        description="By step of a penalty path, the links that entered earlier but are absent there"
    )
    selected: list[bool]
    arrows: list[bool] = Field(description="Whether each link's direction is supported")
    selected_count: int = Field(description="Including any past the most that are drawn")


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


def shown_strength(network: Network) -> Array:
    """(pairs,) the strength; for a pair that enters later on a penalty path, that at its end."""
    estimate = network.estimate
    if not isinstance(estimate, PenaltyPath):
        return estimate.strength
    return np.where(estimate.strength != 0, estimate.strength, estimate.strengths[-1])


def _dropped(network: Network, rows: Array) -> list[list[int]]:
    path = network.estimate
    if not isinstance(path, PenaltyPath) or not path.walked:
        return []
    present = path.strengths[:, rows] != 0
    return [np.flatnonzero(step).tolist() for step in np.logical_or.accumulate(present) & ~present]


def overview(network: Network, _: NoQuestion) -> Overview:
    table = network.table()
    probability, selected, score = table.probability, table.selected, table.score
    levels = score if probability is None else probability
    worthy = selected | (levels > (0 if probability is None else LEAST_PROBABILITY))
    rows = np.lexsort([-levels, ~selected])[: min(MOST_DRAWN, worthy.sum())]
    rows = rows[np.lexsort([-score[rows], -levels[rows]])]
    pairs = network.estimate.pairs[rows]
    return Overview(
        genes=list(network.markers),
        regulators=regulators_of(network).tolist(),
        known_links=degrees(reference_pairs(network), len(network.markers)).tolist(),
        positions=numbers(overview_positions(len(network.markers), pairs[selected[rows]])),
        links=links_of(network, pairs, shown_strength(network)[rows]),
        levels=levels[rows].tolist(),
        dropped=_dropped(network, rows),
        selected=selected[rows].tolist(),
        arrows=table.oriented[rows].tolist(),
        selected_count=int(selected.sum()),
    )
