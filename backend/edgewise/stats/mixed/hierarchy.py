"""A linear mixed model for many edges at once, with the variation between donors shared.

For each edge, with one row for a donor's cells in one group and one batch,

    value = terms @ effects + donor + visit + repeat + sampling error.

`visit` is how this donor departs from the others in this group, and has standard deviation σ.
`donor` is common to all of a donor's rows, and `repeat` is a row's own; their standard deviations
are multiples of σ. The effects have a flat prior. Over the edges, log σ follows a Student t and
each multiple a log-normal, whose centres and spread are learned: a few donors say little about
one edge's σ, and a hundred edges say much.

The effects integrate out exactly and the rest is summed on a grid, so nothing is sampled.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.mixed.mixtures import Mixture

LOG_SIGMAS = np.linspace(np.log(0.002), np.log(4), 48)
# Heavy tails let one edge vary far more than the rest, as when only one donor has it.
TAIL_DEGREES_OF_FREEDOM = 4
SPREADS = np.array([0.25, 0.35, 0.5, 0.7, 1.0])
TYPICAL_SIGMA = 0.04
LOG_SIGMA_DOUBT = 1.5
DONOR_LOG_MULTIPLES = np.linspace(np.log(1 / 8), np.log(8), 11)
REPEAT_LOG_MULTIPLES = np.linspace(np.log(1 / 8), np.log(8), 5)
MULTIPLE_SPREAD = 0.5
TINY = 1e-100


@dataclass(frozen=True)
class Design:
    """Arrays are (rows,) unless they say otherwise."""

    terms: Array
    """(rows, terms) of full rank. Only the first `reported` are returned."""
    reported: int
    donor: Array
    """Numbered from zero without gaps."""
    group: Array
    variance: Array
    """Sampling variance, from the number of cells."""

    @classmethod
    def of_mean(cls, variance: Array) -> Self:
        """One row a donor, and their mean as the only effect."""
        donors = len(variance)
        return cls(np.ones((donors, 1)), 1, np.arange(donors), np.zeros(donors, int), variance)


@dataclass(frozen=True)
class Effects:
    """Each edge's posterior, as a mixture of normals."""

    weights: Array
    """(edges, components)"""
    means: Array
    """(edges, components, effects)"""
    covariances: Array
    """(edges, components, effects, effects)"""
    typical_sigma: float = 0.0

    def mixture(self, contrast: Array | list[float]) -> Mixture:
        """The posterior of `contrast @ effects`."""
        variances = self.covariances @ contrast @ contrast
        return Mixture(self.weights, self.means @ contrast, variances)


def fit_hierarchy(design: Design, values: Array) -> Effects:
    """`values` is (rows, edges)."""
    members = _rows_by_donor(design.donor)
    present = members >= 0
    terms = design.terms[members] * present[..., None]
    blocks = values[members] * present[..., None]
    sampling = np.where(present, design.variance[members], 1)[..., None] * np.eye(present.shape[1])
    shapes, shape_priors = _covariance_shapes(design.group[members], present)
    variances = np.exp(2 * LOG_SIGMAS)[:, None, None, None]
    solved = [
        _solve(variances * shape + sampling, terms, blocks, design.reported) for shape in shapes
    ]
    log_likelihood, means, covariances = (np.stack(part) for part in zip(*solved, strict=True))
    weights, typical_sigma = _share_variation(log_likelihood.transpose(2, 0, 1), shape_priors)
    # One normal for each σ, with the mean and covariance of its shapes together.
    total = weights.sum(axis=1)
    shares = (weights + TINY) / (weights + TINY).sum(axis=1, keepdims=True)
    mean = np.einsum("esg,sgke->egk", shares, means)
    apart = means - mean.transpose(1, 2, 0)
    covariance = np.einsum("esg,sgkl->egkl", shares, covariances)
    covariance += np.einsum("esg,sgke,sgle->egkl", shares, apart, apart)
    return Effects(total, mean, covariance, typical_sigma)


def _rows_by_donor(donor: Array) -> Array:
    """(donors, most rows of a donor), padded with -1. Donors are independent blocks."""
    counts = np.bincount(donor)
    members = np.full((len(counts), counts.max()), -1)
    members[np.arange(counts.max()) < counts[:, None]] = np.argsort(donor, kind="stable")
    return members


def _covariance_shapes(group: Array, present: Array) -> tuple[list[Array], Array]:
    """Each donor's covariance over σ² for every grid point, and the (priors, shapes) on them."""
    same_donor = present[:, :, None] & present[:, None, :]
    same_visit = same_donor & (group[:, :, None] == group[:, None, :])
    same_row = same_donor & np.eye(present.shape[1], dtype=bool)
    shapes = [same_visit.astype(float)]
    priors: Array = np.ones((1, 1))
    for level, finer, grid in (
        (same_donor, same_visit, DONOR_LOG_MULTIPLES),
        (same_row, same_visit, REPEAT_LOG_MULTIPLES),
    ):
        if (level != finer).any():
            shapes = [shape + np.exp(2 * multiple) * level for shape in shapes for multiple in grid]
            distance = (grid - grid[:, None]) / MULTIPLE_SPREAD
            priors = np.kron(priors, _normalised(np.exp(-(distance**2) / 2)))
    return shapes, priors


def _solve(
    covariance: Array, terms: Array, values: Array, reported: int
) -> tuple[Array, Array, Array]:
    """Generalised least squares for each σ: the restricted log-likelihood, means and covariances.

    `covariance` is (sigmas, donors, rows, rows); `terms` and `values` are (donors, rows, ...).
    """
    sigmas, edges = len(covariance), values.shape[-1]
    precision = np.linalg.inv(covariance)
    weighted = (precision @ terms).reshape(sigmas, -1, terms.shape[-1]).transpose(0, 2, 1)
    information = weighted @ terms.reshape(-1, terms.shape[-1])
    scores = weighted @ values.reshape(-1, edges)
    uncertainty = np.linalg.inv(information)
    means = uncertainty @ scores
    products = (values[:, :, None] * values[:, None, :]).reshape(-1, edges)
    residual = precision.reshape(sigmas, -1) @ products - (means * scores).sum(axis=1)
    volume = np.linalg.slogdet(covariance)[1].sum(axis=1) + np.linalg.slogdet(information)[1]
    return (
        -(volume[:, None] + residual) / 2,
        means[:, :reported],
        uncertainty[:, :reported, :reported],
    )


def _share_variation(log_likelihood: Array, shape_priors: Array) -> tuple[Array, float]:
    """Each edge's posterior over (shapes, sigmas), with the shared centres summed out."""
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=(1, 2), keepdims=True))
    centres, spreads = (grid.ravel() for grid in np.meshgrid(LOG_SIGMAS, SPREADS))
    distance = (LOG_SIGMAS - centres[:, None]) / spreads[:, None]
    sigma_priors = _normalised(
        (1 + distance**2 / TAIL_DEGREES_OF_FREEDOM) ** (-(TAIL_DEGREES_OF_FREEDOM + 1) / 2)
    )
    evidence = shape_priors @ likelihood @ sigma_priors.T
    log_shared = np.log(evidence).sum(axis=0)
    log_shared -= ((centres - np.log(TYPICAL_SIGMA)) / LOG_SIGMA_DOUBT) ** 2 / 2
    shared = np.exp(log_shared - log_shared.max())
    shared /= shared.sum()
    # Dividing by an edge's own evidence leaves the prior that the other edges give it.
    weights = likelihood * (shape_priors.T @ (shared / evidence) @ sigma_priors)
    return weights, float(np.exp(shared.sum(axis=0) @ centres))


def _normalised(rows: Array) -> Array:
    return rows / rows.sum(axis=1, keepdims=True)
