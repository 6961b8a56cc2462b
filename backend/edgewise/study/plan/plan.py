"""Everything that has been decided about a study of cells, up to some stage."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from edgewise.core.phrases import listing
from edgewise.reading.table import Table
from edgewise.study.plan.compensation import Compensation
from edgewise.study.plan.gated import Gated
from edgewise.study.plan.group import Group
from edgewise.study.plan.grouping import Grouping
from edgewise.study.plan.panel import Panel
from edgewise.study.plan.populations.cell_types import CellTypes
from edgewise.study.plan.scales import Scales
from edgewise.study.plan.subset import NO_SUBSET, Subset
from edgewise.study.prepared import ScaledNoise
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study


@dataclass(frozen=True)
class Plan:
    study: Study
    recipe: Recipe
    tables: list[Table]
    left_out: dict[Table, str]
    """The other tables, and why."""
    panel: Panel
    compensation: Compensation
    grouping: Grouping
    scales: Scales
    groups: list[Group] = field(default_factory=list)
    """The kept cells."""
    repeated: int = 0
    """Cells that were left out as they are in another file too."""
    gated: list[Gated] = field(default_factory=list)
    """Every sample on its way through the cleaning and the drawn gates; empty with no gate."""
    subset: Subset = NO_SUBSET
    """It indexes `groups`, so stages that change them come before it is drawn."""
    incomplete: dict[Group, float] = field(default_factory=dict)
    """The share of cells with a missing value; empty if the subset has none."""
    noise: ScaledNoise | None = None
    floor_shares: dict[str, float] = field(default_factory=dict)
    cell_types: CellTypes | None = None
    """None where populations were not looked for."""

    @cached_property
    def fewest_cells(self) -> int:
        """In one sample, for anything to be left after centring and adjusting."""
        return len(self.panel.covariates) + 2

    @property
    def files(self) -> str:
        return listing((table.file for table in self.tables), 2)

    def kept(self) -> dict[Group, int]:
        """Exact, except that cells with missing values are estimated in a large study."""
        return {g: round(g.count * (1 - self.incomplete.get(g, 0))) for g in self.groups}

    def chosen(self) -> dict[Group, int]:
        """Those kept, less the populations that are left out, as the subset estimates them."""
        if (found := self.cell_types) is None:
            return self.kept()
        out = np.isin(found.subset, [at for at, owner in found.owners.items() if owner.left_out])
        lost, drawn = (np.bincount(self.subset.group, own, len(self.groups)) for own in (out, None))
        shares = (1 - lost / drawn.clip(min=1)).tolist()
        return {g: round(n * own) for (g, n), own in zip(self.kept().items(), shares, strict=True)}
