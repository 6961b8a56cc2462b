from itertools import combinations, permutations

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edgewise.analysis.layouts.markers import circle_order, force_positions


def crossings(order, pairs):
    spans = np.sort(np.argsort(order)[pairs], axis=1).tolist()
    return sum(a < c < b < d or c < a < d < b for (a, b), (c, d) in combinations(spans, 2))


def pairs_of(graph):
    return np.sort(np.array(list(graph.edges), int).reshape(-1, 2), axis=1)


@given(st.integers(2, 40), st.integers(0, 1000))
def test_a_tree_is_drawn_without_crossings(markers, seed):
    pairs = pairs_of(nx.random_labeled_tree(markers, seed=seed))
    order = circle_order(markers + 2, pairs)
    assert sorted(order) == list(range(markers + 2))
    assert crossings(order, pairs) == 0


def test_crossings_are_close_to_the_fewest_possible():
    excess = 0
    for seed in range(10):
        pairs = pairs_of(nx.gnm_random_graph(7, 12, seed=seed))
        fewest = min(crossings([0, *rest], pairs) for rest in permutations(range(1, 7)))
        excess += crossings(circle_order(7, pairs), pairs) - fewest
    assert excess <= 3


@given(st.integers(2, 25), st.integers(0, 30))
def test_force_layout_keeps_markers_apart_and_in_view(markers, edges):
    pairs = pairs_of(nx.gnm_random_graph(markers, min(edges, 2 * markers), seed=edges))
    places = force_positions(circle_order(markers, pairs), pairs)
    assert np.abs(places).max() <= 1 + 1e-9
    assert min(np.hypot(*(a - b)) for a, b in combinations(places, 2)) > 0.5 / np.sqrt(markers)
