"""Each column's final role: the default, then the panel sheet, then the recipe."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, get_args

from edgewise.core.phrases import listing
from edgewise.reading.side_files import PanelSheet, SampleSheet
from edgewise.reading.table import Column, Table
from edgewise.study.checks import Check, Findings, check
from edgewise.study.detect.columns import StudyColumn, find_column
from edgewise.study.detect.headers import fold, parse_headers
from edgewise.study.detect.vocabulary import (
    DNA_REASON,
    EMPTY_REASON,
    SCATTER_REASON,
    SIZE_REASON,
    TIME_REASON,
    TWICE_REASON,
    WIDTH_REASON,
    non_marker_reasons,
)
from edgewise.study.recipe import MarkerClass, Recipe, Role

SHEET_ROLES: dict[Role, tuple[str, ...]] = {
    "marker": ("marker", "node", "type", "state"),
    "adjust": ("adjust", "adjusted", "adjustfor", "covariate"),
    "ignore": ("ignore", "ignored", "exclude", "no", "false", "0"),
}
SIZE_REASONS = (SCATTER_REASON, DNA_REASON, SIZE_REASON)
NOT_CHOSEN = "not chosen"


@dataclass(frozen=True)
class Panel:
    columns: dict[str, StudyColumn]
    size_keys: list[str]
    order: tuple[str, ...] = ()
    """The keys of `Recipe.markers`."""
    sheet_headers: tuple[str, ...] = ()
    """The sample sheet's columns, which a recipe may give roles too."""

    def __iter__(self) -> Iterator[StudyColumn]:
        return iter(self.columns.values())

    def __getitem__(self, key: str) -> StudyColumn:
        return self.columns[key]

    def having(self, *roles: Role) -> list[StudyColumn]:
        return [column for column in self if column.role in roles]

    @property
    def markers(self) -> list[StudyColumn]:
        """In the order of `Recipe.markers`, or else of the files."""
        order = {key: place for place, key in enumerate(self.order)}
        return sorted(self.having("marker"), key=lambda column: order.get(column.key, len(order)))

    @property
    def covariates(self) -> list[StudyColumn]:
        return self.having("adjust")

    @property
    def measured(self) -> list[StudyColumn]:
        """The columns that are read: markers, then covariates."""
        return self.markers + self.covariates

    def changed(self, columns: Iterable[StudyColumn], **changes: Any) -> "Panel":
        edited = {column.key: replace(self[column.key], **changes) for column in columns}
        return replace(self, columns=self.columns | edited)

    def without(self, columns: Iterable[StudyColumn], reason: str) -> "Panel":
        return self.changed(columns, role="ignore", reason=reason)

    def find(self, name: str) -> StudyColumn | None:
        """A key comes before a name that the user gave to another column."""
        return self.columns.get(name) or find_column(list(self), name)

    def require(self, name: str, without: Recipe) -> Findings[StudyColumn | None]:
        """The column, or an error whose remedy is the recipe `without` it."""
        if (column := self.find(name)) is None:
            yield self.unknown([name], without)
        return column

    def require_all(self, recipe: Recipe, field: str) -> Findings[dict[str, StudyColumn]]:
        """The columns that a field of the recipe names. One error covers all that are missing."""
        given = getattr(recipe, field) or []
        others = self.sheet_headers if field in ("columns", "adjust", "ignore") else ()
        in_sheet, found = set(map(fold, others)), {name: self.find(name) for name in given}
        missing = [n for n, column in found.items() if not column and fold(n) not in in_sheet]
        if missing:
            kept = [name for name, column in found.items() if column or fold(name) in in_sheet]
            rest = {name: given[name] for name in kept} if isinstance(given, dict) else kept
            without = recipe.changed(**{field: rest or Recipe.model_fields[field].default})
            yield self.unknown(missing, without, others)
        return {name: column for name, column in found.items() if column}

    def unknown(self, missing: list[str], without: Recipe, others: Iterable[str] = ()) -> Check:
        names = [*(column.name for column in self), *others]
        close = get_close_matches(missing[0], names, 1)
        hint = f"Did you mean {close[0]}? " if close else ""
        files = listing((table.name for column in self for table in column.positions), 2)
        nor = f", nor {listing(missing[1:])}" if missing[1:] else ""
        return check(
            "unknown-column",
            "error",
            f"There is no column “{missing[0]}” in {files}{nor}. {hint}The columns are "
            f"{listing(names, 60)}.",
            remedies={f"Forget {listing(missing, 2)}": without},
        )


def choose_roles(
    columns: list[StudyColumn],
    sheet: PanelSheet | None,
    recipe: Recipe,
    samples: SampleSheet | None = None,
) -> Findings[Panel]:
    sized = [column for column in columns if column.reason in SIZE_REASONS]
    panel = Panel({column.key: column for column in columns}, [column.key for column in sized])
    panel = replace(panel, sheet_headers=tuple(samples.columns if samples else ()))
    if recipe.adjust_size:
        panel = panel.changed(sized, role="adjust")
    if sheet:
        panel = yield from _with_sheet(panel, sheet, recipe.adjust_size)
    panel = yield from _with_recipe(panel, recipe)
    yield from _check_numeric(panel, recipe)
    return _named_apart(panel)


def shared_columns(panel: Panel, tables: list[Table], recipe: Recipe) -> Findings[Panel]:
    """Leave out the markers and covariates that some of these files lack."""
    yield from _report_mixed(panel, tables)
    absent = defaultdict(list)
    for column in panel.having("marker", "adjust"):
        if lacking := tuple(table.name for table in tables if table not in column.positions):
            absent[lacking].append(column)
    for lacking, columns in absent.items():
        panel = panel.without(columns, "not in every file")
        if len(lacking) < len(tables):
            remedy = recipe.changed(skip=[*recipe.skip, *lacking])
            yield check(
                "absent-column",
                "warning",
                f"There is no {listing(column.name for column in columns)} in "
                f"{listing(lacking, 3)}.",
                "Only columns that every file has are used.",
                {"Leave out those files instead": remedy},
            )
    return panel


def _report_mixed(panel: Panel, tables: list[Table]) -> Findings[None]:
    for column in (column for column in panel.having("ignore") if not column.numeric):
        own = [table for table in tables if table in column.positions]
        texts = [t.name for t in own if t.columns[column.positions[t]].kind == "text"]
        if 0 < len(texts) < len(own) and not column.insisted:
            text = f"{column.name} holds text in {listing(texts, 3)}, and numbers elsewhere."
            yield check("text-column", "warning", text, "It was left out of every file.")


def _with_sheet(panel: Panel, sheet: PanelSheet, adjust_size: bool) -> Findings[Panel]:
    by_default = {column.key for column in panel.markers}
    listed, unknown = set(), []
    all_named = 2 * sum(bool(row.marker) for row in sheet.rows) > len(sheet.rows)
    for row in sheet.rows:
        column = panel.find(row.channel) or panel.find(row.marker)
        if column is None:
            unknown.append(row.channel)
            continue
        listed.add(column.key)
        # The sheet's name outranks what the instrument called the channel.
        if column.numeric and fold(row.marker) != fold(column.name) and (row.marker or all_named):
            panel = _as_renamed(panel, column, row.marker, adjust_size)
            column = panel[column.key]
        word = fold(row.role)
        role = next((role for role, words in SHEET_ROLES.items() if word in words), None)
        # CATALYST's "none" says no more than that the channel is not a marker.
        if word == "none" and column.role == "marker":
            role = "ignore"
        if role:
            panel = panel.changed([column], role=role, reason="by the panel sheet")
        if word in get_args(MarkerClass):
            panel = panel.changed([column], marker_class=word)
        panel = panel.changed([column], name=row.marker or column.name, cofactor=row.cofactor)
    # A sheet that lists a few channels edits them; one that lists most is the whole panel.
    if 2 * len(listed & by_default) > len(by_default):
        absent = [panel[key] for key in by_default - listed]
        panel = panel.without(absent, "not in the panel sheet")
    if unknown:
        text = f"{sheet.name} lists channels that the data do not have: {listing(unknown)}."
        yield check("unknown-channel", "warning", text)
    return panel


def _as_renamed(panel: Panel, column: StudyColumn, marker: str, adjust_size: bool) -> Panel:
    """The role that this name gives. An empty name says that nothing was stained."""
    if not marker:
        return panel.without([column], EMPTY_REASON) if column.role == "marker" else panel
    (header,) = parse_headers([Column(marker, "number", column.header.channel or column.key)])
    (reason,) = non_marker_reasons([header])
    fixed = (SCATTER_REASON, TIME_REASON, TWICE_REASON, WIDTH_REASON)
    if column.reason in fixed or column.role not in ("marker", "adjust", "ignore"):
        return panel
    if not reason and not header.labelled:
        return panel
    sized = reason in SIZE_REASONS
    keys = [key for key in panel.size_keys if key != column.key] + [column.key] * sized
    role = "adjust" if sized and adjust_size else "ignore" if reason else "marker"
    return replace(panel, size_keys=keys).changed([column], role=role, reason=reason)


def _with_recipe(panel: Panel, recipe: Recipe) -> Findings[Panel]:
    found = yield from panel.require_all(recipe, "columns")
    edits = [(column, recipe.columns[name]) for name, column in found.items()]
    for column, choice in edits:
        cofactor = choice.cofactor or column.cofactor
        panel = panel.changed([column], name=choice.name or column.name, cofactor=cofactor)

    fields: dict[str, Role] = {"markers": "marker", "adjust": "adjust", "ignore": "ignore"}
    chosen = {}
    for field, role in fields.items():
        chosen[role] = list((yield from panel.require_all(recipe, field)).values())
    if recipe.markers is not None:
        order = tuple(dict.fromkeys(column.key for column in chosen["marker"]))
        panel = replace(panel.without(panel.markers, NOT_CHOSEN), order=order)
    edited = [(choice.role, [column]) for column, choice in edits if choice.role]
    for role, columns in [*chosen.items(), *edited]:
        panel = panel.changed(columns, role=role, reason="your choice", insisted=True)
    return panel


def _check_numeric(panel: Panel, recipe: Recipe) -> Findings[None]:
    for column in panel.having("marker", "adjust"):
        if not column.numeric:
            yield check(
                "text-column",
                "error",
                f"{column.name} holds text, not measurements. Leave it out, or make it a "
                "batch or condition to centre within it.",
                remedies={"Leave it out": recipe.with_role("ignore", [column.key])},
            )


def _named_apart(panel: Panel) -> Panel:
    named: set[str] = set()
    for column in panel.markers:
        if column.name in named:
            panel = panel.changed(
                [column], name=f"{column.name} ({column.header.channel or column.key})"
            )
        named.add(panel[column.key].name)
    return panel
