"""A table with named columns, whatever file it came from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array

Rows = slice | Array


@dataclass(frozen=True)
class Column:
    name: str
    """The header, or an FCS file's $PnS (its $PnN where that is empty)."""
    kind: Literal["number", "text"]
    channel: str | None = None
    """An FCS file's $PnN."""
    ceiling: float | None = None
    """The largest linear value that the instrument can record."""
    aside: str = ""
    """Why its numbers are not measurements, where its place in the file shows that."""
    gene: bool = False
    """It is surely a gene, whatever its name and values suggest."""
    written: str | None = None
    """The header, where `name` is only a part of it."""


@dataclass(frozen=True, eq=False)
class Spillover:
    channels: tuple[str, ...]
    matrix: Array
    """(dyes, detectors): observed = true @ matrix."""


class Table(ABC):
    """Rows are read on demand, so memory does not grow with the number of cells."""

    name: str
    """The file's name as the user knows it, then the sheet or data set if it is not the first."""
    file: str
    """The file's name alone."""
    rows: int
    columns: tuple[Column, ...]
    instrument: str | None = None
    spillover: Spillover | None = None
    notes: tuple[str, ...] = ()
    """What the reader decided that the user should know."""
    remarks: tuple[str, ...] = ()
    """The same, where nothing is amiss."""
    of_cells: bool = False
    """Whether the file's kind shows that a row is a cell."""
    headerless: bool = False
    workspace: object = None
    """Keeps the temporary files behind this table from being removed."""

    @abstractmethod
    def numbers(self, columns: Sequence[int], rows: Rows = slice(None)) -> Array:
        """A new (rows, columns) float array of linear, uncompensated values; NaN where missing.

        `rows` is a slice or ascending indices.
        """

    @abstractmethod
    def labels(self, column: int, rows: Rows = slice(None)) -> pd.Categorical:
        """A column of either kind as text."""


def number_labels(values: Array, digits: int = 0) -> pd.Categorical:
    """Numbers as people write them: 3, not 3.0. `digits` restores leading zeros."""
    codes, distinct = pd.factorize(values, sort=True)
    spelled = [np.format_float_positional(value, trim="-").zfill(digits) for value in distinct]
    return pd.Categorical.from_codes(codes, pd.Index(spelled, dtype=object))


def number_repeats(names: Iterable[str]) -> list[str]:
    """Make names distinct: the second "CD4" becomes "CD4 (2)"."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        unused = name
        while seen[unused]:
            seen[name] += 1
            unused = f"{name} ({seen[name]})"
        seen[unused] += 1
        distinct.append(unused)
    return distinct
