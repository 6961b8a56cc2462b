import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edgewise
from edgewise.stats.densities import conditional_density, extent, without_group_offsets
from edgewise.views.evidence.response import Axes, response_curve


def curve_of(count):
    x, noise, other = np.random.default_rng(0).normal(size=(3, count))
    cells = pd.DataFrame({"x": x, "y": np.tanh(2 * x) + 0.2 * noise, "z": other})
    network = edgewise.fit(cells, transform="none", populations="none")
    return response_curve(network, Axes(along="x", marker="y")).curve


def test_the_curve_follows_a_bend_even_where_cells_are_few():
    columns, mean = curve_of(5000).data
    truth = np.tanh(2 * np.array(mean["x"]))
    assert mean["y"] == pytest.approx(truth, abs=0.08) and min(mean["x"]) < -2
    peaks = columns["y0"] + columns["dy"] * np.argmax(columns["z"], axis=0)
    assert peaks == pytest.approx(truth, abs=0.2)
    assert set(np.max(columns["z"], axis=0)) == {1}


def test_a_few_cells_get_no_curve():
    assert curve_of(150) is None


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(2, 3000), st.floats(0, 0.95), st.integers(0, 99))
def test_no_column_holds_fewer_than_the_least_count(count, floored, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.lognormal(size=count) * (rng.random(count) > floored), rng.normal(size=count)
    edges, _, _, means = conditional_density(x, y, extent(y), 24, 32, 50)
    columns = pd.Series(y).groupby(np.searchsorted(edges - 1e-9, x, "right"))
    inside = columns.agg(["size", "mean"]).reindex(range(1, len(edges)))
    assert (inside["size"] >= 50).all() and inside["mean"].to_numpy() == pytest.approx(means)


def test_samples_that_differ_in_level_make_no_slope_and_no_bend():
    rng = np.random.default_rng(0)
    sample = rng.integers(3, size=30_000)
    x, y = (rng.normal(size=(2, len(sample))) + sample).clip(0)
    level = without_group_offsets(x, y, sample, 24)
    assert np.ptp(conditional_density(x, y, extent(y), 24, 32, 500)[3]) > 1
    assert np.ptp(conditional_density(x, level, extent(level), 24, 32, 500)[3]) < 0.15
    design = pd.get_dummies(pd.DataFrame({"s": sample, "x": x.round()}).astype(str)).astype(float)
    offsets = np.linalg.lstsq(design, y)[0][:3]
    removed = pd.Series(y - without_group_offsets(x.round(), y, sample, 24)).groupby(sample).mean()
    assert np.diff(removed) == pytest.approx(np.diff(offsets), abs=0.01)
