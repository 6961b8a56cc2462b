"""Plotly figures as plain JSON, in one style. `plotly.io.show(figure.model_dump())` draws one."""

import html
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from edgewise.core.schema import Schema

# Okabe and Ito's colours, which stay apart under every common colour blindness.
POSITIVE = "#0072B2"
NEGATIVE = "#D55E00"
SERIES = (POSITIVE, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", NEGATIVE, "#000000")
INK = "#1F2933"
MUTED = "#7B8794"
GRID = "#E4E7EB"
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
