"""The network on screen as GraphML and CX2, for Cytoscape."""

import json
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pandas as pd

from edgewise.exports.display import Display
from edgewise.exports.methods import methods_text
from edgewise.exports.shown import positions
from edgewise.exports.xml_text import xml_text
from edgewise.results.network import Network
from edgewise.views.figures import INK, NEGATIVE, POSITIVE

GRAPHML = "http://graphml.graphdrawing.org/xmlns"
TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double", "O": "string"}


def _pixels(network: Network, display: Display) -> list[list[float]]:
    return (positions(network, display) * 80 * len(network.markers) ** 0.5).round(1).tolist()


def shown_edges(network: Network, display: Display) -> pd.DataFrame:
    """One row for each line on screen."""
    table = network.table(display)
    edges = table.frame(marks=True).drop(columns=["selected", "linked"], errors="ignore")
    signs = np.where(table.strength < 0, "negative", "positive")
    return edges.dropna(axis=1, how="all").assign(arrow=table.arrow, sign=signs).iloc[table.lines]


def _types(edges: pd.DataFrame) -> dict[str, str]:
    own = edges.dtypes.drop(["source", "target"], errors="ignore")
    return {str(name): TYPES[kind.kind] for name, kind in own.items()}


def edge_records(edges: pd.DataFrame) -> list[dict[str, Any]]:
    rows = edges.to_dict("records")
    return [{str(name): value for name, value in row.items() if pd.notna(value)} for row in rows]


def write_graphml(network: Network, display: Display) -> bytes:
    """Written here since networkx would put the edges in its own order."""
    edges, root = shown_edges(network, display), Element("graphml", xmlns=GRAPHML)
    keys = {"description": ("graph", "string"), "name": ("node", "string")}
    keys |= dict.fromkeys("xy", ("node", "double"))
    keys |= {name: ("edge", kind) for name, kind in _types(edges).items()}
    for name, (scope, kind) in keys.items():
        SubElement(root, "key", {"id": name, "for": scope, "attr.name": name, "attr.type": kind})

    def add(parent: Element, tag: str, data: dict[str, Any], **attributes: str) -> Element:
        element = SubElement(parent, tag, {key: xml_text(v) for key, v in attributes.items()})
        for key, value in data.items():
            text = xml_text(value) if isinstance(value, str) else json.dumps(value)
            SubElement(element, "data", key=key).text = text
        return element

    default = "directed" if network.estimate.directed else "undirected"
    graph = add(root, "graph", {"description": methods_text(network, display)}, edgedefault=default)
    for name, (x, y) in zip(network.markers, _pixels(network, display), strict=True):
        add(graph, "node", {"name": name, "x": x, "y": y}, id=name)
    for edge in edge_records(edges):
        add(graph, "edge", edge, source=edge.pop("source"), target=edge.pop("target"))
    return tostring(root, "utf-8", xml_declaration=True)


def write_cx2(network: Network, display: Display) -> bytes:
    index = {name: position for position, name in enumerate(network.markers)}
    edges, pixels = shown_edges(network, display), _pixels(network, display)
    text = {"d": "string"}
    aspects: dict[str, list[Any]] = {
        "attributeDeclarations": [
            {
                "networkAttributes": {"name": text, "description": text},
                "nodes": {"name": text},
                "edges": {name: {"d": kind} for name, kind in _types(edges).items()},
            }
        ],
        "networkAttributes": [
            {"name": f"Edgewise {network.model}", "description": methods_text(network, display)}
        ],
        "nodes": [
            {"id": node, "x": pixels[node][0], "y": pixels[node][1], "v": {"name": name}}
            for name, node in index.items()
        ],
        "edges": [
            {"id": row, "s": index[edge.pop("source")], "t": index[edge.pop("target")], "v": edge}
            for row, edge in enumerate(edge_records(edges))
        ],
        "visualProperties": [_style()],
    }
    counts = [{"name": name, "elementCount": len(items)} for name, items in aspects.items()]
    document = [
        {"CXVersion": "2.0", "hasFragments": False},
        {"metaData": counts},
        *({name: items} for name, items in aspects.items()),
        {"status": [{"error": "", "success": True}]},
    ]
    return json.dumps(document, ensure_ascii=False).encode()


def _style() -> dict[str, Any]:
    def by_value(attribute: str, kind: str, looks: dict[Any, str]) -> dict[str, Any]:
        steps = [{"v": value, "vp": look} for value, look in looks.items()]
        definition = {"attribute": attribute, "type": kind, "map": steps}
        return {"type": "DISCRETE", "definition": definition}

    edge_mapping = {
        "EDGE_LINE_COLOR": by_value("sign", "string", {"positive": POSITIVE, "negative": NEGATIVE}),
        "EDGE_TARGET_ARROW_SHAPE": by_value("arrow", "boolean", {True: "triangle"}),
    }
    node = {
        "NODE_SHAPE": "ellipse",
        "NODE_BACKGROUND_COLOR": "#FFFFFF",
        "NODE_BORDER_COLOR": INK,
        "NODE_BORDER_WIDTH": 1.5,
        "NODE_WIDTH": 56,
        "NODE_HEIGHT": 36,
    }
    label = {"type": "PASSTHROUGH", "definition": {"attribute": "name", "type": "string"}}
    return {
        "default": {
            "network": {"NETWORK_BACKGROUND_COLOR": "#FFFFFF"},
            "node": node,
            "edge": {"EDGE_WIDTH": 3},
        },
        "nodeMapping": {"NODE_LABEL": label},
        "edgeMapping": edge_mapping,
    }
