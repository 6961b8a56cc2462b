"""A figure's look, as the visual properties of CX2."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

from edgewise.exports.scene import LOOKS, Scene, opacity_of, width_of
from edgewise.views.figures import INK, MUTED

LINE_PIXELS = 7
# Cytoscape fits the view to the network only where these are given and name no centre or zoom.
EDITOR_PROPERTIES = {"nodeSizeLocked": False, "arrowColorMatchesEdge": True}
DEFAULTS = {
    "network": {"NETWORK_BACKGROUND_COLOR": "#FFFFFF"},
    "node": {
        "NODE_SHAPE": "ellipse",
        "NODE_BACKGROUND_COLOR": "#FFFFFF",
        "NODE_BORDER_COLOR": INK,
        "NODE_BORDER_WIDTH": 1.5,
        "NODE_WIDTH": 64,
        "NODE_HEIGHT": 36,
    },
    "edge": {
        "EDGE_WIDTH": 2,
        "EDGE_LINE_COLOR": MUTED,
        "EDGE_LINE_STYLE": "solid",
        "EDGE_TARGET_ARROW_SHAPE": "none",
    },
}


def visual_properties(scene: Scene, types: dict[str, str]) -> dict[str, Any]:
    """`types` are those of the nodes' and edges' attributes. Only these are mapped."""

    def mappings(wanted: dict[str, tuple[str, str, list[Any] | None]]) -> dict[str, Any]:
        return {
            name: {
                "type": kind,
                "definition": {"attribute": attribute, "type": types[attribute]}
                | ({"map": steps} if steps else {}),
            }
            for name, (attribute, kind, steps) in wanted.items()
            if attribute in types
        }

    usual = scene.usual_strength
    colours = _discrete({name: look.colour for name, look in LOOKS.items()})
    dashes = _discrete({name: "dashed" for name, look in LOOKS.items() if look.dashed})
    widths = _continuous([0.0, 2 * usual], lambda size: LINE_PIXELS * width_of(size, usual))
    shapes = _discrete({"regulator": "rectangle", "condition": "diamond"})
    nodes = {
        "NODE_LABEL": ("name", "PASSTHROUGH", None),
        "NODE_BACKGROUND_COLOR": ("colour", "PASSTHROUGH", None),
        "NODE_SHAPE": ("role", "DISCRETE", shapes),
    }
    edges: dict[str, tuple[str, str, list[Any] | None]] = {
        "EDGE_LINE_COLOR": ("interaction", "DISCRETE", colours),
        "EDGE_TARGET_ARROW_COLOR": ("interaction", "DISCRETE", colours),
        "EDGE_LINE_STYLE": ("interaction", "DISCRETE", dashes),
        "EDGE_TARGET_ARROW_SHAPE": ("arrow", "DISCRETE", _discrete({True: "triangle"})),
        "EDGE_WIDTH": ("size", "CONTINUOUS", widths),
        "EDGE_OPACITY": ("certainty", "CONTINUOUS", _continuous([0.0, 0.5, 1.0], opacity_of)),
    }
    return {"default": DEFAULTS, "nodeMapping": mappings(nodes), "edgeMapping": mappings(edges)}


def _discrete(looks: dict[Any, str]) -> list[dict[str, Any]]:
    return [{"v": value, "vp": look} for value, look in looks.items()]


def _continuous(stops: Iterable[float], look: Callable[[float], float]) -> list[dict[str, Any]]:
    """The ranges between the stops, and an open one at each end."""

    def end(name: str, at: float | None) -> dict[str, Any]:
        known = {} if at is None else {name: at, f"{name}VPValue": round(look(at), 3)}
        return known | {f"include{name.title()}": at is not None and name == "min"}

    return [end("min", low) | end("max", high) for low, high in pairwise([None, *stops, None])]
