"""Lettered panels in a grid at a journal's width, over their legend and caption."""

from math import ceil
from string import ascii_lowercase

from edgewise.exports.display import COLUMN_MILLIMETRES, Display
from edgewise.exports.figure.graph import FONT, draw_graph, frame_for, width_needed
from edgewise.exports.figure.legend import draw_legend
from edgewise.exports.figure.marks import Mark, Sheet, Text, text_width
from edgewise.exports.figure.panels import Panel, panels_of
from edgewise.results.kinds import Difference, GraphPosterior
from edgewise.results.network import Network, is_wide

POINTS_A_MILLIMETRE = 72 / 25.4
MARGIN = 3
TITLE_HEIGHT = 20
PANEL_FONT = 5.7
"""Labels shrink this far to fit another panel into a row."""
NOTE_SIZE = 6
NOTE_COLOUR = "#52606D"


def sheet_of(network: Network, display: Display) -> Sheet:
    panels, caption = panels_of(network, display)
    scenes, several = [panel.scene for panel in panels], display.panels is not None
    narrow = width_needed(scenes[0], FONT) < POINTS_A_MILLIMETRE * COLUMN_MILLIMETRES["single"]
    asked = display.width or ("single" if narrow and len(panels) == 1 else "double")
    millimetres = COLUMN_MILLIMETRES[asked] if isinstance(asked, str) else asked
    sheet = Sheet(POINTS_A_MILLIMETRE * millimetres)
    room = sheet.width - 2 * MARGIN

    rows = ceil(len(panels) / max(1, room // width_needed(scenes[0], PANEL_FONT)))
    columns = ceil(len(panels) / rows)
    width, above = room / columns, TITLE_HEIGHT * several
    frame = frame_for(scenes[0], width)
    pitch = above + frame.height + 6
    # As on screen. In a pathway's columns, a band would run through markers that it does not join.
    plain = not (is_wide(network) or isinstance(network.estimate, Difference | GraphPosterior))
    bands = display.show_reference and plain and not several
    underlay = network.match.pairs.tolist() if bands and network.match else []
    for at, (letter, panel) in enumerate(zip(ascii_lowercase, panels, strict=False)):
        corner = complex(MARGIN + width * (at % columns), MARGIN + pitch * (at // columns))
        centre = corner + complex(width / 2, above + frame.height / 2)
        layers = draw_graph(panel.scene, frame, centre, width, underlay)
        if several:
            layers["title"] = _title(letter, panel, corner, width)
            layers = {f"{letter}-{name}": marks for name, marks in layers.items()}
        sheet.layers |= layers

    top = MARGIN + rows * pitch - 2
    legend, height = draw_legend(scenes, frame, bool(underlay), complex(MARGIN, top), room)
    lines = _wrapped(caption, room) if display.caption else []
    sheet.layers["legend"] = legend
    sheet.layers["caption"] = [
        Text(line, complex(MARGIN, top + height + 8 * row), NOTE_SIZE, colour=NOTE_COLOUR)
        for row, line in enumerate(lines, 1)
    ]
    sheet.height = top + height + 8 * len(lines) + MARGIN
    return sheet


def _title(letter: str, panel: Panel, corner: complex, width: float) -> list[Mark]:
    size = min(7.5, (width - 18) / (1.08 * text_width(panel.title, 1)))
    return [
        Text(letter, corner + 8j, 9, bold=True),
        Text(panel.title, corner + 11 + 8j, size, bold=True),
        Text(panel.note, corner + 11 + 16j, NOTE_SIZE, colour=NOTE_COLOUR),
    ]


def _wrapped(text: str, width: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", NOTE_SIZE) < 0.96 * width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
