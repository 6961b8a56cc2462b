"""What an expression matrix gives the models."""

import numpy as np

from edgewise.core.messages import Note
from edgewise.stats.normal import normal_scores
from edgewise.study.plan.expression.plan import ExpressionPlan
from edgewise.study.prepared import Cells, ExpressionMatrix
from edgewise.study.summarise.from_cells import batches_of


def prepare_expression(plan: ExpressionPlan, notes: tuple[Note, ...]) -> ExpressionMatrix:
    values, centred = np.ascontiguousarray(plan.matrix.values), np.ascontiguousarray(plan.centred())
    index, names = plan.batches()
    steps = list(plan.steps)
    if plan.recipe.transform == "rank" or plan.recipe.robust:
        centred[:] = normal_scores(centred)
        centred -= centred.mean(axis=0)
        steps.append("Each gene was replaced by the normal scores of its ranks.")
    size = f"{values.shape[1]:,} genes and {len(values):,} samples"
    if not any(step.endswith(f"had {size}.") for step in steps):
        steps.append(f"The analysis used {size}.")
    return ExpressionMatrix(
        markers=tuple(plan.markers),
        samples=batches_of(values, index, names),
        cells=Cells(values, centred, index, np.empty((len(values), 0))),
        recipe=plan.recipe.changed(layout=plan.layout, depth=plan.depth),
        channels=tuple(plan.matrix.identifiers),
        steps=tuple(steps),
        notes=notes,
    )
