"""Cells as smoothed, binned densities, from which no single cell can be read back."""

from functools import lru_cache
from math import ceil, floor, log10
from typing import Any

import numpy as np

from edgewise.core.arrays import Array
from edgewise.views.figures import INK, Figure, axis, figure, numbers

BINS = 32
# About the share of a normal distribution that lies beyond three standard deviations.
TAIL = 0.002
EXTENT_CELLS = 4_000
GREYS = [[0, "#FFFFFF"], [0.25, "#D9E2EC"], [0.6, "#829AB1"], [1, "#243B53"]]


def extent(values: Array) -> tuple[float, float]:
    """A range that holds nearly all values, and whose ends are no cell's own."""
    spread = np.sort(values[:: max(1, len(values) // EXTENT_CELLS)])
    beyond = int(TAIL * len(spread))
    low, high = spread[[beyond, -1 - beyond]].tolist()
    step = 10.0 ** floor(log10((high - low) or 1) - 0.7)
    margin = 0.04 * ((high - low) or 1)
    return step * floor((low - margin) / step), step * ceil((high + margin) / step)


def _bin_of(values: Array, ends: tuple[float, float], bins: int) -> Array:
    """From 1 to `bins`, with 0 and `bins + 1` for what falls outside."""
    return ((values - ends[0]) * (bins / (ends[1] - ends[0])) + 1).clip(0, bins + 1).astype(np.intp)


@lru_cache(maxsize=8)
def _smoother(cells: int, bins: int) -> Array:
    # Scott's rule, for a range of about six standard deviations.
    width = max(0.8, 0.7 * bins / 6 * cells ** (-1 / 6))
    places = np.arange(bins)
    return np.exp(-0.5 * ((places[:, None] - places) / width) ** 2)


def _steps(ends: tuple[float, float], bins: int, name: str) -> dict[str, float]:
    step = (ends[1] - ends[0]) / bins
    return {f"{name}0": ends[0] + step / 2, f"d{name}": step}


def density_curve(values: Array, ends: tuple[float, float], bins: int = 64) -> dict[str, Any]:
    """A line trace whose peak is 1."""
    counts = np.bincount(_bin_of(values, ends, bins), minlength=bins + 2)[1:-1]
    smooth = _smoother(4 * len(values), bins) @ counts
    heights = numbers(smooth / max(smooth.max(), 1e-12), 3)
    line = {"type": "scatter", "mode": "lines", "hoverinfo": "skip"}
    return line | _steps(ends, bins, "x") | {"y": heights}


def density_plot(title: str, cells: Array, names: list[str]) -> Figure:
    """Contours of (cells, 2), with the least-squares line."""
    x, y = np.ascontiguousarray(cells.T)
    across, up = extent(x), extent(y)
    side = BINS + 2
    flat = np.bincount(_bin_of(y, up, BINS) * side + _bin_of(x, across, BINS), minlength=side**2)
    smoother = _smoother(len(x), BINS)
    smooth = smoother @ flat.reshape(side, side)[1:-1, 1:-1] @ smoother
    # The square root keeps sparse regions visible beside a dense peak.
    shades = np.rint(99 * np.sqrt(smooth / max(smooth.max(), 1e-12))).astype(int)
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
    trend = {
        "type": "scatter",
        "mode": "lines",
        "x": list(across),
        "y": numbers(y.mean() + slope * (np.array(across) - x.mean())),
        "line": {"color": INK, "width": 1.25, "dash": "dash"},
        "hoverinfo": "skip",
    }
    frame = {"showgrid": False, "zeroline": False, "showline": True, "ticks": "outside"}
    return figure(
        title,
        [contours | _steps(across, BINS, "x") | _steps(up, BINS, "y"), trend],
        xaxis=axis(names[0], range=across, **frame),
        yaxis=axis(names[1], range=up, **frame),
        showlegend=False,
        height=240,
    )
