"""Turns a pair's two regression coefficients into one edge, by each of three rules."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.models.sampling.regressions import RegressionOptions, draw_prior
from edgewise.models.sampling.summary import (
    PRIOR_DRAWS,
    Summary,
    describe_run,
    estimate_from,
    summarise,
    summarise_blocks,
)
from edgewise.results.kinds import LinkPosterior
from edgewise.stats.mcmc.diagnostics import Block
from edgewise.stats.mcmc.driver import Run
from edgewise.stats.pairs import all_pairs

Rule = Literal["and", "or", "symmetric"]


class RuleOptions(RegressionOptions):
    rule: Rule = Field(
        "and",
        title="Rule",
        description="A link needs each marker to predict the other (and), "
        "either to do so (or), or the two on average (symmetric)",
    )


@dataclass(frozen=True)
class PairedDraws:
    coefficients: Array
    """(sweeps, 2, pairs) β_jk and β_kj."""
    weights: Array
    """(pairs,) the mean of the two shrinkage weights."""

    @property
    def nbytes(self) -> int:
        return self.coefficients.nbytes + self.weights.nbytes


def pair_up(coefficients: Array, weights: Array, options: RuleOptions) -> tuple[Block, PairedDraws]:
    """From (sweeps, markers, markers) draws and (markers, markers) weights."""
    pairs = all_pairs(len(weights)).T
    paired = coefficients.astype(np.float32)[:, pairs, pairs[::-1]]
    strengths, sizes = _apply_rules(paired)
    block = Block.of_draws(strengths, sizes[options.rule], options.delta)
    return block, PairedDraws(paired, weights[pairs, pairs[::-1]].mean(axis=0))


def estimate_by_rules(
    markers: int, run: Run[PairedDraws], options: RuleOptions, method: str, notes: list[Note]
) -> LinkPosterior:
    def summarise_part(paired: Array) -> Summary:
        strengths, sizes = _apply_rules(paired)
        return summarise(strengths, {options.rule: sizes[options.rule]} | sizes)

    blocks = [[draws.coefficients for draws in chain] for chain in run.draws]
    weights = np.mean([draws.weights for chain in run.draws for draws in chain], axis=0)
    estimate = estimate_from(
        markers,
        summarise_blocks(blocks, summarise_part),
        run.diagnosis,
        f"{method} A pair's strength is the signed geometric mean of its two coefficients, and "
        f"zero where their signs differ. The posterior was sampled in {describe_run(run)}.",
        other_priors=options.other_priors(markers),
        notes=notes,
    )
    return replace(estimate, shrinkage_weight=weights)


def draw_prior_by_rule(markers: int, degrees_of_freedom: float, options: RuleOptions) -> Array:
    """One pair's size under the chosen rule, with a sign."""
    scale, random = (
        options.prior_scale(markers, degrees_of_freedom),
        np.random.default_rng(options.seed),
    )
    paired, _ = draw_prior(PRIOR_DRAWS, 2, 1, scale, random)
    return (np.sign(paired[:, 0]) * _apply_rules(paired)[1][options.rule]).ravel()


def _apply_rules(paired: Array) -> tuple[Array, dict[str, Array]]:
    """The strengths, and each rule's sizes, from (..., 2, pairs)."""
    forward, backward = paired[..., 0, :], paired[..., 1, :]
    symmetric = np.sqrt((forward * backward).clip(0, 1))
    both = np.abs(forward), np.abs(backward)
    sizes = {"and": np.minimum(*both), "or": np.maximum(*both), "symmetric": symmetric}
    return np.copysign(symmetric, forward), sizes
