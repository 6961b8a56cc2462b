"""Chooses the transform and its cofactors, by instrument and data."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.reading.table import Table
from edgewise.study.detect.already_compensated import HIGHEST_TRANSFORMED
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.detect.counts import are_jittered, are_whole, background_of, could_be_poisson
from edgewise.study.detect.masses import find_isotope
from edgewise.study.detect.vocabulary import DNA_REASON, SCATTER_REASON, WIDTH_REASON
from edgewise.study.plan.compensation import Compensation
from edgewise.study.plan.panel import Panel
from edgewise.study.recipe import Recipe, Scale
from edgewise.study.transforms import Scaling

MASS_COFACTOR = 5
FLOW_COFACTOR = 150
FLOW_CEILING = 2**18
# FlowJo exports "channel values" as whole numbers up to this.
HIGHEST_CHANNEL_VALUE = 1024
# The upper tail of a linear intensity is several times as long as the lower.
SKEWED = 2.5
FEWEST_NEGATIVES = 20
LINEAR_REASONS = (SCATTER_REASON, "time", "event length", WIDTH_REASON, "identifier", "embedding")


class Scales:
    """Judged on all cells before any filter, so that moving a gate changes no scale."""

    def __init__(
        self, recipe: Recipe, panel: Panel, compensation: Compensation, tables: list[Table]
    ) -> None:
        self._recipe, self._panel = recipe, panel
        self._compensation, self._tables = compensation, tables
        self._values: dict[str, Array] = {}
        markers = panel.markers
        both = markers + panel.covariates
        glanced = compensation.glance(both, tables) if tables else np.empty((0, len(both)))
        for column, values in zip(both, glanced.T, strict=True):
            self._values[column.key] = np.sort(values[np.isfinite(values)])
        varying = [own for column in markers if np.ptp(own := self._sorted(column)) > 0]
        self.mass = self._is_mass(varying)
        self.suggested, self.reason = self._suggest(varying)
        self.scale: Scale = self.suggested if recipe.transform == "auto" else recipe.transform
        if recipe.transform != "auto":
            self.reason = "You chose this transform."
        elif recipe.cofactor or recipe.log_offset is not None:
            self.scale = "asinh" if recipe.cofactor else "log"
            self.reason = f"You gave its {'cofactor' if recipe.cofactor else 'offset'}."
        self.robust = recipe.corrects()
        self.counts = bool(self.robust and self._are_counts(varying))
        self.counting = self.counts and recipe.corrects(recipe.correct_noise)
        # Where a column gives each cell's total, adjusting for it removes depth.
        self.sequenced = self.counts and not (self.mass or panel.size_keys) and are_whole(varying)
        self.depth = self.sequenced if recipe.depth is None else recipe.depth == "remove"
        self.counted = {column.key for column in markers if self.counting or self.depth}
        if self.counted and self.scale == "rank":
            self.scale = self.suggested
            self.reason = "Counts are ranked later, once their noise has been measured."

    def background(self, column: StudyColumn) -> float:
        return background_of(self._sorted(column))

    def of_markers(self, columns: Sequence[StudyColumn]) -> Scaling:
        raw_counts = self.mass and self.suggested != "none"
        return Scaling(
            self.scale,
            np.array([self._cofactor(column) for column in columns]),
            np.array([self._top(column) for column in columns]),
            self._recipe.log_offset or 0,
            floor_at_zero=raw_counts and self.robust and self.scale != "log",
        )

    def of(self, column: StudyColumn) -> Scaling:
        return self._of_covariate(column) if column.role == "adjust" else self.of_markers([column])

    def for_display(self, column: StudyColumn) -> Scaling:
        """Scatter and time are gated on linear axes."""
        scaling = replace(self.unranked([column]), floor_at_zero=False)
        if column.role != "marker" and (column.reason in LINEAR_REASONS or scaling.scale == "log"):
            return replace(scaling, scale="none")
        return scaling

    def unranked(self, columns: Sequence[StudyColumn]) -> Scaling:
        """Ranks have no axis of their own, so the suggested scale stands in for them."""
        scaling = self.of_markers(columns)
        return replace(scaling, scale=self.suggested) if self.scale == "rank" else scaling

    def _of_covariate(self, column: StudyColumn) -> Scaling:
        """As the markers, except where that would bend cell size or lose cells."""
        scaling, values = self.of_markers([column]), self._sorted(column)
        sized = column.key in self._panel.size_keys
        corrected = self.robust or self._recipe.transform == "auto"
        linear = self.scale != "none" or (
            corrected and sized and values[-1] > HIGHEST_CHANNEL_VALUE
        )
        if not linear or self.scale == "rank":
            return scaling
        if sized and not self.mass and not column.cofactor:
            # Size acts by multiplying, so it needs a scale that is a logarithm nearly throughout.
            cofactor = _rounded(np.median(np.abs(values)) / 20 or 1)
            return replace(scaling, scale="asinh", cofactors=np.array([cofactor]))
        if self.scale == "log" and values[0] + scaling.offset <= 0:
            return replace(scaling, scale="asinh")
        return scaling

    def _sorted(self, column: StudyColumn) -> Array:
        if column.key not in self._values:
            tables = [table for table in self._tables if table in column.positions]
            values = self._compensation.glance([column], tables or list(column.positions))[:, 0]
            self._values[column.key] = np.sort(values[np.isfinite(values)])
        return self._values[column.key] if len(self._values[column.key]) else np.zeros(1)

    def _is_mass(self, markers: list[Array]) -> bool:
        instruments = " ".join(table.instrument or "" for table in self._tables)
        tagged = [
            find_isotope(column.header.channel) is not None or column.name.endswith(("Di", "Dd"))
            for column in self._panel.markers
        ]
        jittered = [
            -1 <= own[0] < -0.5 and _quantile(own, 0.05) < 0 and own[-1] > 50 for own in markers
        ]
        named = re.search("cytof(?!lex)|dvs|helios", instruments, re.I)
        return bool(named or _mostly(tagged) or _mostly(jittered))

    def _are_counts(self, markers: list[Array]) -> bool:
        """Of ions or of reads. A flow cytometer's whole numbers are steps of a voltage."""
        if not markers:
            return False
        if self.mass:
            return self.suggested != "none" and could_be_poisson(markers)
        optical = any(
            column.reason in (SCATTER_REASON, DNA_REASON) or column.header.measure
            for column in self._panel
        )
        tallied = are_whole(markers) or (self.suggested != "none" and are_jittered(markers))
        return tallied and not (optical or self._from_instrument) and could_be_poisson(markers)

    @property
    def _from_instrument(self) -> bool:
        return any(column.ceiling for table in self._tables for column in table.columns)

    def _suggest(self, markers: list[Array]) -> tuple[Scale, str]:
        transformed: tuple[Scale, str] = "none", "The values look transformed already."
        if not markers:
            return transformed
        positive = all(own[0] > 0 for own in markers)
        quantiles = np.array([[_quantile(own, q) for q in (0.01, 0.5, 0.99)] for own in markers])
        low, middle, high = quantiles.T
        skewed = high - middle > SKEWED * (middle - low)
        # An instrument's dim channels are small too, so there every marker must be.
        highest = np.quantile([own[-1] for own in markers], 1 if self._from_instrument else 0.5)
        small = highest <= HIGHEST_TRANSFORMED
        if small and not self._from_instrument and self._are_sparse_counts(markers):
            return "asinh", "These are counts, most of them small."
        if small and not (positive and _mostly(skewed & (high > 10 * low))):
            return transformed
        if self.mass:
            return "asinh", "These are ion counts from a mass cytometer."
        if not self._from_instrument:
            channel_values = all(
                own[0] >= 0 and own[-1] <= HIGHEST_CHANNEL_VALUE and not (own % 1).any()
                for own in markers
            )
            if channel_values and np.median(middle) > HIGHEST_CHANNEL_VALUE / 10:
                return "none", "These look like channel values, which are transformed already."
            if np.mean(skewed) < 1 / 3:
                return transformed
        if positive and not self._compensation.applied:
            return "log", "These are linear intensities, all above zero."
        return "asinh", "These are linear intensities, some at or below zero."

    def _are_sparse_counts(self, markers: list[Array]) -> bool:
        correcting = self._recipe.corrects(self._recipe.correct_noise)
        return correcting and are_whole(markers) and could_be_poisson(markers)

    def _cofactor(self, column: StudyColumn) -> float:
        if chosen := column.cofactor or self._recipe.cofactor:
            return chosen
        if self.mass:
            return MASS_COFACTOR
        values = self._sorted(column)
        negatives = values[: np.searchsorted(values, 0)]
        if len(negatives) >= max(FEWEST_NEGATIVES, len(values) / 100):
            # Three times the median negative is two standard deviations of the noise about zero.
            return _rounded(-3 * _quantile(negatives, 0.5))
        # Without noise to measure, the usual cofactor in proportion to the scale, and low enough
        # for most cells to lie where arcsinh is a logarithm.
        usual = FLOW_COFACTOR * self._top(column) / FLOW_CEILING
        positives = values[np.searchsorted(values, 0, "right") :]
        return _rounded(min(usual, _quantile(positives, 0.1)) if len(positives) else usual)

    def _top(self, column: StudyColumn) -> float:
        ceilings = [table.columns[at].ceiling or 0 for table, at in column.positions.items()]
        highest = self._sorted(column)[-1]
        return max(ceilings) or max(highest, FLOW_CEILING if highest > 10_000 else 10_000)


def _quantile(ascending: Array, share: float) -> float:
    return float(ascending[round(share * (len(ascending) - 1))])


def _mostly(truths: Sequence[bool] | Array) -> bool:
    return 2 * sum(truths) > len(truths)


def _rounded(number: float) -> float:
    return float(f"{number:.2g}")
