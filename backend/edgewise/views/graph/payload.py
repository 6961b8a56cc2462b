"""Everything that follows the page's sliders, in one answer, so that moving them asks nothing."""

from dataclasses import asdict
from typing import Any, Literal

import numpy as np
from pydantic import Field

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
from edgewise.results.kinds import PenaltyPath, WithPosterior
from edgewise.results.network import Network, is_wide
from edgewise.study.prepared import ExpressionMatrix
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import numbers

SLIDER_DELTAS = np.arange(61) / 100
# A wide network lists its selected edges, within these bounds.
FEWEST_WIDE_PAIRS, MOST_WIDE_PAIRS = 2_000, 10_000
DECIMALS = 4


class GraphEdge(Schema):
    source: int = Field(description="Index into the markers")
    target: int
    strength: float | None = Field(description="The partial correlation, or the difference")
    lower: float | None
    upper: float | None
    marginal: float | None = Field(description="The plain correlation within samples")
    score: float
    probability: float | None = Field(description="At the fit's own δ")
    selected: bool
    size: float = Field(description="The expected absolute strength, which breaks ties")
    curves: dict[str, list[float]] = Field(
        description="By rule, the probability at each of `deltas`. Trailing zeros are left out"
    )
    path: list[float] = Field(
        description="The strength at each of the path's penalties. Leading zeros are left out"
    )
    extras: dict[str, bool | float | str | None] = Field(description="The model's own columns")


class GraphPath(Schema):
    penalties: list[float] = Field(description="Falling")
    chosen: int
    has_strengths: bool = Field(description="If not, a pair is present where score >= penalty")


class GraphReference(Schema):
    name: str
    arcs: list[tuple[int, int]] = Field(description="For a wide network, those among its edges")
    pairs: int = Field(description="How many pairs of markers it joins")
    unmatched: list[str]
    aliases: dict[str, str]


class GraphConvergence(Schema):
    settled: bool
    chains: int
    draws: int
    r_hat: float | None
    effective_draws: float | None
    divergences: int | None
    largest_error: float | None


class Graph(Schema):
    model: str
    title: str
    options: dict[str, Any]
    versions: dict[str, str]
    measure: Literal["partial_correlation", "difference"]
    directed: bool
    expression: bool
    wide: bool = Field(description="Too many markers for a circle: strongest edges, no layouts")
    markers: list[str]
    cells: int
    samples: int
    conditions: list[str]
    populations: list[str]
    donors: int
    notes: list[Note]
    convergence: GraphConvergence
    delta: float
    deltas: list[float] = Field(description="The δ slider's stops; empty without a posterior")
    rules: list[str] = Field(description="The keys of each edge's curves, the default first")
    false_discovery_rate: float | None = Field(description="The rate at which the model selects")
    path: GraphPath | None
    edges: list[GraphEdge] = Field(description="Strongest first")
    order: list[int] = Field(description="The markers round the circle, clockwise from the top")
    circle: list[tuple[float, float]] = Field(description="By marker, -1 to 1, y downwards")
    force: list[tuple[float, float]]
    reference: GraphReference | None


def slider_deltas(network: Network) -> list[float]:
    if not isinstance(network.estimate, WithPosterior):
        return []
    return np.union1d(SLIDER_DELTAS, [network.delta]).tolist()


def graph(network: Network, _: NoQuestion) -> Graph:
    estimate, prepared, wide = network.estimate, network.prepared, is_wide(network)
    sampled = estimate if isinstance(estimate, WithPosterior) else None
    path = estimate if isinstance(estimate, PenaltyPath) and estimate.walked else None
    deltas = slider_deltas(network)
    edges = _edges(network, deltas)
    guides = guiding_pairs(network)
    order = [] if wide else circle_order(len(network.markers), guides)
    return Graph(
        model=network.model,
        title=get_model(network.model).title,
        options=network.options,
        versions=network.versions,
        measure=estimate.measure,
        directed=estimate.directed,
        expression=isinstance(prepared, ExpressionMatrix),
        wide=wide,
        markers=list(network.markers),
        cells=sum(sample.count for sample in network.samples),
        samples=len(network.samples),
        conditions=list(dict.fromkeys(s.condition for s in prepared.samples if s.condition)),
        populations=list(dict.fromkeys(s.population for s in prepared.samples if s.population)),
        donors=len({sample.donor for sample in network.samples if sample.donor}),
        notes=list(network.notes),
        convergence=GraphConvergence(
            **{
                name: value if value is None or np.isfinite(value) else None
                for name, value in asdict(estimate.convergence).items()
            }
        ),
        delta=network.delta,
        deltas=deltas,
        rules=list(sampled.posterior.sizes) if sampled else [],
        false_discovery_rate=sampled.false_discovery_rate if sampled else None,
        path=None
        if path is None
        else GraphPath(
            penalties=path.penalties.tolist(),
            chosen=path.chosen,
            has_strengths=True,
        ),
        edges=edges,
        order=order,
        circle=[] if wide else numbers(circle_positions(order)),
        force=[] if wide else numbers(force_positions(order, guides)),
        reference=_reference(network, edges),
    )


def _edges(network: Network, deltas: list[float]) -> list[GraphEdge]:
    estimate = network.estimate
    sampled = estimate if isinstance(estimate, WithPosterior) else None
    path = estimate if isinstance(estimate, PenaltyPath) and estimate.walked else None
    judged = network.table()
    table = judged.frame().iloc[judged.order]
    if is_wide(network):
        room = int(np.clip(table["selected"].sum(), FEWEST_WIDE_PAIRS, MOST_WIDE_PAIRS))
        kept = table.sort_values("selected", ascending=False, kind="stable").head(room)
        table = table[table.index.isin(kept.index)]
    rows = table.index.to_numpy()
    pairs = estimate.pairs[rows]
    posterior = sampled.posterior if sampled else None
    size = posterior.expected_size() if posterior else np.abs(estimate.strength)
    curves = {
        rule: _trimmed(np.array([posterior.probability(d, rule)[rows] for d in deltas]), "b")
        for rule in posterior.sizes
    } if posterior else {}  # fmt: skip
    own = [name for name in estimate.columns(judged) if name not in ("lower", "upper")]
    extras = table[own].round(DECIMALS).replace([np.inf, -np.inf], np.nan)
    extras = extras.astype(object).where(extras.notna(), None)
    columns = {
        "source": pairs[:, 0].tolist(),
        "target": pairs[:, 1].tolist(),
        "strength": numbers(table[estimate.measure]),
        "lower": numbers(table["lower"]),
        "upper": numbers(table["upper"]),
        "marginal": numbers(network.prepared.pair_correlations(pairs)),
        "score": table["score"].tolist(),
        "probability": numbers(table["probability"], DECIMALS),
        "selected": table["selected"].tolist(),
        "size": numbers(size[rows], 6),
        "curves": [{rule: curves[rule][row] for rule in curves} for row in range(len(rows))],
        "path": [[]] * len(rows)
        if path is None
        else _trimmed(_visibly_nonzero(path.strengths[:, rows]), "f"),
        "extras": [dict(zip(extras, row, strict=True)) for row in extras.to_numpy().tolist()],
    }
    return [
        GraphEdge(**dict(zip(columns, edge, strict=True)))
        for edge in zip(*columns.values(), strict=True)
    ]


def _visibly_nonzero(strengths: Array) -> Array:
    """Rounding must not turn a present pair into an absent one."""
    return np.sign(strengths) * np.maximum(np.abs(strengths), 10.0**-DECIMALS)


def _trimmed(by_step: Array, end: Literal["f", "b"]) -> list[list[float]]:
    """Each column of (steps, pairs), rounded, without the zeros at its front or back."""
    values = by_step.astype(np.float64).round(DECIMALS).T
    if end == "f":
        zeros = (np.cumsum(values != 0, axis=1) == 0).sum(axis=1)
        return [row[count:] for row, count in zip(values.tolist(), zeros, strict=True)]
    lengths = (np.cumsum(values[:, ::-1] != 0, axis=1) > 0).sum(axis=1)
    return [row[:length] for row, length in zip(values.tolist(), lengths, strict=True)]


def _reference(network: Network, edges: list[GraphEdge]) -> GraphReference | None:
    match = network.match
    if network.reference is None or match is None:
        return None
    arcs = match.arcs.tolist()
    if is_wide(network):
        listed = {frozenset((edge.source, edge.target)) for edge in edges}
        arcs = [arc for arc in arcs if frozenset(arc) in listed]
    return GraphReference(
        name=network.reference.name,
        arcs=arcs,
        pairs=len(match.pairs),
        unmatched=match.unmatched,
        aliases=network.reference.aliases,
    )
