"""Where markers are drawn. The page and the exported SVG share these positions."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.results.kinds import Difference
from edgewise.results.network import Network, OwnNetwork

EDGES_A_MARKER = 3
SIFTING_ROUNDS = 8
SPREADING_ROUNDS = 60


def guiding_pairs(network: Network) -> Array:
    """(pairs, 2) the selected edges, or the strongest of them where they would only tangle."""
    # Every population is drawn on the one layout.
    network = network.whole if isinstance(network, OwnNetwork) else network
    estimate, table = network.estimate, network.table()
    shown = table.shown
    if isinstance(estimate, Difference):
        # One layout has to suit both conditions' networks too.
        shown = shown | (estimate.sides.probability > 0.5).any(axis=0)
    strongest = table.best[shown[table.best]][: EDGES_A_MARKER * len(network.markers)]
    return np.unique(np.sort(estimate.pairs[strongest], axis=1), axis=0)


def circle_order(markers: int, pairs: Array) -> list[int]:
    """An order round the circle with few crossings: depth first, then sifted.

    Sifting moves each marker in turn to its best place (Baur and Brandes 2004).
    """
    import networkx as nx

    graph = nx.Graph(pairs.tolist())
    groups = sorted(nx.connected_components(graph), key=len, reverse=True)
    order = []
    for group in groups:
        walk = list(nx.dfs_preorder_nodes(graph, min(sorted(group), key=graph.degree)))
        order += _sifted(walk, pairs[np.isin(pairs[:, 0], walk)])
    return order + [marker for marker in range(markers) if marker not in graph]


def _sifted(order: list[int], pairs: Array) -> list[int]:
    for _ in range(SIFTING_ROUNDS):
        improved = False
        for marker in list(order):
            others = [other for other in order if other != marker]
            crossings = _crossings_by_place(marker, others, pairs)
            if crossings.min() < crossings[order.index(marker)]:
                others.insert(int(crossings.argmin()), marker)
                order, improved = others, True
        if not improved:
            break
    return order


def _crossings_by_place(marker: int, others: list[int], pairs: Array) -> Array:
    """How many edges cross the marker's own, for each place at which it could be inserted."""
    place = np.zeros(pairs.max() + 1, int)
    place[others] = np.arange(len(others))
    own = (pairs == marker).any(axis=1)
    neighbours = place[pairs[own][pairs[own] != marker]][:, None]
    start, end = np.sort(place[pairs[~own]], axis=1).T
    inside = ((start < neighbours) & (neighbours < end)).sum(axis=0)
    outside = ((neighbours < start) | (end < neighbours)).sum(axis=0)
    places = np.arange(len(others) + 1)[:, None]
    return np.where((start < places) & (places <= end), outside, inside).sum(axis=1)


def circle_positions(order: list[int]) -> Array:
    """(markers, 2) clockwise from the top, with y downwards."""
    angles = 2 * np.pi * np.argsort(order) / len(order)
    return np.column_stack([np.sin(angles), -np.cos(angles)])


def force_positions(order: list[int], pairs: Array) -> Array:
    """(markers, 2) from -1 to 1, with linked markers close together."""
    import networkx as nx

    graph = nx.empty_graph(len(order))
    graph.add_edges_from(pairs.tolist())
    steps = dict(nx.all_pairs_shortest_path_length(graph))
    # A finite distance between unlinked groups keeps them from flying apart.
    apart = max(2.0, 0.5 * np.sqrt(len(order)))
    distances = {a: {b: steps[a].get(b, apart) for b in graph} for a in graph}
    positions = nx.kamada_kawai_layout(graph, distances, dict(enumerate(circle_positions(order))))
    places = _filling_box(np.array([positions[marker] for marker in graph]))
    gap = 1.4 / np.sqrt(len(order))
    for _ in range(SPREADING_ROUNDS):
        offsets = places[:, None] - places
        lengths = np.linalg.norm(offsets, axis=2, keepdims=True) + 1e-9
        places += 0.25 * (offsets / lengths * (gap - lengths).clip(0)).sum(axis=1)
    return _filling_box(places)


def _filling_box(places: Array) -> Array:
    low, high = places.min(axis=0), places.max(axis=0)
    # A nearly straight chain stays straight.
    return (2 * places - low - high) / np.maximum(high - low, 0.6 * (high - low).max())
