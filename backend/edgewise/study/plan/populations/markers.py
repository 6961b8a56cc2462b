"""Which markers tell types of cell apart, and which measure their state."""

from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.study.checks import Findings
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.detect.lineages import class_by_name
from edgewise.study.plan.panel import NOT_CHOSEN
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.subset import draw_subset

Columns = list[StudyColumn]
TYPE_REASON = "defines the cell types"
# A surface panel with a state marker or two is still a surface panel.
FEWEST_STATES = 0.2


def with_unchosen_markers(plan: Plan) -> tuple[Plan, Columns]:
    """Markers that were not chosen as nodes still say what type a cell is."""
    panel = plan.panel
    spare = [
        column
        for column in panel.having("ignore")
        if column.reason == NOT_CHOSEN and all(table in column.positions for table in plan.tables)
    ]
    markers = panel.markers + [c for c in panel.having("adjust") if _marks_a_type(plan, c)]
    if not spare:
        return plan, markers
    subset = draw_subset(plan.groups, panel.measured + spare, plan.compensation)
    wider = replace(plan, subset=subset.complete(panel.measured))
    values = scaled(wider, spare)
    usable = np.isfinite(values).all(axis=0) & (values != values[0]).any(axis=0)
    return wider, markers + [column for column, ok in zip(spare, usable, strict=True) if ok]


def _marks_a_type(plan: Plan, column: StudyColumn) -> bool:
    if plan.recipe.type_markers is not None:
        return not {column.key, column.name}.isdisjoint(plan.recipe.type_markers)
    return (column.marker_class or class_by_name(column.name)) == "type"


def classes_of(plan: Plan, markers: Columns) -> Findings[tuple[Columns, Columns, Columns]]:
    """The type markers, the state markers, and those that their values must decide."""
    recipe = plan.recipe
    if recipe.type_markers is not None:
        found = yield from plan.panel.require_all(recipe, "type_markers")
        chosen = {column.key for column in found.values()}
        classes = ["type" if column.key in chosen else "state" for column in markers]
    else:
        classes = [column.marker_class or class_by_name(column.name) or "" for column in markers]
        by_sheet = any(column.marker_class for column in markers)
        if classes.count("state") < (1 if by_sheet else max(2, FEWEST_STATES * len(markers))):
            classes = ["type"] * len(markers)
        elif "type" not in classes:
            classes = ["state"] * len(markers)
    types, states, unknown = (
        [column for column, own in zip(markers, classes, strict=True) if own == wanted]
        for wanted in ("type", "state", "")
    )
    return types, states, unknown


def scaled(plan: Plan, columns: Columns) -> Array:
    """(cells, columns) of the subset, transformed."""
    values = plan.subset.of(columns).astype(np.float32)
    plan.scales.unranked(columns).apply(values)
    return values
