"""Hubs, the degree distribution and communities of the selected edges."""

import numpy as np
from pydantic import Field

from edgewise.analysis.genes import degrees, in_reference, reference_arcs, regulators_of
from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.stats.communities import enriched_source, louvain
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import Figure, axis, figure, scatter

LISTED_HUBS = 50


class Hub(Schema):
    gene: str
    links: int
    known: int = Field(description="How many of its links the reference has")
    regulator: bool


class Community(Schema):
    genes: list[int] = Field(description="Indices into the genes, the best linked first")
    regulator: str | None = Field(description="The one whose known targets it most stands out for")
    targets: int = Field(description="How many of its genes are that regulator's known targets")


class Structure(Schema):
    hubs: list[Hub]
    degrees: Figure
    unlinked: int
    communities: list[Community] = Field(description="By the Louvain method, the largest first")
    modularity: float | None


def top_hubs(degree: Array) -> Array:
    order = np.argsort(-degree, kind="stable")[:LISTED_HUBS]
    return order[degree[order] > 0]


def structure(network: Network, _: NoQuestion) -> Structure:
    genes, pairs = len(network.markers), network.selected_pairs()
    degree, known = degrees(pairs, genes), degrees(pairs[in_reference(network, pairs)], genes)
    regulators, arcs = set(regulators_of(network).tolist()), reference_arcs(network)
    groups, modularity = louvain(pairs, network.seed)
    return Structure(
        hubs=[
            Hub(
                gene=network.markers[gene],
                links=degree[gene],
                known=known[gene],
                regulator=gene in regulators,
            )
            for gene in top_hubs(degree)
        ],
        degrees=_degree_figure(degree),
        unlinked=int((degree == 0).sum()),
        communities=[
            _described(group[np.argsort(-degree[group], kind="stable")], arcs, network.markers)
            for group in groups
        ],
        modularity=modularity,
    )


def _described(members: Array, arcs: Array, genes: tuple[str, ...]) -> Community:
    best, targets = enriched_source(members, arcs, len(genes))
    return Community(
        genes=members.tolist(), regulator=genes[best] if targets else None, targets=targets
    )


def _degree_figure(degree: Array) -> Figure:
    links, genes = np.unique(degree[degree > 0], return_counts=True)
    points = scatter(
        "markers",
        links.tolist(),
        genes.tolist(),
        marker={"size": 8},
        hovertemplate="%{y} genes have %{x} links<extra></extra>",
    )
    ticks = [step * 10**power for power in range(4) for step in (1, 2, 5)]
    return figure(
        "How many links genes have (degree distribution)",
        [points],
        xaxis=axis("Links", type="log", tickvals=ticks),
        yaxis=axis("Genes", type="log", tickvals=ticks),
    )
