"""A comparison as a whole: its design, and the shifts in level and frequency."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from textwrap import wrap

import numpy as np
from pydantic import Field

from edgewise.analysis.comparison import levels_in
from edgewise.core.schema import Schema
from edgewise.results.changes import SMALLEST_SHIFT, Compared, Replicates, Shift, selected_shifts
from edgewise.results.kinds import Difference
from edgewise.results.network import Network, difference_of
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import (
    MUTED,
    NEGATIVE,
    POSITIVE,
    SIGNED_SCALE,
    Figure,
    axis,
    error_bars,
    figure,
    heatmap,
    label,
    names_axis,
    numbers,
    scatter,
)
from edgewise.views.graph.labels import shortened

FADED = 0.2
HEADING = 14
"""Letters on a line above a column."""


class ShiftRow(Schema):
    comparison: int = Field(description="Index into the comparisons")
    population: str
    marker: str | None
    sides: tuple[float, float] = Field(description="Means on the transformed scale, or shares")
    shift: float = Field(description="In standard deviations of cells, or in log odds")
    lower: float
    upper: float
    probability: float = Field(description=f"That it exceeds {SMALLEST_SHIFT} in size")
    selected: bool


class Compares(Schema):
    name: str = Field(description='It follows the word "change"')
    sides: tuple[str, str]
    across_groups: bool = Field(description="Whether each side is one group's change")
    replicates: Replicates
    levels_figure: Figure
    frequencies_figure: Figure | None


class Comparison(Schema):
    factor: str
    design: str
    groups: tuple[str, str] = Field(description="The first comparison's two sides")
    comparisons: list[Compares]
    shifts: list[ShiftRow] = Field(description="Of the markers' levels")
    frequencies: list[ShiftRow]


def offline(network: Network) -> list[NoQuestion]:
    return [NoQuestion()] if isinstance(network.estimate, Difference) else []


def comparison(network: Network, _: NoQuestion) -> Comparison:
    estimate = difference_of(network)
    levels, frequencies = (
        _rows(shifts, estimate) for shifts in (levels_in(network), estimate.frequencies)
    )
    return Comparison(
        factor=estimate.factor,
        design=estimate.design,
        groups=estimate.comparisons[0].sides,
        shifts=list(chain(*levels)),
        frequencies=list(chain(*frequencies)),
        comparisons=[
            Compares(
                name=compared.name,
                sides=compared.sides,
                across_groups=bool(compared.groups),
                replicates=compared.replicates,
                levels_figure=_levels_figure(own, network.markers, compared),
                frequencies_figure=_frequencies_figure(shares, compared) if shares else None,
            )
            for compared, own, shares in zip(estimate.comparisons, levels, frequencies, strict=True)
        ],
    )


def _rows(shifts: Sequence[Shift], estimate: Difference) -> list[list[ShiftRow]]:
    """By comparison."""
    rows: list[list[ShiftRow]] = [[] for _ in estimate.comparisons]
    selected = selected_shifts(shifts, estimate.false_discovery_rate)
    for fields, chosen in zip(map(asdict, shifts), selected, strict=True):
        rounded = {name: round(fields[name], 4) for name in ("shift", "lower", "upper")}
        rows[fields["comparison"]].append(ShiftRow(**fields | rounded, selected=chosen))
    return rows


def _levels_figure(rows: list[ShiftRow], markers: Sequence[str], compared: Compared) -> Figure:
    title = f"Shift in each marker’s level {compared.name}"
    populations = list(dict.fromkeys(row.population for row in rows))
    if len(populations) < 2:
        rows = sorted(rows, key=lambda row: -row.shift)
        names = [row.marker or "" for row in rows]
        return _forest(title, rows, names, "Standard deviations of cells, with 90% intervals")
    shift, selected = (
        np.reshape([getattr(row, name) for row in rows], (len(populations), -1)).T
        for name in ("shift", "selected")
    )
    order = np.argsort(-np.abs(shift * selected).max(axis=1), kind="stable")
    names = [markers[marker] for marker in order]
    reach = round(float(np.abs(shift[selected]).max(initial=0.5)), 2)
    look = {
        "customdata": [[[population, name] for population in populations] for name in names],
        "colorscale": SIGNED_SCALE,
        "zmin": -reach,
        "zmax": reach,
        "hoverongaps": False,
        "hovertemplate": "%{y} in %{x}: %{z} standard deviations<extra></extra>",
    }
    headings = ["<br>".join(map(label, wrap(shortened(name), HEADING))) for name in populations]
    sure, unsure = (np.where(own, shift, np.nan)[order] for own in (selected, ~selected))
    texts = [
        ["" if np.isnan(value) else f"{value:+.1f}".replace("-", "−") for value in own]
        for own in sure
    ]
    return figure(
        title,
        [
            heatmap(populations, names, unsure, **look, opacity=FADED, showscale=False),
            heatmap(populations, names, sure, **look, text=texts, texttemplate="%{text}"),
        ],
        xaxis=names_axis(populations, side="top", showgrid=False) | {"ticktext": headings},
        yaxis=names_axis(names, autorange="reversed", showgrid=False),
        margin={"l": 48, "r": 12, "t": 30, "b": 8},
        height=max(220, (60 if len(populations) <= 6 else 140) + 22 * len(names)),
    )


def _frequencies_figure(rows: list[ShiftRow], compared: Compared) -> Figure:
    chart = _forest(
        f"Shift in each population’s share {compared.name}",
        rows,
        [row.population for row in rows],
        "Log odds, with 90% intervals",
    )
    form = "{:+.1%} and {:+.1%}" if compared.groups else "{:.1%} → {:.1%}"
    shares = [
        {"x": 1, "xref": "paper", "xanchor": "left", "y": at, "text": form.format(*row.sides)}
        | {"showarrow": False}
        for at, row in enumerate(rows)
    ]
    beside = {"annotations": shares, "margin": chart.layout["margin"] | {"r": 125}}
    return chart.model_copy(update={"layout": chart.layout | beside})


def _forest(title: str, rows: list[ShiftRow], names: list[str], scale: str) -> Figure:
    figures = np.array([[row.shift, row.lower, row.upper] for row in rows]).reshape(-1, 3)
    colours = [MUTED if not r.selected else POSITIVE if r.shift > 0 else NEGATIVE for r in rows]
    dots = scatter(
        "markers",
        numbers(figures[:, 0], 3),
        list(map(label, names)),
        customdata=[[row.population, row.marker] for row in rows],
        hovertemplate="%{y}: %{x}<extra></extra>",
        marker={"color": colours, "size": 9},
        error_x=error_bars(*figures.T, color=MUTED),
    )
    return figure(
        title,
        [dots],
        xaxis=axis(scale, rangemode="tozero"),
        yaxis=names_axis(names, range=[len(names) - 0.5, -0.5]),
        height=70 + 24 * len(names),
    )
