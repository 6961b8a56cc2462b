"""A finished fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.reading.reference import Reference
from edgewise.results.changes import EVERY_CELL, shift_table
from edgewise.results.edges import EdgeTable
from edgewise.results.estimate import Thresholds
from edgewise.results.kinds import AnyEstimate, Difference
from edgewise.results.populations import PopulationFit, links_between, of_population
from edgewise.results.reference import KnownLinks, match_reference
from edgewise.stats.mcmc.diagnostics import Convergence
from edgewise.stats.pairs import EVERY_PAIR_UP_TO
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.study.prepared import Prepared, Sample


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    model: str
    options: dict[str, Any]
    prepared: Prepared
    estimate: AnyEstimate
    versions: dict[str, str]
    reference: Reference | None = None
    populations: tuple[PopulationFit, ...] = ()
    """Those with a network of their own, largest first."""

    @property
    def markers(self) -> tuple[str, ...]:
        return self.prepared.markers

    @property
    def samples(self) -> list[Sample]:
        """Those that the estimate rests on."""
        return list(filter(self.estimate.uses, self.prepared.samples))

    @property
    def seed(self) -> int:
        return self.options["seed"]

    @property
    def delta(self) -> float:
        return self.options.get("delta", DEFAULT_DELTA)

    @property
    def convergence(self) -> Convergence:
        return self.estimate.convergence

    @property
    def notes(self) -> tuple[Note, ...]:
        unscored = self.match.notes(self.markers) if self.match else ()
        return self.prepared.notes + self.estimate.notes + unscored

    @cached_property
    def match(self) -> KnownLinks | None:
        """The reference, in terms of these markers."""
        return match_reference(self.reference, self.markers) if self.reference else None

    @property
    def own_networks(self) -> list[str]:
        """The populations that `within` takes."""
        if not isinstance(self.estimate, Difference):
            return [each.name for each in self.populations]
        names = self.estimate.populations
        return names if len(names) > 1 else []

    def within(self, population: str | None) -> "Network":
        """That population's own network. None gives this one."""
        if not population:
            return self
        if population not in self._own:
            if population not in (known := self.own_networks):
                choice = f" Choose one of: {', '.join(known)}." if known else ""
                raise InputError(f'There is no network for a population "{population}".{choice}')
            self._own[population] = OwnNetwork(
                self.model,
                self.options,
                of_population(self.prepared, population),
                self.estimate.within(population)
                if isinstance(self.estimate, Difference)
                else self.populations[known.index(population)].estimate,
                self.versions,
                self.reference,
                whole=self,
                name=population,
            )
        return self._own[population]

    def strength_in(self, pair: Sequence[int]) -> str | None:
        """The population whose figures these two markers took, if they are not those of all."""
        if (names := self.estimate.strength_in) is None:
            return None
        return "".join(names[np.isin(self.estimate.pairs, pair).all(axis=1)][:1]) or None

    @cached_property
    def _own(self) -> dict[str, "Network"]:
        return {}

    @cached_property
    def between(self) -> Array:
        """(markers, markers) the strength of each link that only mixing the populations makes."""
        if not self.populations:
            return np.broadcast_to(0.0, (len(self.markers),) * 2)
        return links_between(self.prepared)

    def table(self, at: Thresholds | None = None) -> EdgeTable:
        """The edge table, at the fit's own thresholds except for those given."""
        at = at or Thresholds()
        if at.delta is None:
            at = at.model_copy(update={"delta": self.delta})
        judged = vars(self.estimate.judge(at))
        return EdgeTable(
            **judged,
            markers=self.markers,
            estimate=self.estimate,
            reference=self.match,
            populations=self.populations,
            between=self.between,
            at=at,
        )

    def edges(
        self, delta: float | None = None, rule: str | None = None, *, by_population: bool = False
    ) -> pd.DataFrame:
        """The edge table, best first, at the fit's own δ and rule unless others are given.

        With `by_population`, it has a row for each pair in each population's own network.
        """
        return self.ranked(_at(delta, rule), by_population=by_population, marks=True)

    def ranked(
        self, at: Thresholds, *, by_population: bool = False, marks: bool = False
    ) -> pd.DataFrame:
        if not by_population:
            return self.table(at).ranked(marks=marks)
        names = self.own_networks
        frames = [self.within(name).ranked(at, marks=marks) for name in names]
        if not frames:
            labels = {sample.population or EVERY_CELL for sample in self.samples}
            frames = [self.ranked(at, marks=marks)]
            names = [labels.pop() if len(labels) == 1 else EVERY_CELL]
        for name, frame in zip(names, frames, strict=True):
            frame["population"] = name
            frame.insert(2, "population", frame.pop("population"))
        rows = pd.concat(frames)
        return rows.sort_values("score", ascending=False, kind="stable", ignore_index=True)

    def levels(self) -> pd.DataFrame:
        """Of a comparison: which markers rose or fell in which population."""
        found = difference_of(self)
        return shift_table(found.levels, found.comparisons, "level", found.false_discovery_rate)

    def frequencies(self) -> pd.DataFrame:
        """Of a comparison: which populations grew or shrank."""
        found = difference_of(self)
        rate = found.false_discovery_rate
        return shift_table(found.frequencies, found.comparisons, "share", rate)

    def pair_table(self, delta: float | None = None, rule: str | None = None) -> pd.DataFrame:
        """The same in the estimate's order."""
        return self.table(_at(delta, rule)).frame()

    def probability(self, delta: float | None = None, rule: str | None = None) -> Array | None:
        """(pairs,) in the estimate's order; None where the model has no probabilities."""
        return self.table(_at(delta, rule)).probability

    def selected_pairs(self) -> Array:
        """(selected, 2) marker indices, at the fit's own δ."""
        table = self.table()
        rows = np.sort(table.best)
        return table.pairs[rows[table.selected[rows]]]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the whole result, with its subset of the cells, for `edgewise.load` to read."""
        from edgewise.results.storage import write_network

        with Path(path).open("wb") as file:
            write_network(self, file)

    def __repr__(self) -> str:
        return (
            f"<Network {self.model}: {len(self.markers)} markers, "
            f"{len(self.selected_pairs())} edges selected>"
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OwnNetwork(Network):
    """One population's, as `Network.within` gives it."""

    whole: Network
    name: str


def difference_of(network: Network) -> Difference:
    if not isinstance(network.estimate, Difference):
        raise InputError("This fit is not a comparison. Compare two conditions first.")
    return network.estimate


def is_wide(network: Network) -> bool:
    return len(network.markers) > EVERY_PAIR_UP_TO


def _at(delta: float | None, rule: str | None) -> Thresholds:
    if delta is not None and not 0 <= delta < 1:
        raise InputError(f"delta must be at least 0 and below 1, not {delta}.")
    return Thresholds(delta=delta, rule=rule)
