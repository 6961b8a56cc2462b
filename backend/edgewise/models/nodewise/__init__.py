"""Spike-and-slab regression of each gene on the others, or on the regulators."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.core.progress import Progress
from edgewise.models.model import WHAT_IS_LINKED, Model, Options, SizedNetwork
from edgewise.models.nodewise.random_effect import RandomEffect, fit_random_effect
from edgewise.models.nodewise.regressions import Regressions, regress_all
from edgewise.models.nodewise.strengths import TAIL, strengths_given_link, upper_bound
from edgewise.models.nodewise.winsorising import describe_winsorising, winsorise
from edgewise.models.rankings import ranked_sequence
from edgewise.models.regulators import Regulators, regulator_mask
from edgewise.results.estimate import TIE_BREAK
from edgewise.results.kinds import Inclusion
from edgewise.stats.mcmc.diagnostics import Convergence
from edgewise.stats.pairs import EVERY_PAIR_UP_TO, all_pairs
from edgewise.study.prepared import CellSummary, ExpressionMatrix, Prepared

LISTED_PAIRS, LISTED_REGULATOR_PAIRS = 30_000, 80_000
ALWAYS_LISTED_ABOVE = 0.1
FEWEST_SAMPLES = 8


class NodewiseOptions(Options):
    regulators: Regulators = []


def fit(prepared: Prepared, options: NodewiseOptions, progress: Progress) -> Inclusion:
    if prepared.degrees_of_freedom < FEWEST_SAMPLES - 1:
        raise InputError(
            f"A gene network needs at least {FEWEST_SAMPLES} samples, and this table is worth "
            f"{prepared.degrees_of_freedom + 1:.0f}. Add samples, or check that genes and samples "
            "have not been swapped."
        )
    allowed, notes = regulator_mask(options.regulators, prepared.markers)
    if isinstance(prepared, ExpressionMatrix):
        winsorised = winsorise(prepared.cells.centred, options.seed)
        prepared = replace(prepared, cells=replace(prepared.cells, centred=winsorised))
    random_effect = fit_random_effect(prepared, progress)
    fits = regress_all(random_effect, allowed, prepared.degrees_of_freedom, options.seed, progress)
    credit = _credit(random_effect)
    pairs = _pairs_to_list(fits, credit, allowed)
    regressions = np.maximum(allowed[pairs].sum(axis=1), 1)

    def both_ways(values: Array) -> Array:
        """(pairs, 2) from the regression of the target on the source, and the reverse."""
        return values[pairs[:, ::-1], pairs].astype(np.float64) * allowed[pairs]

    probability = both_ways(fits.probability).sum(axis=1) / regressions
    given_link = both_ways(fits.partial).sum(axis=1) / regressions
    likely = probability > TAIL
    given_link[likely] = strengths_given_link(random_effect, fits.probability > 0.5, pairs[likely])
    observations = fits.observations[pairs].mean(axis=1)
    error = np.linalg.norm(both_ways(fits.error), axis=1) / regressions
    selected, strength = probability > 0.5, probability * given_link
    score = probability + credit * both_ways(fits.alone).sum(axis=1) / regressions
    if allowed.all():
        # Among all genes, the pairs with most credit are indirect ones within an operon.
        sure = (1 - TIE_BREAK) * probability + TIE_BREAK * np.abs(strength)
        score = np.where(selected, sure, score / (2 + 2 * score))
    return Inclusion(
        pairs=pairs,
        strength=strength,
        lower=-upper_bound(probability, -given_link, observations) + 0.0,
        upper=upper_bound(probability, given_link, observations),
        probability=probability,
        error=error,
        score=score,
        method=_method(random_effect, fits, allowed, prepared),
        convergence=Convergence.of_chains(error, draws=fits.sweeps // len(allowed)),
        regulators=np.flatnonzero(allowed) if options.regulators else None,
        notes=(*notes, *_notes(prepared, allowed, credit)),
    )


def _credit(random_effect: RandomEffect) -> float:
    """Regulators that work together stand in for each other, which lowers each one's probability.

    So the ranking adds a pair's evidence on its own, as far as the random effect screens it.
    """
    return 0.25 * random_effect.share / (1 - random_effect.share)


def _pairs_to_list(fits: Regressions, credit: float, allowed: Array) -> Array:
    """Every pair of a small table. Of a wide one the best, each with a regulator first."""
    genes = len(allowed)
    if genes <= EVERY_PAIR_UP_TO:
        return all_pairs(genes)
    scores = fits.probability + np.float32(credit) * fits.alone
    # A link can be likely and yet show nothing on its own, where another gene masks it.
    likely = fits.probability > ALWAYS_LISTED_ABOVE
    scores[likely] = 2 * scores.max() * (1 + fits.probability[likely])
    sources = np.flatnonzero(allowed)
    ranked = np.empty((len(sources), genes), np.float32)
    for row, source in enumerate(sources):
        ranked[row] = (scores[:, source] + allowed * scores[source]) / (1 + allowed)
        ranked[row, sources[: row + 1]] = -1
    most = LISTED_PAIRS if allowed.all() else LISTED_REGULATOR_PAIRS
    cut = max(0, ranked.size - most)
    rows, targets = np.nonzero(ranked >= max(np.partition(ranked.ravel(), cut)[cut], 1e-30))
    return np.column_stack([sources[rows], targets]).astype(np.int32)


def _method(
    random_effect: RandomEffect, fits: Regressions, allowed: Array, prepared: Prepared
) -> str:
    predictors = "all the others" if allowed.all() else f"the {allowed.sum():,} regulators"
    ranked = "Those were ranked first, and the others" if allowed.all() else "Pairs were ranked"
    winsorised = (
        f"{describe_winsorising(prepared.count)} " if isinstance(prepared, ExpressionMatrix) else ""
    )
    return winsorised + (
        f"Each gene was regressed on {predictors} under a spike-and-slab prior (George and "
        f"McCulloch 1997), with a prior probability of {fits.link_share:.2g} for each link, "
        "estimated from all genes. Dependence between samples was modelled by a random effect "
        "with the other genes' covariance (Kang et al. 2008), which took "
        f"{random_effect.share:.0%} of the residual variance, and by genomic control (Devlin "
        f"and Roeder 1999), which left a median of {np.median(fits.observations):,.0f} effective "
        f"samples of {prepared.count:,}. Each gene's leading candidates were sampled by collapsed "
        "Gibbs. A pair's probability is its posterior inclusion probability, averaged over the two "
        "regressions where both exist, and pairs above 0.5 were selected. "
        f"{ranked} by probability + {_credit(random_effect):.2g} |z|, where z is the pair's "
        "statistic given the random effect alone."
    )


def _notes(prepared: Prepared, allowed: Array, credit: float) -> tuple[Note, ...]:
    if isinstance(prepared, CellSummary):
        return ()
    given = "the rest of the network explains" if allowed.all() else "other regulators explain"
    texts = [
        f"A link means that two genes vary together beyond what {given}. Genes of one operon or "
        "pathway do so too: it does not show that one regulates the other."
    ]
    if credit and not allowed.all():
        texts.append(
            "Regulators that act together share a target's probability between them. The edge "
            "table's score gives each its due, so its order differs: use the score to pick "
            "candidates to test, and the probability to claim a link."
        )
    return tuple(Note(text=text) for text in texts)


def sequence(
    prepared: Prepared, options: NodewiseOptions, sizes: list[int], progress: Progress
) -> Iterator[SizedNetwork]:
    estimate = fit(prepared, options, progress)
    order = np.argsort(-estimate.score, kind="stable")[: sizes[-1]]
    pairs, strength = estimate.pairs[order], estimate.strength[order]
    return ranked_sequence(
        pairs, strength, prepared.correlation(), prepared.degrees_of_freedom, sizes
    )


MODEL = Model(
    name="nodewise",
    title="Gene by gene",
    question=WHAT_IS_LINKED,
    sentence="For thousands of genes: how sure each link is, allowing for samples that are alike.",
    options=NodewiseOptions,
    fit=fit,
    result=Inclusion,
    sequence=sequence,
    max_markers=6_000,
    suits=("expression",),
    citations=(
        "George EI, McCulloch RE (1997). Approaches for Bayesian variable selection. "
        "Statistica Sinica 7:339-373.",
        "Kang HM, Ye C, Eskin E (2008). Accurate discovery of expression quantitative trait loci "
        "under confounding from spurious and genuine regulatory hotspots. Genetics 180:1909-1925.",
        "Devlin B, Roeder K (1999). Genomic control for association studies. "
        "Biometrics 55:997-1004.",
    ),
    version=2,
)
