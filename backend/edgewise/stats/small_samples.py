"""One robust estimate for many small samples of like cells.

Twenty cells say little about margins, floors or outliers, and learning them costs as much as for
thousands. So such samples learn them together. Each keeps its own centre and scatter matrix, and
all take the one linear map that turns their sum into the corrected estimate.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.scatter import MOST_ROBUST_COLUMNS, Accumulator, Moments, part_means

FEWEST_FOR_OWN_RULES = 150
FEWEST_TOGETHER = 4
FEWEST_CELLS_A_COLUMN = 5
# In standard deviations. Further from the others, a sample's cells meet other floors and bends.
FURTHEST_LEVEL = 1
ERRORS_OF_LEVEL = 3


def alike(samples: Sequence[Array]) -> Array:
    """(samples,) whether each of these (cells, columns) can learn together with the others."""
    counts, columns = np.array([len(cells) for cells in samples]), samples[0].shape[1]
    levels = np.array([cells.mean(axis=0) for cells in samples])
    spread = (np.concatenate(samples) - np.repeat(levels, counts, axis=0)).std(axis=0)
    furthest = np.outer(FURTHEST_LEVEL + ERRORS_OF_LEVEL / np.sqrt(counts), spread)
    near = (np.abs(levels - np.median(levels, axis=0)) <= furthest).all(axis=1)
    enough = near.sum() >= FEWEST_TOGETHER and counts[near].sum() >= FEWEST_CELLS_A_COLUMN * columns
    return near & enough & (columns <= MOST_ROBUST_COLUMNS)


def summarise_together(
    samples: Sequence[Array], shown: Sequence[Array], start: Callable[[Array], Accumulator]
) -> list[tuple[Moments, Array]]:
    """Each sample's moments, and its `shown` cells as they entered its scatter matrix."""
    cells = np.concatenate(samples)
    part = np.repeat(np.arange(len(samples)), [len(own) for own in samples])
    accumulator = start(np.random.default_rng(0).permutation(cells))
    kept = accumulator.add_apart(cells, part)
    whole = accumulator.moments()
    scores = accumulator.centre(cells)
    centres = part_means(scores, part, kept)
    centred = (scores - centres[part]) * kept[:, None]
    corrected = centred @ _map_between(centred.T @ centred, whole.scatter)
    counts = np.bincount(part, kept).astype(int)
    shares = (counts - 1).clip(min=0) / (counts - 1).clip(min=0).sum()
    means = part_means(cells[:, : len(whole.mean)], part, np.ones(len(part)))
    moments = [
        replace(
            whole,
            count=len(own),
            degrees_of_freedom=float(whole.degrees_of_freedom * share),
            # Single precision says all that so few cells can, and is stored in half the room.
            mean=mean.astype(np.float32).astype(np.float64),
            scatter=(own.T @ own).astype(np.float32).astype(np.float64),
            set_aside=len(own) - int(count),
        )
        for own, share, mean, count in zip(
            _cut(corrected, samples), shares, means, counts, strict=True
        )
    ]
    seen = _cut(accumulator.centre(np.concatenate(shown)), shown)
    return list(zip(moments, map(np.subtract, seen, centres), strict=True))


def _cut(rows: Array, like: Sequence[Array]) -> list[Array]:
    return np.split(rows, np.cumsum([len(own) for own in like[:-1]], dtype=int))


def _map_between(given: Array, wanted: Array) -> Array:
    """M with Mᵀ `given` M = `wanted`, which keeps each column near itself."""
    return np.linalg.pinv(_root(given), rcond=1e-10) @ _root(wanted)


def _root(scatter: Array) -> Array:
    scale = np.sqrt(np.diag(scatter).clip(min=1e-100))
    values, vectors = np.linalg.eigh(scatter / np.outer(scale, scale))
    return (vectors * np.sqrt(np.where(values > 1e-10, values, 0))) @ vectors.T * scale
