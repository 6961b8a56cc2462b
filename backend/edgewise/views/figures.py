"""Plotly figures as plain JSON, in one style. `plotly.io.show(figure.model_dump())` draws one."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.views.graph.labels import shortened

# Okabe and Ito's colours, which stay apart under every common colour blindness.
POSITIVE = "#0072B2"
NEGATIVE = "#D55E00"
SERIES = (POSITIVE, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", NEGATIVE, "#000000")
INK = "#1F2933"
MUTED = "#7B8794"
GRID = "#E4E7EB"
DOTTED = {"color": MUTED, "width": 1, "dash": "dot"}
SIGNED_SCALE = [[0, NEGATIVE], [0.5, "#FFFFFF"], [1, POSITIVE]]


class Figure(Schema):
    title: str
    """Plain text that the page shows above the chart."""
    data: list[dict[str, Any]]
    layout: dict[str, Any]


def label(text: str) -> str:
    """Users' text inside a figure, where Plotly would read tags as markup."""
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def numbers(values: ArrayLike, decimals: int = 4) -> Any:
    """Rounded nested lists, with null for what is not finite."""
    array = np.asarray(values, dtype=np.float64)
    return np.where(np.isfinite(array), array.round(decimals), np.array(None)).tolist()


def scatter(mode: str, x: Any, y: Any, **look: Any) -> dict[str, Any]:
    """A trace of "lines", "markers" or "lines+markers". Arrays are rounded."""
    x, y = (numbers(along) if isinstance(along, np.ndarray) else along for along in (x, y))
    return {"type": "scatter", "mode": mode, "x": x, "y": y} | look


def error_bars(value: Array, lower: Array, upper: Array, **look: Any) -> dict[str, Any]:
    ends = {"array": numbers(upper - value, 3), "arrayminus": numbers(value - lower, 3)}
    return ends | {"width": 0} | look


def heatmap(columns: Sequence[str], rows: Sequence[str], z: Array, **look: Any) -> dict[str, Any]:
    """(rows, columns) between two `names_axis`."""
    names = {"x": list(map(label, columns)), "y": list(map(label, rows))}
    bar = {"thickness": 10, "lenmode": "pixels", "len": 140, "outlinewidth": 0}
    return (
        {"type": "heatmap", "z": numbers(z, 2), "xgap": 2, "ygap": 2, "colorbar": bar}
        | names
        | look
    )


def chance_line(recall: float, chance: float) -> dict[str, Any]:
    return scatter("lines", [0, recall], [chance] * 2, name="Chance", line=DOTTED)


def rule_at(x: float) -> dict[str, Any]:
    """A vertical line, for a figure's `shapes`."""
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": DOTTED}


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    """Give `type="category"` for names, or Plotly reads "1" and "10" as numbers."""
    return {
        "title": {"text": label(title), "standoff": 8, "font": {"size": 12}},
        "gridcolor": GRID,
        "zerolinecolor": MUTED,
        "automargin": True,
    } | settings


def figure(title: str, data: list[dict[str, Any]], **layout: Any) -> Figure:
    style = {
        "font": {"family": "Inter, Helvetica, Arial, sans-serif", "size": 12, "color": INK},
        "colorway": SERIES,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 48, "r": 12, "t": 12, "b": 40},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        "height": 320,
    }
    return Figure(title=title, data=data, layout=style | layout)


def names_axis(names: Sequence[str], **settings: Any) -> dict[str, Any]:
    """Traces give `label(name)` in full, so that names which shorten alike stay apart."""
    ticks = [label(" – ".join(map(shortened, name.split(" – ")))) for name in names]
    return axis(type="category", tickvals=list(range(len(names))), ticktext=ticks, **settings)
