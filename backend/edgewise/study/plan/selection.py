"""Which cells the recipe keeps."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.phrases import listing
from edgewise.reading.table import Rows, Table
from edgewise.study.checks import Findings, check
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.detect.file_names import skips
from edgewise.study.detect.headers import fold
from edgewise.study.detect.vocabulary import label_role
from edgewise.study.plan.compensation import Compensation
from edgewise.study.plan.group import Group
from edgewise.study.plan.grouping import Grouping, row_numbers
from edgewise.study.plan.panel import Panel
from edgewise.study.plan.plan import Plan
from edgewise.study.recipe import Range, Recipe
from edgewise.study.study import Study, chunks, remembered

_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def choose_samples(plan: Plan) -> Findings[Plan]:
    recipe, groups = plan.recipe, plan.grouping.groups
    names = [table.name for table in plan.study.tables]
    names += [name for group in groups for name in (group.name, group.origin)]
    for skipped in recipe.skip:
        alone = recipe.changed(skip=[skipped])
        if not any(skips(alone, name) for name in names):
            text = f"“{skipped}” was to be left out, but no file or sample in use has that name."
            yield check("unknown-file", "warning", text)
    kept = [g for g in groups if not (skips(recipe, g.name) or skips(recipe, g.origin))]
    return replace(plan, groups=kept)


def filter_by_labels(plan: Plan) -> Findings[Plan]:
    recipe, grouping = plan.recipe, plan.grouping
    for name, values in recipe.where.items():
        without = recipe.changed(where={k: v for k, v in recipe.where.items() if k != name})
        column = plan.panel.find(name)
        if key := _label_key(grouping, name, column):
            levels = [group.labels.get(key, "") for group in grouping.groups]
            wanted = yield from matching_levels(name, values, levels, without)
            plan = replace(plan, groups=[g for g in plan.groups if g.labels.get(key, "") in wanted])
        elif column:
            found = (table.labels(at).categories for table, at in column.positions.items())
            levels = [level for categories in found for level in categories]
            wanted = yield from matching_levels(name, values, levels, without)
            plan = keeping(plan, partial(_label_mask, column=column, wanted=wanted))
        elif name != found_population_filter(plan):
            yield plan.panel.unknown([name], without, grouping.filter_names())
    return plan


def found_population_filter(plan: Plan) -> str | None:
    """The key of `where` that picks among populations still to be found."""
    for name in plan.recipe.where if plan.recipe.finds_populations else ():
        known = plan.panel.find(name) or _label_key(plan.grouping, name, None)
        if fold(name) == "population" and not known:
            return name
    return None


def filter_by_ranges(plan: Plan) -> Findings[Plan]:
    ranges = yield from range_gates(plan.recipe, plan.panel)

    def inside(table: Table) -> Array:
        pieces = chunks(table.rows, len(table.columns))
        return np.concatenate([inside_ranges(table, ranges, plan.compensation, p) for p in pieces])

    return keeping(plan, inside) if ranges else plan


def filter_by_gate(plan: Plan) -> Findings[Plan]:
    study, recipe = plan.study, plan.recipe
    if not (gate := (yield from _gate(study, recipe))):
        return plan
    packed = {}
    for table in dict.fromkeys(group.table for group in plan.groups):
        try:
            packed[table] = _packed_gate(study, table, gate)
        except InputError as error:
            remedy = {f"Leave out {table.name}": recipe.changed(skip=[*recipe.skip, table.name])}
            yield check("gate-failed", "error", str(error), remedies=remedy)
    plan = replace(plan, groups=[group for group in plan.groups if group.table in packed])
    return keeping(plan, lambda table: np.unpackbits(packed[table], count=table.rows).view(bool))


def require_cells(plan: Plan) -> Findings[Plan]:
    if not plan.groups:
        cleared = plan.recipe.changed(where={}, ranges={}, polygons=[], gate=None, skip=[])
        text = "No cell passes all of the filters and gates together. Remove or widen one."
        yield check("no-cells", "error", text, remedies={"Remove the filters": cleared})
    return plan


def keeping(plan: Plan, mask_of: Callable[[Table], Array]) -> Plan:
    """With only the rows in each table's mask, and the groups that still have some."""
    mask = lru_cache(1)(mask_of)
    groups = (replace(group, rows=_rows_in(group, mask(group.table))) for group in plan.groups)
    return replace(plan, groups=[group for group in groups if group.count])


def matching_levels(
    name: str, values: Sequence[str], levels: Iterable[str], without: Recipe
) -> Findings[set[str]]:
    """The levels that the values mean, whatever their case or the spelling of a number."""
    known = Counter(levels)
    spellings: dict[tuple[object, object], set[str]] = defaultdict(set)
    for same in (ways := (str, _canonical, fold)):
        for level in known:
            spellings[same, same(level)].add(level)
    wanted, offered = set(), listing(filter(None, known), 20)
    for value in values:
        found = next(filter(None, (spellings.get((same, same(value))) for same in ways)), set())
        wanted |= found
        if not found:
            yield check(
                "unknown-value",
                "error",
                f"No row has {name} = “{value}”. Choose among {offered}.",
                remedies={f"Do not filter by {name}": without},
            )
    return wanted


def range_gates(recipe: Recipe, panel: Panel) -> Findings[list[tuple[StudyColumn, Range]]]:
    gates = []
    for name, column in (yield from panel.require_all(recipe, "ranges")).items():
        if column.numeric:
            gates.append((column, recipe.ranges[name]))
        else:
            without = recipe.changed(ranges={k: v for k, v in recipe.ranges.items() if k != name})
            text = f"{name} holds text, so it has no range. Filter by its values instead."
            yield check("text-column", "error", text, remedies={"Remove the gate": without})
    return gates


def inside_ranges(
    table: Table, ranges: list[tuple[StudyColumn, Range]], compensation: Compensation, rows: Rows
) -> Array:
    """A file without a gated column has no cell inside the gate."""
    columns = [column for column, _ in ranges]
    if not all(table in column.positions for column in columns):
        return np.zeros(len(table.numbers([], rows)), bool)
    return within(compensation.reader(table, columns).read(rows), [bounds for _, bounds in ranges])


def within(values: Array, ranges: list[Range]) -> Array:
    lows = [-np.inf if bounds.low is None else bounds.low for bounds in ranges]
    highs = [np.inf if bounds.high is None else bounds.high for bounds in ranges]
    return np.logical_and.reduce((values >= lows) & (values <= highs), axis=1)


def _canonical(value: str) -> str:
    word = value.strip().casefold()
    word = _TRUTH.get(word, word)
    number = pd.to_numeric(word, errors="coerce")
    return word if pd.isna(number) else repr(float(number))


def _label_key(grouping: Grouping, name: str, column: StudyColumn | None) -> str | None:
    """Where a filter is the same for a whole group, its key among the group's labels."""
    keys = {key for group in grouping.groups for key in group.labels}
    role = label_role(name)
    if column:
        return column_key if (column_key := f"column:{column.key}") in keys else None
    return next((key for key in (fold(name), role and role[0]) if key in keys), None)


def _label_mask(table: Table, column: StudyColumn, wanted: set[str]) -> Array:
    if table not in column.positions:
        return np.zeros(table.rows, bool)
    return np.asarray(table.labels(column.positions[table]).isin(list(wanted)))


def _rows_in(group: Group, mask: Array) -> Array:
    return row_numbers(mask) if group.rows is None else group.rows[mask[group.rows]]


def _gate(study: Study, recipe: Recipe) -> Findings[str | None]:
    """The population meant: by its whole path, or by the end of it where that is unique."""
    gates, name = study.reading.gates, recipe.gate
    if name is None:
        if gates:
            text = (
                f"{gates.name} defines populations, but none is chosen, so its gates are not used."
            )
            yield check("gate-unused", "warning", text)
        return None
    known = gates.populations() if gates else []
    ending = f"/{name.casefold().strip('/')}"
    found = [path for path in known if path == name] or [
        path for path in known if f"/{path.casefold()}".endswith(ending)
    ]
    if len(found) == 1:
        return found[0]
    text = f"The gate “{name}” needs a FlowJo workspace or a Gating-ML file. Add one."
    if gates:
        how_many = "several populations" if found else "no population"
        text = f"{gates.name} has {how_many} “{name}”. Choose among {listing(found or known, 30)}."
    yield check("unknown-gate", "error", text, None, {"Use every cell": recipe.changed(gate=None)})
    return None


@remembered
def _packed_gate(study: Study, table: Table, gate: str) -> Array:
    assert study.reading.gates is not None
    return np.packbits(study.reading.gates.mask(table, gate, study.tables))


def filter_clauses(recipe: Recipe, panel: Panel | None = None) -> list[str]:
    """A gated marker is called as in the network, where it may have been renamed."""
    clauses = [f"{name} was {' or '.join(values)}" for name, values in recipe.where.items()]
    for name, bounds in recipe.ranges.items():
        column = panel.find(name) if panel else None
        clauses.append(f"{column.name if column else name} was {_bounds(bounds)}")
    return clauses


def _bounds(bounds: Range) -> str:
    limits = {"at least": bounds.low, "at most": bounds.high}
    words = [f"{side} {limit:.6g}" for side, limit in limits.items() if limit is not None]
    return " and ".join(words) or "recorded"
