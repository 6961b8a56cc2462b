"""CX2 against its specification and ndex2, and what GraphML says of direction."""

import io
import json
import re
from xml.etree import ElementTree

import ndex2.cx2
import networkx as nx
import pytest

import edgewise
from edgewise.exports.display import Display
from edgewise.exports.formats import FORMATS
from edgewise.views.causal.pathway import pathway as pathway_view
from edgewise.views.declarations import NoQuestion
from tests.chain import chain_cells

# From https://cytoscape.org/cx/cx2/specification/ and its list of visual properties.
TYPES = {"string": str, "double": float, "long": int, "integer": int, "boolean": bool}
ORDER = ["attributeDeclarations", "networkAttributes", "nodes", "edges", "visualProperties"]
WORDS = {
    "NODE_SHAPE": {"ellipse", "rectangle", "round-rectangle", "diamond", "triangle", "hexagon"},
    "EDGE_LINE_STYLE": {"solid", "dashed", "dotted"},
    "EDGE_TARGET_ARROW_SHAPE": {"none", "triangle", "tee", "circle", "diamond", "square"},
}


def written(network, extension, **display):
    return io.BytesIO(FORMATS[extension].write(network, Display(**display)))


def check_look(name, value):
    if name.endswith("COLOR"):
        assert re.fullmatch("#[0-9A-Fa-f]{6}", value)
    elif name in WORDS:
        assert value in WORDS[name]
    else:
        assert 0 < value <= (1 if name.endswith("OPACITY") else 100)


def check_mapping(name, mapping, declared):
    definition = mapping["definition"]
    assert definition["type"] == declared[definition["attribute"]]["d"]
    if mapping["type"] == "DISCRETE":
        for step in definition["map"]:
            assert type(step["v"]) is TYPES[definition["type"]]
            check_look(name, step["vp"])
    elif mapping["type"] == "CONTINUOUS":
        steps = definition["map"]
        assert "min" not in steps[0] and "max" not in steps[-1]
        assert [step["max"] for step in steps[:-1]] == [step["min"] for step in steps[1:]]
        for step in steps[1:]:
            assert {"includeMin", "includeMax"} <= step.keys()
            check_look(name, step["minVPValue"])
    else:
        assert mapping["type"] == "PASSTHROUGH"


def valid_cx2(network, **display):
    """The network as ndex2 reads it, once the document has met the specification."""
    document = json.load(written(network, "cx2", **display), parse_constant=pytest.fail)
    head, counts, *body, status = document
    assert head == {"CXVersion": "2.0", "hasFragments": False}
    assert status["status"][0]["success"] is True
    aspects = {name: items for one in body for name, items in one.items()}
    assert len(aspects) == len(body) and list(aspects)[:5] == ORDER
    sizes = {name: len(items) for name, items in aspects.items()}
    assert {one["name"]: one["elementCount"] for one in counts["metaData"]} == sizes
    (declared,), (style,) = aspects["attributeDeclarations"], aspects["visualProperties"]
    ids = {node["id"] for node in aspects["nodes"]}
    assert all({edge["s"], edge["t"]} <= ids for edge in aspects["edges"])
    for kind in "node", "edge":
        items, own = aspects[f"{kind}s"], declared[f"{kind}s"]
        assert len({item["id"] for item in items}) == len(items) and "id" not in own
        for name, value in (pair for item in items for pair in item["v"].items()):
            assert type(value) is TYPES[own[name]["d"]]
        for name, value in style["default"][kind].items():
            check_look(name, value)
        for name, mapping in style[f"{kind}Mapping"].items():
            check_mapping(name, mapping, own)
    assert aspects["visualEditorProperties"][0]["properties"]["arrowColorMatchesEdge"] is True
    return ndex2.cx2.RawCX2NetworkFactory().get_cx2network(document)


def test_a_pathway_keeps_its_layout_arrows_and_targets(pathway):
    read = valid_cx2(pathway, colour_by="level")
    nodes, view = list(read.get_nodes().values()), pathway_view(pathway, NoQuestion())
    reach = max(abs(node["x"]) for node in nodes)
    places = [node[axis] / reach for node in nodes for axis in "xy"]
    assert places == pytest.approx([v for at in view.with_conditions.layers for v in at], abs=0.01)

    def between(edge):
        return nodes[edge["s"]]["v"]["name"], nodes[edge["t"]]["v"]["name"]

    edges = read.get_edges().values()
    arrows = pathway.edges().query("selected")
    assert {between(edge) for edge in edges if edge["v"]["arrow"]} == set(
        zip(arrows["source"], arrows["target"], strict=True)
    )
    targets = {
        (f"[{one.condition}]", pathway.markers[one.marker])
        for one in view.targets
        if one.probability > 0.5
    }
    assert targets and {between(e) for e in edges if e["v"]["interaction"] == "target"} == targets
    hidden = valid_cx2(pathway, show_targets=False).get_nodes().values()
    hit = {node["v"]["name"] for node in hidden if node["v"]["target_of"]}
    assert hit == {marker for _, marker in targets}


def test_populations_and_an_empty_network_are_valid(populations):
    assert valid_cx2(populations, between=True).get_edges()
    assert not valid_cx2(populations, delta=0.95).get_edges()


def test_regulators_are_marked():
    network = edgewise.fit(chain_cells(), "nodewise", regulators=["b"], transform="none")
    nodes = valid_cx2(network).get_nodes().values()
    assert [node["v"]["name"] for node in nodes if node["v"]["role"] == "regulator"] == ["b"]


def test_graphml_claims_no_direction_that_was_not_found(pathway):
    file = written(pathway, "graphml", threshold=0, show_targets=False)
    graph = ElementTree.parse(file).find("{*}graph")
    assert graph.get("edgedefault") == "undirected"
    edges = graph.findall("{*}edge")
    arrows = {edge.get("directed"): edge.findtext("*[@key='arrow']") for edge in edges}
    assert arrows == {"1": "true", None: "false"}
    file.seek(0)
    starts = nx.get_edge_attributes(nx.read_graphml(file), "arrow_from").values()
    assert sorted(starts) == sorted(pathway.edges().query("selected")["source"])
