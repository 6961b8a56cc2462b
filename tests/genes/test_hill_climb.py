from dataclasses import replace
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm

from benchmarks.harness import find_r, run_r
from edgewise.core.errors import InputError
from edgewise.models.hill_climb.climber import Climber
from edgewise.models.hill_climb.dag import compelled_arcs, fit_dag
from edgewise.models.hill_climb.learning import HillClimbOptions, rules_for
from edgewise.study.summarise.from_cells import prepare_cells
from tests.genes.problems import fit, regulated

tables = st.builds(regulated, st.integers(40, 300), st.integers(2, 9), st.integers(0, 999))


def arcs_of(pairs):
    return {(parent, child) for parent, child in pairs.tolist()}


def bic(values, arcs, gamma=0):
    """By least squares on the rows; lower is better."""
    samples, genes = values.shape
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    total = len(arcs) * (np.log(samples) + 4 * gamma * np.log(genes))
    for gene in range(genes):
        parents = standard[:, [parent for parent, child in arcs if child == gene]]
        residuals = standard[:, gene] - parents @ np.linalg.lstsq(parents, standard[:, gene])[0]
        total += samples * np.log(residuals.var())
    return total


def one_move_from(arcs, genes):
    for arc in permutations(range(genes), 2):
        moves = [arcs - {arc}, arcs - {arc} | {arc[::-1]}] if arc in arcs else [arcs | {arc}]
        yield from (move for move in moves if nx.is_directed_acyclic_graph(nx.DiGraph(list(move))))


@given(tables, st.sampled_from([0, 0.5]))
def test_ends_at_a_true_local_optimum(values, gamma):
    estimate = fit(values, "hill-climb", gamma=gamma).estimate
    arcs = arcs_of(estimate.pairs)
    reached = bic(values, arcs, gamma)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(list(arcs)))
    without = [bic(values, arcs - {arc}, gamma) for arc in map(tuple, estimate.pairs.tolist())]
    assert reached + estimate.score == pytest.approx(without, abs=1e-3)
    assert all(bic(values, m, gamma) > reached - 1e-6 for m in one_move_from(arcs, values.shape[1]))


def test_every_move_is_the_best_one_and_all_three_kinds_occur():
    kinds = set()
    for seed in range(4):
        generator = np.random.default_rng(seed)
        effects = np.triu(generator.uniform(0.5, 1, (8, 8)) * (generator.random((8, 8)) < 0.45), 1)
        values = (generator.normal(size=(2000, 8)) @ np.linalg.inv(np.eye(8) - effects))[:, ::-1]
        prepared = prepare_cells(values)
        climber = Climber(prepared.correlation(), 2000, rules_for(prepared, HillClimbOptions()))
        before = set()
        while climber.step(1) or not climber.at_top:
            after = arcs_of(climber.arcs)
            best = min(bic(values, move) for move in one_move_from(before, 8))
            assert bic(values, after) == pytest.approx(best, abs=1e-5)
            kinds.add(len(after) - len(before))
            before = after
    assert kinds == {1, 0, -1}


@pytest.mark.parametrize("seed", [0, 1])
def test_bic_is_as_good_as_bnlearns(tmp_path, seed):
    if not find_r("bnlearn"):
        pytest.skip("bnlearn is not installed")
    # More than 64 genes, so that the bit sets span words.
    values = regulated(200, 70, seed, parents=3)[:, np.random.default_rng(seed).permutation(70)]
    pd.DataFrame(values).to_csv(tmp_path / "values.csv", index=False)
    script = 'cat(gsub("X", "", t(arcs(hc(read.csv(commandArgs(TRUE)[1]))))))'
    theirs = np.array(run_r("bnlearn", script, tmp_path / "values.csv").split(), int).reshape(-1, 2)
    ours = arcs_of(fit(values, "hill-climb").estimate.pairs)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(list(ours)))
    assert bic(values, ours) <= bic(values, arcs_of(theirs)) + 1e-6


@given(tables)
def test_dag_and_precision_matrix_give_one_log_likelihood_and_the_moral_graph(values):
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    matrix, genes = np.corrcoef(values.T), values.shape[1]
    dag = fit_dag(matrix, fit(values, "hill-climb").estimate.pairs)
    effects = np.zeros((genes, genes))
    effects[tuple(dag.arcs.T)] = dag.coefficients
    by_regressions = norm.logpdf(standard, standard @ effects, np.sqrt(dag.variances)).sum(axis=1)
    precision = dag.precision()
    joint = multivariate_normal(cov=np.linalg.inv(precision.dense())).logpdf(standard)
    assert joint == pytest.approx(by_regressions)
    assert precision.log_likelihood(matrix) == pytest.approx(by_regressions.mean())
    moral = fit(values, "hill-climb", moralise=True).table()
    expected = nx.moral_graph(nx.DiGraph(dag.arcs.tolist())).edges
    assert arcs_of(moral.pairs[moral.selected]) == {tuple(sorted(edge)) for edge in expected}
    rebuilt, (first, second) = np.eye(genes), moral.pairs.T
    rebuilt[first, second] = rebuilt[second, first] = moral.frame()["precision"]
    rebuilt[first, first] = moral.frame()["source_precision"]
    rebuilt[second, second] = moral.frame()["target_precision"]
    assert rebuilt == pytest.approx(precision.dense())


@given(st.sets(st.sampled_from(list(combinations(range(6), 2))), min_size=1, max_size=8))
def test_compelled_arcs_are_those_that_every_equivalent_graph_shares(chosen):
    def colliders(arcs):
        joined = {frozenset(arc) for arc in arcs}
        meeting = ((a, b, c) for (a, b), (c, d) in permutations(arcs, 2) if b == d)
        return {(a, b, c) for a, b, c in meeting if {a, c} not in joined}

    arcs = sorted(chosen)
    equivalent = [
        turned
        for turned in product(*[(arc, arc[::-1]) for arc in arcs])
        if colliders(turned) == colliders(arcs)
        and nx.is_directed_acyclic_graph(nx.DiGraph(list(turned)))
    ]
    expected = [all(arc in graph for graph in equivalent) for arc in arcs]
    assert compelled_arcs(np.array(arcs)).tolist() == expected


def test_keeps_to_required_and_forbidden_arcs_and_to_regulators():
    values = regulated(300, 12, 1)
    free = fit(values, "hill-climb").edges()
    best = free.source[0], free.target[0]
    table = fit(values, "hill-climb", required=[("M12", "m3")], forbidden=[best]).edges()
    arcs = set(zip(table.source, table.target, strict=True))
    assert ("m12", "m3") in arcs
    assert best not in arcs
    assert set(fit(values, "hill-climb", regulators=["m1", "m2"]).edges().source) == {"m1", "m2"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("m1", "m2"), ("m2", "m3"), ("m3", "m1")]}, "form a cycle"),
        ({"required": [("m1", "m1")]}, "form a cycle"),
        ({"required": [("m1", "m2")], "forbidden": [("m1", "m2")]}, "also forbidden"),
        ({"forbidden": [("m1", "lacZ")]}, '"lacZ"'),
        ({"regulators": ["lacI"]}, "None of the regulators"),
    ],
)
def test_refuses_rules_that_cannot_be_kept(options, message):
    with pytest.raises(InputError, match=message):
        fit(regulated(50, 4, 1), "hill-climb", **options)


def test_stops_at_a_number_of_arcs_or_of_moral_edges():
    values = regulated(100, 220, 2)
    assert len(fit(values, "hill-climb", edges=300).edges()) == 300
    assert 500 <= len(fit(values, "hill-climb", edges=500, moralise=True).edges()) <= 505


def test_bootstrap_is_sure_of_a_colliders_arrows_but_not_of_a_lone_arcs():
    values = np.random.default_rng(3).normal(size=(600, 5))
    values[:, 2] += 0.6 * (values[:, 0] + values[:, 1])
    values[:, 4] += values[:, 3]
    table = fit(values, "hill-climb", bootstrap=40).edges().set_index(["source", "target"])
    lone = ("m4", "m5") if ("m4", "m5") in table.index else ("m5", "m4")
    assert table.loc[[("m1", "m3"), ("m2", "m3"), lone], "confidence"].min() == 1
    assert table.compelled["m1", "m3"]
    assert table.direction_confidence["m1", "m3"] > 0.6
    assert not table.compelled[lone]
    assert table.direction_confidence[lone] < 0.3


def test_an_arrow_is_drawn_only_if_most_resamples_point_that_way():
    values = np.random.default_rng(3).normal(size=(600, 3))
    values[:, 2] += 0.6 * (values[:, 0] + values[:, 1])
    network = fit(values, "hill-climb")
    assert network.table().oriented.tolist() == [True, True]
    resampled = replace(network.estimate, direction_confidence=np.array([0.08, 0.9]))
    table = replace(network, estimate=resampled).table()
    assert table.oriented.tolist() == [False, True]
