"""The pieces of a comparison's result, beside its rows of links."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.results.estimate import select

Replicates = Literal["donors", "samples", "cells"]

EVERY_CELL = "All cells"
SMALLEST_SHIFT = 0.1
"""That counts: of a level in standard deviations of cells, and of a frequency in log odds."""


def with_column(column: str, level: str) -> str:
    """A bare number needs to say what it numbers."""
    return f"{column} {level}".strip() if level.replace(".", "").isdigit() else level


@dataclass(frozen=True)
class Compared:
    """One question of a run."""

    levels: tuple[str, ...]
    """Two values of the column, or a trend's in order."""
    replicates: Replicates
    unit: str
    """The word for one replicate."""
    groups: tuple[str, ...] = ()
    """Two groups between which the change may differ."""
    column: str = ""

    @property
    def sides(self) -> tuple[str, str]:
        names = self.groups or self.levels
        return names[0], names[-1]

    @property
    def name(self) -> str:
        """It follows the word "change"."""
        step = f"from {with_column(self.column, self.levels[0])} to {self.levels[-1]}"
        return step + (" in {1} against {0}".format(*self.groups) if self.groups else "")


@dataclass(frozen=True)
class Part:
    """One question within one population."""

    comparison: int
    population: str
    rows: tuple[tuple[str, int, int], ...]
    """The replicate, level and group of each pool of cells."""
    row_z: Array
    """(rows, pairs) Fisher's z."""
    row_variance: Array
    """(rows,)"""


@dataclass(frozen=True)
class Sides:
    """The two sides' own networks. Arrays are (2, pairs, ...)."""

    strength: Array
    probability: Array
    """Of a link, at the default δ."""
    interval: Array
    inclusion: Array
    sizes: Array


@dataclass(frozen=True)
class Shift:
    """How a marker's level, or without a marker the population's share, changed."""

    comparison: int
    population: str
    marker: str | None
    sides: tuple[float, float]
    """Means on the transformed scale, or shares of the cells."""
    shift: float
    lower: float
    upper: float
    probability: float
    """That it exceeds `SMALLEST_SHIFT` in size."""


def selected_shifts(shifts: Sequence[Shift], rate: float | None) -> Array:
    return select(np.array([shift.probability for shift in shifts]), None, rate)


def side_columns(
    comparisons: Sequence[Compared], comparison: Array, noun: str, sides: Array
) -> dict[str, Array]:
    """(2, rows) `sides` under their own names; empty in the rows of other comparisons."""
    columns: dict[str, Array] = {}
    for number, compared in enumerate(comparisons):
        own = comparison == number
        for name, values in zip(compared.sides, sides, strict=True):
            header = f"{'change' if compared.groups else noun}_{name}"
            columns.setdefault(header, np.full(len(own), np.nan))[own] = values[own]
    return columns


def shift_table(
    shifts: Sequence[Shift], comparisons: Sequence[Compared], noun: str, rate: float | None
) -> pd.DataFrame:
    """Surest first. `noun` is what the sides measure."""

    def column(name: str) -> Array:
        return np.array([getattr(shift, name) for shift in shifts])

    comparison, selected = column("comparison").astype(int), selected_shifts(shifts, rate)
    words = ("rises", "falls") if noun == "level" else ("grows", "shrinks")
    if any(compared.groups for compared in comparisons):
        words = ("higher", "lower")
    columns = {"population": column("population").astype(object)}
    if noun == "level":
        columns["marker"] = column("marker").astype(object)
    if len(comparisons) > 1:
        columns["comparison"] = np.array([each.name for each in comparisons], object)[comparison]
    columns |= side_columns(comparisons, comparison, noun, column("sides").reshape(-1, 2).T)
    columns |= {name: column(name) for name in ("shift", "lower", "upper", "probability")}
    change = np.where(selected, np.where(columns["shift"] > 0, *words), "").astype(object)
    table = pd.DataFrame(columns | {"selected": selected, "change": change})
    return table.sort_values("probability", ascending=False, kind="stable", ignore_index=True)
