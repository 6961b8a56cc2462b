"""Finds the penalty that gives a number of edges."""

from collections.abc import Callable
from functools import partial
from math import exp, log

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.models.penalised.solver import Pulse, Solution

SMALLEST_PENALTY = 0.001
MOST_TRIALS = 50
GENTLEST_SLOPE = -4.0

Solve = Callable[[float, Solution | None, Pulse], Solution]
"""From a penalty, and a solution to start from."""


def kth_correlation(correlation: Array, rank: int) -> float:
    """The size of the `rank`-th strongest correlation: the lasso has about as many edges there."""
    sizes = np.concatenate([np.abs(row[:index]) for index, row in enumerate(correlation)])
    position = max(0, len(sizes) - rank)
    sizes.partition(position)
    return max(float(sizes[position]), SMALLEST_PENALTY)


def find_penalty(
    solve: Solve,
    edges: int,
    guess: float,
    progress: Progress,
    start: Solution | None = None,
    slack: float = 0.005,
    slope: float = GENTLEST_SLOPE,
) -> tuple[float, Solution]:
    """Secant steps on log edges against log penalty, kept inside the bracket found so far."""
    low, high = -np.inf, np.inf
    at, last = log(guess), None
    best: tuple[float, Solution] | None = None
    for _ in range(MOST_TRIALS):
        stage = f"Looking for {edges:,} edges: trying a penalty of {exp(at):.3g}"
        start = solve(exp(at), start, partial(progress, stage))
        if best is None or abs(start.edges - edges) < abs(best[1].edges - edges):
            best = exp(at), start
        miss = log((start.edges + 1) / (edges + 1))
        low, high = (at, high) if miss > 0 else (low, at)
        at_limit = miss < 0 and at <= log(SMALLEST_PENALTY)
        if abs(start.edges - edges) <= slack * edges or high - low < slack / 100 or at_limit:
            break
        if last is not None:
            slope = min((miss - last[1]) / (at - last[0]), slope / 4)
        last = at, miss
        # Edges multiply fast as a large penalty falls, and a dense trial is a slow one.
        longest = max(0.04, 0.5 * (1 - exp(at)))
        at = max(at + float(np.clip(-miss / slope, -longest, longest)), log(SMALLEST_PENALTY))
        if not low < at < high:
            at = (low + high) / 2
    assert best is not None
    return best
