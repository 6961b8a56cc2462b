"""Which links spillover or background could have made, in each population and in all together."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.leaks import (
    Leak,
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

JUDGED_CELLS = 5_000
FEWEST_IN_GROUP = 10
LEAST_PROBABILITY = 0.01
FEW_IONS = 10
# An error in a leak's fraction so large that its tilt tells next to nothing.
UNTOLD = 0.7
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
    everywhere: list[tuple[Leak, float]] = []
    doubts: list[Doubt] = []
    named = list(dict.fromkeys(populations[usable].tolist()))
    for population in dict.fromkeys([None, *named] if len(named) > 1 else [None]):
        if len(rows := rows_of(population)) < 2 * width:
            continue
        own, scores_of = untied(values[rows].T), Scores(group[rows])
        covariance = partial(_covariance, scores_of)
        products, listed = covariance(own), partial(_listed, names, population)
        found = _likely_leaks(own, bounds, scores_of, mass=plan.scales.mass)
        # The instrument is the same for every population, but a leak shows most where its source
        # is bright, and a rare population needs the others' evidence.
        leaks = {frozenset((leak.source, leak.target)): (leak, p) for leak, p in everywhere + found}
        everywhere = found if population is None else everywhere
        links, share = links_of(products), np.zeros_like(products)
        # A link is as doubtful as the least likely of the leaks that it takes to explain it.
        for least in {round(chance, 1) for _, chance in leaks.values()}:
            chosen = {leak: chance for leak, chance in leaks.values() if round(chance, 1) >= least}
            after = links_of(covariance(without_leaks(own, list(chosen))))
            share = np.maximum(share, min(chosen.values()) * explained(links, after))
        doubts += listed("spillover", share)
        if background is not None:
            made = background_products(own, background.T, len(names), scores_of)
            made = BACKGROUND_MARGIN * np.pad(made, (0, width - len(made)))
            rest = products - np.minimum(made, products.clip(min=0)).clip(min=0)
            sizes, directions = np.linalg.eigh(rest)
            after = links_of(directions * sizes.clip(min=0.02) @ directions.T)
            doubts += listed("background", explained(links, after))
    return tuple(doubts)


def _likely_leaks(
    values: Array, bounds: Array, scores_of: Scores, *, mass: bool
) -> list[tuple[Leak, float]]:
    leaks = find_leaks(values, bounds, scores_of) if bounds.any() else []
    if mass:
        leaks = [_blurred_by_counting(leak, values) for leak in leaks]
    # Dyes leak both ways, and counting hides tilt, so a partial one may stand for the whole link.
    return [
        (replace(leak, fraction=1) if not mass or leak.error >= UNTOLD else leak, float(chance))
        for leak, chance in zip(leaks, chances(leaks, expected=mass), strict=True)
        if chance > LEAST_PROBABILITY
    ]


def _blurred_by_counting(leak: Leak, ions: Array) -> Leak:
    """A dim target's spread grows with the ions that leak into it, which cancels their tilt."""
    dim = np.median(ions[leak.target]) < FEW_IONS
    felt = leak.most * ions[leak.source].mean() > 0.5
    return replace(leak, error=max(leak.error, UNTOLD)) if dim and felt else leak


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
