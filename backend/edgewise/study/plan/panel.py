"""Each column's final role: the default, then the panel sheet, then the recipe."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from edgewise.core.phrases import listing
from edgewise.reading.side_files import PanelSheet
from edgewise.reading.table import Table
from edgewise.study.checks import Checklist
from edgewise.study.detect.columns import StudyColumn, find_column
from edgewise.study.detect.headers import fold
from edgewise.study.detect.vocabulary import DNA_REASON, SCATTER_REASON, SIZE_REASON
from edgewise.study.recipe import Recipe, Role

SHEET_ROLES: dict[Role, tuple[str, ...]] = {
    "marker": ("marker", "node", "type", "state"),
    "adjust": ("adjust", "adjusted", "adjustfor", "covariate"),
    "ignore": ("ignore", "ignored", "exclude", "no", "false", "0"),
}
SIZE_REASONS = (SCATTER_REASON, DNA_REASON, SIZE_REASON)
NOT_CHOSEN = "not chosen"


class Panel:
    def __init__(
        self,
        columns: list[StudyColumn],
        sheet: PanelSheet | None,
        recipe: Recipe,
        checks: Checklist,
    ) -> None:
        self._recipe, self._checks = recipe, checks
        self._columns = {column.key: column for column in columns}
        self._chosen_order: list[str] = []
        self.size_keys = [column.key for column in self if column.reason in SIZE_REASONS]
        for key in self.size_keys if recipe.adjust_size else ():
            self._change(key, role="adjust")
        if sheet:
            self._apply_sheet(sheet)
        self._apply_recipe()
        self._check_choices()

    def __iter__(self) -> Iterator[StudyColumn]:
        return iter(list(self._columns.values()))

    def __getitem__(self, key: str) -> StudyColumn:
        return self._columns[key]

    def having(self, *roles: Role) -> list[StudyColumn]:
        return [column for column in self if column.role in roles]

    @property
    def markers(self) -> list[StudyColumn]:
        """In the order of `Recipe.markers`, or else of the files."""
        order = {key: place for place, key in enumerate(self._chosen_order)}
        return sorted(self.having("marker"), key=lambda column: order.get(column.key, len(order)))

    @property
    def covariates(self) -> list[StudyColumn]:
        return self.having("adjust")

    def leave_out(self, columns: Iterable[StudyColumn], reason: str) -> None:
        for column in columns:
            self._change(column.key, role="ignore", reason=reason)

    def find(self, name: str) -> StudyColumn | None:
        return find_column(list(self), name)

    def require(self, name: str, without: Recipe) -> StudyColumn | None:
        """The column, or an error whose remedy is the recipe `without` it."""
        column = self.find(name)
        if column is None:
            self.report_unknown(name, without)
        return column

    def report_unknown(self, name: str, without: Recipe, others: Iterable[str] = ()) -> None:
        names = [*(column.name for column in self), *others]
        close = get_close_matches(name, names, 1)
        hint = f"Did you mean {close[0]}? " if close else ""
        files = listing((table.name for column in self for table in column.positions), 2)
        self._checks.add(
            "unknown-column",
            "error",
            f"There is no column “{name}” in {files}. {hint}The columns are {listing(names, 60)}.",
            remedies={f"Forget {name}": without},
        )

    def keep_only_in(self, tables: list[Table]) -> None:
        """Leave out the markers and covariates that some of these files lack."""
        self._report_mixed(tables)
        absent = defaultdict(list)
        for column in self.having("marker", "adjust"):
            if lacking := tuple(table.name for table in tables if table not in column.positions):
                absent[lacking].append(column)
        for lacking, columns in absent.items():
            self.leave_out(columns, "not in every file")
            if len(lacking) < len(tables):
                remedy = self._recipe.changed(skip=[*self._recipe.skip, *lacking])
                self._checks.add(
                    "absent-column",
                    "warning",
                    f"There is no {listing(column.name for column in columns)} in "
                    f"{listing(lacking, 3)}.",
                    "Only columns that every file has are used.",
                    {"Leave out those files instead": remedy},
                )

    def _report_mixed(self, tables: list[Table]) -> None:
        for column in (column for column in self.having("ignore") if not column.numeric):
            own = [table for table in tables if table in column.positions]
            texts = [t.name for t in own if t.columns[column.positions[t]].kind == "text"]
            if 0 < len(texts) < len(own) and not column.insisted:
                text = f"{column.name} holds text in {listing(texts, 3)}, and numbers elsewhere."
                self._checks.add("text-column", "warning", text, "It was left out of every file.")

    def _change(self, key: str, **changes: Any) -> None:
        self._columns[key] = replace(self._columns[key], **changes)

    def _insist(self, column: StudyColumn, role: Role) -> None:
        self._change(column.key, role=role, reason="your choice", insisted=True)

    def _apply_sheet(self, sheet: PanelSheet) -> None:
        by_default = {column.key for column in self.markers}
        listed, unknown = set(), []
        for row in sheet.rows:
            column = self.find(row.channel) or self.find(row.marker)
            if column is None:
                unknown.append(row.channel)
                continue
            listed.add(column.key)
            word = fold(row.role)
            role = next((role for role, words in SHEET_ROLES.items() if word in words), None)
            # CATALYST's "none" says no more than that the channel is not a marker.
            if word == "none" and column.role == "marker":
                role = "ignore"
            if role:
                self._change(column.key, role=role, reason="by the panel sheet")
            self._change(column.key, name=row.marker or column.name, cofactor=row.cofactor)
        # A sheet that lists a few channels edits them; one that lists most is the whole panel.
        if 2 * len(listed & by_default) > len(by_default):
            absent = [self[key] for key in by_default - listed]
            self.leave_out(absent, "not in the panel sheet")
        if unknown:
            text = f"{sheet.name} lists channels that the data do not have: {listing(unknown)}."
            self._checks.add("unknown-channel", "warning", text)

    def _apply_recipe(self) -> None:
        recipe = self._recipe
        edits = []
        for name, choice in recipe.columns.items():
            others = {key: value for key, value in recipe.columns.items() if key != name}
            if column := self.require(name, recipe.changed(columns=others)):
                edits.append((column, choice))
        for column, choice in edits:
            cofactor = choice.cofactor or column.cofactor
            self._change(column.key, name=choice.name or column.name, cofactor=cofactor)

        fields: dict[str, Role] = {"markers": "marker", "adjust": "adjust", "ignore": "ignore"}
        chosen = {role: self._named_in(field) for field, role in fields.items()}
        if recipe.markers is not None:
            self.leave_out(self.markers, NOT_CHOSEN)
            self._chosen_order = list(dict.fromkeys(column.key for column in chosen["marker"]))
        for role, columns in chosen.items():
            for column in columns:
                self._insist(column, role)
        for column, choice in edits:
            if choice.role:
                self._insist(column, choice.role)

    def _named_in(self, field: str) -> list[StudyColumn]:
        names: list[str] = getattr(self._recipe, field) or []
        found = []
        for name in names:
            others = [other for other in names if other != name]
            without = {field: others or Recipe.model_fields[field].default}
            found.append(self.require(name, self._recipe.changed(**without)))
        return [column for column in found if column]

    def _check_choices(self) -> None:
        for column in self.having("marker", "adjust"):
            if not column.numeric:
                self._checks.add(
                    "text-column",
                    "error",
                    f"{column.name} holds text, not measurements. Leave it out, or make it a "
                    "batch or condition to centre within it.",
                    remedies={"Leave it out": self._recipe.with_role("ignore", [column.key])},
                )
        named: set[str] = set()
        for column in self.markers:
            if column.name in named:
                self._change(
                    column.key, name=f"{column.name} ({column.header.channel or column.key})"
                )
            named.add(self[column.key].name)
