"""Scaling of matrices and columns."""

import numpy as np

from edgewise.core.arrays import Array


def correlation_of(scatter: Array) -> Array:
    scale = np.sqrt(np.diagonal(scatter, axis1=-2, axis2=-1))
    return scatter / scale[..., :, None] / scale[..., None, :]


def standardised(values: Array) -> Array:
    return (values - values.mean(axis=0)) / values.std(axis=0).clip(min=1e-100)
