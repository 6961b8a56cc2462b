"""The grid and the learned prior, against samplers that share none of their arithmetic."""

import numpy as np
import pytest
from scipy import stats

from edgewise.stats.mixed import hierarchy, mixtures
from edgewise.stats.mixed.hierarchy import Design, fit_hierarchy
from edgewise.stats.mixed.mixtures import Mixture, quantiles, with_zeros
from edgewise.stats.posterior import INTERVAL


def test_the_mixed_model_agrees_with_pymc():
    import nutpie
    import pymc as pm

    rng = np.random.default_rng(3)
    edges = 10
    # Five paired donors, two with one sample each, and two batches.
    donor = np.array([0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6])
    group = np.array([0, 1] * 6)
    batch = np.array([0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 1]) - 0.5
    terms = np.column_stack([np.ones(12), group - 0.5, batch])
    variance = 1 / rng.integers(500, 3000, 12)
    values = terms @ rng.normal(0, 0.1, (3, edges)) + rng.normal(0, 0.07, (7, edges))[donor]
    values += rng.normal(0, np.sqrt(0.05**2 + variance)[:, None], (12, edges))

    with pm.Model() as model:
        centre = pm.Normal("centre", np.log(hierarchy.TYPICAL_SIGMA), hierarchy.LOG_SIGMA_DOUBT)
        spread = pm.math.exp(pm.Uniform("log_spread", *np.log([0.21, 1.19])))
        log_sigma = centre + spread * pm.StudentT(
            "own", hierarchy.TAIL_DEGREES_OF_FREEDOM, shape=edges
        )
        multiple = pm.Uniform("multiple", *hierarchy.DONOR_LOG_MULTIPLES[[0, -1]])
        log_tau = log_sigma + multiple + hierarchy.MULTIPLE_SPREAD * pm.Normal("m", shape=edges)
        offsets = pm.math.exp(log_tau) * pm.Normal("donors", shape=(7, edges))
        effects = pm.Flat("effects", shape=(3, edges))
        noise = pm.math.sqrt(pm.math.exp(2 * log_sigma) + variance[:, None])
        pm.Normal("z", terms @ effects + np.eye(7)[donor] @ offsets, noise, observed=values)
    compiled = nutpie.compile_pymc_model(model)
    trace = nutpie.sample(
        compiled, draws=3000, chains=2, seed=1, target_accept=0.9, progress_bar=False
    )
    draws = trace.posterior["effects"].to_numpy().reshape(-1, 3, edges)

    ours = fit_hierarchy(Design(terms, 2, donor, group, variance), values)
    for contrast in ([0, 1], [1, -0.5], [1, 0.5]):
        theirs, mixture = np.array(contrast) @ draws[:, :2], ours.mixture(contrast)
        error = theirs.std(axis=0)
        assert (np.abs(mixture.mean - theirs.mean(axis=0)) < 0.1 * error).all()
        gaps = quantiles(mixture.points(), INTERVAL).T - np.quantile(theirs, INTERVAL, axis=0)
        assert (np.abs(gaps) < 0.2 * error).all()


def test_the_learned_prior_agrees_with_a_gibbs_sampler():
    rng = np.random.default_rng(0)
    error = rng.uniform(0.02, 0.05, 45)
    seen = rng.normal(np.pad([0.3, -0.15, 0.12, 0.1, 0.08], (0, 40)), error)
    inclusion, given = Mixture(np.ones((45, 1)), seen[:, None], error[:, None] ** 2).shrink()
    ours = (np.abs(with_zeros(given.points(), inclusion)) > 0.05).mean(axis=1)

    scales = np.append(0, mixtures.SCALES)
    likelihood = stats.norm.pdf(seen[:, None], 0, np.hypot(error[:, None], scales))
    kind, exceeds = np.zeros(45, int), []
    for _ in range(8000):
        shares = rng.dirichlet(mixtures.PRIOR_COUNT + np.bincount(kind, minlength=len(scales)))
        kind = (np.log(shares * likelihood) + rng.gumbel(size=likelihood.shape)).argmax(axis=1)
        kept = scales[kind] ** 2 / (scales[kind] ** 2 + error**2)
        exceeds.append(np.abs(rng.normal(kept * seen, np.sqrt(kept) * error)) > 0.05)
    assert ours == pytest.approx(np.mean(exceeds, axis=0), abs=0.025)


def test_blocks_of_unlike_size_with_random_batches_agree_with_dense_least_squares():
    rng = np.random.default_rng(0)
    donor, batch = np.array([0, 1, 0, 2, 0, 3, 3, 0]), np.array([0, 0, 1, 1, 2, 2, 0, 2])
    position, variance = rng.random(8), rng.uniform(0.001, 0.01, 8)
    terms, values = np.column_stack([np.ones(8), position]), rng.normal(0, 0.1, (8, 3))
    blocks = hierarchy._rows_by_donor(donor)
    shape = hierarchy._covariance_shapes([position[rows] for rows in blocks])[0][0]
    design = Design(terms, 2, donor, position, variance, batch)
    solved = list(hierarchy._solve(design, values, blocks, shape))

    visit = np.outer(position, position) + np.outer(1 - position, 1 - position)
    own = (donor[:, None] == donor) * (visit + (1 + np.eye(8)) / 64)
    gaps = []
    for sigma, multiple in ((10, 2), (25, 7), (30, 0)):
        shared = np.exp(2 * hierarchy.BATCH_LOG_MULTIPLES[multiple]) * (batch[:, None] == batch)
        covariance = np.exp(2 * hierarchy.LOG_SIGMAS[sigma]) * (own + shared) + np.diag(variance)
        weighted = np.linalg.solve(covariance, terms).T
        means = np.linalg.solve(weighted @ terms, weighted @ values)
        left = values - terms @ means
        deviance = (left * np.linalg.solve(covariance, left)).sum(axis=0)
        deviance += np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(weighted @ terms)[1]
        likelihood, ours, uncertainty = (part[sigma] for part in solved[multiple])
        np.testing.assert_allclose(ours, means, atol=1e-8)
        np.testing.assert_allclose(uncertainty, np.linalg.inv(weighted @ terms), atol=1e-8)
        gaps.append(likelihood + deviance / 2)
    assert np.ptp(gaps) < 1e-6
