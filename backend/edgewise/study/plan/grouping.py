"""Splits files into groups: every combination of sample, condition, donor, batch and population."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing
from edgewise.reading.table import Table
from edgewise.study.checks import Check, Findings, check
from edgewise.study.detect.columns import StudyColumn, study_columns
from edgewise.study.detect.file_names import guess_labels, skips, stem
from edgewise.study.detect.headers import fold
from edgewise.study.detect.labels import one_spelling
from edgewise.study.detect.sample_sheet import DESIGN, Labels, SheetIndex
from edgewise.study.detect.stretches import clock_restarts, is_unsteady, stretch_starts
from edgewise.study.detect.vocabulary import POSITION_REASON, TIME_REASON
from edgewise.study.overview import Filter, Level
from edgewise.study.plan.group import LABEL_ROLES, Group, with_names
from edgewise.study.plan.panel import SIZE_REASONS, Panel
from edgewise.study.recipe import Recipe, Role
from edgewise.study.study import Study, remembered

MOST_GROUPS = 20_000
MOST_FILTER_LEVELS = 500
NO_INDICATOR = "none"
UNLABELLED = "unlabelled"


@dataclass(frozen=True)
class Grouping:
    groups: list[Group]
    """Before any filter."""
    columns: list[StudyColumn]
    sheet: SheetIndex | None

    def filters(self) -> list[Filter]:
        keys: dict[str, tuple[str, Role]] = {role: (role, role) for role in LABEL_ROLES}
        keys["rows"] = "rows", "sample"
        for column in self.columns:
            shares_role = sum(other.role == column.role for other in self.columns) > 1
            if column.role in ("indicator", "design") or shares_role:
                keys[column.key] = f"column:{column.key}", column.role
        if self.sheet:
            others = [h for h in self.sheet.headers if h not in self.sheet.roles.values()]
            keys |= {header: (fold(header), self.sheet.role_of(header)) for header in others}
        filters = []
        for name, (key, role) in keys.items():
            counts: Counter[str] = Counter()
            for group in self.groups:
                if value := group.labels.get(key):
                    counts[value] += group.count
            if 1 < len(counts) <= MOST_FILTER_LEVELS:
                levels = [Level(value=value, rows=rows) for value, rows in counts.items()]
                filters.append(Filter(column=name, role=role, levels=levels))
        return filters

    def filter_names(self) -> list[str]:
        return [offered.column for offered in self.filters()]


def group_cells(
    study: Study, recipe: Recipe, panel: Panel, tables: list[Table]
) -> Findings[Grouping]:
    """Labels come from file names, then the sample sheet, then columns, then the recipe."""
    labelling = panel.having(*LABEL_ROLES, "design", "indicator")
    sheet = SheetIndex(study.reading.samples, recipe) if study.reading.samples else None
    edits = {
        name.casefold(): row.model_dump(exclude_none=True) for name, row in recipe.sheet.items()
    }
    # Guesses look at the skipped files too, so that skipping one changes no other's labels.
    used = set(tables)
    named = [t for t in study.tables if t in used or skips(recipe, t.name)] or study.tables
    guesses = dict(zip(named, guess_labels([table.name for table in named]), strict=True))
    groups: list[Group] = []
    unlisted: list[str] = []
    for table in tables:
        columns = [column for column in labelling if table in column.positions]
        strata = _strata(study, table, tuple(column.positions[table] for column in columns))
        if len(groups) + len(strata) > MOST_GROUPS:
            text = (
                f"{listing(column.name for column in labelling)} split the cells into more than "
                f"{MOST_GROUPS:,} samples. Ignore the columns that do not describe samples."
            )
            yield check("limit", "error", text, remedies=ignoring_each(recipe, labelling))
            break
        guess = guesses[table]
        edited = edits.get(table.name.casefold()) or edits.get(stem(table.name).casefold(), {})
        for values, rows in strata:
            cells = list(zip(columns, values, strict=True))
            samples = [value for column, value in cells if column.role in ("sample", "donor")]
            listed = sheet and sheet.row([table.name, table.file, *samples])
            if sheet and not listed:
                unlisted.append(samples[0] if samples else table.name)
                # A guess need not be spelled as the sheet would spell it.
                listed = dict.fromkeys(set(sheet.roles) - {"sample"}, "")
            labels = _labels(guess, listed or {}, cells, whole=rows is None) | edited
            if "condition" in edited and sheet and "condition" in sheet.roles:
                labels[DESIGN + sheet.roles["condition"]] = edited["condition"]
            labels |= {"file": table.name, "sample": labels["sample"] or guess["sample"]}
            groups.append(Group(table, rows, labels))
    groups = yield from _respelled(groups)
    whole, groups = groups, []
    for group in whole:
        groups += yield from _unstacked(study, recipe, panel, group, alone=len(whole) == 1)
    if sheet and unlisted:
        yield _unlisted(sheet, unlisted, len(groups), recipe)
    return Grouping(with_names(groups), labelling, sheet)


def _labels(
    guess: Labels, listed: Labels, cells: list[tuple[StudyColumn, str]], whole: bool
) -> Labels:
    own: Labels = {f"column:{column.key}": value for column, value in cells}
    for column, value in cells:
        if column.role in ("condition", "design"):
            own[DESIGN + column.name] = value or UNLABELLED * (column.role == "condition")
    for role in LABEL_ROLES:
        if values := [value or UNLABELLED for column, value in cells if column.role == role]:
            own[role] = " ".join(values)
    if switches := [(column, value) for column, value in cells if column.role == "indicator"]:
        active = [column.name for column, value in switches if value not in ("0", "")]
        by_file = listed.get("condition") or (guess.get("condition") and not whole)
        has_condition = "condition" in own or by_file
        own["variant" if has_condition else "condition"] = "+".join(active) or NO_INDICATOR
    return guess | listed | own


def _unlisted(sheet: SheetIndex, unlisted: list[str], groups: int, recipe: Recipe) -> Check:
    names = listing(unlisted, 3)
    if len(unlisted) == groups:
        text = f"{sheet.name} lists none of the data, such as {names}. Correct its names."
        return check("unmatched-sheet", "error", text)
    return check(
        "unlisted-sample",
        "warning",
        f"{sheet.name} has no row of its own for {names}.",
        "Those cells are centred apart and belong to no condition.",
        {"Leave them out": recipe.changed(skip=[*recipe.skip, *dict.fromkeys(unlisted)])},
    )


def ignoring_each(recipe: Recipe, columns: list[StudyColumn]) -> dict[str, Recipe]:
    return {f"Ignore {c.name}": recipe.with_role("ignore", [c.key]) for c in columns[:4]}


def row_numbers(mask: Array) -> Array:
    return np.flatnonzero(mask).astype(np.int32)


@remembered
def _strata(
    study: Study, table: Table, positions: tuple[int, ...]
) -> list[tuple[list[str], Array | None]]:
    """Each combination of the columns' values and its rows, in order of first appearance."""
    if not positions:
        return [([], None)]
    codes = np.zeros(table.rows, np.int64)
    for position in positions:
        labels = table.labels(position)
        codes = pd.factorize(codes * (len(labels.categories) + 1) + labels.codes + 1)[0]
    order = np.argsort(codes, kind="stable").astype(np.int32)
    parts = np.split(order, np.cumsum(np.bincount(codes))[:-1])
    firsts = np.array([part[0] for part in parts])
    values = [table.labels(position, firsts).astype(object) for position in positions]
    return [
        (["" if pd.isna(value) else value for value in row], part if len(parts) > 1 else None)
        for row, part in zip(zip(*values, strict=True), parts, strict=True)
    ]


def _respelled(groups: list[Group]) -> Findings[list[Group]]:
    """Join the groups whose labels differ only in how they were typed."""
    labels = [dict(group.labels) for group in groups]
    changes = set()
    for key in {key for own in labels for key in own} - {"file"}:
        having = [own for own in labels if key in own]
        for own, spelling in zip(having, one_spelling(own[key] for own in having), strict=True):
            if spelling != own[key]:
                changes.add(f"“{own[key]}” as “{spelling}”")
                own[key] = spelling
    if not changes:
        return groups
    text = f"Labels that differ only in spelling count as one: {listing(sorted(changes), 3)}."
    yield check("respelled", "info", text)
    joined: dict[frozenset[tuple[str, str]], Group] = {}
    for group, own in zip(groups, labels, strict=True):
        rows, earlier = group.rows, joined.get(frozenset(own.items()))
        if earlier and earlier.rows is not None and rows is not None:
            rows = np.union1d(earlier.rows, rows)
        joined[frozenset(own.items())] = Group(group.table, rows, own)
    return list(joined.values())


def _sort_keys(study: Study, table: Table) -> tuple[int, ...]:
    """The measured columns, chosen or not. Time and row numbers rise in any table."""
    return tuple(
        column.positions[table]
        for column in study_columns(study)
        if table in column.positions
        and (column.role == "marker" or column.reason in (*SIZE_REASONS, "embedding"))
    )


def _joins(study: Study, recipe: Recipe, panel: Panel, table: Table, alone: bool) -> list[int]:
    """The rows at which another sample starts. Levels are searched only in a study's one file."""
    exported = not any(column.ceiling for column in table.columns)
    cleaned = recipe.corrects(recipe.clean)
    times = [c for c in study_columns(study) if c.reason == TIME_REASON and table in c.positions]
    time = times[-1].positions[table] if cleaned and times and times[-1].numeric else None
    positions = tuple(column.positions[table] for column in panel.markers)
    if time is not None and (restarts := clock_restarts(study, table, time, positions)):
        return restarts
    # An image lists its cells from top to bottom, so its levels jump with the tissue.
    image = sum(column.reason == POSITION_REASON for column in study_columns(study)) > 1
    if image or not (alone and (exported or cleaned)):
        return []
    starts = stretch_starts(study, table, positions, _sort_keys(study, table))
    sized = time is not None and bool(panel.size_keys)
    return [] if starts and sized and is_unsteady(study, table, positions) else starts


def _unstacked(
    study: Study, recipe: Recipe, panel: Panel, group: Group, alone: bool
) -> Findings[list[Group]]:
    table = group.table
    whole = group.rows is None and not recipe.pool
    if not (starts := _joins(study, recipe, panel, table, alone) if whole else []):
        return [group]
    text = (
        f"The markers' levels in {table.name} jump at row{'s' * (len(starts) > 1)} "
        f"{listing(str(start + 1) for start in starts)}, as where samples were stacked. Pooling "
        "them makes false links; a sample or condition column would say what they are."
    )
    if not recipe.corrects(recipe.split_stacked):
        remedy = {"Centre each stretch apart": recipe.changed(split_stacked=True)}
        yield check("stacked", "warning", text, remedies=remedy)
        return [group]
    remedy = {"They are one sample": recipe.changed(split_stacked=False)}
    yield check("stacked", "warning", text, "Each stretch of rows was centred apart.", remedy)
    return [
        Group(table, np.arange(a, b, dtype=np.int32), group.labels | {"rows": f"{a + 1}-{b}"})
        for a, b in pairwise([0, *starts, table.rows])
    ]
