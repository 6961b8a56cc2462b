"""The graphical lasso: maximises log det Ω - tr(SΩ) - λ‖Ω‖₁, the diagonal penalised too."""

from functools import partial

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.models.model import Model
from edgewise.models.penalised.estimates import PenaltyOptions, Problem, penalised_estimate
from edgewise.models.penalised.sequence import lasso_sequence
from edgewise.models.penalised.solver import graphical_lasso
from edgewise.results.kinds import PenaltyPath
from edgewise.study.prepared import Prepared


def problem(correlation: Array) -> Problem:
    return Problem(
        correlation,
        solve=partial(graphical_lasso, correlation),
        describe=lambda penalty: (
            "The network was estimated by the graphical lasso (Friedman et al. 2008) on the "
            f"correlation matrix, with the diagonal penalised, at λ = {penalty:.3g}"
        ),
    )


def fit(prepared: Prepared, options: PenaltyOptions, progress: Progress) -> PenaltyPath:
    return penalised_estimate(problem(prepared.correlation()), prepared.freedom, options, progress)


MODEL = Model(
    name="glasso",
    title="Graphical lasso",
    sentence="The classic quick estimate: one sparse network, with no measure of how sure it is.",
    options=PenaltyOptions,
    fit=fit,
    result=PenaltyPath,
    sequence=lambda prepared, _, *rest: lasso_sequence(problem(prepared.correlation()), *rest),
    max_markers=6_000,
    suits=("cells", "expression"),
    citations=(
        "Friedman J, Hastie T, Tibshirani R (2008). Sparse inverse covariance estimation with "
        "the graphical lasso. Biostatistics 9:432-441.",
        "Foygel R, Drton M (2010). Extended Bayesian information criteria for Gaussian "
        "graphical models. Advances in Neural Information Processing Systems 23:604-612.",
    ),
)
