"""Counting noise, depth and noisy size channels, against simulated truth."""

import numpy as np
import pandas as pd
import pytest

import edgewise
from benchmarks.populations import planted_mixture, sure_pairs
from edgewise.analysis.refits import prepare_again
from edgewise.stats.linear import correlation_of
from edgewise.study.recipe import Recipe, from_format_1, saved_request
from tests.study.making import check, inspected, prepared

MARKERS = list("abcdefgh")
PRECISION = np.eye(8)
PRECISION[[0, 1, 1, 2, 4, 5], [1, 0, 2, 1, 5, 4]] = [-0.55] * 4 + [0.3] * 2


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def amounts(rng, count=20_000):
    logs = rng.multivariate_normal(np.zeros(8), correlation_of(np.linalg.inv(PRECISION)), count)
    return np.exp(0.7 * logs)


def sequenced(rng, reads=100, count=20_000):
    depth = rng.lognormal(0, 0.7, (count, 1))
    return pd.DataFrame(rng.poisson(reads * amounts(rng, count) * depth), columns=MARKERS)


def error(summary):
    return np.abs(correlation_of(np.linalg.inv(summary.correlation())) - PRECISION).max()


@pytest.mark.parametrize(("background", "jitter"), [(0, 0), (0, 1), (4, 1)])
def test_dim_ion_counts_give_the_network_of_their_amounts(background, jitter, rng):
    expected = amounts(rng) * np.linspace(2, 6, 8) + background
    frame = ions(rng.poisson(expected) - background - jitter * rng.random(expected.shape))
    corrected, raw = prepared(frame), prepared(frame, correct_noise=False)
    assert error(corrected) < 0.1 < 0.15 < error(raw)
    assert corrected.degrees_of_freedom < raw.degrees_of_freedom / 2


def ions(counts):
    return pd.DataFrame(counts, columns=[f"Nd{142 + 3 * at}Di" for at in range(8)])


def test_the_model_that_reads_cells_is_corrected_for_counting_too(rng):
    frame = ions(rng.poisson(3 * amounts(rng)))
    links = edgewise.fit(frame, model="student").pair_table().partial_correlation
    assert links.nlargest(2).tolist() == pytest.approx([0.55, 0.55], abs=0.1)


def test_a_link_that_only_the_correction_makes_is_not_sure(shared):
    # The links are planted in the counts themselves, so the correction overshoots.
    cells, planted = planted_mixture("bodenmiller2012_pbmc", 102, strength=0.42)
    assert sure_pairs(edgewise.fit(cells)) == planted
    assert sure_pairs(edgewise.fit(cells, doubt=False)) > planted


@pytest.mark.parametrize("reads", [4, 100])
@pytest.mark.parametrize("transform", ["auto", "rank"])
def test_depth_links_no_antibodies(reads, transform, rng):
    summary = prepared(sequenced(rng, reads), transform=transform)
    assert error(summary) < 0.05
    assert error(prepare_again(summary, np.arange(10_000))) < 0.07


@pytest.mark.parametrize("size", [10, 25])
def test_depth_is_removed_from_small_samples(size, rng):
    frame = sequenced(rng, count=4_000).assign(sample=[f"s{at // size}" for at in range(4_000)])
    unlinked = np.abs(PRECISION) < 1e-9
    removed, kept = (
        correlation_of(np.linalg.inv(prepared(frame, depth=depth).correlation()))[unlinked].mean()
        for depth in (None, "keep")
    )
    assert abs(removed) < 0.05 < 0.08 < abs(kept)


@pytest.mark.parametrize("blur", [0.001, 0.3])
def test_a_noisy_size_channel_leaves_no_size_in(blur, rng):
    size = rng.lognormal(0, 0.5, (20_000, 1))
    frame = pd.DataFrame(900 * amounts(rng) * size ** np.linspace(0.7, 1.5, 8), columns=MARKERS)
    frame["FSC-A"] = 50_000 * size[:, 0] * rng.lognormal(0, blur, len(size))
    assert error(prepared(frame, clean=False)) < 0.03
    assert (error(prepared(frame, clean=False, correct_noise=False)) > 0.06) == (blur > 0.1)


def test_two_markers_cannot_tell_a_link_from_depth(rng):
    edges = edgewise.fit(sequenced(rng)[["d", "h"]]).edges()
    assert edges.probability.item() < 0.9


def test_measurements_that_are_not_counts_are_left_alone(rng):
    values = amounts(rng, 2_000)
    metals = [f"Nd{142 + 3 * at}Di" for at in range(8)]
    for frame in (
        pd.DataFrame(rng.binomial(5, 0.6, values.shape), columns=MARKERS),
        pd.DataFrame((900 * values).round(), columns=[f"FL{at}-A" for at in range(8)]),
        pd.DataFrame(values**2, columns=metals),
    ):
        assert prepared(frame).noise is None


def test_what_was_done_is_said_and_can_be_undone(rng):
    frame = sequenced(rng, 5, 1_000)
    for kind, name in (("depth", "depth"), ("counting-noise", "counting")):
        (remedy,) = check(inspected(frame), kind).remedies
        (sample,) = prepared(frame, **remedy.recipe.model_dump()).samples
        assert {"depth", "counting"} - set(sample.corrections) == {name}
        (back,) = check(inspected(frame, **remedy.recipe.model_dump()), kind).remedies
        assert back.recipe == Recipe()
    assert prepared(frame, robust=False).noise is None
    assert prepared(frame, **from_format_1({})).noise is None


def test_a_stored_result_keeps_its_corrections(rng, tmp_path):
    network = edgewise.fit(sequenced(rng, 5, 1_000))
    network.save(tmp_path / "fit.edgewise")
    edgewise.export(network, tmp_path / "methods.txt")
    assert "Poisson" in (text := (tmp_path / "methods.txt").read_text())
    assert "depth was removed" in text
    again = prepare_again(edgewise.load(tmp_path / "fit.edgewise").prepared, np.arange(1_000))
    assert np.allclose(again.correlation(), network.prepared.correlation(), atol=0.01)


def genes(rng, count, level):
    depth = rng.lognormal(0, 0.7, (300, 1))
    counts = rng.poisson(
        depth * rng.lognormal(level, 0.5, count) * rng.gamma(9, 1 / 9, (300, count))
    )
    return pd.DataFrame(counts).add_prefix("gene")


@pytest.mark.parametrize(
    ("count", "level", "fraction"), [(150, 6, 0.3), (150, -1.5, 0), (10, 6, 0)]
)
@pytest.mark.parametrize("layout", ["genes-in-rows", "genes-in-columns"])
def test_depth_links_no_genes(count, level, fraction, layout, rng):
    frame = genes(rng, count, level) + fraction * rng.random((300, count))
    if layout == "genes-in-rows":
        frame = frame.T.add_prefix("lib").reset_index(names="gene")
    correlation = prepared(frame, layout=layout).correlation()
    assert abs(correlation[np.triu_indices(count, 1)].mean()) < 0.03


def test_a_format_1_recipe_scales_only_whole_counts(rng):
    recipe = saved_request({"seed": 1, "recipe": {"layout": "genes-in-columns"}})["recipe"]
    whole = genes(rng, 120, 6)
    assert np.median(prepared(whole, **recipe).correlation()) < 0.05
    assert np.median(prepared(whole + 0.5, **recipe).correlation()) > 0.5
    exported = prepared(whole + 0.5, layout="genes-in-columns").recipe
    request = {"seed": 1, "recipe": exported.model_dump(exclude_defaults=True)}
    assert Recipe(**saved_request(request)["recipe"]).depth == "remove"
