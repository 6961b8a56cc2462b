"""What an expression matrix gives the models."""

import numpy as np

from edgewise.core.messages import Note
from edgewise.stats.normal import normal_scores
from edgewise.study.plan.expression.plan import ExpressionPlan
from edgewise.study.prepared import Cells, Prepared, Sample


def prepare_expression(plan: ExpressionPlan, notes: tuple[Note, ...]) -> Prepared:
    values, centred = np.ascontiguousarray(plan.matrix.values), np.ascontiguousarray(plan.centred())
    index, names = plan.batches()
    steps = list(plan.steps)
    if plan.recipe.transform == "rank" or plan.recipe.robust:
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
        recipe=plan.recipe.changed(layout=plan.layout),
        expression=True,
        channels=tuple(plan.matrix.identifiers),
        steps=tuple(steps),
        notes=notes,
    )
