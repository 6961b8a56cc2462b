"""Files that belong in one table: a count file for each sample, or several tables of one image."""

from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from edgewise.core.phrases import listing
from edgewise.reading.assembled import ANNOTATION, Assembled, MatrixTable, parts_of
from edgewise.reading.frames import FrameTable
from edgewise.reading.table import Table, number_repeats
from edgewise.study.arrange.choices import (
    Arrangement,
    Offer,
    choose_measure,
    measurements,
    row_names,
)
from edgewise.study.arrange.samples import names_a_measure, offer_families
from edgewise.study.checks import Findings, check
from edgewise.study.detect.file_names import skips, stem
from edgewise.study.detect.layout import name_column
from edgewise.study.detect.vocabulary import non_marker_positions
from edgewise.study.study import Study, remembered

MOST_COUNT_COLUMNS = 8


def join_count_files(state: Arrangement) -> Findings[Arrangement]:
    widths = defaultdict(list)
    for table in state.tables:
        if not skips(state.recipe, table.name) and _counts_one_sample(state.study, table):
            widths[len(measurements(table))].append(table)
    files = max(widths.values(), key=len, default=[])
    joined = _joined(state.study, tuple(files)) if len(files) > 1 else None
    if joined is not None:
        table, offer = joined
        others = [each for each in state.tables if each not in files]
        state = replace(state, tables=(table, *others), layout="genes-in-rows")
        state = yield from choose_measure(state, lambda _, each: offer if each is table else None)
    for table in state.tables:
        if table.headerless and not skips(state.recipe, table.name):
            text = (
                f"{table.name} has no header. Add a first row that names each column or, if it "
                "counts the genes of one sample, give the other samples' files with it."
            )
            alone = all(each.headerless for each in state.tables)
            yield check("no-header", "error" if alone else "warning", text)
    return replace(state, tables=tuple(t for t in state.tables if not t.headerless) or state.tables)


@remembered
def _counts_one_sample(study: Study, table: Table) -> bool:
    if table.of_cells or name_column(table) is None:
        return False
    headers = [table.columns[at].name for at in measurements(table)]
    described = 2 * sum(map(names_a_measure, headers)) >= len(headers)
    return 0 < len(headers) <= MOST_COUNT_COLUMNS and (
        table.headerless or len(headers) == 1 or described
    )


@remembered
def _joined(study: Study, files: tuple[Table, ...]) -> tuple[Table, Offer] | None:
    frames = [
        pd.DataFrame(table.numbers(measurements(table)), number_repeats(row_names(table)))
        for table in files
    ]
    values = pd.concat(frames, axis=1)
    if len(values) > 1.5 * max(map(len, frames)):
        return None
    samples = [stem(table.name) for table in files]
    if len(set(samples)) < len(samples):
        samples = number_repeats(str(PurePosixPath(table.name).parent) for table in files)
    kinds = [files[0].columns[at].name for at in measurements(files[0])]
    # A kind that is named after its sample, as after a BAM file, is the count.
    last = [files[-1].columns[at].name for at in measurements(files[-1])]
    kinds = number_repeats(a if a == b else "counts" for a, b in zip(kinds, last, strict=True))
    name = f"{files[0].name} and {len(files) - 1:,} more"
    genes = FrameTable(pd.DataFrame({"Gene": values.index}), name)
    matrix = MatrixTable(name, values.to_numpy(), (f"{s} {k}" for s in samples for k in kinds))
    table = Assembled(genes, [*parts_of(genes), *parts_of(matrix)])
    families = {
        kind: {sample: 1 + row * len(kinds) + place for row, sample in enumerate(samples)}
        for place, kind in enumerate(kinds)
    }
    options, likely, _ = offer_families(table, families)
    return table, Offer({kind: options[kind] for kind in kinds}, likely)


def join_companions(state: Arrangement) -> Findings[Arrangement]:
    """An image's shapes and neighbours lie in other folders than its markers, under one name."""
    namesakes = defaultdict(list)
    for table in state.tables:
        namesakes[PurePosixPath(table.name).name].append(table)
    replaced: dict[Table, Table | None] = {}
    for tables in (own for own in namesakes.values() if len(own) > 1):
        measured = [t for t in tables if set(measurements(t)) - set(non_marker_positions(t))]
        if len(measured) == 1:
            companions = tuple(table for table in tables if table not in measured)
            replaced |= dict.fromkeys(companions)
            replaced[measured[0]] = _with_companions(state.study, measured[0], companions)
    if not replaced:
        return state
    names = listing((table.name for table, new in replaced.items() if new is None), 2)
    yield check("companions", "info", f"{names} describe the cells, and hold no markers.")
    tables = [new for table in state.tables if (new := replaced.get(table, table))]
    return replace(state, tables=tuple(tables))


@remembered
def _with_companions(study: Study, table: Table, companions: tuple[Table, ...]) -> Table:
    parts = parts_of(table)
    for other in companions:
        if np.array_equal(other.numbers([0]), table.numbers([0])):
            parts += parts_of(other, ANNOTATION)[1:]
    return Assembled(table, parts, of_cells=True)
