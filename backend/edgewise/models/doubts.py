"""Puts what the preparation could not rule out into any model's probabilities."""

from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.core.phrases import counted, listing
from edgewise.results.estimate import Thresholds, WithInterval
from edgewise.results.kinds import (
    AnyEstimate,
    Difference,
    GraphPosterior,
    Inclusion,
    LinkPosterior,
    WithPosterior,
)
from edgewise.stats.overcorrection import made_by_correction
from edgewise.study.prepared import CellSummary, Prepared

NOTABLE = 0.05
MOSTLY_AT_FLOOR = 0.75


def with_doubts(estimate: AnyEstimate, prepared: Prepared, delta: float) -> AnyEstimate:
    """Lowers the probability of each doubted link, and names the causes on those that matter."""
    if not isinstance(prepared, CellSummary):
        return estimate
    shares = shares_of_doubt(prepared, estimate.pairs)
    if isinstance(estimate, Difference):
        shares = _shares_by_part(estimate, prepared)
    elif prepared.noise and prepared.noise.counting and prepared.recipe.doubt is not False:
        made = made_by_correction(prepared.correlation(), prepared.cells.centred)
        shares["the noise correction"] = np.where(made < NOTABLE, 0, made)[*estimate.pairs.T]
    judged = estimate.judge(Thresholds(delta=delta))
    causes = {cause: share >= NOTABLE for cause, share in shares.items()}
    marks = {
        cause: rows & judged.shown
        for cause, rows in (causes | _thin_evidence(estimate, prepared)).items()
    }
    if any(rows.any() for rows in marks.values()):
        names, table = np.array(list(marks)), np.array(list(marks.values()))
        estimate = replace(estimate, doubt=np.array(["; ".join(names[own]) for own in table.T]))
    if not (found := [cause for cause in shares if shares[cause].any()]):
        return estimate
    notes = [
        _note(cause, estimate.pairs[marks[cause]], prepared, lowered=judged.sure is not None)
        for cause in found
        if marks[cause].any()
    ]
    estimate = replace(estimate, notes=(*estimate.notes, *notes))
    if judged.sure is None:
        return estimate
    method = (
        f"{estimate.method} Each link's probability was multiplied by the probability that "
        f"{' or '.join(found)} had not made it."
    )
    kept = np.prod([1 - share for share in shares.values()], axis=0)
    return _lowered(replace(estimate, method=method), kept)


def shares_of_doubt(
    prepared: CellSummary, pairs: Array, own: str | None = None
) -> dict[str, Array]:
    """By cause, (pairs,) the probability that it made the link in these cells, or a population."""
    populations = {sample.population for sample in prepared.samples}
    own = populations.pop() if len(populations) == 1 else own
    # A population that was not judged apart takes the doubts of all the cells.
    own = own if any(doubt.population == own for doubt in prepared.doubts) else None
    index = {name: at for at, name in enumerate(prepared.markers)}
    shares: dict[str, Array] = {}
    for doubt in prepared.doubts:
        if doubt.population == own and all(name in index for name in doubt.markers):
            square = shares.setdefault(doubt.cause, np.zeros((len(index), len(index))))
            ends = [index[name] for name in doubt.markers]
            square[ends, ends[::-1]] = doubt.probability
    return {cause: square[pairs[:, 0], pairs[:, 1]] for cause, square in shares.items()}


def _shares_by_part(estimate: Difference, prepared: CellSummary) -> dict[str, Array]:
    """A leak's link changes with its source's level, so a change is as doubtful as the link."""
    shares: dict[str, Array] = {}
    for number, part in enumerate(estimate.parts):
        rows = estimate.part == number
        for cause, own in shares_of_doubt(prepared, estimate.pairs[rows], part.population).items():
            shares.setdefault(cause, np.zeros(len(rows)))[rows] = own
    return shares


def _thin_evidence(estimate: AnyEstimate, prepared: CellSummary) -> dict[str, Array]:
    """The probability allows for these already, but a reader should know of them."""
    marks = {}
    if prepared.robust and len(prepared.floor_shares) == len(prepared.markers):
        floors = np.array(prepared.floor_shares)[estimate.pairs]
        marks["mostly zeros"] = floors.max(axis=1) > MOSTLY_AT_FLOOR
    if isinstance(estimate, LinkPosterior) and (donors := estimate.donors) and donors.count > 2:
        marks[f"one {donors.unit}"] = donors.seen == 1
    return marks


def _note(cause: str, pairs: Array, prepared: CellSummary, *, lowered: bool) -> Note:
    names = dict.fromkeys("–".join(prepared.markers[at] for at in sorted(pair)) for pair in pairs)
    return Note(
        level="info" if lowered else "warning",
        text=f"{cause.capitalize()} could have made {counted(len(names), 'link')}"
        f"{', which the probabilities allow for' if lowered else ''}: {listing(names, 6)}.",
    )


def _lowered(estimate: AnyEstimate, kept: Array) -> AnyEstimate:
    """The mixture of the posterior, with (pairs,) weight `kept`, and no link at all."""
    # A difference stays that of its two sides.
    if isinstance(estimate, WithInterval) and not isinstance(estimate, Difference):
        doubted, gone = kept < 1 - NOTABLE, kept < NOTABLE
        lower, upper = np.where(gone, 0, [estimate.lower, estimate.upper])
        estimate = replace(
            estimate,
            strength=estimate.strength * kept + 0,
            lower=np.where(doubted, lower.clip(max=0), lower),
            upper=np.where(doubted, upper.clip(min=0), upper),
        )
    if isinstance(estimate, Difference):
        sides = estimate.sides
        sides = replace(
            sides, probability=sides.probability * kept, inclusion=sides.inclusion * kept
        )
        estimate = replace(estimate, sides=sides)
    if isinstance(estimate, WithPosterior):
        posterior = estimate.posterior
        present = np.random.default_rng(0).random((*posterior.draws.shape[:2], 1)) < kept
        draws, inclusion = np.where(present, posterior.draws, 0), posterior.inclusion * kept
        return replace(estimate, posterior=replace(posterior, draws=draws, inclusion=inclusion))
    if isinstance(estimate, Inclusion):
        return replace(
            estimate, probability=estimate.probability * kept, score=estimate.score * kept
        )
    if isinstance(estimate, GraphPosterior):
        link = estimate.link_probability * kept
        stands = (kept == 1) | (link > 0.5)
        return replace(
            estimate,
            probability=estimate.probability * kept,
            link_probability=link,
            linked=estimate.linked & stands,
            arrows=estimate.arrows & stands,
        )
    return estimate
