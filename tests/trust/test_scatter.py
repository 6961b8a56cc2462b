import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edgewise.simulation import distortions
from edgewise.simulation.distortions import DISTORTIONS
from edgewise.simulation.graphs import simulate_network
from edgewise.simulation.truth import Truth, read_gaussian_network
from edgewise.stats.linear import correlation_of
from edgewise.stats.pairs import all_pairs, partial_correlations
from edgewise.stats.scatter import Accumulator
from edgewise.study.summarise.from_cells import prepare_cells

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def summarise(cells, markers=None, robust=True):
    accumulator = Accumulator(cells, markers or cells.shape[1], robust=robust)
    accumulator.add(cells)
    return accumulator.moments()


def partial(scatter):
    return partial_correlations(np.linalg.inv(scatter), all_pairs(len(scatter)))


def pooled_partial(cells, sample):
    return partial(prepare_cells(cells, sample=sample, robust=True).correlation())


def chain(markers, correlation):
    steps = np.abs(np.subtract.outer(range(markers), range(markers)))
    return Truth(("",) * markers, np.linalg.inv(correlation**steps))


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_plain_scatter_is_that_of_least_squares_residuals(rng):
    cells = rng.normal(1e6, 1, (5000, 5))
    design = np.column_stack([np.ones(5000), cells[:, 3:] - 1e6])
    residuals = cells[:, :3] - design @ np.linalg.lstsq(design, cells[:, :3])[0]
    moments = summarise(cells, 3, robust=False)
    assert moments.degrees_of_freedom == 4997
    assert moments.scatter == pytest.approx(residuals.T @ residuals, abs=1e-4)


@pytest.mark.parametrize("distortion", DISTORTIONS)
@pytest.mark.parametrize("truth", [simulate_network("clustered", 20, 5), chain(6, 0.9)])
def test_many_distorted_cells_give_the_true_partial_correlations(truth, distortion, rng):
    cells = DISTORTIONS[distortion](truth.draw(40_000, rng), rng)
    assert partial(summarise(cells).scatter) == pytest.approx(truth.partial_correlations, abs=0.05)


@pytest.mark.parametrize("distortion", ["skew", "floor", "outliers", "everything"])
def test_the_same_distortions_mislead_the_plain_covariance(distortion, rng):
    truth = simulate_network("clustered", 20, 5)
    cells = DISTORTIONS[distortion](truth.draw(40_000, rng), rng)
    error = partial(summarise(cells, robust=False).scatter) - truth.partial_correlations
    assert np.abs(error).max() > 0.07


@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_degrees_of_freedom_match_the_noise_of_absent_edges(distortion, rng):
    truth = simulate_network("random", 15, 6)
    scores = []
    for _ in range(10):
        moments = summarise(DISTORTIONS[distortion](truth.draw(400, rng), rng))
        scores.append(
            partial(moments.scatter)[~truth.edges()] * np.sqrt(moments.degrees_of_freedom - 13)
        )
    assert np.sqrt(np.mean(np.square(scores))) == pytest.approx(1, abs=0.15)


def test_heavy_tails_over_a_floor_make_no_links_in_a_nearly_singular_network(shared, rng):
    truth = read_gaussian_network(shared / "networks" / "ecoli70.json")
    cells = distortions.floor(distortions.heavy_tails(truth.draw(100_000, rng), rng), rng)
    assert np.abs(partial(summarise(cells).scatter)[~truth.edges()]).max() < 0.1


def test_clean_cells_lose_almost_nothing(rng):
    cells = 3 + 2 * simulate_network("hub", 20, 1).draw(1000, rng)
    robust, plain = summarise(cells), summarise(cells, robust=False)
    assert robust.degrees_of_freedom > 0.95 * plain.degrees_of_freedom
    assert robust.mean == pytest.approx(plain.mean, abs=1e-5)
    assert robust.scatter / robust.degrees_of_freedom == pytest.approx(np.cov(cells.T), abs=0.06)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x, rng: x.clip(-0.5, 0.8),
        lambda x, rng: np.rint(x),
        lambda x, rng: 7 + x.clip(min=0) + rng.normal(0, 0.005, x.shape),
        lambda x, rng: np.where(x > 1, x - 1, -np.abs(rng.normal(0, 0.1, x.shape))),
        lambda x, rng: 1e9 + x,
        lambda x, rng: 1e-9 * x - 1e-9,
    ],
    ids=["saturated", "whole numbers", "noisy floor", "mostly floor", "huge", "tiny"],
)
def test_other_losses_of_detail_are_undone(spoil, rng):
    truth = chain(5, 0.7)
    moments = summarise(spoil(truth.draw(60_000, rng), rng))
    assert partial(moments.scatter) == pytest.approx(truth.partial_correlations, abs=0.04)


@pytest.mark.parametrize("shape", ["clustered", "scale-free", "random"])
def test_outliers_are_found_among_heavy_tails_that_the_arcsinh_has_drawn_in(shape, rng):
    truth = simulate_network(shape, 20, 1)
    cells = np.arcsinh(distortions.everything(truth.draw(40_000, rng), rng).clip(min=0) / 0.3)
    assert np.abs(partial(summarise(cells).scatter)[~truth.edges()]).max() < 0.05


@pytest.mark.parametrize("wild", [6, -6])
@pytest.mark.parametrize("markers", [3, 12, 40])
def test_values_wild_in_one_channel_do_not_link_its_neighbours(markers, wild, rng):
    truth = chain(markers, 0.9)
    cells = truth.draw(20_000, rng)
    cells = cells / cells.std(axis=0) + wild * (rng.random(cells.shape) < 0.01)
    moments = summarise(cells)
    assert partial(moments.scatter) == pytest.approx(truth.partial_correlations, abs=0.04)
    assert moments.degrees_of_freedom > 0.9 * len(cells)


def test_an_on_or_off_marker_leaves_no_link_between_its_targets(rng):
    switch = 4 * (rng.random(30_000) < 0.3) + rng.normal(0, 0.5, 30_000)
    cells = np.column_stack([switch[:, None] + rng.normal(size=(30_000, 2)), switch])
    assert partial(summarise(cells).scatter)[0] == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("distortion", ["clean", "skew", "jittered floor"])
@pytest.mark.parametrize("shape", ["normal", "uniform", "skewed", "two kinds"])
def test_cell_size_is_removed(shape, distortion, rng):
    count = 30_000
    size = {
        "normal": rng.normal(size=count),
        "uniform": rng.random(count),
        "skewed": rng.gamma(4, size=count),
        "two kinds": rng.normal(size=count) + 4 * (rng.random(count) < 0.4),
    }[shape]
    markers = 0.7 * (size[:, None] - size.mean()) / size.std() + rng.normal(0, 0.7, (count, 5))
    moments = summarise(np.column_stack([DISTORTIONS[distortion](markers, rng), size]), 5)
    assert np.abs(partial(moments.scatter)).max() < 0.05


@pytest.mark.parametrize(("size", "distortion"), [(5, "clean"), (20, "clean"), (60, "everything")])
def test_many_small_samples_add_up_to_the_truth(size, distortion, rng):
    truth = chain(6, 0.7)
    sample = np.arange(150 * size) // size
    cells = DISTORTIONS[distortion](truth.draw(len(sample), rng), rng)
    assert np.abs(pooled_partial(cells, sample)[~truth.edges(0.01)]).max() < 0.1


def test_samples_that_differ_in_spread_and_strength_make_no_link(rng):
    cells = np.vstack([chain(3, 0.2).draw(5000, rng), chain(3, 0.9).draw(5000, rng) * [1, 0.2, 1]])
    sample = np.arange(10_000) // 5000
    assert pooled_partial(cells, sample)[1] == pytest.approx(0, abs=0.03)
    assert partial(prepare_cells(cells, sample=sample).correlation())[1] > 0.2


def test_pooling_adds_no_noise(rng):
    pooled = pooled_partial(rng.normal(size=(1500, 30)), np.arange(1500) // 50)
    assert pooled.std() * np.sqrt(1500 - 60) == pytest.approx(1, abs=0.12)


def test_a_nearly_empty_marker_makes_no_links_and_costs_few_cells(rng):
    cells = rng.normal(size=(1000, 12))
    cells[:, :3] = (cells[:, :3] - 2).clip(min=0)
    moments = summarise(cells)
    assert moments.degrees_of_freedom > 500
    assert np.abs(partial(moments.scatter)).max() * np.sqrt(moments.degrees_of_freedom) < 3.5


def test_chunks_and_layout_do_not_matter(rng):
    cells = distortions.everything(chain(5, 0.6).draw(9000, rng), rng).astype(np.float32)
    accumulator = Accumulator(cells, 5, robust=True)
    for chunk in np.array_split(cells, 7):
        accumulator.add(np.asfortranarray(chunk))
    assert accumulator.moments().scatter == pytest.approx(summarise(cells).scatter, rel=1e-3)


def test_centred_cells_are_free_of_the_covariates(rng):
    size = rng.normal(size=(3000, 1))
    prepared = prepare_cells(5 + size + rng.normal(size=(3000, 3)), covariates=size, robust=True)
    centred = prepared.cells.centred
    assert centred.mean(axis=0) == pytest.approx(0, abs=0.02)
    assert np.cov(centred.T, size.T) == pytest.approx(np.eye(4), abs=0.08)


@given(
    arrays(
        np.float64,
        st.tuples(st.integers(2, 60), st.integers(1, 30)),
        elements=st.sampled_from([0, 0, 1, -1, 0.25, 1e6]) | st.floats(-100, 100, width=16),
    )
)
def test_any_table_gives_a_valid_scatter_matrix(cells):
    moments = summarise(cells)
    assert 0 < moments.degrees_of_freedom < len(cells)
    values = np.linalg.eigvalsh(moments.scatter)
    assert values.min() >= -1e-9 * values.max()
    assert ((np.diag(moments.scatter) > 1e-20) == (np.ptp(cells, axis=0) > 0)).all()


def test_fewer_cells_than_markers_stay_positive_definite(rng):
    cells = distortions.floor(rng.normal(size=(25, 60)), rng)
    assert np.linalg.eigvalsh(correlation_of(summarise(cells).scatter)).min() > 0


def test_sachs_keeps_its_strong_links(sachs_table):
    cells = pd.read_csv(sachs_table, sep="\t").iloc[:853, :11].to_numpy()
    plain = partial(np.cov(cells.T))
    assert partial(summarise(cells).scatter) == pytest.approx(plain, abs=0.07)
