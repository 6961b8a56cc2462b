"""Learns the populations on the random subset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.reading.table import number_repeats
from edgewise.stats.clustering.groups import find_groups
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.populations.cell_types import ALL_CELLS, CellType, CellTypes, Rule
from edgewise.study.plan.populations.markers import Columns, scaled
from edgewise.study.plan.populations.naming import Profiles

# On logarithmic scales, finer detail is the spike at zero and the steps between small counts.
LEAST_DETAIL = {"asinh": 0.35, "log": 0.35, "logicle": 0.15}


class Finder:
    """Holds the subset's cells, and their subgroups as rules are learned."""

    def __init__(self, plan: Plan, markers: Columns) -> None:
        self.plan, self._keys = plan, [column.key for column in markers]
        self._values = scaled(plan, markers)
        self._scale = plan.scales.unranked(markers).scale
        self._use_tubes([(g.origin, g.label("rows")) for g in plan.groups])
        self._rules: dict[str | None, Rule] = {}
        self._rows: dict[str | None, Array] = {}
        self._subgroup = np.full(len(self._values), -1, np.int16)
        self._count = 0

    def has_gap(self, columns: Columns) -> bool:
        return len(self._learn(columns, self._all_rows(4_000)).subgroups) > 1

    def lineages(self, types: Columns, states: Columns) -> list[CellType]:
        """Of all cells, by the state markers only where the type markers find nothing."""
        tubes = self._tube_of_group
        if types and any(group.label("rows") for group in self.plan.groups):
            # Rows that were sorted by type look like stacked samples.
            self._use_tubes([group.origin for group in self.plan.groups])
            found = self.lineages_by(types, [])
            if sum(each.lineage is not None for each in found) > 1:
                return found
            self._use_tubes(tubes.tolist())
        return self.lineages_by(types, states)

    def lineages_by(self, types: Columns, states: Columns) -> list[CellType]:
        self._rules, self._rows, self._count = {}, {}, 0
        rule = self._add_rule(None, self._all_rows(), types, states)
        profiles = self._profiles(rule, [(each,) for each in rule.subgroups])
        gathered = profiles.lineages(self._scale == "asinh", rule.groups.kinds)
        if len(gathered) == 1:
            return [CellType(ALL_CELLS, rule.subgroups)]
        members = [tuple(own) for _, own in gathered]
        marks = self._profiles(rule, members).signatures()
        keys = number_repeats(name or own for (name, _), own in zip(gathered, marks, strict=True))
        found = map(CellType, keys, members, marks, (name for name, _ in gathered))
        return sorted(found, key=lambda each: -np.isin(self._subgroup, each.subgroups).sum())

    def within_labels(self, types: Columns, states: Columns) -> list[CellType]:
        """The user's labels, each with any subgroups inside it."""
        self._rules, self._rows, self._count = {}, {}, 0
        codes, labels = pd.factorize(
            np.array([g.label("population") or "" for g in self.plan.groups])
        )
        of_cell = codes[self.plan.subset.group]
        rules = [
            self._add_rule(label, np.flatnonzero(of_cell == code), types, states)
            for code, label in enumerate(labels.tolist())
        ]
        everyone = replace(rules[0], columns=types or states)
        marks = self._profiles(everyone, [rule.subgroups for rule in rules]).signatures()
        return [
            CellType(label or "unlabelled", rule.subgroups, own)
            for label, rule, own in zip(labels.tolist(), rules, marks, strict=True)
        ]

    def split(self, parent: CellType) -> list[CellType]:
        """Into its subgroups or, if it has only one, in two. Too few cells stay whole."""
        label = next(
            at for at, rule in self._rules.items() if parent.subgroups[0] in rule.subgroups
        )
        rule, rows, subgroups = self._rules[label], self._rows[label], parent.subgroups
        if len(subgroups) == 1:
            cells = self._of(rule.columns, rows), self._tube[rows]
            groups = rule.groups.halved(*cells, rule.subgroups.index(subgroups[0]))
            if groups is rule.groups:
                return []
            subgroups += (self._count,)
            rule = Rule(rule.columns, groups, (*rule.subgroups, self._count))
            self._keep(label, rows, rule)
        marks = self._profiles(rule, [(each,) for each in subgroups]).signatures()
        prefix = "" if parent.key == ALL_CELLS else f"{parent.key} "
        ancestors = (*parent.ancestors, parent.key)
        return [
            CellType(prefix + own, (each,), f"{parent.markers} {own}".strip(), ancestors=ancestors)
            for each, own in zip(subgroups, marks, strict=True)
        ]

    def cell_types(self, populations: list[CellType]) -> CellTypes:
        labelled = None not in self._rules
        rules = {
            group: (self._rules[(group.label("population") or "") if labelled else None], tube)
            for group, tube in zip(self.plan.groups, self._tube_of_group.tolist(), strict=True)
        }
        return CellTypes(populations, rules, self._subgroup, labelled)

    def _add_rule(self, label: str | None, rows: Array, types: Columns, states: Columns) -> Rule:
        rule = self._learn(types or states, rows)
        if types and states and len(rule.subgroups) == 1:
            by_state = self._learn(states, rows)
            rule = by_state if len(by_state.subgroups) > 1 else rule
        self._keep(label, rows, rule)
        return rule

    def _learn(self, columns: Columns, rows: Array) -> Rule:
        detail, tubes = LEAST_DETAIL.get(self._scale, 0), int(self._tube_of_group.max()) + 1
        names = [column.name for column in columns]

        def recognise(pieces: Array) -> list[str | None]:
            spread = np.full(len(names), np.ptp(pieces, axis=0).max() / 8 + 1e-9)
            return Profiles(names, pieces, spread).suggestions(self._scale == "asinh")

        groups = find_groups(self._of(columns, rows), self._tube[rows], tubes, detail, recognise)
        return Rule(columns, groups, tuple(range(self._count, self._count + groups.count)))

    def _keep(self, label: str | None, rows: Array, rule: Rule) -> None:
        self._rules[label], self._rows[label] = rule, rows
        self._count = max(self._count, max(rule.subgroups) + 1)
        labels = rule.groups.labels(self._of(rule.columns, rows), self._tube[rows])
        self._subgroup[rows] = rule.numbered(labels)

    def _profiles(self, rule: Rule, members: list[tuple[int, ...]]) -> Profiles:
        rows = [np.flatnonzero(np.isin(self._subgroup, own)) for own in members]
        names = [column.name for column in rule.columns]
        found = Profiles.of(names, [self._of(rule.columns, _thinned(own)) for own in rows])
        if self._scale != "asinh":
            return found
        # An overcompensated group below zero would make the other dim groups look positive.
        return replace(found, medians=found.medians.clip(min=0))

    def _of(self, columns: Columns, rows: Array) -> Array:
        return self._values[:, [self._keys.index(column.key) for column in columns]][rows]

    def _all_rows(self, most: int | None = None) -> Array:
        rows = np.arange(len(self._values))
        return _thinned(rows, most) if most else rows

    def _use_tubes(self, names: list[object]) -> None:
        numbers = {name: at for at, name in enumerate(dict.fromkeys(names))}
        self._tube_of_group = np.array([numbers[name] for name in names])
        self._tube = self._tube_of_group[self.plan.subset.group]


def _thinned(rows: Array, most: int = 1_000) -> Array:
    """A label that the subset missed borrows its first cell."""
    return rows[:: len(rows) // most + 1] if len(rows) else np.zeros(1, int)
