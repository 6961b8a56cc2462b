"""One marker: its distribution, how much of it the others explain, and how connected it is."""

import numpy as np
from pydantic import Field

from edgewise.analysis.given import given_others, marker_index
from edgewise.core.schema import Schema
from edgewise.results.kinds import WithPosterior
from edgewise.results.network import Network, is_wide
from edgewise.stats.densities import extent
from edgewise.study.prepared import CellSummary
from edgewise.views.evidence.densities import FEWEST_CELLS, density_curve, withheld
from edgewise.views.figures import INK, SERIES, Figure, axis, figure, label, numbers
from edgewise.views.graph.edges import slider_deltas
from edgewise.views.graph.labels import shortened

INTERVAL = (0.05, 0.5, 0.95)


class Marker(Schema):
    name: str


class MarkerEvidence(Schema):
    channel: str | None
    explained: float = Field(description="The share of its variance (adjusted R²)")
    explained_by: list[str] | None = Field(description="Null when it is every other marker")
    distribution: Figure
    degree: list[tuple[float, float, float]] = Field(
        description="Links stronger than each of the graph's deltas: 5%, median and 95%"
    )
    strength: tuple[float, float, float] | None = Field(description="Its summed |ρ|, likewise")


def marker_evidence(network: Network, asked: Marker) -> MarkerEvidence:
    marker, prepared = marker_index(network, asked.name), network.prepared
    given = given_others(network, [marker])
    place, others = given.columns.index(marker), len(given.columns) - 1
    unexplained = (
        prepared.degrees_of_freedom
        / (prepared.degrees_of_freedom - others)
        / given.precision[place, place]
    )
    degree, strength = [], None
    if isinstance(estimate := network.estimate, WithPosterior):
        rows = network.table().best
        sizes = np.abs(
            estimate.posterior.draws[:, :, rows[(estimate.pairs[rows] == marker).any(1)]]
        )
        counts = [(sizes > delta).sum(axis=2) for delta in slider_deltas(network)]
        degree = np.quantile(counts, INTERVAL, axis=(1, 2), method="nearest").T.tolist()
        strength = numbers(np.quantile(sizes.sum(axis=2), INTERVAL))
    return MarkerEvidence(
        channel=prepared.channels[marker]
        if prepared.channels and isinstance(prepared, CellSummary)
        else None,
        explained=round(max(0, 1 - unexplained), 4),
        explained_by=None
        if given.complete
        else [network.markers[other] for other in given.columns if other != marker],
        distribution=_distribution(network, marker),
        degree=degree,
        strength=strength,
    )


def _distribution(network: Network, marker: int) -> Figure:
    cells, samples = network.prepared.cells, network.prepared.samples
    values = cells.values[:, marker]
    if len(values) < FEWEST_CELLS:
        return withheld("Distribution")
    ends = extent(values)
    conditions, of_sample = np.unique([s.condition or "" for s in samples], return_inverse=True)
    curves = [density_curve(values, ends) | {"fill": "tozeroy", "line": {"color": INK, "width": 1}}]
    if 1 < len(conditions) <= len(SERIES):
        groups = [values[of_sample[cells.sample] == index] for index in range(len(conditions))]
        curves = [
            density_curve(group, ends) | {"name": label(shortened(condition))}
            for condition, group in zip(conditions, groups, strict=True)
            if len(group) >= FEWEST_CELLS
        ] or curves
    return figure(
        "Distribution",
        curves,
        xaxis=axis(
            f"{shortened(network.markers[marker])}, transformed", showgrid=False, zeroline=False
        ),
        yaxis=axis(visible=False, rangemode="tozero"),
        margin={"l": 12, "r": 12, "t": 8, "b": 40},
        height=200,
    )


def offline_markers(network: Network) -> list[Marker]:
    return [] if is_wide(network) else [Marker(name=name) for name in network.markers]
