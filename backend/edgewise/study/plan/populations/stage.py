"""The planning stage: populations, the user's edits of them, and the roles that follow."""

from dataclasses import replace

import numpy as np

from edgewise.core.phrases import counted, listing, percent
from edgewise.study.checks import Findings, check
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.populations.cell_types import CellType, CellTypes
from edgewise.study.plan.populations.finding import Finder
from edgewise.study.plan.populations.markers import (
    TYPE_REASON,
    Columns,
    classes_of,
    with_unchosen_markers,
)
from edgewise.study.plan.selection import found_population_filter, matching_levels
from edgewise.study.recipe import PopulationEdit

MOST_MARKERS = 400


def find_populations(plan: Plan) -> Findings[Plan]:
    if not plan.recipe.finds_populations or len(plan.panel.markers) > MOST_MARKERS:
        return plan
    plan, markers = with_unchosen_markers(plan)
    types, states, unknown = yield from classes_of(plan, markers)
    finder = Finder(plan, markers)
    for column in unknown:
        (types if finder.has_gap([column]) else states).append(column)
    panel = plan.panel.changed(types, marker_class="type").changed(states, marker_class="state")
    found = finder.lineages(types, states)
    by_type = len(found) > 1 and finder.cell_types(found).columns[0] in types
    labels = {group.label("population") for group in plan.groups}
    if len(labels) > 1 or (len(found) == 1 and labels != {None}):
        found = finder.within_labels(types, states)
    cell_types = finder.cell_types((yield from _edited(plan, finder, found)))
    plan = replace(plan, panel=panel, cell_types=cell_types)
    plan = _with_roles(plan, types if by_type and states else [], cell_types.columns)
    yield from _report(plan, cell_types)
    return plan


def _edited(plan: Plan, finder: Finder, found: list[CellType]) -> Findings[list[CellType]]:
    recipe, edits, seen = plan.recipe, plan.recipe.population_edits, set()

    def apply(population: CellType, name: str, inherited: bool = False) -> list[CellType]:
        seen.add(population.key)
        edit = edits.get(population.key, PopulationEdit())
        name, left_out = edit.name or name, inherited or edit.leave_out
        if parts := edit.split and finder.split(population):
            named = ((part, part.key.replace(population.key, name, 1)) for part in parts)
            return [leaf for part, own in named for leaf in apply(part, own, left_out)]
        return [replace(population, name=name, left_out=left_out)]

    populations = [leaf for population in found for leaf in apply(population, population.key)]
    names = [each.name for each in populations]
    for key in (key for key in edits if key not in seen):
        others = {name: edit for name, edit in edits.items() if name != key}
        yield check(
            "unknown-population",
            "error" if edits[key].leave_out else "warning",
            f"The recipe edits a population “{key}”, but these cells have {listing(names, 20)}.",
            remedies={f"Forget {key}": recipe.changed(population_edits=others)},
        )
    if name := found_population_filter(plan):
        without = recipe.changed(where={k: v for k, v in recipe.where.items() if k != name})
        wanted = yield from matching_levels(name, recipe.where[name], names, without)
        if not wanted:
            return populations
        populations = [replace(p, left_out=p.left_out or p.name not in wanted) for p in populations]
    if all(each.left_out for each in populations):
        text = "Every population is left out. Keep at least one."
        yield check("no-cells", "error", text, None, {"Undo": recipe.changed(population_edits={})})
    return populations


def _with_roles(plan: Plan, separating: Columns, used: Columns) -> Plan:
    """Type markers that the user did not tick give way to the state markers, if two are left."""
    nodes = {column.key for column in plan.panel.markers}
    giving_way = {column.key for column in separating if not column.insisted}
    if len(nodes - giving_way) < 2:
        giving_way -= nodes
    adjusted = giving_way | ({column.key for column in used} - nodes)
    columns = [column for column in plan.panel if column.key in adjusted]
    return replace(plan, panel=plan.panel.changed(columns, role="adjust", reason=TYPE_REASON))


def _report(plan: Plan, found: CellTypes) -> Findings[None]:
    if len(found.owners) == len(found.populations) and (found.labelled or len(found.owners) == 1):
        return
    mixed = [each.name for each in found.populations if len(each.subgroups) > 1]
    text = f"There are distinct groups of cells within {listing(mixed)}."
    applied = "Each was centred apart, so that their differences make no links."
    if not found.labelled and len(found.populations) > 1:
        names = list(dict.fromkeys(each.name for each in found.populations))
        text = f"The cells are a mix of {counted(len(names), 'population')}: {listing(names, 12)}."
        applied = "Links are judged within them."
    if between := float(np.mean(found.subset < 0)):
        applied += f" Events that fit none ({percent(between)}) are left out."
    remedy = {"Take the cells as one type": plan.recipe.changed(populations="none")}
    yield check("populations", "info", text, applied, remedy)
