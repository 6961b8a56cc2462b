"""Everything that follows the page's sliders, in one answer, so that moving them asks nothing."""

from dataclasses import asdict
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from edgewise.analysis.comparison import by_batch
from edgewise.analysis.layouts.markers import (
    circle_order,
    circle_positions,
    force_positions,
    guiding_pairs,
)
from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.core.schema import Schema
from edgewise.models.registry import get_model
from edgewise.results.edges import EdgeTable
from edgewise.results.kinds import PenaltyPath, WithPosterior
from edgewise.results.network import Network, OwnNetwork, is_wide
from edgewise.results.reference import KnownStep, Match
from edgewise.study.prepared import ExpressionMatrix
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import numbers
from edgewise.views.graph.colours import Colouring, colourings
from edgewise.views.graph.edges import (
    GraphEdge,
    graph_edges,
    listed_rows,
    slider_deltas,
    slider_levels,
)


class GraphPath(Schema):
    penalties: list[float] = Field(description="Falling")
    chosen: int


class GraphScoring(Schema):
    known: int = Field(description="The reference's pairs that the fit could have found")
    chance: float
    average_precision: float = Field(description="At the fit's own δ and rule")


class GraphKnownPath(Schema):
    pair: tuple[int, int]
    steps: list[KnownStep]


class GraphReference(Schema):
    name: str
    arcs: list[tuple[int, int]] = Field(description="For a wide network, those among its edges")
    pairs: int = Field(description="How many pairs of markers it joins")
    unmatched: list[str]
    aliases: dict[str, str]
    names: list[list[str]] = Field(description="By marker, what the reference calls it")
    genes: dict[str, list[str]] = Field(description="Those of the names that the user set")
    columns: tuple[str, str] | None = Field(description="Those in use, from and to")
    column_choices: list[str]
    through: int = Field(description="How many unmeasured nodes a known path may pass")
    directed: bool
    paths: list[GraphKnownPath]
    method: str = Field(description="The methods text's sentences on how it was matched")
    scoring: GraphScoring | None


class GraphConvergence(Schema):
    settled: bool
    chains: int
    draws: int
    r_hat: float | None
    effective_draws: float | None
    divergences: int | None
    largest_error: float | None


class GraphBetween(Schema):
    source: int
    target: int
    strength: float = Field(description="The partial correlation in the mixed cells")


class Graph(Schema):
    model: str
    kind: str = Field(description="The kind of estimate")
    title: str
    options: dict[str, Any]
    versions: dict[str, str]
    measure: Literal["partial_correlation", "difference"]
    directed: bool
    resamples: bool = Field(description="Whether the model has the bootstrap analysis")
    expression: bool
    wide: bool = Field(description="Too many markers for a circle: strongest edges, no layouts")
    markers: list[str]
    cells: int
    samples: int
    conditions: list[str]
    populations: list[str]
    population: str | None = Field(description="The one whose own network this is")
    own_networks: list[str] = Field(description="The populations that have one, largest first")
    between: list[GraphBetween] = Field(description="Links that the mixing of populations makes")
    donors: int
    batches: int = Field(description="Zero unless the fit has replicates in several")
    notes: list[Note]
    convergence: GraphConvergence
    delta: float
    deltas: list[float] = Field(description="The δ slider's stops; empty without a posterior")
    rules: list[str] = Field(description="The keys of each edge's curves, the default first")
    false_discovery_rate: float | None = Field(description="The rate at which the model selects")
    path: GraphPath | None
    edges: list[GraphEdge] = Field(description="Best first")
    best_unlisted: float | None = Field(
        description="The highest probability, or else score, among the pairs left out"
    )
    order: list[int] = Field(description="The markers round the circle, clockwise from the top")
    circle: list[tuple[float, float]] = Field(description="By marker, -1 to 1, y downwards")
    force: list[tuple[float, float]]
    colourings: list[Colouring] = Field(description="The ways to colour the markers")
    reference: GraphReference | None


class OwnGraphs(Schema):
    graphs: list[Graph] = Field(description="Each population's, on the layout of the whole")


class _Layout(NamedTuple):
    order: list[int]
    circle: list[tuple[float, float]]
    force: list[tuple[float, float]]


def _layout(network: Network) -> _Layout:
    if is_wide(network):
        return _Layout([], [], [])
    guides = guiding_pairs(network)
    order = circle_order(len(network.markers), guides)
    return _Layout(order, numbers(circle_positions(order)), numbers(force_positions(order, guides)))


def graph(network: Network, _: NoQuestion) -> Graph:
    return _graph(network, _layout(network))


def own_graphs(network: Network, _: NoQuestion) -> OwnGraphs:
    layout = _layout(network)
    return OwnGraphs(graphs=[_graph(network.within(name), layout) for name in network.own_networks])


def _graph(network: Network, layout: _Layout) -> Graph:
    estimate, prepared, wide = network.estimate, network.prepared, is_wide(network)
    sampled = estimate if isinstance(estimate, WithPosterior) else None
    path = estimate if isinstance(estimate, PenaltyPath) and estimate.walked else None
    table = network.table()
    rows = listed_rows(network, table)
    unlisted = np.delete(slider_levels(table), rows)
    between = np.argwhere(np.triu(network.between)).tolist() if network.populations else []
    return Graph(
        model=network.model,
        kind=estimate.kind,
        title=get_model(network.model).title,
        options=network.options,
        versions=network.versions,
        measure=estimate.measure,
        directed=estimate.directed,
        resamples=get_model(network.model).bootstrap is not None,
        expression=isinstance(prepared, ExpressionMatrix),
        wide=wide,
        markers=list(network.markers),
        cells=sum(sample.count for sample in network.samples),
        samples=len({sample.origin or sample.name for sample in network.samples}),
        conditions=list(dict.fromkeys(s.condition for s in prepared.samples if s.condition)),
        populations=list(dict.fromkeys(s.population for s in prepared.samples if s.population)),
        population=network.name if isinstance(network, OwnNetwork) else None,
        own_networks=network.own_networks,
        between=[
            GraphBetween(source=a, target=b, strength=round(network.between[a, b], 4))
            for a, b in between
        ],
        donors=len({sample.donor for sample in network.samples if sample.donor}),
        batches=len(by_batch(network)),
        notes=list(network.notes),
        convergence=GraphConvergence(
            **{
                name: value if value is None or np.isfinite(value) else None
                for name, value in asdict(estimate.convergence).items()
            }
        ),
        delta=network.delta,
        deltas=slider_deltas(network),
        rules=list(sampled.posterior.sizes) if sampled else [],
        false_discovery_rate=sampled.false_discovery_rate if sampled else None,
        path=path and GraphPath(penalties=path.penalties.tolist(), chosen=path.chosen),
        edges=graph_edges(network, table, rows),
        best_unlisted=float(unlisted.max()) if len(unlisted) else None,
        **layout._asdict(),
        colourings=[] if wide else colourings(network),
        reference=_reference(network, table, rows),
    )


def _reference(network: Network, table: EdgeTable, rows: Array) -> GraphReference | None:
    match = network.match
    if network.reference is None or match is None:
        return None
    arcs, scoring = match.arcs, table.scoring()
    if is_wide(network):
        arcs = arcs[Match(table.pairs[rows], match.markers).holds(arcs)]
    return GraphReference(
        name=network.reference.name,
        arcs=arcs.tolist(),
        pairs=len(match.pairs),
        unmatched=match.unmatched,
        aliases=network.reference.aliases,
        names=match.names,
        genes=network.reference.genes,
        columns=match.columns,
        column_choices=list(network.reference.table.columns) if network.reference.table else [],
        through=network.reference.through,
        directed=match.directed,
        paths=[
            GraphKnownPath(pair=pair, steps=match.path(*pair))
            for pair in Match(arcs, match.markers).pairs.tolist()
        ],
        method=match.method(network.markers),
        scoring=scoring and GraphScoring.model_validate(scoring, from_attributes=True),
    )
