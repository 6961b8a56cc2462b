import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from sklearn.covariance import graphical_lasso as sklearn_lasso

from benchmarks.compendia import load
from edgewise.core.errors import LimitError
from edgewise.models import scale_free_glasso
from edgewise.models.hub_glasso import hub_lasso
from edgewise.models.penalised.solver import graphical_lasso
from edgewise.stats.metrics import average_precision
from tests.genes.problems import correlation, fit, regulated

LASSOS = ["glasso", "hub-glasso", "scale-free-glasso"]
problems = st.builds(correlation, st.integers(6, 80), st.integers(2, 30), st.integers(0, 999))


def assert_optimal(matrix, precision, penalties, tolerance=1e-4):
    assert np.linalg.eigvalsh(precision).min() > 0
    gap = np.linalg.inv(precision) - matrix
    assert (np.abs(gap) <= penalties + tolerance).all()
    present = precision != 0
    assert gap[present] == pytest.approx((penalties * np.sign(precision))[present], abs=tolerance)


@given(problems, st.floats(0.03, 1.1), st.floats(0.03, 1.1))
def test_lasso_is_optimal_from_a_cold_start_and_from_any_other_penalty(matrix, first, second):
    cold = graphical_lasso(matrix, first)
    assert_optimal(matrix, cold.precision.dense(), first)
    assert_optimal(matrix, graphical_lasso(matrix, second, cold).precision.dense(), second)


def test_lasso_is_optimal_on_a_wide_table_with_copied_genes():
    values = regulated(40, 260, 1)
    values[:, -5:] = values[:, :5]
    matrix = np.corrcoef(values.T)
    solution = graphical_lasso(matrix, 0.55)
    assert len(solution.blocks) > 1
    assert_optimal(matrix, solution.precision.dense(), 0.55, 1e-3)


def sklearn_precision(matrix, penalty):
    shifted = matrix + penalty * np.eye(len(matrix))
    return sklearn_lasso(shifted, penalty, tol=1e-8, enet_tol=1e-10, max_iter=1000)[1]


def test_sachs_path_and_ebic_choice_match_scikit_learn(sachs_baseline, sachs_consensus):
    network, matrix = fit(sachs_baseline, "glasso"), sachs_baseline.correlation()
    path, upper = network.estimate, np.triu_indices(11, 1)
    assert path.penalties == pytest.approx(np.geomspace(0.8, 0.002, 60))
    ebic = []
    for penalty, strengths in zip(path.penalties, path.strengths, strict=True):
        precision = sklearn_precision(matrix, penalty)
        scale = np.sqrt(np.diag(precision))
        assert strengths == pytest.approx(-(precision / np.outer(scale, scale))[upper], abs=5e-4)
        assert_optimal(matrix, graphical_lasso(matrix, penalty).precision.dense(), penalty, 2e-5)
        deviance = 852 * ((matrix * precision).sum() - np.linalg.slogdet(precision)[1])
        ebic.append(deviance + np.count_nonzero(precision[upper]) * np.log(852 * 11**2))
    assert path.chosen == np.argmin(ebic)

    known = {frozenset(arc) for arc in sachs_consensus}
    table = network.pair_table()
    true = np.array([{a, b} in known for a, b in zip(table.source, table.target, strict=True)])
    assert (table.selected.sum(), true[table.selected].sum()) == (18, 11)
    twelve = path.strengths[np.abs(path.penalties - 0.052).argmin()] != 0
    assert (twelve.sum(), true[twelve].sum()) == (12, 9)
    assert average_precision(table.score.to_numpy(), true) == pytest.approx(0.72, abs=0.02)


def shrink(values, by):
    return np.sign(values) * np.maximum(np.abs(values) - by, 0)


def hub_lasso_by_admm(matrix, plain, on_edges, on_hubs, rounds=1500):
    """The algorithm of Tan et al. 2014, which shares nothing with Edgewise's."""
    off = 1 - np.eye(len(matrix))
    copies, duals = np.zeros((2, 3, *matrix.shape))
    for _ in range(rounds):
        for_theta, for_v, for_z = copies - duals
        values, vectors = np.linalg.eigh(for_theta - matrix)
        theta = (vectors * (values + np.sqrt(values**2 + 4)) / 2) @ vectors.T
        v = shrink(for_v, on_edges) * off
        v *= np.maximum(0, 1 - on_hubs / np.maximum(np.linalg.norm(v, axis=0), 1e-12))
        parts = np.array([theta, v + for_v * (1 - off), shrink(for_z, plain * off)])
        a, b, c = parts + duals
        gamma = (a - b - b.T - c) / 6
        copies = np.array([a - gamma, b + gamma + gamma.T, c + gamma])
        duals += parts - copies
    return theta, np.flatnonzero(np.abs(v).sum(axis=0))


@pytest.mark.parametrize(
    ("samples", "penalties"), [(100, (0.4, 0.3, 0.9)), (15, (0.5, 0.4, 1.2)), (60, (0.2, 0.1, 0.6))]
)
def test_hub_lasso_matches_admm(samples, penalties):
    matrix = correlation(samples, 24, 2)
    expected, hubs = hub_lasso_by_admm(matrix, *penalties)
    solution = hub_lasso(matrix, penalties)
    assert 0 < len(hubs) < 24
    assert solution.precision.dense() == pytest.approx(expected, abs=1e-3)
    assert sorted(solution.hubs) == hubs.tolist()


@given(problems, st.floats(0.1, 1), st.floats(0.2, 2.5), st.floats(0.3, 5))
def test_hub_lasso_meets_its_dual_constraints(matrix, plain, edge_ratio, hub_ratio):
    solution = hub_lasso(matrix, (plain, edge_ratio * plain, hub_ratio * plain))
    gap = np.linalg.inv(solution.precision.dense()) - matrix
    norms = np.linalg.norm(shrink(2 * gap, edge_ratio * plain), axis=0)
    assert solution.converged
    assert np.diag(gap) == pytest.approx(0, abs=1e-3)
    assert np.abs(gap).max() < plain + 1e-3
    assert norms.max() < hub_ratio * plain + 2e-3
    assert norms[solution.hubs] == pytest.approx(hub_ratio * plain, abs=2e-3)


@given(problems, st.floats(0.03, 0.4), st.integers(1, 3))
def test_each_scale_free_round_is_optimal_for_the_last_ones_weights(matrix, alpha, rounds):
    def after(count):
        options = scale_free_glasso.ScaleFreeOptions(rounds=count)
        solve = scale_free_glasso.problem(matrix, options).solve
        return solve(alpha, None, lambda: None).precision.dense()

    last = after(rounds - 1) if rounds > 1 else np.eye(len(matrix))
    weights = 1 / np.abs(last).sum(axis=1)
    penalties = alpha * (weights + weights[:, None])
    np.fill_diagonal(penalties, 2 * alpha / np.diag(last))
    assert_optimal(matrix, after(rounds), penalties, 1e-3)


@pytest.mark.parametrize("model", LASSOS)
@pytest.mark.parametrize(("genes", "edges"), [(20, 17), (230, 600)])
def test_finds_the_penalty_for_a_number_of_edges(model, genes, edges):
    values = regulated(120, genes, 3)
    network = fit(values, model, edges=edges)
    table = network.edges()
    # A gene brings many edges at once when it becomes a hub.
    assert table.selected.sum() == pytest.approx(edges, rel=0.05 if "hub" in model else 0.01)
    assert len(table) == (190 if genes == 20 else table.selected.sum())
    again = fit(values, model, penalty=network.estimate.penalties[network.estimate.chosen]).edges()
    assert again.selected.sum() == pytest.approx(table.selected.sum(), rel=0.01)


@pytest.mark.parametrize("model", LASSOS)
@pytest.mark.parametrize("shape", [(500, 15), (10, 60), (40, 300)])
def test_independent_genes_get_no_edges_by_default(model, shape):
    assert not fit(np.random.default_rng(4).normal(size=shape), model).edges().selected.any()


@pytest.mark.parametrize("model", LASSOS)
def test_few_samples_still_show_correlations_far_past_chance(model):
    generator = np.random.default_rng(7)
    values = generator.normal(size=(40, 150))
    values[:, :8] += 4 * generator.normal(size=(40, 1))
    estimate = fit(values, model).table()
    assert estimate.selected.sum() >= 7
    assert estimate.pairs[estimate.selected].max() == 7


def test_says_when_there_are_fewer_pairs_than_edges_asked_for():
    network = fit(regulated(200, 4, 5), "glasso", edges=50)
    assert "the nearest gave 6" in network.notes[0].text


def test_takes_a_penalty_or_a_number_of_edges_but_not_both():
    with pytest.raises(ValidationError, match="not both"):
        fit(regulated(20, 4, 5), "glasso", edges=3, penalty=0.1)


def test_refuses_a_penalty_that_gives_too_many_edges(monkeypatch):
    monkeypatch.setattr("edgewise.models.penalised.estimates.MOST_EDGES", 500)
    with pytest.raises(LimitError, match="Raise the penalty"):
        fit(regulated(40, 210, 6), "glasso", penalty=0.001)


def test_m3d_reference_figures(shared):
    m3d = load("m3d")

    def figures(**options):
        pairs = fit(m3d.prepared, **options).estimate.pairs
        return len(pairs), np.isin(m3d.regulators, pairs).sum(), m3d.match.holds(pairs).sum()

    assert figures(model="glasso", penalty=0.8) == pytest.approx((2591, 40, 148), abs=1)
    assert figures(model="hill-climb", edges=2000) == pytest.approx((2000, 156, 91), rel=0.1)
