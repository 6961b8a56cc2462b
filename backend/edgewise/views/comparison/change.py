"""One pair in a comparison: a dot for each donor, joined across the two groups."""

from typing import Any

import numpy as np
from pydantic import Field

from edgewise.analysis.comparison import by_replicate, difference_of, within_and_pooled
from edgewise.analysis.given import pair_indices
from edgewise.core.schema import Schema
from edgewise.results.kinds import Difference
from edgewise.results.network import Network
from edgewise.views.evidence.edge import Pair, offline_pairs
from edgewise.views.figures import (
    INK,
    MUTED,
    POSITIVE,
    Figure,
    axis,
    error_bars,
    figure,
    label,
    numbers,
    scatter,
)
from edgewise.views.graph.labels import shortened

JITTER = 0.07
ESTIMATE_OFFSET = 0.24


class Change(Schema):
    unit: str = Field(description="The word for one replicate")
    paired: int = Field(description="Replicates measured on both sides")
    agreeing: int = Field(description="Those among them that moved the way of the estimate")
    within: float = Field(description="The strength over both sides, within samples")
    pooled: float = Field(description="The same with all cells thrown together")
    figure: Figure


def offline(network: Network) -> list[Pair]:
    return offline_pairs(network) if isinstance(network.estimate, Difference) else []


def change(network: Network, asked: Pair) -> Change:
    estimate = difference_of(network)
    ends = sorted(pair_indices(network, asked.source, asked.target))
    pair = int((estimate.pairs == ends).all(axis=1).argmax())
    own = by_replicate(network, pair)
    moves = [sides[1] - sides[0] for sides in own.values() if len(sides) == 2]
    within, pooled = numbers(within_and_pooled(network)[:, pair])
    return Change(
        unit=estimate.unit,
        paired=len(moves),
        agreeing=sum(move * estimate.strength[pair] > 0 for move in moves),
        within=within,
        pooled=pooled,
        figure=_dots(network, pair, own),
    )


def _dots(network: Network, pair: int, own: dict[str, dict[int, float]]) -> Figure:
    estimate = difference_of(network)
    unit = estimate.unit
    x: list[float] = []
    y: list[float] = []
    names: list[str] = []
    offsets = np.linspace(-JITTER, JITTER, len(own) + 2)[1:-1]
    for offset, (name, sides) in zip(offsets, own.items(), strict=True):
        # A gap after each replicate, so that one trace draws them all.
        x += [*(side + offset for side in sides), np.nan]
        y += [*sides.values(), np.nan]
        names += [label(name)] * len(sides) + [""]
    dots: dict[str, Any] = scatter(
        "lines+markers",
        numbers(x, 3),
        numbers(y, 3),
        name=f"Each {unit}",
        text=names,
        hovertemplate="%{text}: %{y}<extra></extra>",
        line={"color": MUTED, "width": 1},
        marker={"color": INK, "size": 7, "opacity": 0.8},
    )
    typical = estimate.sides.strength[:, pair]
    lower, upper = estimate.sides.interval[:, pair].T
    estimates = scatter(
        "markers",
        [-ESTIMATE_OFFSET, 1 + ESTIMATE_OFFSET],
        numbers(typical, 3),
        name="Estimate, 90% interval",
        hovertemplate="%{y}<extra></extra>",
        marker={"color": POSITIVE, "size": 10, "symbol": "diamond"},
        error_y=error_bars(typical, lower, upper, color=POSITIVE),
    )
    sides_named = [label(shortened(name)) for name in estimate.groups]
    return figure(
        f"Strength in each {unit}",
        [dots, estimates],
        xaxis=axis(
            tickvals=[0, 1],
            ticktext=sides_named,
            range=[-0.45, 1.45],
            showgrid=False,
            zeroline=False,
        ),
        yaxis=axis("Partial correlation", rangemode="tozero"),
        height=280,
    )
