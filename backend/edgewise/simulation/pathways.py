"""Linear pathways, and experiments that perturb their markers."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array

Perturbation = Literal["clamp", "shift"]


def simulate_pathway(markers: int, seed: int | np.random.Generator, arcs: float = 1.3) -> Array:
    """(markers, markers) slopes by parent and child: acyclic, with `arcs` arcs for each marker."""
    rng = np.random.default_rng(seed)
    parents, children = np.triu_indices(markers, 1)
    chosen = rng.choice(len(parents), min(len(parents), round(arcs * markers)), replace=False)
    order, slopes = rng.permutation(markers), np.zeros((markers, markers))
    signs = np.where(rng.random(len(chosen)) < 0.7, 1, -1)
    slopes[order[parents[chosen]], order[children[chosen]]] = signs * rng.uniform(
        0.4, 0.9, len(signs)
    )
    return slopes


def simulate_experiments(
    slopes: Array,
    targets: Mapping[str, Sequence[int]],
    cells: int,
    seed: int | np.random.Generator,
    perturbation: Perturbation = "clamp",
    markers: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Cells of each condition, with a `condition` column. Feedback settles at its equilibrium.

    A target moves up or down by one to two standard deviations of its noise. A clamped one also
    stops responding to its parents.
    """
    rng = np.random.default_rng(seed)
    size = len(slopes)
    names = list(markers or (f"m{marker + 1}" for marker in range(size)))
    noise = rng.uniform(0.7, 1.3, size)
    tables = []
    for condition, own in targets.items():
        hit = np.isin(np.arange(size), own)
        shift = hit * rng.choice([-1, 1], size) * rng.uniform(1, 2, size)
        acting = slopes * ~hit if perturbation == "clamp" else slopes
        values = rng.normal(shift, 1, (cells, size)) * noise @ np.linalg.inv(np.eye(size) - acting)
        tables.append(pd.DataFrame(values, columns=names).assign(condition=condition))
    return pd.concat(tables, ignore_index=True)
