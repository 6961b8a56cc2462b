"""The gates of one sample, and what they did to its events."""

from dataclasses import dataclass, replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.study.plan.group import Group
from edgewise.study.polygons import Polygon


@dataclass(frozen=True)
class Ceilings:
    """Sets aside the events that reach the top of any of these columns, before compensation."""

    tops: dict[str, float]
    """The column that saturates most comes first."""
    name: str = "saturated"


Gate = Polygon | Ceilings


@dataclass(frozen=True)
class Gated:
    group: Group
    """Before the gates."""
    gates: list[Gate]
    passed: Array
    """(events,) how many gates each event passes before one stops it. Empty with no gate."""
    reaching: list[int]
    """The number of events that reach each gate, and then that pass the last."""

    def before(self, place: int) -> Group:
        """The events that reach the gate at this place; past the last, those that are kept."""
        if self.reaching[place] == self.group.count:
            return self.group
        rows = self.group.at(np.flatnonzero(self.passed >= place).astype(np.int32))
        return replace(self.group, rows=np.asarray(rows))

    def lost_to(self, name: str) -> int:
        lost = -np.diff(self.reaching)
        return int(sum(n for gate, n in zip(self.gates, lost, strict=True) if gate.name == name))
