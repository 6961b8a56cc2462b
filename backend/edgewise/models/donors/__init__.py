"""Donors, not cells, are the replicates.

A model pools every cell, so its posterior describes these donors' cells, weighted by their
number. `account_for_donors` turns it into one about the typical donor.
"""

from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.models.donors.replicates import (
    donor_pools,
    fewest_to_regress,
    numbered,
    own_strengths,
)
from edgewise.models.model import Options
from edgewise.models.sampling.summary import convergence_warnings
from edgewise.results.kinds import DonorStage, LinkPosterior
from edgewise.stats.mixed.hierarchy import Design, fit_hierarchy
from edgewise.stats.mixed.mixtures import (
    POINTS,
    largest_share,
    quantiles,
    sizes_of,
    with_zeros,
)
from edgewise.stats.pairs import fisher_z, partial_correlations, precision_of
from edgewise.stats.posterior import DEFAULT_DELTA, INTERVAL, Posterior
from edgewise.study.prepared import Prepared

NEGLIGIBLE = 0.01


def account_for_donors(
    estimate: LinkPosterior, prepared: Prepared, options: Options
) -> LinkPosterior:
    """Returns `estimate` itself unless it is from enough donors' cells."""
    posterior = estimate.posterior
    donors = donor_pools(prepared)
    degrees_of_freedom = sum(pool.degrees_of_freedom for pool in donors.values())
    if len(donors) < 2 or degrees_of_freedom < fewest_to_regress(len(prepared.markers)):
        return estimate
    values, variance = own_strengths(list(donors.values()), estimate.pairs)
    donor, batch = (numbered(labels) for labels in zip(*donors, strict=True))
    count, batches = int(donor.max()) + 1, int(batch.max()) + 1
    design = Design.of_mean(variance)
    # With one donor, or a batch for each row, the rows' scatter is already the batches'.
    if count > 1:
        design = replace(design, donor=donor, batch=batch if 1 < batches < len(batch) else None)
    effects = fit_hierarchy(design, values)
    typical = effects.mixture([1])
    delta = getattr(options, "delta", DEFAULT_DELTA)
    correction, correction_error = _own_correction(estimate, prepared)
    centre = typical.means + correction[:, None]
    unbounded, given = replace(typical, means=centre).shrink()
    # A few donors cannot tell a faint link from none, so their prior would decide. They may doubt
    # any link, but add only one that they show to be strong; the faintest values become zeros.
    bound = np.maximum(posterior.inclusion, unbounded * given.beyond(np.arctanh(DEFAULT_DELTA)))
    inclusion = np.minimum(unbounded, bound)
    points = largest_share(np.tanh(given.points()), inclusion / unbounded)

    # The sampler's noise reaches a probability through the bound, or else through the correction.
    moved, moved_given = replace(typical, means=centre + correction_error[:, None]).shrink()
    above = unbounded * given.beyond(np.arctanh(delta))
    error = np.abs(moved * moved_given.beyond(np.arctanh(delta)) - above)
    assert estimate.error is not None
    error = np.where(above > bound, estimate.error, error)
    convergence = estimate.convergence.with_error(error)
    outdated = convergence_warnings(estimate.convergence)
    notes = [note for note in estimate.notes if note not in outdated]

    spread = with_zeros(points, inclusion)
    lower, upper = quantiles(spread, INTERVAL).T.astype(np.float64)
    sizes = sizes_of(points)
    shares = (donor == np.arange(count)[:, None]) / variance
    seen = np.tanh(shares @ values / shares.sum(axis=1)[:, None]) * np.sign(typical.mean) > delta
    unit = "donor" if any(sample.donor for sample in prepared.samples) else "sample"
    sources = " and the ".join(
        f"{number} {noun}"
        for number, noun in ((count, f"{unit}s"), (batches, "batches"))
        if number > 1
    )
    return replace(
        estimate,
        strength=inclusion * points.mean(axis=1, dtype=np.float64),
        lower=lower,
        upper=upper,
        posterior=Posterior(
            draws=_in_same_order(posterior.draws, spread, options.seed),
            inclusion=inclusion,
            sizes={rule: sizes * _rule_scale(posterior, rule) for rule in posterior.sizes},
        ),
        error=error,
        convergence=convergence,
        method=f"{estimate.method} {_method(sources, unit, effects.typical_sigma)}",
        donors=DonorStage(unit, count, seen.sum(axis=0)),
        notes=(*convergence_warnings(convergence), *notes, _note(sources, unit)),
    )


def _own_correction(estimate: LinkPosterior, prepared: Prepared) -> tuple[Array, Array]:
    """How far the model moves each link that it keeps, in z, and the Monte Carlo error of that."""
    pooled = partial_correlations(precision_of(prepared.correlation()), estimate.pairs)
    draws, inclusion = estimate.posterior.draws, estimate.posterior.inclusion
    moves = np.where(draws == 0, 0, fisher_z(draws) - fisher_z(pooled))
    error = moves.std(axis=(0, 1)) / np.sqrt(estimate.effective_draws)
    return fisher_z(estimate.strength) - fisher_z(inclusion * pooled), error


def _rule_scale(posterior: Posterior, rule: str) -> Array:
    """(pairs, 1) a rule's size over the strength's, as for a regression coefficient."""
    if len(posterior.sizes) == 1:
        return np.ones((1, 1), np.float32)
    strength = np.abs(posterior.draws).mean(axis=(0, 1))
    scale = (posterior.expected_size(rule) + NEGLIGIBLE) / (strength + NEGLIGIBLE)
    return scale[:, None].astype(np.float32)


def _in_same_order(draws: Array, spread: Array, seed: int) -> Array:
    """Values of `spread`, ranked as `draws` are, so that joint draws keep their shape."""
    flat = draws.reshape(-1, draws.shape[-1]).T
    ties = np.random.default_rng(seed).random(flat.shape, np.float32) * 1e-12
    positions = ((np.arange(flat.shape[1]) + 0.5) * POINTS / flat.shape[1]).astype(int)
    ranked = np.empty(flat.shape, np.float32)
    np.put_along_axis(ranked, np.argsort(flat + ties), spread[:, positions], axis=1)
    return ranked.T.reshape(draws.shape)


def _method(sources: str, unit: str, sigma: float) -> str:
    return (
        f"Strengths, intervals and probabilities were then referred to the variation between the "
        f"{sources}: each {unit}'s partial correlations, as Fisher's z with its sampling "
        f"error, entered a random-effects model whose standard deviation was shared across pairs "
        f"(learned median {sigma:.3f}), with a prior on the mean, a point mass at zero and a "
        "mixture of normals, learned from all pairs. The probability of any link was capped at "
        f"that in the pooled cells or, if larger, that of one stronger than {DEFAULT_DELTA:g}."
    )


def _note(sources: str, unit: str) -> Note:
    text = f"Strengths and probabilities allow for the variation between the {sources}"
    stand_in = " Samples stand for donors, because none are named." if unit == "sample" else ""
    return Note(text=f"{text}.{stand_in}")
