"""Scores and posteriors, against closed forms and enumeration."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp, multigammaln, softmax

from edgewise.models.causal import scores
from edgewise.models.causal.averaging import THOROUGH, average_graphs
from edgewise.models.causal.environments import Moments
from edgewise.models.causal.exact import exact_posterior
from edgewise.models.causal.scores import Priors, mechanism_scores, parent_sets
from edgewise.simulation.pathways import simulate_experiments, simulate_pathway


def experiments(markers, perturbed, cells, seed):
    targets = {"c": []} | {f"c{marker}": [marker] for marker in range(perturbed)}
    table = simulate_experiments(simulate_pathway(markers, seed), targets, cells, seed)
    return np.array(np.split(table.iloc[:, :-1].to_numpy(), len(targets)))


def moments_of(conditions):
    counts = np.array([len(cells) for cells in conditions], float)
    scatter = np.array([np.cov(cells.T) * (len(cells) - 1) for cells in conditions])
    return Moments(scatter, counts - 1, np.mean(conditions, axis=1), counts)


def plain_priors(markers, conditions):
    allowed = ~np.eye(markers, dtype=bool)
    perturbed = np.full((conditions, markers), 0.1)
    return Priors(np.zeros(conditions, int), perturbed, allowed, np.zeros_like(allowed), 0.3)


def all_others(markers):
    return np.array([np.delete(np.arange(markers), marker) for marker in range(markers)])


def averaged(conditions, priors, effort=None):
    candidates, rng = all_others(len(priors.allowed)), np.random.default_rng(1)
    return average_graphs(moments_of(conditions), priors, candidates, rng, effort)


def log_marginal(cells):
    """The normal-Wishart marginal likelihood of these columns, in its textbook form."""
    count, size = cells.shape
    weight, degrees_of_freedom = scores.PRIOR_MEAN_WEIGHT, size + 2
    mean, prior = cells.mean(axis=0), scores.PRIOR_SCATTER * np.eye(size)
    scatter = (cells - mean).T @ (cells - mean) + np.outer(mean, mean) / (1 / weight + 1 / count)
    return size and (
        size / 2 * np.log(weight / (weight + count))
        - size * count / 2 * np.log(np.pi)
        + multigammaln((degrees_of_freedom + count) / 2, size)
        - multigammaln(degrees_of_freedom / 2, size)
        + degrees_of_freedom / 2 * np.linalg.slogdet(prior)[1]
        - (degrees_of_freedom + count) / 2 * np.linalg.slogdet(prior + scatter)[1]
    )


def log_mechanism(cells, child, parents):
    return log_marginal(cells[:, [*parents, child]]) - log_marginal(cells[:, list(parents)])


def test_a_mechanisms_score_is_the_product_of_its_predictions():
    conditions = experiments(3, 1, 6, 0)
    centre, scatter = np.zeros(3), scores.PRIOR_SCATTER * np.eye(3)
    weight, expected = scores.PRIOR_MEAN_WEIGHT, 0
    for seen, cell in enumerate(np.vstack(conditions)):
        shape = scatter * (weight + 1) / weight / (seen + 3)
        expected += stats.multivariate_t.logpdf(cell, centre, shape, seen + 3)
        expected -= stats.multivariate_t.logpdf(cell[:2], centre[:2], shape[:2, :2], seen + 3)
        scatter = scatter + np.outer(cell - centre, cell - centre) * weight / (weight + 1)
        centre, weight = (weight * centre + cell) / (weight + 1), weight + 1
    ours = mechanism_scores(moments_of(conditions), np.ones((1, 2), bool))
    assert ours[0b11, 0] == pytest.approx(expected)


@pytest.mark.parametrize(("cells", "constrained"), [(8, False), (30, True), (3000, False)])
def test_the_exact_posterior_equals_enumeration_on_four_markers(cells, constrained):
    conditions, priors = experiments(4, 2, cells, 5), plain_priors(4, 3)
    if constrained:
        priors.required[3, 0], priors.allowed[1, 2] = True, False
    splits = [np.array(own) for own in product([False, True], repeat=3) if not all(own)]
    families = {}
    for child, mask in product(range(4), parent_sets(4)):
        parents = tuple(np.flatnonzero(mask))
        if child not in parents:
            weights = [
                log_mechanism(np.vstack(conditions[~own]), child, parents)
                + sum(log_mechanism(alone, child, parents) for alone in conditions[own])
                + np.log(np.where(own, 0.1, 0.9)).sum()
                for own in splits
            ]
            families[child, parents] = logsumexp(weights), softmax(weights) @ splits
    graphs, weights, targets = [], [], []
    for arcs in parent_sets(12):
        graph = np.zeros((4, 4), bool)
        graph[~np.eye(4, dtype=bool)] = arcs
        permitted = (graph <= priors.allowed).all() and (graph >= priors.required).all()
        if permitted and not np.linalg.matrix_power(graph, 4).any():
            own = [families[child, tuple(np.flatnonzero(graph[:, child]))] for child in range(4)]
            graphs.append(graph)
            weights.append(sum(weight for weight, _ in own) + arcs.sum() * np.log(0.3))
            targets.append(np.column_stack([perturbed for _, perturbed in own]))
    assert constrained or len(graphs) == 543
    beliefs = averaged(conditions, priors)
    assert beliefs.arcs == pytest.approx(np.tensordot(softmax(weights), graphs, 1), abs=1e-8)
    assert beliefs.perturbed == pytest.approx(np.tensordot(softmax(weights), targets, 1), abs=1e-8)


@given(st.integers(0, 1000), st.sampled_from([0.1, 10, 5000]))
def test_each_markers_parent_sets_sum_to_one_at_any_scale(seed, scale):
    weights = np.random.default_rng(seed).normal(0, scale, (7, 64))
    assert exact_posterior(weights, all_others(7)).sum(axis=1) == pytest.approx(np.ones(7))


@given(st.integers(0, 1000))
def test_equivalent_graphs_get_the_same_probability(seed):
    cells = np.random.default_rng(seed).multivariate_normal([1, -2], [[1, 0.8], [0.8, 9]], 50)
    arcs = averaged([cells], plain_priors(2, 1)).arcs
    assert arcs[0, 1] == pytest.approx(arcs[1, 0])


@pytest.mark.parametrize(("cells", "seed"), [(25, 0), (700, 1), (700, 2)])
def test_mcmc_agrees_with_the_exact_posterior_on_ten_markers(cells, seed):
    conditions, priors = experiments(10, 2, cells, seed), plain_priors(10, 3)
    exact = averaged(conditions, priors)
    sampled = averaged(conditions, priors, replace(THOROUGH, sweeps=1000))
    assert ((exact.arcs > 0.1) & (exact.arcs < 0.9)).any()
    assert sampled.arcs == pytest.approx(exact.arcs, abs=0.04)
    assert sampled.perturbed == pytest.approx(exact.perturbed, abs=0.04)


def test_searching_the_splits_of_many_conditions_loses_little(monkeypatch):
    conditions, priors = experiments(8, 8, 60, 3), plain_priors(8, 9)
    complete = averaged(conditions, priors)
    monkeypatch.setattr(scores, "EVERY_SPLIT_UP_TO", 6)
    searched = averaged(conditions, priors)
    assert searched.arcs == pytest.approx(complete.arcs, abs=0.02)
    assert searched.perturbed == pytest.approx(complete.perturbed, abs=0.03)
