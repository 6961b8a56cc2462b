"""Tells from a table's names or cells whether its spillover was removed before saving."""

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.reading.table import Table
from edgewise.stats.leaks import MISFIT, Scores, tilts, untied
from edgewise.stats.linear import correlation_of
from edgewise.study.detect.headers import parse_headers
from edgewise.study.detect.spillover import Matrix
from edgewise.study.detect.vocabulary import SCATTER_REASON, non_marker_reasons
from edgewise.study.study import Study, glance, remembered

LINK_CELLS = 4_000
# No linear intensity scale ends this low.
HIGHEST_TRANSFORMED = 18


@remembered
def says_compensated(study: Study, table: Table) -> bool:
    return any(header.compensated for header in parse_headers(table.columns))


def shows_compensation(values: Array) -> bool:
    """Of (cells, markers) with no matrix to try.

    A raw channel is lowest in dark cells. Subtracting spillover adds noise, so afterwards the most
    negative values are those of cells that are bright in other dyes.
    """
    lowest = np.quantile(values, 0.01, axis=0)
    others = (values.sum(axis=1, keepdims=True) - values).argsort(axis=0).argsort(axis=0)
    bright = [
        np.median(others[values[:, at] <= lowest[at], at]) for at in np.flatnonzero(lowest < 0)
    ]
    return bool(np.count_nonzero(np.array(bright) > 0.65 * len(values)) > max(1, len(lowest) / 3))


@remembered
def looks_compensated(study: Study, table: Table, matrix: Matrix) -> bool | None:
    """Whether the spillover that the matrix predicts is absent; None if the cells cannot say.

    Before compensation, a cell bright in one dye shows at least that dye's spillover in every
    other detector. Afterwards, the cells that lack the other dye show none.
    """
    reasons = non_marker_reasons(parse_headers(table.columns))
    scatter = [at for at, reason in enumerate(reasons) if reason == SCATTER_REASON]
    both = glance(study, table)[:, matrix.positions + scatter]
    both = both[~np.isnan(both).any(axis=1)]
    if len(both) < 100:
        return None
    values, sizes = np.hsplit(both, [len(matrix.positions)])
    dyes = values @ np.linalg.inv(matrix.spill)
    if (tilted := _tilted_by_compensation(values, dyes, sizes, matrix.spill)) is not None:
        return tilted
    noise = -np.quantile(values, 0.01, axis=0).clip(max=0)
    votes = []
    for dye, spill in enumerate(matrix.spill):
        bright = np.argsort(dyes[:, dye])[-max(30, len(values) // 20) :]
        if (dimmest := dyes[bright[0], dye]) <= 0:
            continue
        telling = (spill > 0.02) & (spill * dimmest > 3 * noise)
        telling[dye] = False
        seen = values[bright][:, telling] / np.outer(dyes[bright, dye], spill[telling])
        # A detector filled by its own dye tells nothing.
        votes += [share < 0.5 for share in np.quantile(seen, 0.1, axis=0) if share < 1.5]
    absent = 2 * sum(votes) > len(votes)
    # Detector noise is independent before compensation, so the second test needs bright cells.
    if absent or (votes and np.quantile(values, 0.01, axis=0).min() <= 0):
        return absent
    if (independent := _independent_as_saved(values, dyes, sizes)) is not None:
        return independent
    if votes:
        return False
    return True if values.max() <= HIGHEST_TRANSFORMED else None


def _tilted_by_compensation(saved: Array, dyes: Array, sizes: Array, spill: Array) -> bool | None:
    """Whether the matrix adds the tilt of too much taken away, or removes that of a leak.

    A common factor, such as cell size, leaves both as they are.
    """
    count, width = min(len(saved), LINK_CELLS), len(spill)
    scores_of = Scores(np.zeros(count, int))
    before, after = (
        tilts(scores_of(untied(np.hstack([values, sizes])[:count].T)))[:width, :width]
        for values in (saved, dyes)
    )
    swing = ((after - before) * (spill > 0.01) * ~np.eye(width, dtype=bool)).clip(min=0)
    if (size := np.linalg.norm(swing)) < 4 * np.hypot(MISFIT, count**-0.5):
        return None
    # The share of the matrix at which the tilts vanish: 1 before compensation, and 0 after.
    share = -(before * swing).sum() / size**2
    return True if abs(share) < 0.2 else False if abs(share - 1) < 0.3 else None


def _independent_as_saved(saved: Array, compensated: Array, sizes: Array) -> bool | None:
    """Whether the pairs that compensation moves are unlinked before it, or only after it.

    Biology would have to cancel the spillover exactly, pair after pair, to imitate either.
    """
    before, after = (
        _rank_links(values[:LINK_CELLS], sizes[:LINK_CELLS]) for values in (saved, compensated)
    )
    shift, chance = np.abs(after - before), 1 / np.sqrt(min(len(saved), LINK_CELLS))
    moved = shift > max(0.1, 4 * chance)
    if not moved.any():
        return None
    none = np.maximum(shift / 4, 2 * chance)
    if (np.abs(after) < none)[moved].mean() > 0.5:
        return False
    return True if (np.abs(before) < none)[moved].mean() >= 0.8 else None


def _rank_links(values: Array, sizes: Array) -> Array:
    """Each pair's correlation of ranks, given the other dyes and cell size."""
    ranks = pd.DataFrame(np.hstack([values, sizes])).rank().to_numpy()
    precision = np.linalg.inv(np.cov(ranks.T) + np.eye(ranks.shape[1]))
    return -correlation_of(precision)[np.triu_indices(values.shape[1], 1)]
