import re
from itertools import product

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import poisson

import edgewise
from benchmarks.compendia import load, ranking_precision
from edgewise.core.errors import InputError
from edgewise.models.fitting import fit_network
from edgewise.models.nodewise.random_effect import RandomEffect
from edgewise.models.nodewise.sampler import run_chain
from edgewise.models.registry import get_model
from edgewise.simulation.graphs import simulate_network
from edgewise.study.summarise.from_cells import prepare_matrix
from tests.genes.problems import fit, regulated

MODELS = ["nodewise", "hill-climb", "glasso", "hub-glasso", "scale-free-glasso"]


def test_sampler_matches_enumeration_with_two_near_copies():
    generator = np.random.default_rng(0)
    predictors = generator.normal(size=(60, 6))
    predictors[:, 1] = predictors[:, 0] + 0.1 * predictors[:, 1]
    response = predictors[:, 0] + 0.35 * predictors[:, 2] + generator.normal(size=60)
    unit = np.column_stack([predictors, response])
    unit /= np.linalg.norm(unit, axis=0)
    sets, weights = np.array(list(product([False, True], repeat=6))), []
    for members in sets:
        own = unit[:, :6][:, members]
        covariance = np.eye(60) + 20 * own @ own.T
        squares = unit[:, 6] @ np.linalg.solve(covariance, unit[:, 6])
        weights.append(
            -3 * members.sum() - np.linalg.slogdet(covariance)[1] / 2 - 30 * np.log(squares)
        )
    means, uniforms = np.zeros(6), generator.random((40_000, 2, 6))
    run_chain(unit.T @ unit, np.zeros(6, bool), 60.0, 20.0, -3.0, uniforms, means)
    assert means == pytest.approx(softmax(weights) @ sets, abs=0.01)


def test_a_gene_is_left_out_of_its_own_random_effect():
    unit = regulated(30, 50, 1) / np.sqrt(30)
    products = unit.T @ np.linalg.solve(np.eye(30) + 2 * unit @ unit.T, unit)
    others = np.delete(unit, 7, axis=1)
    expected = unit.T @ np.linalg.solve(np.eye(30) + 2 * others @ others.T, unit)
    expected = expected[7] / np.sqrt(expected[7, 7] * np.diag(expected))
    assert RandomEffect(0.5, 2.0, products).correlations(7) == pytest.approx(expected)


def with_replicates_and_batches(truth, seed):
    arrays = np.repeat(truth.draw(120, seed), 3, axis=0) + 0.3 * truth.draw(360, seed + 1)
    batches = np.random.default_rng(seed).normal(size=(12, arrays.shape[1]))
    return arrays + 0.8 * arrays.std(axis=0) * np.repeat(batches, 30, axis=0)


@pytest.mark.parametrize("dependent", [False, True])
@pytest.mark.parametrize("kind", ["random", "hub", "scale-free"])
def test_is_not_overconfident(kind, dependent):
    truth = simulate_network(kind, 250, 11)
    values = with_replicates_and_batches(truth, 12) if dependent else truth.draw(120, 12)
    estimate = fit(values, "nodewise").estimate
    partial = -truth.precision[tuple(estimate.pairs.T)]
    true, probability = partial != 0, estimate.probability
    assert (probability > 0.9).sum() > 30
    assert (~true[probability > 0.9]).sum() <= poisson.ppf(
        0.95, (1 - probability[probability > 0.9]).sum()
    )
    assert (
        true[estimate.probability > 0.5].mean()
        > probability[estimate.probability > 0.5].mean() - 0.03
    )
    found = true & (probability > 0.5)
    assert (np.sign(estimate.strength) == np.sign(partial))[found].all()
    assert (estimate.lower <= estimate.upper).all()


def test_intervals_cover_the_true_partial_correlations():
    truth = simulate_network("random", 80, 13)
    estimate = fit(truth.draw(1500, 14), "nodewise").estimate
    true = truth.partial_correlations
    covered = (estimate.lower <= true) & (true <= estimate.upper)
    assert len(true) == len(estimate.pairs)
    assert 0.8 < covered[true != 0].mean() < 0.98


def test_replicates_and_batches_alone_make_hardly_an_edge():
    truth, selected = simulate_network("empty", 300, 15), []
    for seed in 16, 17, 18:
        values = with_replicates_and_batches(truth, seed)
        assert (np.abs(np.triu(np.corrcoef(values.T), 1)) > 0.3).sum() > 1000
        table = fit(values, "nodewise").edges()
        assert table.probability.max() < 0.9
        selected.append(table.selected.sum())
    assert np.mean(selected) <= 1


def test_the_table_opens_with_every_selected_edge_by_falling_probability(monkeypatch):
    values = with_replicates_and_batches(simulate_network("random", 250, 11), 12)
    table = fit(values, "nodewise").edges()
    selected = table.head(table.selected.sum())
    assert selected.selected.all()
    assert selected.score.to_numpy() == pytest.approx(selected.probability, abs=2e-6)

    monkeypatch.setattr("edgewise.models.nodewise.LISTED_PAIRS", 2 * len(selected))
    assert fit(values, "nodewise").edges().head(len(selected)).equals(selected)


@pytest.mark.parametrize("samples", [20, 100])
@pytest.mark.parametrize("noise", [0, 1], ids=["mostly zero", "with knockouts"])
def test_extreme_samples_shared_by_chance_make_no_sure_edge(samples, noise):
    generator = np.random.default_rng(19)
    values = noise * generator.normal(size=(samples, 300))
    for _ in range(2):
        values[generator.integers(samples, size=300), np.arange(300)] -= 20
    assert (np.triu(np.corrcoef(values.T), 1) > 0.65).sum() > 1
    assert fit(values, "nodewise").edges().probability.max() < 0.9


def test_listing_every_array_twice_does_not_add_false_edges():
    truth = simulate_network("random", 250, 17)
    estimate = fit(np.tile(truth.draw(100, 18), (2, 1)), "nodewise").estimate
    assert int(re.search(r"(\d+) effective samples", estimate.method)[1]) <= 110
    assert (truth.precision[tuple(estimate.pairs[estimate.probability > 0.5].T)] != 0).mean() > 0.85


def test_links_hardly_cross_between_real_genes_whose_arrays_were_shuffled_apart(shared):
    values, generator = load("m3d").values.to_numpy().copy(), np.random.default_rng(0)
    moved = generator.random(values.shape[1]) < 0.5
    values[:, moved] = values[generator.permutation(len(values))][:, moved]
    estimate = fit(values, "nodewise").estimate
    first, second = moved[estimate.pairs[estimate.probability > 0.5]].T
    assert len(first) > 1000
    assert (first != second).mean() < 0.01


def test_ranks_m3d_regulator_pairs_above_the_forests_figure(shared):
    m3d = load("m3d")
    estimate = fit(m3d.prepared, "nodewise", regulators=m3d.regulator_names).estimate
    assert ranking_precision(m3d, estimate.pairs, estimate.score) > 0.081


@pytest.mark.parametrize("genes", [12, 220])
def test_only_regulators_predict(genes):
    network = fit(regulated(100, genes, 2), "nodewise", regulators=["M1", "m2", "lacI"])
    table = network.edges()
    assert set(table[table.probability > 0].source) == {"m1", "m2"}
    assert "lacI" in network.notes[0].text
    assert not table.duplicated(["source", "target"]).any()


def test_refuses_too_few_samples():
    with pytest.raises(InputError, match="at least 8 samples"):
        fit(regulated(5, 30, 1), "nodewise")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("shape", [(30, 2), (12, 40), (60, 210)])
def test_a_copied_gene_gives_finite_repeatable_results(model, shape, monkeypatch):
    values = regulated(*shape, 3)
    values[:, -1] = values[:, 0]
    table = fit(values, model).edges()
    assert np.isfinite(table[["score", "partial_correlation"]]).all(axis=None)
    monkeypatch.setenv("EDGEWISE_THREADS", "1")
    assert table.equals(fit(values, model).edges())


@pytest.mark.parametrize("model", MODELS)
def test_raising_from_progress_cancels(model):
    def cancel(stage, fraction=None):
        raise KeyboardInterrupt

    chosen, prepared = get_model(model), prepare_matrix(regulated(60, 210, 4))
    with pytest.raises(KeyboardInterrupt):
        fit_network(prepared, chosen, chosen.options(), cancel)


def test_the_widest_real_compendium_converges_by_default(shared):
    assert edgewise.fit(shared / "ecoli" / "precise" / "log_tpm.csv.gz").convergence.settled
