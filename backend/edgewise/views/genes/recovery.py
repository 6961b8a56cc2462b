"""How well this fit's own ranking recovers the reference, as a curve of a few hundred points."""

from typing import Any

import numpy as np
from pydantic import Field

from edgewise.analysis.scores import score_against_reference
from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.stats.metrics import precision_recall
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import INK, MUTED, SERIES, Figure, axis, figure, numbers
from edgewise.views.genes.links import in_reference

MOST_POINTS = 300
RECALL, PRECISION = "Share of the reference found (recall)", "Share in the reference (precision)"


class Recovery(Schema):
    reference_pairs: int = Field(description="Given regulators, only those that have one")
    selected: int
    true_links: int = Field(description="Selected edges that the reference has")
    average_precision: float
    chance: float
    figure: Figure


def recovery(network: Network, _: NoQuestion) -> Recovery:
    score = score_against_reference(network)
    if score is None or network.model == "causal":
        raise InputError("No reference link could have been found by this fit.")
    table, true = network.pair_table(), in_reference(network, network.estimate.pairs)
    precision, recall = precision_recall(table["score"].to_numpy(), true, score.pairs)
    kept = np.unique(np.linspace(0, len(recall) - 1, min(len(recall), MOST_POINTS)).astype(int))
    selected, found = int(table["selected"].sum()), int((table["selected"] & true).sum())
    lines = [
        {
            "name": "This fit's ranking",
            "mode": "lines",
            "x": numbers(recall[kept], 5),
            "y": numbers(precision[kept], 5),
            "line": {"color": SERIES[0], "width": 2},
        },
        {
            "name": "The selected edges",
            "mode": "markers",
            "x": [found / score.pairs],
            "y": [found / max(1, selected)],
            "marker": {"color": INK, "size": 9},
        },
        chance_line(float(recall.max(initial=0)), score.chance),
    ]
    return Recovery(
        reference_pairs=score.pairs,
        selected=selected,
        true_links=found,
        average_precision=score.average_precision,
        chance=score.chance,
        figure=line_chart("Precision and recall of this fit", lines, RECALL, PRECISION, 340),
    )


def chance_line(recall: float, chance: float) -> dict[str, Any]:
    return {
        "mode": "lines",
        "name": "Chance",
        "x": [0, recall],
        "y": [chance] * 2,
        "line": {"color": MUTED, "width": 1, "dash": "dot"},
    }


def line_chart(
    title: str, lines: list[dict[str, Any]], x: str, y: str, height: int = 440
) -> Figure:
    return figure(
        title,
        [{"type": "scatter", **line} for line in lines],
        xaxis=axis(x, rangemode="tozero"),
        yaxis=axis(y, rangemode="tozero"),
        legend={"orientation": "h", "y": -0.2, "yanchor": "top", "font": {"size": 11}},
        height=height,
    )
