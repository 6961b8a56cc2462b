"""The spike-and-slab Gaussian graphical model (Wang 2015; Sulem, Jewson and Rossell 2025).

Each off-diagonal entry of the precision matrix Ω is exactly zero or normal, and each diagonal
entry exponential. The share of edges and the slab's place and width are learned.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress, silent
from edgewise.models.model import WHAT_IS_LINKED, Model
from edgewise.models.sampling.columns import usable_correlation
from edgewise.models.sampling.options import USUAL_ERROR, ChainOptions, ExpectedNeighbours
from edgewise.models.sampling.pilot import run_pilot
from edgewise.models.sampling.summary import PRIOR_DRAWS, Summary, describe_run, estimate_from
from edgewise.models.sparse.chain import SparseChain, SparseDraws
from edgewise.models.sparse.plan import make_problem
from edgewise.models.sparse.prior import Prior, describe_prior, make_prior
from edgewise.models.sparse.propagation import Approximation, propagate, worth_trying
from edgewise.models.sparse.propagation.tangle import warm_up_tangle
from edgewise.models.sparse.summary import summarise_sparse
from edgewise.models.sparse.sweep import strengths_of
from edgewise.results.kinds import LinkPosterior
from edgewise.stats.mcmc.diagnostics import Diagnosis
from edgewise.stats.mcmc.driver import Run, prior_sweeps, run_chains
from edgewise.study.prepared import Prepared

PROBING_SWEEPS = 15
SWEEPS_A_FIT = 2_000
"""Roughly, for each unit of the markers' median variance inflation."""


class SparseOptions(ChainOptions):
    expected_neighbours: ExpectedNeighbours = None
    exact: bool = Field(
        False,
        title="Always sample",
        description="Never use the quick approximation, which otherwise stands in for the sampler "
        "where it is as accurate. A smaller Monte Carlo error than the usual implies this",
        json_schema_extra={"advanced": True},
    )


def fit(prepared: Prepared, options: SparseOptions, progress: Progress) -> LinkPosterior:
    markers, cells = len(prepared.markers), prepared.degrees_of_freedom
    correlation = usable_correlation(prepared)
    problem, groups = make_problem(correlation, cells, options.delta)
    prior = make_prior(markers, options.expected_neighbours)
    start = partial(SparseChain, problem, groups, prior)
    may_approximate = not options.exact and options.target_error >= USUAL_ERROR
    if may_approximate and worth_trying(markers, cells, partial(_work, start, correlation)):
        rate = run_pilot(correlation, cells).rate
        if found := propagate(rate, cells, prior, options.chains, options.seed, progress):
            return _approximated(markers, prior, found)
    estimate = partial(_sampled, markers, prior)
    return estimate(run_chains(start, options, progress, estimate, SparseChain.focus))


def _work(start: Callable[[np.random.Generator], SparseChain], correlation: Array) -> float:
    """What sampling is expected to cost. A chain takes some sweeps to fill up with faint edges."""
    chain = start(np.random.default_rng(0))
    chain.advance(PROBING_SWEEPS)
    inflation = float(np.median(np.diag(np.linalg.inv(correlation))))
    return SWEEPS_A_FIT * inflation * chain.sweep_work()


def _approximated(markers: int, prior: Prior, found: Approximation) -> LinkPosterior:
    how = (
        "The posterior was approximated by expectation propagation (Minka 2001) on a normal "
        f"approximation of the likelihood, in {found.passes} passes, and each pair's was "
        "corrected for the pairs most correlated with it (Cseke and Heskes 2011)."
    )
    if found.sampled:
        how += f" The {found.sampled} most entangled pairs were Gibbs sampled within it."
    return _estimate(markers, prior, found.summary, found.diagnosis(), found.hyperparameters, how)


def _sampled(markers: int, prior: Prior, run: Run[SparseDraws]) -> LinkPosterior:
    drawn = np.concatenate([draws.hyperparameters for chain in run.draws for draws in chain])
    how = (
        "The posterior was sampled column by column, with Rao-Blackwellised inclusion "
        f"probabilities, in {describe_run(run)}."
    )
    learned = np.abs(drawn).mean(axis=0)
    return _estimate(markers, prior, summarise_sparse(run), run.diagnosis, learned, how)


def _estimate(
    markers: int, prior: Prior, summary: Summary, diagnosis: Diagnosis, learned: Array, how: str
) -> LinkPosterior:
    share, centre, variance, _ = learned.tolist()
    method = (
        "A Gaussian graphical model was fitted with a spike-and-slab prior on the precision "
        "matrix, each marker scaled by its residual standard deviation in a forward-selection "
        f"regression on the others. {describe_prior(prior)} The posterior means were "
        f"{share:.2g} for the share of edges, {centre:.2g} for |μ| and {variance:.2g} for v. {how}"
    )
    other_priors = {
        name: {"expected_neighbours": (markers - 1) * share / (share + (1 - share) / factor)}
        for name, factor in (("sparser", 1 / 3), ("denser", 3))
    }
    return estimate_from(markers, summary, diagnosis, method, other_priors=other_priors)


def prior_strengths(prepared: Prepared, options: SparseOptions) -> Array:
    """Draws of one pair's ρ from the prior alone: the same sampler, given no cells."""
    markers = len(prepared.markers)
    problem, groups = make_problem(np.eye(markers), 0, options.delta)
    prior = make_prior(markers, options.expected_neighbours)
    random = np.random.default_rng(options.seed)
    chain = SparseChain(problem, groups, prior, random)
    sweeps = prior_sweeps(chain)
    chain.advance(5 * sweeps)
    block, draws = chain.advance(20 * sweeps)
    present = random.random(PRIOR_DRAWS) < block.present.mean()
    strengths = np.zeros(PRIOR_DRAWS)
    strengths[present] = strengths_of(random.choice(draws.codes, present.sum()))
    return strengths


def warm_up() -> None:
    propagate(run_pilot(np.eye(12), 500).rate, 500.0, make_prior(12, None), 2, 1, silent)
    warm_up_tangle()


MODEL = Model(
    name="sparse",
    title="Sparse network",
    question=WHAT_IS_LINKED,
    sentence="Start here: it expects most markers to have few direct links, learns how many and "
    "how strong from your cells, and gives each a probability.",
    options=SparseOptions,
    fit=fit,
    result=LinkPosterior,
    warm_up=warm_up,
    prior_strengths=prior_strengths,
    max_markers=300,
    version=2,
    citations=(
        "Wang H (2015). Scaling it up: stochastic search structure learning in graphical models. "
        "Bayesian Analysis 10(2):351-377.",
        "Minka TP (2001). Expectation propagation for approximate Bayesian inference. "
        "Proceedings of the 17th Conference on Uncertainty in Artificial Intelligence, 362-369.",
        "Cseke B, Heskes T (2011). Approximate marginals in latent Gaussian models. "
        "Journal of Machine Learning Research 12:417-454.",
    ),
)
