"""The populations of a study, and the rules that assign its cells to them."""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.clustering.groups import Groups
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.plan.group import Group

ALL_CELLS = "All cells"
UNASSIGNED = "Unassigned"


@dataclass(frozen=True)
class Rule:
    """Sorts the cells of one of the user's labels, or all cells, into subgroups."""

    columns: list[StudyColumn]
    groups: Groups
    subgroups: tuple[int, ...]
    """The study-wide number of each of its groups."""

    def numbered(self, labels: Array) -> Array:
        """An event that fits no group keeps its -1."""
        return np.array([*self.subgroups, -1], np.int16)[labels]


@dataclass(frozen=True)
class CellType:
    key: str
    """Its name as found, under which the recipe keeps its edits."""
    subgroups: tuple[int, ...]
    """Each is centred apart."""
    markers: str = ""
    lineage: str | None = None
    ancestors: tuple[str, ...] = ()
    """The keys of the populations that the user split to give it, largest first."""
    name: str = ""
    """Populations of one name are merged."""
    left_out: bool = False


@dataclass(frozen=True)
class CellTypes:
    populations: list[CellType]
    rules: dict[Group, tuple[Rule, int]]
    """With the group's tube, which has its own shift of level."""
    subset: Array
    """(cells,) the subgroup of each cell of the plan's subset, or -1."""
    labelled: bool
    """The populations are the user's own labels."""

    @property
    def columns(self) -> list[StudyColumn]:
        """Those that told any subgroups apart."""
        used = (rule for rule, _ in self.rules.values() if len(rule.subgroups) > 1)
        return list({column.key: column for rule in used for column in rule.columns}.values())

    @property
    def names(self) -> list[str]:
        """Of the populations that are kept, once each."""
        return list(dict.fromkeys(each.name for each in self.populations if not each.left_out))

    @property
    def owners(self) -> dict[int, CellType]:
        return {subgroup: each for each in self.populations for subgroup in each.subgroups}
