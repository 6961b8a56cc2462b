"""Ordinary fits, when a study has several donors."""

import numpy as np
import pytest

import edgewise
from edgewise.core.progress import silent
from edgewise.models.donors import account_for_donors
from edgewise.models.fitting import fit_network
from edgewise.models.registry import get_model
from tests.comparison.studies import cells_with, study_of

SPARSE = get_model("sparse")


@pytest.fixture(scope="module")
def lopsided():
    """a-b is the large donor's alone, a-c everyone's, and a-d everyone's but the large donor's."""
    rng = np.random.default_rng(1)
    small = [cells_with([0, 0.3, 0.3], 1500, rng, 0.02) for _ in range(7)]
    return [cells_with([0.5, 0.3, 0], 100_000, rng), *small]


def fitted(cells, labels):
    return fit_network(study_of(list(zip(cells, labels, strict=True))), SPARSE, SPARSE.options())


@pytest.mark.parametrize("role", ["donor", "origin"])
def test_one_large_donor_neither_makes_nor_hides_an_edge(lopsided, role):
    table = fitted(lopsided, [{role: str(donor)} for donor in range(8)]).pair_table()
    assert table["selected"].tolist() == [False, True, True] + [False] * 12
    assert table["probability"][0] < 0.3
    assert (table["probability"][1:3] > 0.95).all()
    assert table["partial_correlation"][:3].tolist() == pytest.approx([0.06, 0.3, 0.26], abs=0.06)
    assert table["donors_seen"][:3].tolist() == [1, 8, 7]
    assert (table["donors"] == 8).all()


@pytest.mark.parametrize(
    "labels", [[{"donor": "one"}] * 8, [{"condition": str(number)} for number in range(8)]]
)
def test_without_replicates_the_estimate_is_untouched(lopsided, labels):
    prepared = study_of(list(zip(lopsided, labels, strict=True)))
    estimate = SPARSE.fit(prepared, SPARSE.options(), silent)
    assert estimate.posterior.probability(0.1)[0] > 0.99
    assert account_for_donors(estimate, prepared, SPARSE.options()) is estimate


def test_two_donors_who_disagree_make_no_sure_edge(lopsided):
    table = fitted(lopsided[:2], [{"donor": "large"}, {"donor": "small"}]).pair_table()
    assert table["probability"][0] < 0.8
    assert table["probability"][1] > 0.95


def test_intervals_cover_the_typical_donor_and_match_the_draws():
    rng, covered = np.random.default_rng(2), []
    for _ in range(80):
        cells = [cells_with([0.3, -0.25, 0.2], n, rng, 0.05) for n in rng.integers(300, 3000, 5)]
        network = fitted(cells, [{"donor": str(donor)} for donor in range(5)])
        estimate, truth = network.estimate, np.array([0.3, -0.25, 0.2])
        covered.append((estimate.lower[:3] < truth) & (truth < estimate.upper[:3]))
    assert 0.83 < np.mean(covered) < 0.95
    exceeding = (np.abs(estimate.posterior.draws) > 0.1).mean(axis=(0, 1))
    assert network.probability() == pytest.approx(exceeding, abs=0.02)


def alike_cells(study, donors, **options):
    cells = cells_with([0.3, -0.25, 0.12], 1600, np.random.default_rng(study))
    parts = [(part, {"donor": str(number)}) for number, part in enumerate(np.split(cells, donors))]
    return fit_network(study_of(parts), SPARSE, SPARSE.options(**options))


def test_cutting_alike_cells_into_donors_raises_no_absent_link_at_delta_zero():
    whole, cut = (
        np.array([alike_cells(seed, donors).probability(0) for seed in range(6)])
        for donors in (1, 4)
    )
    assert cut[:, 3:].mean() == pytest.approx(whole[:, 3:].mean(), abs=0.01)
    assert cut[:, 3:].max() < 0.5
    assert cut[:, :2].min() > 0.99


@pytest.mark.parametrize("delta", [0, 0.1])
def test_the_error_shown_is_how_far_another_seed_moves_the_donors_probabilities(delta):
    fits = [alike_cells(0, 4, seed=seed, delta=delta) for seed in range(12)]
    moved = np.std([fit.probability() for fit in fits], axis=0, ddof=1)
    shown = np.mean([fit.estimate.error for fit in fits], axis=0)
    assert 0.4 < moved.max() / shown.max() < 2
    assert all(fit.convergence.largest_error == fit.estimate.error.max() for fit in fits)


def in_batches(strengths, seed=0):
    """Six donors in each batch. a-c is alike in all."""
    rng = np.random.default_rng(seed)
    batch = np.repeat(np.arange(len(strengths)), 6)
    cells = [cells_with([strengths[own], 0.3], 2000, rng, 0.01) for own in batch]
    return fitted(cells, [{"donor": str(d), "batch": f"b{b}"} for d, b in enumerate(batch)])


def test_a_link_that_differs_between_batches_is_not_sure():
    network = in_batches([-0.08, -0.26])
    assert network.probability()[0] < 0.9
    assert network.probability()[1] > 0.97
    assert "12 donors and the 2 batches" in network.estimate.method
    shown = edgewise.view(network, "batches", source="a", target="b").strengths
    assert shown == pytest.approx({"b0": -0.08, "b1": -0.26}, abs=0.03)
    assert in_batches([-0.17, -0.17]).probability()[0] > 0.95
