"""Which networks a figure shows, and the words beneath them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edgewise.core.errors import InputError
from edgewise.core.phrases import counted
from edgewise.exports.display import Display
from edgewise.exports.figure.genes import by_community, by_reference
from edgewise.exports.methods import selection_rule, selection_sentence, significant
from edgewise.exports.scene import Line, Scene, colouring_of, laid_out, lines_of, scene_of
from edgewise.models.registry import get_model
from edgewise.results.kinds import Difference, GraphPosterior
from edgewise.results.network import Network, OwnNetwork, is_wide
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.study.factors import value_of
from edgewise.views.comparison.groups import WORTH_SENDING, Group, groups
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import GRID
from edgewise.views.graph.colours import Colouring, by_class, changes_of_groups, levels_of_groups

MOST_PANELS = 26


@dataclass(frozen=True)
class Panel:
    scene: Scene
    title: str = ""
    note: str = ""


def panels_of(network: Network, display: Display) -> tuple[list[Panel], str]:
    """And their caption."""
    if display.panels == "populations" and isinstance(network, OwnNetwork):
        network = network.whole
    make = {None: _alone, "populations": _populations, "conditions": _conditions}[display.panels]
    panels, rule = make(network, display)
    if len(panels) > MOST_PANELS:
        raise InputError(f"A figure holds up to {MOST_PANELS} panels. Choose which to draw.")
    # The conditions' own networks are not the model's.
    sentences = [rule, "" if display.panels == "conditions" else get_model(network.model).caveat]
    if not network.convergence.settled:
        sentences.append("This fit has not converged.")
    if isinstance(network, OwnNetwork):
        sentences.insert(0, f"Within {network.name}.")
    elif network.own_networks and display.panels != "populations":
        sentences.insert(0, "Within populations.")
    return panels, " ".join(filter(None, sentences))


def _chosen(names: list[str], asked: list[str], noun: str) -> list[str]:
    if unknown := [name for name in asked if name not in names]:
        raise InputError(f'There is no {noun} "{unknown[0]}". Choose among: {", ".join(names)}.')
    return list(dict.fromkeys(asked)) or names


def _comparison(network: Network, display: Display) -> tuple[int, str]:
    """Its number, and the words that open the caption."""
    if not isinstance(network.estimate, Difference):
        return 0, ""
    names = [compared.name for compared in network.estimate.comparisons]
    name = _chosen(names, [display.comparison] if display.comparison else [], "comparison")[0]
    return names.index(name), f"Changes {name}. "


def _alone(network: Network, display: Display) -> tuple[list[Panel], str]:
    number, opening = _comparison(network, display)
    scene = scene_of(network, display, number)
    if is_wide(network) and display.colour_links != "sign":
        scene = (by_reference if display.colour_links == "reference" else by_community)(
            scene, network
        )
    # The table's count is of all a run's comparisons.
    several = isinstance(network.estimate, Difference) and len(network.estimate.comparisons) > 1
    rule = (selection_rule if several else selection_sentence)(network, display)
    return [Panel(scene)], opening + rule


def _populations(network: Network, display: Display) -> tuple[list[Panel], str]:
    if not network.own_networks:
        raise InputError("This fit does not have several populations to draw side by side.")
    number, opening = _comparison(network, display)
    layout = laid_out(network, display.model_copy(update={"show_targets": False}))
    panels = []
    for name in _chosen(network.own_networks, display.panel_names, "population"):
        own = network.within(name)
        lines, colouring = lines_of(own, display, number), colouring_of(own, display, number)
        cells = counted(sum(sample.count for sample in own.samples), "cell")
        note = f"{counted(len(lines), 'change' if opening else 'link')}, {cells}"
        note += "" if own.convergence.settled else ", not converged"
        panels.append(Panel(replace(layout, lines=lines, colouring=colouring), name, note))
    limit = " A small population may miss a link for want of cells."
    return panels, opening + selection_rule(network, display) + limit


def _conditions(network: Network, display: Display) -> tuple[list[Panel], str]:
    """Each one's own network and, of a comparison, then what changed."""
    found = groups(network, NoQuestion())
    by_name = {group.name: group for group in found.groups}
    names = _chosen(list(by_name), display.panel_names, "condition")
    compared = isinstance(network.estimate, Difference)
    # A comparison's sliders are about its changes, and a lasso's about its penalty.
    sliders = not compared and network.probability() is not None
    at = display if sliders else Display(delta=DEFAULT_DELTA)
    delta = next(v for v in (display.condition_delta, at.delta, network.delta) if v is not None)
    stop = int(np.abs(np.subtract(found.deltas, delta)).argmin())
    threshold = display.condition_threshold or max(WORTH_SENDING, at.threshold or 0.5)

    everyone = network.prepared.samples
    samples = [[one for one in everyone if value_of(one, found.factor) == name] for name in names]
    colourings: Sequence[Colouring | None]
    if display.colour_by == "level":
        colourings = levels_of_groups(samples)
    elif display.colour_by == "change":
        colourings = changes_of_groups(samples, names[0])
    else:
        colourings = [by_class(network) if display.colour_by else None] * len(names)
    unordered = {"layout": "circle", "positions": {}} if _in_layers(network, display) else {}
    layout = laid_out(network, display.model_copy(update={"show_targets": False} | unordered))
    unit, panels = "donor" if any(one.donor for one in everyone) else "sample", []
    for name, colouring in zip(names, colourings, strict=True):
        group = by_name[name]
        lines = _own_lines(network, group, stop, threshold)
        basis = f"{counted(len(lines), 'link')}, {counted(group.replicates, unit)}"
        scene = replace(layout, lines=lines, colouring=colouring)
        panels.append(Panel(scene, name, basis if group.replicates else "too few cells"))
    caption = (
        f"Links were drawn if they had a posterior probability above {significant(threshold)} of a "
        f"partial correlation larger than {found.deltas[stop]} in size. A link that is drawn in "
        "one panel and not in another has not necessarily changed."
    )
    if network.own_networks:
        caption += " A condition's strengths are averaged over the populations."
    if compared:
        number, opening = _comparison(network, display)
        lines = lines_of(network, display, number)
        kept = colourings[0]
        if kept and kept.by != "class":
            # White would read as a level.
            kept = kept.model_copy(update={"colours": [GRID] * len(kept.colours)})
        scene = replace(layout, lines=lines, colouring=kept)
        where = " in any population" if network.own_networks else ""
        panels.append(Panel(scene, "What changed", counted(len(lines), "link") + where))
        caption += f" Last panel: c{opening[1:]}{selection_rule(network, display)}"
    return panels, caption


def _in_layers(network: Network, display: Display) -> bool:
    """They would suggest an order among links that have no direction."""
    return isinstance(network.estimate, GraphPosterior) and display.layout in (None, "pathway")


def _own_lines(network: Network, group: Group, stop: int, threshold: float) -> list[Line]:
    estimate = network.estimate
    rows = np.empty(0, int) if estimate.doubt is None else np.flatnonzero(estimate.doubt != "")
    doubted = set(map(tuple, np.sort(estimate.pairs[rows]).tolist()))
    return [
        Line(
            link.source,
            link.target,
            "negative" if link.strength < 0 else "positive",
            link.strength,
            link.curve[stop],
            doubted=(link.source, link.target) in doubted,
        )
        for link in group.links
        if link.curve[stop] > threshold
    ]
