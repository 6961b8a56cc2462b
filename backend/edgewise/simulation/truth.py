"""A Gaussian network whose partial correlations are known."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edgewise.core.arrays import Array


@dataclass(frozen=True)
class Truth:
    markers: tuple[str, ...]
    precision: Array

    @property
    def partial_correlations(self) -> Array:
        """(pairs,) in row order of the upper triangle, as models list them."""
        scale = np.sqrt(np.diag(self.precision))
        return -(self.precision / np.outer(scale, scale))[np.triu_indices(len(scale), 1)]

    def edges(self, delta: float = 0) -> Array:
        """(pairs,) whether |ρ| > δ."""
        return np.abs(self.partial_correlations) > delta

    def draw(self, cells: int, seed: int | np.random.Generator) -> Array:
        """(cells, markers) normal values of mean 0 and variance 1."""
        covariance = np.linalg.inv(self.precision)
        root = np.linalg.cholesky(covariance) / np.sqrt(np.diag(covariance))[:, None]
        return np.random.default_rng(seed).standard_normal((cells, len(root))) @ root.T


def read_gaussian_network(path: Path) -> Truth:
    """A linear Gaussian Bayesian network in pgmpy's JSON. Its undirected graph is the moral one."""
    network = json.loads(path.read_text(encoding="utf-8"))
    nodes = network["nodes"]
    innovations = np.eye(len(nodes))
    for row, node in zip(innovations, nodes, strict=True):
        conditional = network["cpds"][node]
        for parent in conditional["parents"]:
            row[nodes.index(parent)] = -conditional["coefficients"][parent][0]
        row /= np.sqrt(conditional["variance"][0])
    return Truth(tuple(nodes), innovations.T @ innovations)
