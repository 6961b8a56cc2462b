import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import edgewise
from edgewise.cli import main
from edgewise.exports.display import Display
from edgewise.exports.formats import FORMATS
from edgewise.results.sharing import Naming, shared
from tests.chain import chain_cells


def written(network, extension, **display):
    return FORMATS[extension].write(network, Display(**display))


def drawn(network, **display):
    return ElementTree.fromstring(written(network, "svg", **display))


def lines(svg, layer="edges"):
    return {line[0].text: line for line in svg.find(f"*[@id='{layer}']") if len(line)}


def discs(svg, layer="markers"):
    return svg.findall(f"*[@id='{layer}']/{{*}}circle")


def texts(svg, layer):
    return [text.text for text in svg.iterfind(f"*[@id='{layer}']/{{*}}text")]


def test_sure_links_differ_in_width_and_not_in_opacity():
    precision = np.eye(4) - np.kron(np.diag([0.15, 0.43]), [[0, 1], [1, 0]])
    cells = np.random.default_rng(0).multivariate_normal([0] * 4, np.linalg.inv(precision), 20_000)
    found = lines(drawn(edgewise.fit(pd.DataFrame(cells, columns=list("abcd")), transform="none")))
    weak, strong = found["a – b"], found["c – d"]
    assert float(strong.get("stroke-width")) > 2 * float(weak.get("stroke-width"))
    assert strong.get("opacity") == weak.get("opacity")


def test_populations_are_lettered_on_one_layout_over_one_legend(populations):
    names = populations.own_networks[2::-1]
    svg = drawn(populations, panels="populations", panel_names=names, colour_by="level")
    assert svg.get("width") == "183mm" and texts(svg, "legend").count("Strength") == 1
    layouts = []
    for letter, name in zip("abc", names, strict=True):
        assert texts(svg, f"{letter}-title")[:2] == [letter, name]
        own = populations.within(name).edges().query("selected")
        assert set(lines(svg, f"{letter}-edges")) == set(own["source"] + " – " + own["target"])
        places = [[disc.get("cx"), disc.get("cy")] for disc in discs(svg, f"{letter}-markers")]
        layouts.append(np.diff(np.array(places, float), axis=0))
    assert np.ptp(layouts, axis=0).max() < 0.03
    with pytest.raises(edgewise.InputError, match='no population "Yeast"'):
        drawn(populations, panels="populations", panel_names=["Yeast"])


@pytest.mark.parametrize(("width", "millimetres"), [("single", 89), ("medium", 120), (70, 70)])
def test_every_format_has_the_width_asked_for(pathway, width, millimetres):
    assert drawn(pathway, width=width).get("width") == f"{millimetres}mm"
    pdf = written(pathway, "pdf", width=width)
    points = float(re.search(rb"MediaBox \[ 0 0 ([\d.]+)", pdf)[1])
    assert points == pytest.approx(millimetres / 25.4 * 72)
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    png = Image.open(io.BytesIO(written(pathway, "png", width=width)))
    assert png.width / png.info["dpi"][0] == pytest.approx(millimetres / 25.4, abs=0.01)


def test_a_pathway_runs_from_causes_to_effects(pathway):
    svg = drawn(pathway)
    across = dict(zip(pathway.markers, (float(d.get("cx")) for d in discs(svg)), strict=True))
    arrows = [name.split(" → ") for name in lines(svg) if "→" in name]
    assert arrows and all(across[cause] < across[effect] for cause, effect in arrows)
    assert any(name.startswith("[") for name in lines(svg))


def test_the_command_line_colours_the_marker_that_a_condition_raised(tmp_path):
    rested, raised = chain_cells(seed=1), chain_cells(seed=2)
    raised["d"] += 2
    cells = pd.concat([rested.assign(condition="control"), raised.assign(condition="drug")])
    cells.to_csv(table := tmp_path / "cells.csv", index=False)
    flags = [
        "--transform",
        "none",
        "--panels",
        "conditions",
        "--colour-by",
        "change",
        "--figure-width",
        "140",
    ]
    main(["fit", str(table), *flags, "--out", str(tmp_path / "figure.svg")])
    svg = ElementTree.parse(tmp_path / "figure.svg").getroot()
    assert svg.get("width") == "140mm"
    assert {disc.get("fill") for disc in discs(svg, "a-markers")} == {"#FFFFFF"}
    greens = [int(disc.get("fill")[3:5], 16) for disc in discs(svg, "b-markers")]
    assert min(greens[:3]) > 235 and greens[3] < 180


def test_conditions_that_files_named_are_chosen_by_name_and_shown_only_on_request(tmp_path):
    for seed, name in enumerate(["Smith", "Jones", "Brown"]):
        chain_cells(300, seed).to_csv(tmp_path / f"{name}.csv", index=False)
    network = edgewise.fit(tmp_path, transform="none")
    asked = {"panels": "conditions", "panel_names": ["Smith", "Brown"]}
    assert not re.search(b"Smith|Jones|Brown", written(network, "svg", **asked))
    assert texts(drawn(network, show_names=True, **asked), "a-title")[1] == "Smith"
    with pytest.raises(edgewise.InputError, match="no condition"):
        drawn(shared(network, Naming()), **asked)
