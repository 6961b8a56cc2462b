"""What users can count on from every hand-written sampler."""

from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgewise.core.errors import InputError
from edgewise.results.storage import read_network, write_network
from edgewise.simulation.graphs import simulate_network
from tests.bayes import exact
from tests.bayes.fits import HAND_WRITTEN, by_pair, chain_of_cells, pair
from tests.fitting import fit

every_model = pytest.mark.parametrize("name", HAND_WRITTEN)
CHAIN = {pair(f"m{k}-m{k + 1}") for k in range(1, 5)}


@every_model
def test_a_chain_of_markers_is_recovered_and_survives_storage(name, tmp_path):
    network = fit(chain_of_cells(400, 5), name)
    assert {edge for edge, chosen in by_pair(network, "selected").items() if chosen} == CHAIN
    assert network.convergence.settled
    assert network.convergence.largest_error >= network.estimate.error.max() > 0
    with (tmp_path / "fit.npz").open("wb") as file:
        write_network(network, file)
    assert read_network(tmp_path / "fit.npz").edges().equals(network.edges())


@every_model
def test_a_seed_fixes_the_result_on_any_number_of_threads(name, monkeypatch):
    cells = chain_of_cells(60, 4)
    first = fit(cells, name).edges()
    monkeypatch.setenv("EDGEWISE_THREADS", "1")
    assert fit(cells, name).edges().equals(first)
    assert not fit(cells, name, seed=2).edges().equals(first)


@every_model
def test_a_sparser_prior_lowers_the_probabilities(name):
    cells = chain_of_cells(25, 7)
    network = fit(cells, name)
    sparser, denser = (
        fit(cells, name, **network.estimate.other_priors[which]).probability().sum()
        for which in ("sparser", "denser")
    )
    assert sparser < denser
    module = import_module(f"edgewise.models.{name}")
    prior = module.prior_strengths(network.prepared, module.MODEL.options())
    assert 0.01 < (np.abs(prior) > 0.1).mean() < 0.5


@every_model
def test_markers_that_add_up_exactly_are_named(name):
    cells = chain_of_cells(200, 5)
    cells[:, 4] = cells[:, 0] + 2 * cells[:, 2]
    with pytest.raises(InputError, match=r'"m1", "m3", "m5", one is an exact copy or sum'):
        fit(cells, name)


@every_model
@settings(max_examples=6)
@given(cells=st.integers(3, 30), markers=st.integers(2, 8), seed=st.integers(0, 99))
def test_any_small_table_gives_a_coherent_answer(name, cells, markers, seed):
    network = fit(chain_of_cells(cells, markers, seed), name, target_error=0.025, effort=0.05)
    table = network.edges()
    assert table["probability"].between(0, 1).all()
    assert (table["lower"] >= -1).all() and (table["upper"] <= 1).all()
    assert (table["lower"] <= table["upper"]).all()
    assert table["partial_correlation"].between(-1, 1).all()
    assert (network.probability(0.3) <= network.probability(0.1)).all()


def test_a_fit_that_is_cut_short_says_so():
    cells = chain_of_cells(60, 30).cumsum(axis=1)
    network = fit(cells, "horseshoe", effort=0.01, chains=2, target_error=0.001, delta=0.5)
    assert not network.convergence.settled
    assert [note.level for note in network.notes] == ["warning"]


def test_progress_rises_and_can_stop_the_work():
    fractions = []
    fit(chain_of_cells(40, 8), progress=lambda _, done: fractions.append(done), target_error=0.002)
    assert len(fractions) > 2
    assert fractions == sorted(fractions) and fractions[-1] <= 1

    def stop(stage, fraction):
        if fraction > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(chain_of_cells(40, 8), progress=stop)


@pytest.mark.parametrize("name", ["sparse", "neighbourhood"])
def test_the_stated_error_is_the_spread_between_seeds(name):
    cells = simulate_network("random", 10, 1).draw(80, 1)
    networks = [fit(cells, name, seed=seed, target_error=0.025) for seed in range(40)]
    spread = np.std([network.probability() for network in networks], axis=0, ddof=1)
    stated = np.mean([network.estimate.error for network in networks], axis=0)
    assert np.linalg.norm(spread) == pytest.approx(np.linalg.norm(stated), rel=0.2)


def test_the_chosen_rule_comes_first_and_the_others_need_no_refit():
    network = fit(chain_of_cells(40, 5), "neighbourhood", rule="or")
    either, both = network.probability(), network.probability(rule="and")
    assert list(network.estimate.posterior.sizes) == ["or", "and", "symmetric"]
    assert (both <= either).all() and (both < either - 0.05).any()
    weights = by_pair(network, "shrinkage_weight")
    assert weights[pair("m1-m2")] > 0.8 > weights[pair("m1-m5")] > 0


def test_student_ignores_the_outliers_that_mislead_neighbourhood():
    cells = np.random.default_rng(0).normal(size=(400, 3))
    cells[:, 1] += 0.6 * cells[:, 0]
    cells[:6, 1] += 40 * np.array([1, -1, 1, -1, 1, -1])
    edge = pair("m1-m2")
    assert by_pair(fit(cells, "student"), rule="or")[edge] > 0.95
    assert by_pair(fit(cells, "neighbourhood"), rule="or")[edge] < 0.9


def test_student_finds_no_link_between_independent_skewed_markers():
    cells = np.random.default_rng(0).exponential(size=(500, 3))
    assert fit(cells, "student", rule="or").probability().max() < 0.1


def test_student_says_when_it_uses_a_subset():
    network = fit(chain_of_cells(300, 3), "student", most_cells=100)
    assert "a random 100 of the 300 cells" in network.notes[0].text
    assert "a random 100 of the 300 cells" in network.estimate.method


def test_student_keeps_the_links_of_a_marker_that_is_mostly_at_its_floor():
    cells = chain_of_cells(500, 3)
    cells[:, 1] = cells[:, 1].clip(np.quantile(cells[:, 1], 0.7))
    network = fit(cells, "student")
    assert by_pair(network)[pair("m1-m2")] > 0.95
    assert "nearly the same value of m2." in network.notes[0].text


@pytest.mark.parametrize("name", ["sparse", "neighbourhood", "horseshoe", "cholesky"])
def test_a_marker_with_very_little_noise_and_very_many_cells(name):
    cells = np.random.default_rng(0).normal(size=(100_000, 4))
    cells[:, 2] = cells[:, 0] + cells[:, 1] + 0.02 * cells[:, 2]
    network = fit(cells, name)
    sample = exact.strengths_of(np.linalg.inv(np.cov(cells.T)))[:2]
    assert network.convergence.settled
    assert network.estimate.strength[:2] == pytest.approx(sample, abs=3e-5)
    assert (network.estimate.upper - network.estimate.lower)[:2].max() < 5e-4


def test_cholesky_reversed_is_the_fit_of_the_reversed_table():
    cells = chain_of_cells(60, 4)
    cells[:, 3] -= cells[:, 0]
    given, turned = fit(cells, "cholesky"), fit(cells[:, ::-1], "cholesky")
    flip = {f"m{k}": f"m{5 - k}" for k in range(1, 5)}
    expected = {frozenset(map(flip.get, edge)): p for edge, p in by_pair(turned).items()}
    assert by_pair(given, "probability_reversed") == pytest.approx(expected, abs=0.04)
    assert "reverse order" in given.notes[0].text
