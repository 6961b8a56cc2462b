"""A flat map of many cells: t-SNE of a few landmarks, with every cell placed among its nearest."""

from hashlib import sha256

import numpy as np
from cachetools import LRUCache, cached
from threadpoolctl import threadpool_limits

from edgewise.core.arrays import Array

LANDMARKS = 1_500
NEIGHBOURS = 4
# As a share of the map. A mean over landmarks further apart would put cells between the islands.
REACH = 0.12
ROW_HEIGHT = np.sqrt(3) / 2


@cached(LRUCache(4), key=lambda values: sha256(values.tobytes()).digest())
def embed(values: Array) -> Array:
    """(cells, 2) within the unit square, from (cells, markers) `values`."""
    from sklearn.manifold import TSNE
    from sklearn.neighbors import NearestNeighbors

    rng = np.random.default_rng(0)
    spread = values.std(axis=0).clip(min=1e-9)
    # Markers share one scale, so that a dim one's noise stays small, unless their units differ.
    unit = np.clip(np.quantile(spread, 0.75), spread / 2, 4 * spread)
    points = (values - values.mean(axis=0)) / unit + rng.normal(0, 0.01, values.shape)
    landmarks = points[rng.permutation(len(points))[:LANDMARKS]]
    perplexity = min(30, len(landmarks) / 4)
    # One thread, to leave the others to a fit.
    with threadpool_limits(1):
        tsne = TSNE(perplexity=perplexity, max_iter=600, angle=0.8, random_state=0)
        places = tsne.fit_transform(landmarks)
        distance, nearest = (
            NearestNeighbors(n_neighbors=NEIGHBOURS).fit(landmarks).kneighbors(points)
        )
    around = (places / np.ptp(places, axis=0).max())[nearest]
    weights = (np.linalg.norm(around - around[:, :1], axis=2) < REACH) / (distance + 1e-6)
    placed = (around * weights[..., None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
    middle = (placed.min(axis=0) + placed.max(axis=0)) / 2
    return (placed - middle) / np.ptp(placed, axis=0).max() + 0.5


def hexagons(places: Array, width: float) -> tuple[Array, Array]:
    """The (bins, 2) centres of the hexagons that hold any of the `places`, and each one's bin."""
    step = width * np.array([1, 2 * ROW_HEIGHT])
    even, odd = np.round(places / step), np.floor(places / step) + 0.5
    misses = [np.linalg.norm(places - centre * step, axis=1) for centre in (even, odd)]
    nearer = np.where((misses[0] < misses[1])[:, None], even, odd)
    centres, bins = np.unique(nearer, axis=0, return_inverse=True)
    return centres * step, bins.ravel()
