"""Spillover and background, against the owners' matrices and planted truth."""

import copy
import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import edgewise
from benchmarks.instrument import acquire
from edgewise.core.errors import InputError
from edgewise.exports.display import Display
from edgewise.exports.figure.svg import write_svg
from edgewise.exports.methods import methods_text
from edgewise.exports.spreadsheets import write_csv
from edgewise.models.doubts import with_doubts
from edgewise.reading.flowjo import DATA_TYPE, TRANSFORMS
from edgewise.reading.sources import NamedFile, read_sources
from edgewise.study.detect.masses import most_spill
from edgewise.study.prepared import Doubt
from edgewise.study.recipe import from_format_1
from tests.reading.fcs_writer import write_fcs
from tests.study.making import check

DYES = ["FITC-A", "PE-A", "PerCP-A", "APC-A"]
SPILL = np.array([[1, 0.3, 0.05, 0], [0.02, 1, 0.25, 0], [0, 0.01, 1, 0.2], [0, 0, 0.1, 1]])


def sure(network):
    edges = network.edges().query("probability > 0.9")
    return {frozenset(pair) for pair in zip(edges.source, edges.target, strict=True)}


def matrix_of(inspection):
    shown = inspection.spillover
    return pd.DataFrame(shown.matrix, shown.channels, shown.channels)


def anonymous(paths):
    return [NamedFile(path, f"Sample_{number}.fcs") for number, path in enumerate(paths)]


def linked(rng, count, width, pairs, strength=0.4):
    values = rng.normal(size=(count, width))
    for a, b in pairs:
        values[:, b] = strength * values[:, a] + np.sqrt(1 - strength**2) * values[:, b]
    return values


def test_unnamed_bead_controls_give_their_owners_matrix(shared):
    folder = shared / "controls" / "fortessa_12colour"
    inspection = edgewise.inspect(anonymous(sorted(folder.glob("*.fcs"))))
    assert [row.left_out for row in inspection.sheet] == ["staining control"] * 14 + [None]
    channels = {column.name: column.channel for column in inspection.panel}
    matrix = matrix_of(inspection).rename(index=channels, columns=channels)
    owners = pd.read_csv(folder / "owners_matrix.csv", index_col=0).drop("Autofluo")
    owners = owners[matrix.columns]
    owners = owners.div(owners.max(axis=1), axis=0).set_axis(owners.idxmax(axis=1))
    assert len(matrix) == 12
    assert (matrix - owners).abs().max(axis=None) < 0.02


def test_log_amplified_cell_controls_give_their_owners_matrix(shared, tmp_path):
    folder = shared / "controls" / "flowcore_compdata"
    channels = ["FSC-H", "SSC-H", "FL1-H", "FL2-H", "FL3-H", "FL4-H"]
    stained = np.random.default_rng(0).lognormal(6, 0.5, (2000, 6))
    files = [*folder.glob("060909.*"), write_fcs(tmp_path / "cells.fcs", stained, channels)]
    matrix = matrix_of(edgewise.inspect(files, compensate=True))
    assert (matrix - pd.read_csv(folder / "compref", sep=" ")).abs().max(axis=None) < 0.02


def test_an_unstained_tube_alone_has_no_sure_edge(shared):
    tube = anonymous([shared / "controls" / "fortessa_12colour" / "PBMC_autofluo.fcs"])
    markers = ["B 530/30-A", "V 450/50-A", "V 525/50-A", "V 585/42-A", "V 610/20-A", "V 670/30-A"]
    assert not sure(edgewise.fit(tube, markers=markers))
    assert len(sure(edgewise.fit(tube, markers=markers, doubt=False))) > 3


@pytest.mark.parametrize("told_by", ["values", "keyword"])
def test_an_unstained_tube_is_no_replicate_and_discounts_background(tmp_path, told_by):
    rng, names = np.random.default_rng(0), [*DYES, "BV421-A", "BV510-A", "BV605-A", "BV711-A"]

    def background():
        glow = rng.lognormal(5, 0.6, (4000, 1)) * [1, 1, 0, 0, 0, 0, 0, 0]
        return glow + rng.normal(0, 25, (4000, 8))

    levels = [60, 60] + [4000 if told_by == "values" else 300] * 6
    stained = np.exp(0.6 * linked(rng, 4000, 8, [(2, 3)])) * levels + background()
    write_fcs(tmp_path / "Sample_1.fcs", stained, names)
    words = {"TUBE NAME": "Unstained"} if told_by == "keyword" else {}
    write_fcs(tmp_path / "Sample_33.fcs", background(), names, keywords=words)
    network = edgewise.fit(tmp_path, compensate=False)
    assert len(network.prepared.samples) == 1
    assert sure(network) == {frozenset(DYES[2:])}
    assert frozenset(DYES[:2]) in sure(edgewise.fit(tmp_path, compensate=False, doubt=False))


def test_samples_that_each_answer_one_stimulus_are_not_single_stains(tmp_path):
    rng = np.random.default_rng(0)
    for number, rise in enumerate(1 + 30 * np.eye(5, 4)):
        write_fcs(tmp_path / f"{number}.fcs", rng.lognormal(7, 0.6, (1000, 4)) * rise, DYES)
    assert not any(row.left_out for row in edgewise.inspect(tmp_path).sheet)


def test_with_no_matrix_the_cells_give_one(tmp_path):
    truth = acquire("flow", ["spillover, no matrix"], tmp_path, 11, count=5000)
    network = edgewise.fit(tmp_path)
    assert sure(network) == {pair for pair in truth if abs(truth[pair]) > 0.1}
    assert "estimated from the stained cells" in methods_text(network, Display())
    assert not edgewise.inspect(tmp_path, robust=False).compensated


@pytest.mark.parametrize("spread", [0.1, 0.7])
def test_what_spillover_could_make_is_not_sure_where_no_matrix_can_be_had(tmp_path, spread):
    true = 3000 * np.exp(spread * np.random.default_rng(0).normal(size=(4000, 4)))
    tube = write_fcs(tmp_path / "a.fcs", true @ SPILL, DYES)
    assert not sure(edgewise.fit(tube, find_spillover=False))
    assert len(sure(edgewise.fit(tube, robust=False))) >= 3
    assert len(sure(edgewise.fit(tube, **from_format_1({})))) >= 3


@pytest.mark.parametrize("name", ["attune_nxt_phospho_stat.fcs", "beckman_cyan.fcs"])
def test_a_real_panel_without_a_matrix_gets_no_wrong_one_and_no_sure_leak(shared, tmp_path, name):
    bare = tmp_path / "bare.fcs"
    whole = (shared / "fcs" / name).read_bytes()
    bare.write_bytes(whole.replace(b"SPILL", b"OTHER"))
    assert not sure(edgewise.fit(bare))


def test_a_flow_result_with_negative_values_and_scatter_is_stored(shared, tmp_path):
    network = edgewise.fit(shared / "studies" / "gating_flowjo" / "68983.fcs")
    network.save(tmp_path / "fit.edgewise")
    assert edgewise.load(tmp_path / "fit.edgewise").edges().equals(network.edges())
    # No cell carries both: the noise of compensation linked them at -0.65.
    assert frozenset(["TCRyd", "CD19"]) not in sure(network)
    assert frozenset(["TCRb", "CD3"]) in sure(network)


def test_the_noise_that_compensation_leaves_links_no_dark_marker(tmp_path):
    rng = np.random.default_rng(0)
    light = 3000 * np.exp(0.7 * linked(rng, 6000, 4, [(0, 3)])) * [3, 0, 0, 1] @ SPILL
    light += rng.normal(0, np.sqrt(30**2 + 10 * light))
    tube = write_fcs(tmp_path / "a.fcs", light, DYES, spillover=(DYES, SPILL))
    assert sure(edgewise.fit(tube)) == {frozenset(DYES[::3])}
    assert frozenset(DYES[1:3]) in sure(edgewise.fit(tube, doubt=False))
    exported = pd.DataFrame(light @ np.linalg.inv(SPILL), columns=[f"Comp-{dye}" for dye in DYES])
    assert len(sure(edgewise.fit(exported))) == 1 < len(sure(edgewise.fit(exported, doubt=False)))


def test_clean_cells_with_no_matrix_keep_their_links(tmp_path):
    values = 3000 * np.exp(0.7 * linked(np.random.default_rng(0), 4000, 4, [(0, 1), (2, 3)]))
    network = edgewise.fit(write_fcs(tmp_path / "a.fcs", values, DYES))
    assert sure(network) == {frozenset(DYES[:2]), frozenset(DYES[2:])}


@pytest.mark.parametrize("scatter", [True, False])
@pytest.mark.parametrize("size", [0, 0.5, 1])
@pytest.mark.parametrize("raw", [True, False])
def test_compensation_happens_once_whatever_the_sizes(tmp_path, raw, size, scatter):
    rng = np.random.default_rng(0)
    sizes = rng.lognormal(0, size, (4000, 1))
    light = (sizes * 1500 * np.exp(0.5 * linked(rng, 4000, 4, [(0, 1)]))) @ SPILL
    light += rng.normal(0, np.sqrt(900 + light))
    values = light if raw else light @ np.linalg.inv(SPILL)
    values = np.hstack([values, 2e4 * sizes * rng.lognormal(0, 0.2, (4000, 1))])
    names = [*DYES, "FSC-A"][: 4 + scatter]
    tube = write_fcs(tmp_path / "a.fcs", values[:, : len(names)], names, spillover=(DYES, SPILL))
    assert edgewise.inspect(tube).compensated == raw


def test_mass_spill_is_not_sure_and_a_link_between_neighbours_is(tmp_path):
    rng = np.random.default_rng(0)
    metals = ["Yb171Di", "Yb172Di", "Nd143Di", "Nd144Di", "Sm149Di", "Ho165Di"]
    ions = np.exp(0.7 * linked(rng, 6000, 6, [(2, 3)])) * [500, 8, 80, 60, 600, 10]
    matrix = np.eye(6)
    matrix[0, 1], matrix[4, 5] = 0.025, 0.015
    counts = rng.poisson(ions @ matrix) - rng.random(ions.shape)
    tube = write_fcs(tmp_path / "a.fcs", counts, metals, markers=list("abcdef"))
    network = edgewise.fit(tube)
    assert sure(network) == {frozenset("cd")}
    assert network.edges().set_index(["source", "target"]).doubt["a", "b"] == "spillover"
    assert sure(edgewise.fit(tube, doubt=False)) == set(map(frozenset, ["ab", "cd", "ef"]))
    given = edgewise.fit(tube, spillover=pd.DataFrame(matrix, columns=metals))
    assert sure(given) == {frozenset("cd")}


def test_a_brighter_source_is_no_change_in_a_link(tmp_path):
    rng, metals = np.random.default_rng(0), ["Yb171Di", "Yb172Di", "Nd143Di", "Sm149Di"]
    for donor in range(4):
        for condition, level in (("unstim", 40), ("PMA", 600)):
            ions = rng.lognormal(0, 0.7, (1000, 4)) * [level, 10, 80, 60]
            ions[:, 1] += 0.025 * ions[:, 0]
            path = tmp_path / f"donor{donor}_{condition}.fcs"
            write_fcs(path, rng.poisson(ions), metals, markers=list("abcd"))
    between = ("unstim", "PMA")
    assert sure(edgewise.compare(tmp_path, between=between, doubt=False)) == {frozenset("ab")}
    assert not sure(edgewise.compare(tmp_path, between=between))


def test_the_plausible_range_covers_a_measured_mass_matrix(shared):
    measured = pd.read_csv(shared / "controls" / "cytof_spillover_chevrier2018.csv", index_col=0)
    for (source, target), share in measured.stack().items():
        assert source == target or share <= most_spill(source, target) + 0.0015, (source, target)
    assert most_spill("Gd158Di", "Nd142Di") == most_spill("FITC-A", None) == 0


def test_a_doubt_reaches_the_probability_the_table_and_the_exports():
    values = linked(np.random.default_rng(0), 2000, 3, [(0, 1)])
    network = edgewise.fit(pd.DataFrame(values, columns=list("abc")))
    prepared = copy.copy(network.prepared)
    vars(prepared)["doubts"] = (Doubt("spillover", ("b", "a"), 0.3),)
    vars(network)["estimate"] = with_doubts(network.estimate, prepared, 0.1)
    for delta in (0, 0.2):
        assert network.edges(delta).probability[0] == pytest.approx(0.7)
    table = pd.read_csv(io.BytesIO(write_csv(network, Display())), keep_default_na=False)
    assert table.doubt.tolist() == ["spillover", "", ""]
    assert write_svg(network, Display()).count(b'stroke-linecap="round"') == 2
    assert edgewise.view(network, "graph").edges[0].doubt == "spillover"


def test_raw_spectra_are_refused_whatever_their_names(shared, tmp_path):
    for path in (shared / "cases" / "raw-spectral").glob("*.fcs"):
        assert check(edgewise.inspect(path), "raw-spectra")
    (table,) = read_sources([shared / "fcs" / "cytek_northern_lights_raw.fcs"]).tables
    names = [f"PMT{number}-A" for number in range(22)]
    renamed = write_fcs(tmp_path / "a.fcs", table.numbers(range(5, 27)), names)
    assert check(edgewise.inspect(renamed), "raw-spectra")
    rng = np.random.default_rng(0)
    sized = np.exp(rng.normal(7, 1, (500, 1)) + rng.normal(0, 0.2, (500, 22)))
    assert edgewise.inspect(write_fcs(tmp_path / "b.fcs", sized, names)).ready


@pytest.fixture
def flowjo(shared, tmp_path):
    folder = shared / "studies" / "gating_flowjo"
    tree = ElementTree.parse(folder / "gating.wsp")

    def saved():
        tree.write(tmp_path / "edited.wsp")
        return tmp_path / "edited.wsp"

    return folder / "68983.fcs", tree.find("SampleList"), saved


def test_the_workspaces_corrected_matrix_makes_the_network(flowjo):
    tube, samples, saved = flowjo
    samples.find(f".//{TRANSFORMS}spillover")[1].set(f"{TRANSFORMS}value", "0.2")
    files = [tube, saved()]
    corrected = edgewise.inspect(files)
    own = edgewise.inspect(files, recipe=check(corrected, "found-spillover").remedies[0].recipe)
    change = (matrix_of(corrected) - matrix_of(own)).abs().to_numpy()
    assert np.sort(change, axis=None)[-2:] == pytest.approx([0, 0.2 - 0.04737], abs=1e-3)
    assert "workspace" not in edgewise.inspect(files, robust=False).compensation_reason


def test_samples_with_one_name_keep_their_own_gates(flowjo):
    tube, samples, saved = flowjo
    twin = copy.deepcopy(samples[0])
    samples.append(twin)
    twin.find("DataSet").set("uri", "file:/D:/other.fcs")
    twin.find(".//Population/Gate")[0].set("eventsInside", "0")
    names = ["lymphocytes.fcs", "other.fcs", "renamed.fcs"]
    reading = read_sources([*(NamedFile(tube, name) for name in names), saved()])
    tables = {table.name: table for table in reading.tables}
    first, second = (reading.gates.mask(tables[name], "Lymphocytes") for name in names[:2])
    assert np.array_equal(first, ~second)
    with pytest.raises(InputError, match="2 samples that could be renamed"):
        reading.gates.mask(tables["renamed.fcs"], "Lymphocytes")
    with pytest.raises(InputError, match="no sample called renamed"):
        reading.gates.mask(tables["renamed.fcs"], "Lymphocytes", reading.tables)


@pytest.mark.parametrize(("channel", "drawn_on"), [("Time", False), ("FSC-A", True)])
def test_an_unknown_axis_spoils_only_the_gates_drawn_on_it(flowjo, channel, drawn_on):
    tube, samples, saved = flowjo
    for axis in samples.find("Sample/Transformations"):
        if axis[0].get(f"{DATA_TYPE}name") == channel:
            axis.tag = f"{TRANSFORMS}miltenyi"
    reading = read_sources([tube, saved()])
    if drawn_on:
        with pytest.raises(InputError, match="scale of FSC-A"):
            reading.gates.mask(reading.tables[0], "Lymphocytes")
    else:
        assert reading.gates.mask(reading.tables[0], "Lymphocytes").sum() > 10_000
