"""The default model on the data that trouble spike-and-slab samplers."""

import re

import numpy as np
import pytest

from edgewise.core.progress import silent
from edgewise.models import sparse
from edgewise.models.sparse.plan import make_problem
from edgewise.simulation.graphs import simulate_network
from edgewise.study.summarise.from_cells import prepare_cells
from tests.bayes import exact
from tests.bayes.fits import by_pair, pair
from tests.fitting import fit


def test_two_seeds_agree_on_every_edge():
    cells = simulate_network("clustered", 40, 3).draw(200, 3)
    first, second = (fit(cells, seed=seed).probability() for seed in (1, 2))
    assert ((first > 0.2) & (first < 0.8)).sum() > 10
    assert np.abs(first - second).max() < 0.05


@pytest.mark.parametrize(("cells", "markers"), [(25, 50), (200, 20), (20_000, 20)])
def test_noise_gives_no_edges(cells, markers):
    network = fit(np.random.default_rng(0).normal(size=(cells, markers)))
    assert network.convergence.settled
    assert network.probability().max() < 0.5


def test_the_share_and_the_strength_of_edges_are_learned():
    for strength in (0.15, 0.35):
        truth = simulate_network("scale-free", 40, 1, strengths=(strength, strength))
        method = fit(truth.draw(3_000, 1)).estimate.method
        share, centre = re.search(r"were (\S+) for the share of edges, (\S+) for", method).groups()
        assert float(share) == pytest.approx(39 / 780, rel=0.2)
        sizes = np.abs(truth.partial_correlations[truth.edges(0)])
        assert float(centre) == pytest.approx(sizes.mean(), abs=0.03)


@pytest.mark.parametrize("cells", [100, 100_000])
def test_a_partial_correlation_near_one_among_weak_edges_is_not_shrunk(cells):
    values = simulate_network("random", 20, 1, strengths=(0.15, 0.2)).draw(cells, 1)
    twin = values[:, 0] + 0.03 * np.random.default_rng(0).normal(size=cells)
    values = np.column_stack([values, twin])
    network = fit(values)
    sample = exact.strengths_of(np.linalg.inv(np.cov(values[:, [0, -1]].T)))[0]
    strength = by_pair(network, "partial_correlation")[pair("m1-m21")]
    assert network.convergence.settled
    assert 1 - strength == pytest.approx(1 - sample, rel=0.3)


def test_interchangeable_markers_share_an_edge():
    random = np.random.default_rng(0)
    common, gap, noise = random.normal(size=(3, 500))
    # Each cell has a mirror image in which the twins trade places, so neither can be preferred.
    half = np.column_stack([common + 0.3 * gap, common - 0.3 * gap, 0.15 * common + noise])
    inclusion = by_pair(fit(np.vstack([half, half[:, [1, 0, 2]]])), delta=0)
    assert inclusion[pair("m1-m3")] == pytest.approx(inclusion[pair("m2-m3")], abs=0.03)
    assert 0.45 < inclusion[pair("m1-m3")] < 0.9


def test_two_markers_that_matter_only_together_are_found():
    random = np.random.default_rng(0)
    values = random.normal(size=(38, 20))
    gap = random.normal(size=38)
    values[:, 1] = values[:, 0] + 0.05 * gap
    values[:, 2] += 2.5 * gap
    probability = by_pair(fit(values))
    assert min(probability[pair("m1-m3")], probability[pair("m2-m3")]) > 0.9


def test_a_dense_network_updated_in_stretches_keeps_its_pairs_in_order():
    random = np.random.default_rng(0)
    cells = random.normal(size=(50_000, 45)) @ (np.eye(45) + random.normal(0, 0.06, (45, 45)))
    assert make_problem(np.corrcoef(cells.T), 50_000, 0.1)[0].width < 45
    estimate = fit(cells, target_error=0.025, exact=True).estimate
    sample = exact.strengths_of(np.linalg.inv(np.cov(cells.T)))
    assert estimate.strength == pytest.approx(sample, abs=0.008)
    assert estimate.posterior.draws.mean(axis=(0, 1)) == pytest.approx(sample, abs=0.008)


def test_a_long_run_offers_provisional_estimates_that_leave_its_result_alone():
    class Watching(list):
        def __call__(self, stage, fraction=None):
            pass

        def preview(self, estimate):
            self.append(estimate())

    prepared = prepare_cells(simulate_network("random", 8, 2).draw(60, 2))
    options, seen = sparse.SparseOptions(target_error=0.003), Watching()
    watched, alone = (sparse.fit(prepared, options, progress) for progress in (seen, silent))
    assert np.array_equal(watched.strength, alone.strength)
    assert seen[0].convergence.draws < alone.convergence.draws
    assert seen[0].strength == pytest.approx(alone.strength, abs=0.03)


def test_a_markers_unit_and_sign_do_not_matter():
    cells = simulate_network("random", 8, 2).draw(100, 2)
    changed = cells * [1e6, -1, 1e-6, 1, 1, -3, 1, 1] + 5
    assert fit(changed).probability() == pytest.approx(fit(cells).probability(), abs=0.04)
