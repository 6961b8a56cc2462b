"""The hub graphical lasso (Tan et al. 2014).

Ω = Z + V + V', penalised off the diagonal by λ1‖Z‖₁ + λ2‖V‖₁ + λ3 Σ_j ‖V_j‖₂. As ‖v‖₂ is the
least of ‖v‖² / 2η + η / 2, fixing one η a gene leaves a penalty on each entry of Ω whose slope
climbs from λ2 / 2 to λ1. So the lasso's sweeps alternate with updates of η, and no matrix is
ever decomposed. The hubs are the genes with η > 0.
"""

from math import sqrt

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.models.penalised.declaration import lasso_model
from edgewise.models.penalised.estimates import PenaltyOptions, Problem
from edgewise.models.penalised.kernels import label_components, weigh_hubs
from edgewise.models.penalised.solver import (
    MOST_SWEEPS,
    Pulse,
    Solution,
    assemble,
    start_blocks,
    sweep_block,
    tolerance_for,
)

# Sets only the pace at which hub weights move, not where they end.
STIFFNESS = 16.0


class HubOptions(PenaltyOptions):
    hub_edge_penalty: float | None = Field(
        None,
        gt=0,
        title="Penalty on a hub's edges (λ2)",
        description="Smaller values give each hub more edges. By default 1.2 times the penalty",
        json_schema_extra={"advanced": True},
    )
    hub_penalty: float | None = Field(
        None,
        gt=0,
        title="Penalty on being a hub (λ3)",
        description="Smaller values give more hubs. By default it follows the penalty",
        json_schema_extra={"advanced": True},
    )


def hub_lasso(
    correlation: Array,
    penalties: tuple[float, float, float],
    start: Solution | None = None,
    pulse: Pulse = lambda: None,
) -> Solution:
    plain, floor, budget = penalties[0], min(penalties[0], penalties[1] / 2), penalties[2] / 2
    variance, tolerance = np.diagonal(correlation).copy(), tolerance_for(len(correlation))
    labels = label_components(correlation, np.full(len(variance), floor / 2))
    blocks = start_blocks(correlation, labels, np.full(len(variance), plain / 2), variance, start)
    for block in blocks:
        share, change, stiffness = np.full(len(block.members), plain / 2), np.inf, STIFFNESS
        while not block.converged and block.sweeps < MOST_SWEEPS:
            pulse()
            change, last = sweep_block(block, share, floor, min(change, floor)), change
            # Growing changes mean that the weights overshoot.
            stiffness *= 1.5 if change > last else 1
            state = block.correlation, block.covariance, block.slopes, block.diagonal, block.hub
            excess = weigh_hubs(*state, floor, plain - floor, budget, stiffness)
            block.converged = change < tolerance and excess < 10 * tolerance * max(1, budget)
    return assemble(blocks, variance)


def problem(correlation: Array, options: HubOptions) -> Problem:
    # At these defaults a gene becomes a hub once it has this many links' worth of pull.
    hub_degree = max(5, len(correlation) / 20)

    def penalties(plain: float) -> tuple[float, float, float]:
        hub = options.hub_penalty or 0.8 * plain * sqrt(hub_degree)
        return plain, options.hub_edge_penalty or 1.2 * plain, hub

    return Problem(
        correlation,
        solve=lambda plain, start, pulse: hub_lasso(correlation, penalties(plain), start, pulse),
        describe=lambda plain: (
            "The network was estimated by the hub graphical lasso (Tan et al. 2014) on the "
            "correlation matrix, at λ2 = {1:.3g}, λ3 = {2:.3g} and λ1 = {0:.3g}"
        ).format(*penalties(plain)),
        scale=1.25,
    )


MODEL = lasso_model(
    problem,
    name="hub-glasso",
    title="Hub graphical lasso",
    sentence="A graphical lasso that expects a few hub genes, each linked to very many others.",
    options=HubOptions,
    suits=("expression",),
    citations=(
        "Tan KM, London P, Mohan K, Lee SI, Fazel M, Witten D (2014). Learning graphical models "
        "with hubs. Journal of Machine Learning Research 15:3297-3331.",
    ),
)
