"""Arranges a study under a recipe. Ordinary tables pass through untouched, with no question."""

from dataclasses import replace
from typing import Any

import pandas as pd

from edgewise.core.phrases import listing
from edgewise.reading.assembled import Assembled, MatrixTable, parts_of
from edgewise.reading.frames import FrameTable
from edgewise.reading.sources import Reading
from edgewise.reading.spelling import header_key
from edgewise.reading.stored import ROW_ID
from edgewise.reading.table import Table
from edgewise.study.arrange.choices import (
    Arrangement,
    choose_measure,
    measurements,
    preview,
    row_names,
)
from edgewise.study.arrange.joining import join_companions, join_count_files
from edgewise.study.arrange.long_tables import offer_spread
from edgewise.study.arrange.samples import offer_samples
from edgewise.study.arrange.side_sheets import place_side_sheets
from edgewise.study.arrange.single_cell import choose_genes, choose_layer, drop_unfiltered
from edgewise.study.arrange.statistics import offer_statistics
from edgewise.study.checks import Findings, check, gather, question
from edgewise.study.detect.layout import (
    LARGE_PANEL,
    FoundLayout,
    guess_layout,
    is_wide,
    main_table,
)
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, remembered


def arrange(study: Study, recipe: Recipe) -> Findings[Study]:
    """The study that planning works on. Its `layout` says what a row is."""
    if study.layout is not None:
        return study
    state = Arrangement(study, recipe, study.reading, tuple(study.tables))
    for stage in STAGES:
        state = yield from stage(state)
    for remark in (remark for table in state.tables[:1] for remark in table.remarks):
        yield check("arranged", "info", remark)
    if recipe.measure and header_key(recipe.measure) not in map(header_key, state.measures):
        others = f"Choose among {listing(state.measures, 30)}." if state.measures else ""
        text = f"The data hold no values called “{recipe.measure}”. {others}".strip()
        remedy = {f"Forget {recipe.measure}": recipe.changed(measure=None)}
        yield check("unknown-measure", "error", text, remedies=remedy)
    return _as_study(study, state.reading, state.tables, state.layout, state.steps)


def arranged(study: Study, recipe: Recipe) -> Study:
    return gather(arrange(study, recipe))[0]


def with_side_files(study: Study, recipe: Recipe) -> Study:
    """Only the first stage, which reads no cells."""
    start = Arrangement(study, recipe, study.reading, tuple(study.tables))
    return Study(gather(place_side_sheets(start))[0].reading, study.limits)


def choose_layout(study: Study, recipe: Recipe) -> FoundLayout:
    return arranged(study, recipe).layout or "cells"


def _spread(state: Arrangement) -> Findings[Arrangement]:
    return (yield from choose_measure(state, offer_spread))


def _choose_statistic(state: Arrangement) -> Findings[Arrangement]:
    """Samples' columns have statistics too, which `_choose_samples` deals with."""
    main = main_table(state.tables, state.recipe)
    if {state.layout, state.recipe.layout, guess_layout(state.study, main)} & {"genes-in-rows"}:
        return state
    return (yield from choose_measure(state, offer_statistics))


def _orient(state: Arrangement) -> Findings[Arrangement]:
    study, recipe = state.study, state.recipe
    main = main_table(state.tables, recipe)
    given = recipe.layout if state.layout == "auto" else state.layout
    layout = guess_layout(study, main) if given == "auto" else given
    if layout is None:
        layout = "genes-in-columns" if is_wide(main) else "cells"
        columns = listing((main.columns[at].name for at in measurements(main)), 3)
        many = len(measurements(main)) > LARGE_PANEL >= main.rows
        answers = {
            layout: (f"Its columns: {columns}", preview(main)),
            "cells-in-columns" if many else "genes-in-rows": (
                f"Its rows: {listing(row_names(main), 3)}",
                preview(main, turned=True),
            ),
        }
        text = f"{main.name} could be read either way round. What should the network link?"
        yield question("layout", text, answers, recipe)
    if layout != "cells-in-columns":
        return replace(state, layout=layout)
    yield check(
        "turned",
        "info",
        f"{main.name} was read with a column for each cell.",
        remedies={"A row is a cell": recipe.changed(layout="cells")},
    )
    return replace(state, layout="cells", tables=tuple(_turned(study, t) for t in state.tables))


@remembered
def _turned(study: Study, table: Table) -> Table:
    columns = measurements(table)
    if not columns or not table.rows:
        return table
    cells = FrameTable(pd.DataFrame({ROW_ID: [table.columns[at].name for at in columns]}), "")
    matrix = MatrixTable(table.name, table.numbers(columns).T, row_names(table))
    return Assembled(table, [*parts_of(cells, "identifier"), *parts_of(matrix)], of_cells=True)


def _choose_samples(state: Arrangement) -> Findings[Arrangement]:
    if state.layout != "genes-in-rows":
        return state
    return (yield from choose_measure(state, offer_samples))


@remembered
def _as_study(
    study: Study,
    reading: Reading,
    tables: tuple[Table, ...],
    layout: Any,
    steps: tuple[str, ...],
) -> Study:
    """One for each outcome, so that it remembers its work from one edit of a recipe to the next."""
    made = Study(replace(reading, tables=list(tables)), study.limits, study.glance_size)
    made.layout, made.steps = layout, steps
    return made


STAGES = (
    place_side_sheets,
    drop_unfiltered,
    choose_layer,
    join_count_files,
    join_companions,
    _spread,
    _choose_statistic,
    _orient,
    choose_genes,
    _choose_samples,
)
