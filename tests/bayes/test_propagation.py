"""The default model's approximation agrees with its sampler, or gives way to it."""

import numpy as np
import pytest

from benchmarks.harness import SHARED_DATA
from benchmarks.panels import PANELS, one_factor
from edgewise.core.progress import silent
from edgewise.models.sampling.pilot import run_pilot
from edgewise.models.sparse.prior import make_prior
from edgewise.models.sparse.propagation import propagate
from edgewise.simulation.graphs import simulate_network
from edgewise.views.trust.convergence import check_convergence
from tests.fitting import fit

needs_shared = pytest.mark.skipif(not SHARED_DATA.exists(), reason="the real panels are not here")


def approximated(network):
    return "expectation propagation" in network.estimate.method


def assert_agrees_with_the_sampler(cells, **options):
    quick, sampled = fit(cells, **options), fit(cells, target_error=0.006, **options)
    assert approximated(quick)
    assert not approximated(sampled)
    assert quick.convergence.settled
    for delta in (0, 0.05, 0.1, 0.2, 0.4):
        assert quick.probability(delta) == pytest.approx(sampled.probability(delta), abs=0.03)
    assert quick.estimate.strength == pytest.approx(sampled.estimate.strength, abs=0.005)
    for end in ("lower", "upper"):
        # An end jumps to zero where the inclusion crosses its level.
        gaps = np.abs(getattr(quick.estimate, end) - getattr(sampled.estimate, end))
        assert np.quantile(gaps, 0.9) < 0.006
    return quick, sampled


@needs_shared
@pytest.mark.parametrize(
    ("name", "markers"),
    [("Samusik monocytes", 39), ("Bendall monocytes", 31), ("Bodenmiller CD8 T cells", 24)],
)
def test_a_real_panel_is_within_three_hundredths_on_every_edge(name, markers):
    cells = PANELS[name]()
    assert cells.shape[1] == markers
    assert_agrees_with_the_sampler(cells)


@pytest.mark.parametrize("neighbours", [None, 4])
def test_a_shared_factor_is_too_and_the_draws_keep_their_dependence(neighbours):
    cells = one_factor(14, 400) + 1.5 * np.random.default_rng(0).normal(size=(400, 14))
    networks = assert_agrees_with_the_sampler(cells, expected_neighbours=neighbours)
    quick, sampled = (each.estimate.posterior.draws.reshape(-1, 91) for each in networks)
    assert quick.mean(axis=0) == pytest.approx(sampled.mean(axis=0), abs=0.015)
    # The factor pins each marker's total, which independent draws would not show.
    own = (networks[0].estimate.pairs == 0).any(axis=1)
    for draws in (quick[:, own], sampled[:, own]):
        assert draws.sum(axis=1).var() < 0.7 * draws.var(axis=0).sum()


def test_tangled_pairs_are_sampled_within_it():
    cells = simulate_network("clustered", 30, 3, strengths=(0.05, 0.3)).draw(1_000, 3)
    quick, _ = assert_agrees_with_the_sampler(cells)
    assert "Gibbs sampled" in quick.estimate.method


def test_rival_explanations_fail_its_check():
    cells = simulate_network("clustered", 40, 20_001).draw(200, 20_001)
    rate = run_pilot(np.corrcoef(cells.T), 199).rate
    assert propagate(rate, 199, make_prior(40, None), 4, 1, silent) is None


def test_few_cells_or_the_option_mean_sampling():
    cells = np.random.default_rng(0).normal(size=(500, 14))
    assert approximated(fit(cells))
    assert not approximated(fit(cells[:100]))
    assert not approximated(fit(cells, exact=True))


def test_the_trust_tab_says_that_it_was_used():
    check = check_convergence(fit(one_factor(14, 2_000)))
    assert check.verdict == "good"
    assert "approximation" in check.answer
