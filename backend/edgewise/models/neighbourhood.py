"""Neighbourhood selection: each marker regressed on all the others under a regularised horseshoe.

β_jk and β_kj are rescalings of one partial correlation, so either speaks for the edge.
"""

from functools import partial

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.models.model import Model
from edgewise.models.sampling.columns import usable_correlation
from edgewise.models.sampling.regressions import (
    CITATIONS,
    regressions_work,
    run_gaussian,
    start_regressions,
)
from edgewise.models.sampling.rules import (
    PairedDraws,
    RuleOptions,
    draw_prior_by_rule,
    estimate_by_rules,
    pair_up,
)
from edgewise.results.kinds import LinkPosterior
from edgewise.stats.mcmc.diagnostics import Block
from edgewise.stats.mcmc.driver import run_chains
from edgewise.study.prepared import Prepared


class NeighbourhoodChain:
    def __init__(
        self,
        correlation: Array,
        degrees_of_freedom: float,
        options: RuleOptions,
        random: np.random.Generator,
    ) -> None:
        markers = len(correlation)
        self._correlation, self._degrees_of_freedom = correlation, degrees_of_freedom
        self._options, self._random = options, random
        self.state = start_regressions(
            correlation,
            np.full(markers, markers),
            options.prior_scale(markers, degrees_of_freedom),
            random,
        )

    def sweep_work(self) -> float:
        return regressions_work(self.state, self._degrees_of_freedom)

    def advance(self, sweeps: int) -> tuple[Block, PairedDraws]:
        coefficients, _, weights = run_gaussian(
            self.state, self._correlation, self._degrees_of_freedom, sweeps, self._random
        )
        return pair_up(coefficients, weights, self._options)


def fit(prepared: Prepared, options: RuleOptions, progress: Progress) -> LinkPosterior:
    markers = len(prepared.markers)
    correlation = usable_correlation(prepared)
    start = partial(NeighbourhoodChain, correlation, prepared.degrees_of_freedom, options)
    method = (
        "Each standardised marker was regressed on all the others, with normal errors and "
        f"{options.describe_prior(markers)}."
    )
    estimate = partial(estimate_by_rules, markers, options=options, method=method, notes=[])
    return estimate(run_chains(start, options, progress, estimate))


def prior_strengths(prepared: Prepared, options: RuleOptions) -> Array:
    return draw_prior_by_rule(len(prepared.markers), prepared.degrees_of_freedom, options)


MODEL = Model(
    name="neighbourhood",
    title="Neighbourhood selection",
    sentence="Choose it for a cautious second opinion: it asks, marker by marker, which others "
    "predict it, and keeps a link when both ends agree.",
    options=RuleOptions,
    fit=fit,
    result=LinkPosterior,
    prior_strengths=prior_strengths,
    max_markers=150,
    citations=CITATIONS,
)
