"""Sorts a tube's cells into subgroups as they stream by, and sums each one apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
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
class Small:
    """A subgroup of a tube whose few cells wait for their like in other tubes."""

    kind: Hashable
    cells: Array
    shown: Array
    summary: Callable[[Moments, Array], Summary]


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

    def summaries(self, shown: Array, subgroups: Array) -> list[Summary | Small]:
        """One for each subgroup, with its cells among those `shown`."""
        summaries: list[Summary | Small] = []
        fewest = self._plan.fewest_cells + FEWEST_IN_SUBGROUP * (len(self._parts) > 1)
        for subgroup, part in sorted(self._parts.items()):
            if part.count < fewest:
                self.unused["too few"] += part.count
                continue
            own = shown[subgroups == subgroup]
            name, labels = self._named(subgroup)
            summary = partial(_summary, name, labels, subgroup, own)
            if self._plan.scales.robust and part.count < FEWEST_FOR_OWN_RULES:
                # Whatever may be compared must not share the rules that are learned.
                design = frozenset(labels.get("design", {}).items())
                kind = subgroup, design, *map(labels.get, ("population", "condition", "batch"))
                summaries.append(Small(kind, part.cells, own, summary))
            else:
                summaries.append(summary(*_outcome(part.finish(), own)))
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


def _summary(
    name: str, labels: dict[str, Any], subgroup: int, shown: Array, moments: Moments, centred: Array
) -> Summary:
    sample = Sample(name, **vars(moments), **labels)
    return Summary(sample, shown, centred, np.full(len(shown), subgroup, np.int16))


def with_small_ones(
    found: list[Summary | Small], start: Callable[[Array], Accumulator]
) -> list[Summary]:
    """Summarises the small subgroups that are alike together, and the other small ones alone."""
    kinds = defaultdict(list)
    for each in found:
        if isinstance(each, Small):
            kinds[each.kind].append(each)

    def alone(small: Small) -> tuple[Moments, Array]:
        accumulator = start(small.cells)
        accumulator.add(small.cells)
        return _outcome(accumulator, small.shown)

    def summarise(own: list[Small]) -> Iterator[Summary]:
        near = alike([small.cells for small in own])
        cells, shown = [own[at].cells for at in near], [own[at].shown for at in near]
        done = dict(zip(near, summarise_together(cells, shown, start), strict=True)) if near else {}
        return iter([small.summary(*(done.get(at) or alone(small))) for at, small in enumerate(own)])

    ready = dict(zip(kinds, map_on_threads(summarise, kinds.values()), strict=True))
    return [next(ready[each.kind]) if isinstance(each, Small) else each for each in found]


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
            replace(own[0].sample, **vars(combined([each.sample for each in own])), name=name),
            np.concatenate([each.values for each in own]),
            np.concatenate([each.centred for each in own]),
            np.concatenate([each.subgroup for each in own]),
        )
        for own, name in zip(
            parts, number_repeats(own[0].sample.name for own in parts), strict=True
        )
    ]


def joined(pieces: Sequence[Array]) -> Array:
    if len(pieces) == 1:
        return pieces[0]
    return np.concatenate([piece.T for piece in pieces], axis=1).T
