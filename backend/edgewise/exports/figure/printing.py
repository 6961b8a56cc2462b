"""A figure as PDF, with its fonts embedded, or as PNG at print resolution."""

import io
from typing import Any

from edgewise.exports.display import Display
from edgewise.exports.figure.marks import FONTS, Shape, Sheet, Text
from edgewise.exports.figure.sheet import sheet_of
from edgewise.results.network import Network

DPI = 600
MOST_PIXELS = 60e6
# Matplotlib brings this one along. Its letters are broader.
SPARE_FONT, SPARE_SIZE = "DejaVu Sans", 0.88
ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


def write_pdf(network: Network, display: Display) -> bytes:
    return _printed(sheet_of(network, display), format="pdf", metadata={"CreationDate": None})


def write_png(network: Network, display: Display) -> bytes:
    sheet = sheet_of(network, display)
    dpi = min(DPI, int(72 * (MOST_PIXELS / (sheet.width * sheet.height)) ** 0.5))
    return _printed(sheet, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})


def _printed(sheet: Sheet, **saving: Any) -> bytes:
    from matplotlib import font_manager, style
    from matplotlib.artist import Artist
    from matplotlib.figure import Figure
    from matplotlib.transforms import Affine2D

    marks = [mark for layer in sheet.layers.values() for mark in layer]
    installed = font_manager.get_font_names()
    fonts = [name for name in FONTS if name in installed][:1]
    # Journals refuse the Type 3 fonts that Matplotlib would embed.
    with style.context(["default", {"pdf.fonttype": 42}]):
        figure = Figure((sheet.width / 72, sheet.height / 72))
        flipped = Affine2D().scale(1 / 72, -1 / 72).translate(0, sheet.height / 72)
        transform = flipped + figure.dpi_scale_trans

        # An artist for each of a gene network's shapes would take many seconds.
        class Shapes(Artist):
            def draw(self, renderer: Any) -> None:
                for mark in marks:
                    if isinstance(mark, Shape):
                        _draw(renderer, mark, transform.frozen())

        figure.add_artist(Shapes())
        for text in (mark for mark in marks if isinstance(mark, Text)):
            figure.text(
                text.at.real,
                text.at.imag,
                text.text,
                transform=transform,
                family=[*fonts, SPARE_FONT],
                size=text.size * (1 if fonts else SPARE_SIZE),
                weight="bold" if text.bold else "normal",
                color=text.colour,
                horizontalalignment=ALIGNMENTS[text.anchor],
                rotation=-text.turn,
                rotation_mode="anchor",
                parse_math=False,
            )
        figure.savefig(file := io.BytesIO(), **saving)
    return file.getvalue()


def _draw(renderer: Any, shape: Shape, transform: Any) -> None:
    from matplotlib.colors import to_rgba
    from matplotlib.path import Path

    points = [(point.real, point.imag) for point in shape.points]
    if shape.kind == "disc":
        path = Path.circle(points[0], points[1][0])
    elif shape.kind == "curve":
        path = Path(points, [Path.MOVETO, Path.CURVE3, Path.CURVE3])
    else:
        path = Path([*points, points[0]], closed=True)
    pen = renderer.new_gc()
    pen.set_foreground(to_rgba(shape.stroke or "none", shape.opacity), isRGBA=True)
    pen.set_linewidth(shape.width if shape.stroke else 0)
    pen.set_capstyle("round" if shape.rounded else "butt")
    pen.set_dashes(0, shape.dashes)
    pen.set_snap(False)
    renderer.draw_path(pen, path, transform, shape.fill and to_rgba(shape.fill, shape.opacity))
    pen.restore()
