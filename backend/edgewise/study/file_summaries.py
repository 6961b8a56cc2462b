"""Each file on its own, as `inspect --json` prints it: no other file changes its summary."""

from dataclasses import replace

import numpy as np

from edgewise.core.threads import map_on_threads
from edgewise.reading.table import Table
from edgewise.study.checks import gather
from edgewise.study.detect.columns import StudyColumn, study_columns
from edgewise.study.detect.layout import guess_layout
from edgewise.study.overview import FileColumn, FileSummary
from edgewise.study.plan.expression.matrix import measured_columns
from edgewise.study.plan.panel import choose_roles
from edgewise.study.recipe import Recipe, Role
from edgewise.study.study import Study, chunks, glance, numeric_columns, remembered

SUMMARY_GLANCE_ROWS = 2_000


def summarise_files(study: Study, recipe: Recipe) -> list[FileSummary]:
    """Of a file with several data sets or sheets, the first stands for it."""

    def summarise(table: Table) -> FileSummary:
        described = zip(_describe(study, recipe, table), _means(study, table), strict=True)
        columns = [
            FileColumn(name=name, channel=channel, role=role, mean=mean)
            for (name, channel, role), mean in described
        ]
        return FileSummary(file=table.file, rows=table.rows, columns=columns)

    firsts: dict[str, Table] = {}
    for table in study.tables:
        firsts.setdefault(table.file, table)
    return map_on_threads(summarise, list(firsts.values()))


def _describe(study: Study, recipe: Recipe, table: Table) -> list[tuple[str, str | None, Role]]:
    own = guess_layout(study, table) if recipe.layout == "auto" and len(study.tables) > 1 else None
    layout = own or study.layout
    if layout == "cells":
        panel, _ = gather(choose_roles(_own_columns(study, table), study.reading.panel, recipe))
        return [
            (column.name, written.channel or column.header.channel, column.role)
            for column, written in zip(panel, table.columns, strict=True)
        ]
    measured = set(measured_columns(table))
    role: Role = "sample" if layout == "genes-in-rows" else "marker"
    return [
        (column.name, None, role if at in measured else "ignore")
        for at, column in enumerate(table.columns)
    ]


@remembered
def _own_columns(study: Study, table: Table) -> list[StudyColumn]:
    alone = Study(replace(study.reading, tables=[table]), study.limits, SUMMARY_GLANCE_ROWS)
    values = glance(alone, table)
    constant = (values == values[:1]).all(axis=0)
    return [
        column.ignored("constant") if column.role == "marker" and same else column
        for column, same in zip(study_columns(alone), constant, strict=True)
    ]


@remembered
def _means(study: Study, table: Table) -> list[float | None]:
    columns = numeric_columns(table)
    sums, counts = np.zeros((2, len(columns)))
    for rows in chunks(table.rows, len(columns)):
        values = table.numbers(columns, rows)
        known = np.isfinite(values)
        with np.errstate(over="ignore", invalid="ignore"):
            if known.all():
                sums += values.sum(axis=0, dtype=np.float64)
                counts += len(values)
            else:
                sums += values.sum(axis=0, dtype=np.float64, where=known)
                counts += known.sum(axis=0)
    means: list[float | None] = [None] * len(table.columns)
    for position, total, count in zip(columns, sums, counts, strict=True):
        means[position] = float(total / count) if count and np.isfinite(total) else None
    return means
