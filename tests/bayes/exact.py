"""The models' priors, written out from their definitions and sharing no code with the samplers.

Weighting prior draws by the likelihood gives the posterior of a tiny problem; simulating cells
from one draw gives a case for simulation-based calibration (Talts et al. 2018).
"""

import numpy as np
from scipy import stats


def _positive_definite(entries, random, tilted):
    """A tilted diagonal is Gamma(3, rate 2), not Exponential(1), which wastes fewer draws."""
    count, pairs = entries.shape
    markers = round((1 + (1 + 8 * pairs) ** 0.5) / 2)
    precision = np.zeros((count, markers, markers))
    first, second = np.triu_indices(markers, 1)
    precision[:, first, second] = precision[:, second, first] = entries
    diagonal = random.gamma(*((3, 0.5) if tilted else (1, 1)), (count, markers))
    precision[:, range(markers), range(markers)] = diagonal
    minors = [np.linalg.det(precision[:, :size, :size]) for size in range(2, markers + 1)]
    return precision[np.min(minors, axis=0) > 0]


def spike_and_slab(count, markers, random, share_prior=(1, 1), tilted=False):
    shape = (count, markers * (markers - 1) // 2)
    share, wide_share = random.beta(*share_prior, (count, 1)), random.beta(1, 19, (count, 1))
    centre, variance = random.normal(0, 0.25, (count, 1)), 0.03 / random.gamma(2, 1, (count, 1))
    narrow = random.normal(centre * random.choice([-1, 1], shape), np.sqrt(variance))
    slab = np.where(random.random(shape) < wide_share, random.normal(0, 0.5, shape), narrow)
    return _positive_definite(slab * (random.random(shape) < share), random, tilted)


def graphical_horseshoe(count, markers, random, tilted=False):
    shape = (count, markers * (markers - 1) // 2)
    scales = random.standard_cauchy((count, 1)) * random.standard_cauchy(shape)
    return _positive_definite(scales * random.normal(size=shape), random, tilted)


def regularised_horseshoe(shape, prior_scale, slab, random):
    """Coefficients of `shape` (..., predictors), and the noises."""
    noise = np.abs(random.normal(size=shape[:-1]))
    overall = (noise * prior_scale * random.standard_cauchy(shape[:-1]))[..., None]
    square = (overall * random.standard_cauchy(shape)) ** 2
    return random.normal(0, np.sqrt(square * slab / (slab + square))), noise


def strengths_of(precision):
    first, second = np.triu_indices(precision.shape[-1], 1)
    diagonal = np.diagonal(precision, axis1=-2, axis2=-1)
    return -precision[..., first, second] / np.sqrt(diagonal[..., first] * diagonal[..., second])


def likelihood_weights(precision, scatter, degrees_of_freedom):
    """For draws with a tilted diagonal."""
    logs = (
        degrees_of_freedom / 2 * np.linalg.slogdet(precision)[1]
        - (precision * scatter).sum((1, 2)) / 2
    )
    diagonal = np.diagonal(precision, axis1=1, axis2=2)
    logs += (diagonal - 2 * np.log(diagonal)).sum(axis=1)
    weights = np.exp(logs - logs.max())
    weights /= weights.sum()
    assert 1 / (weights @ weights) > 10_000, "too few effective draws to judge a sampler by"
    return weights


def scatter_from(precision, cells, random):
    values = random.multivariate_normal(np.zeros(len(precision)), np.linalg.inv(precision), cells)
    return values.T @ values


def rank_of(truth, draws, random):
    """Uniform on (0, 1) if the truth could be one of the draws. Ties fall at random."""
    below, tied = (draws < truth).sum(axis=0), (draws == truth).sum(axis=0)
    return (below + random.random(np.shape(truth)) * (tied + 1)) / (len(draws) + 1)


def calibrated(ranks):
    """Whether each column of (cases, quantities) is uniform, in place and in spread."""
    ranks = np.array(ranks)
    columns = np.hstack([ranks, np.abs(2 * ranks - 1)])
    return stats.kstest(columns, "uniform").pvalue.min() > 0.005 / columns.shape[1]
