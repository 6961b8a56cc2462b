"""The ways in which a known network is written down."""

import re

import numpy as np

from edgewise.core.errors import InputError
from edgewise.reading.spelling import Grid, find_column, is_remark, read_matrix

Pair = tuple[str, str]

FROM_KEYS = (
    *("from", "source", "regulator", "regulatorname", "tf", "tfname", "transcriptionfactor"),
    *("parent", "cause", "node1", "gene1", "protein1", "marker1", "genea", "proteina", "nodea"),
    *("sourcegenesymbol", "interactora"),
)
TO_KEYS = (
    *("to", "target", "regulatedname", "regulatedgene", "targetgene", "child", "node2", "gene2"),
    *("protein2", "marker2", "geneb", "proteinb", "nodeb", "targetgenesymbol", "interactorb"),
    *("geneid", "gene", "genename", "effect"),
)
ARROW = re.compile(
    r"(?:\d+\.\s+)?(?P<left>[^<>]+?)"
    r"(?:\s*(?P<head><-+>?|-+>|[→←↔])\s*|\s+(?:-{2,3}|o-[o>]|-+\|)\s+)(?P<right>[^<>]+?);?"
)
SIF_RELATIONS = {"pp", "pd", "interacts", "activates", "inhibits", "regulates", "binds"}


def read_pairs(rows: Grid, grid: Grid, name: str) -> list[Pair]:
    """From the file's raw rows, and the same tidied into a table."""
    pairs = (
        read_arrows(rows) or read_sif(rows, name) or _read_adjacency(grid) or _read_columns(grid)
    )
    distinct = list(dict.fromkeys((a, b) for a, b in pairs if a and b and a != b))
    if not distinct:
        raise InputError(
            f"{name} lists no links. Give two columns of names (from, to), lines such as "
            "“raf --> mek”, a SIF file or a square matrix of 0 and 1."
        )
    return distinct


def edge_columns(header: list[str]) -> tuple[int, int] | None:
    source, target = find_column(header, FROM_KEYS), find_column(header, TO_KEYS)
    return None if source is None or target is None else (source, target)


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
    if not re.search(r"\.sif(\.gz)?$", name, re.IGNORECASE) and not relations <= SIF_RELATIONS:
        return []
    return [(line[0], target) for line in lines for target in line[2:]]


def _read_adjacency(grid: Grid) -> list[Pair]:
    matrix = None if edge_columns(grid[0]) else read_matrix(grid)
    if matrix is None or len(matrix[0]) != len(matrix[2]) or set(matrix[0]) != set(matrix[1]):
        return []
    sources, targets, values = matrix
    values = np.nan_to_num(values)
    if sources == targets and np.array_equal(values, values.T):
        values = np.triu(values)
    return [(sources[row], targets[column]) for row, column in np.argwhere(values)]


def _read_columns(grid: Grid) -> list[Pair]:
    if len(grid[0]) < 2:
        return []
    if columns := edge_columns(grid[0]):
        return [(row[columns[0]], row[columns[1]]) for row in grid[1:]]
    # DREAM's gold standards list absent links too, with a 0.
    flagged = len(grid[0]) == 3 and {row[2] for row in grid} == {"0", "1"}
    return [(row[0], row[1]) for row in grid if not flagged or row[2] == "1"]
