"""How well arrows and lines match a reference with directions."""

import numpy as np
from pydantic import Field

from edgewise.core.schema import Schema
from edgewise.reading.reference import Reference
from edgewise.results.kinds import GraphPosterior
from edgewise.results.network import Network
from edgewise.results.reference import match_reference
from edgewise.stats.metrics import average_precision


class ArrowScores(Schema):
    reference: str
    arcs: int = Field(description="In the reference, between this network's markers")
    arrows: int
    right: int = Field(description="Arrows that the reference has, the same way round")
    reversed: int
    undirected: int = Field(description="Plain lines where the reference has an arrow")
    extra: int = Field(description="Arrows and lines where the reference has no link")
    missing: int
    distance: int = Field(description="Structural Hamming distance: pairs drawn differently")
    pointed_distance: int = Field(description="The same with every line pointed its likelier way")
    empty_distance: int = Field(description="That of a graph with no links")
    average_precision: float


def score_arrows(network: Network, estimate: GraphPosterior, reference: Reference) -> ArrowScores:
    """A pair that the reference lists both ways round is taken as a plain line."""
    table = network.table()
    match = match_reference(reference, network.markers)
    forward, backward = (
        match.holds(pairs, directed=True) for pairs in (estimate.pairs, estimate.pairs[:, ::-1])
    )
    arrow = table.arrow
    arrows = np.zeros((len(network.markers),) * 2, bool)
    arrows[*estimate.pairs.T] = arrow
    once = estimate.pairs[:, 0] < estimate.pairs[:, 1]
    linked = once & table.shown
    line = linked & ~(arrows | arrows.T)[*estimate.pairs.T]
    known = forward | backward
    onwards = estimate.probability >= estimate.link_probability / 2
    agrees = (forward == onwards) & (backward != onwards)
    faults = {
        "reversed": int((arrow & backward & ~forward).sum()),
        "undirected": int((line & (forward != backward)).sum()),
        "extra": int((linked & ~known).sum()),
        "missing": int((once & known & ~linked).sum()),
    }
    right, score = int((arrow & forward).sum()), table.score
    return ArrowScores(
        reference=reference.name,
        arcs=len(match.arcs),
        arrows=int(arrow.sum()),
        right=right,
        distance=sum(faults.values()) + int((arrow & forward & backward).sum()),
        pointed_distance=faults["extra"]
        + faults["missing"]
        + int((linked & known & ~agrees).sum()),
        empty_distance=len(match.pairs),
        average_precision=average_precision(score, forward),
        **faults,
    )
