"""Checks the kept cells before the fit, and leaves out the columns that would break it."""

from dataclasses import dataclass, replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing, percent
from edgewise.core.threads import map_on_threads
from edgewise.stats.redundancy import redundant_columns
from edgewise.study.checks import Checklist, Level
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.plan.compensation import Compensation
from edgewise.study.plan.group import Group
from edgewise.study.plan.panel import Panel
from edgewise.study.plan.scales import Scales
from edgewise.study.recipe import Range, Recipe
from edgewise.study.study import Study, random_rows

SUBSET_CELLS = 30_000
FEWEST_CELLS = 5
MOST_CELLS_LOST = 0.1
NEARLY_ALL = 0.98
SATURATED = 0.02
LARGEST_VALUE = 1e15


@dataclass(frozen=True)
class Subset:
    """A uniform random subset of the kept cells, as compensated linear values."""

    keys: list[str]
    values: Array
    group: Array
    """(cells,) ascending index into the groups."""

    def of(self, columns: list[StudyColumn]) -> Array:
        return self.values[:, [self.keys.index(column.key) for column in columns]]

    def complete(self, columns: list[StudyColumn]) -> "Subset":
        whole = np.isfinite(self.of(columns)).all(axis=1)
        if whole.all():
            return self
        return replace(self, values=np.asfortranarray(self.values[whole]), group=self.group[whole])


def draw_subset(
    groups: list[Group], columns: list[StudyColumn], compensation: Compensation
) -> Subset:
    starts = np.cumsum([0, *(group.count for group in groups)])
    chosen = random_rows(int(starts[-1]), SUBSET_CELLS)
    bounds = np.searchsorted(chosen, starts)

    def read(index: int) -> Array:
        group, places = groups[index], chosen[bounds[index] : bounds[index + 1]] - starts[index]
        return compensation.reader(group.table, columns).read(group.at(places))

    values = np.asfortranarray(np.concatenate(map_on_threads(read, range(len(groups)))))
    owners = np.repeat(np.arange(len(groups)), np.diff(bounds))
    return Subset([column.key for column in columns], values, owners)


class Screening:
    def __init__(
        self,
        study: Study,
        recipe: Recipe,
        panel: Panel,
        scales: Scales,
        groups: list[Group],
        subset: Subset,
        checks: Checklist,
    ) -> None:
        self._study, self._recipe, self._panel, self._scales = study, recipe, panel, scales
        self._groups, self._checks, self.subset = groups, checks, subset
        self.floor_shares: dict[str, float] = {}
        self.complete_shares = np.ones(len(groups))
        for check in (self._missing, self._unusable, self._constant, self._floors, self._redundant):
            if not checks.blocked and len(panel.markers) > 1:
                check()
        if not checks.blocked:
            self._saturated()

    @property
    def _columns(self) -> list[StudyColumn]:
        return self._panel.markers + self._panel.covariates

    def _leave_out(
        self,
        kind: str,
        columns: list[StudyColumn],
        reason: str,
        text: str,
        restorable: bool = False,
    ) -> None:
        keys = [column.key for column in columns]
        one = len(columns) == 1
        remedy = {"Keep it" if one else "Keep them": self._recipe.with_role("marker", keys)}
        applied = "It was left out." if one else "They were left out."
        self._checks.add(kind, "warning", text, applied, remedy if restorable else None)
        self._panel.leave_out(columns, reason)

    def _missing(self) -> None:
        """Give up the gappiest columns until few cells are lost."""
        while True:
            columns = self._columns
            gaps = ~np.isfinite(self.subset.of(columns))
            shares, lost = gaps.mean(axis=0), gaps.any(axis=1)
            optional = shares * [not column.insisted for column in columns]
            if lost.mean() <= MOST_CELLS_LOST or optional.max() <= MOST_CELLS_LOST:
                break
            worst = columns[int(optional.argmax())]
            text = f"{worst.name} is missing in {percent(optional.max())} of the cells."
            self._leave_out(
                "missing-values", [worst], "often missing", text, worst.role == "marker"
            )
        if not lost.any():
            return
        gappy = [columns[at] for at in np.argsort(-shares, kind="stable") if shares[at]]
        names = listing(column.name for column in gappy)
        text = f"Values are missing in {percent(lost.mean())} of the cells, in {names}."
        remedy = {f"Leave out {gappy[0].name}": self._recipe.with_role("ignore", [gappy[0].key])}
        if (~lost).sum() < FEWEST_CELLS:
            text += " Too few are left: leave out the columns that have most gaps."
            self._checks.add("missing-values", "error", text, None, remedy)
            return
        level: Level = "warning" if lost.mean() > 0.01 else "info"
        self._checks.add("missing-values", level, text, "Those cells were left out.", remedy)
        drawn = np.bincount(self.subset.group, minlength=len(self._groups))
        self.complete_shares -= np.bincount(self.subset.group, lost, len(drawn)) / drawn.clip(1)
        self.subset = self.subset.complete(columns)

    def _unusable(self) -> None:
        markers, recipe = self._panel.markers, self._recipe
        lowest = self.subset.of(markers).min(axis=0)
        sizes = np.abs(self.subset.of(self._columns)).max(axis=0)
        if huge := _names(self._columns, sizes > LARGEST_VALUE):
            text = f"{huge}: some values are too large to be measurements. Correct the file."
            self._checks.add("huge-values", "error", text)
        no_logarithm = lowest + (recipe.log_offset or 0) <= 0
        asked = recipe.transform == "log" or recipe.log_offset is not None
        if self._scales.scale == "log" and asked and no_logarithm.any():
            self._checks.add(
                "no-logarithm",
                "error",
                f"{_names(markers, no_logarithm)}: values go down to {lowest.min():.4g}, which "
                "has no logarithm. Use the asinh transform, or a larger log offset.",
                remedies={"Use arcsinh": recipe.changed(transform="asinh", log_offset=None)},
            )

    def _constant(self) -> None:
        columns = self._columns
        values = self.subset.of(columns)
        starts = np.flatnonzero(np.diff(self.subset.group, prepend=-1))
        flat = np.maximum.reduceat(values, starts) == np.minimum.reduceat(values, starts)
        never = flat.all(axis=0)
        if constant := [column for column, same in zip(columns, never, strict=True) if same]:
            where = "within each sample" if len(starts) > 1 else "in every cell"
            text = f"The value is constant {where} for {_names(columns, never)}."
            self._leave_out("constant", constant, "constant", text)
        sizeable = np.diff(starts, append=len(values)) >= 50
        sometimes = flat[sizeable].any(axis=0) & ~never & [c.role == "marker" for c in columns]
        if sometimes.any():
            places = self.subset.group[starts[sizeable & flat[:, sometimes].any(axis=1)]]
            samples = [self._groups[place].name for place in places]
            self._checks.add(
                "constant-in-sample",
                "warning",
                f"The value is constant for {_names(columns, sometimes)} in {listing(samples, 3)}, "
                "which says nothing about their links.",
                remedies={
                    "Leave out those samples": self._recipe.changed(
                        skip=[*self._recipe.skip, *samples]
                    )
                },
            )

    def _floors(self) -> None:
        markers = self._panel.markers
        values = self.subset.of(markers)
        lowest = values.min(axis=0)
        # Zero is a floor only for intensities: values that are centred pass through it.
        intensities = "none" not in (self._scales.suggested, self._scales.scale)
        at_floor = values <= (lowest.clip(min=0) if intensities else lowest)
        counts = at_floor.sum(axis=0)
        shares = np.where(counts > 1, counts, 0) / len(values)
        self.floor_shares = {c.key: float(share) for c, share in zip(markers, shares, strict=True)}

        def described(columns: list[StudyColumn]) -> str:
            each = (f"{c.name} ({percent(self.floor_shares[c.key])})" for c in columns)
            return f"cells are at or below zero, or at the lowest value, for {listing(each)}."

        empty = [c for c in markers if self.floor_shares[c.key] >= NEARLY_ALL and not c.insisted]
        if empty:
            text = f"Nearly all {described(empty)}"
            self._leave_out("no-signal", empty, "almost no signal", text, restorable=True)
        if dim := [column for column in self._panel.markers if self.floor_shares[column.key] > 0.5]:
            remedy = self._recipe.with_role("ignore", [column.key for column in dim])
            text = f"Most {described(dim)} Links of such markers are harder to find."
            self._checks.add("mostly-zero", "warning", text, None, {"Leave them out": remedy})

    def _redundant(self) -> None:
        # Covariates come first, so that a marker that repeats one is the column to go.
        columns = self._panel.covariates + self._panel.markers
        rows = random_rows(len(self.subset.group), max(2_000, 5 * len(columns)))
        linear = self.subset.of(columns)[rows].astype(np.float64)
        scaled = linear.copy()
        self._scales.unranked(columns).apply(scaled)
        found = redundant_columns(linear, scaled, self.subset.group[rows])
        for place, sources in found.items():
            column, names = columns[place], listing(columns[at].name for at in sources)
            if column.role == "adjust":
                self._panel.leave_out([column], f"repeats {names}")
            elif len(sources) == 1:
                text = f"{column.name} is a copy of {names}, or the same values on another scale."
                self._leave_out("copied-column", [column], f"a copy of {names}", text)
            else:
                text = f"{column.name} can be calculated exactly from {names} (it is collinear)."
                self._leave_out("collinear", [column], "calculated from others", text)

    def _saturated(self) -> None:
        markers = self._panel.markers
        values = self.subset.of(markers)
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
            earlier = self._recipe.ranges.get(column.key, Range())
            gate = {column.key: Range(low=earlier.low, high=limit * 0.999)}
            self._checks.add(
                "saturated",
                "warning",
                f"{column.name} is saturated: {percent(counts[at] / len(values))} of the cells "
                "are at the top of its scale, which weakens its links.",
                remedies={
                    "Leave out those cells": self._recipe.changed(
                        ranges=self._recipe.ranges | gate
                    ),
                    f"Leave out {column.name}": self._recipe.with_role("ignore", [column.key]),
                },
            )


def _names(columns: list[StudyColumn], chosen: Array) -> str:
    return listing(column.name for column, wanted in zip(columns, chosen, strict=True) if wanted)
