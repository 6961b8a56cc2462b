"""The sparse and horseshoe samplers draw from the posteriors that their models define."""

from functools import partial

import numpy as np
import pytest

from edgewise.core.progress import silent
from edgewise.models import horseshoe, sparse
from edgewise.models.sampling.groups import plan_groups
from edgewise.models.sampling.pilot import Pilot
from edgewise.models.sparse.chain import SparseChain
from edgewise.models.sparse.plan import make_problem
from edgewise.models.sparse.prior import Prior
from edgewise.models.sparse.summary import summarise_sparse
from edgewise.stats.mcmc.driver import run_chains
from edgewise.stats.pairs import all_pairs
from edgewise.study.summarise.from_cells import prepare_cells
from tests.bayes import exact
from tests.fitting import fit

MARKERS = 4
PAIRS = all_pairs(MARKERS).astype(np.int64)
GROUPS = [(0, 1), (1, 2), (0, 1, 2)]


def with_every_move(scatter, degrees_of_freedom, prior, width=MARKERS):
    """Swaps, joint flips and group draws are valid anywhere, so try them everywhere."""
    rate = scatter + 2 * np.eye(MARKERS)
    problem, _ = make_problem(np.eye(MARKERS), degrees_of_freedom, 0.1)
    problem = problem._replace(rate=rate, rivals=PAIRS, partners=4, width=width)
    return partial(SparseChain, problem, plan_groups(GROUPS, rate), prior)


def favour_two_columns(chain, diagnosis):
    chain._columns = np.array([0, 2, 0, 2, *range(MARKERS)])


def horseshoe_with_every_move(scatter, degrees_of_freedom, random):
    pilot = Pilot(GROUPS, PAIRS, scatter + 2 * np.eye(MARKERS))
    return horseshoe.HorseshoeChain(
        pilot, PAIRS, degrees_of_freedom, horseshoe.HorseshoeOptions(), random
    )


@pytest.fixture(scope="module")
def tiny():
    """Eight cells of three markers, and their scatter in the pilot's units."""
    mixing = np.array([[1, 0.7, 0.3], [0, 0.7, 0.3], [0, 0, 1]])
    prepared = prepare_cells(np.random.default_rng(5).normal(size=(8, 3)) @ mixing)
    correlation = prepared.correlation()
    # Only the first two markers predict each other well enough for the pilot.
    units = np.sqrt([1 - correlation[0, 1] ** 2] * 2 + [1])
    return prepared, 7 * correlation / np.outer(units, units)


@pytest.mark.parametrize(
    ("name", "prior"), [("sparse", exact.spike_and_slab), ("horseshoe", exact.graphical_horseshoe)]
)
def test_a_fit_matches_the_posterior_found_by_weighting_the_prior(tiny, name, prior):
    prepared, scatter = tiny
    precision = prior(4_000_000, 3, np.random.default_rng(0), tilted=True)
    weights = exact.likelihood_weights(precision, scatter, 7)
    strengths = exact.strengths_of(precision)
    network = fit(prepared, name, target_error=0.002)

    for delta in (0, 0.1, 0.3, 0.7):
        expected = weights @ (np.abs(strengths) > delta)
        assert network.probability(delta) == pytest.approx(expected, abs=0.015)
    estimate = network.estimate
    assert estimate.strength == pytest.approx(weights @ strengths, abs=0.008)
    bounds = np.quantile(strengths, [0.05, 0.95], axis=0, weights=weights, method="inverted_cdf")
    assert np.array([estimate.lower, estimate.upper]) == pytest.approx(bounds, abs=0.02)


def test_paired_flips_group_draws_stretches_and_extra_turns_leave_the_posterior_alone():
    scatter = 8 * np.array(
        [[1.6, 1.1, 0.8, 0.2], [1.1, 1.6, 0.9, -0.3], [0.8, 0.9, 1.3, 0.3], [0.2, -0.3, 0.3, 1]]
    )
    precision = exact.spike_and_slab(
        1_500_000, MARKERS, np.random.default_rng(0), (3, 1), tilted=True
    )
    weights = exact.likelihood_weights(precision, scatter, 8)
    strengths = exact.strengths_of(precision)
    options = sparse.SparseOptions(target_error=0.002)
    for width in (4, 3, 2):
        start = with_every_move(scatter, 8, Prior(3.0, 1.0), width)
        summary = summarise_sparse(run_chains(start, options, silent, focus=favour_two_columns))
        assert summary.posterior.inclusion == pytest.approx(weights @ (strengths != 0), abs=0.012)
        assert summary.strength == pytest.approx(weights @ strengths, abs=0.006)


def sparse_ranks(cases, claimed_cells):
    random = np.random.default_rng(1)
    ranks = []
    for precision in exact.spike_and_slab(20 * cases, MARKERS, random, (3, 1))[:cases]:
        scatter = exact.scatter_from(precision, 40, random) * claimed_cells / 40
        chain = with_every_move(scatter, claimed_cells, Prior(3.0, 1.0))(random)
        chain.advance(50)
        truth, draws = exact.strengths_of(precision), chain.advance(320)[1].joint
        edges = exact.rank_of(np.count_nonzero(truth), np.count_nonzero(draws, axis=1), random)
        ranks.append([*exact.rank_of(truth, draws, random), edges])
    return ranks


def test_sparse_passes_simulation_based_calibration():
    assert exact.calibrated(sparse_ranks(600, 40))


def test_calibration_notices_a_sampler_that_counts_each_cell_twice():
    assert not exact.calibrated(sparse_ranks(600, 80))


def test_horseshoe_passes_simulation_based_calibration():
    random = np.random.default_rng(2)
    ranks = []
    for precision in exact.graphical_horseshoe(20_000, MARKERS, random)[:500]:
        chain = horseshoe_with_every_move(exact.scatter_from(precision, 40, random), 40, random)
        truth, draws = exact.strengths_of(precision), chain.advance(900)[1][100::25]
        ranks.append(exact.rank_of(np.r_[truth, abs(truth)], np.c_[draws, abs(draws)], random))
    assert exact.calibrated(ranks)


@pytest.mark.parametrize(
    ("module", "prior"), [(sparse, exact.spike_and_slab), (horseshoe, exact.graphical_horseshoe)]
)
def test_prior_strengths_come_from_the_prior(tiny, module, prior):
    drawn = np.abs(module.prior_strengths(tiny[0], module.MODEL.options()))
    expected = np.abs(exact.strengths_of(prior(100_000, 3, np.random.default_rng(0))))
    for delta in (0, 0.1, 0.4):
        assert (drawn > delta).mean() == pytest.approx((expected > delta).mean(), abs=0.04)
