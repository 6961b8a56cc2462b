"""The dense model: correlations LKJ(η), standard deviations Exponential(1), sampled by NUTS.

The likelihood is written on the scatter matrix S. As a density on the covariance, the prior is

    p(Σ) ∝ |Σ|^(η - 1) ∏ σ_j^(2 - p - 2η) exp(-σ_j).

NUTS moves in coordinates where the posterior is nearly a standard normal, whatever the number of
cells and however correlated the markers: Σ = K B B' K', with K the Cholesky factor of S, and B
lower triangular and within about 1/√n of the identity.
"""

import math
import warnings
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.core.progress import Progress
from edgewise.models.model import Model
from edgewise.models.sampling.columns import FEW_CELLS_A_MARKER, draw_wishart, usable_correlation
from edgewise.models.sampling.options import ChainOptions, TargetError
from edgewise.models.sampling.summary import estimate_from, summarise
from edgewise.results.kinds import LinkPosterior
from edgewise.stats.mcmc.diagnostics import BATCHES, Block, diagnose
from edgewise.stats.mcmc.nuts import TUNING_DRAWS, sample_nuts
from edgewise.stats.pairs import all_pairs, partial_correlations
from edgewise.study.prepared import Prepared

NOTABLE_CHANCE = 0.05
FIRST_DRAWS = 1_000
MOST_DRAWS = 4_000
"""A chain, at the usual effort."""


class DenseOptions(ChainOptions):
    # nutpie cannot go on from where it stopped, so a longer run must be worth starting again.
    target_error: TargetError = 0.017
    eta: float = Field(
        2,
        ge=1,
        le=1_000,
        title="Pull towards no correlation (η)",
        description="1 makes every correlation matrix as likely; larger values expect weaker links",
        json_schema_extra={"advanced": True},
    )


def _factor_positions(markers: int) -> tuple[Array, Array]:
    """Where each coordinate lies in B: the diagonal first."""
    rows, columns = np.tril_indices(markers, -1)
    return np.r_[:markers, rows].astype(np.int32), np.r_[:markers, columns].astype(np.int32)


def _data(correlation: Array, degrees_of_freedom: float, eta: float) -> dict[str, Any]:
    markers = len(correlation)
    # With few cells S is nearly singular and the prior decides the small variances.
    blend = markers if degrees_of_freedom <= FEW_CELLS_A_MARKER * markers else 0
    root = np.linalg.cholesky(
        (degrees_of_freedom * correlation + blend * np.eye(markers)) / (degrees_of_freedom + blend)
    )
    rows, columns = _factor_positions(markers)
    return {
        "root": root,
        "whitened": np.linalg.solve(root, np.linalg.cholesky(correlation)),
        "degrees_of_freedom": float(degrees_of_freedom),
        "step": 1 / math.sqrt(degrees_of_freedom + blend),
        "eta": float(eta),
        "rows": rows,
        "columns": columns,
    }


@lru_cache(maxsize=8)
def _compile(width: int) -> Any:
    import nutpie
    import pymc as pm
    import pytensor.tensor as pt

    # No size is written into the graph, so PyTensor's cache on disk serves every panel.
    with pm.Model() as model:
        root, whitened, degrees_of_freedom, step, eta, rows, columns = (
            pm.Data(name, value) for name, value in _data(np.eye(width), 1, 1).items()
        )
        markers = root.shape[0]
        moves = step * pm.Flat("coordinates", shape=rows.shape[0])
        log_diagonal = moves[:markers]
        entries = pt.concatenate([pt.exp(log_diagonal), moves[markers:]])
        factor = pt.zeros((markers, markers))[rows, columns].set(entries)
        deviations = pt.sqrt(pt.square(root @ factor).sum(axis=1))
        log_determinant = 2 * log_diagonal.sum()
        trace = pt.square(pt.linalg.solve_triangular(factor, whitened, lower=True)).sum()
        likelihood = -degrees_of_freedom / 2 * (log_determinant + trace)
        prior = (eta - 1) * log_determinant
        prior += ((2 - markers - 2 * eta) * pt.log(deviations) - deviations).sum()
        jacobian = ((markers + 1 - rows[:markers]) * log_diagonal).sum()
        pm.Potential("density", likelihood + prior + jacobian)
    return nutpie.compile_pymc_model(model)


def _strengths(coordinates: Array, data: dict[str, Any]) -> Array:
    """(draws, pairs) from one chain's (draws, coordinates)."""
    markers = len(data["root"])
    entries = data["step"] * coordinates
    entries[:, :markers] = np.exp(entries[:, :markers])
    factors = np.zeros((len(entries), markers, markers))
    factors[:, *_factor_positions(markers)] = entries
    inverse = np.linalg.inv(data["root"] @ factors)
    return partial_correlations(inverse.mT @ inverse, all_pairs(markers)).astype(np.float32)


def fit(prepared: Prepared, options: DenseOptions, progress: Progress) -> LinkPosterior:
    markers = len(prepared.markers)
    data = _data(usable_correlation(prepared), prepared.degrees_of_freedom, options.eta)
    progress("Compiling the model (once for this number of markers)")
    with warnings.catch_warnings():
        # Advice to developers: ArviZ's next version, and a BLAS that numba's backend does not use.
        warnings.filterwarnings("ignore", category=FutureWarning, module="arviz")
        warnings.filterwarnings("ignore", "PyTensor could not link to a BLAS")
        compiled = _compile(markers).with_data(**data)
    most = BATCHES * max(10, int(options.effort * MOST_DRAWS / BATCHES))
    draws = min(FIRST_DRAWS, most)
    while True:
        coordinates, divergences = sample_nuts(
            compiled, "coordinates", options.chains, draws, options.seed, progress
        )
        strengths = np.array([_strengths(chain, data) for chain in coordinates])
        blocks = [
            [Block.of_draws(part, np.abs(part), options.delta) for part in np.split(chain, BATCHES)]
            for chain in strengths
        ]
        diagnosis = diagnose(blocks, divergences)
        longer = diagnosis.convergence.shortfall(options.target_error)
        if longer <= 1 or draws == most:
            break
        draws = min(most, BATCHES * math.ceil(2 * draws * longer / BATCHES))
    method = (
        f"A multivariate normal model was fitted with an LKJ(η = {options.eta:g}) prior on the "
        "correlation matrix and Exponential(1) priors on the standard deviations of the "
        f"standardised markers. The posterior was sampled by NUTS (PyMC and nutpie) in "
        f"{options.chains} chains of {draws:,} draws, each after {TUNING_DRAWS} of tuning."
    )
    other_priors = {
        "sparser": {"eta": min(10 * options.eta, 1_000)},
        "denser": {"eta": max(options.eta / 10, 1)},
    }
    return estimate_from(
        markers,
        summarise(strengths),
        diagnosis,
        method,
        other_priors=other_priors,
        notes=_too_few_cells(prepared.degrees_of_freedom - markers, options.delta),
    )


def _too_few_cells(spare: float, delta: float) -> list[Note]:
    """An unlinked pair's estimate is about N(0, 1 / spare), and is selected beyond δ."""
    chance = math.erfc(delta * math.sqrt(max(spare, 0) / 2))
    if chance <= NOTABLE_CHANCE:
        return []
    text = (
        "This model does not expect any link to be absent. With this few cells it selects about "
        f"{chance:.0%} or more of the pairs that have none. The sparse model does not."
    )
    return [Note(level="warning", text=text)]


def prior_strengths(prepared: Prepared, options: DenseOptions) -> Array:
    """A Wishart matrix with p + 2η - 1 degrees of freedom has LKJ(η) correlations."""
    markers, random = len(prepared.markers), np.random.default_rng(options.seed)
    degrees_of_freedom, count = markers + 2 * options.eta - 1, min(3_000, 400_000 // markers**2)
    covariances = np.array(
        [draw_wishart(random, degrees_of_freedom, np.eye(markers)) for _ in range(count)]
    )
    return partial_correlations(np.linalg.inv(covariances), all_pairs(markers)).ravel()


MODEL = Model(
    name="dense",
    title="Dense network, LKJ prior",
    sentence="Choose it when you have many cells and want each link's strength without assuming "
    "that most are absent; with few cells it reports too many links.",
    options=DenseOptions,
    fit=fit,
    result=LinkPosterior,
    prior_strengths=prior_strengths,
    max_markers=60,
    citations=(
        "Lewandowski D, Kurowicka D, Joe H (2009). Generating random correlation matrices based on "
        "vines and extended onion method. Journal of Multivariate Analysis 100(9):1989-2001.",
    ),
    uses_pymc=True,
)
