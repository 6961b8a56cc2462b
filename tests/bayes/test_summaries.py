"""Convergence figures and posterior summaries, against closed forms and plain counting."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from edgewise.models.sampling.summary import summarise, summarise_blocks
from edgewise.stats.mcmc.diagnostics import LARGEST_ERROR, Block, Convergence, diagnose
from edgewise.stats.posterior import KEPT_NUMBERS, Posterior


def diagnosis_of(draws, divergences=None):
    blocks = [[Block.of_draws(part, abs(part), 0.1) for part in np.split(c, 16)] for c in draws]
    return diagnose(blocks, divergences)


def test_effective_draws_of_an_autoregressive_chain():
    noise = np.random.default_rng(0).normal(0, 0.1, size=(4, 3_200, 100))
    diagnosis = diagnosis_of(signal.lfilter([1], [1, -0.8], noise, axis=1))
    assert np.median(diagnosis.effective_draws) == pytest.approx(12_800 * 0.2 / 1.8, rel=0.1)
    assert diagnosis.convergence.settled


def test_the_error_of_independent_draws_is_binomial():
    draws = np.random.default_rng(0).normal(0.1, 0.01, size=(4, 400, 200))
    assert diagnosis_of(draws).error.mean() == pytest.approx(0.5 / np.sqrt(1_600), rel=0.05)


def test_split_r_hat_is_the_textbook_figure():
    draws = np.random.default_rng(0).normal(0.5, 0.05, size=(4, 400, 3))
    draws[0, :, 1] += 0.06
    draws[:, :, 2] += np.linspace(0, 0.15, 400)
    halves = draws.reshape(8, 200, 3)
    expected = np.sqrt(
        1 + halves.mean(axis=1).var(axis=0, ddof=1) / halves.var(axis=1).mean(axis=0)
    )
    diagnosis = diagnosis_of(draws)
    assert diagnosis.r_hat == pytest.approx(expected)
    assert not diagnosis.convergence.settled


def test_divergences_unsettle_a_fit():
    draws = np.random.default_rng(0).normal(0.5, 0.05, size=(4, 400, 3))
    assert diagnosis_of(draws, divergences=2).convergence.settled
    assert not diagnosis_of(draws, divergences=100).convergence.settled


@given(st.integers(0, 99), st.floats(0, 0.99), st.floats(0, 1))
def test_any_delta_is_answered_as_the_draws_would(seed, delta, absent):
    random = np.random.default_rng(seed)
    draws = np.tanh(random.normal(random.normal(size=5), 0.3, size=(2, 600, 5)))
    draws *= random.random(draws.shape) >= absent
    posterior = Posterior.from_draws(draws)
    counted = (abs(draws) > delta).mean(axis=(0, 1))
    assert posterior.probability(delta) == pytest.approx(counted, abs=0.012)
    assert posterior.expected_size() == pytest.approx(abs(draws).mean(axis=(0, 1)), abs=0.005)


def test_a_rule_that_is_often_zero_keeps_its_zeros():
    draws = np.random.default_rng(0).normal(0, 0.3, size=(2, 500, 2))
    posterior = Posterior.from_draws(draws, sizes={"all": abs(draws), "half": draws.clip(0)})
    expected = (draws > 0.1).mean(axis=(0, 1))
    assert posterior.probability(0.1, "half") == pytest.approx(expected, abs=0.011)


def test_summarising_in_parts_changes_nothing_and_bounds_the_draws_kept():
    draws = np.random.default_rng(0).normal(0, 0.2, size=(4, 240, 5_000)).astype(np.float32)
    whole, parts = summarise(draws), summarise_blocks([np.split(chain, 3) for chain in draws])
    assert np.array_equal(whole.posterior.probability(0.1), parts.posterior.probability(0.1))
    assert np.array_equal(whole.upper, parts.upper)
    assert np.array_equal(whole.posterior.draws, parts.posterior.draws)
    assert parts.posterior.draws.size <= KEPT_NUMBERS


@given(st.floats(0, 0.1), st.none() | st.floats(1, 1.2), st.floats(0.001, LARGEST_ERROR))
def test_a_sampler_that_stops_by_the_rule_has_converged(error, r_hat, target):
    run = Convergence.of_chains(np.array([0, error]), r_hat=r_hat)
    assert run.settled == (error <= 0.025 and (r_hat or 1) <= 1.05)
    assert run.settled or run.shortfall(target) > 1
