"""The network as an SVG figure with real text, drawn without a browser."""

import textwrap
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing
from edgewise.exports.display import Display
from edgewise.exports.methods import selection_sentence
from edgewise.exports.shown import positions
from edgewise.exports.xml_text import xml_text
from edgewise.models.registry import get_model
from edgewise.results.kinds import Difference
from edgewise.results.network import Network, OwnNetwork, is_wide
from edgewise.views.figures import GRID, INK, MUTED, NEGATIVE, POSITIVE, SERIES
from edgewise.views.graph.labels import shortened

RADIUS = 260
FONT = "Inter, Helvetica, Arial, sans-serif"
LETTER_WIDTH = 0.62
UPRIGHT_LABELS_UP_TO = 16
LABELLED_HUBS = 30
IN_DOUBT = "in doubt"
SIGNS = {"positive": POSITIVE, "negative": NEGATIVE}
OPPOSED = "opposed"
CHANGES = {
    "gained": SERIES[2],
    "stronger": SERIES[0],
    "weaker": SERIES[1],
    "lost": INK,
    "flipped": SERIES[3],
}


def _add(parent: Element, tag: str, text: str = "", **attributes: Any) -> Element:
    values = {
        name.replace("_", "-"): f"{value:.2f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    element = SubElement(parent, tag, values)
    element.text = xml_text(text) or None
    return element


def write_svg(network: Network, display: Display) -> bytes:
    wide, changes = is_wide(network), isinstance(network.estimate, Difference)
    circular = display.layout == "circle" and not wide
    places = RADIUS * positions(network, display)
    font = 9 if wide else int(np.clip(1300 / len(places), 7, 15))
    node = 1.5 if wide else 0.45 * font
    labels = [shortened(name) for name in network.markers]
    half = RADIUS + 24 + LETTER_WIDTH * font * max(map(len, labels))
    caption = selection_sentence(network, display)
    if isinstance(network.estimate, Difference):
        names = listing(compared.name for compared in network.estimate.comparisons)
        caption = f"Changes {names}. {caption}"
    if isinstance(network, OwnNetwork):
        caption = f"Within {network.name}. {caption}"
    elif network.own_networks:
        caption = f"Within populations. {caption}"
    table = network.table(display)
    between = table.lines_between if display.between else table.pairs[:0]
    caption += (
        " Pink links differ in sign by population." if table.opposed[table.lines].any() else ""
    )
    caption += " Dashed grey lines are links only between populations." if len(between) else ""
    caption += "" if network.convergence.settled else " This fit has not converged."
    caption += f" {get_model(network.model).caveat}"
    lines = textwrap.wrap(caption, int(2 * half / 6.6))
    height = 2 * half + 44 + 16 * len(lines)
    svg = Element(
        "svg",
        {
            "xmlns": "http://www.w3.org/2000/svg",
            "viewBox": f"{-half:.0f} {-half:.0f} {2 * half:.0f} {height:.0f}",
            "width": f"{2 * half:.0f}",
            "height": f"{height:.0f}",
            "font-family": FONT,
        },
    )
    _add(svg, "rect", x=-half, y=-half, width="100%", height="100%", fill="white")
    underlay = network.reference is not None and not wide and not changes
    if underlay and network.match:
        layer = _add(svg, "g", id="reference", fill="none", stroke=GRID, stroke_width=9)
        for ends in places[network.match.pairs]:
            _add(layer, "path", d=_curve(ends, circular)[0], stroke_linecap="round")
    for ends in places[between]:
        path = _curve(ends, circular)[0]
        _add(svg, "path", d=path, fill="none", stroke=MUTED, stroke_width=2, stroke_dasharray="5 4")
    degrees = _draw_edges(svg, network, display, places, circular, node)
    labelled = _legible_hubs(labels, places, degrees, font) if wide else range(len(places))
    layer = _add(svg, "g", id="markers", fill=INK, font_size=font)
    for x, y in places:
        _add(layer, "circle", cx=x, cy=y, r=node, fill="white", stroke=INK, stroke_width=node / 4)
    for index in labelled:
        x, y = places[index]
        place = _label_place(x, y, node + 7, font, circular, len(places))
        if wide:
            # A plate keeps the name legible over hundreds of lines.
            width = LETTER_WIDTH * (font + 1) * len(labels[index])
            box = {"x": x - width / 2, "y": place["y"] - font + 0.5, "width": width}
            _add(layer, "rect", **box, height=font + 1, rx=2, fill="white", opacity=0.85)
        _add(layer, "text", labels[index], **place)
    _draw_legend(_add(svg, "g", id="legend", font_size=12), network, lines, half, underlay)
    return tostring(svg, "utf-8", xml_declaration=True)


def _legible_hubs(labels: list[str], places: Array, degrees: Array, font: int) -> list[int]:
    """The best-linked markers whose labels do not run into each other."""
    reach = LETTER_WIDTH * font * np.array([len(text) for text in labels]) / 2 + 2
    hubs: list[int] = []
    for marker in np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)]:
        across, down = np.abs(places[hubs] - places[marker]).T
        if not ((across < reach[hubs] + reach[marker]) & (down < 1.2 * font)).any():
            hubs.append(int(marker))
        if len(hubs) == LABELLED_HUBS:
            break
    return hubs


def _curve(ends: Array, circular: bool, gap: float = 0) -> tuple[str, Array, Array]:
    """An edge's path, its tip, and the direction there. It stops `gap` short of the target."""
    start, end = ends
    control = (start + end) / 2
    if circular:
        # Lines bow inwards: enough to show between neighbours, too little to merge.
        bow = 12 + 0.17 * np.hypot(*(end - start))
        control *= max(0.5, 1 - bow / max(np.hypot(*control), 1e-9))
    heading = (end - control) / max(float(np.hypot(*(end - control))), 1e-9)
    tip = end - gap * heading
    return "M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}".format(*start, *control, *tip), tip, heading


def _draw_edges(
    svg: Element, network: Network, display: Display, places: Array, circular: bool, node: float
) -> Array:
    """Draw them, the surest on top, and return each marker's degree."""
    layer, degrees = _add(svg, "g", id="edges", fill="none"), np.zeros(len(places))
    table = network.table(display)
    strengths, arrows = np.nan_to_num(table.strength[table.lines]), table.arrow
    # A lasso over thousands of genes shrinks every strength to a few hundredths.
    full = np.quantile(np.abs(strengths), 0.95) if is_wide(network) and strengths.any() else 0.5
    for row, strength in zip(table.lines[::-1], strengths[::-1], strict=True):
        pair, arrow = table.pairs[row], arrows[row]
        degrees[pair] += 1
        size = np.sqrt(min(1, abs(strength) / max(full, 1e-12)))
        weight = size if table.sure is None else table.sure[row]
        look = "negative" if strength < 0 else "positive"
        if isinstance(network.estimate, Difference):
            look = network.estimate.change[row]
        look = OPPOSED if table.opposed[row] else look
        colour, width = (
            (SIGNS | CHANGES | {OPPOSED: SERIES[3]})[look],
            node * (0.12 + 0.45 * weight),
        )
        head = 3.2 * width + node / 2
        path, tip, heading = _curve(places[pair], circular, (node + 2 + head) * arrow)
        group = _add(layer, "g", opacity=0.25 + 0.7 * weight)
        _add(group, "title", (" → " if arrow else " – ").join(network.markers[m] for m in pair))
        doubted = network.estimate.doubt is not None and network.estimate.doubt[row]
        dashes = _dashes(IN_DOUBT if doubted else look, width)
        _add(group, "path", d=path, stroke=colour, stroke_width=width, **dashes)
        if arrow:
            side = 0.42 * head * np.array([-heading[1], heading[0]])
            corners = (tip + head * heading, tip + side, tip - side)
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in corners)
            _add(group, "polygon", points=points, fill=colour)
    return degrees


def _dashes(look: str, width: float) -> dict[str, str]:
    if look == IN_DOUBT:
        return {"stroke_dasharray": f"0 {2 * width:.1f}", "stroke_linecap": "round"}
    return {"stroke_dasharray": "7 5"} if look in ("weaker", "lost") else {}


def _label_place(
    x: float, y: float, gap: float, font: int, circular: bool, markers: int
) -> dict[str, Any]:
    if not circular:
        return {"x": x, "y": y - gap + 3, "text_anchor": "middle"}
    angle = np.arctan2(y, x)
    across, down = np.cos(angle), np.sin(angle)
    x, y = x + gap * across, y + gap * down
    if markers <= UPRIGHT_LABELS_UP_TO:
        anchor = "middle" if abs(across) < 0.1 else "start" if across > 0 else "end"
        return {"x": x, "y": y + font * (0.35 + 0.4 * down), "text_anchor": anchor}
    turn = np.degrees(angle) + (180 if across < 0 else 0)
    return {
        "y": 0.35 * font,
        "text_anchor": "end" if across < 0 else "start",
        "transform": f"translate({x:.1f} {y:.1f}) rotate({turn:.1f})",
    }


def _draw_legend(
    layer: Element, network: Network, caption: list[str], half: float, underlay: bool
) -> None:
    keys = CHANGES if isinstance(network.estimate, Difference) else SIGNS
    if network.estimate.doubt is not None:
        keys = keys | {IN_DOUBT: INK}
    x = 16 - half
    for text, colour in (keys | ({"in the reference": GRID} if underlay else {})).items():
        width, line = 9 if colour == GRID else 3.5, f"M{x:.0f} {half + 4:.0f}h24"
        _add(layer, "path", d=line, stroke=colour, stroke_width=width, **_dashes(text, width))
        _add(layer, "text", text.capitalize(), x=x + 30, y=half + 8, fill=INK)
        x += 48 + LETTER_WIDTH * 11 * len(text)
    meaning = "stronger" if network.probability() is None else "surer"
    _add(layer, "text", f"Wider is {meaning}", x=x, y=half + 8, fill=INK)
    for row, line in enumerate(caption):
        _add(layer, "text", line, x=16 - half, y=half + 32 + 16 * row, fill=MUTED)
