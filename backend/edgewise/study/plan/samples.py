"""The samples that a plan will give, before their cells are read."""

from typing import Any

import numpy as np

from edgewise.study.factors import baseline_first, design_columns, in_order, levels_of
from edgewise.study.overview import Factor
from edgewise.study.plan.group import sample_labels
from edgewise.study.plan.plan import Plan
from edgewise.study.prepared import Sample


def planned_samples(plan: Plan) -> list[Sample]:
    """Labels alone. Every tube is taken to hold every population that was found."""
    found = plan.cell_types.names if plan.cell_types and not plan.cell_types.labelled else []
    each: list[dict[str, Any]] = (
        [{"population": name} for name in found] if len(found) > 1 else [{}]
    )
    return [
        Sample(group.name, 0, 0, np.empty(0), np.empty((0, 0)), **sample_labels([group]) | own)
        for group in plan.groups
        for own in each
    ]


def factors_of(plan: Plan) -> list[Factor]:
    samples = planned_samples(plan)
    return [
        Factor(
            column=column,
            levels=baseline_first(levels),
            ordered=len(levels) > 2 and in_order(levels) is not None,
        )
        for column in [*design_columns(samples), "population"]
        if len(levels := levels_of(samples, column)) > 1
    ]
