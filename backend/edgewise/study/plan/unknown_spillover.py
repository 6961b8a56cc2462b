"""Spillover that no matrix describes: estimated where the cells show it, or else left in doubt."""

from dataclasses import replace
from hashlib import sha256
from itertools import compress

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing
from edgewise.stats.clustering.groups import find_groups
from edgewise.stats.unmixing import blind_spillover
from edgewise.study.checks import Findings, check
from edgewise.study.detect.already_compensated import shows_compensation
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.detect.headers import DETECTOR, DYE
from edgewise.study.detect.masses import most_spill
from edgewise.study.detect.spillover import Matrix
from edgewise.study.plan.background import only_unstained
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.scales import Scales
from edgewise.study.plan.subset import draw_subset
from edgewise.study.study import random_rows

ESTIMATING_CELLS = 12_000
FEWEST_OF_A_KIND = 500
MOST_MARKERS = 80
ESTIMATED = "Spillover between dyes was removed with a matrix estimated from the stained cells."


def spill_bounds(plan: Plan) -> Array:
    """(source, target) the most that could still leak between the markers, then covariates."""
    columns, compensation = plan.panel.measured, plan.compensation
    bounds = np.zeros((len(columns), len(columns)))
    unknown = compensation.bare or compensation.unstained
    if not unknown or plan.scales.suggested == "none" or len(columns) > MOST_MARKERS:
        return bounds
    channels = [column.header.channel for column in columns]
    if plan.scales.mass:
        return np.array(
            [[most_spill(source, target) for target in channels] for source in channels]
        )
    dyed = _dyed(plan)
    if not dyed.any() or (compensation.bare and _shows_compensation(plan)):
        return bounds
    sources = (
        dyed
        if compensation.bare
        else np.array([each in compensation.unstained for each in channels])
    )
    return np.outer(sources, dyed) * (1 - np.eye(len(columns)))


def unmixed_elsewhere(plan: Plan) -> list[str]:
    """The dyes, if they were compensated or unmixed with a matrix that the files do not hold."""
    if plan.scales.mass or plan.scales.suggested == "none" or not (dyed := _dyed(plan)).any():
        return []
    dyes = list(compress(plan.panel.measured, dyed))
    done = any(column.header.compensated for column in dyes) or _shows_compensation(plan)
    return [column.name for column in dyes] if done else []


def _dyed(plan: Plan) -> Array:
    sizes = plan.panel.size_keys
    return np.array([c.key not in sizes and _is_optical(c) for c in plan.panel.measured])


def _shows_compensation(plan: Plan) -> bool:
    values = plan.subset.complete(plan.panel.measured).of(plan.panel.measured)
    return shows_compensation(values[random_rows(len(values), 5_000)][:, _dyed(plan)])


def allow_for_spillover(plan: Plan) -> Findings[Plan]:
    recipe, bounds = plan.recipe, spill_bounds(plan)
    if not bounds.any() or only_unstained(plan):
        return plan
    # Counted, not named: links carry this text.
    files = len(plan.compensation.bare)
    some = f" for {files} of the {len(plan.tables)} files" * (files < len(plan.tables))
    lacking = [
        c.name for c in plan.panel.markers if c.header.channel in plan.compensation.unstained
    ]
    text = f"There is no spillover matrix{some}."
    if not files:
        text = f"There is no single-stain tube for {listing(lacking)}."
    undo = {"They are compensated": recipe.changed(compensate=False)} if files else {}
    if (estimated := _with_estimate(plan, bounds)) is not None:
        done = "One was estimated from the cells, which showed the spillover plainly."
        undo = {"Do not estimate it": recipe.changed(find_spillover=False)}
        yield check("estimated-spillover", "info", text, done, undo)
        return estimated
    if recipe.corrects(recipe.doubt):
        done = "Links that spillover could make will not be sure."
        undo = undo or {"Do not doubt them": recipe.changed(doubt=False)}
        yield check("no-spillover", "info", text, done, undo)
    return plan


def _is_optical(column: StudyColumn) -> bool:
    header = column.header
    return bool(header.measure or DETECTOR.fullmatch(header.dye) or DYE.fullmatch(header.stem))


def _with_estimate(plan: Plan, bounds: Array) -> Plan | None:
    recipe, panel, tables = plan.recipe, plan.panel, plan.tables
    width = len(panel.markers)
    every = bounds[:width].any(axis=1).all() and len(plan.compensation.bare) == len(tables)
    if plan.scales.mass or not (every and recipe.corrects(recipe.find_spillover)):
        return None
    subset = plan.subset.complete(panel.measured)
    rows = random_rows(len(subset.group), ESTIMATING_CELLS)
    values, tube = np.ascontiguousarray(subset.of(panel.measured)[rows]), subset.group[rows]
    # Most edits to a recipe leave these cells as they are.
    key, memory = (blind_spillover, sha256(values.data).digest(), width), plan.study.memory
    if key not in memory:
        scaled = np.arcsinh(values[:, :width] / plan.scales.of_markers(panel.markers).cofactors)
        kind = find_groups(scaled, tube, len(plan.groups)).labels(scaled, tube)
        group = kind.astype(int) * len(plan.groups) + tube
        order = np.argsort(group, kind="stable")
        order = order[((kind >= 0) & (np.bincount(kind + 1)[kind + 1] >= FEWEST_OF_A_KIND))[order]]
        if not len(order):
            return None
        memory[key] = blind_spillover(values[order].T.copy(), width, kind[order], group[order])
    if memory[key] is None:
        return None
    found = {
        table: Matrix([column.positions[table] for column in panel.markers], memory[key], [])
        for table in tables
    }
    compensation = replace(plan.compensation, found=found, applied=found, reason=ESTIMATED, bare=())
    return replace(
        plan,
        compensation=compensation,
        scales=Scales(recipe, panel, compensation, tables),
        subset=draw_subset(plan.groups, panel.measured, compensation),
    )
