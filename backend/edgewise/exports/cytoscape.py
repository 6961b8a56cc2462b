"""The network on screen as GraphML and CX2, for Cytoscape."""

import io
import json
from typing import Any

import pandas as pd

from edgewise.exports.display import Display
from edgewise.exports.methods import methods_text
from edgewise.exports.shown import drawn_edges, positions
from edgewise.exports.xml_text import xml_text
from edgewise.results.network import Network
from edgewise.views.figures import INK, NEGATIVE, POSITIVE

CX2_TYPES = {"b": "boolean", "i": "integer", "u": "integer", "f": "double", "O": "string"}


def _pixels(network: Network, display: Display) -> list[list[float]]:
    return (positions(network, display) * 80 * len(network.markers) ** 0.5).round(1).tolist()


def _edges(network: Network, display: Display) -> pd.DataFrame:
    edges = drawn_edges(network, display)
    negative = edges.get(network.estimate.measure, pd.Series(0, edges.index)) < 0
    return edges.assign(sign=negative.map({True: "negative", False: "positive"}))


def _records(edges: pd.DataFrame) -> list[dict[str, Any]]:
    rows = edges.to_dict("records")
    return [{str(name): value for name, value in row.items() if pd.notna(value)} for row in rows]


def write_graphml(network: Network, display: Display) -> bytes:
    import networkx as nx

    kind = nx.DiGraph if network.estimate.directed else nx.Graph
    graph = kind(description=xml_text(methods_text(network, display)))
    for name, (x, y) in zip(network.markers, _pixels(network, display), strict=True):
        graph.add_node(xml_text(name), name=xml_text(name), x=x, y=y)
    for edge in _records(_edges(network, display)):
        graph.add_edge(xml_text(edge.pop("source")), xml_text(edge.pop("target")), **edge)
    file = io.BytesIO()
    nx.write_graphml(graph, file, named_key_ids=True)
    return file.getvalue()


def write_cx2(network: Network, display: Display) -> bytes:
    index = {name: position for position, name in enumerate(network.markers)}
    edges, pixels = _edges(network, display), _pixels(network, display)
    types = edges.dtypes.drop(["source", "target"], errors="ignore")
    text = {"d": "string"}
    aspects: dict[str, list[Any]] = {
        "attributeDeclarations": [
            {
                "networkAttributes": {"name": text, "description": text},
                "nodes": {"name": text},
                "edges": {name: {"d": CX2_TYPES[kind.kind]} for name, kind in types.items()},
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
            for row, edge in enumerate(_records(edges))
        ],
        "visualProperties": [_style(edges)],
    }
    counts = [{"name": name, "elementCount": len(items)} for name, items in aspects.items()]
    document = [
        {"CXVersion": "2.0", "hasFragments": False},
        {"metaData": counts},
        *({name: items} for name, items in aspects.items()),
        {"status": [{"error": "", "success": True}]},
    ]
    return json.dumps(document, ensure_ascii=False).encode()


def _style(edges: pd.DataFrame) -> dict[str, Any]:
    def by_value(attribute: str, kind: str, looks: dict[Any, str]) -> dict[str, Any]:
        steps = [{"v": value, "vp": look} for value, look in looks.items()]
        definition = {"attribute": attribute, "type": kind, "map": steps}
        return {"type": "DISCRETE", "definition": definition}

    edge_mapping = {
        "EDGE_LINE_COLOR": by_value("sign", "string", {"positive": POSITIVE, "negative": NEGATIVE})
    }
    if "arrow" in edges:
        edge_mapping["EDGE_TARGET_ARROW_SHAPE"] = by_value("arrow", "boolean", {True: "triangle"})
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
