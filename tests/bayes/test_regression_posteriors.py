"""The neighbourhood, cholesky and student samplers draw from their models' posteriors."""

import numpy as np
import pytest
from scipy import stats

from edgewise.models.sampling.regressions import run_gaussian, start_regressions
from edgewise.models.student import StudentChain, StudentOptions
from edgewise.stats.pairs import all_pairs
from edgewise.study.summarise.from_cells import prepare_cells
from tests.bayes import exact
from tests.bayes.fits import chain_of_cells
from tests.fitting import fit

MARKERS = 4
RIVALS = all_pairs(MARKERS).astype(np.int64)
BELOW = np.tril_indices(MARKERS, -1)


def ordered_regressions(prior_scale, random):
    """Regressions on earlier markers only, which unlike mutual ones can generate cells."""
    slab = 2 / random.gamma(2)
    slopes, noises = exact.regularised_horseshoe((MARKERS, MARKERS), prior_scale, slab, random)
    return np.tril(slopes, -1), noises, slab


def test_gaussian_regressions_pass_simulation_based_calibration():
    random = np.random.default_rng(0)
    ranks = []
    for _ in range(500):
        slopes, noises, slab = ordered_regressions(0.5, random)
        values = np.linalg.solve(np.eye(MARKERS) - slopes, (noises * random.normal(size=(20, 4))).T)
        moments = values @ values.T / 20
        state = start_regressions(np.eye(MARKERS), np.arange(MARKERS), 0.5, random)
        state = state._replace(rivals=RIVALS)
        run_gaussian(state, moments, 20, 200, random)
        draws = []
        for _ in range(24):
            run_gaussian(state, moments, 20, 25, random)
            drawn = state.coefficients[BELOW]
            draws.append([*drawn, *abs(drawn), *state.noises, 1 / state.slab_precision[0]])
        truth = np.r_[slopes[BELOW], abs(slopes[BELOW]), noises, slab]
        ranks.append(exact.rank_of(truth, np.array(draws), random))
    assert exact.calibrated(ranks)


def test_student_passes_simulation_based_calibration():
    random = np.random.default_rng(1)
    ranks = []
    for _ in range(250):
        slopes, noises, _ = ordered_regressions(0.5, random)
        tails = 2 + random.gamma(2, 10, MARKERS)
        errors = noises * (random.standard_t(tails, (30, MARKERS)) + random.normal(size=MARKERS))
        values = np.linalg.solve(np.eye(MARKERS) - slopes, errors.T).copy()
        chain = StudentChain(
            values, np.eye(MARKERS), np.full(MARKERS, 2.0), StudentOptions(), random
        )
        state = start_regressions(np.eye(MARKERS), np.arange(MARKERS), 0.5, random)
        chain.state = state
        chain.advance(100)
        draws = []
        for _ in range(16):
            chain.advance(30)
            draws.append([*state.coefficients[BELOW], *state.noises, *chain.tails])
        ranks.append(exact.rank_of(np.r_[slopes[BELOW], noises, tails], np.array(draws), random))
    assert exact.calibrated(ranks)


def posterior_regressions(correlation, degrees_of_freedom, predictors, random):
    """Draws of B and σ, by weighting prior draws at each of many slab variances."""
    slabs = stats.invgamma(2, scale=2).ppf((np.arange(40) + 0.5) / 40)
    prior_scale = 1 / (3 - 1 - 1) / np.sqrt(degrees_of_freedom)
    evidence, rows = np.ones(len(slabs)), []
    for j in range(3):
        slopes, noise = exact.regularised_horseshoe(
            (40, 30_000, 3), prior_scale, slabs[:, None, None], random
        )
        slopes *= predictors[j]
        contrast = np.eye(3)[j] - slopes
        squares = degrees_of_freedom * ((contrast @ correlation) * contrast).sum(axis=-1)
        weights = np.exp(-degrees_of_freedom * np.log(noise) - squares / (2 * noise**2))
        evidence *= weights.sum(axis=1)
        rows.append((np.dstack([slopes, noise]), weights / weights.sum(axis=1, keepdims=True)))
    counts = random.multinomial(40_000, evidence / evidence.sum())
    drawn = [
        np.vstack([random.choice(row[at], n, p=weights[at]) for at, n in enumerate(counts)])
        for row, weights in rows
    ]
    return np.stack(drawn, axis=1)[..., :3], np.stack(drawn, axis=1)[..., 3]


@pytest.fixture(scope="module")
def tiny():
    return prepare_cells(chain_of_cells(16, 3, seed=4))


def test_neighbourhood_matches_the_posterior_found_by_weighting_the_prior(tiny):
    random = np.random.default_rng(0)
    slopes, _ = posterior_regressions(tiny.correlation(), 15, 1 - np.eye(3), random)
    first, second = all_pairs(3).T
    forward, backward = slopes[:, first, second], slopes[:, second, first]
    network = fit(tiny, "neighbourhood", target_error=0.003)
    for delta in (0.1, 0.3):
        edges = {
            "and": (abs(forward) > delta) & (abs(backward) > delta),
            "or": (abs(forward) > delta) | (abs(backward) > delta),
            "symmetric": forward * backward > delta**2,
        }
        for rule, edge in edges.items():
            assert network.probability(delta, rule) == pytest.approx(edge.mean(axis=0), abs=0.02)


def test_cholesky_matches_it_in_both_orders(tiny):
    random = np.random.default_rng(0)
    table = fit(tiny, "cholesky", target_error=0.003).pair_table()
    for suffix, predictors in ("", np.tri(3, k=-1)), ("_reversed", np.tri(3, k=-1).T):
        slopes, noises = posterior_regressions(tiny.correlation(), 15, predictors, random)
        rest = np.eye(3) - slopes
        strengths = exact.strengths_of(np.einsum("dja,dj,djb->dab", rest, noises**-2, rest))
        expected = (abs(strengths) > 0.1).mean(axis=0)
        assert table[f"probability{suffix}"].to_numpy() == pytest.approx(expected, abs=0.02)
        mean = table[f"partial_correlation{suffix}"].to_numpy()
        assert mean == pytest.approx(strengths.mean(axis=0), abs=0.01)
