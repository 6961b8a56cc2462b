"""Maximises log det Ω - tr(SΩ) - Σ_ij λ_ij |Ω_ij|, where λ_ij = share_i + share_j for i ≠ j.

The components of |S_ij| > λ_ij are independent problems (Witten et al. 2011; Mazumder and
Hastie 2012), and are solved apart.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.penalised.kernels import label_components, make_feasible, sweep
from edgewise.stats.pairs import EVERY_PAIR_UP_TO
from edgewise.stats.precision import Precision

MOST_SWEEPS = 1_000

Pulse = Callable[[], None]
"""Called between sweeps. Raising stops the work."""


@dataclass
class Block:
    """One component, as the solver left it."""

    members: Array
    correlation: Array
    covariance: Array
    slopes: Array
    """Row j holds the regression of variable j on the others."""
    diagonal: Array
    """Of Ω."""
    hub: Array
    sweeps: int = 0
    converged: bool = False


@dataclass(frozen=True)
class Solution:
    precision: Precision
    hubs: Array
    sweeps: int
    converged: bool
    blocks: list[Block] = field(repr=False)
    """Large, so the first solve that starts from them takes them away."""

    @property
    def edges(self) -> int:
        return len(self.precision.pairs)


def tolerance_for(variables: int) -> float:
    """The largest change in any entry of W over a sweep at which the solver stops."""
    return 1e-6 if variables <= EVERY_PAIR_UP_TO else 1e-4


def graphical_lasso(
    correlation: Array, penalty: float, start: Solution | None = None, pulse: Pulse = lambda: None
) -> Solution:
    """One penalty on every entry, the diagonal too."""
    same = np.full(len(correlation), penalty)
    return weighted_lasso(correlation, same / 2, same, start, pulse)


def weighted_lasso(
    correlation: Array, share: Array, on_diagonal: Array, start: Solution | None, pulse: Pulse
) -> Solution:
    variance = np.diagonal(correlation) + on_diagonal
    tolerance = tolerance_for(len(share))
    blocks = start_blocks(correlation, label_components(correlation, share), share, variance, start)
    for block in blocks:
        own = share[block.members]
        change = own.min()
        while not block.converged and block.sweeps < MOST_SWEEPS:
            pulse()
            change = sweep_block(block, own, 0.0, min(change, own.min()))
            block.converged = change < tolerance
    return assemble(blocks, variance)


def sweep_block(block: Block, share: Array, hub_floor: float, last_change: float) -> float:
    """Columns are solved only a little more exactly than W is still moving."""
    block.sweeps += 1
    state = block.correlation, block.covariance, block.slopes, block.diagonal
    return sweep(*state, share, block.hub, hub_floor, 0.02 * last_change + 1e-12)


def start_blocks(
    correlation: Array, labels: Array, share: Array, variance: Array, start: Solution | None
) -> list[Block]:
    """The components of two or more variables, each at a feasible point near `start`."""
    position = np.empty(len(labels), np.intp)
    blocks = {}
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members = np.flatnonzero(labels == label)
        size = len(members)
        position[members] = np.arange(size)
        blocks[label] = Block(
            members,
            correlation if size == len(labels) else correlation.take(members, 0).take(members, 1),
            covariance=np.zeros((size, size)),
            slopes=np.zeros((size, size)),
            diagonal=1 / variance[members],
            hub=np.zeros(size),
        )
    while start and start.blocks:
        old = start.blocks.pop()
        for label in blocks.keys() & set(labels[old.members].tolist()):
            kept = np.flatnonzero(labels[old.members] == label)
            block, into = blocks[label], position[old.members[kept]]
            block.slopes[np.ix_(into, into)] = old.slopes[np.ix_(kept, kept)]
            block.diagonal[into], block.hub[into] = old.diagonal[kept], old.hub[kept]
            # Under a heavier diagonal, the old W need not be positive definite with the new one.
            scale = np.sqrt(np.minimum(1, variance[old.members] / np.diagonal(old.covariance)))
            covariance = old.covariance[np.ix_(kept, kept)]
            covariance *= scale[kept]
            covariance *= scale[kept, None]
            block.covariance[np.ix_(into, into)] = covariance
    for block in blocks.values():
        make_feasible(block.correlation, block.covariance, share[block.members])
        np.fill_diagonal(block.covariance, variance[block.members])
    return list(blocks.values())


def assemble(blocks: list[Block], variance: Array) -> Solution:
    diagonal = 1 / variance
    pairs, values = [np.empty((0, 2), np.int32)], [np.empty(0)]
    for block in blocks:
        diagonal[block.members] = block.diagonal
        first, second = np.divmod(np.flatnonzero(block.slopes != 0), len(block.members))
        both = (first < second) & (block.slopes[second, first] != 0)
        first, second = first[both], second[both]
        forward = block.slopes[first, second] * block.diagonal[first]
        values.append(-(forward + block.slopes[second, first] * block.diagonal[second]) / 2)
        pairs.append(block.members[np.column_stack([first, second])].astype(np.int32))
    return Solution(
        Precision(diagonal, np.concatenate(pairs), np.concatenate(values)),
        hubs=np.concatenate([np.empty(0, np.intp), *(b.members[b.hub > 0] for b in blocks)]),
        sweeps=max((block.sweeps for block in blocks), default=0),
        converged=all(block.converged for block in blocks),
        blocks=blocks,
    )
