"""What changed, and in which population, with donors as the replicates."""

from collections.abc import Sequence

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.core.progress import Progress
from edgewise.models.compare.changes import (
    Answer,
    answer,
    kinds_of_change,
    link_sizes,
    strengths_of,
    tail_inflation,
)
from edgewise.models.compare.contrast import Contrast, build_contrast
from edgewise.models.compare.options import CompareOptions
from edgewise.models.compare.populations import strata_of
from edgewise.models.compare.questions import questions_of
from edgewise.models.compare.shifts import frequency_shifts, level_shifts
from edgewise.models.compare.wording import (
    describe_design,
    describe_method,
    describe_shifts,
    limits_of,
)
from edgewise.models.model import Model
from edgewise.results.changes import Compared, Part, Sides
from edgewise.results.kinds import Difference
from edgewise.stats.mcmc.diagnostics import Convergence
from edgewise.stats.mixed.mixtures import (
    POINTS,
    beyond,
    quantiles,
    shrink_changes,
    sizes_of,
    with_zeros,
)
from edgewise.stats.pairs import all_pairs
from edgewise.stats.posterior import DEFAULT_DELTA, INTERVAL, ONLY_RULE, Posterior, kept_draws
from edgewise.study.prepared import ExpressionMatrix, Prepared, Sample


def contrasts_of(samples: Sequence[Sample], options: CompareOptions) -> list[Contrast]:
    return [build_contrast(samples, question) for question in questions_of(samples, options)]


def design_notes(contrasts: Sequence[Contrast]) -> list[Note]:
    """The design's sentence, then its limits."""
    limits = {note.text: note for contrast in contrasts for note in limits_of(contrast)}
    return [Note(text=describe_design(contrasts)), *limits.values()]


def fit(prepared: Prepared, options: CompareOptions, progress: Progress) -> Difference:
    if isinstance(prepared, ExpressionMatrix):
        raise InputError("A comparison needs cells in samples, and this is an expression matrix.")
    contrasts = contrasts_of(prepared.samples, options)
    strata, left_out = strata_of(contrasts, prepared.markers)
    pairs = all_pairs(len(prepared.markers))
    answers, parts = [], []
    for done, stratum in enumerate(strata):
        progress("Comparing", done / len(strata))
        values, variance = strengths_of(stratum, pairs)
        inflation = tail_inflation(prepared, stratum, pairs)
        answers.append(answer(stratum.contrast, values, variance, inflation))
        rows = tuple((row.replicate, row.level, row.group) for row in stratum.contrast.rows)
        parts.append(
            Part(stratum.comparison, stratum.population, rows, values.astype(np.float32), variance)
        )
    sides = _sides(answers)
    before, after = sides.strength
    lower, upper = np.vstack(
        [each.as_change(quantiles(each.shift.points(), INTERVAL), np.tanh) for each in answers]
    ).T.astype(np.float64)
    levels, frequencies = level_shifts(strata, prepared.markers), frequency_shifts(contrasts)
    populations = list(dict.fromkeys(part.population for part in parts))
    sigma = float(np.median([each.effects.typical_sigma for each in answers]))
    method = describe_method(contrasts, populations, sigma, options.delta)
    notes = design_notes(contrasts)
    return Difference(
        pairs=np.tile(pairs, (len(parts), 1)),
        strength=after - before,
        lower=lower,
        upper=upper,
        posterior=_posterior(answers, len(pairs), options.seed),
        false_discovery_rate=options.false_discovery_rate,
        method=f"{method} {describe_shifts(levels, frequencies, options.false_discovery_rate)}",
        convergence=Convergence(settled=True),
        factor=contrasts[0].question.by,
        design=notes[0].text,
        comparisons=tuple(
            Compared(
                each.question.levels,
                each.replicates,
                each.unit,
                each.question.groups,
                each.question.by,
            )
            for each in contrasts
        ),
        parts=tuple(parts),
        samples=tuple(dict.fromkeys(s.name for each in strata for s in each.contrast.samples)),
        sides=sides,
        change=kinds_of_change(before, after),
        difference_z=np.concatenate([each.shift.mean for each in answers]),
        levels=levels,
        frequencies=frequencies,
        notes=(*notes, *left_out),
    )


def _posterior(answers: list[Answer], pairs: int, seed: int) -> Posterior:
    """Of every change, under priors that the populations learn together."""
    random, kept = np.random.default_rng(seed), kept_draws(1, pairs * len(answers))
    inclusions, sizes, draws = [], [], []
    shrunk = shrink_changes([each.shift for each in answers])
    for each, (inclusion, given) in zip(answers, shrunk, strict=True):
        changes = each.as_change(given.points(), np.tanh)
        spread = with_zeros(changes, inclusion)[:, (2 * np.arange(kept) + 1) * POINTS // (2 * kept)]
        inclusions.append(inclusion)
        sizes.append(sizes_of(changes))
        draws.append(random.permuted(spread, axis=1))
    return Posterior(
        np.vstack(draws).T[None], np.concatenate(inclusions), {ONLY_RULE: np.vstack(sizes)}
    )


def _sides(answers: list[Answer]) -> Sides:
    def interval(found: Answer) -> list[Array]:
        return [found.as_side(quantiles(side.points(), INTERVAL), np.tanh) for side in found.sides]

    networks = [[link_sizes(side) for side in each.sides] for each in answers]
    inclusion, sizes = (
        np.concatenate([[side[at] for side in own] for own in networks], axis=1) for at in (0, 1)
    )
    return Sides(
        strength=np.hstack([each.side_means(np.tanh) for each in answers]),
        probability=np.array(
            [beyond(*side, [DEFAULT_DELTA])[0] for side in zip(inclusion, sizes, strict=True)]
        ),
        interval=np.concatenate([interval(each) for each in answers], axis=1),
        inclusion=inclusion,
        sizes=sizes,
    )


MODEL = Model(
    name="compare",
    title="Compare conditions",
    question="What changes between conditions?",
    sentence="Which links, levels and frequencies change in each population, judged across donors.",
    options=CompareOptions,
    fit=fit,
    result=Difference,
    max_markers=100,
    suits=(),
    citations=(
        "Stephens M (2017). False discovery rates: a new deal. Biostatistics 18(2):275-294.",
    ),
    version=2,
)
