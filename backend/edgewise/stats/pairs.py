"""Pairs of markers, and the partial correlations between them."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.linear import correlation_of

EVERY_PAIR_UP_TO = 200
"""Up to this many variables, an undirected model lists every pair."""
# A trace of ridge, so that markers that copy each other give a partial correlation near 1.
RIDGE = 1e-9
LARGEST_STRENGTH = 0.9999


def all_pairs(markers: int) -> Array:
    """(pairs, 2) indices, the smaller first, in row order of the upper triangle."""
    return np.column_stack(np.triu_indices(markers, 1)).astype(np.int32)


def precision_of(covariance: Array) -> Array:
    """Of the standardised markers."""
    return np.linalg.inv(correlation_of(covariance) + RIDGE * np.eye(covariance.shape[-1]))


def fisher_z(strength: Array) -> Array:
    return np.arctanh(np.clip(strength, -LARGEST_STRENGTH, LARGEST_STRENGTH))


def partial_correlations(precision: Array, pairs: Array) -> Array:
    """(..., pairs) from (..., markers, markers)."""
    return -correlation_of(precision)[..., pairs[:, 0], pairs[:, 1]]
