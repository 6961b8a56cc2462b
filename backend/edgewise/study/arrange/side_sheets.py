"""What a side file is for, where its header does not say: its values name samples or markers."""

from dataclasses import replace
from itertools import islice

import pandas as pd

from edgewise.core.errors import InputError
from edgewise.core.phrases import listing
from edgewise.reading.side_files import Kind, tidy
from edgewise.reading.sources import SIDE_FILE_WORDS, Reading
from edgewise.reading.spelling import Grid
from edgewise.reading.table import Table
from edgewise.study.arrange.choices import PREVIEWED, Arrangement, row_names
from edgewise.study.checks import Findings, check, question
from edgewise.study.detect.file_names import stem
from edgewise.study.detect.headers import fold, parse_headers
from edgewise.study.detect.layout import guess_layout
from edgewise.study.recipe import SideKind
from edgewise.study.study import Study, remembered

LONGEST_SAMPLE_SHEET = 2_000
ANSWERS: dict[SideKind, str] = {
    "panel": "A panel, which renames them",
    "reference": "A known network, a link a row",
    "unused": "Neither: leave it out",
}


def place_side_sheets(state: Arrangement) -> Findings[Arrangement]:
    study, recipe, reading = state.study, state.recipe, state.reading
    chosen = {name.casefold(): kind for name, kind in recipe.side_files.items()}
    for name, rows in _sheets(study).items():
        kind = chosen.get(name.casefold()) or chosen.get(name.rpartition("/")[2].casefold())
        kinds = [kind] if kind else _plausible(study, name)
        if len(kinds) > 1:
            answers = {k: (ANSWERS[k], _pairs(study, rows, k)[: PREVIEWED + 1]) for k in kinds}
            text = f"{name} names some of the markers. What is it?"
            if fault := reading.faults.get(name):
                text = f"{fault} Or is the file something else?"
            yield question("side_files", text, answers, recipe, key=name)
        elif kinds:
            if kind:
                rest = {
                    k: v
                    for k, v in recipe.side_files.items()
                    if k.casefold() not in name.casefold()
                }
                use = "left out" if kind == "unused" else f"taken as {SIDE_FILE_WORDS[kind]}"
                text = f"{name} is {use}, as you chose."
                yield check(
                    "side-file", "info", text, None, {"Undo": recipe.changed(side_files=rest)}
                )
            try:
                reading = _placed(study, reading, name, kinds[0])
            except InputError as error:
                undo = {"Undo": recipe.changed(side_files={})}
                yield check("side-file", "error", str(error), remedies=undo)
    if reading.samples and (filled := reading.samples.filled_down):
        text = f"In {reading.samples.name}, a blank under {listing(filled)} repeats the cell above."
        yield check("filled-down", "info", text)
    return replace(state, reading=reading, tables=tuple(reading.tables))


@remembered
def _sheets(study: Study) -> dict[str, Grid]:
    """With the tables that list the other files: a sample sheet may be mostly numbers."""
    sheets = dict(study.reading.sheets)
    for table in study.tables if len(study.tables) > 2 else ():
        texts = [at for at, column in enumerate(table.columns) if column.kind == "text"]
        if table.rows <= LONGEST_SAMPLE_SHEET and len(table.columns) <= 100:
            files = {stem(other.name).casefold() for other in study.tables if other is not table}
            if any(_lists(list(map(str, table.labels(at))), files) for at in texts):
                sheets[table.name] = _as_rows(table)
    return sheets


@remembered
def _plausible(study: Study, name: str) -> list[SideKind]:
    """Empty where the sheet stays what it was taken for."""
    grid, reading = tidy(_sheets(study)[name]), study.reading
    taken = next((kind for kind, file in reading.side_files.items() if file == name), None)
    if len(grid) < 2 or len(grid[0]) < 2 or taken not in (None, "samples", "names", "reference"):
        return []
    if (key := _sample_column(study, grid)) is not None:
        if reading.samples is None:
            return ["samples"]
        listed = reading.samples.columns[reading.samples.key]
        misplaced = not any(_lists(listed, own) for own in _sample_names(study))
        return ["samples"] if taken == "samples" and misplaced and key else []
    markers = _marker_columns(study, grid)
    if taken in ("samples", "reference") or not markers or reading.panel:
        return []
    return ["reference"] if len(markers) > 1 and not reading.reference else list(ANSWERS)


@remembered
def _placed(study: Study, reading: Reading, name: str, kind: SideKind) -> Reading:
    """The columns that name samples or markers get the headers that the readers look for."""
    rows = _sheets(study)[name]
    grid = tidy(rows)
    if kind == "samples" and (key := _sample_column(study, grid)) is not None:
        rows = [["file_name", *grid[0]], *([row[key], *row] for row in grid[1:])]
        rows = [row[: key + 1] + row[key + 2 :] for row in rows]
    rows = _pairs(study, rows, kind) or rows
    purpose: Kind | None = None if kind == "unused" else kind
    return reading.with_side_file(name, purpose, rows)


def _pairs(study: Study, rows: Grid, kind: SideKind) -> Grid:
    """The column that names markers and the one beside it, as a panel or a network."""
    grid = tidy(rows)
    if kind not in ("panel", "reference") or not (found := _marker_columns(study, grid)):
        return []
    first, second, *_ = [*found, *range(found[0] + 1, len(grid[0])), 0]
    body = grid[fold(grid[0][first]) not in _marker_names(study) :]
    header = ["Channel", "Marker"] if kind == "panel" else ["From", "To"]
    return [header, *([row[first], row[second]] for row in body)]


def _sample_column(study: Study, grid: Grid) -> int | None:
    for at, cells in enumerate(zip(*grid[1:], strict=True)):
        distinct = len(set(cells)) > 0.6 * len(cells)
        if distinct and any(_lists(list(cells), names) for names in _sample_names(study)):
            return at
    return None


@remembered
def _sample_names(study: Study) -> list[set[str]]:
    """The files, and the samples of an expression matrix."""
    largest = _largest(study)
    found = [[table.name for table in study.tables]]
    layout = guess_layout(study, largest)
    if layout == "genes-in-rows":
        found.append([column.name for column in largest.columns])
    elif layout == "genes-in-columns":
        found.append(row_names(largest))
    return [{stem(name).casefold() for name in names} for names in found]


def _lists(cells: list[str], names: set[str]) -> bool:
    listed = {stem(cell).casefold() for cell in cells} & names
    return len(listed) >= max(2, len(names) / 2) and not all(map(str.isdigit, listed))


def _marker_columns(study: Study, grid: Grid) -> list[int]:
    names = _marker_names(study)
    return [
        at
        for at, cells in enumerate(zip(*islice(grid, 1_000), strict=True))
        if sum(fold(cell) in names for cell in cells) >= max(2, len(cells) / 2)
    ]


@remembered
def _marker_names(study: Study) -> set[str]:
    if guess_layout(study, table := _largest(study)) != "cells":
        return set()
    headers = parse_headers(table.columns)
    return {fold(name) for h in headers for name in (h.text, h.name, h.channel) if name}


def _largest(study: Study) -> Table:
    return max(study.tables, key=lambda table: table.rows * len(table.columns))


def _as_rows(table: Table) -> Grid:
    cells = pd.DataFrame({at: table.labels(at) for at in range(len(table.columns))}, dtype=object)
    return [[column.name for column in table.columns], *cells.fillna("").to_numpy().tolist()]
