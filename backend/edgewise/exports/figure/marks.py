"""The shapes and texts that every format can draw. Points are complex, in pt, with y downwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from edgewise.views.figures import INK

FONTS = ("Arial", "Helvetica", "Liberation Sans")
"""They share their letters' widths."""


@dataclass(frozen=True)
class Shape:
    kind: Literal["curve", "polygon", "disc"]
    points: Sequence[complex]
    """A curve's start, control point and end; a polygon's corners; a disc's centre and radius."""
    fill: str | None = None
    stroke: str | None = None
    width: float = 0
    opacity: float = 1
    dashes: tuple[float, float] | None = None
    rounded: bool = False
    name: str = ""


@dataclass(frozen=True)
class Text:
    text: str
    at: complex
    """On the baseline."""
    size: float
    anchor: Literal["start", "middle", "end"] = "start"
    colour: str = INK
    bold: bool = False
    turn: float = 0
    """Degrees clockwise."""


Mark = Shape | Text


@dataclass
class Sheet:
    width: float
    height: float = 0
    layers: dict[str, list[Mark]] = field(default_factory=dict)
    """The lowest first, by the name that a drawing program shows."""


def text_width(text: str, size: float) -> float:
    """Nearly, and without opening a font."""
    narrow = sum(letter in "fijlrtI .,:;'’()[]/-" for letter in text)
    broad = sum(letter.isupper() or letter in "mw%" for letter in text)
    square = sum(ord(letter) > 0x2E7F for letter in text)
    return size * (0.555 * len(text) - 0.275 * narrow + 0.14 * broad + 0.45 * square)


def box(low: complex, high: complex, fill: str, opacity: float = 1) -> Shape:
    corners = (low, complex(high.real, low.imag), high, complex(low.real, high.imag))
    return Shape("polygon", corners, fill, opacity=opacity)
