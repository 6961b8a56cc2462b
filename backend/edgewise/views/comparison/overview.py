"""A comparison as a whole: its design, shifts in marker level, and the cost of pooling."""

from typing import Literal

import numpy as np
from pydantic import Field

from edgewise.analysis.comparison import (
    changed_on_cells,
    difference_of,
    level_shifts,
    within_and_pooled,
)
from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.results.kinds import Difference, Factor
from edgewise.results.network import Network
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import (
    GRID,
    INK,
    MUTED,
    NEGATIVE,
    POSITIVE,
    Figure,
    axis,
    error_bars,
    figure,
    label,
    names_axis,
    numbers,
    scatter,
)
from edgewise.views.graph.labels import shortened

NOTICEABLE = 0.05
NAMED_PAIRS = 3


class LevelShift(Schema):
    marker: str
    shift: float = Field(description="B minus A, in standard deviations of cells within a sample")
    lower: float
    upper: float


class Comparison(Schema):
    factor: Factor
    groups: tuple[str, str]
    design: str
    replicates: Literal["donors", "samples", "cells"]
    shifts: list[LevelShift] = Field(description="In the order of the markers")
    shifts_figure: Figure
    pooling_figure: Figure
    moved_by_pooling: int = Field(description=f"Pairs that pooling moves by over {NOTICEABLE}")
    changed_on_cells: int = Field(description="Pairs that a test on cells would call changed")


def offline(network: Network) -> list[NoQuestion]:
    return [NoQuestion()] if isinstance(network.estimate, Difference) else []


def comparison(network: Network, _: NoQuestion) -> Comparison:
    estimate = difference_of(network)
    shifts = level_shifts(network)
    within, pooled = within_and_pooled(network)
    return Comparison(
        factor=estimate.factor,
        groups=estimate.groups,
        design=estimate.design,
        replicates=estimate.replicates,
        shifts=[
            LevelShift(marker=marker, shift=shift, lower=lower, upper=upper)
            for marker, (shift, lower, upper) in zip(network.markers, numbers(shifts), strict=True)
        ],
        shifts_figure=_shifts_figure(network, shifts),
        pooling_figure=_pooling_figure(network, within, pooled),
        moved_by_pooling=int((np.abs(pooled - within) > NOTICEABLE).sum()),
        changed_on_cells=changed_on_cells(network),
    )


def _shifts_figure(network: Network, shifts: Array) -> Figure:
    first, second = map(shortened, difference_of(network).groups)
    order = np.argsort(shifts[:, 0])
    shift, lower, upper = shifts[order].T
    names = [network.markers[marker] for marker in order]
    colours = np.select([lower > 0, upper < 0], [POSITIVE, NEGATIVE], MUTED)
    dots = scatter(
        "markers",
        numbers(shift, 3),
        [label(name) for name in names],
        customdata=[[name] for name in names],
        hovertemplate="%{y}: %{x}<extra></extra>",
        marker={"color": colours.tolist(), "size": 9},
        error_x=error_bars(shift, lower, upper, color=MUTED),
    )
    return figure(
        "Shift in each marker’s level, with 90% intervals",
        [dots],
        xaxis=axis(f"{second} minus {first}, in standard deviations of cells", rangemode="tozero"),
        yaxis=names_axis(names),
        height=90 + 22 * len(names),
    )


def _pooling_figure(network: Network, within: Array, pooled: Array) -> Figure:
    names = np.array(network.markers, object)[network.estimate.pairs].tolist()
    texts = [label(" – ".join(pair)) for pair in names]
    gap = np.abs(pooled - within)
    ends = numbers([min(within.min(), pooled.min()), max(within.max(), pooled.max())])
    diagonal = scatter("lines", ends, ends, hoverinfo="skip")
    dots = scatter(
        "markers",
        numbers(within, 3),
        numbers(pooled, 3),
        text=texts,
        customdata=names,
        hovertemplate="%{text}<br>Within samples %{x}<br>Pooled %{y}<extra></extra>",
        marker={"color": np.where(gap > NOTICEABLE, NEGATIVE, INK).tolist(), "opacity": 0.75},
    )
    notes = [
        {
            "x": float(within[pair]),
            "y": float(pooled[pair]),
            "text": texts[pair],
            "arrowhead": 0,
            "arrowwidth": 1,
            "standoff": 4,
            "ax": -50 if pooled[pair] > within[pair] else 50,
            "ay": (-1 if pooled[pair] > within[pair] else 1) * (36 - 16 * rank),
        }
        for rank, pair in enumerate(np.argsort(-gap)[:NAMED_PAIRS])
        if gap[pair] > NOTICEABLE
    ]
    return figure(
        "Each pair’s strength, pooled against within samples",
        [diagonal | {"line": {"color": GRID, "width": 2}}, dots],
        xaxis=axis("Within samples (partial correlation)"),
        yaxis=axis("All cells pooled"),
        annotations=notes,
        showlegend=False,
        height=400,
    )
