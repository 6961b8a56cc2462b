"""A linear mixed model for many edges at once, with the variation between donors shared.

For each edge, with one row for a donor's cells in one group and one batch,

    value = terms @ effects + batch + donor + visit + repeat + sampling error.

`visit` is how this donor departs from the others in this group, and has standard deviation σ.
Along a trend it is interpolated between the two ends, which gives each donor a slope of their own.
`batch`, `donor` and `repeat` (a row's own) have standard deviations that are multiples of σ.
The effects have a flat prior. Over the edges, log σ follows a Student t and each multiple's
logarithm a bell, whose centres and spread are learned: a few donors say little about
one edge's σ, and a hundred edges say much.

The effects integrate out exactly and the rest is summed on a grid, so nothing is sampled.
"""

from collections.abc import Iterator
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
BATCH_LOG_MULTIPLES = np.linspace(np.log(1 / 8), np.log(64), 10)
BATCH_SPREAD = 0.7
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
    """0 or 1, or along a trend anything between."""
    variance: Array
    """Sampling variance, from the number of cells."""
    batch: Array | None = None
    """Numbered likewise, where batches are random and not among the terms."""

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
        """The posterior of `contrast @` the first effects."""
        contrast = np.pad(contrast, (0, self.means.shape[-1] - len(contrast)))
        variances = self.covariances @ contrast @ contrast
        return Mixture(self.weights, self.means @ contrast, variances)


def fit_hierarchy(design: Design, values: Array, *, alike: bool = True) -> Effects:
    """`values` is (rows, edges). Unless they are `alike`, none learns from another's variation."""
    blocks = _rows_by_donor(design.donor)
    shapes, shape_priors = _covariance_shapes([design.group[rows] for rows in blocks])
    if design.batch is not None:
        distance = (BATCH_LOG_MULTIPLES - BATCH_LOG_MULTIPLES[:, None]) / BATCH_SPREAD
        shape_priors = np.kron(shape_priors, _heavy_tailed(distance))
    solved = [each for shape in shapes for each in _solve(design, values, blocks, shape)]
    log_likelihood, means, covariances = (np.stack(part) for part in zip(*solved, strict=True))
    weights, typical_sigma = _share_variation(
        log_likelihood.transpose(2, 0, 1), shape_priors, alike
    )
    # One normal for each σ, with the mean and covariance of its shapes together.
    total = weights.sum(axis=1)
    shares = (weights + TINY) / (weights + TINY).sum(axis=1, keepdims=True)
    mean = np.einsum("esg,sgke->egk", shares, means)
    apart = means - mean.transpose(1, 2, 0)
    covariance = np.einsum("esg,sgkl->egkl", shares, covariances)
    covariance += np.einsum("esg,sgke,sgle->egkl", shares, apart, apart)
    return Effects(total, mean, covariance, typical_sigma)


def _rows_by_donor(donor: Array) -> list[Array]:
    """(donors, rows) for each number of rows that a donor has. Donors are independent blocks."""
    order, counts = np.argsort(donor, kind="stable"), np.bincount(donor)
    return [order[counts[donor[order]] == size].reshape(-1, size) for size in np.unique(counts)]


def _covariance_shapes(groups: list[Array]) -> tuple[list[list[Array]], Array]:
    """The blocks' covariances over σ² at every grid point, and the (priors, shapes) on them."""
    ends = [np.stack([group, 1 - group], axis=-1).astype(float) for group in groups]
    visits = [end @ end.transpose(0, 2, 1) for end in ends]
    shapes = [visits]
    priors: Array = np.ones((1, 1))
    for level, grid in (
        ([np.ones(visit.shape[1:]) for visit in visits], DONOR_LOG_MULTIPLES),
        ([np.eye(visit.shape[1]) for visit in visits], REPEAT_LOG_MULTIPLES),
    ):
        if any((own != visit).any() for own, visit in zip(level, visits, strict=True)):
            shapes = [
                [
                    block + np.exp(2 * multiple) * own
                    for block, own in zip(shape, level, strict=True)
                ]
                for shape in shapes
                for multiple in grid
            ]
            distance = (grid - grid[:, None]) / MULTIPLE_SPREAD
            priors = np.kron(priors, _normalised(np.exp(-(distance**2) / 2)))
    return shapes, priors


def _solve(
    design: Design, values: Array, blocks: list[Array], shape: list[Array]
) -> Iterator[tuple[Array, Array, Array]]:
    """Generalised least squares for each σ: the restricted log-likelihood, means and covariances.

    It gives one answer for each multiple that the batches may have.
    """
    fixed = design.terms.shape[1]
    batches = [] if design.batch is None else [design.batch[:, None] == np.unique(design.batch)]
    columns = np.hstack([design.terms, *batches, values])
    # On a block's eigenvectors its rows are independent, whatever σ is.
    spreads, turned = [], []
    for rows, block in zip(blocks, shape, strict=True):
        scale = design.variance[rows][..., None] ** -0.5
        spread, axes = np.linalg.eigh(scale * block * scale.transpose(0, 2, 1))
        spreads.append(spread.ravel().clip(0))
        turned.append((axes.transpose(0, 2, 1) @ (scale * columns[rows])).reshape(rows.size, -1))
    terms, values = np.hsplit(np.vstack(turned), [-values.shape[1]])
    weights = 1 / (1 + np.outer(np.exp(2 * LOG_SIGMAS), np.concatenate(spreads)))
    weighted = (weights[:, None] * terms.T).reshape(-1, len(terms))
    information, scores = (
        (weighted @ other).reshape(len(weights), terms.shape[1], -1) for other in (terms, values)
    )
    plain = weights @ values**2 - np.log(weights).sum(axis=1, keepdims=True)
    random = np.arange(terms.shape[1]) >= fixed
    for multiple in BATCH_LOG_MULTIPLES if batches else [0]:
        log_variance = 2 * (LOG_SIGMAS + multiple)
        total = information + np.exp(-log_variance)[:, None, None] * np.diag(random)
        uncertainty = np.linalg.inv(total)
        means = uncertainty @ scores
        volume = np.linalg.slogdet(total)[1] + random.sum() * log_variance
        yield (
            (np.einsum("ske,ske->se", means, scores) - plain - volume[:, None]) / 2,
            means[:, : design.reported].copy(),
            uncertainty[:, : design.reported, : design.reported].copy(),
        )


def _share_variation(
    log_likelihood: Array, shape_priors: Array, alike: bool
) -> tuple[Array, float]:
    """Each edge's posterior over (shapes, sigmas), with the shared centres summed out."""
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=(1, 2), keepdims=True))
    centres, spreads = (grid.ravel() for grid in np.meshgrid(LOG_SIGMAS, SPREADS))
    distance = (LOG_SIGMAS - centres[:, None]) / spreads[:, None]
    sigma_priors = _heavy_tailed(distance)
    log_prior = -(((centres - np.log(TYPICAL_SIGMA)) / LOG_SIGMA_DOUBT) ** 2) / 2
    if not alike:
        weights = likelihood * np.outer(shape_priors.sum(axis=0), np.exp(log_prior) @ sigma_priors)
        return weights / weights.sum(axis=(1, 2), keepdims=True), TYPICAL_SIGMA
    evidence = shape_priors @ likelihood @ sigma_priors.T
    log_shared = np.log(evidence).sum(axis=0) + log_prior
    shared = np.exp(log_shared - log_shared.max())
    shared /= shared.sum()
    # Dividing by an edge's own evidence leaves the prior that the other edges give it.
    weights = likelihood * (shape_priors.T @ (shared / evidence) @ sigma_priors)
    return weights, float(np.exp(shared.sum(axis=0) @ centres))


def _heavy_tailed(distance: Array) -> Array:
    freedom = TAIL_DEGREES_OF_FREEDOM
    return _normalised((1 + distance**2 / freedom) ** (-(freedom + 1) / 2))


def _normalised(rows: Array) -> Array:
    return rows / rows.sum(axis=1, keepdims=True)
