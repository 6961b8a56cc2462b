"""Finds where samples were stacked into one table with nothing to label them."""

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.reading.table import Table
from edgewise.stats.gating import clipped_scores, shifted_stretches
from edgewise.study.detect.unwanted import MOST_UNSTEADY
from edgewise.study.study import GLANCE_ROWS, Study, glance, glance_rows, random_rows, remembered

SHORTEST = 30
MOST_STRETCHES = 100
# A step must be beyond chance, in standard errors, and matter, in standard deviations.
SURE, LARGE = 7, 0.3
# In two markers. Five runs of one tube of PBMC on a mass cytometer stayed below it.
BEYOND_DRIFT = 0.5


@remembered
def stretch_starts(
    study: Study, table: Table, positions: tuple[int, ...], sort_keys: tuple[int, ...]
) -> list[int]:
    """The rows at which the markers' levels jump, by binary segmentation of their ranks.

    Cells reach a detector in random order, so within one sample there is no such row.
    """
    # Cutting through a sorted run would take away what the table is sorted by.
    for at in sort_keys:
        if (restarts := _restarts(pd.Series(glance(study, table)[:, at]).dropna())) is not None:
            return glance_rows(study, table)[restarts].tolist()
    frame = pd.DataFrame(glance(study, table)[:, positions])
    frame = frame.loc[:, frame.nunique() > 1]
    if frame.empty:
        return []
    ranks = frame.rank(pct=True).fillna(0.5).to_numpy()
    starts: list[int] = []
    pending = [(0, len(ranks))]
    while pending and len(starts) < MOST_STRETCHES:
        first, last = pending.pop(0)
        if step := _largest_step(ranks[first:last]):
            starts.append(first + step)
            pending += [(first, first + step), (first + step, last)]
    if starts and _is_sorted_by_score(ranks, starts):
        return []
    return glance_rows(study, table)[sorted(starts)].tolist()


@remembered
def clock_restarts(study: Study, table: Table, time: int, positions: tuple[int, ...]) -> list[int]:
    """The rows at which an acquisition starts, if they are of different samples.

    The clock also starts again when one tube is run twice, or when its counter is full.
    """
    steps = np.diff(glance(study, table)[:, time])
    if not 0 < SHORTEST * (steps < 0).sum() < len(steps):
        return []
    times = table.numbers([time])[:, 0]
    falls = np.flatnonzero(times[1:] < times[:-1] / 2) + 1
    if np.diff(falls, prepend=0, append=table.rows).min() < SHORTEST:
        return []
    rows = random_rows(table.rows, min(GLANCE_ROWS, 500 * (len(falls) + 1)))
    levels = pd.DataFrame(clipped_scores(table.numbers(positions, rows)))
    runs = levels.groupby(np.searchsorted(falls, rows, "right"))
    errors = 1 / np.sqrt(runs.size().to_numpy())[:, None]
    differ = np.abs(runs.mean().to_numpy()) > np.maximum(BEYOND_DRIFT, SURE * errors)
    return falls.tolist() if differ.any(axis=0).sum() > 1 else []


def is_unsteady(study: Study, table: Table, positions: tuple[int, ...]) -> bool:
    """Whether the levels jump only for short stretches, as when a nozzle is blocked."""
    values = glance(study, table)[:, positions]
    steady = np.ones(len(values), bool)
    for first, last in shifted_stretches(values):
        steady[first:last] = False
    ranks = pd.DataFrame(values[steady]).rank(pct=True).fillna(0.5).to_numpy()
    return bool(steady.mean() >= 1 - MOST_UNSTEADY) and not _largest_step(ranks)


def _restarts(values: pd.Series) -> Array | None:
    """Where the order starts again, if the table or each of its samples is sorted by this."""
    steps = values.diff()
    against, along = sorted((steps.index[steps < 0], steps.index[steps > 0]), key=len)
    ordered = SHORTEST * len(against) < len(along) and len(against) < MOST_STRETCHES
    return against.to_numpy() if ordered else None


def _is_sorted_by_score(ranks: Array, starts: list[int]) -> bool:
    """Whether the markers foretell a row's place, and change smoothly rather than in steps."""
    place = np.linspace(-1, 1, len(ranks))
    curve = np.polynomial.legendre.legfit(place, ranks, 3, full=True)[1][0]
    steps = sum(len(part) * part.var(axis=0).sum() for part in np.split(ranks, sorted(starts)))
    centred = ranks - ranks.mean(axis=0)
    foretold = (centred @ np.linalg.lstsq(centred, place)[0]).var() / place.var()
    return bool(np.sum(curve) < steps and foretold > 0.9)


def _largest_step(ranks: Array) -> int | None:
    rows = len(ranks)
    if rows < 2 * SHORTEST:
        return None
    standard = (ranks - ranks.mean(axis=0)) / ranks.std(axis=0).clip(min=1e-9)
    before = np.arange(SHORTEST, rows - SHORTEST + 1)
    information = before * (rows - before) / rows
    steps = np.cumsum(standard, axis=0)[before - 1] / information[:, None]
    best = int(np.argmax((steps**2).sum(axis=1) * information))
    size = np.abs(steps[best]).max()
    return int(before[best]) if size > max(LARGE, SURE / np.sqrt(information[best])) else None
