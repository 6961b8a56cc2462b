from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import edgewise
from edgewise.analysis.given import given_others
from edgewise.reading.table import Spillover
from edgewise.views.figures import Figure
from tests.chain import chain_cells


@pytest.fixture(scope="module")
def network():
    return edgewise.fit(chain_cells(), transform="none", robust=False)


def concerns(network, source="a", target="b"):
    evidence = edgewise.view(network, "edge", source=source, target=target)
    return {each.title: each.text for each in evidence.alternatives if each.concern}


def test_an_indirect_pair_is_explained_away_by_the_marker_between(network):
    evidence = edgewise.view(network, "edge", source="a", target="c")
    assert evidence.marginal == pytest.approx(-0.64, abs=0.04)
    assert evidence.partial == pytest.approx(0, abs=0.06)
    assert [each.marker for each in evidence.explainers] == ["b"]


def test_residuals_equal_those_of_least_squares(network):
    cells = network.prepared.cells.centred.astype(float)
    expected = cells[:, :2] - cells[:, 2:] @ np.linalg.lstsq(cells[:, 2:], cells[:, :2])[0]
    residuals = given_others(network, [0, 1]).residuals([0, 1])
    assert residuals == pytest.approx(expected / cells[:, :2].std(axis=0, ddof=1), abs=1e-4)


def test_a_marker_has_its_true_degree_and_explained_share(network):
    evidence = edgewise.view(network, "marker", name="a")
    assert evidence.explained == pytest.approx(0.64, abs=0.03)
    assert evidence.degree[edgewise.view(network, "graph").deltas.index(0.1)] == (1, 1, 1)
    low, _, high = evidence.strength
    assert low - 0.03 < 0.8 / np.sqrt(1 + 0.64) < high + 0.03


def test_clean_cells_raise_no_concern_and_each_planted_cause_is_named(network):
    assert concerns(network) == {}
    spillover = Spillover(("a", "b"), np.array([[1, 0.01], [0.3, 1]]))
    off = network.prepared.recipe.changed(compensate=False)
    prepared = replace(
        network.prepared, spillover=spillover, floor_shares=(0.5, 0, 0, 0), recipe=off
    )
    found = concerns(replace(network, prepared=prepared))
    assert "30% of the b signal reaches the a detector" in found["Spillover"]
    assert "50% for a" in found["Many zeros"]
    metals = replace(network.prepared, channels=("Nd142Di", "Gd158Di", None, None))
    assert "did not allow" in concerns(replace(network, prepared=metals))["Spillover"]


def test_cell_size_is_named_when_both_markers_follow_it():
    cells = chain_cells()
    size = np.random.default_rng(1).normal(size=len(cells))
    cells = cells.assign(a=cells["a"] + size, d=cells["d"] + size, volume=size)
    network = edgewise.fit(cells, transform="none", robust=False, adjust=["volume"])
    assert "volume" in concerns(network, "a", "d")["Cell size"]
    assert concerns(network, "b", "c") == {}


def test_the_one_sample_that_drives_a_link_is_named():
    samples = [chain_cells(600, seed).assign(condition=f"well {seed}") for seed in range(3)]
    samples[1]["d"] = 0.6 * samples[1]["d"] + 0.8 * samples[1]["a"]
    network = edgewise.fit(pd.concat(samples), transform="none", robust=False)
    assert "Without well 1" in concerns(network, "a", "d")["One sample"]
    assert concerns(network, "b", "c") == {}


def test_with_fewer_cells_than_markers_only_neighbours_are_held_fixed():
    cells = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 30))).add_prefix("CD")
    network = edgewise.fit(cells, "glasso", transform="none", robust=False)
    evidence = edgewise.view(network, "edge", source="CD0", target="CD1")
    assert 0 < len(evidence.held_fixed) <= 6
    assert abs(evidence.partial) < 0.8


def test_figures_are_valid_plotly_with_names_as_text_and_no_cells():
    names = ["<b>a</b>", "1", "10", "d"]
    cells = chain_cells(names=names)
    network = edgewise.fit(
        cells.assign(condition=["<i>x", "y"] * 1000), transform="none", robust=False
    )
    answers = [
        edgewise.view(network, "edge", source=names[0], target="1"),
        edgewise.view(network, "marker", name=names[0]),
        edgewise.view(network, "correlations"),
        edgewise.view(network, "histograms"),
    ]
    figures = [value for answer in answers for _, value in answer if isinstance(value, Figure)]
    assert len(figures) == 8
    for figure in figures:
        go.Figure(figure.data, figure.layout)
        drawn = figure.model_dump_json(exclude={"title"})
        assert "<b>" not in drawn
        assert "<i>" not in drawn
        assert all(len(trace.get(key, ())) <= 64 for trace in figure.data for key in "xyz")


def slope(plot):
    trend = plot.data[1]
    return np.diff(trend["y"])[0] / np.diff(trend["x"])[0]


def test_differences_between_samples_give_the_measured_cells_no_slope():
    samples = [(chain_cells(1000, well) + 3 * well).assign(condition=well) for well in range(3)]
    network = edgewise.fit(pd.concat(samples), transform="none", robust=False)
    assert slope(edgewise.view(network, "edge", source="a", target="d").raw) == pytest.approx(
        0, abs=0.06
    )


def test_one_widely_spread_sample_does_not_set_the_evidence():
    samples = [chain_cells(800, seed).assign(condition=f"well {seed}") for seed in range(6)]
    samples[0]["d"] = 0.4 * samples[0]["d"] + 0.9 * samples[0]["a"]
    samples[0][list("abcd")] *= 6
    network = edgewise.fit(pd.concat(samples), transform="none", robust=True)
    given = given_others(network, [0, 3])
    index = given.pair_index([0, 3])
    assert np.corrcoef(given.residuals([0, 3]).T)[0, 1] == pytest.approx(
        given.partial[index], abs=0.06
    )
    refits = [
        edgewise.fit(pd.concat(samples), "glasso", transform="none", robust=True, skip=[name])
        for name in ("well 0", "well 1")
    ]
    assert given.without_each_sample[:2, index] == pytest.approx(
        [given_others(refit, [0, 3]).partial[index] for refit in refits], abs=0.02
    )
