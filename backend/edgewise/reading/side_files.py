"""Files that describe the data rather than hold them, recognised by their content."""

import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import Literal

from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.reading.edge_lists import is_adjacency, read_arrows, read_sif
from edgewise.reading.link_tables import edge_columns, lists_relations
from edgewise.reading.sheets import Sheet
from edgewise.reading.spelling import (
    MISSING_LABELS,
    MISSING_NUMBER,
    Grid,
    find_column,
    header_key,
    is_number,
    is_remark,
    plain_numbers,
    small_number,
)
from edgewise.reading.spillover import looks_like_spillover
from edgewise.reading.table import number_repeats

Kind = Literal["samples", "panel", "spillover", "gates", "names", "regulators", "reference"]

FILE_KEYS = ("filename", "file", "fcsfile", "fcsfilename", "fcs", "files", "filenames", "path")
SAMPLE_KEYS = ("sampleid", "sample", "samplename", "samples", "array", "library", "run")
# These name samples only beside a column of the design.
TUBE_KEYS = ("tube", "well", "specimen", "name", "id")
DESIGN_KEYS = ("condition", "group", "treatment", "stimulation", "status", "donor", "patient")
CHANNEL_KEYS = (
    *("fcscolname", "channel", "channelname", "channels", "pnn", "parameter", "detector"),
    *("column", "metaltag", "metal", "isotope", "fluorochrome", "fluorophore", "dye"),
)
MARKER_KEYS = ("antigen", "marker", "markername", "markers", "pns", "target", "antibody", "desc")
ROLE_KEYS = ("role", "markerclass", "class", "use", "include", "keep", "type")
NAME_KEYS = ("genename", "genesymbol", "symbol", "hgncsymbol", "externalgenename", "name", "gene")
ID_KEYS = ("geneid", "id", "identifier", "locustag", "probeid", "ensemblgeneid", "bnumber")
LIST_KEYS = (
    "regulator",
    "regulators",
    "tf",
    "tfs",
    "transcriptionfactor",
    "genes",
    *NAME_KEYS,
    *ID_KEYS,
)
# Numbers in these columns describe a row; they are not measurements.
DESCRIPTIVE = re.compile(
    "start|end|stop|length|cofactor|mass|weight|score|sign|age|batch|donor|patient|replicate|dose"
    "|time|timepoint|day|week|conc|concentration|cells|events|bmi"
)
MOST_DETECTORS = 300
DATA_FILE = re.compile(r"\.(fcs|lmd|csv|tsv|txt|xlsx?)(\.gz)?$", re.IGNORECASE)


class SampleSheet(Schema):
    name: str
    key: str
    """The header of the column that names files or samples."""
    columns: dict[str, list[str]]
    filled_down: list[str] = []
    """The columns whose blank cells took the value above."""


class PanelRow(Schema):
    channel: str
    marker: str
    role: str
    """As written: "type", "state", "none", "ignore" and so on, or empty."""
    cofactor: float | None


class PanelSheet(Schema):
    name: str
    rows: list[PanelRow]


def tidy(rows: Iterable[list[str]]) -> Grid:
    """The table among the rows: no blank rows or columns, title or remarks."""
    grid = [row for row in rows if any(row)]
    remarks = [row for row in grid if is_remark(row[0])]
    grid = [row for row in grid if not is_remark(row[0])]
    if not grid:
        return []
    counts = [sum(map(bool, row)) for row in grid]
    usual = sorted(counts)[len(counts) // 2]
    grid = grid[
        next(at for at, count in enumerate(counts) if count >= min(usual, max(2, usual / 2))) :
    ]
    if remarks and len(remarks[-1]) == len(grid[0]) > 1:
        header = [remarks[-1][0].lstrip("# "), *remarks[-1][1:]]
        if edge_columns(header) or all(map(is_number, grid[0])):
            grid.insert(0, header)
    if (
        len(grid) > 1
        and len(grid[0]) == len(grid[1]) - 1
        and grid[1][-1]
        and len(grid[-1]) == len(grid[1])
    ):
        grid[0] = ["", *grid[0]]  # R names no column of row names
    width = max(map(len, grid))
    grid = _with_one_header([row + [""] * (width - len(row)) for row in grid])
    columns = zip(*grid, strict=True)
    kept = [column for column in columns if any(column)]
    if len(kept) > 1 and not kept[0][0] and _counts_rows(kept[0][1:]) and kept[0][1] != kept[1][0]:
        del kept[0]
    return [list(row) for row in zip(*kept, strict=True)]


def _with_one_header(grid: Grid) -> Grid:
    """Headings that span several columns may stand above the columns' own."""
    if len(grid) < 3 or len(set(grid[0][1:]) - {"", grid[0][0]}) == len(grid[0]) - 1:
        return grid
    keys = (*FILE_KEYS, *SAMPLE_KEYS, *DESIGN_KEYS, *CHANNEL_KEYS, *MARKER_KEYS)
    if find_column(grid[1], keys) is None or any(map(is_number, grid[1])):
        return grid
    return [[below or above for above, below in zip(*grid[:2], strict=True)], *grid[2:]]


def table_in(rows: Grid, name: str) -> Grid:
    if grid := tidy(rows):
        return grid
    raise InputError(f"{name} is empty. Leave it out, or save it again.")


def recognise(sheet: Sheet) -> Kind | None:
    """The kind of side file that this is, or None for measurements."""
    grid = table_in(sheet.head, sheet.name)
    if read_arrows(sheet.head) or read_sif(sheet.head, sheet.name):
        return "reference"
    header, *body = grid
    glance = [row[:200] for row in body[:40]]
    columns = [
        [cell for cell in column if not MISSING_NUMBER.fullmatch(cell)]
        for column in zip(*glance, strict=True)
    ]
    numeric = [
        bool(cells) and 2 * sum(is_number(cell.removesuffix("%")) for cell in cells) > len(cells)
        for cells in columns
    ]
    texts = sum(bool(cells) for cells in columns) - sum(numeric)
    measured = sum(
        is_numeric and not DESCRIPTIVE.fullmatch(header_key(name))
        for name, is_numeric in zip(header, numeric, strict=False)
    )
    if sum(numeric) > 1 and texts <= 2 and (kind := _matrix_kind(sheet, grid)):
        return kind
    if len(header) == 1:
        names = [row[0] for row in grid]
        is_list = _distinct(names, 0.9) and not any(" " in name for name in names[1:])
        return "regulators" if is_list and not any(numeric) and len(names) > 1 else None
    ends = edge_columns(header)
    # Markers too may be called gene1 and gene2; a network's nodes are words, or numbered.
    if ends and (
        not any(numeric[at] for at in ends if at < len(numeric))
        or _has_numbered_nodes(header, ends)
    ):
        return "reference"
    key = _sample_key(grid)
    if key is None and lists_relations(grid):
        return "reference"
    keyed = key is not None and _distinct([row[key] for row in dict.fromkeys(map(tuple, body))])
    if key is not None and not measured and _names_files(grid, key):
        keyed = _distinct([row[key] for row in body], 0.6)
    if keyed and key is not None and measured <= 6 and _names_files(grid, key):
        return "samples"
    panel = _panel_columns(header)
    channels = [row[panel[0]] for row in body] if panel and panel[0] is not None else ["", ""]
    if measured > max(1, texts / 2) and not (_distinct(channels) and not is_number(channels[0])):
        return None
    if panel:
        return "panel"
    if keyed:
        return "samples"
    if not body or not texts:
        return None
    name_column = find_column(header, NAME_KEYS)
    if name_column is not None and _distinct(
        [row[_id_column(header, name_column)] for row in body], 0.5
    ):
        return "names"
    return None if any(numeric[:2]) else _headerless_kind(grid, measured, sheet.delimiter == " ")


def read_samples(grid: Grid, name: str) -> SampleSheet:
    header, *body = grid
    if not body or len(header) < 2:
        raise InputError(
            f"{name} is not a sample sheet. Give a row for each file, with columns such as "
            "file_name, condition and donor."
        )
    header = number_repeats(cell or f"Column {at + 1}" for at, cell in enumerate(header))
    columns = {
        title: plain_numbers(["" if cell in MISSING_LABELS else cell for cell in cells])
        for title, cells in zip(header, zip(*body, strict=True), strict=True)
    }
    key = header[_sample_key(grid) or 0]
    merged = [
        title
        for title, cells in zip(header, zip(*body, strict=True), strict=True)
        if title != key and _is_written_once(cells)
    ]
    for title in merged:
        columns[title] = _filled_down(columns[title])
    return SampleSheet(name=name, key=key, columns=columns, filled_down=merged)


def _filled_down(cells: list[str]) -> list[str]:
    filled = cells[:1]
    for cell in cells[1:]:
        filled.append(cell or filled[-1])
    return filled


def _is_written_once(cells: tuple[str, ...]) -> bool:
    """As merged cells are: each value heads a run of blanks, and no run repeats the one above."""
    values = list(filter(None, cells))
    heads = sum(bool(above and not below) for above, below in pairwise(cells))
    repeats = any(above == below for above, below in pairwise(values))
    return bool(cells[0]) and len(values) > 1 and 2 * heads > len(values) and not repeats


def read_panel(grid: Grid, name: str) -> PanelSheet:
    header, *body = grid
    positions = _panel_columns(header)
    if positions is None or not body:
        raise InputError(
            f"{name} is not a panel sheet. Give a row for each channel, with the columns "
            "channel and marker, and optionally role and cofactor."
        )
    if positions[1] is None:
        positions[1] = find_column(header, ("name", "label"))
    rows = []
    for row in body:
        channel, marker, role, factor = (
            "" if at is None or row[at] in MISSING_LABELS else row[at] for at in positions
        )
        cofactor = small_number(factor) if factor.strip("-–—") else None
        role = unicodedata.normalize("NFKC", role)
        if cofactor is not None and not 0 < cofactor < math.inf:
            raise InputError(
                f"{name}: the cofactor of {channel or marker} is “{factor}”. Give a number above 0."
            )
        if channel or marker:
            rows.append(
                PanelRow(channel=channel or marker, marker=marker, role=role, cofactor=cofactor)
            )
    return PanelSheet(name=name, rows=rows)


def read_name_table(grid: Grid, name: str) -> dict[str, str]:
    """Each identifier's name."""
    header = grid[0]
    if len(header) < 2:
        raise InputError(f"{name} needs two columns: each gene's identifier, then its name.")
    named = find_column(header, NAME_KEYS)
    if named is None or (named == 0 and find_column(header, ID_KEYS) is None):
        has_header = named is not None or find_column(header, ID_KEYS) is not None
        pairs = [(row[0], row[1]) for row in grid[has_header:]]
    else:
        pairs = [(row[_id_column(header, named)], row[named]) for row in grid[1:]]
    return {key: value for key, value in pairs if key and value not in MISSING_LABELS}


def read_list(grid: Grid) -> list[str]:
    """Names in a column, with or without a header, or all on one line."""
    if len(grid) == 1:
        return list(dict.fromkeys(filter(None, grid[0])))
    column = find_column(grid[0], LIST_KEYS)
    cells = (row[column or 0] for row in grid[column is not None :])
    return list(dict.fromkeys(filter(None, cells)))


def _matrix_kind(sheet: Sheet, head: Grid) -> Kind | None:
    """Only a table that starts like a matrix is read to its end."""
    cells = {cell for row in head[1:4] for cell in row[:200]}
    first = {small_number(cell) for cell in cells if is_number(cell.removesuffix("%"))}
    spills = bool({1, 100} & first) and len(head[0]) <= MOST_DETECTORS
    if len(head) > len(head[0]) + 3 or not (spills or first <= {0, 1, -1}):
        return None
    grid = tidy(islice(sheet.rows(), len(head[0]) + len(sheet.head)))
    if looks_like_spillover(grid):
        return "spillover"
    return "reference" if is_adjacency(grid) else None


def _has_numbered_nodes(header: list[str], ends: tuple[int, int]) -> bool:
    return len(header) <= 3 and header_key(header[ends[0]]) in ("from", "source", "regulator")


def _headerless_kind(grid: Grid, measured: int, by_spaces: bool) -> Kind | None:
    firsts, seconds = ([row[at] for row in grid] for at in (0, 1))
    if any(" " in cell or not cell for cell in firsts[1:]) or not all(seconds):
        return None
    one_to_one = _distinct(firsts) and _distinct(seconds, 0.9) and not set(firsts) & set(seconds)
    if len(grid[0]) == 2 and one_to_one and len(grid) > 10:
        return "names"
    pairs = [" ".join(row[: 2 if measured else 3]) for row in grid]
    prose = sum(" " in cell for cell in seconds) > len(grid) / 2 or (by_spaces and len(grid[0]) > 3)
    joined = not _distinct(firsts + seconds)
    return "reference" if joined and _distinct(pairs, 0.7) and not prose else None


def _sample_key(grid: Grid) -> int | None:
    header = grid[0]
    listed = find_column(header, FILE_KEYS)
    if listed is None:
        listed = next((at for at in range(min(len(header), 50)) if _names_files(grid, at)), None)
    if listed is None:
        listed = find_column(header, SAMPLE_KEYS)
    if listed is None and find_column(header, DESIGN_KEYS) is not None:
        return find_column(header, TUBE_KEYS)
    return listed


def _names_files(grid: Grid, column: int) -> bool:
    return header_key(grid[0][column]) in FILE_KEYS or (
        2 * sum(bool(DATA_FILE.search(row[column])) for row in grid[1:6]) > len(grid[1:6])
    )


def _panel_columns(header: list[str]) -> list[int | None] | None:
    found = [
        find_column(header, keys) for keys in (CHANNEL_KEYS, MARKER_KEYS, ROLE_KEYS, ["cofactor"])
    ]
    return found if sum(at is not None for at in found) > 1 and found[:2] != [None, None] else None


def _id_column(header: list[str], name_column: int) -> int:
    found = find_column(header, ID_KEYS)
    return int(name_column == 0) if found is None else found


def _distinct(cells: list[str], share: float = 1) -> bool:
    filled = list(filter(None, cells))
    return len(set(filled)) >= share * len(filled) > 0


def _counts_rows(cells: tuple[str, ...]) -> bool:
    return any(
        cells == tuple(map(str, range(first, first + len(cells)))) for first in (0, 1)
    ) and bool(cells)
