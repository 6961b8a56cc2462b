"""Graphs of four shapes, with random strengths on their edges."""

from collections.abc import Callable

import numpy as np

from edgewise.core.arrays import Array
from edgewise.simulation.truth import Truth

GROUP_SIZE = 10
SMALLEST_EIGENVALUE = 0.1


def _random(markers: int, rng: np.random.Generator) -> Array:
    """Three neighbours a marker on average."""
    return rng.random((markers, markers)) < min(0.5, 3 / (markers - 1))


def _hub(markers: int, rng: np.random.Generator) -> Array:
    """Stars of ten markers."""
    linked = np.zeros((markers, markers), bool)
    members = np.arange(markers)
    linked[members - members % GROUP_SIZE, members] = True
    return linked


def _scale_free(markers: int, rng: np.random.Generator) -> Array:
    """Barabási and Albert's tree: each marker joins an earlier one in proportion to its degree."""
    linked = np.zeros((markers, markers), bool)
    ends = [0]
    for marker in range(1, markers):
        earlier = rng.choice(ends)
        linked[earlier, marker] = True
        ends += [earlier, marker] if marker > 1 else [marker]
    return linked


def _clustered(markers: int, rng: np.random.Generator) -> Array:
    """Groups of ten (two halves, below twenty markers), densely linked inside and rarely across."""
    group = np.arange(markers) // min(GROUP_SIZE, (markers + 1) // 2)
    chance = np.where(group[:, None] == group, 0.45, 0.2 / markers)
    return rng.random((markers, markers)) < chance


def _empty(markers: int, rng: np.random.Generator) -> Array:
    return np.zeros((markers, markers), bool)


SHAPES: dict[str, Callable[[int, np.random.Generator], Array]] = {
    "random": _random,
    "hub": _hub,
    "scale-free": _scale_free,
    "clustered": _clustered,
    "empty": _empty,
}


def simulate_network(
    shape: str,
    markers: int,
    seed: int | np.random.Generator,
    strengths: tuple[float, float] = (0.15, 0.45),
    positive_share: float = 0.7,
) -> Truth:
    """Edges get |ρ| uniform on `strengths`, then weaken where a marker cannot carry them all."""
    rng = np.random.default_rng(seed)
    linked = np.triu(SHAPES[shape](markers, rng), 1)
    signs = np.where(rng.random(linked.shape) < positive_share, 1, -1)
    partial = linked * signs * rng.uniform(*strengths, linked.shape)
    partial += partial.T
    while True:
        values, vectors = np.linalg.eigh(np.eye(markers) - partial)
        excess = (SMALLEST_EIGENVALUE - values).clip(min=0)
        if not excess.any():
            break
        load = vectors**2 @ excess
        shrink = 1 - 0.03 * load / load.max()
        partial *= np.outer(shrink, shrink)
    return Truth(tuple(f"m{marker + 1}" for marker in range(markers)), np.eye(markers) - partial)
