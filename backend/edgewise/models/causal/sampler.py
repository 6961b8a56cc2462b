"""The posterior over directed acyclic graphs by MCMC, for more markers than the exact sum takes.

Each step redraws the parents of four neighbouring markers together from their exact conditional
(blocked Gibbs; Goudie and Mukherjee 2016), so it can reverse arrows and rewire around them at
once. Chains start from annealed orders of the markers, which find the main modes quickly.
"""

from dataclasses import dataclass
from functools import cache
from itertools import permutations

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.causal.exact import subset_sums
from edgewise.models.causal.scores import IMPOSSIBLE, parent_sets

BLOCK = 4
UNUSED = np.log(1e-5)
"""A parent set this far below its own subsets is left out."""
TEMPERATURES = np.geomspace(100, 1, 150)


@cache
def _block_graphs() -> Array:
    """(543, BLOCK) every acyclic graph on a block, as each member's bit mask of parents."""
    graphs = (np.arange(2 ** (BLOCK * BLOCK))[:, None] >> BLOCK * np.arange(BLOCK)) % 2**BLOCK
    acyclic = np.zeros(len(graphs), bool)
    for order in permutations(range(BLOCK)):
        earlier = np.empty(BLOCK, int)
        earlier[list(order)] = np.cumsum([0, *(1 << member for member in order[:-1])])
        acyclic |= ~(graphs & ~earlier).any(axis=1)
    return graphs[acyclic]


@dataclass
class Chain:
    chosen: Array
    """(markers,) each marker's parent set, as a position in the sampler's lists."""
    visits: Array
    random: np.random.Generator


class Sampler:
    def __init__(self, log_weights: Array, candidates: Array, closeness: Array) -> None:
        """`closeness`, (markers, markers), says which markers are best redrawn together."""
        markers = len(candidates)
        self._shape = log_weights.shape
        self._sums = np.array([subset_sums(row) for row in log_weights])
        used = (log_weights - self._sums > UNUSED) & (log_weights > IMPOSSIBLE / 2)
        marker, index = np.nonzero(used)
        best_first = np.lexsort((-log_weights[used], marker))
        self._marker, self._index = marker[best_first], index[best_first]
        self._starts = np.searchsorted(self._marker, np.arange(markers + 1))
        self._weights = log_weights[self._marker, self._index]
        members = parent_sets(candidates.shape[1])[self._index]
        self._masks = (members.astype(np.int64) << candidates[self._marker]).sum(axis=1)
        self._bits = np.zeros((markers, markers), np.int64)
        np.put_along_axis(self._bits, candidates, 1 << np.arange(candidates.shape[1]), axis=1)
        self._closeness = closeness + 1e-3

    def start(self, random: np.random.Generator, tries: int) -> Chain:
        """A chain at the best graph of the best of several annealed orders."""
        markers = len(self._bits)
        best = (-np.inf, np.empty(0, np.int64))
        for _ in range(tries):
            order = self._feasible_order(random)
            noise = random.random((len(TEMPERATURES), markers))
            score = _anneal(order, self._sums, self._bits, TEMPERATURES, noise)
            best = max(best, (score, order), key=lambda found: found[0])
        earlier = np.empty(markers, np.int64)
        earlier[best[1]] = np.cumsum(1 << best[1]) - (1 << best[1])
        fitting = np.flatnonzero(self._masks & ~earlier[self._marker] == 0)
        chosen = fitting[np.searchsorted(fitting, self._starts[:-1])]
        return Chain(chosen, np.zeros(len(self._masks)), random)

    def _feasible_order(self, random: np.random.Generator) -> Array:
        """A random order in which required parents come first."""
        needs = np.bitwise_and.reduceat(self._masks, self._starts[:-1])
        waiting, order, placed = random.permutation(len(needs)).tolist(), [], 0
        while waiting:
            ready = next(marker for marker in waiting if not needs[marker] & ~placed)
            waiting.remove(ready)
            order.append(ready)
            placed |= 1 << ready
        return np.array(order, np.int64)

    def advance(self, chain: Chain, sweeps: int, *, record: bool = True) -> None:
        """A sweep is one block for each marker."""
        steps = sweeps * len(self._bits)
        visits = chain.visits if record else np.zeros_like(chain.visits)
        blocks, noise = self._blocks(steps, chain.random), chain.random.random((steps, BLOCK + 1))
        lists = (self._starts, self._masks, self._weights)
        _redraw(chain.chosen, visits, blocks, noise, _block_graphs(), *lists)

    def _blocks(self, steps: int, random: np.random.Generator) -> Array:
        """(steps, BLOCK) grown from each marker in turn. They never depend on the chain's state."""
        blocks = np.empty((steps, BLOCK), np.int64)
        blocks[:, 0] = np.arange(steps) % len(self._bits)
        pull, rows = np.zeros((steps, len(self._bits))), np.arange(steps)
        for member in range(1, BLOCK):
            pull += self._closeness[blocks[:, member - 1]]
            pull[rows[:, None], blocks[:, :member]] = 0
            total = np.cumsum(pull, axis=1)
            blocks[:, member] = (total <= random.random((steps, 1)) * total[:, -1:]).sum(axis=1)
        return blocks

    def posterior(self, chain: Chain) -> Array:
        """(markers, parent sets) probabilities."""
        table = np.zeros(self._shape)
        table[self._marker, self._index] = chain.visits
        return table / table.sum(axis=1, keepdims=True)


@kernel
def _pick(log_weights: Array, uniform: float) -> int:
    """An index in proportion to its weight. Overwrites the weights."""
    best = -1e300
    for value in log_weights:
        best = max(best, value)
    total = 0.0
    for index in range(len(log_weights)):
        if log_weights[index] > best - 25:
            total += np.exp(log_weights[index] - best)
        log_weights[index] = total
    index = 0
    while log_weights[index] <= uniform * total:
        index += 1
    return index


@kernel
def _anneal(order: Array, sums: Array, bits: Array, temperatures: Array, noise: Array) -> float:
    """Move each marker in turn to a place drawn by its score. Returns the last order's score."""
    markers = len(order)
    earlier, scores = np.zeros(markers, np.int64), np.empty(markers)
    for place in range(markers):
        for before in range(place):
            earlier[order[place]] |= bits[order[place], order[before]]
    for sweep in range(len(temperatures)):
        for moved in range(markers):
            kept = 0
            for place in range(markers):
                if order[place] != moved:
                    order[kept] = order[place]
                    kept += 1
            own, others = 0, 0.0
            scores[0] = sums[moved, 0] / temperatures[sweep]
            for place in range(markers - 1):
                other = order[place]
                earlier[other] |= bits[other, moved]
                others += sums[other, earlier[other] ^ bits[other, moved]]
                others -= sums[other, earlier[other]]
                own |= bits[moved, other]
                scores[place + 1] = (sums[moved, own] + others) / temperatures[sweep]
            chosen = _pick(scores, noise[sweep, moved])
            earlier[moved] = 0
            for place in range(chosen):
                earlier[order[place]] ^= bits[order[place], moved]
                earlier[moved] |= bits[moved, order[place]]
            for place in range(markers - 1, chosen, -1):
                order[place] = order[place - 1]
            order[chosen] = moved
    total = 0.0
    for marker in range(markers):
        total += sums[marker, earlier[marker]]
    return total


@kernel
def _redraw(
    chosen: Array,
    visits: Array,
    blocks: Array,
    noise: Array,
    graphs: Array,
    starts: Array,
    masks: Array,
    weights: Array,
) -> None:
    """A parent set's kind is the members of the block that it descends from.

    The whole graph is acyclic exactly when these kinds form an acyclic graph on the block.
    """
    markers = len(chosen)
    below, kinds = np.empty(BLOCK, np.int64), np.empty(len(masks), np.int64)
    top, total = np.empty((BLOCK, 2**BLOCK)), np.empty((BLOCK, 2**BLOCK))
    running, scores = np.empty(len(masks)), np.empty(len(graphs))
    log_total = np.empty((BLOCK, 2**BLOCK))
    for step in range(len(blocks)):
        inside = 0
        for member in range(BLOCK):
            inside |= 1 << blocks[step, member]
        for member in range(BLOCK):
            reached, before = 1 << blocks[step, member], 0
            while reached != before:
                before = reached
                for marker in range(markers):
                    if masks[chosen[marker]] & reached:
                        reached |= 1 << marker & ~inside
            below[member] = reached
        for member in range(BLOCK):
            marker = blocks[step, member]
            for kind in range(2**BLOCK):
                top[member, kind], total[member, kind] = IMPOSSIBLE, 0.0
            for entry in range(starts[marker], starts[marker + 1]):
                kind = 0
                for other in range(BLOCK):
                    kind |= (masks[entry] & below[other] != 0) << other
                if total[member, kind] == 0:
                    top[member, kind] = weights[entry]
                gap = weights[entry] - top[member, kind]
                if gap > -14:
                    total[member, kind] += np.exp(gap)
                kinds[entry], running[entry] = kind, total[member, kind]
            for kind in range(2**BLOCK):
                log_total[member, kind] = top[member, kind] + np.log(max(total[member, kind], 1.0))
        for graph in range(len(graphs)):
            scores[graph] = 0.0
            for member in range(BLOCK):
                scores[graph] += log_total[member, graphs[graph, member]]
        graph = _pick(scores, noise[step, BLOCK])
        for member in range(BLOCK):
            marker, kind = blocks[step, member], graphs[graph, member]
            entry = starts[marker]
            while (
                kinds[entry] != kind or running[entry] <= noise[step, member] * total[member, kind]
            ):
                entry += 1
            chosen[marker] = entry
        for marker in range(markers):
            visits[chosen[marker]] += 1
