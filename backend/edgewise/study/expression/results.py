"""What an expression matrix gives the models and the set-up page."""

import numpy as np

from edgewise.core.phrases import counted
from edgewise.stats.normal import normal_scores
from edgewise.study.detect.headers import fold
from edgewise.study.expression.plan import ExpressionPlan
from edgewise.study.overview import (
    UNREADY,
    Filter,
    Inspection,
    Level,
    Matrix,
    SampleRow,
    SheetRow,
)
from edgewise.study.prepared import Cells, Prepared, Sample
from edgewise.study.summaries import summarise_files

MOST_FILTER_LEVELS = 200


def prepare_expression(plan: ExpressionPlan) -> Prepared:
    plan.checks.raise_errors()
    values, centred = np.ascontiguousarray(plan.matrix.values), np.ascontiguousarray(plan.centred())
    index, names = plan.batches()
    steps = list(plan.steps)
    if _ranked(plan):
        centred[:] = normal_scores(centred)
        centred -= centred.mean(axis=0)
        steps.append("Each gene was replaced by the normal scores of its ranks.")
    steps.append(f"The analysis used {values.shape[1]:,} genes and {len(values):,} samples.")
    samples = tuple(
        Sample(name, int(count), count - 1.0, values[index == at].mean(axis=0), np.empty((0, 0)))
        for at, (name, count) in enumerate(zip(names, np.bincount(index), strict=True))
    )
    return Prepared(
        markers=tuple(plan.markers),
        samples=samples,
        cells=Cells(values, centred, index, np.empty((len(values), 0))),
        recipe=plan.recipe.changed(layout=plan.layout, robust=bool(plan.recipe.robust)),
        expression=True,
        channels=tuple(plan.matrix.identifiers),
        steps=tuple(steps),
        notes=plan.checks.notes(),
    )


def inspect_expression(plan: ExpressionPlan) -> Inspection:
    study, found, matrix, ready = plan.study, plan.found, plan.matrix, not plan.checks.blocked
    arrays, genes = matrix.values.shape
    index, names = plan.batches()
    reference, regulators = plan.reference_names, study.regulators
    unlabelled = dict.fromkeys(("condition", "donor", "batch"))
    return Inspection(
        layout=plan.layout,
        ready=ready,
        summary=f"{counted(genes, 'gene')} in {counted(arrays, 'sample')}." if ready else UNREADY,
        files=summarise_files(study, plan.recipe),
        checks=plan.checks.ordered(),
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


def _ranked(plan: ExpressionPlan) -> bool:
    return plan.recipe.transform == "rank" or bool(plan.recipe.robust)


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
