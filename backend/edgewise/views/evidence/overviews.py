"""All pairs and all markers at a glance."""

from math import ceil

import numpy as np

from edgewise.analysis.layouts.markers import circle_order, guiding_pairs
from edgewise.analysis.tested import were_tested
from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.results.kinds import Difference
from edgewise.results.network import Network, is_wide
from edgewise.stats.densities import extent
from edgewise.views.declarations import NoQuestion
from edgewise.views.evidence.densities import FEWEST_CELLS, density_curve, withheld
from edgewise.views.figures import INK, MUTED, SIGNED_SCALE, Figure, axis, figure, label, numbers
from edgewise.views.graph.labels import LONGEST_LABEL, shortened

PANELS_ACROSS = 4
PANEL_HEIGHT = 110


class Correlations(Schema):
    order: list[int]
    """The marker at each place along the heatmaps' axes."""
    marginal: Figure
    partial: Figure


class Histograms(Schema):
    markers: Figure


def when_narrow(network: Network) -> list[NoQuestion]:
    return [] if is_wide(network) else [NoQuestion()]


def _require_narrow(network: Network) -> None:
    if is_wide(network):
        raise InputError("This network has too many markers to show them all at once.")


def correlations(network: Network, _: NoQuestion) -> Correlations:
    _require_narrow(network)
    estimate, width = network.estimate, len(network.markers)
    order = circle_order(width, guiding_pairs(network))
    partial = np.zeros((width, width))
    rows = network.table().best[::-1]
    source, target = estimate.pairs[rows].T
    partial[source, target] = partial[target, source] = estimate.strength[rows]
    absent = np.argwhere(partial == 0)
    partial[*absent[~were_tested(network, absent)].T] = np.nan
    names = [label(shortened(network.markers[marker])) for marker in order]
    block = np.ix_(order, order)
    direct = (
        "Change in strength" if isinstance(estimate, Difference) else "Direct (partial correlation)"
    )
    return Correlations(
        order=order,
        marginal=_heatmap(
            "Overall (marginal correlation)", network.prepared.correlation()[block], names
        ),
        partial=_heatmap(direct, partial[block], names),
    )


def _heatmap(title: str, matrix: Array, names: list[str]) -> Figure:
    cells = {
        "type": "heatmap",
        "z": numbers(np.where(np.eye(len(names), dtype=bool), np.nan, matrix), 3),
        "zmin": -1,
        "zmax": 1,
        "colorscale": SIGNED_SCALE,
        "xgap": 1,
        "ygap": 1,
        "hoverongaps": False,
        "hovertemplate": "%{y} and %{x}: %{z:.2f}<extra></extra>",
        # A saved picture has no heading, so the scale says what it shows.
        "colorbar": {
            "thickness": 10,
            "outlinewidth": 0,
            "len": 0.6,
            "title": {"text": title, "side": "right", "font": {"size": 11}},
        },
    }
    ticks = axis(
        tickvals=list(range(len(names))),
        ticktext=names,
        tickfont={"size": int(np.clip(420 / len(names), 6, 12))},
        showgrid=False,
        zeroline=False,
        constrain="domain",
    )
    ends = [-0.5, len(names) - 0.5]
    return figure(
        title,
        [cells],
        xaxis=ticks | {"tickangle": -90, "range": ends},
        yaxis=ticks | {"range": ends[::-1], "scaleanchor": "x"},
        showlegend=False,
        height=(380 if len(names) <= 30 else 600) + 6 * min(LONGEST_LABEL, max(map(len, names))),
    )


def histograms(network: Network, _: NoQuestion) -> Histograms:
    _require_narrow(network)
    title = "Each marker after its transform"
    if len(network.prepared.cells.values) < FEWEST_CELLS:
        return Histograms(markers=withheld(title))
    rows = ceil(len(network.markers) / PANELS_ACROSS)
    curves, axes = [], {}
    for marker, name in enumerate(network.markers):
        values, number = network.prepared.cells.values[:, marker], marker + 1 if marker else ""
        look = {
            "fill": "tozeroy",
            "hoverinfo": "none",
            "line": {"color": MUTED, "width": 1, "shape": "hvh"},
        }
        panel = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        curves.append(density_curve(values, extent(values), 48) | look | panel)
        caption = {
            "text": label(shortened(name)),
            "standoff": 2,
            "font": {"color": INK, "size": 12},
        }
        axes[f"xaxis{number}"] = {
            "title": caption,
            "showgrid": False,
            "zeroline": False,
            "nticks": 5,
        }
        axes[f"yaxis{number}"] = {"visible": False, "range": [0, 1.05]}
    grid = {"rows": rows, "columns": PANELS_ACROSS, "pattern": "independent", "ygap": 0.5}
    return Histograms(
        markers=figure(
            title,
            curves,
            grid=grid,
            hovermode="x",
            showlegend=False,
            margin={"l": 12, "r": 12, "t": 8, "b": 48},
            height=PANEL_HEIGHT * rows + 20,
            **axes,
        )
    )
