"""Checks the kept cells before the fit, and leaves out the columns that would break it."""

from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.messages import Level
from edgewise.core.phrases import listing, percent
from edgewise.stats.redundancy import redundant_columns
from edgewise.study.checks import Findings, check
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.plan.design import FEWEST_CELLS, MOST_CELLS_LOST
from edgewise.study.plan.plan import Plan
from edgewise.study.recipe import Range
from edgewise.study.study import random_rows

NEARLY_ALL = 0.98
SATURATED = 0.02
LARGEST_VALUE = 1e15
RESTORABLE = ("missing-values", "no-signal")


def drop_missing(plan: Plan) -> Findings[Plan]:
    """Give up the gappiest columns until few cells are lost, and then those cells."""
    while columns := plan.panel.measured:
        gaps = ~np.isfinite(plan.subset.of(columns))
        shares, lost = gaps.mean(axis=0), gaps.any(axis=1)
        optional = shares * [not column.insisted for column in columns]
        if lost.mean() <= MOST_CELLS_LOST or optional.max() <= MOST_CELLS_LOST:
            break
        worst = columns[int(optional.argmax())]
        text = f"{worst.name} is missing in {percent(optional.max())} of the cells."
        plan = yield from _leave_out(plan, "missing-values", [worst], "often missing", text)
    if not (columns and lost.any()):
        return plan
    gappy = [columns[at] for at in np.argsort(-shares, kind="stable") if shares[at]]
    names = listing(column.name for column in gappy)
    text = f"Values are missing in {percent(lost.mean())} of the cells, in {names}."
    remedy = {f"Leave out {gappy[0].name}": plan.recipe.with_role("ignore", [gappy[0].key])}
    if (~lost).sum() < FEWEST_CELLS:
        text += " Too few are left: leave out the columns that have most gaps."
        yield check("missing-values", "error", text, None, remedy)
        return plan
    level: Level = "warning" if lost.mean() > 0.01 else "info"
    yield check("missing-values", level, text, "Those cells were left out.", remedy)
    drawn = np.bincount(plan.subset.group, minlength=len(plan.groups))
    missing = np.bincount(plan.subset.group, lost, len(drawn)) / drawn.clip(1)
    shares_lost = dict(zip(plan.groups, missing.tolist(), strict=True))
    return replace(plan, subset=plan.subset.complete(columns), incomplete=shares_lost)


def refuse_unusable(plan: Plan) -> Findings[Plan]:
    markers, recipe = plan.panel.markers, plan.recipe
    lowest = plan.subset.of(markers).min(axis=0)
    sizes = np.abs(plan.subset.of(plan.panel.measured)).max(axis=0)
    if huge := _names(plan.panel.measured, sizes > LARGEST_VALUE):
        text = f"{huge}: some values are too large to be measurements. Correct the file."
        yield check("huge-values", "error", text)
    no_logarithm = lowest + (recipe.log_offset or 0) <= 0
    asked = recipe.transform == "log" or recipe.log_offset is not None
    if plan.scales.scale == "log" and asked and no_logarithm.any():
        yield check(
            "no-logarithm",
            "error",
            f"{_names(markers, no_logarithm)}: values go down to {lowest.min():.4g}, which "
            "has no logarithm. Use the asinh transform, or a larger log offset.",
            remedies={"Use arcsinh": recipe.changed(transform="asinh", log_offset=None)},
        )
    return plan


def drop_constant(plan: Plan) -> Findings[Plan]:
    columns = plan.panel.measured
    values = plan.subset.of(columns)
    starts = np.flatnonzero(np.diff(plan.subset.group, prepend=-1))
    flat = np.maximum.reduceat(values, starts) == np.minimum.reduceat(values, starts)
    never = flat.all(axis=0)
    if constant := [column for column, same in zip(columns, never, strict=True) if same]:
        where = "within each sample" if len(starts) > 1 else "in every cell"
        text = f"The value is constant {where} for {_names(columns, never)}."
        plan = yield from _leave_out(plan, "constant", constant, "constant", text)
    sizeable = np.diff(starts, append=len(values)) >= 50
    sometimes = flat[sizeable].any(axis=0) & ~never & [c.role == "marker" for c in columns]
    if sometimes.any():
        places = plan.subset.group[starts[sizeable & flat[:, sometimes].any(axis=1)]]
        samples = [plan.groups[place].name for place in places]
        yield check(
            "constant-in-sample",
            "warning",
            f"The value is constant for {_names(columns, sometimes)} in {listing(samples, 3)}, "
            "which says nothing about their links.",
            remedies={
                "Leave out those samples": plan.recipe.changed(skip=[*plan.recipe.skip, *samples])
            },
        )
    return plan


def drop_empty(plan: Plan) -> Findings[Plan]:
    markers = plan.panel.markers
    values = plan.subset.of(markers)
    lowest = values.min(axis=0)
    # Zero is a floor only for intensities: values that are centred pass through it.
    intensities = "none" not in (plan.scales.suggested, plan.scales.scale)
    at_floor = values <= (lowest.clip(min=0) if intensities else lowest)
    counts = at_floor.sum(axis=0)
    shares = np.where(counts > 1, counts, 0) / len(values)
    by_key = {c.key: float(share) for c, share in zip(markers, shares, strict=True)}
    plan = replace(plan, floor_shares=by_key)
    if empty := [c for c in markers if by_key[c.key] >= NEARLY_ALL and not c.insisted]:
        text = f"Nearly all {_at_floor(plan, empty)}"
        plan = yield from _leave_out(plan, "no-signal", empty, "almost no signal", text)
    return plan


def report_dim(plan: Plan) -> Findings[Plan]:
    if dim := [column for column in plan.panel.markers if plan.floor_shares[column.key] > 0.5]:
        remedy = plan.recipe.with_role("ignore", [column.key for column in dim])
        text = f"Most {_at_floor(plan, dim)} Links of such markers are harder to find."
        yield check("mostly-zero", "warning", text, None, {"Leave them out": remedy})
    return plan


def _at_floor(plan: Plan, columns: list[StudyColumn]) -> str:
    each = (f"{c.name} ({percent(plan.floor_shares[c.key])})" for c in columns)
    return f"cells are at or below zero, or at the lowest value, for {listing(each)}."


def drop_redundant(plan: Plan) -> Findings[Plan]:
    # Covariates come first, so that a marker that repeats one is the column to go.
    columns = plan.panel.covariates + plan.panel.markers
    rows = random_rows(len(plan.subset.group), max(2_000, 5 * len(columns)))
    linear = plan.subset.of(columns)[rows].astype(np.float64)
    scaled = linear.copy()
    plan.scales.unranked(columns).apply(scaled)
    found = redundant_columns(linear, scaled, plan.subset.group[rows])
    for place, sources in found.items():
        column, names = columns[place], listing(columns[at].name for at in sources)
        if column.role == "adjust":
            plan = replace(plan, panel=plan.panel.without([column], f"repeats {names}"))
        elif len(sources) == 1:
            text = f"{column.name} is a copy of {names}, or the same values on another scale."
            plan = yield from _leave_out(
                plan, "copied-column", [column], f"a copy of {names}", text
            )
        else:
            text = f"{column.name} can be calculated exactly from {names} (it is collinear)."
            plan = yield from _leave_out(
                plan, "collinear", [column], "calculated from others", text
            )
    return plan


def report_saturated(plan: Plan) -> Findings[Plan]:
    markers = plan.panel.markers
    values = plan.subset.of(markers)
    ceilings = np.array(
        [
            min(table.columns[at].ceiling or np.inf for table, at in column.positions.items())
            for column in markers
        ]
    )
    highest = values.max(axis=0)
    # Some instruments state a range that their values exceed.
    limits = np.where(highest > 1.5 * ceilings, highest, np.minimum(0.999 * ceilings, highest))
    counts = (values >= limits).sum(axis=0)
    for at in np.flatnonzero((counts >= max(5, SATURATED * len(values))) & (highest > 0)):
        column, limit = markers[at], float(limits[at])
        if len(np.unique(values[:, at])) < 20:
            continue
        earlier = plan.recipe.ranges.get(column.key, Range())
        gate = {column.key: Range(low=earlier.low, high=limit * 0.999)}
        yield check(
            "saturated",
            "warning",
            f"{column.name} is saturated: {percent(counts[at] / len(values))} of the cells "
            "are at the top of its scale, which weakens its links.",
            remedies={
                "Leave out those cells": plan.recipe.changed(ranges=plan.recipe.ranges | gate),
                f"Leave out {column.name}": plan.recipe.with_role("ignore", [column.key]),
            },
        )
    return plan


def _leave_out(
    plan: Plan, kind: str, columns: list[StudyColumn], reason: str, text: str
) -> Findings[Plan]:
    one, keys = len(columns) == 1, [column.key for column in columns]
    restorable = kind in RESTORABLE and columns[0].role == "marker"
    remedy = {"Keep it" if one else "Keep them": plan.recipe.with_role("marker", keys)}
    applied = "It was left out." if one else "They were left out."
    yield check(kind, "warning", text, applied, remedy if restorable else None)
    return replace(plan, panel=plan.panel.without(columns, reason))


def _names(columns: list[StudyColumn], chosen: Array) -> str:
    return listing(column.name for column, wanted in zip(columns, chosen, strict=True) if wanted)
