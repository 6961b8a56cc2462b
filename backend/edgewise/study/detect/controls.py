"""Knows staining controls by their names, keywords and values."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edgewise.core.arrays import Array
from edgewise.reading.fcs import FcsTable
from edgewise.reading.table import Table
from edgewise.study.detect.already_compensated import HIGHEST_TRANSFORMED
from edgewise.study.detect.columns import StudyColumn, study_columns
from edgewise.study.detect.masses import find_isotope
from edgewise.study.detect.vocabulary import (
    EMPTY_REASON,
    SCATTER_REASON,
    TWICE_REASON,
    WIDTH_REASON,
    label_role,
)
from edgewise.study.study import Study, random_rows, remembered

Control = Literal["unstained", "single stain", "other"]

TUBE_EVENTS = 4_000
FEWEST_EVENTS = 100
TUBE_KEYWORDS = ("tube name", "tubename", "smno", "fil", "sample id", "groupname", "sampletype")
# Shares of the detector's range, under which an unstained tube's median, spread and top lie.
DARK_MIDDLE, DARK_SPREAD, DARK_TOP = 1 / 500, 1 / 200, 1 / 50

_UNSTAINED = re.compile(
    r"(?<![a-z])(un-?stained|unlabell?ed|no[ _-]?stain|autofluo[a-z]*)(?![a-z])", re.I
)
_SINGLE = re.compile(
    r"comp(ensation)?[ _-]?(controls?|beads?)|stained control|single[ _-]?stain|reference group",
    re.I,
)
_NAMED = re.compile(rf"{_SINGLE.pattern}|(?<![a-z])(unstained|fmo)(?![a-z])", re.I)
# Resting cells can be dim in every marker of a signalling panel.
_RESTING = re.compile(r"unstim|untreat|basal|rest|vehicle|dmso|mock", re.I)


@dataclass(frozen=True)
class Tubes:
    """The files of a flow study, on the detectors that all of them have."""

    detectors: list[StudyColumn]
    events: dict[Table, Array]
    """(events, detectors) uncompensated, without those that saturate one."""
    sizes: dict[Table, Array]
    """The logarithms of the median scatter, which tell beads from cells."""

    @property
    def stained(self) -> Array:
        return np.array([column.role == "marker" for column in self.detectors])

    @property
    def ranges(self) -> Array:
        ceilings = {column.channel: column.ceiling for column in next(iter(self.events)).columns}
        return np.array([ceilings[channel_of(column)] for column in self.detectors])

    def likest(self, table: Table, others: list[Table]) -> Table | None:
        return min(others, key=lambda other: self.distance(table, other), default=None)

    def distance(self, table: Table, other: Table) -> float:
        return float(np.abs(self.sizes[table] - self.sizes[other]).max(initial=0))


def named_controls(tables: list[Table]) -> dict[Table, Control]:
    return {table: "other" for table in tables if _NAMED.search(table.name)}


@remembered
def find_controls(study: Study) -> dict[Table, Control]:
    tubes, controls = flow_tubes(study), named_controls(study.tables)
    words = {table: _words(table) for table in study.tables}
    controls |= {table: "other" for table in words if _NAMED.search(words[table])}
    controls |= {table: "unstained" for table in words if _UNSTAINED.search(words[table])}
    if not tubes.events:
        return controls
    quiet = np.min([_spread(events) for events in tubes.events.values()], axis=0)
    peaks = {
        table: peak
        for table, events in tubes.events.items()
        if controls.get(table) != "unstained" and (peak := _lone_dye(events, quiet)) is not None
    }
    # Samples too can be bright in one marker, but not each in its own and dark in all the others.
    tally, stained = Counter(peaks.values()), tubes.stained
    dark = (quiet < DARK_SPREAD * tubes.ranges)[stained].all()
    a_set = dark and len(tally) >= max(2, stained.sum() / 2)
    for table in tubes.events:
        said = _SINGLE.search(words[table]) and controls[table] != "unstained"
        if said or (a_set and table in peaks and tally[peaks[table]] <= 2):
            controls[table] = "single stain"
    rest = [table for table in tubes.events if controls.get(table) in (None, "other")]
    for table in rest:
        resting = table in controls or _RESTING.search(words[table])
        if not resting and _is_dark(tubes, table, rest, among_controls=bool(a_set)):
            controls[table] = "unstained"
    return controls


@remembered
def flow_tubes(study: Study) -> Tubes:
    tables = [t for t in study.tables if isinstance(t, FcsTable) and t.rows >= FEWEST_EVENTS]
    # A control often leaves its channels unlabelled, or labels them otherwise.
    places = {t: {column.channel: at for at, column in enumerate(t.columns)} for t in tables}
    shared: dict[str | None, StudyColumn] = {}
    for column in sorted(study_columns(study), key=lambda column: not column.header.labelled):
        if (channel := channel_of(column)) and all(channel in own for own in places.values()):
            shared.setdefault(channel, column)
    detectors = [column for column in shared.values() if _is_detector(column)]
    scatter = [column for column in shared.values() if column.reason == SCATTER_REASON]
    if len(detectors) < 2 or any(find_isotope(channel) for channel in shared):
        return Tubes([], {}, {})
    events: dict[Table, Array] = {}
    sizes: dict[Table, Array] = {}
    for table in tables:
        own = [places[table][channel_of(column)] for column in detectors + scatter]
        values = table.numbers(own, random_rows(table.rows, TUBE_EVENTS)).astype(np.float64)
        light, size = np.hsplit(values[np.isfinite(values).all(axis=1)], [len(detectors)])
        ceilings = np.array([table.columns[at].ceiling or np.inf for at in own[: len(detectors)]])
        # Floats may go past the stated range, and then nothing was clipped there.
        clipped = (light >= 0.98 * ceilings) & (light <= 1.001 * ceilings)
        if (usable := ~clipped.any(axis=1)).sum() >= FEWEST_EVENTS:
            events[table] = light[usable]
            sizes[table] = np.log(np.median(size, axis=0).clip(min=1))
    return Tubes(detectors, events, sizes)


def channel_of(column: StudyColumn) -> str | None:
    channels = (table.columns[at].channel for table, at in column.positions.items())
    return next(filter(None, channels), None)


def _is_detector(column: StudyColumn) -> bool:
    spare = column.reason in (SCATTER_REASON, WIDTH_REASON, TWICE_REASON)
    stained = column.role == "marker" or column.reason in (EMPTY_REASON, "viability")
    optical = column.header.measure or column.header.channel not in (None, column.name)
    return bool(stained and optical and not spare and not label_role(column.name))


def _words(table: Table) -> str:
    keywords = table.keywords if isinstance(table, FcsTable) else {}
    # $FIL may hold a whole path, whose folders say nothing of this tube.
    own = (re.split(r"[\\/]", keywords.get(key, ""))[-1] for key in TUBE_KEYWORDS)
    return " ".join([table.name, *own])


def _spread(events: Array) -> Array:
    return np.subtract(*np.quantile(events, [0.95, 0.05], axis=0))


def _lone_dye(events: Array, quiet: Array) -> int | None:
    """The brightest detector, if it accounts for all the light in the others."""
    tops = np.quantile(events, 0.95, axis=0)
    peak = int(tops.argmax())
    bright = events[events[:, peak] >= tops[peak] / 2]
    shares = np.median(bright / bright[:, [peak]], axis=0)
    left = _spread(events - np.outer(events[:, peak], shares))
    # Counting photons adds noise in proportion to the root of the light.
    allowed = 4 * quiet + tops[peak] * (0.003 + 0.2 * np.sqrt(shares.clip(min=0)))
    lone = tops[peak] > 10 * quiet[peak] > 0 and (left <= allowed).all()
    return peak if lone else None


def _is_dark(tubes: Tubes, table: Table, samples: list[Table], *, among_controls: bool) -> bool:
    """At the foot of every detector's range, and far below any stained tubes."""
    stained = tubes.stained
    events, ranges = tubes.events[table][:, stained], tubes.ranges[stained]
    middle, top = np.quantile(events, [0.5, 0.95], axis=0)
    if stained.sum() < 3 or np.median(middle / ranges) > DARK_MIDDLE:
        return False
    if (top > DARK_TOP * ranges).any():
        return False
    if len(samples) == 1:
        # Ranges differ between instruments, so some detectors must show little but their noise.
        lowest, highest = np.quantile(events, [0.01, 0.99], axis=0)
        noisy = (highest < -3 * lowest).mean() >= 1 / 4
        faint = top.max() > HIGHEST_TRANSFORMED and (top < DARK_SPREAD * ranges).all()
        return among_controls or bool(noisy and faint)
    tops = [np.quantile(tubes.events[other][:, stained], 0.95, axis=0) for other in samples]
    ratios = np.quantile(tops, 0.75, axis=0, method="higher") / top.clip(min=1e-9)
    return bool(np.quantile(ratios, 0.25) > 3 and np.median(ratios) > 5)
