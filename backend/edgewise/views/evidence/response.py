"""One marker's distribution along another, as in DREVI (Krishnaswamy et al. 2014)."""

from pydantic import Field

from edgewise.analysis.given import pair_indices
from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.stats.densities import conditional_density, extent, without_group_offsets
from edgewise.views.evidence.densities import FEWEST_CELLS, GREYS
from edgewise.views.evidence.edge import OFFLINE_WIDE_PAIRS, strength_in
from edgewise.views.figures import SERIES, Figure, axis, figure, numbers, scatter
from edgewise.views.graph.labels import shortened

COLUMNS, ROWS = 24, 40
FEWEST_COLUMNS = 4
FAINTEST = 0.05


class Axes(Schema):
    along: str = Field(description="The marker on the horizontal axis")
    marker: str


class ResponseCurve(Schema):
    curve: Figure | None = Field(description="Null where there are too few cells")
    explanation: str


def response_curve(network: Network, asked: Axes) -> ResponseCurve:
    pair, noun = pair_indices(network, asked.along, asked.marker), network.prepared.row_noun
    cells = network.within(strength_in(network, pair)).prepared.cells
    x, y = cells.values[:, pair].T.astype(float)
    y = without_group_offsets(x, y, cells.sample, COLUMNS)
    low, high = up = extent(y)
    edges, shades, middles, means = conditional_density(x, y, up, COLUMNS, ROWS, FEWEST_CELLS)
    if len(means) < FEWEST_COLUMNS:
        return ResponseCurve(curve=None, explanation=f"There are too few {noun}s for a curve.")
    along, marker = shortened(asked.along), shortened(asked.marker)
    step, inked = (high - low) / ROWS, (shades.max(axis=1) > FAINTEST).nonzero()[0]
    columns = {
        "type": "heatmap",
        "x": numbers(edges),
        "y0": low + step / 2,
        "dy": step,
        "z": numbers(shades, 2),
        "colorscale": GREYS,
        "showscale": False,
        "hoverinfo": "skip",
    }
    line = {"color": SERIES[1], "width": 2.5}
    mean = scatter("lines+markers", middles, means, line=line, marker={"size": 4}, hoverinfo="skip")
    frame = {"showgrid": False, "zeroline": False, "showline": True, "ticks": "outside"}
    offsets = "Offsets between samples are removed. " if cells.sample.any() else ""
    return ResponseCurve(
        curve=figure(
            "Response curve",
            [columns, mean],
            xaxis=axis(along, range=numbers(edges[[0, -1]]), **frame),
            yaxis=axis(marker, range=numbers(low + step * (inked[[0, -1]] + [0, 1])), **frame),
            showlegend=False,
            height=260,
        ),
        explanation=f"Each column is the distribution of {marker} among at least {FEWEST_CELLS} "
        f"{noun}s at that level of {along}, scaled to its own peak as in DREVI. The line is its "
        f"mean. {offsets}No other marker is held fixed, so a slope need not be a direct link.",
    )


def offline_axes(network: Network) -> list[Axes]:
    """The best of the links that are drawn, both ways round."""
    table, names = network.table(), network.markers
    pairs = table.pairs[table.lines[:OFFLINE_WIDE_PAIRS]].tolist()
    return [Axes(along=names[a], marker=names[b]) for pair in pairs for a, b in (pair, pair[::-1])]
