"""The column update of a precision matrix (Wang 2015), and the small linear algebra under it.

Given the rest of Ω, column j is its off-diagonal entries and a Schur complement. With C the
inverse of Ω without row and column j, the likelihood of the entries is normal with precision
(s_jj + λ) C. Keeping Σ, the inverse of Ω, current makes C cost nothing.
"""

import math

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.core.errors import InputError
from edgewise.stats.linear import correlation_of
from edgewise.study.prepared import Prepared

TINY_RIDGE = 1e-6
FEW_CELLS_A_MARKER = 2
CLEAR_Z_SCORE = 2.5


def well_conditioned(correlation: Array) -> Array:
    """Invertible even with fewer cells than markers."""
    return (1 - TINY_RIDGE) * correlation + TINY_RIDGE * np.eye(len(correlation))


def usable_correlation(prepared: Prepared) -> Array:
    """Refuses markers that add up exactly: they would all seem linked, with certainty."""
    correlation = prepared.correlation()
    if prepared.degrees_of_freedom > FEW_CELLS_A_MARKER * len(correlation) + 10:
        values, vectors = np.linalg.eigh(correlation)
        if values[0] < TINY_RIDGE:
            shares = (vectors[:, values < TINY_RIDGE] ** 2).sum(axis=1)
            names = [
                f'"{prepared.markers[k]}"' for k in np.flatnonzero(shares > shares.max() / 1e3)
            ]
            listed = ", ".join(names[:8]) + (f" and {len(names) - 8} more" if names[8:] else "")
            raise InputError(
                f"Among the markers {listed}, one is an exact copy or sum of the others (a "
                "repeated column, a total, or shares of a whole). That would show links that are "
                "only arithmetic. Leave one of them out."
            )
    return well_conditioned(correlation)


def symmetric_inverse(matrix: Array) -> Array:
    inverse = np.linalg.inv(matrix)
    return (inverse + inverse.T) / 2


def draw_wishart(random: np.random.Generator, degrees_of_freedom: float, rate: Array) -> Array:
    """A matrix with mean `degrees_of_freedom` times the inverse of `rate`, by Bartlett's rule."""
    size = len(rate)
    factor = np.tril(random.standard_normal((size, size)), -1)
    factor[np.diag_indices(size)] = np.sqrt(random.chisquare(degrees_of_freedom - np.arange(size)))
    root = np.linalg.cholesky(symmetric_inverse(rate)) @ factor
    return root @ root.T


def first_precision(rate: Array, degrees_of_freedom: float, random: np.random.Generator) -> Array:
    """A chain's start: the clear edges of a draw that knows nothing of sparsity.

    With many cells the posterior is narrow, and a long walk from the empty graph.
    """
    markers = len(rate)
    if degrees_of_freedom <= FEW_CELLS_A_MARKER * markers:
        return np.diag((degrees_of_freedom + 2) / np.diag(rate))
    dense = draw_wishart(random, degrees_of_freedom, rate)
    clear = np.abs(correlation_of(dense)) * math.sqrt(degrees_of_freedom - markers) > CLEAR_Z_SCORE
    precision = dense * (clear | np.eye(markers, dtype=bool))
    lost = np.linalg.eigvalsh(dense)[0] - np.linalg.eigvalsh(precision)[0]
    return precision + max(lost, 0) * np.eye(markers)


@kernel
def factorise(matrix: Array, size: int) -> None:
    """Overwrite the lower triangle of the leading block with its Cholesky factor."""
    for row in range(size):
        for column in range(row + 1):
            value = matrix[row, column]
            for inner in range(column):
                value -= matrix[row, inner] * matrix[column, inner]
            matrix[row, column] = (
                math.sqrt(value) if row == column else value / matrix[column, column]
            )


@kernel
def draw_normal(precision: Array, vector: Array, size: int, random: np.random.Generator) -> None:
    """Overwrite `vector` with a draw from N(precision⁻¹ vector, precision⁻¹), leading block only.

    The lower triangle of `precision` is read, and overwritten.
    """
    factorise(precision, size)
    for row in range(size):
        value = vector[row]
        for inner in range(row):
            value -= precision[row, inner] * vector[inner]
        vector[row] = value / precision[row, row]
    for row in range(size):
        vector[row] += random.standard_normal()
    for row in range(size - 1, -1, -1):
        value = vector[row] / precision[row, row]
        vector[row] = value
        for inner in range(row):
            vector[inner] -= precision[row, inner] * value


@kernel
def replace_column(
    precision: Array, covariance: Array, j: int, entries: Array, schur: float, scratch: Array
) -> None:
    """Give column j these entries (entry j is zero) and this Schur complement, and keep Σ current.

    `scratch` is (2, markers).
    """
    markers = len(entries)
    for k in range(markers):
        scratch[0, k] = covariance[j, k]
        scratch[1, k] = 0.0
    pivot = scratch[0, j]
    along = 0.0
    for k in range(markers):
        entry = entries[k]
        if entry != precision[j, k]:
            precision[j, k] = precision[k, j] = entry
        if entry != 0:
            along += entry * scratch[0, k]
            for other in range(markers):
                scratch[1, other] += entry * covariance[k, other]
    diagonal = schur
    for k in range(markers):
        scratch[1, k] -= along / pivot * scratch[0, k]
        diagonal += entries[k] * scratch[1, k]
    precision[j, j] = diagonal
    scratch[1, j] = -1.0
    old, new = scratch[0], scratch[1]
    for k in range(markers):
        removed, added = old[k] / pivot, new[k] / schur
        row = covariance[k]
        for other in range(markers):
            row[other] += added * new[other] - removed * old[other]
