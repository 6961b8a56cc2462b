"""The graphical horseshoe (Li, Craig and Bhadra 2019), by column-wise Gibbs sampling.

Ω_jk ~ N(0, s_jk²), s_jk ~ HalfCauchy(τ), τ ~ HalfCauchy(global_scale), and the diagonal is
exponential, all jointly restricted to positive-definite Ω. Markers are in the pilot's units.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.core.progress import Progress
from edgewise.models.model import Model
from edgewise.models.sampling.columns import (
    first_precision,
    replace_column,
    symmetric_inverse,
    usable_correlation,
)
from edgewise.models.sampling.groups import Groups, plan_groups, redraw_groups
from edgewise.models.sampling.options import ChainOptions
from edgewise.models.sampling.pilot import DIAGONAL_RATE, Pilot, find_rivals, run_pilot
from edgewise.models.sampling.shrinkage import update_coefficients, update_global_scale
from edgewise.models.sampling.summary import describe_run, estimate_from, summarise_blocks
from edgewise.results.kinds import LinkPosterior
from edgewise.stats.mcmc.diagnostics import Block
from edgewise.stats.mcmc.driver import Run, prior_sweeps, run_chains
from edgewise.study.prepared import Prepared


class HorseshoeOptions(ChainOptions):
    global_scale: float = Field(
        1,
        ge=1e-6,
        le=1e3,
        title="Overall scale of the links",
        description="Smaller values expect a sparser network. The data usually outweigh it",
        json_schema_extra={"advanced": True},
    )


class HorseshoeChain:
    def __init__(
        self,
        pilot: Pilot,
        rivals: Array,
        degrees_of_freedom: float,
        options: HorseshoeOptions,
        random: np.random.Generator,
    ) -> None:
        self._rate, self._rivals = pilot.rate, rivals
        self._degrees_of_freedom = float(degrees_of_freedom)
        self._groups = plan_groups(pilot.tight_groups, pilot.rate)
        self._options, self._random = options, random
        self._precision = first_precision(pilot.rate, degrees_of_freedom, random)
        self._global_scale = (
            random.lognormal(0, 0.5) / math.sqrt(degrees_of_freedom + len(pilot.rate)) / 3
        )
        self._scales = np.abs(self._precision) + self._global_scale
        np.fill_diagonal(self._scales, 0)

    def sweep_work(self) -> float:
        markers = len(self._rate)
        governed = (self._scales**2 * self._degrees_of_freedom > 1).sum(axis=1)
        return (markers * (80 + 0.6 * markers) + 3 * governed**2 + 0.05 * governed**3).sum()

    def advance(self, sweeps: int) -> tuple[Block, Array]:
        markers = len(self._rate)
        strengths = np.empty((sweeps, markers * (markers - 1) // 2), np.float32)
        self._global_scale = _run_horseshoe(
            self._precision,
            symmetric_inverse(self._precision),
            self._scales,
            self._global_scale,
            float(self._options.global_scale),
            self._rate,
            self._degrees_of_freedom,
            self._rivals,
            self._groups,
            strengths,
            self._random,
        )
        return Block.of_draws(strengths, np.abs(strengths), self._options.delta), strengths


@kernel
def _run_horseshoe(
    precision: Array,
    covariance: Array,
    scales: Array,
    global_scale: float,
    prior_scale: float,
    rate: Array,
    degrees_of_freedom: float,
    rivals: Array,
    groups: Groups,
    strengths: Array,
    random: np.random.Generator,
) -> float:
    markers = len(precision)
    rest, block = np.empty((markers, markers)), np.empty((markers, markers))
    priors, scratch = np.zeros((2, markers, markers)), np.empty((2, markers))
    entries, target = np.empty(markers), np.empty(markers)
    pair_scales = np.empty(strengths.shape[1])
    for step in range(len(strengths)):
        for j in range(markers):
            for k in range(markers):
                share = covariance[j, k] / covariance[j, j]
                for other in range(markers):
                    rest[k, other] = covariance[k, other] - share * covariance[j, other]
                entries[k], target[k] = precision[j, k], -rate[j, k] / rate[j, j]
            entries[j] = 0.0
            update_coefficients(
                rest,
                target,
                rate[j, j],
                j,
                entries,
                scales[j],
                global_scale,
                np.float64(0),
                rivals,
                block,
                random,
            )
            for k in range(markers):
                scales[k, j] = scales[j, k]
            schur = 2 * random.standard_gamma(degrees_of_freedom / 2 + 1) / rate[j, j]
            replace_column(precision, covariance, j, entries, schur, scratch)
        pair = 0
        for j in range(markers):
            for k in range(j + 1, markers):
                size = math.sqrt(precision[j, j] * precision[k, k])
                strengths[step, pair], pair_scales[pair] = -precision[j, k] / size, scales[j, k]
                priors[0, j, k] = priors[0, k, j] = 1 / scales[j, k] ** 2
                pair += 1
        redraw_groups(precision, covariance, priors, groups, degrees_of_freedom, random)
        global_scale = update_global_scale(global_scale, pair_scales, prior_scale, random)
    return global_scale


def fit(prepared: Prepared, options: HorseshoeOptions, progress: Progress) -> LinkPosterior:
    correlation, degrees_of_freedom = usable_correlation(prepared), prepared.degrees_of_freedom
    pilot = run_pilot(correlation, degrees_of_freedom)
    start = partial(HorseshoeChain, pilot, find_rivals(correlation), degrees_of_freedom, options)
    estimate = partial(_estimate, len(correlation), options)
    return estimate(run_chains(start, options, progress, estimate))


def _estimate(markers: int, options: HorseshoeOptions, run: Run[Any]) -> LinkPosterior:
    method = (
        "A Gaussian graphical model was fitted with a horseshoe prior on the off-diagonal entries "
        f"of the precision matrix (global scale HalfCauchy({options.global_scale:g})) and an "
        f"Exponential({DIAGONAL_RATE:g}) prior on its diagonal, each marker scaled by its residual "
        "standard deviation in a forward-selection regression on the others. The posterior was "
        f"sampled column by column in {describe_run(run)}."
    )
    other_priors = {
        "sparser": {"global_scale": max(options.global_scale / 1000, 1e-6)},
        "denser": {"global_scale": min(options.global_scale * 10, 1e3)},
    }
    return estimate_from(
        markers,
        summarise_blocks(run.draws),
        run.diagnosis,
        method,
        other_priors=other_priors,
    )


def prior_strengths(prepared: Prepared, options: HorseshoeOptions) -> Array:
    """The same sampler, given no cells."""
    nothing = np.eye(len(prepared.markers))
    random = np.random.default_rng(options.seed)
    chain = HorseshoeChain(run_pilot(nothing, 0), find_rivals(nothing), 0, options, random)
    sweeps = prior_sweeps(chain)
    kept = [chain.advance(sweeps)[1][:: max(1, sweeps // 20)].ravel() for _ in range(25)]
    return np.concatenate(kept[5:])


MODEL = Model(
    name="horseshoe",
    title="Graphical horseshoe",
    sentence="Choose it when you expect a few strong links among many faint ones: it shrinks the "
    "faint towards zero without claiming that any is exactly absent.",
    options=HorseshoeOptions,
    fit=fit,
    result=LinkPosterior,
    prior_strengths=prior_strengths,
    max_markers=150,
    citations=(
        "Li Y, Craig BA, Bhadra A (2019). The graphical horseshoe estimator for inverse covariance "
        "matrices. Journal of Computational and Graphical Statistics 28(3):747-757.",
    ),
)
