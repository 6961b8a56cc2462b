"""Cells drawn as densities, so that a figure holds no single cell."""

from typing import Any

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.densities import density, extent, joint_density
from edgewise.views.figures import INK, Figure, axis, figure, numbers, scatter

BINS = 32
FEWEST_CELLS = 50
"""Single cells can be read back from a density of fewer."""
GREYS = [[0, "#FFFFFF"], [0.25, "#D9E2EC"], [0.6, "#829AB1"], [1, "#243B53"]]


def _steps(ends: tuple[float, float], bins: int, name: str) -> dict[str, float]:
    step = (ends[1] - ends[0]) / bins
    return {f"{name}0": ends[0] + step / 2, f"d{name}": step}


def density_curve(values: Array, ends: tuple[float, float], bins: int = 64) -> dict[str, Any]:
    """A line trace whose peak is 1."""
    heights = numbers(density(values, ends, bins), 3)
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    return line | _steps(ends, bins, "x") | {"y": heights}


def withheld(title: str) -> Figure:
    words = f"Not drawn: a plot of fewer than {FEWEST_CELLS}<br>points would give each one away"
    hidden = {"visible": False}
    notice = {"text": words, "showarrow": False, "xref": "paper", "yref": "paper"}
    return figure(title, [], xaxis=hidden, yaxis=hidden, annotations=[notice], height=120)


def density_plot(title: str, cells: Array, names: list[str]) -> Figure:
    """Contours of (cells, 2), with the least-squares line."""
    if len(cells) < FEWEST_CELLS:
        return withheld(title)
    x, y = np.ascontiguousarray(cells.T)
    across, up = extent(x), extent(y)
    # The square root keeps sparse regions visible beside a dense peak.
    shades = np.rint(99 * np.sqrt(joint_density(x, y, across, up, BINS))).astype(int)
    contours = {
        "type": "contour",
        "z": shades.tolist(),
        "colorscale": GREYS,
        "contours": {"start": 10, "end": 90, "size": 10},
        "line": {"width": 0},
        "showscale": False,
        "hoverinfo": "skip",
    }
    centred = x - x.mean()
    slope = centred @ y / max(centred @ centred, 1e-30)
    trend = scatter(
        "lines",
        list(across),
        y.mean() + slope * (np.array(across) - x.mean()),
        line={"color": INK, "width": 1.25, "dash": "dash"},
        hoverinfo="skip",
    )
    frame = {"showgrid": False, "zeroline": False, "showline": True, "ticks": "outside"}
    return figure(
        title,
        [contours | _steps(across, BINS, "x") | _steps(up, BINS, "y"), trend],
        xaxis=axis(names[0], range=across, **frame),
        yaxis=axis(names[1], range=up, **frame),
        showlegend=False,
        height=240,
    )
