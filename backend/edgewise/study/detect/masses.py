"""The metal isotopes that label channels in mass cytometry."""

import re
from typing import NamedTuple

# Lightest and heaviest isotope. The range tells cadmium's Cd111 from the mouse gene Cd103.
MASS_RANGES = {
    "Ar": (80, 80), "Sr": (84, 88), "Y": (89, 89), "Ru": (96, 104), "Pd": (102, 110),
    "Rh": (103, 103), "Cd": (106, 116), "In": (113, 115), "Sn": (112, 124), "Te": (120, 130),
    "I": (127, 127), "Xe": (124, 136), "Cs": (133, 133), "Ba": (130, 138), "La": (138, 139),
    "Ce": (136, 142), "Pr": (141, 141), "Nd": (142, 150), "Pm": (147, 147), "Sm": (144, 154),
    "Eu": (151, 153), "Gd": (152, 160), "Tb": (159, 159), "Dy": (156, 164), "Ho": (165, 165),
    "Er": (162, 170), "Tm": (169, 169), "Yb": (168, 176), "Lu": (175, 176), "Hf": (174, 180),
    "Ta": (181, 181), "Os": (184, 192), "BCKG": (190, 190), "Ir": (191, 193), "Pt": (190, 198),
    "Au": (197, 197), "Pb": (204, 208), "Bi": (209, 209),
}  # fmt: skip
OXYGEN = 16

_ELEMENT = "|".join(MASS_RANGES)
_TAG = re.compile(
    rf"(?<![A-Za-z0-9])\(?(?:({_ELEMENT})(\d{{2,3}})|(\d{{2,3}})({_ELEMENT}))\)?(?:D[id]\)?)?"
    r"(?![A-Za-z0-9])"
    r"|(?<=\w)\((" + _ELEMENT + r")(\d{2,3})\)D[id]"
)


class Isotope(NamedTuple):
    element: str
    mass: int
    tag: str
    """As it was written."""


def find_isotope(text: str | None) -> Isotope | None:
    """The isotope in a name such as Nd142Di, 142Nd_CD19 or CD19(Nd142)Dd."""
    for match in _TAG.finditer(text or ""):
        element = match[1] or match[4] or match[5]
        mass = int(match[2] or match[3] or match[6])
        lightest, heaviest = MASS_RANGES[element]
        if lightest <= mass <= heaviest:
            return Isotope(element, mass, match[0])
    return None


def most_spill(source: str | None, target: str | None) -> float:
    """The largest plausible share of one mass channel's signal in another.

    A little above the largest in the matrix of Chevrier et al. (2018) for each mechanism.
    """
    first, second = find_isotope(source), find_isotope(target)
    if first is None or second is None or first.mass == second.mass:
        return 0
    gap = second.mass - first.mass
    if abs(gap) == 1:
        return 0.05
    return 0.03 if gap == OXYGEN or first.element == second.element else 0
