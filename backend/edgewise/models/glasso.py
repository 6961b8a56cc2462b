"""The graphical lasso: maximises log det Ω - tr(SΩ) - λ‖Ω‖₁, the diagonal penalised too."""

from functools import partial

from edgewise.core.arrays import Array
from edgewise.models.penalised.declaration import lasso_model
from edgewise.models.penalised.estimates import PenaltyOptions, Problem
from edgewise.models.penalised.solver import graphical_lasso


def problem(correlation: Array, _: PenaltyOptions) -> Problem:
    return Problem(
        correlation,
        solve=partial(graphical_lasso, correlation),
        describe=lambda penalty: (
            "The network was estimated by the graphical lasso (Friedman et al. 2008) on the "
            f"correlation matrix, with the diagonal penalised, at λ = {penalty:.3g}"
        ),
    )


MODEL = lasso_model(
    problem,
    name="glasso",
    title="Graphical lasso",
    sentence="The classic quick estimate: one sparse network, with no measure of how sure it is.",
    options=PenaltyOptions,
    suits=("cells", "expression"),
    citations=(
        "Friedman J, Hastie T, Tibshirani R (2008). Sparse inverse covariance estimation with "
        "the graphical lasso. Biostatistics 9:432-441.",
        "Foygel R, Drton M (2010). Extended Bayesian information criteria for Gaussian "
        "graphical models. Advances in Neural Information Processing Systems 23:604-612.",
    ),
)
