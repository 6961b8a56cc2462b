"""How well this fit's own ranking recovers the reference."""

from typing import Any

import numpy as np
from pydantic import Field

from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import (
    INK,
    SERIES,
    Figure,
    axis,
    chance_line,
    figure,
    numbers,
    scatter,
)

EVERY_RANK_UP_TO = 300
RECALL, PRECISION = "Share of the reference found (recall)", "Share in the reference (precision)"


class Recovery(Schema):
    reference_pairs: int = Field(description="Given regulators, only those that have one")
    selected: int
    true_links: int = Field(description="Selected edges that the reference has")
    average_precision: float
    chance: float
    figure: Figure


def recovery(network: Network, _: NoQuestion) -> Recovery:
    table = network.table()
    score = table.scoring()
    if score is None:
        raise InputError("No reference link could have been found by this fit.")
    precision, recall, found = score.precision, score.recall, score.found
    selected = len(table.lines)
    # Between two finds the curve falls straight down, so the ranks round each find draw it exactly.
    finds = np.diff(recall, prepend=-1, append=2) > 0
    kept = finds[:-1] | finds[1:]
    kept[:EVERY_RANK_UP_TO] = True
    curve = numbers(recall[kept], 5), numbers(precision[kept], 5)
    point = [found / score.known], [found / max(1, selected)]
    lines = [
        scatter("lines", *curve, name="This fit's ranking", line={"color": SERIES[0], "width": 2}),
        scatter("markers", *point, name="The edges shown", marker={"color": INK, "size": 9}),
        chance_line(float(recall.max(initial=0)), score.chance),
    ]
    return Recovery(
        reference_pairs=score.known,
        selected=selected,
        true_links=found,
        average_precision=score.average_precision,
        chance=score.chance,
        figure=line_chart("Precision and recall of this fit", lines, RECALL, PRECISION, 340),
    )


def line_chart(
    title: str, lines: list[dict[str, Any]], x: str, y: str, height: int = 440
) -> Figure:
    return figure(
        title,
        lines,
        xaxis=axis(x, rangemode="tozero"),
        yaxis=axis(y, rangemode="tozero"),
        legend={"orientation": "h", "y": -0.2, "yanchor": "top", "font": {"size": 11}},
        height=height,
    )
