"""One gene's partners: those selected, the near misses, and the known ones that were not found."""

import numpy as np
from pydantic import Field

from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.views.figures import numbers
from edgewise.views.genes.links import find_genes, reference_arcs

RUNNERS_UP = 10


class GeneQuestion(Schema):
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
    missed: list[str] = Field(description="Partners in the reference that are not selected")


def neighbourhood(network: Network, question: GeneQuestion) -> Neighbourhood:
    (gene,) = find_genes(network, [question.gene])
    pairs, arcs = network.estimate.pairs, reference_arcs(network)
    edges = network.table()
    table = edges.frame()[(pairs == gene).any(axis=1)]
    table = table[table["selected"] | (table["score"] > 0)]
    table = table.assign(sure=table["probability"].where(table["selected"]))
    table = table.sort_values(["selected", "sure", "score"], ascending=False)
    table = table.head(int(table["selected"].sum()) + RUNNERS_UP)
    others = pairs[table.index].sum(axis=1) - gene
    known = arcs[(arcs == gene).any(axis=1)].sum(axis=1) - gene
    direction = np.where(pairs[table.index, 0] == gene, "to", "from")
    absent = np.full(len(table), np.nan)
    columns = {
        "gene": [network.markers[other] for other in others],
        "selected": table["selected"].tolist(),
        "strength": numbers(edges.strength[table.index]),
        "known": np.isin(others, known).tolist(),
        "arrow": np.where(edges.arrow[table.index], direction, np.array(None)).tolist(),
    } | {
        name: numbers(table.get(name, absent))
        for name in ("probability", "lower", "upper", "confidence")
    }
    missed = np.setdiff1d(known, others[table["selected"].to_numpy()])
    return Neighbourhood(
        gene=network.markers[gene],
        partners=[
            Partner(**dict(zip(columns, row, strict=True)))
            for row in zip(*columns.values(), strict=True)
        ],
        missed=sorted((network.markers[other] for other in missed), key=str.casefold),
    )
