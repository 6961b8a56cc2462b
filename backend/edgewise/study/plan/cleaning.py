"""Sets aside the events that are not live single cells, and applies the gates that were drawn."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar, get_args

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing, percent
from edgewise.core.threads import map_on_threads
from edgewise.reading.table import Rows
from edgewise.study.checks import Findings, check
from edgewise.study.detect.cleaning_channels import Channels, find_channels
from edgewise.study.detect.columns import study_columns
from edgewise.study.detect.unwanted import FEWEST_EVENTS, Events, find_gates
from edgewise.study.plan.gated import Ceilings, Gate, Gated
from edgewise.study.plan.group import Group
from edgewise.study.plan.plan import Plan
from edgewise.study.polygons import Polygon, Unwanted
from edgewise.study.study import chunks, random_rows

PILOT_EVENTS = 10_000
# More than this at the top of a channel may be a whole cell type.
MOST_SATURATED = 0.1
UNWANTED: dict[str, str] = {
    "saturated": "saturated events",
    "unsteady": "unsteady flow",
    "beads": "beads",
    "debris": "debris",
    "doublets": "doublets",
    "dead": "dead cells",
}

Outcome = TypeVar("Outcome")


def clean_events(plan: Plan) -> Findings[Plan]:
    recipe = plan.recipe
    drawn = yield from _drawn_gates(plan)
    gated = list(map_on_threads(partial(_gate_sample, plan, drawn), plan.groups))
    if not any(sample.gates for sample in gated):
        return plan
    kept = (sample.before(len(sample.gates)) for sample in gated)
    plan = replace(plan, groups=[group for group in kept if group.count], gated=gated)
    if lost := _unwanted_shares(plan):
        others = [polygon for polygon in recipe.polygons if polygon.name not in UNWANTED]
        undone = recipe.changed(keep_events=list(get_args(Unwanted)), polygons=others)
        each = listing(f"{UNWANTED[name]} ({percent(share)})" for name, share in lost.items())
        yield check(
            "cleaned",
            "info",
            f"The events include {each}.",
            f"They were set aside, which leaves {percent(1 - sum(lost.values()))}.",
            {"Keep every event": undone},
        )
    return plan


def gate_names(plan: Plan) -> list[str]:
    """In the order in which they are applied."""
    used = dict.fromkeys(gate.name for sample in plan.gated for gate in sample.gates)
    return sorted(used, key=_rank)


def describe_cleaning(plan: Plan) -> Iterator[str]:
    """For a methods section."""
    if shares := _unwanted_shares(plan):
        each = (
            f"{UNWANTED[name]} ({share:.1%}, {_basis(plan, name)})"
            for name, share in shares.items()
        )
        yield f"Of {_events(plan):,} events, gates in each sample set aside {listing(each)}."
    for name in gate_names(plan):
        if name not in UNWANTED:
            share = sum(sample.lost_to(name) for sample in plan.gated) / _events(plan)
            yield f"A gate drawn {_columns_of(plan, name)} set aside {share:.1%} of the events."


def _events(plan: Plan) -> int:
    return sum(sample.group.count for sample in plan.gated)


def _unwanted_shares(plan: Plan) -> dict[str, float]:
    lost = {name: sum(sample.lost_to(name) for sample in plan.gated) for name in UNWANTED}
    return {name: count / _events(plan) for name, count in lost.items() if count}


def _basis(plan: Plan, name: str) -> str:
    if name == "saturated":
        return "at the top of a detector's range"
    moved = any(polygon.name == name for polygon in plan.recipe.polygons)
    return f"{'adjusted by hand' if moved else 'found automatically'} {_columns_of(plan, name)}"


def _columns_of(plan: Plan, name: str) -> str:
    gates = (gate for sample in plan.gated for gate in sample.gates if gate.name == name)
    axes = (axis for gate in gates if isinstance(gate, Polygon) for axis in (gate.x, gate.y))
    return f"on {listing(plan.panel[axis.column].name for axis in axes)}"


def _rank(name: str) -> int:
    return list(UNWANTED).index(name) if name in UNWANTED else len(UNWANTED)


def _drawn_gates(plan: Plan) -> Findings[list[Polygon]]:
    """With their columns named by key."""
    recipe, gates = plan.recipe, []
    for polygon in recipe.polygons:
        without = recipe.changed(polygons=[p for p in recipe.polygons if p is not polygon])
        remedy, axes = {"Remove the gate": without}, {}
        for side, axis in {"x": polygon.x, "y": polygon.y}.items():
            column = yield from plan.panel.require(axis.column, without)
            if column and column.numeric and all(g.table in column.positions for g in plan.groups):
                axes[side] = axis.model_copy(update={"column": column.key})
            elif column:
                text = f"The gate “{polygon.name}” needs numbers for {column.name} in every file."
                yield check("gate-failed", "error", text, remedies=remedy)
        if polygon.sample not in (None, *(group.name for group in plan.grouping.groups)):
            text = f"The gate “{polygon.name}” is for “{polygon.sample}”, but no sample has that "
            yield check("gate-failed", "error", f"{text}name.", remedies=remedy)
        if len(axes) == 2:
            gates.append(polygon.model_copy(update=axes))
    return gates


def _gate_sample(plan: Plan, drawn: list[Polygon], group: Group) -> Gated:
    own = [polygon for polygon in drawn if polygon.sample == group.name]
    own += [p for p in drawn if p.sample is None and p.name not in {each.name for each in own}]
    automatic = _is_raw(plan, group)
    if not (own or automatic):
        return Gated(group, [], np.empty(0, np.uint8), [group.count])
    # The first events stand for the compensation, whichever way it was chosen.
    first = _read(plan, group, [c.key for c in plan.panel.markers], slice(0, min(8, group.count)))
    inputs = first.tobytes(), hash(group.rows is None or group.rows.tobytes())
    found: list[Gate] = []
    if automatic:
        channels = channels_of(plan, group)
        found = _latest(plan, group, (inputs, channels), partial(_find, plan, group, channels))
    replaced = {polygon.name for polygon in own}
    gates = [gate for gate in found if gate.name not in replaced] + own
    gates = [gate for gate in gates if gate.name not in plan.recipe.keep_events]
    gates.sort(key=lambda gate: _rank(gate.name))
    passed, reaching = _latest(plan, group, (inputs, gates), partial(_apply, plan, group, gates))
    return Gated(group, gates, passed, reaching)


def _is_raw(plan: Plan, group: Group) -> bool:
    """Cells that have a population, or transformed values, have been through a gating program."""
    recipe = plan.recipe
    gated = recipe.gate or group.label("population") or plan.scales.suggested == "none"
    return recipe.corrects(recipe.clean) and not gated and group.count >= FEWEST_EVENTS


def channels_of(plan: Plan, group: Group) -> Channels:
    columns = [column for column in study_columns(plan.study) if group.table in column.positions]
    return find_channels(columns, [c.key for c in plan.panel.markers], plan.scales.mass)


def _latest(plan: Plan, group: Group, inputs: object, work: partial[Outcome]) -> Outcome:
    """Keeps one outcome a sample, so that edits are quick and memory does not grow with them."""
    key: tuple[Callable[..., Outcome], object, str] = work.func, group.table, group.name
    known = plan.study.memory.get(key)
    if known is None or known[0] != inputs:
        known = plan.study.memory[key] = inputs, work()
    return known[1]


def _read(plan: Plan, group: Group, keys: list[str], places: Rows) -> Array:
    columns = [plan.panel[key] for key in keys]
    return plan.compensation.reader(group.table, columns).read(group.at(places))


def _recorded(plan: Plan, group: Group, keys: list[str], places: Rows) -> Array:
    positions = [plan.panel[key].positions[group.table] for key in keys]
    return group.table.numbers(positions, group.at(places))


def _find(plan: Plan, group: Group, channels: Channels) -> list[Gate]:
    places = random_rows(group.count, PILOT_EVENTS)
    ceilings = _find_ceilings(plan, group, channels, places)
    gates: list[Gate] = [ceilings] if ceilings.tops else []
    if not channels.size:
        return gates
    named = [key for key in vars(channels).values() if isinstance(key, str)]
    keys = list(dict.fromkeys([*channels.markers, *named]))
    values = np.asfortranarray(_read(plan, group, keys, places), float)
    events = Events(channels, dict(zip(keys, values.T, strict=True)))
    return [*gates, *find_gates(events, _unsaturated(plan, group, ceilings, places))]


def _find_ceilings(plan: Plan, group: Group, channels: Channels, places: Array) -> Ceilings:
    """Side scatter is not among them, as granulocytes are often allowed to run off its scale."""
    if plan.scales.mass:
        return Ceilings({})
    chosen = (column.key for column in plan.panel.markers)
    keys = list(dict.fromkeys(filter(None, (*chosen, channels.forward))))
    recorded = _recorded(plan, group, keys, places)
    tops = np.nanmax(recorded, axis=0, initial=0)
    at_top = recorded >= tops
    clumped = at_top.sum(axis=1) > 1
    counts, found = at_top.sum(axis=0), {}
    for at in np.argsort(-counts, kind="stable"):
        values, top, count = recorded[:, at], float(tops[at]), counts[at]
        if not (top > 0 and 1 < count <= MOST_SATURATED * len(values)):
            continue
        stated = group.table.columns[plan.panel[keys[at]].positions[group.table]].ceiling or np.inf
        # An export states no range, and some instruments state one that their values exceed.
        piled = count >= 5 and len(np.unique(values)) > min(len(values) / 2, 500)
        # Clumps run off several scales at once; a bright cell type, off one.
        alone = (at_top[:, at] & ~clumped).sum()
        cell_type = alone > max(len(values) / 200, (values > top / 4).sum() / 2)
        if (piled or 0.99 * stated <= top <= 1.001 * stated) and not cell_type:
            found[keys[at]] = top
    return Ceilings(found)


def _unsaturated(plan: Plan, group: Group, ceilings: Ceilings, places: Rows) -> Array:
    values = _recorded(plan, group, list(ceilings.tops), places)
    return ~np.logical_or.reduce(values >= np.array(list(ceilings.tops.values())), axis=1)


def _apply(plan: Plan, group: Group, gates: list[Gate]) -> tuple[Array, list[int]]:
    if not gates:
        return np.empty(0, np.uint8), [group.count]
    polygons = [gate for gate in gates if isinstance(gate, Polygon)]
    keys = list(dict.fromkeys(axis.column for gate in polygons for axis in (gate.x, gate.y)))
    passed = np.zeros(group.count, np.min_scalar_type(len(gates)))
    reaching = [group.count] + [0] * len(gates)
    for places in chunks(group.count, 8):
        values = dict(zip(keys, np.asfortranarray(_read(plan, group, keys, places)).T, strict=True))
        kept = np.ones(places.stop - places.start, bool)
        for place, gate in enumerate(gates, 1):
            if isinstance(gate, Polygon):
                kept &= gate.keeps(values[gate.x.column], values[gate.y.column])
            else:
                kept &= _unsaturated(plan, group, gate, places)
            passed[places] += kept
            reaching[place] += int(np.count_nonzero(kept))
    return passed, reaching
