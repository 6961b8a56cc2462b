"""One pair in a comparison: a dot for each donor, joined from condition to condition."""

from typing import Any

import numpy as np
from pydantic import Field

from edgewise.analysis.comparison import by_replicate, pair_number, scores_of, within_and_pooled
from edgewise.analysis.given import pair_indices
from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.results.kinds import Difference
from edgewise.results.network import Network, difference_of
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

Strengths = dict[tuple[str, int], dict[int, float]]


class ChangeQuestion(Pair):
    comparison: int = Field(0, ge=0, description="Which of the run's comparisons")


class Change(Schema):
    population: str = Field(description="The one where the evidence is strongest")
    unit: str = Field(description="The word for one replicate")
    paired: int = Field(description="Replicates measured on both sides")
    agreeing: int = Field(description="Those among them that moved the way of the estimate")
    within: float = Field(description="The strength over all sides, within samples")
    pooled: float = Field(description="The same with all cells thrown together")
    figure: Figure


def offline(network: Network) -> list[ChangeQuestion]:
    if not isinstance(network.estimate, Difference):
        return []
    return [
        ChangeQuestion(**pair.model_dump(), comparison=comparison)
        for pair in offline_pairs(network)
        for comparison in dict.fromkeys(part.comparison for part in network.estimate.parts)
    ]


def change(network: Network, asked: ChangeQuestion) -> Change:
    estimate = difference_of(network)
    pair = pair_number(network, pair_indices(network, asked.source, asked.target))
    rows = np.arange(pair, len(estimate.pairs), len(estimate.pairs) // len(estimate.parts))
    rows = rows[estimate.question[rows] == asked.comparison]
    if not len(rows):
        raise InputError("That comparison was not made in these cells.")
    row = int(rows[scores_of(network)[rows].argmax()])
    part, compared = estimate.parts[estimate.part[row]], estimate.comparisons[asked.comparison]
    own = by_replicate(part, pair)
    slopes = [
        (np.array(list(levels)) - np.mean(list(levels))) @ np.array(list(levels.values()))
        for levels in own.values()
        if len(levels) > 1 and not compared.groups
    ]
    within, pooled = numbers(within_and_pooled(network)[:, pair])
    return Change(
        population=part.population,
        unit=compared.unit,
        paired=len(slopes),
        agreeing=sum(slope * estimate.strength[row] > 0 for slope in slopes),
        within=within,
        pooled=pooled,
        figure=_dots(estimate, row, own),
    )


def _dots(estimate: Difference, row: int, own: Strengths) -> Figure:
    compared = estimate.comparisons[estimate.question[row]]
    steps = len(compared.levels)
    x: list[float] = []
    y: list[float] = []
    names: list[str] = []
    offsets = np.linspace(-JITTER, JITTER, len(own) + 2)[1:-1]
    for offset, ((name, group), levels) in zip(offsets, own.items(), strict=True):
        # A gap after each replicate, so that one trace draws them all.
        x += [*(group * steps + level + offset for level in levels), np.nan]
        y += [*levels.values(), np.nan]
        names += [label(name)] * len(levels) + [""]
    dots: dict[str, Any] = scatter(
        "lines+markers",
        numbers(x, 3),
        numbers(y, 3),
        name=f"Each {compared.unit}",
        text=names,
        hovertemplate="%{text}: %{y}<extra></extra>",
        line={"color": MUTED, "width": 1},
        marker={"color": INK, "size": 7, "opacity": 0.8},
    )
    ticks = [label(shortened(name)) for name in compared.levels]
    if compared.groups:
        ticks = [f"{tick}<br>{label(shortened(g))}" for g in compared.groups for tick in ticks]
    return figure(
        f"Strength in each {compared.unit}",
        [dots] if compared.groups else [dots, _estimates(estimate, row, steps)],
        xaxis=axis(
            estimate.factor if steps > 2 else "",
            tickvals=list(range(len(ticks))),
            ticktext=ticks,
            range=[-0.45, len(ticks) - 0.55],
            showgrid=False,
            zeroline=False,
        ),
        yaxis=axis("Partial correlation", rangemode="tozero"),
        height=280,
    )


def _estimates(estimate: Difference, row: int, steps: int) -> dict[str, Any]:
    """Beside the two sides' dots, or at the ends of a trend's line."""
    typical = estimate.sides.strength[:, row]
    lower, upper = estimate.sides.interval[:, row].T
    return scatter(
        "markers" if steps == 2 else "lines+markers",
        [-ESTIMATE_OFFSET, 1 + ESTIMATE_OFFSET] if steps == 2 else [0, steps - 1],
        numbers(typical, 3),
        name=f"{'Estimate' if steps == 2 else 'Trend'}, 90% interval",
        hovertemplate="%{y}<extra></extra>",
        line={"color": POSITIVE, "width": 3},
        marker={"color": POSITIVE, "size": 10, "symbol": "diamond"},
        error_y=error_bars(typical, lower, upper, color=POSITIVE),
    )
