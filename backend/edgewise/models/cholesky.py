"""A horseshoe on the Cholesky factor: Ω = (I - B)' D⁻¹ (I - B), B strictly lower triangular.

Row j of B regresses marker j on the markers before it, and D holds the residual variances. Any B
gives a positive-definite Ω, but a network that is sparse in one order need not be in another, so
the order and its reverse are both fitted.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.core.progress import Progress
from edgewise.models.model import Model
from edgewise.models.sampling.columns import usable_correlation
from edgewise.models.sampling.regressions import (
    CITATIONS,
    RegressionOptions,
    draw_prior,
    regressions_work,
    run_gaussian,
    start_regressions,
)
from edgewise.models.sampling.summary import (
    PRIOR_DRAWS,
    describe_run,
    estimate_from,
    summarise_blocks,
)
from edgewise.results.kinds import LinkPosterior, ReversedOrder
from edgewise.stats.mcmc.diagnostics import Block
from edgewise.stats.mcmc.driver import Run, run_chains
from edgewise.stats.pairs import all_pairs, partial_correlations
from edgewise.study.prepared import Prepared

NOTABLE_DIFFERENCE = 0.2


def implied_precision(coefficients: Array, noises: Array) -> Array:
    root = (np.eye(noises.shape[-1]) - coefficients) / noises[..., None]
    return root.mT @ root


class CholeskyChain:
    """Its draws list every pair in the given order, and then every pair in the reverse."""

    def __init__(
        self,
        correlation: Array,
        degrees_of_freedom: float,
        options: RegressionOptions,
        random: np.random.Generator,
    ) -> None:
        markers = len(correlation)
        self._degrees_of_freedom, self._delta, self._random = (
            degrees_of_freedom,
            options.delta,
            random,
        )
        scale, pairs = options.prior_scale(markers, degrees_of_freedom), all_pairs(markers)
        self._orders = [
            (start_regressions(ordered, np.arange(markers), scale, random), ordered, positions)
            for ordered, positions in (
                (correlation, pairs),
                (correlation[::-1, ::-1].copy(), markers - 1 - pairs),
            )
        ]

    def sweep_work(self) -> float:
        return sum(
            regressions_work(state, self._degrees_of_freedom) for state, _, _ in self._orders
        )

    def advance(self, sweeps: int) -> tuple[Block, Array]:
        halves = []
        for state, correlation, pairs in self._orders:
            slopes, noises, _ = run_gaussian(
                state, correlation, self._degrees_of_freedom, sweeps, self._random
            )
            halves.append(partial_correlations(implied_precision(slopes, noises), pairs))
        strengths = np.concatenate(halves, axis=1, dtype=np.float32)
        return Block.of_draws(strengths, np.abs(strengths), self._delta), strengths


def fit(prepared: Prepared, options: RegressionOptions, progress: Progress) -> LinkPosterior:
    correlation = usable_correlation(prepared)
    start = partial(CholeskyChain, correlation, prepared.degrees_of_freedom, options)
    estimate = partial(_estimate, prepared, options)
    return estimate(run_chains(start, options, progress, estimate))


def _estimate(prepared: Prepared, options: RegressionOptions, run: Run[Array]) -> LinkPosterior:
    markers = len(prepared.markers)
    own = np.s_[: markers * (markers - 1) // 2]
    given, reverse = (
        summarise_blocks([[draws[:, half] for draws in chain] for chain in run.draws])
        for half in (own, np.s_[own.stop :])
    )
    probability, other = (order.posterior.probability(options.delta) for order in (given, reverse))
    both = run.diagnosis
    estimate = estimate_from(
        markers,
        given,
        replace(
            both,
            error=both.error[own],
            r_hat=both.r_hat[own],
            effective_draws=both.effective_draws[own],
        ),
        "The precision matrix was built from regressions of each standardised marker on those "
        f"before it in the order {', '.join(prepared.markers)}, with normal errors and "
        f"{options.describe_prior(markers)}. The reverse order was fitted as a check. The "
        f"posterior was sampled in {describe_run(run)}.",
        other_priors=options.other_priors(markers),
        notes=[_order_note(prepared.markers, probability, other)],
    )
    check = ReversedOrder(other, reverse.strength, other - probability)
    return replace(estimate, reversed_order=check)


def _order_note(markers: tuple[str, ...], given: Array, reverse: Array) -> Note:
    difference = np.abs(reverse - given)
    changed = int((difference > NOTABLE_DIFFERENCE).sum())
    worst = difference.argmax()
    names = " – ".join(markers[end] for end in all_pairs(len(markers))[worst])
    text = (
        "This model depends on the order of the markers. In the reverse order, the probability "
        f"changes by more than {NOTABLE_DIFFERENCE} for {changed or 'none'} of the "
        f"{len(given):,} pairs. It changes most for {names} "
        f"({given[worst]:.2f} to {reverse[worst]:.2f})."
    )
    return Note(level="warning" if changed else "info", text=text)


def prior_strengths(prepared: Prepared, options: RegressionOptions) -> Array:
    """Pooled over the pairs, whose priors differ with their places in the order."""
    markers = len(prepared.markers)
    scale = options.prior_scale(markers, prepared.degrees_of_freedom)
    random = np.random.default_rng(options.seed)
    slopes, noises = draw_prior(4 * PRIOR_DRAWS // markers**2, markers, markers, scale, random)
    return partial_correlations(
        implied_precision(np.tril(slopes, -1), noises), all_pairs(markers)
    ).ravel()


MODEL = Model(
    name="cholesky",
    title="Cholesky regressions",
    sentence="Choose it when your markers are listed from upstream to downstream: each is "
    "explained by those before it, and the reverse order is fitted to show what depends on that.",
    options=RegressionOptions,
    fit=fit,
    result=LinkPosterior,
    prior_strengths=prior_strengths,
    max_markers=150,
    citations=CITATIONS,
)
