"""Greedy search over acyclic graphs under a Gaussian score.

A move is valued by the factor by which it multiplies the product of the residual variances, with
the penalty folded in, so that no logarithm is taken: below one it improves the score. A move
changes the factors of one or two children only, and bit sets of descendants rule out cycles.
"""

from typing import NamedTuple

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel

NEVER = 1e30
# Factors closer than this are equal, as are those of an arc's two directions between orphans.
TIE = 1e-11
LEAST_VARIANCE = 1e-8
ONE = np.uint64(1)


class Search(NamedTuple):
    correlation: Array
    allowed: Array
    """[child, parent]"""
    arc_factor: float
    """What the penalty for one more arc multiplies by."""
    factors: Array
    """[child, parent] for adding that arc."""
    parents: Array
    """(nodes, most parents)"""
    parent_counts: Array
    descendants: Array
    """(nodes, words) bit sets, each holding the node itself."""
    best_parent: Array
    best_factor: Array
    """(nodes,) of the best addition when last looked at. It may since have come to make a cycle."""
    arcs: Array
    """(2, room) parents and children; required arcs come first."""
    arc_factors: Array
    """(2, room) for deleting each arc, and for adding its reverse."""
    counts: Array
    """Arcs, required arcs, moves."""


@kernel
def _holds(bits: Array, row: int, node: int) -> bool:
    return (bits[row, node >> 6] >> np.uint64(node & 63)) & ONE != 0


@kernel
def _find_best_parent(search: Search, child: int) -> None:
    row, descendants = search.factors[child], search.descendants
    best, factor = -1, 1.0
    for node in range(len(row)):
        if row[node] < factor - TIE and not _holds(descendants, child, node):
            best, factor = node, row[node]
    search.best_parent[child], search.best_factor[child] = best, factor


@kernel
def rescore(search: Search, child: int) -> None:
    """Value every change to one child's parents."""
    correlation, parents, count = search.correlation, search.parents, search.parent_counts[child]
    row, allowed, size = search.factors[child], search.allowed[child], len(correlation)
    factor, spread = np.empty((count, size)), np.empty(size)
    for i in range(size):
        row[i], spread[i] = correlation[child, i], 1.0
    for a in range(count):
        parent = parents[child, a]
        for i in range(size):
            factor[a, i] = correlation[parent, i]
        for b in range(a):
            overlap = factor[b, parent]
            for i in range(size):
                factor[a, i] -= overlap * factor[b, i]
        scale = 1 / np.sqrt(max(spread[parent], LEAST_VARIANCE))
        effect = row[parent] * scale
        for i in range(size):
            factor[a, i] *= scale
            row[i] -= effect * factor[a, i]
            spread[i] -= factor[a, i] ** 2
    left = max(spread[child], LEAST_VARIANCE)
    cost = search.arc_factor if count < parents.shape[1] else NEVER
    for i in range(size):
        after = max(left - row[i] ** 2 / max(spread[i], LEAST_VARIANCE), LEAST_VARIANCE)
        row[i] = cost * after / left if allowed[i] & (spread[i] > LEAST_VARIANCE) else NEVER
    _find_best_parent(search, child)
    # A column of the Cholesky factor's inverse gives one parent's coefficient and its variance.
    for a in range(count):
        coefficient = variance = 0.0
        for b in range(a, count):
            value = 1.0 if a == b else 0.0
            for c in range(a, b):
                value -= factor[c, parents[child, b]] * spread[c]
            spread[b] = value / max(factor[b, parents[child, b]], LEAST_VARIANCE)
            coefficient += spread[b] * factor[b, child]
            variance += spread[b] ** 2
        row[parents[child, a]] = (1 + coefficient**2 / variance / left) / search.arc_factor
    arcs, arc_factors = search.arcs, search.arc_factors
    for arc in range(search.counts[0]):
        if arcs[1, arc] == child:
            arc_factors[0, arc] = row[arcs[0, arc]]
        elif arcs[0, arc] == child:
            arc_factors[1, arc] = row[arcs[1, arc]]
    for a in range(count):
        row[parents[child, a]] = NEVER


@kernel
def add_arc(search: Search, parent: int, child: int) -> None:
    arc, descendants = search.counts[0], search.descendants
    search.arcs[0, arc], search.arcs[1, arc] = parent, child
    search.arc_factors[1, arc] = search.factors[parent, child]
    search.counts[0] += 1
    search.parents[child, search.parent_counts[child]] = parent
    search.parent_counts[child] += 1
    for node in range(len(descendants)):
        if _holds(descendants, node, parent) and not _holds(descendants, node, child):
            for word in range(descendants.shape[1]):
                descendants[node, word] |= descendants[child, word]
    rescore(search, child)


@kernel
def _delete_arc(search: Search, arc: int) -> None:
    arcs, parents, counts = search.arcs, search.parents, search.parent_counts
    parent, child = arcs[0, arc], arcs[1, arc]
    search.counts[0] -= 1
    for side in range(2):
        arcs[side, arc] = arcs[side, search.counts[0]]
        search.arc_factors[side, arc] = search.arc_factors[side, search.counts[0]]
    counts[child] -= 1
    for a in range(counts[child]):
        if parents[child, a] == parent:
            parents[child, a] = parents[child, counts[child]]
    # Descendants are gathered again from the leaves up.
    old = search.descendants
    size, words = old.shape
    new, waiting = np.zeros((size, words), np.uint64), np.zeros(size, np.int64)
    for other in range(search.counts[0]):
        waiting[arcs[0, other]] += 1
    ready, top = np.empty(size, np.int64), 0
    for node in range(size):
        new[node, node >> 6] = ONE << np.uint64(node & 63)
        if waiting[node] == 0:
            ready[top] = node
            top += 1
    while top:
        top -= 1
        node = ready[top]
        for a in range(counts[node]):
            above = parents[node, a]
            for word in range(words):
                new[above, word] |= new[node, word]
            waiting[above] -= 1
            if waiting[above] == 0:
                ready[top] = above
                top += 1
        for word in range(words):
            if old[node, word] != new[node, word]:
                for freed in range(word * 64, min(size, word * 64 + 64)):
                    factor = search.factors[node, freed]
                    if factor < search.best_factor[node] and not _holds(new, node, freed):
                        search.best_parent[node], search.best_factor[node] = freed, factor
                old[node, word] = new[node, word]
    rescore(search, child)


@kernel
def reverse_arc(search: Search, arc: int) -> None:
    parent, child = search.arcs[0, arc], search.arcs[1, arc]
    _delete_arc(search, arc)
    add_arc(search, child, parent)


@kernel
def climb(search: Search, most_moves: int, most_arcs: int) -> bool:
    """Take the best move until none improves (True), or a limit is reached (False)."""
    arcs, arc_factors, descendants = search.arcs, search.arc_factors, search.descendants
    best_parent, best_factor = search.best_parent, search.best_factor
    parents, parent_counts = search.parents, search.parent_counts
    for _ in range(most_moves):
        if search.counts[0] >= most_arcs:
            return False
        child, factor = -1, 1 - TIE
        for node in range(len(best_factor)):
            if best_factor[node] < factor + TIE:
                if best_parent[node] >= 0 and _holds(descendants, node, best_parent[node]):
                    _find_best_parent(search, np.int64(node))
                tied = child >= 0 and best_factor[node] < factor + TIE
                if best_factor[node] < factor - TIE or (
                    tied and 0 <= best_parent[node] < best_parent[child]
                ):
                    child, factor = node, best_factor[node]
        chosen, turn = -1, False
        for arc in range(search.counts[1], search.counts[0]):
            if arc_factors[0, arc] < factor - TIE:
                chosen, turn, factor = arc, False, arc_factors[0, arc]
            if arc_factors[0, arc] * arc_factors[1, arc] < factor - 100 * TIE:
                source, target, detour = arcs[0, arc], arcs[1, arc], False
                for a in range(parent_counts[target]):
                    if parents[target, a] != source and _holds(
                        descendants, source, parents[target, a]
                    ):
                        detour = True
                        break
                if not detour:
                    chosen, turn, factor = arc, True, arc_factors[0, arc] * arc_factors[1, arc]
        if turn:
            reverse_arc(search, np.int64(chosen))
        elif chosen >= 0:
            _delete_arc(search, np.int64(chosen))
        elif child >= 0:
            add_arc(search, best_parent[child], np.int64(child))
        else:
            return True
        search.counts[2] += 1
    return False


@kernel
def rescore_all(search: Search) -> None:
    for child in range(len(search.parents)):
        rescore(search, child)


@kernel
def turn_covered_arcs(search: Search, coins: Array) -> None:
    """Reverse, where its coin says so, each arc whose ends have the same other parents.

    That keeps the score, as it stays within the equivalence class, but opens other moves.
    """
    parents, counts = search.parents, search.parent_counts
    for arc in range(search.counts[1], search.counts[0]):
        parent, child = search.arcs[0, arc], search.arcs[1, arc]
        if coins[arc] and counts[child] == counts[parent] + 1 and search.allowed[parent, child]:
            shared = 0
            for a in range(counts[child]):
                for b in range(counts[parent]):
                    shared += parents[child, a] == parents[parent, b]
            if shared == counts[parent]:
                reverse_arc(search, arc)
