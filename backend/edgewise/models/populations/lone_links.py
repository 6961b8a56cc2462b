"""Brings one population's strong links into a network that has no posterior to share out.

A union of the populations' networks would multiply their false edges, so a link must be clearly
stronger in its population than in all together.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import comb
from typing import Any

import numpy as np
from scipy.special import ndtri

from edgewise.core.arrays import Array
from edgewise.models.populations.posteriors import STRONG, STRONGER
from edgewise.results.estimate import Thresholds
from edgewise.results.kinds import AnyEstimate, DirectedGraph, Inclusion, PenaltyPath
from edgewise.results.populations import PopulationFit
from edgewise.stats.selection import discounted
from edgewise.study.prepared import Prepared

FALSE_ALARMS = 0.05
"""The chance of one, among all pairs and populations."""
PAIR_FIGURES = (
    *("pairs", "strength", "score", "lower", "upper", "probability", "error"),
    *("coefficient", "residual_variance", "confidence", "direction_confidence"),
)


def with_lone_links(
    pooled: AnyEstimate, populations: Sequence[PopulationFit], prepared: Prepared
) -> AnyEstimate:
    count, markers = len(populations), len(prepared.markers)
    least_z = -ndtri(FALSE_ALARMS / (2 * count * comb(markers, 2)))
    whole = replace(pooled, strength_in=np.full(len(pooled.pairs), ""))
    for each in populations:
        own = _allowing_for_the_choice(each.estimate, count)
        together, so_far = (_sizes_at(other, own.pairs, markers) for other in (pooled, whole))
        size = np.abs(own.strength)
        freedom = sum(s.degrees_of_freedom for s in prepared.samples if s.population == each.name)
        z = (np.arctanh(size) - np.arctanh(together)) * np.sqrt(max(0, freedom - markers))
        least = np.maximum(STRONGER * together, so_far).clip(min=STRONG)
        rows = np.flatnonzero(own.judge(Thresholds()).shown & (size > least) & (z > least_z))
        if len(rows):
            whole = _with_rows(whole, own, rows, each.name, markers)
    method = (
        f"The same model was fitted to each of {count} populations alone. A link stronger than "
        f"{STRONG} in one of them took that one's figures, and was added if it was new, where it "
        "was half as strong again as in all together and the difference passed Fisher's z test at "
        f"{FALSE_ALARMS} with Bonferroni's correction for all pairs and populations."
    )
    if isinstance(pooled, Inclusion):
        method += f" Its odds were divided by {count}."
    return replace(whole, method=f"{pooled.method} {method}")


def _allowing_for_the_choice(own: AnyEstimate, count: int) -> AnyEstimate:
    if not isinstance(own, Inclusion):
        return own
    probability = discounted(own.probability, count)
    return replace(own, probability=probability, score=own.score + probability - own.probability)


def _places(estimate: AnyEstimate, pairs: Array, markers: int) -> Array:
    """The estimate's row for each of these pairs, either way round, or -1."""
    code = np.array([markers, 1], np.int64)
    row_of = {pair: row for row, pair in enumerate((np.sort(estimate.pairs) @ code).tolist())}
    return np.array([row_of.get(pair, -1) for pair in (np.sort(pairs) @ code).tolist()], int)


def _sizes_at(estimate: AnyEstimate, pairs: Array, markers: int) -> Array:
    return np.abs(np.append(estimate.strength, 0))[_places(estimate, pairs, markers)]


def _with_rows(
    whole: AnyEstimate, own: AnyEstimate, rows: Array, name: str, markers: int
) -> AnyEstimate:
    """These rows of a population's estimate replace the same pairs' rows, or follow the last."""
    places, length = _places(whole, own.pairs[rows], markers), len(whole.pairs)
    taken = np.append(np.arange(length), length + np.flatnonzero(places < 0))
    taken[places[places >= 0]] = length + np.flatnonzero(places >= 0)

    def merged(old: Any, new: Array) -> Array:
        return np.concatenate([old, new])[taken]

    figures: dict[str, Any] = {
        figure: merged(old, getattr(own, figure)[rows])
        for figure in PAIR_FIGURES
        if (old := getattr(whole, figure, None)) is not None
    }
    figures["strength_in"] = merged(whole.strength_in, np.full(len(rows), name))
    if whole.doubt is not None or own.doubt is not None:
        old, new = (np.full(len(e.pairs), "") if e.doubt is None else e.doubt for e in (whole, own))
        figures["doubt"] = merged(old, new[rows])
    if isinstance(whole, PenaltyPath) and isinstance(own, PenaltyPath):
        # Past either's chosen penalty, the link stays as the population's own network has it.
        steps = np.abs(own.penalties - whole.penalties[:, None]).argmin(axis=1).clip(max=own.chosen)
        steps[whole.chosen :] = own.chosen
        figures["strengths"] = merged(whole.strengths.T, own.strengths[:, rows][steps].T).T
    if isinstance(whole, DirectedGraph):
        # Arrows from different graphs need not fit together.
        figures["compelled"] = merged(whole.compelled, np.zeros(len(rows), bool))
    return replace(whole, **figures)
