"""One network's marks."""

import cmath
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edgewise.core.arrays import Array
from edgewise.exports.figure.marks import Mark, Shape, Text, box, text_width
from edgewise.exports.scene import LOOKS, Line, Scene, opacity_of, width_of
from edgewise.views.figures import GRID, INK, MUTED
from edgewise.views.graph.labels import shortened

FONT = 7
SMALLEST_FONT = 5
UPRIGHT_LABELS_UP_TO = 16
LABELLED_HUBS = 70
SIDES = np.exp(0.25j * np.pi * np.array([6, 2, 0, 4, 7, 5, 1, 3]))


@dataclass(frozen=True)
class Frame:
    font: float
    node: float
    """Its radius."""
    line: float
    """The width of one of the usual strength."""
    scale: complex
    """Points for one unit of position, across and down."""
    height: float


def _longest(scene: Scene) -> float:
    """Label, at a size of 1."""
    return max(text_width(shortened(name), 1) for name in scene.names)


def width_needed(scene: Scene, font: float) -> float:
    nodes = len(scene.names)
    if not scene.ring:
        return font * (7.5 * min(nodes, 60) ** 0.5 + _longest(scene))
    return font * (2 * _longest(scene) + 2.8 + max(12, 1.25 * nodes / np.pi))


def frame_for(scene: Scene, width: float) -> Frame:
    nodes, font = len(scene.names), min(FONT, width / width_needed(scene, 1))
    label = font * _longest(scene)
    if scene.crowded:
        reach = width / 2 - 6
        node = float(np.clip(0.16 * reach / nodes**0.5, 0.4, 1.6))
        return Frame(max(font - 1, SMALLEST_FONT), node, 0.9 * node, reach * (1 + 1j), width)
    if scene.ring:
        radius = min(width / 2 - label - 1.4 * font, 90 + 3 * nodes)
        margin = label + 1.4 * font if nodes > UPRIGHT_LABELS_UP_TO else 2.2 * font
        node = min(0.36 * np.pi * 2 * radius / nodes, 2.2 + radius / 45)
        line = min(2.2 + radius / 90, 1.1 * node, 14 / nodes**0.5)
        return Frame(font, node, line, radius * (1 + 1j), 2 * (radius + margin))
    across = min(width / 2 - label / 2 - font, 90 + 6 * nodes)
    down = across * (0.7 if across > 130 else 0.9)
    node = min(2.2 + across / 80, 0.3 * across / nodes**0.5)
    line = min(0.65 * node, 14 / nodes**0.5)
    return Frame(font, node, line, complex(across, down), 2 * down + 4.6 * font)


def draw_graph(
    scene: Scene, frame: Frame, centre: complex, width: float, underlay: list[list[int]]
) -> dict[str, list[Mark]]:
    points = scene.places @ np.array([frame.scale.real, 1j * frame.scale.imag])

    def curve(source: int, target: int) -> list[complex]:
        start, end = points[source], points[target]
        control = (start + end) / 2
        if scene.ring:
            # Lines bow inwards: enough to show between neighbours, too little to merge.
            bow = 0.06 * frame.scale.real + 0.21 * abs(end - start)
            control *= max(0.5, 1 - bow / max(abs(control), 1e-9))
        return [centre + start, centre + control, centre + end]

    edges: list[Mark] = []
    for line in reversed(scene.lines):
        ends = scene.names[line.source], scene.names[line.target]
        shaft, *head = line_marks(line, curve(line.source, line.target), frame, scene)
        edges += [replace(shaft, name=(" → " if line.arrow else " – ").join(ends)), *head]
    labels = (
        [
            _outside(name, at, centre, frame, len(points))
            for name, at in zip(scene.names, points, strict=True)
        ]
        if scene.ring
        else _among_lines(scene, points, centre, frame, width)
    )
    return {
        "reference": [band(curve(*pair), frame) for pair in underlay],
        "edges": edges,
        "markers": [*_nodes(scene, centre + points, frame), *labels],
    }


def band(curve: list[complex], frame: Frame) -> Shape:
    return Shape("curve", curve, stroke=GRID, width=2.2 * frame.line, rounded=True)


def line_marks(line: Line, curve: list[complex], frame: Frame, scene: Scene) -> list[Shape]:
    """Its shaft, and an arrow's head."""
    look, opacity = scene.looks[line.look], opacity_of(line.sure)
    width = max(0.25, frame.line * width_of(line.strength, scene.usual_strength))
    dashes = (1.6 + width, 1.2 + width / 2) if look.dashed else None
    dashes = (0.01, 0.7 + 1.6 * width) if line.doubted else dashes
    shaft = Shape("curve", curve, None, look.colour, width, opacity, dashes, line.doubted)
    if not line.arrow:
        return [shaft]
    start, control, end = curve
    heading = cmath.rect(1, cmath.phase(end - control))
    size, tip = 2 * width + 0.9 * frame.node, end - 1.3 * frame.node * heading
    base, side = tip - size * heading, 0.42j * size * heading
    head = Shape("polygon", (tip, base + side, base - side), look.colour, opacity=opacity)
    return [replace(shaft, points=(start, control, base)), head]


def node_mark(at: complex, radius: float, fill: str, square: bool = False) -> Shape:
    corner = 0.9 * radius * (1 + 1j)
    shape = box(at - corner, at + corner, fill) if square else Shape("disc", (at, radius), fill)
    return replace(shape, stroke=INK, width=min(0.6, radius / 5))


def faint(at: complex, radius: float) -> Shape:
    return Shape("disc", (at, radius), MUTED, opacity=0.3)


def _nodes(scene: Scene, points: Array, frame: Frame) -> list[Shape]:
    unlinked, regulators, nodes = scene.unlinked, set(scene.regulators.tolist()), []
    for node, at in enumerate(points):
        square, radius = node in regulators or node >= scene.markers, frame.node
        fill = INK if scene.crowded else "#FFFFFF"
        if node >= scene.markers:
            fill = LOOKS["target"].colour
        elif scene.colouring:
            fill = scene.colouring.colours[node]
        mark = node_mark(at, radius * (1.4 if square and scene.crowded else 1), fill, square)
        nodes.append(faint(at, radius) if unlinked[node] else mark)
    return nodes


def _beside(name: str, at: complex, side: complex, frame: Frame) -> Text:
    anchor: Literal["start", "middle", "end"] = "start" if side.real > 0 else "end"
    place = (
        at + (frame.node + 0.35 * frame.font) * side + 1j * frame.font * (0.35 + 0.4 * side.imag)
    )
    return Text(shortened(name), place, frame.font, "middle" if abs(side.real) < 0.1 else anchor)


def _outside(name: str, at: complex, centre: complex, frame: Frame, nodes: int) -> Text:
    side = cmath.rect(1, cmath.phase(at))
    if nodes <= UPRIGHT_LABELS_UP_TO:
        return _beside(name, centre + at, side, frame)
    reading = -side if side.real < 0 else side
    place = centre + at + (frame.node + 0.4 * frame.font) * side + 0.35j * frame.font * reading
    turn = float(np.degrees(cmath.phase(reading)))
    return Text(shortened(name), place, frame.font, "end" if side.real < 0 else "start", turn=turn)


def _hubs(scene: Scene, points: Array, apart: float) -> Array:
    """Regulators and the most linked, spread out so that one knot does not take every label."""
    ranks = scene.degrees * np.where(np.isin(np.arange(len(points)), scene.regulators), 4, 1)
    hubs: list[int] = []
    for node in np.argsort(-ranks, kind="stable")[: np.count_nonzero(ranks)]:
        if len(hubs) < LABELLED_HUBS and (abs(points[hubs] - points[node]) < apart).sum() < 2:
            hubs.append(int(node))
    return np.array(hubs, int)


def _among_lines(
    scene: Scene, points: Array, centre: complex, frame: Frame, width: float
) -> list[Mark]:
    """Each label on the side where it covers least. In a crowd, only the hubs that have room."""
    crowded = scene.crowded
    ends = points[np.array([line[:2] for line in scene.lines], int).reshape(-1, 2)]
    along = np.linspace(0, 1, 3 if crowded else 60)
    ink = (np.outer(ends[:, 0], along) + np.outer(ends[:, 1], 1 - along)).ravel()
    order = _hubs(scene, points, 5 * frame.font) if crowded else range(len(points))
    middles = np.empty(0, complex) if crowded else points
    halves = np.full(len(middles), frame.node * (1 + 1j))
    marks: list[Mark] = []

    def touching(offsets: Array, reach: Array | complex) -> int:
        return int(((abs(offsets.real) < reach.real) & (abs(offsets.imag) < reach.imag)).sum())

    for node in order:
        texts = [_beside(scene.names[node], points[node], side, frame) for side in SIDES]
        half = complex(text_width(texts[0].text, frame.font) / 2 + 0.5, 0.52 * frame.font)
        shift = {"start": half.real - 0.5, "middle": 0, "end": 0.5 - half.real}
        places = [text.at + shift[text.anchor] - 0.3j * frame.font for text in texts]
        clashes = [
            touching(middles - at, halves + half) + (abs(at.real) + half.real > width / 2)
            for at in places
        ]
        costs = [(n, touching(ink - at, half)) for n, at in zip(clashes, places, strict=True)]
        best = costs.index(min(costs))
        if crowded and clashes[best]:
            continue
        middles, halves = np.append(middles, places[best]), np.append(halves, half)
        if costs[best][1] or crowded:
            at = centre + places[best]
            marks.append(box(at - half, at + half, "#FFFFFF", 0.75))
        marks.append(replace(texts[best], at=centre + texts[best].at))
    return marks
