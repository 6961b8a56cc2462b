"""Spillover matrices, from FCS keywords or from a sheet."""

import re
from collections.abc import Sequence

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.reading.spelling import Grid, read_matrix
from edgewise.reading.table import Spillover

KEYWORDS = ("spillover", "spill")
NEGLIGIBLE = 1e-5


def spillover_from_keywords(
    keywords: dict[str, str], channels: Sequence[str], name: str
) -> Spillover | None:
    """None where the matrix is absent, empty or the identity."""
    text = next((keywords[key] for key in KEYWORDS if keywords.get(key)), "0")
    count, *fields = (field.strip() for field in text.rstrip(", ").split(","))
    unusable = InputError(
        f"The spillover matrix in {name} is unreadable or names other channels, so it was not "
        "applied. If the data are not yet compensated, add the matrix as a CSV file."
    )
    try:
        size = int(count)
        if len(fields) <= size:
            return None
        matrix = np.array(fields[-size * size :], float).reshape(size, size)
    except ValueError:
        raise unusable from None
    if not matrix.any() or np.allclose(matrix, np.eye(size), atol=NEGLIGIBLE):
        return None
    listed = fields[: -size * size]
    # A name may itself hold commas, so look for the file's channels in the list.
    known = {_plain(channel): channel for channel in channels}
    known = {str(number): channel for number, channel in enumerate(channels, 1)} | known
    found, pending = [], ""
    for field in listed:
        pending += _plain(field)
        if pending in known:
            found.append(known[pending])
            pending = ""
    if len(set(found)) != size or not np.isfinite(matrix).all():
        raise unusable
    return Spillover(tuple(found), _as_fractions(matrix))


def looks_like_spillover(grid: Grid) -> bool:
    """A correlation matrix has a unit diagonal too, but is symmetric."""
    found = _unit_diagonal(grid)
    if found is None:
        return False
    matrix = np.nan_to_num(found.matrix)
    return not np.allclose(matrix, matrix.T, atol=1e-3) or np.allclose(matrix, np.eye(len(matrix)))


def read_spillover(grid: Grid, name: str) -> Spillover:
    """A row a dye and a column a detector, as fractions or percentages."""
    found = _unit_diagonal(grid)
    if found is None:
        raise InputError(
            f"{name} is not a spillover matrix. Give a square table with channel names in its "
            "first row and 1 (or 100) on its diagonal."
        )
    for dye in np.flatnonzero(~_own_share_is_whole(found.matrix)):
        raise InputError(
            f"{name}: the entry of {found.channels[dye]} for itself should be 1 (or 100). "
            "Correct it."
        )
    for dye, detector in np.argwhere(np.isnan(found.matrix)):
        raise InputError(
            f"{name}: the spillover from {found.channels[dye]} into {found.channels[detector]} is "
            "not a number. Correct it."
        )
    return found


def _unit_diagonal(grid: Grid) -> Spillover | None:
    labelled = read_matrix(grid)
    if labelled is None:
        return None
    # FlowJo writes "FITC-A :: CD4".
    dyes, detectors = ([name.split("::")[0].strip() for name in names] for names in labelled[:2])
    matrix = values = labelled[2]
    # CATALYST leaves out the rows of channels that hold no metal.
    if set(dyes) <= set(detectors) and len(set(dyes)) == len(dyes) == len(values) > 1:
        matrix = np.eye(len(detectors)) * (100 if (values == 100).any() else 1)
        matrix[[detectors.index(dye) for dye in dyes]] = values
    if matrix.shape != (len(detectors),) * 2 or len(detectors) < 2:
        return None
    matrix = _as_fractions(matrix)
    unit = _own_share_is_whole(matrix)
    # One slip does not make it a table of cells.
    return Spillover(tuple(detectors), matrix) if unit.sum() >= max(2, len(unit) - 1) else None


def _own_share_is_whole(matrix: Array) -> Array:
    return np.isclose(np.nan_to_num(np.diagonal(matrix), nan=1), 1, atol=1e-3)


def _as_fractions(matrix: Array) -> Array:
    return matrix / 100 if np.isclose(np.diagonal(matrix), 100, atol=0.1).mean() > 0.5 else matrix


def _plain(channel: str) -> str:
    return re.sub(r"[\s,/_]", "", channel).casefold()
