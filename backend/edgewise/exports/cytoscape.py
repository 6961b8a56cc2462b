"""The network on screen as GraphML and CX2, for Cytoscape."""

import json
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pandas as pd

from edgewise.exports.cytoscape_style import EDITOR_PROPERTIES, visual_properties
from edgewise.exports.display import Display
from edgewise.exports.methods import methods_text
from edgewise.exports.scene import Scene, scene_of
from edgewise.exports.xml_text import xml_text
from edgewise.models.causal.wording import PROBABLE_TARGET
from edgewise.results.kinds import GraphPosterior
from edgewise.results.network import Network

GRAPHML = "http://graphml.graphdrawing.org/xmlns"
TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}

Record = dict[str, Any]


def shown_edges(network: Network, display: Display) -> list[Record]:
    """The edge table's row for each line on screen, without its empty values."""
    table = network.table(display)
    edges = table.frame(marks=True).drop(columns=["selected", "linked"], errors="ignore")
    signs = np.where(table.strength < 0, "negative", "positive")
    rows = edges.assign(arrow=table.arrow, sign=signs).iloc[table.lines].to_dict("records")
    return [{str(name): value for name, value in row.items() if pd.notna(value)} for row in rows]


def _nodes(network: Network, scene: Scene) -> list[Record]:
    roles = ["marker"] * scene.markers + ["condition"] * (len(scene.names) - scene.markers)
    for node in scene.regulators:
        roles[node] = "regulator"
    pixels = (scene.places * 80 * len(roles) ** 0.5).round(1).tolist()
    nodes = [
        {"name": name, "role": role, "x": x, "y": y}
        for name, role, (x, y) in zip(scene.names, roles, pixels, strict=True)
    ]
    for node, colour in zip(
        nodes, scene.colouring.colours if scene.colouring else [], strict=False
    ):
        node["colour"] = colour
    if isinstance(network.estimate, GraphPosterior):
        perturbed = network.estimate.perturbations
        for node, acting in zip(nodes, perturbed.targets.T > PROBABLE_TARGET, strict=False):
            node["target_of"] = "; ".join(np.array(perturbed.conditions, object)[acting])
    return nodes


def _edges(network: Network, display: Display, scene: Scene) -> list[Record]:
    """The table's lines lead the scene's, which adds targets and links between populations."""
    rows, edges = iter(shown_edges(network, display)), []
    for line in scene.lines:
        edge = next(rows, {"arrow": False}) | {
            "source": scene.names[line.source],
            "target": scene.names[line.target],
            "interaction": line.look,
            "directed": line.arrow or line.look == "target",
        }
        edge |= {"arrow_from": edge["source"]} if line.arrow else {}
        edge |= {} if line.look == "target" else {"size": abs(line.strength)}
        edges.append(edge | ({} if line.sure is None else {"certainty": line.sure}))
    return edges


def _types(records: list[Record], *apart: str) -> dict[str, str]:
    kinds = {name: TYPES[type(value)] for record in records for name, value in record.items()}
    return {name: kind for name, kind in kinds.items() if name not in apart}


def write_graphml(network: Network, display: Display) -> bytes:
    """Written here since networkx cannot mix arrows with lines, and would reorder them."""
    scene, root = scene_of(network, display), Element("graphml", xmlns=GRAPHML)
    nodes, edges = _nodes(network, scene), _edges(network, display, scene)
    keys = {
        "graph": {"description": "string"},
        "node": _types(nodes),
        "edge": _types(edges, "source", "target"),
    }
    for scope, kinds in keys.items():
        for name, kind in kinds.items():
            key = {"id": name, "for": scope, "attr.name": name, "attr.type": kind}
            SubElement(root, "key", key)

    def add(parent: Element, tag: str, data: Record, **attributes: str) -> Element:
        element = SubElement(parent, tag, {key: xml_text(v) for key, v in attributes.items()})
        for key, value in data.items():
            text = xml_text(value) if isinstance(value, str) else json.dumps(value)
            SubElement(element, "data", key=key).text = text
        return element

    # Cytoscape reads only the default, and must claim no direction that was not found.
    all_arrows = {edge["directed"] for edge in edges} == {True}
    default = "directed" if all_arrows else "undirected"
    about = {"description": methods_text(network, display)}
    graph = add(root, "graph", about, id="Edgewise", edgedefault=default)
    for node in nodes:
        add(graph, "node", node, id=node["name"])
    for edge in edges:
        # The schema's other spelling, "true", makes networkx refuse an undirected graph.
        own = {"directed": "1"} if edge["directed"] else {}
        add(graph, "edge", edge, source=edge.pop("source"), target=edge.pop("target"), **own)
    return tostring(root, "utf-8", xml_declaration=True)


def write_cx2(network: Network, display: Display) -> bytes:
    scene = scene_of(network, display)
    index = {name: position for position, name in enumerate(scene.names)}
    nodes, edges = _nodes(network, scene), _edges(network, display, scene)
    about = {"name": f"Edgewise {network.model}", "description": methods_text(network, display)}
    types = {
        "networkAttributes": _types([about]),
        "nodes": _types(nodes, "x", "y"),
        "edges": _types(edges, "source", "target"),
    }
    aspects: dict[str, list[Any]] = {
        "attributeDeclarations": [
            {of: {name: {"d": kind} for name, kind in own.items()} for of, own in types.items()}
        ],
        "networkAttributes": [about],
        "nodes": [
            {"id": at, "x": node.pop("x"), "y": node.pop("y"), "v": node}
            for at, node in enumerate(nodes)
        ],
        "edges": [
            {"id": at, "s": index[edge.pop("source")], "t": index[edge.pop("target")], "v": edge}
            for at, edge in enumerate(edges)
        ],
        "visualProperties": [visual_properties(scene, types["nodes"] | types["edges"])],
        "visualEditorProperties": [{"properties": EDITOR_PROPERTIES}],
    }
    counts = [{"name": name, "elementCount": len(items)} for name, items in aspects.items()]
    document = [
        {"CXVersion": "2.0", "hasFragments": False},
        {"metaData": counts},
        *({name: items} for name, items in aspects.items()),
        {"status": [{"error": "", "success": True}]},
    ]
    return json.dumps(document, ensure_ascii=False).encode()
