"""What the markers' channels record of cells that were never stained."""

from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.phrases import counted
from edgewise.reading.table import Table
from edgewise.study.checks import Findings, check
from edgewise.study.detect.controls import TUBE_EVENTS, channel_of, find_controls, flow_tubes
from edgewise.study.plan.compensation import LinearReader
from edgewise.study.plan.plan import Plan
from edgewise.study.study import random_rows

# In the logarithm of median scatter. Further off, the tube holds beads or other cells.
ALIKE = 0.5


def report_background(plan: Plan) -> Findings[Plan]:
    if plan.recipe.corrects(plan.recipe.doubt) and (tubes := _unstained_cells(plan)):
        yield check(
            "background",
            "warning" if only_unstained(plan) else "info",
            f"The study has {counted(len(tubes), 'tube')} of unstained cells.",
            "Links that their background alone makes will not be sure.",
            {"Do not doubt them": plan.recipe.changed(doubt=False)},
        )
    return plan


def only_unstained(plan: Plan) -> bool:
    return set(plan.tables) <= set(_unstained_cells(plan))


def background_events(plan: Plan) -> Array | None:
    """(events, markers then covariates), compensated as the samples are."""
    columns, sample, events = plan.panel.measured, plan.tables[0], []
    matrix = plan.compensation.applied.get(sample)
    for table in _unstained_cells(plan):
        places = {column.channel: at for at, column in enumerate(table.columns)}
        own = matrix and replace(
            matrix, positions=[places[sample.columns[at].channel] for at in matrix.positions]
        )
        reader = LinearReader(table, [places[channel_of(column)] for column in columns], own)
        events.append(reader.read(random_rows(table.rows, TUBE_EVENTS)))
    if not events:
        return None
    joined = np.concatenate(events, dtype=np.float64)
    return joined[np.isfinite(joined).all(axis=1)]


def _unstained_cells(plan: Plan) -> list[Table]:
    recipe, sample = plan.recipe, plan.tables[0]
    if recipe.keep_controls or not recipe.corrects(recipe.find_controls):
        return []
    tubes, matrix = flow_tubes(plan.study), plan.compensation.applied.get(sample)
    needed = {channel_of(column) for column in plan.panel.measured}
    needed |= {sample.columns[at].channel for at in (matrix.positions if matrix else ())}
    return [
        table
        for table, kind in find_controls(plan.study).items()
        if kind == "unstained"
        and {table, sample} <= tubes.events.keys()
        and table in (*plan.tables, *plan.compensation.controls)
        and tubes.distance(table, sample) < ALIKE
        and needed <= {column.channel for column in table.columns}
    ]
