"""Conditions and their targets, what orients each arrow, and where to draw it all."""

import numpy as np
from pydantic import Field

from edgewise.analysis.layouts.layers import layered_positions
from edgewise.analysis.layouts.markers import circle_order, circle_positions
from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.models.causal.stability import ON_RANKS, SURE
from edgewise.models.causal.wording import ASSUMPTIONS, PROBABLE_TARGET
from edgewise.results.kinds import GraphPosterior, Perturbations
from edgewise.results.network import Network
from edgewise.views.causal.accuracy import Accuracy, accuracy
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import (
    INK,
    SERIES,
    Figure,
    figure,
    heatmap,
    names_axis,
    numbers,
    scatter,
)

TARGETS_A_CONDITION = 3
"""With more than this on average, the targets hide the pathway, and start switched off."""


class Target(Schema):
    condition: str
    marker: int
    probability: float
    expected: bool = Field(description="Named by the user")


class Orientation(Schema):
    source: int
    target: int
    conditions: list[str] = Field(description="Those that perturb one end and not the other")
    nearby: list[str] = Field(description="Those that orient an arrow from which this one follows")


class Layouts(Schema):
    conditions: list[str] = Field(description="These follow the markers in each list of places")
    layers: list[tuple[float, float]]
    circle: list[tuple[float, float]]


class ArrowRule(Schema):
    probability: float = SURE
    resample_support: float
    rank_probability: float = ON_RANKS


class Pathway(Schema):
    assumptions: str
    rule: ArrowRule
    resampled: str
    control: str | None
    targets: list[Target] = Field(description="Probable or expected")
    crowded: bool
    orientations: list[Orientation]
    plain: Layouts
    with_conditions: Layouts
    targets_figure: Figure | None
    accuracy: Accuracy | None


def offline(network: Network) -> list[NoQuestion]:
    return [NoQuestion()] if isinstance(network.estimate, GraphPosterior) else []


def pathway(network: Network, _: NoQuestion) -> Pathway:
    estimate = network.estimate
    if not isinstance(estimate, GraphPosterior):
        raise InputError("This fit has no pathway. Fit the causal model first.")
    perturbed = estimate.perturbations
    probabilities = perturbed.targets
    conditions = np.array(perturbed.conditions, object)
    expected = np.zeros(probabilities.shape, bool)
    for condition, marker in perturbed.named_targets:
        expected[conditions == condition, network.markers.index(marker)] = True
    probable = probabilities > PROBABLE_TARGET
    acting = probable.any(axis=1)
    direct, nearby = perturbed.orients, perturbed.orients_nearby
    return Pathway(
        assumptions=ASSUMPTIONS,
        rule=ArrowRule(resample_support=estimate.least_support),
        resampled=estimate.resampled,
        control=perturbed.control,
        targets=[
            Target(
                condition=conditions[condition],
                marker=marker,
                probability=round(probabilities[condition, marker], 4),
                expected=bool(expected[condition, marker]),
            )
            for condition, marker in np.argwhere(probable | expected).tolist()
        ],
        crowded=bool(probable.sum() > TARGETS_A_CONDITION * acting.sum()),
        orientations=[
            Orientation(
                source=estimate.pairs[pair, 0],
                target=estimate.pairs[pair, 1],
                conditions=conditions[direct[:, pair]].tolist(),
                nearby=conditions[nearby[:, pair]].tolist(),
            )
            for pair in np.flatnonzero(estimate.decided_by != "")
        ],
        plain=_layouts(network, [], probable[:0]),
        with_conditions=_layouts(network, conditions[acting].tolist(), probable[acting]),
        targets_figure=_targets_figure(network, perturbed, expected)
        if len(conditions) > 1
        else None,
        accuracy=network.reference and accuracy(network, estimate, network.reference),
    )


def _layouts(network: Network, conditions: list[str], targets: Array) -> Layouts:
    table = network.table()
    links = table.pairs[table.lines[np.argsort(~table.arrow[table.lines], kind="stable")]]
    markers = len(network.markers)
    arcs = np.vstack([links, np.argwhere(targets) + np.array([markers, 0])])
    nodes = markers + len(conditions)
    return Layouts(
        conditions=conditions,
        layers=numbers(layered_positions(nodes, arcs)),
        circle=numbers(circle_positions(circle_order(nodes, np.sort(arcs, axis=1)))),
    )


def _targets_figure(network: Network, perturbed: Perturbations, expected: Array) -> Figure:
    conditions, markers = perturbed.conditions, network.markers
    cells = heatmap(
        markers,
        conditions,
        perturbed.targets,
        customdata=[list(markers)] * len(conditions),
        colorscale=[[0, "#F5F7FA"], [1, SERIES[2]]],
        zmin=0,
        zmax=1,
        hovertemplate="%{y} perturbs %{x}: %{z}<extra></extra>",
    )
    rows, columns = np.nonzero(expected)
    at = np.take(cells["x"], columns).tolist(), np.take(cells["y"], rows).tolist()
    ring = {"symbol": "circle-open", "size": 12, "color": INK}
    rings = scatter("markers", *at, marker=ring, hoverinfo="skip")
    return figure(
        "Probability that each condition perturbs each marker",
        [cells, rings],
        xaxis=names_axis(network.markers, side="top", showgrid=False),
        yaxis=names_axis(perturbed.conditions, autorange="reversed", showgrid=False),
        showlegend=False,
        height=110 + 26 * len(conditions),
    )
