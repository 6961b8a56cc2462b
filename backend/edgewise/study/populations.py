"""A study's populations as users see them: a table, and a label for each cell."""

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.threads import map_on_threads, one_blas_thread
from edgewise.study.arrange.stages import choose_layout
from edgewise.study.checks import raise_errors
from edgewise.study.overview import PopulationRow, Populations
from edgewise.study.plan.cells import plan_cells
from edgewise.study.plan.group import Group
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.populations.cell_types import UNASSIGNED, CellTypes
from edgewise.study.plan.populations.markers import Columns, scaled
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, chunks
from edgewise.study.summarise.streaming import chunk_steps, complete_cells, through
from edgewise.study.summarise.subgroups import subgroups_of

INCOMPLETE = -2
# The median of fewer cells would be one cell's values.
FEWEST_FOR_MEDIANS = 5


def estimate_populations(plan: Plan) -> Populations | None:
    """From the random subset alone."""
    if (found := plan.cell_types) is None:
        return None
    counts = np.zeros((len(plan.groups), len(found.owners) + 1))
    np.add.at(counts, (plan.subset.group, found.subset), 1)
    kept = np.array(list(plan.kept().values()))[:, None]
    return _describe(plan, found, counts * kept / counts.sum(axis=1, keepdims=True).clip(min=1))


def plan_populations(study: Study, recipe: Recipe) -> tuple[Plan, CellTypes]:
    if choose_layout(study, recipe) != "cells":
        raise InputError("Populations are found among cells, and this is an expression matrix.")
    with one_blas_thread():
        plan, checks = plan_cells(study, recipe.changed(populations=recipe.populations or "auto"))
    raise_errors(checks)
    if plan.cell_types is None:
        raise InputError('No populations are looked for with populations="none".')
    return plan, plan.cell_types


def classed_markers(plan: Plan) -> Columns:
    """The type markers, then the state markers."""
    classed = [c for c in plan.panel if c.marker_class and c.key in plan.subset.keys]
    return sorted(classed, key=lambda column: column.marker_class != "type")


def label_cells(study: Study, recipe: Recipe) -> tuple[Populations, "pd.Categorical[str]"]:
    """With exact counts, and the population of every row of every table, in order."""
    plan, found = plan_populations(study, recipe)
    with one_blas_thread():
        assigned = map_on_threads(lambda group: _assign(plan, group), plan.groups)
    names = list(dict.fromkeys([*(each.name for each in found.populations), UNASSIGNED]))
    codes = [names.index(each.name) for _, each in sorted(found.owners.items())]
    code_of = np.array([*codes, -1, names.index(UNASSIGNED)], np.int16)
    rows = {table: np.full(table.rows, -1, np.int16) for table in plan.study.tables}
    counts = []
    for group, subgroups in zip(plan.groups, assigned, strict=True):
        rows[group.table][group.at(slice(None))] = code_of[subgroups]
        counts.append(np.roll(np.bincount(subgroups - INCOMPLETE, minlength=len(code_of))[1:], -1))
    labels = pd.Categorical.from_codes(np.concatenate(list(rows.values())), pd.Index(names))
    return _describe(plan, found, np.array(counts)), labels.remove_unused_categories()


def _assign(plan: Plan, group: Group) -> Array:
    reader = plan.compensation.reader(group.table, plan.panel.measured)
    steps = [step for step in chunk_steps(plan) if step is not complete_cells]
    subgroups = np.empty(group.count, np.int16)
    for places in chunks(group.count, len(reader.sources)):
        values = through(steps, reader.read(group.at(places)))
        complete = np.isfinite(values).all(axis=1)
        with np.errstate(invalid="ignore"):
            subgroups[places] = np.where(complete, subgroups_of(plan, group, values), INCOMPLETE)
    return subgroups


def _describe(plan: Plan, found: CellTypes, counts: Array) -> Populations:
    """`counts` is (groups, subgroups and then the unassigned)."""
    tubes = pd.DataFrame(counts).groupby([g.origin for g in plan.groups], sort=False).sum()
    counts = tubes.to_numpy()
    shown = classed_markers(plan)
    values, rows = scaled(plan, shown), []
    for each in found.populations:
        cells = values[np.isin(found.subset, each.subgroups)]
        own = counts[:, list(each.subgroups)].sum(axis=1)
        enough = len(cells) >= FEWEST_FOR_MEDIANS
        rows.append(
            PopulationRow(
                **{name: value for name, value in vars(each).items() if name != "subgroups"},
                groups=len(each.subgroups),
                cells=round(own.sum()),
                share=own.sum() / counts.sum(),
                medians=np.median(cells[:: len(cells) // 2_000 + 1], 0).tolist()
                if enough
                else None,
                shares=(own / counts.sum(axis=1).clip(min=1)).tolist(),
            )
        )
    return Populations(
        rows=rows,
        markers=[column.name for column in shown],
        samples=tubes.index.tolist(),
        unassigned=round(counts[:, -1].sum()),
        labelled=found.labelled,
    )
