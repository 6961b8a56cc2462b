"""A figure as SVG, with real text and named layers."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from edgewise.exports.display import Display
from edgewise.exports.figure.marks import FONTS, Shape, Text
from edgewise.exports.figure.sheet import POINTS_A_MILLIMETRE, sheet_of
from edgewise.exports.xml_text import xml_text
from edgewise.results.network import Network


def write_svg(network: Network, display: Display) -> bytes:
    sheet = sheet_of(network, display)
    svg = Element(
        "svg",
        {
            "xmlns": "http://www.w3.org/2000/svg",
            "viewBox": f"0 0 {sheet.width:.2f} {sheet.height:.2f}",
            "width": f"{sheet.width / POINTS_A_MILLIMETRE:.4g}mm",
            "height": f"{sheet.height / POINTS_A_MILLIMETRE:.5g}mm",
            "font-family": f"{', '.join(FONTS)}, sans-serif",
        },
    )
    _add(svg, "rect", width="100%", height="100%", fill="white")
    for name, marks in sheet.layers.items():
        layer = _add(svg, "g", id=name)
        for mark in marks:
            if isinstance(mark, Text):
                _add_text(layer, mark)
            else:
                _add_shape(layer, mark)
    return tostring(svg, "utf-8", xml_declaration=True)


def _add(parent: Element, tag: str, text: str = "", **attributes: Any) -> Element:
    values = {
        name.replace("_", "-"): f"{value:.2f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
        if value is not None
    }
    element = SubElement(parent, tag, values)
    element.text = xml_text(text) or None
    return element


def _spelled(point: complex) -> str:
    return f"{point.real:.2f} {point.imag:.2f}"


def _add_text(layer: Element, text: Text) -> None:
    _add(
        layer,
        "text",
        text.text,
        x=text.at.real,
        y=text.at.imag,
        fill=text.colour,
        font_size=text.size,
        font_weight="bold" if text.bold else None,
        text_anchor=text.anchor,
        transform=f"rotate({text.turn:.1f} {_spelled(text.at)})" if text.turn else None,
    )


def _add_shape(layer: Element, shape: Shape) -> None:
    first, *rest = shape.points
    outline: dict[str, Any] = {"cx": first.real, "cy": first.imag, "r": rest[0].real}
    if shape.kind != "disc":
        path = "M{}Q{}" if shape.kind == "curve" else "M{}L{}Z"
        outline = {"d": path.format(_spelled(first), " ".join(map(_spelled, rest)))}
    element = _add(
        layer,
        "circle" if shape.kind == "disc" else "path",
        **outline,
        fill=shape.fill or "none",
        stroke=shape.stroke,
        stroke_width=shape.width or None,
        stroke_dasharray=shape.dashes and "{:.2f} {:.2f}".format(*shape.dashes),
        stroke_linecap="round" if shape.rounded else None,
        opacity=shape.opacity if shape.opacity < 1 else None,
    )
    if shape.name:
        _add(element, "title", shape.name)
