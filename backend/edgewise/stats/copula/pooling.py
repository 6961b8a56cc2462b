"""Combines samples so that a link absent from each is absent from the whole.

A sum of scatter matrices does not: samples that differ in spread or in the strength of a link
leave partial correlations that none of them has. Their mean partial correlation leaves none.
"""

import numpy as np

from edgewise.core.arrays import Array

# A sample with fewer cells cannot be put on a scale of its own without bias.
FEWEST_FOR_OWN_SCALE = 10
BORROWED_CELLS_A_MARKER = 2


def pooled_correlation(scatters: Array, degrees_of_freedom: Array) -> Array:
    """(markers, markers) from (samples, markers, markers) and (samples,)."""
    small = degrees_of_freedom < FEWEST_FOR_OWN_SCALE
    if small.any():
        scatters = np.concatenate([scatters[~small], scatters[small].sum(axis=0, keepdims=True)])
        degrees_of_freedom = np.append(degrees_of_freedom[~small], degrees_of_freedom[small].sum())
    correlations = _unit_diagonal(scatters)
    if len(correlations) == 1:
        return correlations[0]
    mean = np.average(correlations, axis=0, weights=degrees_of_freedom)
    markers = len(mean)
    # Each sample borrows cells from the mean, so that it can be inverted however small it is.
    borrowed = BORROWED_CELLS_A_MARKER * markers
    steadied = degrees_of_freedom[:, None, None] * correlations + borrowed * (
        mean + 1e-7 * np.eye(markers)
    )
    partials = _unit_diagonal(np.linalg.inv(steadied))
    pooled = np.linalg.inv(np.average(partials, axis=0, weights=degrees_of_freedom + borrowed))
    return _unit_diagonal(pooled + pooled.T)


def _unit_diagonal(matrices: Array) -> Array:
    """A marker that is constant in a sample is linked to nothing there."""
    scale = np.sqrt(np.diagonal(matrices, axis1=-2, axis2=-1).clip(min=1e-300))
    scaled = matrices / scale[..., :, None] / scale[..., None, :]
    return np.where(np.eye(scale.shape[-1], dtype=bool), 1, scaled)
