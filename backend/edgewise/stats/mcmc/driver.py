"""Runs several chains side by side until the edge probabilities are steady, up to a limit.

Every decision rests on draws and on counted work, never on a clock, so a seed fixes the result.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from edgewise.core.progress import Progress, offer_preview
from edgewise.core.threads import map_on_threads
from edgewise.stats.mcmc.diagnostics import BATCHES, Block, Diagnosis, diagnose

STAGE = "Sampling networks"
# Work is counted in steps of very roughly a nanosecond.
SHORT_BLOCK_WORK = 1e6
LONG_BLOCK_WORK = 3e8
ROUND_WORK = 1e8
"""A chain's work between two reports of progress."""
RUN_WORK = 6e10
RUN_BYTES = 3e8
RUN_SWEEPS = 400_000
BLOCK_SWEEPS = 25
FIRST_SWEEPS = 4


class Settings(Protocol):
    @property
    def seed(self) -> int: ...
    @property
    def chains(self) -> int: ...
    @property
    def target_error(self) -> float: ...
    @property
    def effort(self) -> float: ...


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Draws = TypeVar("Draws", bound=Sized)
Drawn = TypeVar("Drawn", bound=Sized, covariant=True)


class Chain(Protocol[Drawn]):
    def advance(self, sweeps: int) -> tuple[Block, Drawn]:
        """Run on, and return the block's means and whatever the model keeps of its draws."""

    def sweep_work(self) -> float:
        """What one sweep costs in the chain's present state."""


@dataclass(frozen=True)
class Run(Generic[Draws]):
    """What follows the warm-up, by chain and then by block."""

    blocks: list[list[Block]]
    draws: list[list[Draws]]
    diagnosis: Diagnosis
    warm_up: int
    """Sweeps a chain that were discarded."""


def run_chains(
    start: Callable[[np.random.Generator], Chain[Draws]],
    options: Settings,
    progress: Progress,
    estimate: Callable[[Run[Draws]], Any] | None = None,
    focus: Callable[[Any, Diagnosis], None] | None = None,
) -> Run[Draws]:
    """Each time that the run is lengthened, its `estimate` is offered as a preview, and `focus`
    may adapt a chain to what has proved slow."""
    progress(STAGE, 0)
    chains = map_on_threads(start, np.random.default_rng(options.seed).spawn(options.chains))
    map_on_threads(lambda chain: chain.advance(FIRST_SWEEPS), chains)
    work = max(chain.sweep_work() for chain in chains)
    sweeps = math.ceil(min(max(BLOCK_SWEEPS, SHORT_BLOCK_WORK / work), LONG_BLOCK_WORK / work))
    round_blocks = math.ceil(ROUND_WORK / (work * sweeps))

    histories: list[list[tuple[Block, Draws]]] = [[] for _ in chains]
    wanted, shown = BATCHES, 0.0
    while True:
        warm_up = max(2, wanted // BATCHES)
        while (missing := warm_up + wanted - len(histories[0])) > 0:
            _extend(chains, histories, min(missing, round_blocks), sweeps)
            # The end is not known yet, so each stretch fills half of what is left of the bar.
            progress(STAGE, shown + (1 - shown) / 2 * len(histories[0]) / (warm_up + wanted))
        shown += (1 - shown) / 2
        blocks = [[block for block, _ in history[warm_up:]] for history in histories]
        diagnosis = diagnose(blocks)
        longer = diagnosis.convergence.shortfall(options.target_error)
        work = max(chain.sweep_work() for chain in chains)
        limit = _most_blocks(histories[0][-1], work, options)
        draws = [[drawn for _, drawn in history[warm_up:]] for history in histories]
        run = Run(blocks, draws, diagnosis, FIRST_SWEEPS + warm_up * sweeps)
        if longer <= 1 or wanted >= limit:
            return run
        if estimate:
            offer_preview(progress, partial(estimate, run))
        if focus:
            for chain in chains:
                focus(chain, diagnosis)
        wanted = min(limit, BATCHES * math.ceil(wanted * min(max(longer, 1.2), 2) / BATCHES))


def prior_sweeps(chain: Chain[Draws]) -> int:
    """The length of a block when a chain without data pictures the prior."""
    return int(np.clip(2e7 / chain.sweep_work(), 4, 1000))


def _extend(
    chains: list[Chain[Draws]], histories: list[list[tuple[Block, Draws]]], blocks: int, sweeps: int
) -> None:
    added = map_on_threads(lambda chain: [chain.advance(sweeps) for _ in range(blocks)], chains)
    for history, more in zip(histories, added, strict=True):
        history.extend(more)


def _most_blocks(latest: tuple[Block, Sized], work: float, options: Settings) -> int:
    block, draws = latest
    size = draws.nbytes + 5 * block.above.nbytes
    most = min(RUN_WORK / (work * block.sweeps), RUN_BYTES / size, RUN_SWEEPS / block.sweeps)
    return BATCHES * int(options.effort * most / options.chains / BATCHES)
