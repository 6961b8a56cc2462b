"""The set-up's map of the cells, in bins that each hold several."""

import numpy as np
import pandas as pd
from pydantic import Field

from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.stats.clustering.embedding import embed, hexagons
from edgewise.study.plan.populations.markers import scaled
from edgewise.study.populations import FEWEST_FOR_MEDIANS, classed_markers, plan_populations
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study

FEWEST_CELLS = 100
MOST_ACROSS = 56


class MapBin(Schema):
    x: float
    y: float
    population: str | None = Field(description="The key of the commonest; null for the unassigned")
    samples: dict[int, int] = Field(description="Its cells, by their place in `samples`")
    levels: list[int] = Field(description="Each marker's mean, from 0 (dimmest bins) to 100")


class CellMap(Schema):
    bins: list[MapBin] = Field(description="Hexagons in the unit square, of five cells or more")
    width: float = Field(description="Of a hexagon, between its upright sides")
    cells: int = Field(description="In the random subset that was mapped")
    markers: list[str]
    samples: list[str]
    conditions: list[str | None] = Field(description="Of each sample")


def map_cells(study: Study, recipe: Recipe) -> CellMap:
    plan, found = plan_populations(study, recipe)
    cells, markers = len(found.subset), classed_markers(plan)
    if cells < FEWEST_CELLS:
        raise InputError(f"A map needs at least {FEWEST_CELLS} cells.")
    width = 1 / min(MOST_ACROSS, np.sqrt(cells / (2 * FEWEST_FOR_MEDIANS)))
    placing = found.columns if len(found.columns) > 1 else markers
    centres, bin_of = hexagons(embed(scaled(plan, placing)), width)
    full = np.flatnonzero(np.bincount(bin_of) >= FEWEST_FOR_MEDIANS)

    means = pd.DataFrame(scaled(plan, markers)).groupby(bin_of).mean().to_numpy()[full]
    low, high = np.quantile(means, [0.01, 0.99], axis=0)
    levels = np.rint(100 * ((means - low) / (high - low + 1e-9)).clip(0, 1)).astype(int)

    owner = np.full(len(found.owners) + 1, len(found.populations))
    for at, population in enumerate(found.populations):
        owner[list(population.subgroups)] = at
    votes = np.zeros((len(centres), len(found.populations) + 1), int)
    np.add.at(votes, (bin_of, owner[found.subset]), 1)
    keys = [*(population.key for population in found.populations), None]

    conditions = {group.origin: group.label("condition") for group in plan.groups}
    tube = pd.Index(list(conditions)).get_indexer(pd.Index([g.origin for g in plan.groups]))
    counts = np.zeros((len(centres), len(conditions)), int)
    np.add.at(counts, (bin_of, tube[plan.subset.group]), 1)
    return CellMap(
        bins=[
            MapBin(
                x=round(centres[at, 0], 4),
                y=round(centres[at, 1], 4),
                population=keys[votes[at].argmax()],
                samples={own: count for own, count in enumerate(counts[at].tolist()) if count},
                levels=own_levels.tolist(),
            )
            for at, own_levels in zip(full, levels, strict=True)
        ],
        width=width,
        cells=cells,
        markers=[column.name for column in markers],
        samples=list(conditions),
        conditions=list(conditions.values()),
    )
