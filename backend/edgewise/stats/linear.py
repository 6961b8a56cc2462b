"""Scaling of matrices and columns."""

import numpy as np

from edgewise.core.arrays import Array


def correlation_of(scatter: Array) -> Array:
    scale = np.sqrt(np.diagonal(scatter, axis1=-2, axis2=-1))
    return scatter / scale[..., :, None] / scale[..., None, :]


def standardised(values: Array) -> Array:
    return (values - values.mean(axis=0)) / values.std(axis=0).clip(min=1e-100)


def recoloured(values: Array, correlation: Array) -> Array:
    """(cells, columns) with this `correlation`, each column kept as near its own as can be."""

    def power(matrix: Array, exponent: float) -> Array:
        sizes, directions = np.linalg.eigh(matrix)
        return directions * sizes.clip(min=1e-9) ** exponent @ directions.T

    standard = standardised(values.astype(np.float64))
    return standard @ power(standard.T @ standard / len(values), -0.5) @ power(correlation, 0.5)
