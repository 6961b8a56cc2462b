"""The reweighted graphical lasso of Liu and Ihler (2011), which favours a few large hubs.

Each round is a lasso with λ_ij = α (1 / ‖Ω_i‖₁ + 1 / ‖Ω_j‖₁) and λ_ii = 2α / Ω_ii, where Ω is the
previous round's and Ω_i its whole row. The first round starts from Ω = I.
"""

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.models.penalised.declaration import lasso_model
from edgewise.models.penalised.estimates import PenaltyOptions, Problem
from edgewise.models.penalised.solver import Pulse, Solution, graphical_lasso, weighted_lasso


class ScaleFreeOptions(PenaltyOptions):
    rounds: int = Field(
        2,
        ge=1,
        le=20,
        title="Rounds",
        description="Each round after the first makes links to well-linked genes cheaper",
        json_schema_extra={"advanced": True},
    )


def problem(correlation: Array, options: ScaleFreeOptions) -> Problem:
    def solve(alpha: float, start: Solution | None, pulse: Pulse) -> Solution:
        solution = graphical_lasso(correlation, 2 * alpha, start, pulse)
        for _ in range(options.rounds - 1):
            last = solution.precision
            sizes = np.repeat(np.abs(last.values), 2)
            norms = last.diagonal + np.bincount(last.pairs.ravel(), sizes, len(correlation))
            on_diagonal = 2 * alpha / last.diagonal
            solution = weighted_lasso(correlation, alpha / norms, on_diagonal, solution, pulse)
        return solution

    return Problem(
        correlation,
        solve,
        describe=lambda alpha: (
            "The network was estimated by the scale-free graphical lasso (Liu and Ihler 2011) on "
            f"the correlation matrix, in {options.rounds} rounds at α = {alpha:.3g}"
        ),
        scale=0.5,
    )


MODEL = lasso_model(
    problem,
    name="scale-free-glasso",
    title="Scale-free graphical lasso",
    sentence="A graphical lasso in which genes that have many links gain more of them easily.",
    options=ScaleFreeOptions,
    suits=("expression",),
    citations=(
        "Liu Q, Ihler A (2011). Learning scale free networks by reweighted L1 regularization. "
        "Proceedings of Machine Learning Research 15:40-48.",
    ),
)
