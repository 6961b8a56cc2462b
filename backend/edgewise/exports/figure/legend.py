"""One legend for all of a figure's panels, with a key for whatever any of them draws."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from edgewise.exports.figure.graph import Frame, band, faint, line_marks, node_mark
from edgewise.exports.figure.marks import Mark, Shape, Text, text_width
from edgewise.exports.scene import Line, Scene
from edgewise.views.figures import INK

SIZE = 6.5
ROW = 11
SAMPLE = 13
NODE = 3
KEY_GAP = 6
GROUP_GAP = 8

Key = tuple[str, float, Callable[[complex], Sequence[Shape]]]
"""Its label, its sample's width, and what draws the sample from its left end."""


def _groups(scenes: list[Scene], frame: Frame, underlaid: bool) -> dict[str, list[Key]]:
    first, lines = scenes[0], [line for scene in scenes for line in scene.lines]
    usual, looks = first.usual_strength, first.looks

    def sample(line: Line, colour: str | None, at: complex) -> list[Shape]:
        end = at + SAMPLE + 1.3 * frame.node * line.arrow
        shaft, *head = line_marks(line, [at, at + 1, end], frame, first)
        return [replace(shaft, stroke=colour or shaft.stroke), *head]

    def stroke(label: str, colour: str | None = INK, **look: object) -> Key:
        line = Line(0, 0, "positive", 0.55 * usual)._replace(**look)  # type: ignore[arg-type]
        return label, SAMPLE, partial(sample, line, colour)

    def node(label: str, fill: str, square: bool = False) -> Key:
        return label, 2 * NODE, lambda at: [node_mark(at + NODE, NODE, fill, square)]

    groups: dict[str, list[Key]] = {"Link": [], "Change": []}
    drawn = {line.look for line in lines}
    for name in filter(drawn.__contains__, looks):
        key = stroke(looks[name].label, None, look=name, arrow=name in ("raises", "lowers"))
        groups[looks[name].heading].append(key)
    if any(line.doubted for line in lines):
        groups["Link"].append(stroke("In doubt", doubted=True))
    if underlaid:
        groups["Link"].append(
            ("Reference", SAMPLE, lambda at: [band([at + 3, at + 4, at + SAMPLE - 3], frame)])
        )
    headings = {looks[name].heading for name in drawn}
    if len(headings) > 1:
        groups["Change (last panel)"] = groups.pop("Change")
    if lines:
        sizes = [share * usual for share in (0.2, 0.6, 1)]
        title = "Size of change" if headings == {"Change"} else "Strength"
        groups[title] = [stroke(f"{size:.2g}", strength=size) for size in sizes]
    if any(line.sure is not None for line in lines):
        groups["Probability"] = [stroke(f"{sure:g}", sure=sure) for sure in (0.5, 0.75, 1)]
    groups["Marker"] = []
    if first.colouring:
        groups[first.colouring.title] = [node(k.label, k.colour) for k in first.colouring.keys]
    if len(first.regulators):
        groups["Marker"].append(node("Regulator", INK if first.crowded else "#FFFFFF", square=True))
    if any(scene.unlinked.any() for scene in scenes):
        groups["Marker"].append(("No link", 2 * NODE, lambda at: [faint(at + NODE, NODE / 2)]))
    return {heading: keys for heading, keys in groups.items() if keys}


def draw_legend(
    scenes: list[Scene], frame: Frame, underlaid: bool, corner: complex, width: float
) -> tuple[list[Mark], float]:
    """And its height. A group starts a new row unless all of it fits on this one."""
    marks: list[Mark] = []
    x, y = 0.0, ROW / 2
    for heading, keys in _groups(scenes, frame, underlaid).items():
        indent = 1.08 * text_width(heading, SIZE) + 5
        widths = [sample + 2.5 + text_width(label, SIZE) + KEY_GAP for label, sample, _ in keys]
        if x and x + indent + sum(widths) - KEY_GAP > width:
            x, y = 0, y + ROW
        marks.append(Text(heading, corner + complex(x, y + 0.35 * SIZE), SIZE, bold=True))
        x += indent
        for (label, sample, draw), needed in zip(keys, widths, strict=True):
            if x + needed - KEY_GAP > width:
                x, y = min(indent, width / 4), y + ROW
            at = corner + complex(x, y)
            marks += [*draw(at), Text(label, at + sample + 2.5 + 0.35j * SIZE, SIZE)]
            x += needed
        x += GROUP_GAP
    return marks, y + ROW / 2
