"""The state that the arranging stages pass on, and how one of several measures is chosen."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from edgewise.reading.sources import Reading
from edgewise.reading.spelling import Grid, header_key
from edgewise.reading.table import Table
from edgewise.study.checks import Findings, check, question
from edgewise.study.detect.layout import gene_of_protein_column, name_column
from edgewise.study.detect.vocabulary import non_marker_positions
from edgewise.study.recipe import Layout, Recipe
from edgewise.study.study import Study, numeric_columns

PREVIEWED = 4
EVERY_COLUMN = "all"


@dataclass(frozen=True)
class Arrangement:
    study: Study
    """As it was read. It remembers the tables that the stages make."""
    recipe: Recipe
    reading: Reading
    tables: tuple[Table, ...]
    layout: Layout = "auto"
    steps: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    """All that `Recipe.measure` could name."""

    def after(self, step: str, **changes: Any) -> "Arrangement":
        return replace(self, steps=(*self.steps, step), **changes)


class Offer(NamedTuple):
    options: dict[str, Table]
    """Each measure, and the table that it gives."""
    likely: list[str]
    """Those that users may mean, the best first. More than one needs a question."""
    applied: str = ""
    """What taking the best one does, where its name does not say."""


def choose_measure(
    state: Arrangement, offer_of: Callable[[Study, Table], Offer | None]
) -> Findings[Arrangement]:
    """One answer serves all the tables, and the first that has a choice stands for them."""
    offers = {table: offer for table in state.tables if (offer := offer_of(state.study, table))}
    if not offers:
        return state
    recipe, (first, (options, likely, applied)) = state.recipe, next(iter(offers.items()))
    chosen = next((o for o in options if header_key(o) == header_key(recipe.measure or "")), None)
    if chosen is None and len(likely) > 1:
        answers = {label: (label, preview(options[label])) for label in likely}
        text = f"There are several kinds of value in {first.name}. Which should be used?"
        yield question("measure", text, answers, recipe)
    elif len(options) > 1:
        used = chosen or likely[0]
        others = [label for label in dict.fromkeys([*likely, *options]) if label != used]
        yield check(
            "measure",
            "info",
            f"There are several kinds of value in {first.name}.",
            applied if applied and used == likely[0] else f"The measure is “{used}”.",
            {
                f"Use {label}" + " columns" * (label == EVERY_COLUMN): recipe.changed(measure=label)
                for label in others[:3]
            },
        )
    label = chosen or likely[0]
    picked = {t: own.options.get(label) or own.options[own.likely[0]] for t, own in offers.items()}
    tables = tuple(picked.get(table, table) for table in state.tables)
    state = replace(state, tables=tables, measures=(*state.measures, *options))
    if len(options) == 1 or applied:
        return state
    return state.after(f"Of the kinds of value in the data, “{label}” was used.")


def measurements(table: Table) -> list[int]:
    named = name_column(table)
    return [at for at in numeric_columns(table) if at != named and not table.columns[at].aside]


def row_names(table: Table, rows: slice = slice(None)) -> list[str]:
    """A protein is called by its gene where the table names one."""
    names = [f"Row {number + 1}" for number in range(table.rows)[rows]]
    for position in (name_column(table), gene_of_protein_column(table)):
        if position is not None:
            labels = zip(table.labels(position, rows), names, strict=True)
            names = [label if isinstance(label, str) else name for label, name in labels]
    return names


def _short(value: float) -> str:
    return (
        "" if np.isnan(value) else f"{value:,.0f}" if 1e3 <= abs(value) < 1e10 else f"{value:.3g}"
    )


def preview(table: Table, turned: bool = False) -> Grid:
    """A corner of the table, from rows that have values."""
    technical = set(non_marker_positions(table))
    columns = [at for at in measurements(table) if at not in technical][: PREVIEWED - 1]
    values, names = table.numbers(columns, slice(0, 100)), row_names(table, slice(0, 100))
    gaps = (np.nan_to_num(values) == 0).any(axis=1)
    rows = np.sort(np.argsort(gaps, kind="stable")[: PREVIEWED - 1])
    grid = [["", *(table.columns[at].name for at in columns)]] + [
        [names[row], *map(_short, values[row])] for row in rows
    ]
    return [list(row) for row in zip(*grid, strict=True)] if turned else grid
