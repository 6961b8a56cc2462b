"""What Edgewise understood of a study under a recipe. Bad data give checks, never an exception."""

from collections import Counter

from edgewise.core.phrases import counted
from edgewise.core.threads import one_blas_thread
from edgewise.reading.table import Table
from edgewise.study.expression.layout import choose_layout
from edgewise.study.expression.plan import ExpressionPlan
from edgewise.study.expression.results import inspect_expression
from edgewise.study.overview import (
    UNREADY,
    Inspection,
    PanelColumn,
    SampleRow,
    SheetRow,
)
from edgewise.study.plan.cells import Plan
from edgewise.study.plan.group import Group, shared_label
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study
from edgewise.study.summaries import summarise_files


def inspect_study(study: Study, recipe: Recipe) -> Inspection:
    layout = choose_layout(study, recipe)
    with one_blas_thread():
        if layout == "cells":
            return _inspect_cells(Plan(study, recipe).choose_cells())
        return inspect_expression(ExpressionPlan(study, recipe, layout))


def _inspect_cells(plan: Plan) -> Inspection:
    panel, scales, compensation, kept = plan.panel, plan.scales, plan.compensation, plan.kept()
    gates = plan.study.reading.gates
    conditions = dict.fromkeys(filter(None, (group.label("condition") for group in kept)))
    summary = f"{counted(sum(kept.values()), 'cell')} and {counted(len(panel.markers), 'marker')}"
    if len(kept) > 1:
        summary += f" in {len(kept):,} samples"
    if len(conditions) > 1:
        summary += f" from {len(conditions)} conditions"
    return Inspection(
        layout="cells",
        ready=not plan.checks.blocked,
        summary=UNREADY if plan.checks.blocked else f"{summary}.",
        files=summarise_files(plan.study, plan.recipe),
        checks=plan.checks.ordered(),
        side_files=plan.study.reading.side_files,
        markers=[column.name for column in panel.markers],
        kept=sum(kept.values()),
        panel=_panel(plan),
        sheet=_sheet(plan, kept),
        samples=[
            SampleRow(
                name=group.name,
                kept=count,
                **{
                    role: group.label(role)
                    for role in ("condition", "donor", "batch", "population")
                },
            )
            for group, count in kept.items()
        ],
        conditions=list(conditions),
        filters=plan.grouping.filters(),
        gates=gates.populations() if gates else [],
        transform=scales.scale if scales else "none",
        transform_reason=scales.reason if scales else "",
        robust=bool(scales and scales.robust),
        compensated=bool(compensation.applied) if compensation.found else None,
        compensation_reason=compensation.reason,
        size_columns=[panel[key].name for key in panel.size_keys],
    )


def _panel(plan: Plan) -> list[PanelColumn]:
    rows, used = [], set(plan.tables or plan.study.tables)
    for column in (column for column in plan.panel if not used.isdisjoint(column.positions)):
        scaling = (
            plan.scales.of(column) if plan.scales and column.role in ("marker", "adjust") else None
        )
        rows.append(
            PanelColumn(
                key=column.key,
                name=column.name,
                channel=column.header.channel,
                numeric=column.numeric,
                role=column.role,
                reason=column.reason,
                scale=scaling.scale if scaling else None,
                cofactor=scaling.cofactor if scaling else None,
            )
        )
    return rows


def _sheet(plan: Plan, kept: dict[Group, int]) -> list[SheetRow]:
    """A label is shown where it is the same for the whole file."""
    counts: Counter[Table] = Counter()
    for group, count in kept.items():
        counts[group.table] += count
    groups: dict[Table, list[Group]] = {table: [] for table in plan.study.tables}
    for group in plan.grouping.groups:
        groups[group.table].append(group)
    return [
        SheetRow(
            file=table.name,
            rows=table.rows,
            kept=counts[table],
            left_out=plan.left_out.get(table),
            **{role: shared_label(own, role) for role in ("sample", "condition", "donor", "batch")},
        )
        for table, own in groups.items()
    ]
