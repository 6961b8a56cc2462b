"""The edge table. The page, the exports and the methods text all draw on it."""

from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.results.estimate import Estimate, Judgement, Thresholds
from edgewise.results.kinds import Difference
from edgewise.results.populations import PopulationFit
from edgewise.results.reference import KnownLinks, Match
from edgewise.stats.metrics import precision_recall


@dataclass(frozen=True)
class Scoring:
    """How well a table recovers a truth, without regard to direction."""

    known: int
    """True pairs that the fit could have found."""
    found: int
    """Those among the lines shown."""
    average_precision: float
    chance: float
    precision: Array
    recall: Array
    """One point for each distinct rank among the listed pairs."""


@dataclass(frozen=True, kw_only=True)
class EdgeTable(Judgement):
    """An estimate at some thresholds. Arrays are (pairs,), in the estimate's order."""

    markers: tuple[str, ...]
    estimate: Estimate
    reference: KnownLinks | None
    populations: tuple[PopulationFit, ...]
    between: Array
    """(markers, markers) as `Network.between`."""
    at: Thresholds

    @property
    def pairs(self) -> Array:
        return self.estimate.pairs

    @property
    def arrow(self) -> Array:
        return self.shown & self.oriented

    @cached_property
    def order(self) -> Array:
        """The rows, best first."""
        return np.argsort(-self.score, kind="stable")

    @cached_property
    def lines(self) -> Array:
        """A row for each line shown, best first: the pair's arrow, or else its better row."""
        rows = self.order[self.shown[self.order]]
        arrows_first = rows[np.argsort(~self.oriented[rows], kind="stable")]
        return rows[np.isin(rows, self._once_a_pair(arrows_first))]

    @cached_property
    def best(self) -> Array:
        """The same order, keeping of a comparison's populations the surest for each pair."""
        if not isinstance(self.estimate, Difference):
            return self.order
        return self.order[np.isin(self.order, self._once_a_pair(self.order))]

    @property
    def expected_false(self) -> float | None:
        """Among the lines shown."""
        return None if self.sure is None else float((1 - self.sure[self.lines]).sum())

    @property
    def scorable(self) -> Array:
        return self.estimate.tested(self.pairs)

    @property
    def in_reference(self) -> Array:
        """Whether the reference joins the two, either way round."""
        return self.reference.holds(self.pairs) if self.reference else np.zeros_like(self.shown)

    @property
    def reversed_in_reference(self) -> Array:
        """Arrows that the reference has only the other way round."""
        if self.reference is None:
            return np.zeros_like(self.shown)
        return self.arrow & self.in_reference & ~self.reference.holds(self.pairs, directed=True)

    @cached_property
    def signs_by_population(self) -> Array:
        """(populations, pairs) the sign where that population's own network joins the two, or 0."""
        signs = np.zeros((len(self.populations), len(self.pairs)), np.int8)
        for row, population in zip(signs, self.populations, strict=True):
            own = population.estimate.judge(self.at)
            for sign, rows in ((1, own.strength >= 0), (-1, own.strength < 0)):
                drawn = population.estimate.pairs[own.shown & rows]
                row[np.isin(self._codes(self.pairs), self._codes(drawn))] = sign
        return signs

    @cached_property
    def opposed(self) -> Array:
        """Whether some population has the link with the other sign."""
        return np.asarray((self.signs_by_population * self.strength < 0).any(axis=0))

    def population_columns(self) -> dict[str, Array]:
        if not self.populations:
            return {}
        names = np.array([population.name for population in self.populations])
        signs = self.signs_by_population
        opposite = signs * np.sign(self.strength) < 0
        between = self.between[*self.pairs.T]
        return {
            column: np.array(["; ".join(names[own]) for own in where.T], object)
            for column, where in (("holds_in", signs != 0), ("opposite_in", opposite))
        } | {"between_only": np.where(self.shown | (between == 0), np.nan, between)}

    @property
    def lines_between(self) -> Array:
        """(lines, 2) the markers that are linked between populations, and not shown within."""
        if not self.populations:
            return self.pairs[:0]
        pairs = np.argwhere(np.triu(self.between))
        return pairs[~np.isin(self._codes(pairs), self._codes(self.pairs[self.shown]))]

    def frame(self, *, marks: bool = False) -> pd.DataFrame:
        """The public columns in the estimate's order; with `marks`, the reference's too."""
        names = np.array(self.markers, dtype=object)
        columns = {
            "source": names[self.pairs[:, 0]],
            "target": names[self.pairs[:, 1]],
            "score": self.score,
            "probability": np.nan if self.probability is None else self.probability,
            self.estimate.measure: self.strength,
            "lower": np.nan,
            "upper": np.nan,
            "selected": self.selected,
        } | self.estimate.columns(self)
        columns |= self.population_columns()
        if self.estimate.doubt is not None:
            columns["doubt"] = self.estimate.doubt.astype(object)
        if marks and self.reference:
            columns["in_reference"] = self.in_reference
            if self.estimate.directed:
                columns["reversed_in_reference"] = self.reversed_in_reference
            if self.reference.reference.antibodies:
                columns |= self.reference.path_columns(self.pairs)
        return pd.DataFrame(columns)

    def ranked(self, *, marks: bool = False) -> pd.DataFrame:
        """The same, best first."""
        return self.frame(marks=marks).iloc[self.best].reset_index(drop=True)

    def scoring(self, truth: Match | None = None) -> Scoring | None:
        """Against the reference unless another truth is given. None if nothing could be found.

        Only tested pairs count, and those that the estimate does not list tie for last.
        """
        truth = truth or self.reference
        if truth is None or not (known := int(self.estimate.tested(truth.pairs).sum())):
            return None
        rows = np.argsort(-self.rank, kind="stable")
        rows = self._once_a_pair(rows[self.scorable[rows]], each_comparison=False)
        true = truth.holds(self.pairs) & self.scorable
        precision, recall = precision_recall(self.rank[rows], true[rows], known)
        markers, regulators = len(self.markers), self.estimate.regulators
        others = 0 if regulators is None else markers - len(regulators)
        chance = known / (comb(markers, 2) - comb(others, 2))
        average = np.append(precision, chance) @ np.diff(recall, prepend=0, append=1)
        found = int(true[self.lines].sum())
        return Scoring(known, found, float(average), chance, precision, recall)

    def _once_a_pair(self, rows: Array, *, each_comparison: bool = True) -> Array:
        """The first of these rows for each two markers, and each of a run's comparisons."""
        codes = self._codes(self.pairs[rows])
        if each_comparison and isinstance(self.estimate, Difference):
            codes += self.estimate.question[rows] * len(self.markers) ** 2
        return rows[np.unique(codes, return_index=True)[1]]

    def _codes(self, pairs: Array) -> Array:
        return np.sort(pairs, axis=1) @ np.array([len(self.markers), 1], np.int64)
