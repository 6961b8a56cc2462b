"""Every export is read back by a library that did not write it."""

import base64
import gzip
import io
import json
import re
from xml.etree import ElementTree

import arviz
import ndex2.cx2
import numpy as np
import openpyxl
import pandas as pd
import pytest

import edgewise
from edgewise.exports.display import Display
from edgewise.exports.formats import FORMATS
from tests.chain import chain_cells, selected_pairs

NAMES = ["=1+1", "<script>&\"'", "{=A1}", "SEPT2 ρ"]
LINKS = {frozenset(NAMES[:2]), frozenset(NAMES[1:3])}
SVG = "{http://www.w3.org/2000/svg}"
GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"


@pytest.fixture(scope="module")
def network():
    return edgewise.fit(chain_cells(names=NAMES), transform="none", seed=7)


def written(network, extension, **display):
    return io.BytesIO(FORMATS[extension].write(network, Display(**display)))


def test_csv_holds_the_edge_table_and_no_formula(network):
    table, edges = pd.read_csv(written(network, "csv")), network.edges()
    assert list(table) == list(edges)
    assert table["score"].to_numpy() == pytest.approx(edges["score"].to_numpy())
    assert table["selected"].tolist() == edges["selected"].tolist()
    assert set(table["source"]) == {"'=1+1", *NAMES[1:3]}


def test_xlsx_holds_names_as_text(network):
    workbook = openpyxl.load_workbook(written(network, "xlsx"))
    names = [cell for row in workbook["Edges"].iter_rows(min_row=2, max_col=2) for cell in row]
    assert {cell.data_type for cell in names} == {"s"}
    assert selected_pairs(pd.read_excel(written(network, "xlsx"))) == LINKS
    assert "2,000 cells" in workbook["Methods"]["A1"].value


@pytest.mark.parametrize("layout", ["circle", "force"])
def test_svg_has_real_text_and_the_edges_on_screen(network, layout):
    svg = ElementTree.parse(written(network, "svg", layout=layout))
    assert {text.text for text in svg.findall(f"*[@id='markers']/{SVG}text")} == set(NAMES)
    assert len(svg.findall("*[@id='edges']/*")) == 2
    strict = ElementTree.parse(written(network, "svg", layout=layout, delta=0.9))
    assert strict.findall("*[@id='edges']/*") == []


def test_graphml_has_the_links(network):
    document = ElementTree.parse(written(network, "graphml"))
    edges = list(document.iter(f"{GRAPHML}edge"))
    assert {frozenset((edge.get("source"), edge.get("target"))) for edge in edges} == LINKS
    assert {edge.find("*[@key='sign']").text for edge in edges} == {"positive", "negative"}


@pytest.mark.parametrize(("delta", "links"), [(0.1, LINKS), (0.9, set())])
def test_cx2_has_the_links_and_dragged_positions(network, delta, links):
    raw = json.load(written(network, "cx2", delta=delta, positions={NAMES[3]: (0, 0)}))
    read = ndex2.cx2.RawCX2NetworkFactory().get_cx2network(raw)
    names = {key: node["v"]["name"] for key, node in read.get_nodes().items()}
    edges = read.get_edges().values()
    assert {frozenset((names[edge["s"]], names[edge["t"]])) for edge in edges} == links
    assert (read.get_node(3)["x"], read.get_node(3)["y"]) == (0, 0)


def test_arviz_reads_the_draws(network, tmp_path):
    edgewise.export(network, tmp_path / "draws.NC")
    draws = arviz.from_netcdf(tmp_path / "draws.NC").posterior["partial_correlation"]
    means = draws.mean(["chain", "draw"]).to_numpy()
    assert means == pytest.approx(network.estimate.strength, abs=0.01)
    assert draws["source"].to_numpy()[0] == NAMES[0]


def test_methods_give_the_actual_figures(network):
    text = written(network, "txt", delta=0.2, threshold=0.9).read().decode()
    for fact in ["2,000 cells", "2 edges", "above 0.9", "larger than 0.2", "seed 7", "References"]:
        assert fact in text
    assert f"Edgewise {edgewise.__version__}" in text


def test_the_recipe_repeats_the_analysis(tmp_path):
    cells = np.exp(chain_cells())
    first = edgewise.fit(cells, markers=["a", "b", "c"], transform="log", seed=3, delta=0.2)
    edgewise.export(first, tmp_path / "recipe.json")
    again = edgewise.fit(cells, recipe=tmp_path / "recipe.json")
    pd.testing.assert_frame_equal(again.edges(), first.edges())
    assert edgewise.fit(cells, "glasso", recipe=tmp_path / "recipe.json").markers == first.markers


def test_a_threshold_moves_along_the_glasso_path():
    network = edgewise.fit(chain_cells(), "glasso", transform="none")
    counts = [
        pd.read_csv(written(network, "csv", threshold=penalty))["selected"].sum()
        for penalty in (0.7, 0.002)
    ]
    assert counts[0] == 2 < counts[1]
    with pytest.raises(edgewise.InputError, match="no posterior draws"):
        written(network, "nc")


def test_a_report_names_no_file_that_was_relabelled_or_left_out(tmp_path):
    for seed, name in enumerate(["Smith", "Jones", "Brown"]):
        chain_cells(300, seed).to_csv(tmp_path / f"{name}.csv", index=False)
    sheet = {
        f"{name}.csv": {"sample": alias, "donor": alias, "condition": "rested"}
        for name, alias in [("Smith", "TwinA"), ("Jones", "TwinB")]
    }
    network = edgewise.fit(tmp_path, transform="none", sheet=sheet, skip=["Brown.csv"])
    report = written(network, "html", show_names=True).read()
    packed = max(re.findall(rb"H4sI[\w+/=]+", report), key=len)
    content = gzip.decompress(base64.b64decode(packed)).decode()
    assert "TwinB" in content
    assert re.findall(f"Smith|Jones|Brown|{tmp_path.name}", content) == []


def test_a_long_name_does_not_shrink_the_figure():
    network = edgewise.fit(chain_cells(names=["a" * 150 + "xyz", *"bcd"]), transform="none")
    svg = ElementTree.parse(written(network, "svg"))
    assert svg.find(f"*[@id='markers']/{SVG}text").get("font-size") == "7"
    assert svg.find(f"*[@id='markers']/{SVG}text").text == f"{'a' * 20}…{'a' * 8}xyz"
