"""Which links spillover, its noise or background could have made, by population and in all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.leaks import (
    WEAKEST_LINK,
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
from edgewise.stats.spreading import made_by_spreading
from edgewise.study.plan.background import background_events, only_unstained
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.unknown_spillover import spill_bounds, unmixed_elsewhere
from edgewise.study.prepared import Doubt
from edgewise.study.study import random_rows
from edgewise.study.summarise import hidden_types

JUDGED_CELLS = 5_000
FEWEST_IN_GROUP = 10
LEAST_PROBABILITY = 0.01
FEW_IONS = 10
# An error in a leak's fraction so large that its tilt tells next to nothing.
UNTOLD = 0.7
# Background differs somewhat from one tube to the next.
BACKGROUND_MARGIN = 1.25
# Dyes leak in tangles, which can make any link of either sign at a channel that is caught in one.
BESIDE_A_LEAK = 0.4
SPREADING = "noise in a dark channel"


def find_doubts(plan: Plan) -> tuple[Doubt, ...]:
    if not plan.recipe.corrects(plan.recipe.doubt):
        return ()
    names = [column.name for column in plan.panel.markers]
    if only_unstained(plan):
        return tuple(_listed(names, None, "background", np.ones((len(names), len(names)))))
    if hidden_types.may_hide_types(plan):
        return tuple(_of_hidden_types(plan, names))
    bounds, background = spill_bounds(plan), background_events(plan)
    spillover = None if plan.scales.mass else plan.compensation.between(plan.panel.measured)
    dyes = spillover.channels if spillover else unmixed_elsewhere(plan)
    if not (bounds.any() or dyes) and background is None:
        return ()
    cells = dict(_cells_by_population(plan))
    matrix = spillover.matrix if spillover else None
    doubts = list(_of_spreading(plan, cells, dyes, matrix)) if dyes else []
    if bounds.any() or background is not None:
        doubts += _of_leaks(plan, cells, bounds, background)
    return tuple(doubts)


class Judged(NamedTuple):
    values: Array
    """(markers then covariates, cells) linear, from a random subset."""
    scores_of: Scores
    stands_for: int
    """How many cells of the plan's subset they stand for."""

    def covariance(self, values: Array) -> Array:
        scores = self.scores_of(values)
        return scores @ scores.T / scores.shape[1]


def _cells_by_population(plan: Plan) -> Iterator[tuple[str | None, Judged]]:
    """First None, for all the cells."""
    values, (group, populations) = plan.subset.of(plan.panel.measured), _groups(plan)
    usable = np.flatnonzero(np.isfinite(values).all(axis=1) & (group >= 0))
    usable = usable[np.argsort(group[usable], kind="stable")]
    named = list(dict.fromkeys(populations[usable].tolist()))
    for population in dict.fromkeys([None, *named] if len(named) > 1 else [None]):
        every = usable if population is None else usable[populations[usable] == population]
        drawn = every[random_rows(len(every), JUDGED_CELLS)]
        rows = drawn[np.bincount(group[drawn])[group[drawn]] >= FEWEST_IN_GROUP]
        if len(rows) > len(drawn) / 2 and len(rows) >= 2 * values.shape[1]:
            yield population, Judged(untied(values[rows].T), Scores(group[rows]), len(every))


def _of_hidden_types(plan: Plan, names: list[str]) -> Iterator[Doubt]:
    for population, own in _cells_by_population(plan):
        covariance, cells = own.covariance(own.values), own.values.shape[1]
        share = hidden_types.made_by_types(covariance, len(names), cells)
        yield from _listed(names, population, hidden_types.CAUSE, share)


def _of_spreading(
    plan: Plan, cells: dict[str | None, Judged], dyed: Sequence[str], matrix: Array | None
) -> Iterator[Doubt]:
    names = [column.name for column in plan.panel.markers]
    measured = [column.name for column in plan.panel.measured]
    dyes = [measured.index(name) for name in dyed]
    square, width = np.ix_(dyes, dyes), len(measured)
    apart = {name: own for name, own in cells.items() if name is not None} or cells
    total = sum(own.stands_for for own in apart.values())
    pooled, rest = np.zeros((2, width, width))
    for population, own in apart.items():
        links, share = links_of(own.covariance(own.values)), np.zeros((width, width))
        share[square] = made_by_spreading(own.values[dyes], matrix, links[square])
        yield from _listed(names, population, SPREADING, share * (np.abs(links) > WEAKEST_LINK))
        pooled += own.stands_for / total * links
        rest += own.stands_for / total * links * (share < 0.5)
    if None not in apart:
        yield from _listed(names, None, SPREADING, explained(pooled, rest))


def _of_leaks(
    plan: Plan, cells: dict[str | None, Judged], bounds: Array, background: Array | None
) -> Iterator[Doubt]:
    names, width = [column.name for column in plan.panel.markers], len(bounds)
    found = {
        population: _likely_leaks(own.values, bounds, own.scores_of, mass=plan.scales.mass)
        for population, own in cells.items()
    }
    # The instrument is the same for every population, but a leak shows most where its source is
    # bright, and a rare population needs the others' evidence.
    likely = (leak for own in found.values() for leak, chance in own if chance > 0.5)
    leaking = [end for leak in likely for end in (leak.source, leak.target)]
    for population, judged in cells.items():
        own, scores_of, covariance = judged.values, judged.scores_of, judged.covariance
        products, listed = covariance(own), partial(_listed, names, population)
        known = found.get(None, []) + found[population]
        leaks = {frozenset((leak.source, leak.target)): (leak, p) for leak, p in known}
        links, share = links_of(products), np.zeros_like(products)
        if not plan.scales.mass:
            share[leaking] = share[:, leaking] = BESIDE_A_LEAK
        # A link is as doubtful as the least likely of the leaks that it takes to explain it.
        for least in {round(chance, 1) for _, chance in leaks.values()}:
            chosen = {leak: chance for leak, chance in leaks.values() if round(chance, 1) >= least}
            after = links_of(covariance(without_leaks(own, list(chosen))))
            share = np.maximum(share, min(chosen.values()) * explained(links, after))
        yield from listed("spillover", share)
        if background is not None:
            made = background_products(own, background.T, len(names), scores_of)
            made = BACKGROUND_MARGIN * np.pad(made, (0, width - len(made)))
            rest = products - np.minimum(made, products.clip(min=0)).clip(min=0)
            sizes, directions = np.linalg.eigh(rest)
            after = links_of(directions * sizes.clip(min=0.02) @ directions.T)
            yield from listed("background", explained(links, after))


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


def _listed(names: list[str], population: str | None, cause: str, share: Array) -> Iterator[Doubt]:
    for a, b in np.argwhere(np.triu(share[: len(names), : len(names)], 1) > LEAST_PROBABILITY):
        yield Doubt(cause, (names[a], names[b]), float(share[a, b]), population)
