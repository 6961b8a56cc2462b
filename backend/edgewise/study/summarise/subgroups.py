"""Sorts a tube's cells into subgroups as they stream by, and sums each one apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any, Literal

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.threads import map_on_threads
from edgewise.reading.table import number_repeats
from edgewise.stats.scatter import BLOCK_CELLS, Accumulator, Moments, combined
from edgewise.stats.small_samples import FEWEST_FOR_OWN_RULES, alike, summarise_together
from edgewise.study.plan.group import Group, sample_labels
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.populations.cell_types import ALL_CELLS
from edgewise.study.prepared import Sample

# A subgroup with fewer cells in the random pilot waits for its first cells of the pass instead.
FEWEST_PILOT_CELLS = 500
MOST_WAITING_CELLS = 8_192
# Beyond those that centring and adjusting use up.
FEWEST_IN_SUBGROUP = 3

Unused = Literal["between", "left out", "too few"]


@dataclass(frozen=True)
class Summary:
    sample: Sample
    values: Array
    """Its part of the random subset: markers, then covariates."""
    centred: Array
    subgroup: Array


@dataclass(frozen=True)
class Share:
    """One subgroup of one tube."""

    name: str
    labels: dict[str, Any]
    subgroup: int
    shown: Array
    outcome: tuple[Moments, Array] | None
    """With the `shown` cells centred. None while its few cells wait for their like."""
    cells: Array | None = None

    @property
    def kind(self) -> Hashable:
        """Samples that may be compared must not learn their rules together."""
        design = frozenset(self.labels.get("design", {}).items())
        return self.subgroup, design, *map(self.labels.get, ("population", "condition", "batch"))


def subgroups_of(plan: Plan, group: Group, values: Array) -> Array:
    """(cells,) for a chunk that has been through the steps; -1 where an event fits none."""
    if plan.cell_types is None:
        return np.zeros(len(values), np.int16)
    rule, tube = plan.cell_types.rules[group]
    if len(rule.subgroups) == 1:
        return np.full(len(values), rule.subgroups[0], np.int16)
    keys = [column.key for column in plan.panel.measured]
    own = values[:, [keys.index(column.key) for column in rule.columns]]
    if plan.scales.scale == "rank":
        plan.scales.unranked(rule.columns).apply(own)
    return rule.numbered(rule.groups.assign(own, tube))


def by_subgroup(values: Array, subgroups: Array) -> Iterator[tuple[int, Array]]:
    counts = np.bincount(subgroups + 1)
    if np.count_nonzero(counts) > 1:
        values = values.T.take(np.argsort(subgroups, kind="stable"), axis=1).T
    for at, end in enumerate(counts.cumsum().tolist()):
        if counts[at]:
            yield at - 1, values[end - counts[at] : end]


class Part:
    """One subgroup of one tube. Its cells are gathered into blocks that are worth summing."""

    def __init__(self, start: Callable[[Array], Accumulator], pilot: Array | None = None) -> None:
        self._start, self._waiting, self._held = start, list[Array](), 0
        enough = pilot is not None and len(pilot) >= FEWEST_PILOT_CELLS
        self._accumulator = start(pilot) if pilot is not None and enough else None
        self.count = 0

    def add(self, cells: Array) -> None:
        self._waiting.append(cells)
        self._held += len(cells)
        self.count += len(cells)
        if self._held >= (BLOCK_CELLS if self._accumulator else MOST_WAITING_CELLS):
            self.finish()

    @property
    def cells(self) -> Array:
        """Those not yet summed."""
        return joined(self._waiting)

    def finish(self) -> Accumulator:
        if self._accumulator and not self._waiting:
            return self._accumulator
        cells = self.cells
        self._accumulator = self._accumulator or self._start(cells)
        self._accumulator.add(cells)
        self._waiting, self._held = [], 0
        return self._accumulator


class Tube:
    """The parts of one tube, or of all tubes when they are pooled."""

    def __init__(
        self,
        plan: Plan,
        groups: list[Group],
        start: Callable[[Array], Accumulator],
        pilot: Array,
        subgroups: Array,
    ) -> None:
        self._plan, self._groups = plan, groups
        self._owners = plan.cell_types.owners if plan.cell_types else {}
        self._parts = defaultdict[int, Part](partial(Part, start))
        for subgroup, cells in by_subgroup(pilot, subgroups):
            if not self._why_unused(subgroup):
                self._parts[subgroup] = Part(start, cells)
        self.unused = Counter[Unused]()

    def add(self, subgroup: int, cells: Array) -> None:
        if reason := self._why_unused(subgroup):
            self.unused[reason] += len(cells)
        else:
            self._parts[subgroup].add(cells)

    def summaries(self, shown: Array, subgroups: Array) -> list[Share]:
        """One for each subgroup, with its cells among those `shown`."""
        summaries: list[Share] = []
        fewest = self._plan.fewest_cells + FEWEST_IN_SUBGROUP * (len(self._parts) > 1)
        for subgroup, part in sorted(self._parts.items()):
            if part.count < fewest:
                self.unused["too few"] += part.count
                continue
            own = shown[subgroups == subgroup]
            small = self._plan.scales.robust and part.count < FEWEST_FOR_OWN_RULES
            # A copy, since a view would keep its whole chunk in memory.
            waiting = np.array(part.cells, order="F") if small else None
            rest = None if small else _outcome(part.finish(), own), waiting
            summaries.append(Share(*self._named(subgroup), subgroup, own, *rest))
        return summaries

    def _why_unused(self, subgroup: int) -> Unused | None:
        if subgroup < 0:
            return "between"
        return "left out" if self._owners and self._owners[subgroup].left_out else None

    def _named(self, subgroup: int) -> tuple[str, dict[str, Any]]:
        groups, labels = self._groups, sample_labels(self._groups)
        name = groups[0].name if len(groups) == 1 else ALL_CELLS
        population = self._owners[subgroup].name if self._owners else ALL_CELLS
        if population not in (ALL_CELLS, labels["population"]):
            tube = name if labels["population"] is None else labels.get("origin")
            name = population if len(groups) > 1 else f"{tube} {population}"
            labels["population"] = population
        return name, labels


def _outcome(accumulator: Accumulator, shown: Array) -> tuple[Moments, Array]:
    return accumulator.moments(), accumulator.centre(shown)


def finished(shares: list[Share], start: Callable[[Array], Accumulator]) -> list[Summary]:
    """Summarises the small shares that are alike together, and the other small ones alone."""
    kinds = defaultdict[Hashable, dict[int, Array]](dict)
    for at, share in enumerate(shares):
        if share.cells is not None:
            kinds[share.kind][at] = share.cells

    def summarise(cells: dict[int, Array]) -> dict[int, tuple[Moments, Array]]:
        done = {}
        if near := list(compress(cells, alike(list(cells.values())))):
            own, shown = [cells[at] for at in near], [shares[at].shown for at in near]
            done = dict(zip(near, summarise_together(own, shown, start), strict=True))
        for at in cells.keys() - done.keys():
            accumulator = start(cells[at])
            accumulator.add(cells[at])
            done[at] = _outcome(accumulator, shares[at].shown)
        return done

    ready = {at: own[at] for own in map_on_threads(summarise, kinds.values()) for at in own}
    summaries = []
    for at, share in enumerate(shares):
        moments, centred = share.outcome or ready[at]
        sample = Sample(share.name, **vars(moments), **share.labels)
        subgroup = np.full(len(centred), share.subgroup, np.int16)
        summaries.append(Summary(sample, share.shown, centred, subgroup))
    return summaries


def by_population(plan: Plan, summaries: list[Summary]) -> list[Summary]:
    """Joins the subgroups of each population in each tube, which keep their own centres."""
    if plan.cell_types is None:
        return summaries
    same = defaultdict(list)
    for summary in summaries:
        sample = summary.sample
        whole = plan.cell_types.labelled and sample.origin
        same[whole or sample.name, sample.population].append(summary)
    order = {name: at for at, name in enumerate(plan.cell_types.names)}
    tubes = {tube: at for at, tube in enumerate(dict.fromkeys(s.sample.origin for s in summaries))}
    parts = list(same.values())
    if not plan.cell_types.labelled:
        parts.sort(
            key=lambda own: (
                tubes[own[0].sample.origin],
                order.get(own[0].sample.population or "", 0),
            )
        )
    return [
        Summary(
            replace(own[0].sample, **_moments_of(own), name=name),
            np.concatenate([each.values for each in own]),
            np.concatenate([each.centred for each in own]),
            np.concatenate([each.subgroup for each in own]),
        )
        for own, name in zip(
            parts, number_repeats(own[0].sample.name for own in parts), strict=True
        )
    ]


def _moments_of(parts: list[Summary]) -> dict[str, Any]:
    return vars(combined([each.sample for each in parts])) if len(parts) > 1 else {}


def joined(pieces: Sequence[Array]) -> Array:
    if len(pieces) == 1:
        return pieces[0]
    return np.concatenate([piece.T for piece in pieces], axis=1).T
