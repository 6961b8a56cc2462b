"""A sparse precision matrix, and how well it fits data."""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array

MOST_EDGES = 100_000


@dataclass(frozen=True)
class Precision:
    diagonal: Array
    pairs: Array
    """(edges, 2) the smaller index first."""
    values: Array
    """(edges,)"""

    @property
    def partial_correlations(self) -> Array:
        return -self.values / np.sqrt(self.diagonal[self.pairs].prod(axis=1))

    def strengths_at(self, pairs: Array) -> Array:
        """(pairs,) partial correlations, zero where absent. `pairs` is sorted and has each edge."""
        code = np.array([len(self.diagonal), 1], dtype=np.int64)
        strengths = np.zeros(len(pairs))
        strengths[np.searchsorted(pairs @ code, self.pairs @ code)] = self.partial_correlations
        return strengths

    def dense(self) -> Array:
        matrix = np.diag(self.diagonal)
        first, second = self.pairs.T
        matrix[first, second] = matrix[second, first] = self.values
        return matrix

    def log_determinant(self) -> float:
        linked = np.unique(self.pairs)
        block = Precision(self.diagonal[linked], np.searchsorted(linked, self.pairs), self.values)
        alone = np.log(np.delete(self.diagonal, linked)).sum()
        return float(alone + np.linalg.slogdet(block.dense())[1])

    def log_likelihood(self, second_moments: Array) -> float:
        """The mean Gaussian log density of rows whose mean products are `second_moments`."""
        trace = self.diagonal @ np.diagonal(second_moments)
        trace += 2 * self.values @ second_moments[self.pairs[:, 0], self.pairs[:, 1]]
        return float(self.log_determinant() - trace - len(self.diagonal) * np.log(2 * np.pi)) / 2
