"""Works a recipe out on a study of cells: every decision, and no pass over all the cells."""

from edgewise.core.phrases import counted, listing, percent
from edgewise.study.checks import Checklist
from edgewise.study.detect.columns import study_columns
from edgewise.study.detect.vocabulary import TWICE_REASON, WIDTH_REASON
from edgewise.study.plan.compensation import Compensation
from edgewise.study.plan.copies import without_copies
from edgewise.study.plan.files import choose_files, report_reading
from edgewise.study.plan.group import LABEL_ROLES, Group
from edgewise.study.plan.grouping import Grouping, ignoring_each
from edgewise.study.plan.panel import Panel
from edgewise.study.plan.scales import Scales
from edgewise.study.plan.screening import FEWEST_CELLS, MOST_CELLS_LOST, Screening, draw_subset
from edgewise.study.plan.selection import select
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study

MOST_MARKERS = 1_000


class Plan:
    """It stops at the first stage that finds an error, and keeps what it has for the page."""

    def __init__(self, study: Study, recipe: Recipe) -> None:
        self.study, self.recipe = study, recipe
        checks = self.checks = Checklist()
        report_reading(study, checks)
        panel = self.panel = Panel(study_columns(study), study.reading.panel, recipe, checks)
        self.left_out = choose_files(study, recipe, panel, checks)
        tables = self.tables = [table for table in study.tables if table not in self.left_out]
        if tables:
            panel.keep_only_in(tables)
        self.compensation = Compensation(study, recipe, panel, tables, checks)
        self.grouping = Grouping(study, recipe, panel, tables, checks)
        self.scales: Scales | None = None
        self.screening: Screening | None = None
        self.groups: list[Group] = []
        if tables and all(column.numeric for column in panel.having("marker", "adjust")):
            self._check_markers()
            self.scales = Scales(recipe, panel, self.compensation, tables)

    def choose_cells(self) -> "Plan":
        study, recipe, panel, checks = self.study, self.recipe, self.panel, self.checks
        if self.scales is None or checks.blocked:
            return self
        self.groups = select(study, recipe, panel, self.grouping, self.compensation, checks)
        if not checks.blocked:
            self.groups = without_copies(self.groups, panel.markers, recipe, checks)
            self._drop_tiny_groups()
        if not checks.blocked:
            subset = draw_subset(self.groups, panel.markers + panel.covariates, self.compensation)
            self.screening = Screening(
                study, recipe, panel, self.scales, self.groups, subset, checks
            )
        if not checks.blocked:
            self._check_markers()
            self._report_design()
        return self

    @property
    def fewest_cells(self) -> int:
        """In one sample, for anything to be left after centring and adjusting."""
        return len(self.panel.covariates) + 2

    @property
    def files(self) -> str:
        return listing((table.file for table in self.tables), 2)

    def kept(self) -> dict[Group, int]:
        """Exact, except that cells with missing values are estimated in a large study."""
        shares = self.screening.complete_shares if self.screening else [1] * len(self.groups)
        return {g: round(g.count * share) for g, share in zip(self.groups, shares, strict=True)}

    def _check_markers(self) -> None:
        markers = self.panel.markers
        if len(markers) > MOST_MARKERS:
            self.checks.add(
                "limit",
                "error",
                f"{self.files} has {len(markers):,} markers, and a table of cells may have "
                f"{MOST_MARKERS:,}. Choose fewer, or read it as an expression matrix.",
                remedies={"Its columns are genes": self.recipe.changed(layout="genes-in-columns")},
            )
        if len(markers) > 1:
            return
        found = f"only one, {markers[0].name}" if markers else "none"
        others = [
            f"{c.name} ({c.reason})"
            for c in self.panel
            if c.reason not in (TWICE_REASON, WIDTH_REASON) and c.role != "marker"
        ]
        rest = f" The other columns are {listing(others, 12)}." if others else ""
        self.checks.add(
            "too-few-markers",
            "error",
            f"A network needs at least two markers, and {self.files} gives {found}.{rest} "
            "Choose the markers yourself, or give a file with more.",
        )

    def _drop_tiny_groups(self) -> None:
        total = sum(group.count for group in self.groups)
        tiny = [g for g in self.groups if g.count < self.fewest_cells and not self.recipe.pool]
        lost = sum(group.count for group in tiny)
        remedies = ignoring_each(self.recipe, self.panel.having(*LABEL_ROLES, "indicator"))
        usable = total if lost > total / 2 else total - lost
        if usable < max(FEWEST_CELLS, self.fewest_cells + 2):
            text = (
                f"Only {counted(usable, 'cell')} of {self.files} can be used, too few to judge any "
                "link. Give a table with a row for each cell, or widen the filters."
            )
            self.checks.add("too-few-cells", "error", text)
        elif lost > total / 2:
            text = (
                f"{percent(lost / total)} of the rows of {self.files} are nearly alone in their "
                "sample, so they cannot be centred. Ignore the column that divides them."
            )
            self.checks.add("tiny-samples", "error", text, remedies=remedies)
        elif tiny:
            self.groups = [group for group in self.groups if group.count >= self.fewest_cells]
            self.checks.add(
                "tiny-samples",
                "warning" if lost > MOST_CELLS_LOST * total else "info",
                f"There are too few cells to centre in {listing((g.name for g in tiny), 3)}.",
                f"This leaves out {counted(lost, 'cell')}.",
                remedies,
            )

    def _report_design(self) -> None:
        recipe, checks, panel = self.recipe, self.checks, self.panel
        cells, markers = sum(self.kept().values()), len(panel.markers)
        if cells - len(self.groups) - len(panel.covariates) < markers:
            checks.add(
                "few-cells",
                "warning",
                f"There are {'fewer cells than markers' if cells < markers else 'few cells'}: "
                f"{cells:,} for {markers}. Only very strong links can show, and the prior weighs "
                "heavily. Add cells, or choose fewer markers.",
            )
        if sized := [column.name for column in panel.covariates if column.key in panel.size_keys]:
            checks.add(
                "cell-size",
                "info",
                "Larger cells have more of every protein, which would link them all.",
                f"Markers were adjusted for cell size, using {listing(sized)}.",
                {"Do not adjust": recipe.changed(adjust_size=False)},
            )
        if len(self.groups) > 1:
            self._report_centring()

    def _report_centring(self) -> None:
        recipe, samples = self.recipe, len(self.groups)
        if recipe.pool:
            text = (
                f"The {samples:,} samples were pooled without centring, so differences between "
                "them will look like links."
            )
            remedy = {"Centre within each sample": recipe.changed(pool=False)}
            self.checks.add("pooled", "warning", text, remedies=remedy)
            return
        conditions = list(dict.fromkeys(filter(None, (g.label("condition") for g in self.groups))))
        text, remedies = f"The cells come from {samples:,} samples.", {}
        if len(conditions) > 1:
            text = f"The cells come from {len(conditions)} conditions: {listing(conditions, 4)}."
            only = recipe.changed(where=recipe.where | {"condition": conditions[:1]})
            remedies[f"Use only {conditions[0]}"] = only
        applied = (
            f"Values were centred within each of the {samples:,} samples, so that differences "
            "between them make no links."
        )
        self.checks.add("centred", "info", text, applied, remedies)
