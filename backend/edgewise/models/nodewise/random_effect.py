"""What arrays have in common, and how to take it out of each gene's regression.

Arrays share strains, media and batches. As in a linear mixed model (Kang et al. 2008), a gene's
errors get the covariance V = I + h XX', where X holds the other genes at unit length. Equally,
every other gene has a small normal effect, so that the spike is narrow but not a point.
"""

from dataclasses import dataclass
from math import log

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.models.nodewise.screening import forward_selection
from edgewise.stats.linear import correlation_of
from edgewise.study.prepared import ExpressionMatrix, Prepared

# Past the last, the regressions would rest on little but the differences between replicates.
SHARES = (0.0, 0.01, 0.03, 0.1, 0.3, 0.55, 0.8)
TRIAL_GENES = 150


@dataclass(frozen=True)
class RandomEffect:
    share: float
    """Of the variance that a gene's links leave unexplained."""
    weight: float
    """h"""
    products: Array
    """(genes, genes) X'V⁻¹X, with every gene in V. The kernels take the response out of V."""

    def correlations_among(self, genes: Array, responses: int) -> Array:
        """Given the random effect, from which the last `responses` of these genes are taken out."""
        products = self.products[genes[:, None], genes]
        for last in range(1, responses + 1):
            row = products[-last].copy()
            products += self.weight / (1 - self.weight * row[-last]) * np.outer(row, row)
        return correlation_of(products)

    def correlations(self, gene: int) -> Array:
        """(genes,) with each other gene, given the random effect and no particular neighbour."""
        row, own = self.products[gene], np.diagonal(self.products)
        return row / np.sqrt(
            own[gene] * (own * (1 - self.weight * own[gene]) + self.weight * row**2)
        )


@dataclass(frozen=True)
class Screen:
    """Each gene's regression by forward selection. Rows are responses."""

    partial: Array
    """(responses, genes) partial correlations given the chosen genes, or on being chosen."""
    chosen: Array
    """(responses, genes) bool."""
    unexplained: Array
    """(responses,) share of the variance."""


def entry_threshold(predictors: int) -> float:
    """The z² that chance alone seldom reaches among this many predictors."""
    return 2 * log(predictors) + 4


def screen(
    random_effect: RandomEffect, responses: Array, allowed: Array, degrees_of_freedom: float
) -> Screen:
    shape = len(responses), len(allowed)
    found = Screen(np.zeros(shape, np.float32), np.zeros(shape, bool), np.empty(len(responses)))
    threshold = entry_threshold(int(allowed.sum()))
    for row, gene in enumerate(responses):
        found.unexplained[row] = forward_selection(
            random_effect.products,
            random_effect.weight,
            gene,
            allowed,
            float(degrees_of_freedom),
            threshold,
            found.partial[row],
            found.chosen[row],
        )
    return found


def fit_random_effect(prepared: Prepared, progress: Progress) -> RandomEffect:
    """The share under which a spread of genes, each with its clear links, is most likely."""
    genes, degrees_of_freedom = len(prepared.markers), prepared.degrees_of_freedom
    eigenvalues, rotated = _principal_axes(prepared)
    trial = np.linspace(0, genes - 1, min(genes, TRIAL_GENES)).astype(np.int64)
    best, best_evidence = None, -np.inf
    for step, share in enumerate(SHARES):
        progress("Measuring what the samples have in common", step / len(SHARES))
        weight = share / (1 - share) * degrees_of_freedom / genes
        whitened = rotated / np.sqrt(1 + weight * eigenvalues)[:, None]
        random_effect = RandomEffect(share, weight, whitened.T @ whitened)
        found = screen(random_effect, trial, np.ones(genes, bool), degrees_of_freedom)
        own = np.diagonal(random_effect.products)[trial]
        without = 1 - weight * own
        deviance = (
            np.log1p(weight * eigenvalues).sum()
            + np.log(without)
            + degrees_of_freedom * np.log(own / without * found.unexplained)
            + entry_threshold(genes) * found.chosen.sum(axis=1)
        )
        if best is None or -deviance.sum() > best_evidence:
            best, best_evidence = random_effect, -deviance.sum()
    assert best is not None
    return best


def _principal_axes(prepared: Prepared) -> tuple[Array, Array]:
    """The eigenvalues of XX', and X in the basis of its eigenvectors."""
    if isinstance(prepared, ExpressionMatrix) and prepared.count < len(prepared.markers):
        centred = prepared.cells.centred.astype(np.float64)
        unit = centred / np.linalg.norm(centred, axis=0)
        eigenvalues, vectors = np.linalg.eigh(unit @ unit.T)
        return eigenvalues.clip(0), vectors.T @ unit
    eigenvalues, vectors = np.linalg.eigh(prepared.correlation())
    return eigenvalues.clip(0), np.sqrt(eigenvalues.clip(0))[:, None] * vectors.T
