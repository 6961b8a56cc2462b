"""Compensation, transforms and cell size, against closed forms and simulated truth."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import edgewise
from edgewise.core.errors import InputError
from edgewise.study.plots import histogram
from edgewise.study.recipe import Recipe
from edgewise.study.study import open_study
from edgewise.study.summarise.preparation import prepare
from tests.reading.fcs_writer import write_fcs
from tests.study.making import cells, check, inspected, partial, prepared, strongest

DYES = ["FITC-A", "PE-A", "PerCP-A", "APC-A"]
SPILL = np.array([[1, 0.3, 0.05, 0], [0.02, 1, 0.25, 0], [0, 0.01, 1, 0.2], [0, 0, 0.1, 1]])


def dyes(kind, count=8000, seed=0):
    """Independent true intensities."""
    rng = np.random.default_rng(seed)
    shape = (count, len(DYES))
    if kind == "bright":
        return np.exp(rng.normal(7, 0.8, shape))
    if kind == "narrow":
        return rng.normal(1000, 150, shape)
    return np.exp(rng.normal(8.5, 0.6, shape)) * (rng.random(shape) < 0.4) + rng.normal(
        0, 40, shape
    )


@pytest.mark.parametrize("kind", ["bright", "narrow", "two populations"])
def test_spillover_gives_no_edge(tmp_path, kind):
    write_fcs(tmp_path / "a.fcs", dyes(kind) @ SPILL, DYES, spillover=(DYES, SPILL))
    assert not edgewise.fit(tmp_path / "a.fcs").edges()["selected"].any()
    assert strongest(prepared(tmp_path / "a.fcs", compensate=False)) > 0.2


@pytest.mark.parametrize("kind", ["bright", "two populations"])
def test_compensated_values_that_still_carry_their_matrix_are_not_compensated_again(tmp_path, kind):
    write_fcs(tmp_path / "a.fcs", dyes(kind), DYES, spillover=(DYES, SPILL))
    assert strongest(prepared(tmp_path / "a.fcs")) < 0.05
    remedy = check(inspected(tmp_path / "a.fcs"), "compensated-already").remedies[0].recipe
    assert strongest(prepared(tmp_path / "a.fcs", **dict(remedy))) > 0.15


def test_an_uploaded_matrix_is_applied_before_the_transform_and_by_name():
    true, matrix = dyes("bright", 500), {"spillover": pd.DataFrame(SPILL, columns=DYES)}
    observed = pd.DataFrame(true @ SPILL, columns=DYES)[DYES[::-1]]
    result = prepared(
        observed, matrix, transform="asinh", robust=False, cofactor=150, markers=DYES[:2]
    )
    np.testing.assert_allclose(result.cells.values, np.arcsinh(true[:, :2] / 150), rtol=1e-6)
    assert not inspected(observed.add_prefix("Comp-"), matrix).compensated
    with pytest.raises(InputError, match=r"channels in .* are not those of"):
        prepared(cells(), matrix)


@pytest.mark.parametrize("instrument", ["flow", "mass"])
def test_cell_size_gives_no_edge(tmp_path, instrument):
    rng, count = np.random.default_rng(1), 20_000
    size = np.exp(rng.normal(0, 0.5, (count, 1)))
    own = np.exp(rng.normal(0, 0.5, (count, 6)))
    gauges = size * np.exp(rng.normal(0, 0.1, (count, 2)))
    if instrument == "flow":
        values = size * own * [60, 150, 400, 1e3, 3e3, 1e4] + rng.normal(0, 40, (count, 6))
        values, names = np.hstack([values, 5e4 * gauges]), ["FSC-A", "SSC-A"]
    else:
        counts = rng.poisson(np.hstack([size * own * [1, 2, 5, 20, 50, 200], 300 * gauges]))
        values, names = counts - rng.random(counts.shape), ["DNA1", "DNA2"]
    write_fcs(tmp_path / "a.fcs", values, [*(f"CD{number}" for number in range(6)), *names])
    network = edgewise.fit(tmp_path / "a.fcs")
    assert network.edges()["probability"].max() < 0.1
    assert any("cell size" in note.text for note in network.notes)
    assert strongest(prepared(tmp_path / "a.fcs", adjust_size=False)) > 0.15


def scales():
    normal = cells(2000)
    counts = np.random.default_rng(0).poisson(np.exp(1 + 1.5 * normal)) - 0.5
    return {
        "standardised": (normal, "none"),
        "normal, far from zero": (1000 + 50 * normal, "none"),
        "logarithms": (np.log(np.exp(3 + 1.5 * normal) + 10), "none"),
        "arcsinh of counts": (np.arcsinh(counts / 5), "none"),
        "channel values": ((400 + 90 * normal).round().clip(0, 1023), "none"),
        "positive intensities": (np.exp(5 + normal), "log"),
        "small positive intensities": (np.exp(normal), "log"),
        "compensated intensities": (np.exp(6 + 1.5 * normal) - 100, "asinh"),
        "ion counts": (counts, "asinh"),
    }


@pytest.mark.parametrize("kind", scales())
def test_the_proposed_transform(kind):
    values, transform = scales()[kind]
    assert inspected(pd.DataFrame(values, columns=list("abcd"))).transform == transform


def test_cofactors_follow_instrument_and_noise_and_can_be_set(tmp_path):
    noisy = dyes("two populations") * [1, 1, 30, 30]
    write_fcs(tmp_path / "flow.fcs", noisy, DYES)
    write_fcs(tmp_path / "mass.fcs", noisy, list("abcd"), instrument="DVSSCIENCES-CYTOF")
    flow = inspected(tmp_path / "flow.fcs", columns={"PE-A": {"cofactor": 7}})
    assert [column.cofactor for column in flow.panel] == pytest.approx([80, 7, 2400, 2400], rel=0.1)
    assert {column.cofactor for column in inspected(tmp_path / "mass.fcs").panel} == {5}


@pytest.mark.parametrize(
    ("recipe", "formula"),
    [
        ({"transform": "none"}, lambda x: x),
        ({"transform": "log"}, np.log),
        ({"transform": "log", "log_offset": 10}, lambda x: np.log(x + 10)),
        ({"transform": "Arcsinh", "cofactor": 5}, lambda x: np.arcsinh(x / 5)),
        ({"transform": "rank"}, lambda x: stats.norm.ppf(stats.rankdata(x, axis=0) / 401)),
    ],
)
def test_a_named_transform_is_exactly_that(recipe, formula):
    frame = np.exp(2 + cells(400)).round(1) + 0.1
    expected = formula(frame.to_numpy())
    (sample,) = prepared(frame, robust=False, **recipe).samples
    np.testing.assert_allclose(sample.mean, expected.mean(axis=0), atol=1e-9)
    np.testing.assert_allclose(
        sample.scatter / sample.degrees_of_freedom, np.cov(expected.T), atol=1e-9
    )


def test_logicle_is_linear_about_zero_and_a_logarithm_at_the_top():
    frame = pd.DataFrame(dyes("two populations", 1000), columns=DYES)
    frame.iloc[:5, 0] = [-10, 0, 10, 20_000, 200_000]
    scaled = prepared(frame, transform="logicle", robust=False).cells.values[:5, 0]
    assert scaled[2] - scaled[1] == pytest.approx(scaled[1] - scaled[0], rel=1e-3)
    assert scaled[4] - scaled[3] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("transform", ["auto", "none", "logicle", "rank"])
def test_a_gate_drawn_on_the_histogram_keeps_the_cells_in_its_bins(transform):
    study = open_study(pd.DataFrame(dyes("two populations", 3000), columns=DYES))
    drawn = histogram(study, Recipe(transform=transform), "pe-a")
    ranges = {drawn.column: {"low": drawn.linear_edges[20], "high": drawn.linear_edges[80]}}
    gated = Recipe(transform=transform, ranges=ranges)
    assert sum(drawn.counts) == 3000
    assert prepare(study, gated).count == sum(drawn.counts[20:80])
    assert histogram(study, gated, "PE-A").kept[20:80] == drawn.counts[20:80]
    assert "0" in [tick.label for tick in drawn.ticks]


def test_a_large_file_is_summed_exactly_in_little_memory_on_any_number_of_threads(
    tmp_path, monkeypatch
):
    peaks = []
    for count in (100_000, 600_000):
        values = np.exp(3 + cells(count, "abcdefghijkl").to_numpy(np.float32))
        write_fcs(tmp_path / "a.fcs", values, list("abcdefghijkl"))
        monkeypatch.setenv("EDGEWISE_THREADS", "1")
        tracemalloc.start()
        result = prepared(tmp_path / "a.fcs", transform="log", robust=False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
    np.testing.assert_allclose(result.correlation(), np.corrcoef(np.log(values).T), atol=1e-6)
    assert (result.cells.values.shape, result.cells.values.dtype) == ((30_000, 12), np.float32)
    monkeypatch.setenv("EDGEWISE_THREADS", "4")
    again = prepare(open_study(tmp_path / "a.fcs"), result.recipe)
    np.testing.assert_array_equal(again.samples[0].scatter, result.samples[0].scatter)
    np.testing.assert_array_equal(again.cells.centred, result.cells.centred)


def test_the_default_keeps_a_true_link_at_its_strength():
    found = partial(prepared(np.exp(5 + cells(5000))).correlation())
    assert found[0, 1] == pytest.approx(0.6, abs=0.03)


def test_raising_in_the_progress_callback_stops_the_work():
    def cancel(stage, fraction=None):
        if fraction:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        prepare(open_study(cells()), Recipe(), cancel)
