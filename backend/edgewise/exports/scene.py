"""What a display draws of a network, for figures and for Cytoscape."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from edgewise.analysis.genes import regulators_of
from edgewise.analysis.layouts.markers import (
    circle_order,
    circle_positions,
    force_positions,
    guiding_pairs,
)
from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.exports.display import Display
from edgewise.models.causal.wording import PROBABLE_TARGET
from edgewise.results.kinds import Difference, GraphPosterior
from edgewise.results.network import Network, is_wide
from edgewise.stats.pairs import EVERY_PAIR_UP_TO
from edgewise.views.causal.pathway import pathway
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import INK, MUTED, NEGATIVE, POSITIVE, SERIES
from edgewise.views.genes.overview import gene_positions
from edgewise.views.graph.colours import Colouring, by_change, by_class, by_level


class Look(NamedTuple):
    heading: str
    label: str
    colour: str
    dashed: bool = False


LOOKS = {
    "positive": Look("Link", "Positive", POSITIVE),
    "negative": Look("Link", "Negative", NEGATIVE),
    "raises": Look("Link", "Raises", POSITIVE),
    "lowers": Look("Link", "Lowers", NEGATIVE),
    "undirected": Look("Link", "Direction unknown", MUTED),
    "opposed": Look("Link", "Sign differs by population", SERIES[3]),
    "between": Look("Link", "Only between populations", MUTED, True),
    "target": Look("Link", "Condition’s target", SERIES[2], True),
    "gained": Look("Change", "Gained", SERIES[2]),
    "stronger": Look("Change", "Stronger", SERIES[0]),
    "weaker": Look("Change", "Weaker", SERIES[1], True),
    "lost": Look("Change", "Lost", INK, True),
    "flipped": Look("Change", "Flipped", SERIES[3]),
}
USUAL_STRENGTH = 0.5
TARGET_STRENGTH = 0.15


class Line(NamedTuple):
    source: int
    target: int
    look: str
    strength: float
    sure: float | None = None
    arrow: bool = False
    doubted: bool = False


@dataclass(frozen=True)
class Scene:
    names: list[str]
    """The markers, and then the conditions that act on them."""
    markers: int
    places: Array
    """(nodes, 2) from -1 to 1, with y downwards."""
    ring: bool
    regulators: Array
    lines: list[Line] = field(default_factory=list)
    """The best first."""
    colouring: Colouring | None = None
    usual_strength: float = USUAL_STRENGTH
    looks: dict[str, Look] = field(default_factory=LOOKS.copy)

    @property
    def crowded(self) -> bool:
        return len(self.names) > EVERY_PAIR_UP_TO

    @property
    def degrees(self) -> Array:
        ends = np.array([line[:2] for line in self.lines], int).ravel()
        return np.bincount(ends, minlength=len(self.names))

    @property
    def unlinked(self) -> Array:
        """The nodes that fade in a crowd."""
        return (self.degrees == 0) & self.crowded


def width_of(strength: float, usual: float = USUAL_STRENGTH) -> float:
    """Against that of a line of the usual strength. The page's graph/looks.ts does the same."""
    return 0.1 + 0.9 * min(2, abs(strength) / usual)


def opacity_of(sure: float | None) -> float:
    """The square spreads out the likely lines."""
    return 0.15 + 0.8 * (1 if sure is None else sure) ** 2


def scene_of(network: Network, display: Display, comparison: int | None = None) -> Scene:
    """Of a comparison, one question's changes, or with None those of all."""
    scene = laid_out(network, display)
    lines = lines_of(network, display, comparison) + scene.lines
    # A lasso over thousands of genes shrinks every strength to a few hundredths.
    sizes = [abs(line.strength) for line in lines] if is_wide(network) else []
    usual = float(f"{np.quantile(sizes, 0.95):.1g}") if any(sizes) else 0
    colouring = colouring_of(network, display, comparison or 0)
    return replace(scene, lines=lines, colouring=colouring, usual_strength=usual or USUAL_STRENGTH)


def laid_out(network: Network, display: Display) -> Scene:
    """The nodes in their places, with no lines but those from conditions to their targets."""
    names, layout, lines = list(network.markers), display.layout, []
    causal, wide = isinstance(network.estimate, GraphPosterior), is_wide(network)
    if layout == "pathway" and not causal:
        raise InputError("Only the causal model has a pathway layout. Choose circle or force.")
    if wide:
        places, layout = gene_positions(network), "force"
    elif causal and layout != "force":
        found = pathway(network, NoQuestion())
        attached = not found.crowded if display.show_targets is None else display.show_targets
        layouts = found.with_conditions if attached else found.plain
        # Layers would suggest an order where none was found.
        layout = layout or ("pathway" if network.table().arrow.any() else "circle")
        places = np.array(layouts.layers if layout == "pathway" else layouts.circle)
        nodes = {name: len(names) + at for at, name in enumerate(layouts.conditions)}
        # A condition may share a marker's name.
        names += [f"[{name}]" for name in nodes]
        lines = [
            Line(nodes[one.condition], one.marker, "target", TARGET_STRENGTH, one.probability)
            for one in found.targets
            if one.probability > PROBABLE_TARGET and one.condition in nodes
        ]
    else:
        pairs = guiding_pairs(network)
        order = circle_order(len(names), pairs)
        places = force_positions(order, pairs) if layout == "force" else circle_positions(order)
    moved = [display.positions.get(name, at) for name, at in zip(names, places, strict=True)]
    genes = wide or network.prepared.kind == "expression"
    given = network.estimate.regulators is not None
    regulators = regulators_of(network) if genes or given else np.empty(0, int)
    ring = layout in (None, "circle")
    return Scene(names, len(network.markers), np.array(moved), ring, regulators, lines)


def lines_of(network: Network, display: Display, comparison: int | None = None) -> list[Line]:
    """Those of the edge table in its order, and then those between populations."""
    table, estimate = network.table(display), network.estimate
    rows, strength = table.lines, np.nan_to_num(table.strength)
    looks = np.where(strength < 0, "negative", "positive")
    if isinstance(estimate, Difference):
        looks = estimate.change
        rows = rows if comparison is None else rows[estimate.question[rows] == comparison]
    elif isinstance(estimate, GraphPosterior):
        looks = np.where(table.arrow, np.where(strength < 0, "lowers", "raises"), "undirected")
    else:
        looks = np.where(table.opposed, "opposed", looks)
    arrows = table.arrow
    lines = [
        Line(
            int(table.pairs[row, 0]),
            int(table.pairs[row, 1]),
            str(looks[row]),
            float(strength[row]),
            None if table.sure is None else float(table.sure[row]),
            bool(arrows[row]),
            estimate.doubt is not None and bool(estimate.doubt[row]),
        )
        for row in rows
    ]
    between = table.lines_between.tolist() if display.between else []
    return lines + [Line(a, b, "between", float(network.between[a, b])) for a, b in between]


def colouring_of(network: Network, display: Display, comparison: int) -> Colouring | None:
    if display.colour_by is None:
        return None
    if display.colour_by != "change":
        return (by_class if display.colour_by == "class" else by_level)(network)
    if colouring := by_change(network, comparison):
        return colouring
    raise InputError(
        "This fit holds no changes of level. Compare two conditions, or draw a panel for each."
    )
