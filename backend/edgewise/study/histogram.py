"""One column's distribution on its transformed scale, for choosing cofactors and range gates."""

from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.study.checks import gather, raise_errors
from edgewise.study.overview import Histogram, Tick
from edgewise.study.plan.cells import survey
from edgewise.study.plan.selection import inside_ranges, range_gates
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, glance_rows
from edgewise.study.transforms import Scaling

BINS = 96
# So that a few wild values do not squeeze the rest into one bin; they go in the end bins.
TAIL = 0.0005


def histogram(study: Study, recipe: Recipe, column: str) -> Histogram:
    plan, checks = gather(survey(study, recipe))
    found = plan.panel.find(column)
    if found is None or not found.numeric:
        raise InputError(f"There is no column of numbers called “{column}”.")
    if not plan.tables:
        raise_errors(checks)
    tables = [table for table in plan.tables if table in found.positions] or list(found.positions)
    linear = plan.compensation.glance([found], tables)
    scaling = plan.scales.for_display(found)
    values = linear.copy()
    scaling.apply(values)

    inside = np.ones(len(values), bool)
    if ranges := gather(range_gates(recipe, plan.panel))[0]:
        inside = np.concatenate(
            [inside_ranges(t, ranges, plan.compensation, glance_rows(study, t)) for t in tables]
        )
    known = np.isfinite(values[:, 0])
    values, inside = values[known, 0], inside[known]
    if not len(values):
        raise InputError(f"{found.name} has no values to show.")
    edges = np.histogram_bin_edges(np.quantile(values, [TAIL, 1 - TAIL]), BINS)
    values = values.clip(edges[0], edges[-1])
    linear_edges = scaling.undo(edges[:, None])[:, 0]
    return Histogram(
        column=found.key,
        scale=scaling.scale,
        cofactor=scaling.cofactor,
        edges=edges.tolist(),
        linear_edges=linear_edges.tolist(),
        counts=np.histogram(values, edges)[0].tolist(),
        kept=np.histogram(values[inside], edges)[0].tolist(),
        ticks=_ticks(replace(scaling, floor_at_zero=False), edges, linear_edges),
    )


def _ticks(scaling: Scaling, edges: Array, linear_edges: Array) -> list[Tick]:
    """Zero and powers of ten, or even steps where those are too few; roundest first."""
    low, high = linear_edges[0], linear_edges[-1]
    step = 10 ** np.floor(np.log10(high - low))
    step /= 2 if (high - low) / step < 3 else 1
    candidates = np.arange(np.ceil(low / step), high / step + 1e-9) * step + 0.0
    decades = np.outer(10.0 ** np.arange(12, -4, -1), [1, -1]).ravel()
    decades = np.array([value for value in (0, *decades) if low <= value <= high])
    if scaling.scale != "none" and len(decades) > 1:
        candidates = decades
    positions = candidates[:, None].copy()
    scaling.apply(positions)
    ticks: list[Tick] = []
    for value, position in zip(candidates, positions[:, 0], strict=True):
        if all(abs(position - tick.position) > np.ptp(edges) / 11 for tick in ticks):
            ticks.append(Tick(position=position, label=f"{value:,.10g}".replace("-", "−")))
    return sorted(ticks, key=lambda tick: tick.position)
