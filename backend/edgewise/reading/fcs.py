"""FCS 2.0 to 3.2 and LMD files as tables of linear values."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.reading.fcs_segments import DamagedFile, DataSet, find_data_sets
from edgewise.reading.spillover import spillover_from_keywords
from edgewise.reading.table import Column, Rows, Table, number_labels, number_repeats

EVENTS_LOOKED_AT = 5_000
EXPORT_AGAIN = "Export it as FCS 3.0 or 3.1."


@dataclass(frozen=True)
class Channel:
    datatype: str
    """I, F, D or A, as in $DATATYPE."""
    size: int
    """Bytes in a value."""
    range: float
    decades: float
    """Of a log amplifier; 0 for a linear channel."""
    scale: float
    """The value of a log channel's zero, or the inverse of a linear channel's gain."""

    overflows: bool = False
    """Its values run on past its range."""

    @property
    def mask(self) -> int:
        """Instruments keep other things in the bits above the range."""
        if self.overflows:
            return (1 << min(8 * self.size, 63)) - 1
        return (1 << min(8 * self.size, (math.ceil(self.range) - 1).bit_length())) - 1

    def decode(self, cells: Array, order: str) -> Array:
        """Stored values from their (events, size) bytes."""
        if self.datatype == "A":
            digits = np.maximum(cells, ord("0")) - ord("0")
            return digits @ 10.0 ** np.arange(self.size)[::-1]
        if self.datatype != "I":
            return cells.view(f"{order}f{self.size}")[:, 0]
        if self.size in (1, 2, 4, 8):
            return cells.view(f"{order}u{self.size}")[:, 0] & self.mask
        weights = 256 ** np.arange(self.size)
        return (cells @ (weights if order == "<" else weights[::-1])) & self.mask

    def linear(self, stored: Array) -> Array:
        if self.decades:
            return self.scale * 10 ** (stored * (self.decades / self.range))
        return stored * self.scale

    @property
    def ceiling(self) -> float:
        top = self.mask if self.overflows else self.range - (self.datatype == "I")
        return float(self.linear(np.array(top)))


class FcsTable(Table):
    def __init__(self, data_set: DataSet, name: str) -> None:
        keywords = self.keywords = data_set.keywords
        count = int(data_set.number("par"))
        if not 0 < count <= len(keywords):
            raise DamagedFile(data_set.name, "its number of channels is wrong")
        if keywords.get("mode", "L").upper() != "L":
            raise InputError(f"{name} holds histograms, not cells. Export it in list mode.")
        numbers = range(1, count + 1)
        self.channels = [_read_channel(data_set, number) for number in numbers]
        self._order = _byte_order(data_set)
        self._starts = np.cumsum([0, *(channel.size for channel in self.channels)])
        self._records = data_set.events(int(self._starts[-1]))
        self._all_floats = {channel.datatype for channel in self.channels} in ({"F"}, {"D"})
        self.notes = (*data_set.notes, *self._look_above_ranges(name))

        names = number_repeats(keywords.get(f"p{n}n") or f"Channel {n}" for n in numbers)
        self.name, self.file, self.rows = name, data_set.name, self._records.count
        self.columns = tuple(
            Column(keywords.get(f"p{number}s") or pnn, "number", pnn, channel.ceiling)
            for number, pnn, channel in zip(numbers, names, self.channels, strict=True)
        )
        self.instrument = keywords.get("cyt") or None
        try:
            self.spillover = spillover_from_keywords(keywords, names, name)
        except InputError as error:
            self.notes += (str(error),)

    def _look_above_ranges(self, name: str) -> list[str]:
        """Flags above the range take a few values or all alike; measurements thin out upwards."""
        stated = self.channels
        linear = [at for at, c in enumerate(stated) if c.datatype == "I" and not c.decades]
        if not linear or not self._records.count:
            return []
        self.channels = [
            replace(channel, overflows=at in linear) for at, channel in enumerate(stated)
        ]
        values = self.stored(linear, slice(0, EVENTS_LOOKED_AT))
        above = values // [stated[at].mask + 1.0 for at in linear]
        for levels, counts in (np.unique(own, return_counts=True) for own in above.T):
            if (np.diff(levels) == 1).sum() > 1 and 10 * counts[-1] < counts.max():
                return [f"{name} holds values above its stated range ($PnR). They were kept."]
        self.channels = stated
        if (above.any(axis=0) & ~above.all(axis=0)).any():
            return [
                f"In {name}, some values have bits above the stated range ($PnR), which were "
                "dropped as the standard asks. If they are measurements, export the file again."
            ]
        return []

    def stored(self, columns: Sequence[int], rows: Rows = slice(None)) -> Array:
        """The values as the file holds them, before log amplification and gain are undone."""
        dtype = np.dtype(f"f{self.channels[0].size}" if self._all_floats else "f8")
        # Column by column in memory, as every later step works.
        values = np.empty((self._records.selected(rows), len(columns)), dtype, order="F")
        picked = np.asarray(columns, np.intp)
        for place, window in self._records.windows(rows):
            if self._all_floats:
                values[place] = window.view(dtype.newbyteorder(self._order))[:, picked]
                continue
            for position, column in enumerate(columns):
                cells = window[:, self._starts[column] : self._starts[column + 1]]
                values[place, position] = self.channels[column].decode(cells, self._order)
        return values

    def numbers(self, columns: Sequence[int], rows: Rows = slice(None)) -> Array:
        values = self.stored(columns, rows)
        for position, column in enumerate(columns):
            channel = self.channels[column]
            if channel.decades or channel.scale != 1:
                values[:, position] = channel.linear(values[:, position])
        return values

    def labels(self, column: int, rows: Rows = slice(None)) -> pd.Categorical:
        return number_labels(self.numbers([column], rows)[:, 0])


def read_fcs(path: Path, name: str) -> list[FcsTable]:
    """A table for each acquisition in the file."""
    data_sets, incomplete = find_data_sets(path, name)
    tables: list[FcsTable] = []
    notes = []
    for number, data_set in enumerate(data_sets, 1):
        if tables and _repeats_events(data_set, tables[-1]):
            notes.append(
                f"{name} holds the same events twice. Edgewise uses the first data set, which "
                "has the marker names and the compensation set on the instrument."
            )
            continue
        try:
            table = FcsTable(data_set, f"{name} (data set {number})" if tables else name)
        except InputError:
            if not tables:
                raise
            incomplete = True
        else:
            tables += [table] if table.rows else []
    if not tables:
        raise InputError(f"{name} holds no events. Leave it out, or export it again.")
    if len(tables) > 1:
        counts = ", ".join(f"{table.rows:,}" for table in tables)
        notes.append(f"{name} holds {len(tables)} data sets ({counts} events). Each is a sample.")
    if incomplete:
        notes.append(f"{name} has a further data set that is damaged and was left out.")
    tables[0].notes += tuple(notes)
    return tables


def _repeats_events(data_set: DataSet, previous: FcsTable) -> bool:
    """Beckman Coulter's LMD files follow each acquisition with a copy in another format."""

    def layout(keywords: dict[str, str]) -> list[str]:
        return [value for key, value in sorted(keywords.items()) if re.fullmatch(r"p\d+b", key)]

    same_count = data_set.number("tot", 0) == previous.rows
    return same_count and layout(data_set.keywords) != layout(previous.keywords)


def _read_channel(data_set: DataSet, number: int) -> Channel:
    keywords, prefix = data_set.keywords, f"p{number}"
    datatype = keywords.get(f"{prefix}datatype", keywords.get("datatype", "")).upper()
    if datatype not in ("I", "F", "D", "A"):
        raise DamagedFile(data_set.name, "its keyword $DATATYPE is missing or unreadable")
    if keywords.get(f"{prefix}b") == "*":
        raise InputError(f"{data_set.name} stores its events as free text. {EXPORT_AGAIN}")
    width = int(data_set.number(f"{prefix}b", 0 if datatype in "FD" else None))
    bits = {"I": width, "F": 32, "D": 64, "A": 8 * width}[datatype]
    if bits % 8 or not 0 < bits <= (160 if datatype == "A" else 64):
        raise InputError(
            f"{data_set.name} packs channel {number} into {bits} bits, which Edgewise cannot "
            f"read. {EXPORT_AGAIN}"
        )
    top = data_set.number(f"{prefix}r", 0)
    top = top if top > 0 else 2.0**bits
    # Floats are linear by the standard; converters often leave a stale $PnE behind.
    decades, zero = _amplification(data_set, prefix) if datatype in "IA" else (0, 0)
    if decades:
        return Channel(datatype, bits // 8, top, decades, zero or 1)
    gain = data_set.number(f"{prefix}g", 1)
    is_time = keywords.get(f"{prefix}n", "").lower() == "time"
    return Channel(datatype, bits // 8, top, 0, 1 / gain if gain > 0 and not is_time else 1)


def _amplification(data_set: DataSet, prefix: str) -> tuple[float, float]:
    parts = data_set.keywords.get(f"{prefix}e", "0").split(",")
    if len(parts) == 4:  # written with decimal commas
        parts = [".".join(parts[:2]), ".".join(parts[2:])]
    with_zero = [*parts, "0"][:2]
    decades, zero = pd.to_numeric(with_zero, errors="coerce")
    if not (0 <= decades <= 20 and 0 <= zero < 1e9):
        raise DamagedFile(data_set.name, f"its keyword ${prefix.upper()}E is unreadable")
    return float(decades), float(zero)


def _byte_order(data_set: DataSet) -> Literal["<", ">"]:
    order = re.findall(r"\d", data_set.keywords.get("byteord", ""))
    if not order:
        raise DamagedFile(data_set.name, "its keyword $BYTEORD is missing or unreadable")
    if order == sorted(order):
        return "<"
    if order == sorted(order, reverse=True):
        return ">"
    raise InputError(f"{data_set.name} has a byte order that Edgewise cannot read. {EXPORT_AGAIN}")
