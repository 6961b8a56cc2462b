"""What a comparison would have found with its cells thrown together, or counted as replicates."""

import numpy as np
from pydantic import Field

from edgewise.analysis.comparison import changed_on_cells, within_and_pooled
from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.stats.pairs import all_pairs
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import (
    GRID,
    INK,
    NEGATIVE,
    Figure,
    axis,
    figure,
    label,
    numbers,
    scatter,
)

NOTICEABLE = 0.05
NAMED_PAIRS = 3


class Pooling(Schema):
    changed_on_cells: int | None = Field(description="Changes that a test on cells would call")
    moved: int = Field(description=f"Pairs that pooling moves by over {NOTICEABLE}")
    figure: Figure


def pooling(network: Network, _: NoQuestion) -> Pooling:
    on_cells = changed_on_cells(network)  # first, since it refuses any fit but a comparison
    within, pooled = within_and_pooled(network)
    return Pooling(
        changed_on_cells=on_cells,
        moved=int((np.abs(pooled - within) > NOTICEABLE).sum()),
        figure=_pooling_figure(network, within, pooled),
    )


def _pooling_figure(network: Network, within: Array, pooled: Array) -> Figure:
    names = np.array(network.markers, object)[all_pairs(len(network.markers))].tolist()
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
