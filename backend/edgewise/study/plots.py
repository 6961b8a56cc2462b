"""Histograms and densities of the cells being analysed, on which cofactors and gates are chosen."""

from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.threads import one_blas_thread
from edgewise.study.checks import blocked, gather, raise_errors
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.overview import Density, DensityQuestion, Histogram, Tick
from edgewise.study.plan.cells import plan_cells
from edgewise.study.plan.cleaning import channels_of
from edgewise.study.plan.group import Group
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.selection import (
    found_population_filter,
    range_gates,
    require_cells,
    within,
)
from edgewise.study.plan.subset import draw_subset
from edgewise.study.polygons import Axis, Polygon, axis_over
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study
from edgewise.study.transforms import Scaling

BINS = 96
# So that a few wild values do not squeeze the rest into one bin; they go in the end bins.
TAIL = 0.0005


def histogram(study: Study, recipe: Recipe, column: str) -> Histogram:
    plan = _planned(study, recipe.changed(ranges={}))
    found = _numeric(plan, column)
    ranges = gather(range_gates(recipe, plan.panel))[0]
    ranges = [entry for entry in ranges if set(found.positions) <= set(entry[0].positions)]
    linear = _analysed(plan, [found, *(gated for gated, _ in ranges)])
    scaling = plan.scales.for_display(found)
    values = linear[:, :1].copy()
    scaling.apply(values)
    inside = within(linear[:, 1:], [bounds for _, bounds in ranges])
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


def density(study: Study, recipe: Recipe, asked: DensityQuestion) -> Density:
    plan = _planned(study, recipe, by_population=asked.gate is None)
    if asked.gate is not None:
        return _at_gate(plan, asked.gate, asked.sample)
    markers = plan.panel.markers
    if len(markers) < 2:
        raise InputError("A density needs two columns of numbers.")
    columns = [_numeric(plan, asked.x or markers[0].key), _numeric(plan, asked.y or markers[1].key)]
    values = _analysed(plan, columns, asked.sample)
    x, y = (_axis(plan, column, own) for column, own in zip(columns, values.T, strict=True))
    return _binned(x, y, values, None)


def _planned(study: Study, recipe: Recipe, by_population: bool = True) -> Plan:
    """Populations take a while to find, and matter here only if some are left out."""
    with one_blas_thread():
        plan, checks = plan_cells(study, recipe, require_cells)
        left_out = any(edit.leave_out for edit in recipe.population_edits.values())
        if by_population and not blocked(checks) and (left_out or found_population_filter(plan)):
            plan, checks = plan_cells(study, recipe)
    if not plan.tables:
        raise_errors(checks)
    return plan


def _numeric(plan: Plan, name: str) -> StudyColumn:
    found = plan.panel.find(name)
    if found is None or not found.numeric:
        raise InputError(f"There is no column of numbers called “{name}”.")
    return found


def _analysed(plan: Plan, columns: list[StudyColumn], sample: str | None = None) -> Array:
    """While an error leaves no cells, every event stands in, so that the error can be mended."""
    groups, types = plan.groups or plan.grouping.groups, plan.cell_types
    if types is None:
        return _some_of(plan, [g for g in groups if sample in (None, g.name)], columns)
    values = np.full((len(plan.subset.group), len(columns)), np.nan)
    for index, group in enumerate(groups):
        if sample in (None, group.name) and all(group.table in c.positions for c in columns):
            own = plan.subset.group == index
            rows = group.at(plan.subset.places[own])
            values[own] = plan.compensation.reader(group.table, columns).read(rows)
    kept = [subgroup for subgroup, owner in types.owners.items() if not owner.left_out]
    return values[np.isin(types.subset, kept)]


def _some_of(plan: Plan, groups: list[Group], columns: list[StudyColumn]) -> Array:
    groups = [g for g in groups if g.count and all(g.table in c.positions for c in columns)]
    if not groups:
        return np.empty((0, len(columns)))
    distinct = list({column.key: column for column in columns}.values())
    return draw_subset(groups, distinct, plan.compensation).of(columns)


def _at_gate(plan: Plan, name: str, sample: str | None) -> Density:
    """The events that reach the gate. Samples are shown together only if they share it."""
    reached = [
        (gated, place, gate)
        for gated in plan.gated
        for place, gate in enumerate(gated.gates)
        if gate.name == name and sample in (None, gated.group.name)
    ]
    if not reached:
        raise InputError(f"There is no gate called “{name}” for these cells.")
    first, _, gate = reached[0]
    groups = [gated.before(place) for gated, place, own in reached if own == gate]
    if isinstance(gate, Polygon):
        keys, polygon = [gate.x.column, gate.y.column], gate
    else:
        worst, channels = next(iter(gate.tops)), channels_of(plan, first.group)
        others = (key for key in (channels.size, channels.side, *channels.markers) if key != worst)
        keys, polygon = [next(filter(None, others)), worst], None
    columns = [plan.panel[key] for key in keys]
    values = _some_of(plan, groups, columns)
    if polygon is None:
        x, y = (_axis(plan, column, own) for column, own in zip(columns, values.T, strict=True))
        return _binned(x, y, values, None)
    x, y = (
        axis if axis.span else axis_over(axis.column, own, axis.cofactor)
        for axis, own in zip((polygon.x, polygon.y), values.T, strict=True)
    )
    return _binned(x, y, values, polygon)


def _axis(plan: Plan, column: StudyColumn, values: Array) -> Axis:
    """Arcsinh stands in for the other curved scales, so that every gate is drawn on one kind."""
    scaling = plan.scales.for_display(column)
    return axis_over(column.key, values, None if scaling.scale == "none" else scaling.cofactors[0])


def _binned(x: Axis, y: Axis, values: Array, polygon: Polygon | None) -> Density:
    across, up = values[np.isfinite(values).all(axis=1)].T
    spans = [axis.scaled(axis.span) for axis in (y, x)]
    counts = np.histogram2d(y.placed(up), x.placed(across), BINS, spans)[0].astype(int)
    ticks = [
        _ticks(
            Scaling("asinh" if axis.cofactor else "none", np.array([axis.cofactor]), np.empty(0)),
            span,
            np.array(axis.span),
        )
        for axis, span in zip((y, x), spans, strict=True)
    ]
    return Density(
        x=x, y=y, counts=counts.tolist(), x_ticks=ticks[1], y_ticks=ticks[0], polygon=polygon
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
