"""Which links spillover or background could have made, in each population and in all together."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.leaks import (
    Scores,
    background_products,
    chances,
    explained,
    find_leaks,
    links_of,
    untied,
    without_leaks,
)
from edgewise.study.plan.background import background_events, only_unstained
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.unknown_spillover import spill_bounds
from edgewise.study.prepared import Doubt
from edgewise.study.study import random_rows

JUDGED_CELLS = 6_000
FEWEST_IN_GROUP = 10
LEAST_PROBABILITY = 0.01
# Background differs somewhat from one tube to the next.
BACKGROUND_MARGIN = 1.25


def find_doubts(plan: Plan) -> tuple[Doubt, ...]:
    if not plan.recipe.corrects(plan.recipe.doubt):
        return ()
    names = [column.name for column in plan.panel.markers]
    if only_unstained(plan):
        return tuple(_listed(names, None, "background", np.ones((len(names), len(names)))))
    bounds, background = spill_bounds(plan), background_events(plan)
    if not bounds.any() and background is None:
        return ()
    values, (group, populations) = plan.subset.of(plan.panel.measured), _groups(plan)
    usable = np.flatnonzero(np.isfinite(values).all(axis=1) & (group >= 0))
    usable = usable[np.argsort(group[usable], kind="stable")]

    def rows_of(population: str | None) -> Array:
        rows = usable if population is None else usable[populations[usable] == population]
        rows = rows[random_rows(len(rows), JUDGED_CELLS)]
        own = rows[np.bincount(group[rows])[group[rows]] >= FEWEST_IN_GROUP]
        return own if len(own) > len(rows) / 2 else rows[:0]

    width = values.shape[1]
    if len(rows := rows_of(None)) < 2 * width:
        return ()
    # The instrument is the same for every population, so all of them tell of its leaks.
    leaks = find_leaks(untied(values[rows].T), bounds, Scores(group[rows])) if bounds.any() else []
    chance = chances(leaks, expected=plan.scales.mass)
    leaks = [leak for leak, own in zip(leaks, chance, strict=True) if own > LEAST_PROBABILITY]
    if not plan.scales.mass:
        leaks = [replace(leak, fraction=1) for leak in leaks]
    chance = chance[chance > LEAST_PROBABILITY]

    doubts: list[Doubt] = []
    named = list(dict.fromkeys(populations[usable].tolist()))
    for population in dict.fromkeys([None, *named] if len(named) > 1 else [None]):
        if len(rows := rows_of(population)) < 2 * width:
            continue
        own, scores_of = untied(values[rows].T), Scores(group[rows])
        covariance = partial(_covariance, scores_of)
        products, listed = covariance(own), partial(_listed, names, population)
        links, share = links_of(products), np.zeros_like(products)
        # A link is as doubtful as the least likely of the leaks that it takes to explain it.
        for least in np.unique(chance.round(1)):
            likely = chance.round(1) >= least
            chosen = [leak for leak, taken in zip(leaks, likely, strict=True) if taken]
            after = links_of(covariance(without_leaks(own, chosen)))
            share = np.maximum(share, chance[likely].min() * explained(links, after))
        doubts += listed("spillover", share)
        if background is not None:
            made = background_products(own, background.T, len(names), scores_of)
            made = BACKGROUND_MARGIN * np.pad(made, (0, width - len(made)))
            rest = products - np.minimum(made, products.clip(min=0)).clip(min=0)
            sizes, directions = np.linalg.eigh(rest)
            after = links_of(directions * sizes.clip(min=0.02) @ directions.T)
            doubts += listed("background", explained(links, after))
    return tuple(doubts)


def _groups(plan: Plan) -> tuple[Array, Array]:
    """Each cell's group of those centred together, or -1 if it is unused, and its population."""
    tube = plan.subset.group
    if (found := plan.cell_types) is None:
        return tube, np.array([group.label("population") for group in plan.groups], object)[tube]
    names = np.full(max(found.owners) + 2, None)
    for subgroup, owner in found.owners.items():
        names[subgroup] = None if owner.left_out else owner.name
    own = names[found.subset]
    group = np.where(own.astype(bool), found.subset.astype(int) * len(plan.groups) + tube, -1)
    return group, own


def _covariance(scores_of: Scores, values: Array) -> Array:
    scores = scores_of(values)
    return scores @ scores.T / scores.shape[1]


def _listed(names: list[str], population: str | None, cause: str, share: Array) -> Iterator[Doubt]:
    for a, b in np.argwhere(np.triu(share[: len(names), : len(names)], 1) > LEAST_PROBABILITY):
        yield Doubt(cause, (names[a], names[b]), float(share[a, b]), population)
