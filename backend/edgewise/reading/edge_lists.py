"""Known networks written as arrows, as SIF or as a matrix."""

import re

import numpy as np

from edgewise.reading.link_tables import edge_columns
from edgewise.reading.spelling import Grid, is_remark, read_matrix

Pair = tuple[str, str]

ARROW = re.compile(
    r"(?:\d+\.\s+)?(?P<left>[^<>]+?)"
    r"(?:\s*(?P<head><-+>?|-+>|[→←↔])\s*|\s+(?:-{2,3}|o-[o>]|-+\|)\s+)(?P<right>[^<>]+?);?"
)
SIF_RELATIONS = {"pp", "pd", "interacts", "activates", "inhibits", "regulates", "binds"}


def read_arrows(rows: Grid) -> list[Pair]:
    lines = [" ".join(filter(None, row)) for row in rows if any(row) and not is_remark(row[0])]
    matches = [match for line in lines if len(line) < 200 and (match := ARROW.fullmatch(line))]
    # Tetrad puts three lines about nodes first. A table whose labels hold arrows has numbers too.
    if len(matches) < (len(lines) - 3) / 2 or any(
        re.search(r"(^| )-?\d+[.,]\d", m[0]) for m in matches
    ):
        return []
    backwards = re.compile("<-+|←")
    return [
        (m["right"], m["left"]) if backwards.fullmatch(m["head"] or "") else (m["left"], m["right"])
        for m in matches
    ]


def is_adjacency(grid: Grid) -> bool:
    matrix = read_matrix(grid)
    if matrix is None:
        return False
    sources, targets, values = matrix
    square = values.shape[0] == values.shape[1] and set(sources) == set(targets)
    return square and bool(np.isin(np.nan_to_num(values), (0, 1, -1)).all())


def read_sif(rows: Grid, name: str) -> list[Pair]:
    """Lines of "source relation target target ..."."""
    lines = [list(filter(None, row)) for row in rows if any(row) and not is_remark(row[0])]
    lines = [line[0].split() if len(line) == 1 else line for line in lines]
    relations = {line[1].casefold() for line in lines if len(line) > 2}
    if lines and edge_columns(lines[0]):
        return []
    if not re.search(r"\.sif(\.gz)?$", name, re.IGNORECASE) and not relations <= SIF_RELATIONS:
        return []
    return [(line[0], target) for line in lines for target in line[2:]]


def read_adjacency(grid: Grid) -> list[Pair]:
    matrix = None if edge_columns(grid[0]) else read_matrix(grid)
    if matrix is None or len(matrix[0]) != len(matrix[2]) or set(matrix[0]) != set(matrix[1]):
        return []
    sources, targets, values = matrix
    values = np.nan_to_num(values)
    if sources == targets and np.array_equal(values, values.T):
        values = np.triu(values)
    return [(sources[row], targets[column]) for row, column in np.argwhere(values)]
