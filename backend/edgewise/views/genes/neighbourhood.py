"""One gene's partners: those selected, the near misses, and the known ones that were not found."""

import numpy as np
from pydantic import Field

from edgewise.analysis.genes import find_genes, reference_arcs
from edgewise.analysis.tested import were_tested
from edgewise.core.schema import Schema
from edgewise.results.estimate import Thresholds, WithInterval
from edgewise.results.kinds import SearchedGraph
from edgewise.results.network import Network
from edgewise.views.figures import numbers

RUNNERS_UP = 10


class GeneQuestion(Thresholds):
    gene: str


class Partner(Schema):
    gene: str
    selected: bool
    probability: float | None
    strength: float | None
    lower: float | None
    upper: float | None
    known: bool = Field(description="Whether the reference joins the two")
    arrow: str | None = Field(description='"to" or "from" the partner, where that is supported')
    confidence: float | None = Field(description="The share of resamples that had the edge")


class Neighbourhood(Schema):
    gene: str
    partners: list[Partner] = Field(description="The selected ones first, then the runners-up")
    missed: list[str] = Field(description="Partners in the reference, tested but not selected")


def neighbourhood(network: Network, question: GeneQuestion) -> Neighbourhood:
    (gene,) = find_genes(network, [question.gene])
    estimate, table, arcs = network.estimate, network.table(question), reference_arcs(network)
    own, others = (table.pairs == gene).any(axis=1), table.pairs.sum(axis=1) - gene
    lines = table.lines[own[table.lines]]
    hidden = table.order[(own & ~table.shown & (table.score > 0))[table.order]]
    measures = {
        "probability": table.sure,
        "strength": table.strength,
        "lower": estimate.lower if isinstance(estimate, WithInterval) else None,
        "upper": estimate.upper if isinstance(estimate, WithInterval) else None,
        "confidence": estimate.confidence if isinstance(estimate, SearchedGraph) else None,
    }
    arcs = arcs[(arcs == gene).any(axis=1)]
    known = arcs[were_tested(network, arcs)].sum(axis=1) - gene
    arrow = np.where(table.pairs[:, 0] == gene, "to", "from")
    partners = [
        Partner(
            gene=network.markers[others[row]],
            selected=bool(table.shown[row]),
            known=others[row] in known,
            arrow=arrow[row] if table.shown[row] and table.oriented[row] else None,
            **{name: None if of is None else numbers(of[row]) for name, of in measures.items()},
        )
        for row in (*lines, *hidden[:RUNNERS_UP])
    ]
    missed = [network.markers[other] for other in np.setdiff1d(known, others[lines])]
    return Neighbourhood(
        gene=network.markers[gene], partners=partners, missed=sorted(missed, key=str.casefold)
    )
