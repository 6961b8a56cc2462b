"""Everything that has been decided about an expression matrix, up to some stage."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.reading.table import Table, number_repeats
from edgewise.study.detect.layout import FoundLayout
from edgewise.study.plan.expression.matrix import Expression
from edgewise.study.recipe import Depth, Recipe, Scale
from edgewise.study.study import Study

NOTHING = Expression(np.empty((0, 0)), np.empty(0, object), pd.DataFrame(columns=["array", "file"]))


@dataclass(frozen=True)
class ExpressionPlan:
    study: Study
    recipe: Recipe
    layout: FoundLayout
    table: Table
    """The one that the others must match."""
    found: Expression = NOTHING
    matrix: Expression = NOTHING
    left_out: dict[Table, str] = field(default_factory=dict)
    scale: Scale = "none"
    scale_reason: str = ""
    depth: Depth | None = None
    replicates: int | None = None
    steps: tuple[str, ...] = ()

    def after(self, step: str, **changes: Any) -> "ExpressionPlan":
        return replace(self, steps=(*self.steps, step), **changes)

    def names(self, matrix: Expression) -> list[str]:
        table = self.study.reading.names or {}
        return [table.get(key) or table.get(key.split(".")[0], key) for key in matrix.identifiers]

    @property
    def markers(self) -> list[str]:
        return number_repeats(self.names(self.matrix))

    def among(self, matrix: Expression, names: list[str]) -> Array:
        """(genes,) whether each is one of these, by name or identifier, in any letter case."""
        wanted = {name.casefold() for name in names}
        spellings = zip(self.names(matrix), matrix.identifiers, strict=True)
        return np.array([bool({a.casefold(), b.casefold()} & wanted) for a, b in spellings], bool)

    @property
    def reference_names(self) -> list[str] | None:
        reference = self.study.reference
        if reference is None:
            return None
        return [reference.aliases.get(name, name) for name in reference.names]

    def batches(self) -> tuple[Array, list[str]]:
        """Each array's batch, and the batches' names. Conditions are what genes co-vary over."""
        keys = self.matrix.arrays.filter([] if self.recipe.pool else ["file", "batch"])
        keys = keys.loc[:, keys.nunique() > 1]
        names = [" ".join(row) for row in keys.to_numpy()]
        index, distinct = pd.factorize(np.array(names, object))
        return index, [name or "All samples" for name in distinct]

    def centred(self) -> Array:
        values, (index, names) = self.matrix.values, self.batches()
        means = np.array([values[index == batch].mean(axis=0) for batch in range(len(names))])
        return values - means[index]
