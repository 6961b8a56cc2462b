"""The spike-and-slab Gaussian graphical model (Wang 2015; Sulem, Jewson and Rossell 2025).

Each off-diagonal entry of the precision matrix Ω is exactly zero or normal, and each diagonal
entry exponential. The share of edges and the slab's place and width are learned.
"""

from functools import partial

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.models.model import Model
from edgewise.models.sampling.columns import usable_correlation
from edgewise.models.sampling.options import ChainOptions, ExpectedNeighbours
from edgewise.models.sampling.summary import PRIOR_DRAWS, describe_run, estimate_from
from edgewise.models.sparse.chain import SparseChain
from edgewise.models.sparse.plan import make_problem
from edgewise.models.sparse.prior import describe_prior, make_prior
from edgewise.models.sparse.summary import summarise_sparse
from edgewise.models.sparse.sweep import strengths_of
from edgewise.results.kinds import LinkPosterior
from edgewise.stats.mcmc.driver import prior_sweeps, run_chains
from edgewise.study.prepared import Prepared


class SparseOptions(ChainOptions):
    expected_neighbours: ExpectedNeighbours = None


def fit(prepared: Prepared, options: SparseOptions, progress: Progress) -> LinkPosterior:
    markers = len(prepared.markers)
    problem, groups = make_problem(
        usable_correlation(prepared), prepared.degrees_of_freedom, options.delta
    )
    prior = make_prior(markers, options.expected_neighbours)
    run = run_chains(
        partial(SparseChain, problem, groups, prior), options, progress, SparseChain.focus
    )
    drawn = np.concatenate([draws.hyperparameters for chain in run.draws for draws in chain])
    share, centre, variance, _ = np.abs(drawn).mean(axis=0).tolist()
    method = (
        "A Gaussian graphical model was fitted with a spike-and-slab prior on the precision "
        "matrix, each marker scaled by its residual standard deviation in a forward-selection "
        f"regression on the others. {describe_prior(prior)} The posterior means were "
        f"{share:.2g} for the share of edges, {centre:.2g} for |μ| and {variance:.2g} for v. "
        "The posterior was sampled column by column, with Rao-Blackwellised inclusion "
        f"probabilities, in {describe_run(run)}."
    )
    other_priors = {
        name: {"expected_neighbours": (markers - 1) * share / (share + (1 - share) / factor)}
        for name, factor in (("sparser", 1 / 3), ("denser", 3))
    }
    summary = summarise_sparse(run)
    return estimate_from(markers, summary, run.diagnosis, method, other_priors=other_priors)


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


MODEL = Model(
    name="sparse",
    title="Sparse network",
    sentence="Start here: it expects most markers to have few direct links, learns how many and "
    "how strong from your cells, and gives each a probability.",
    options=SparseOptions,
    fit=fit,
    result=LinkPosterior,
    prior_strengths=prior_strengths,
    max_markers=300,
    citations=(
        "Wang H (2015). Scaling it up: stochastic search structure learning in graphical models. "
        "Bayesian Analysis 10(2):351-377.",
    ),
)
