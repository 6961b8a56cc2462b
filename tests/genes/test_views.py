from dataclasses import replace
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from edgewise import analyse
from edgewise.core.errors import InputError
from edgewise.examples import regulons
from edgewise.stats.separation import open_path
from edgewise.study.summarise.from_cells import prepare_matrix
from edgewise.views.catalog import views
from edgewise.views.genes.overview import overview_positions
from tests.genes.problems import fit, regulated


def ask(network, name, **question):
    view = views()[name]
    return view.compute(network, view.question(**question))


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    table = pd.read_csv(regulons.write(tmp_path_factory.mktemp("regulons"))[0], index_col=0).T
    prepared = prepare_matrix(table.to_numpy(), list(table.columns))
    return replace(fit(prepared, **regulons.EXAMPLE.request), reference=regulons.EXAMPLE.reference)


@given(
    st.sets(st.sampled_from(list(combinations(range(8), 2))), min_size=5, max_size=14),
    st.permutations(range(8)),
    st.integers(0, 4),
    st.booleans(),
)
def test_separation_agrees_with_networkx(arcs, order, count, directed):
    graph = nx.empty_graph(8, nx.DiGraph if directed else nx.Graph)
    graph.add_edges_from(arcs)
    known = set(order[:count])
    for first, second in combinations(order[count:], 2):
        path = open_path([list(arc) for arc in arcs], first, second, known, directed=directed)
        if directed:
            assert bool(path) != nx.is_d_separator(graph, first, second, known)
        else:
            assert bool(path) == nx.has_path(graph.subgraph(set(graph) - known), first, second)
        assert len(set(path)) == len(path)
        assert all(tuple(sorted(step)) in arcs for step in pairwise(path))


def test_giving_a_colliders_child_opens_the_path():
    values = np.random.default_rng(1).normal(size=(2000, 4))
    values[:, 2] += 0.6 * (values[:, 0] + values[:, 1])
    values[:, 3] += values[:, 2]
    network = fit(values, "hill-climb", required=[("m1", "m3"), ("m2", "m3")])
    apart = ask(network, "separation", first="m1", second="m2")
    assert apart.independent
    assert [(s.gene, s.blocks, s.onwards) for s in apart.path] == [
        ("m1", False, True),
        ("m3", True, False),
        ("m2", False, None),
    ]
    joined = ask(network, "separation", first="m1", second="m2", given=["m4"])
    assert not joined.independent
    assert joined.partial_correlation == pytest.approx(-0.36 / 2.36, abs=0.05)
    with pytest.raises(InputError, match="two different genes"):
        ask(network, "separation", first="m1", second="m2", given=["m1"])
    with pytest.raises(InputError, match='no "lacZ"'):
        ask(network, "neighbourhood", gene="lacZ")


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("nodewise", {"regulators": ["m1", "m2"]}),
        ("hill-climb", {"regulators": ["m1", "m2"]}),
        ("hill-climb", {"regulators": ["m1", "m2"], "moralise": True}),
        ("hill-climb", {"forbidden": [("m3", "m4"), ("m4", "m3")]}),
    ],
)
def test_no_view_calls_an_untested_pair_independent(model, options):
    values = np.random.default_rng(4).normal(size=(500, 5))
    values[:, 3] += 2 * values[:, 2]
    network = fit(values, model, **options)
    answer = ask(network, "separation", first="m3", second="m4")
    assert answer.independent is None
    assert answer.partial_correlation == pytest.approx(0.89, abs=0.03)
    assert ask(network, "separation", first="m1", second="m3", given=["m4"]).independent is None
    assert ask(network, "separation", first="m1", second="m3", given=["m2"]).independent is True
    assert not ask(network, "edge", source="m3", target="m4").tested
    assert ask(network, "edge", source="m1", target="m4").tested
    listed = {(edge.source, edge.target): edge.tested for edge in ask(network, "graph").edges}
    assert not listed.get((2, 3))
    heatmaps = ask(network, "correlations")
    assert heatmaps.partial.data[0]["z"][heatmaps.order.index(2)][heatmaps.order.index(3)] is None


def test_graph_and_neighbourhood_agree_with_the_edge_table(example):
    table = example.edges().query("selected")
    truth = set(regulons.EXAMPLE.reference.pairs)
    graph = ask(example, "graph")
    names = graph.markers
    shown = {(names[e.source], names[e.target]): e.known for e in graph.edges if e.shown}
    assert shown == {pair: pair in truth for pair in zip(table.source, table.target, strict=True)}
    assert np.mean(list(shown.values())) > 0.9

    around = ask(example, "neighbourhood", gene="REG01")
    found = {partner.gene for partner in around.partners if partner.selected}
    assert found == set(table[table.source == "reg01"].target)
    strict = ask(example, "neighbourhood", gene="reg01", threshold=0.99).partners
    sure = set(table.query("source == 'reg01' and probability > 0.99").target)
    assert {partner.gene for partner in strict if partner.selected} == sure < found
    assert set(around.missed) == {target for source, target in truth if source == "reg01"} - found


def test_recovery_counts_the_edge_table_against_the_reference(example):
    table, truth = example.edges(), {frozenset(pair) for pair in regulons.EXAMPLE.reference.pairs}
    true = np.array([{a, b} in truth for a, b in zip(table.source, table.target, strict=True)])
    answer = ask(example, "recovery")
    assert (answer.true_links, answer.reference_pairs) == (true[table.selected].sum(), len(truth))
    assert answer.average_precision == pytest.approx(average_precision_score(true, table.score))
    curve, found = answer.figure.data[0], np.cumsum(true)
    drawn = set(zip(curve["x"], curve["y"], strict=True))
    for rank in {*range(1, 301), *np.flatnonzero(true) + 1} - {
        *np.flatnonzero(np.diff(table.score) == 0) + 1
    }:
        point = np.round([found[rank - 1] / len(truth), found[rank - 1] / rank], 5)
        assert tuple(point) in drawn
    assert sum(ask(example, "overview").known_links) == 2 * len(truth)
    with pytest.raises(InputError, match="No reference link"):
        ask(replace(example, reference=None), "recovery")


def test_hubs_and_communities_are_the_simulated_regulons(example):
    structure = ask(example, "structure")
    assert all(hub.regulator for hub in structure.hubs[:5])
    for community in structure.communities[:3]:
        assert community.regulator == example.markers[community.genes[0]]
    degrees = structure.degrees.data[0]
    assert np.dot(degrees["x"], degrees["y"]) == 2 * example.edges().selected.sum()


def test_views_of_a_network_without_edges():
    network = fit(np.random.default_rng(0).normal(size=(40, 210)), "glasso")
    assert len(ask(network, "overview").positions) == 210
    assert ask(network, "structure").unlinked == 210
    assert ask(network, "neighbourhood", gene="m1").partners == []
    assert ask(network, "separation", first="m1", second="m2").path == []


def test_layout_keeps_linked_genes_close_and_inside_the_frame():
    graph = nx.planted_partition_graph(12, 25, 0.3, 0.002, seed=1)
    pairs = np.array(graph.edges)
    places = overview_positions(340, pairs)
    lengths = np.linalg.norm(places[pairs[:, 0]] - places[pairs[:, 1]], axis=1)
    assert np.abs(places).max() <= 1
    assert np.median(lengths) < 0.25 * np.median(np.linalg.norm(places - places[::-1], axis=1))
    assert len(np.unique(places.round(3), axis=0)) == 340


def test_methods_are_compared_at_equal_sizes(example):
    answer = analyse(example, "methods", most_edges=500)
    curves = {(curve.method, curve.given_regulators): curve for curve in answer.curves}
    assert len(curves) == 9
    assert len(answer.figures) == 6
    for curve in curves.values():
        assert curve.edges[-1] == pytest.approx(500, rel=0.1 if "hub" in curve.method else 0.03)
        assert curve.true_links[-1] == sum(curve.network.known)
    truth = {frozenset(pair) for pair in regulons.EXAMPLE.reference.pairs}
    matrix = np.abs(np.triu(example.prepared.correlation(), 1))
    strongest = np.array(example.markers)[np.argwhere(matrix >= np.sort(matrix, axis=None)[-500])]
    baseline = curves["correlation", False]
    assert baseline.true_links[-1] == sum(frozenset(pair) in truth for pair in strongest)
    assert curves["nodewise", True].true_links[-1] > baseline.true_links[-1]


def test_on_noise_edges_help_in_sample_and_harm_held_out():
    network = fit(np.random.default_rng(2).normal(size=(100, 40)), "glasso")
    answer = analyse(network, "methods", most_edges=150)
    assert len(answer.figures) == 2
    for curve in answer.curves[:2]:
        assert curve.log_likelihood[-1] > 0 > curve.held_out_log_likelihood[-1]


def test_bootstrap_in_parts_equals_the_option():
    values = regulated(80, 15, 5)
    answer = analyse(fit(values, "hill-climb"), "bootstrap", resamples=50)
    table = fit(values, "hill-climb", bootstrap=50).edges().set_index(["source", "target"])
    expected = table.confidence[list(zip(answer.source, answer.target, strict=True))]
    assert answer.confidence == pytest.approx(expected.tolist())
    assert min(answer.confidence) < 0.9
    with pytest.raises(InputError, match="hill-climb"):
        analyse(fit(values, "glasso"), "bootstrap")
