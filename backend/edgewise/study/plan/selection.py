"""Which cells are kept, and which are centred together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.phrases import listing
from edgewise.reading.table import Rows, Table
from edgewise.study.checks import Checklist
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.detect.headers import fold
from edgewise.study.detect.vocabulary import label_role
from edgewise.study.plan.compensation import Compensation
from edgewise.study.plan.files import skips
from edgewise.study.plan.group import Group
from edgewise.study.plan.grouping import Grouping, row_numbers
from edgewise.study.plan.panel import Panel
from edgewise.study.recipe import Range, Recipe
from edgewise.study.study import Study, chunks, remembered

_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def select(
    study: Study,
    recipe: Recipe,
    panel: Panel,
    grouping: Grouping,
    compensation: Compensation,
    checks: Checklist,
) -> list[Group]:
    """The groups that pass the recipe's filters, each with only its kept rows."""
    groups = [
        group
        for group in grouping.groups
        if not (skips(recipe, group.name) or skips(recipe, group.origin))
    ]
    _check_skipped(study, recipe, grouping, checks)
    by_row: list[tuple[StudyColumn, set[str]]] = []
    for name, values in recipe.where.items():
        without = recipe.changed(where={k: v for k, v in recipe.where.items() if k != name})
        column = panel.find(name)
        if key := _label_key(grouping, name, column):
            levels = [group.labels.get(key, "") for group in grouping.groups]
            wanted = matching_levels(name, values, levels, without, checks)
            groups = [group for group in groups if group.labels.get(key, "") in wanted]
        elif column:
            found = (table.labels(at).categories for table, at in column.positions.items())
            levels = [level for categories in found for level in categories]
            by_row.append((column, matching_levels(name, values, levels, without, checks)))
        else:
            panel.report_unknown(name, without, grouping.filter_names())

    ranges = range_gates(recipe, panel, checks)
    gate = _gate(study, recipe, checks)
    if checks.blocked:
        return []
    kept = []
    for table in dict.fromkeys(group.table for group in groups):
        own = [group for group in groups if group.table is table]
        masks = [_label_mask(table, column, wanted) for column, wanted in by_row]
        if ranges:
            pieces = chunks(table.rows, len(table.columns))
            inside = [inside_ranges(table, ranges, compensation, rows) for rows in pieces]
            masks.append(np.concatenate(inside))
        if gate:
            masks.append(_gate_mask(study, recipe, table, gate, checks))
        if masks:
            mask = np.logical_and.reduce(masks)
            own = [replace(group, rows=_rows_in(group, mask)) for group in own]
        kept += [group for group in own if group.count]
    if not kept and not checks.blocked:
        cleared = recipe.changed(where={}, ranges={}, gate=None, skip=[])
        text = "No cell passes all of the filters and gates together. Remove or widen one."
        checks.add("no-cells", "error", text, remedies={"Remove the filters": cleared})
    return kept


def matching_levels(
    name: str, values: Sequence[str], levels: Iterable[str], without: Recipe, checks: Checklist
) -> set[str]:
    """The levels that the values mean, whatever their case or the spelling of a number."""
    known = Counter(levels)
    wanted = set()
    for value in values:
        found = {value} & set(known)
        for same in (_canonical, fold):
            found = found or {level for level in known if same(level) == same(value)}
        wanted |= found
        if not found:
            checks.add(
                "unknown-value",
                "error",
                f"No row has {name} = “{value}”. Choose among {listing(filter(None, known), 20)}.",
                remedies={f"Do not filter by {name}": without},
            )
    return wanted


def range_gates(recipe: Recipe, panel: Panel, checks: Checklist) -> list[tuple[StudyColumn, Range]]:
    gates = []
    for name, bounds in recipe.ranges.items():
        without = recipe.changed(ranges={k: v for k, v in recipe.ranges.items() if k != name})
        column = panel.require(name, without)
        if column and column.numeric:
            gates.append((column, bounds))
        elif column:
            text = f"{name} holds text, so it has no range. Filter by its values instead."
            checks.add("text-column", "error", text, remedies={"Remove the gate": without})
    return gates


def inside_ranges(
    table: Table, ranges: list[tuple[StudyColumn, Range]], compensation: Compensation, rows: Rows
) -> Array:
    """A file without a gated column has no cell inside the gate."""
    columns = [column for column, _ in ranges]
    if not all(table in column.positions for column in columns):
        return np.zeros(len(table.numbers([], rows)), bool)
    values = compensation.reader(table, columns).read(rows)
    lows = [-np.inf if bounds.low is None else bounds.low for _, bounds in ranges]
    highs = [np.inf if bounds.high is None else bounds.high for _, bounds in ranges]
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


def _check_skipped(study: Study, recipe: Recipe, grouping: Grouping, checks: Checklist) -> None:
    names = [table.name for table in study.tables]
    names += [name for group in grouping.groups for name in (group.name, group.origin)]
    for skipped in recipe.skip:
        alone = recipe.changed(skip=[skipped])
        if not any(skips(alone, name) for name in names):
            text = f"“{skipped}” was to be left out, but no file or sample in use has that name."
            checks.add("unknown-file", "warning", text)


def _gate(study: Study, recipe: Recipe, checks: Checklist) -> str | None:
    """The population meant: by its whole path, or by the end of it where that is unique."""
    gates, name = study.reading.gates, recipe.gate
    if name is None:
        if gates:
            text = f"{gates.name} defines populations, but none is chosen, so every event is used."
            checks.add("gate-unused", "warning", text)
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
    checks.add("unknown-gate", "error", text, None, {"Use every cell": recipe.changed(gate=None)})
    return None


def _gate_mask(study: Study, recipe: Recipe, table: Table, gate: str, checks: Checklist) -> Array:
    try:
        return np.unpackbits(_packed_gate(study, table, gate), count=table.rows).view(bool)
    except InputError as error:
        remedy = {f"Leave out {table.name}": recipe.changed(skip=[*recipe.skip, table.name])}
        checks.add("gate-failed", "error", str(error), remedies=remedy)
        return np.zeros(table.rows, bool)


@remembered
def _packed_gate(study: Study, table: Table, gate: str) -> Array:
    assert study.reading.gates is not None
    return np.packbits(study.reading.gates.mask(table, gate))
