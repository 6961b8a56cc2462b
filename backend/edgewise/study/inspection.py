"""What Edgewise understood of a study under a recipe. Bad data give checks, never an exception."""

from collections import Counter

import numpy as np

from edgewise.core.phrases import counted
from edgewise.core.threads import one_blas_thread
from edgewise.reading.matching import NO_NAME_MATCHES, find_meanings
from edgewise.reading.table import Table
from edgewise.study.arrange.stages import choose_layout
from edgewise.study.checks import Check, blocked, check
from edgewise.study.detect.headers import fold
from edgewise.study.file_summaries import summarise_files
from edgewise.study.overview import (
    Filter,
    GateRow,
    GateShare,
    Inspection,
    Level,
    Matrix,
    PanelColumn,
    SampleRow,
    SheetRow,
    SpilloverMatrix,
)
from edgewise.study.plan.cells import plan_cells
from edgewise.study.plan.cleaning import gate_names
from edgewise.study.plan.expression.plan import ExpressionPlan
from edgewise.study.plan.expression.stages import plan_expression
from edgewise.study.plan.group import LABEL_ROLES, Group, shared_label
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.samples import factors_of
from edgewise.study.populations import estimate_populations
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study

MOST_FILTER_LEVELS = 200


def inspect_study(study: Study, recipe: Recipe) -> Inspection:
    layout = choose_layout(study, recipe)
    with one_blas_thread():
        if layout == "cells":
            plan, checks = plan_cells(study, recipe)
            found, arranged = _inspect_cells(plan, checks), plan.study
        else:
            genes, checks = plan_expression(study, recipe, layout)
            found, arranged = _inspect_expression(genes, checks), genes.study
    if found.ready and arranged.reference and not find_meanings(arranged.reference, found.markers):
        unmatched = check("reference-unmatched", "warning", NO_NAME_MATCHES)
        return found.model_copy(update={"checks": [*found.checks, unmatched]})
    return found


def _unready(checks: list[Check]) -> str:
    asked = any(each.kind == "question" for each in checks)
    return "One question comes first." if asked else "These data cannot be analysed yet."


def _inspect_cells(plan: Plan, checks: list[Check]) -> Inspection:
    panel, scales, compensation, kept = plan.panel, plan.scales, plan.compensation, plan.chosen()
    spill = compensation.between(panel.markers)
    gates, sheet = plan.study.reading.gates, plan.grouping.sheet
    conditions = dict.fromkeys(filter(None, (group.label("condition") for group in kept)))
    summary = f"{counted(sum(kept.values()), 'cell')} and {counted(len(panel.markers), 'marker')}"
    if len(kept) > 1:
        summary += f" in {len(kept):,} samples"
    if len(conditions) > 1:
        summary += f" from {len(conditions)} conditions"
    return Inspection(
        layout="cells",
        ready=not blocked(checks),
        summary=_unready(checks) if blocked(checks) else f"{summary}.",
        files=summarise_files(plan.study, plan.recipe),
        checks=checks,
        side_files=plan.study.reading.side_files,
        markers=[column.name for column in panel.markers],
        kept=sum(kept.values()),
        panel=_panel(plan),
        sheet=_sheet(plan, kept),
        sheet_roles={header: sheet.role_of(header) for header in sheet.headers} if sheet else {},
        samples=[
            SampleRow(
                name=g.name,
                kept=count,
                design=g.design,
                **{role: g.label(role) for role in LABEL_ROLES[1:]},
            )
            for g, count in kept.items()
        ],
        conditions=list(conditions),
        factors=factors_of(plan),
        filters=plan.grouping.filters(),
        gates=gates.populations() if gates else [],
        cleaning=[_gate_row(plan, name) for name in gate_names(plan)],
        transform=scales.scale,
        transform_reason=scales.reason,
        robust=scales.robust,
        compensated=bool(compensation.applied) if compensation.found else None,
        compensation_reason=compensation.reason,
        spillover=spill
        and SpilloverMatrix(channels=list(spill.channels), matrix=spill.matrix.tolist()),
        populations=None if blocked(checks) else estimate_populations(plan),
        size_columns=[panel[key].name for key in panel.size_keys],
    )


def _gate_row(plan: Plan, name: str) -> GateRow:
    shares = []
    for gated in plan.gated:
        if name in (names := [gate.name for gate in gated.gates]):
            reaching = gated.reaching[names.index(name)]
            kept = reaching - gated.lost_to(name)
            shares.append(GateShare(sample=gated.group.name, reaching=reaching, kept=kept))
    return GateRow(name=name, samples=shares)


def _panel(plan: Plan) -> list[PanelColumn]:
    rows, used = [], set(plan.tables or plan.study.tables)
    for column in (column for column in plan.panel if not used.isdisjoint(column.positions)):
        scaling = plan.scales.of(column) if column.role in ("marker", "adjust") else None
        rows.append(
            PanelColumn(
                key=column.key,
                name=column.name,
                channel=column.header.channel,
                numeric=column.numeric,
                role=column.role,
                reason=column.reason,
                marker_class=column.marker_class,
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
    headers = plan.grouping.sheet.headers if plan.grouping.sheet else []
    return [
        SheetRow(
            file=table.name,
            rows=table.rows,
            kept=counts[table],
            left_out=plan.left_out.get(table),
            columns={header: shared_label(own, fold(header)) or "" for header in headers},
            **{role: shared_label(own, role) for role in ("sample", "condition", "donor", "batch")},
        )
        for table, own in groups.items()
    ]


def _inspect_expression(plan: ExpressionPlan, checks: list[Check]) -> Inspection:
    study, found, matrix, ready = plan.study, plan.found, plan.matrix, not blocked(checks)
    arrays, genes = matrix.values.shape
    index, names = plan.batches()
    reference, regulators = plan.reference_names, study.regulators
    unlabelled = dict.fromkeys(("condition", "donor", "batch"))
    return Inspection(
        layout=plan.layout,
        ready=ready,
        summary=f"{counted(genes, 'gene')} in {counted(arrays, 'sample')}."
        if ready
        else _unready(checks),
        files=summarise_files(study, plan.recipe),
        checks=checks,
        side_files=study.reading.side_files,
        markers=plan.markers,
        kept=arrays,
        sheet=[
            SheetRow(
                file=table.name,
                sample=None,
                rows=table.rows,
                kept=int((matrix.arrays["file"] == table.name).sum()),
                left_out=plan.left_out.get(table),
                **unlabelled,
            )
            for table in study.tables
        ],
        samples=[
            SampleRow(name=name, kept=count, population=None, **unlabelled)
            for name, count in zip(names, np.bincount(index).tolist(), strict=True)
        ],
        filters=_filters(plan),
        transform="rank" if plan.recipe.transform == "rank" else plan.scale,
        transform_reason=plan.scale_reason,
        robust=bool(plan.recipe.robust),
        matrix=Matrix(
            genes_found=len(found.identifiers),
            arrays_found=len(found.values),
            genes_named=int((found.identifiers != np.array(plan.names(found), object)).sum()),
            genes_in_reference=int(plan.among(found, reference).sum()) if reference else None,
            regulators_found=int(plan.among(matrix, regulators).sum()) if regulators else None,
            replicate_groups=plan.replicates,
        ),
    )


def _filters(plan: ExpressionPlan) -> list[Filter]:
    sheet, arrays = plan.study.reading.samples, plan.found.arrays
    headers = {fold(header): header for header in (sheet.columns if sheet else ())}
    filters = []
    for key in arrays.columns.drop(["array", "sample"], errors="ignore"):
        counts = arrays[key][arrays[key] != ""].value_counts(sort=False)
        if 1 < len(counts) <= min(MOST_FILTER_LEVELS, len(arrays) / 2):
            levels = [Level(value=value, rows=rows) for value, rows in counts.items()]
            role = key if key in ("condition", "donor", "batch") else "ignore"
            filters.append(Filter(column=headers.get(key, key), role=role, levels=levels))
    return filters
