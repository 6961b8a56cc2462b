"""A pathway layout: causes to the left of their effects, and no line through another node."""

import numpy as np

from edgewise.core.arrays import Array

SWEEPS = 8
STARTS = 6
NODES_IN_ALL_STARTS = 120
CLEARANCE = 0.14


def layered_positions(nodes: int, arcs: Array) -> Array:
    """(nodes, 2) from -1 to 1. Where `arcs` form a cycle, the earlier ones win."""
    layer = _layers(nodes, arcs)
    depth = 2 * layer / layer.max() - 1 if layer.any() else np.zeros(nodes)
    widest = np.bincount(layer).max()
    slots = np.linspace(-1, 1, max(17, 3 * widest))
    spacing = min(0.34, 1.7 / widest)
    random, settled = np.random.default_rng(0), []
    for _ in range(max(1, min(STARTS, NODES_IN_ALL_STARTS // nodes))):
        across = _near_neighbours(layer, arcs, spacing, random.uniform(-1, 1, nodes))
        for _ in range(SWEEPS):
            before = across.copy()
            for node in np.argsort(layer, kind="stable"):
                trials = np.tile(across, (len(slots), 1))
                trials[:, node] = slots
                across[node] = slots[_clutter(trials, depth, arcs, node, spacing).argmin()]
            if (across == before).all():
                break
        cost = sum(_clutter(across[None], depth, arcs, node, spacing)[0] for node in range(nodes))
        settled.append((cost, across))
    across = min(settled, key=lambda found: found[0])[1]
    across -= (across.min() + across.max()) / 2
    return np.column_stack([depth, across / max(across.max(), 0.85)])


def _near_neighbours(layer: Array, arcs: Array, spacing: float, across: Array) -> Array:
    """A start for the search: each layer sorted by where its nodes' neighbours lie."""
    linked = np.eye(len(layer))
    linked[*arcs.T] = linked[*arcs[:, ::-1].T] = 1
    # Nodes that no path joins keep apart, in the order of their groups' first members.
    group = (np.linalg.matrix_power(linked, len(layer)) > 0).argmax(axis=1)
    for sweep in range(SWEEPS):
        for number in np.unique(layer)[:: -1 if sweep % 2 else 1]:
            own = np.flatnonzero(layer == number)
            order = np.lexsort((linked[own] @ across / linked[own].sum(axis=1), group[own]))
            across[own[order]] = spacing * (np.arange(len(own)) - (len(own) - 1) / 2)
    return across


def _layers(nodes: int, arcs: Array) -> Array:
    import networkx as nx

    graph = nx.empty_graph(nodes, nx.DiGraph)
    for parent, child in arcs.tolist():
        graph.add_edge(*((child, parent) if nx.has_path(graph, child, parent) else (parent, child)))
    layer = np.zeros(nodes, int)
    for number, generation in enumerate(nx.topological_generations(graph)):
        layer[generation] = number
    # A node moves up to its first child, and unlinked nodes get a layer of their own.
    for node in np.argsort(-layer, kind="stable").tolist():
        if graph.out_degree(node) > graph.in_degree(node):
            layer[node] = layer[list(graph.successors(node))].min() - 1
    layer[list(nx.isolates(graph))] = layer.max() + 1
    return np.unique(layer, return_inverse=True)[1]


def _clutter(across: Array, depth: Array, arcs: Array, node: int, spacing: float) -> Array:
    """(trials,) the cost that depends on `node`. `across` is (trials, nodes)."""
    row = (depth == depth[node]) & (np.arange(len(depth)) != node)
    gaps = np.abs(across[:, row] - across[:, [node]]) / spacing
    # However many crossings it would spare, no node may hide another.
    crowding = (np.maximum(0, 1 - gaps) + 1000 * (gaps < 0.5)).sum(axis=1)
    points = across + 1j * depth
    start, end = points[:, arcs[:, 0]], points[:, arcs[:, 1]]
    own = (arcs == node).any(axis=1)
    first, last = start[:, own, None], end[:, own, None]
    grazing = _grazing(points[:, None], first, last).sum(axis=(1, 2))
    grazing += _grazing(points[:, [node]], start, end).sum(axis=1)
    others = start[:, None], end[:, None]
    crossings = (_astride(first, last, *others) & _astride(*others, first, last)).sum(axis=(1, 2))
    length = ((first - last).real ** 2).sum(axis=(1, 2))
    return 40 * crowding + 8 * grazing + crossings + 2 * length + 0.05 * across[:, node] ** 2


def _grazing(point: Array, start: Array, end: Array) -> Array:
    """From 0 to 1, how nearly a line passes through a point between its ends. All are complex."""
    along = (point - start) / (end - start)
    near = np.maximum(0, 1 - np.abs(along.imag * (end - start)) / CLEARANCE)
    return near * (np.abs(along.real - 0.5) < 0.49)


def _astride(start: Array, end: Array, first: Array, second: Array) -> Array:
    """Whether two points lie on opposite sides of a line."""
    heading = np.conj(end - start)
    return (heading * (first - start)).imag * (heading * (second - start)).imag < -1e-12
