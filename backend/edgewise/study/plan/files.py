"""Decides which files are used. One bad file is left out with its reason, and sinks no other."""

import re
from collections import Counter

import numpy as np

from edgewise.core.phrases import listing
from edgewise.reading.table import Table
from edgewise.study.checks import Findings, check
from edgewise.study.detect.controls import find_controls, named_controls
from edgewise.study.detect.file_names import skips
from edgewise.study.plan.panel import Panel
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, glance, numeric_columns, remembered

MOST_SAMPLE_ROWS = 1_000

CONTROL_REASON = "staining control"

_STATISTIC = re.compile(
    r"freq\.? of|frequency|\| *(count|median|mean|geom|robust|cv|sd)|% ?(of )?(parent|total|gated)"
    r"|#events|(?<![a-z])g?mfi(?![a-z])",
    re.I,
)


def report_reading(study: Study) -> Findings[None]:
    for problem in study.reading.problems:
        yield check("unread-file", "warning", problem.message)
    for note in (note for table in study.tables for note in table.notes):
        yield check("reading", "warning", note)


def choose_files(study: Study, recipe: Recipe, panel: Panel) -> Findings[dict[Table, str]]:
    """The tables that are left out, and why."""
    left_out = {table: "your choice" for table in study.tables if skips(recipe, table.name)}
    if len(left_out) == len(study.tables):
        remedy = {"Use every file": recipe.changed(skip=[])}
        yield check("no-files", "error", "Every file is left out. Keep at least one.", None, remedy)

    def used() -> list[Table]:
        return [table for table in study.tables if table not in left_out]

    def reject(
        kind: str, reason: str, texts: dict[Table, str], remedies: dict[str, Recipe] | None = None
    ) -> Findings[None]:
        fatal = len(texts) == len(used())
        for text in dict.fromkeys(texts.values()):
            applied = None if fatal else "The analysis goes on with the other files."
            yield check(kind, "error" if fatal else "warning", text, applied, remedies)
        left_out.update(dict.fromkeys(texts, reason))

    empty = [table for table in used() if not table.rows]
    text = f"There are no cells in {_names(empty)}. Export the data again."
    yield from reject("empty-file", "no cells", dict.fromkeys(empty, text))
    if recipe.layout != "cells":
        texts = {table: why for table in used() if (why := _why_not_cells(study, table))}
        remedy = {"Treat its rows as cells": recipe.changed(layout="cells")}
        yield from reject("not-cells", "not a table of cells", texts, remedy)

    thorough = recipe.corrects(recipe.find_controls)
    known = find_controls(study) if thorough else named_controls(study.tables)
    controls = [table for table in used() if table in known]
    if 0 < len(controls) < len(used()) and not recipe.keep_controls:
        yield check(
            "control-file",
            "info",
            f"Staining controls lack some of the antibodies: {_names(controls)}.",
            "They are not counted as samples.",
            {"They are samples": recipe.changed(keep_controls=True)},
        )
        left_out.update(dict.fromkeys(controls, CONTROL_REASON))
    if not recipe.keep_copies:
        remedy = {"Keep both": recipe.changed(keep_copies=True)}
        yield from reject("same-file", "a copy of another file", _copies(study, used()), remedy)

    foreign = _foreign(panel, used())
    if foreign and len(foreign) < len(used()):
        others = [table.name for table in used() if table not in foreign]
        remedy = {"Analyse those instead": recipe.changed(skip=[*recipe.skip, *others])}
        missed = listing((name for names in foreign.values() for name in names), 4)
        text = (
            f"Other things were measured in {_names(list(foreign))} than in "
            f"{listing(others, 1)}: they do not share {missed}."
        )
        yield from reject("other-panel", "another panel", dict.fromkeys(foreign, text), remedy)
    return left_out


def _names(tables: list[Table]) -> str:
    return listing((table.name for table in tables), 3)


@remembered
def _why_not_cells(study: Study, table: Table) -> str | None:
    numeric = numeric_columns(table)
    if table.rows == len(numeric) > 1:
        square = table.numbers(numeric)
        blank = np.isnan(square) | np.isnan(square.T)
        symmetric = np.isclose(square, square.T, rtol=1e-3, atol=1e-3) | blank
        if symmetric.all() and not np.isnan(square).all():
            return (
                f"{table.name} is a correlation or covariance matrix, not a table of cells. "
                "Give the cells that it was computed from, a row for each."
            )
    statistics = sum(bool(_STATISTIC.search(table.columns[at].name)) for at in numeric)
    # Imaging cytometers give each cell a mean intensity too, but for many more rows.
    if (2 * statistics > len(numeric) and table.rows <= MOST_SAMPLE_ROWS) or _lists_files(table):
        return (
            f"{table.name} is a table of statistics with a row for each sample, not for each "
            "cell. Give the FCS files, or in FlowJo export the population as CSV scale values."
        )
    return None


def _lists_files(table: Table) -> bool:
    for position, column in enumerate(table.columns):
        if column.kind == "text":
            head = table.labels(position, slice(0, min(table.rows, 50)))
            files = {label for label in head.dropna() if re.search(r"\.(fcs|lmd)$", label, re.I)}
            if (
                len(files) > 0.75 * len(head)
                and len(table.labels(position).unique()) > table.rows / 2
            ):
                return True
    return False


def _copies(study: Study, tables: list[Table]) -> dict[Table, str]:
    originals: dict[tuple[int, int], Table] = {}
    texts = {}
    # The shortest name is the original: "a.fcs" before "a - Copy.fcs".
    for table in sorted(tables, key=lambda table: len(table.name)) if len(tables) > 1 else ():
        original = originals.setdefault((table.rows, _fingerprint(study, table)), table)
        if original is not table:
            texts[table] = f"{table.name} holds the same cells as {original.name}."
    return texts


@remembered
def _fingerprint(study: Study, table: Table) -> int:
    """The same whatever the order of rows and columns, or the format of the file."""
    values = glance(study, table)[:, numeric_columns(table)].clip(-1e38, 1e38).astype(np.float32)
    return hash(frozenset(row.tobytes() for row in np.sort(values, axis=1)))


def _foreign(panel: Panel, tables: list[Table]) -> dict[Table, list[str]]:
    """Tables that lack a chosen marker or share little of the commonest panel, and where."""
    markers = panel.markers
    panels = {
        table: tuple(column.key for column in markers if table in column.positions)
        for table in tables
    }
    files, cells = Counter(panels.values()), Counter[tuple[str, ...]]()
    for table, keys in panels.items():
        cells[keys] += table.rows
    main = max(files, key=lambda keys: (len(keys) > 1, files[keys], cells[keys]), default=())
    insisted = [column.key for column in markers if column.insisted]
    foreign = {}
    for table, keys in panels.items():
        lacking = [key for key in main if key not in keys]
        required = [key for key in insisted if key not in keys]
        if required or 2 * (len(main) - len(lacking)) < max(len(main), len(keys)):
            extra = [key for key in keys if key not in main]
            foreign[table] = [panel[key].name for key in required or lacking + extra]
    return foreign
