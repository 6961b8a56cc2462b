"""A large network's links in the colours of the page's features/genes/Overview.tsx."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from edgewise.analysis.genes import in_reference
from edgewise.core.errors import InputError
from edgewise.exports.scene import Look, Scene
from edgewise.results.network import Network
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import MUTED, SERIES
from edgewise.views.genes.structure import structure

COMMUNITY_COLOURS = SERIES[:6]


def by_reference(scene: Scene, network: Network) -> Scene:
    if network.reference is None:
        raise InputError("This fit has no known network to colour its links by.")
    known = in_reference(network, np.array([line[:2] for line in scene.lines], int).reshape(-1, 2))
    rest, marked = "Not in the reference", "In the reference"
    return _recoloured(scene, (marked if own else rest for own in known), {marked: SERIES[2]}, rest)


def by_community(scene: Scene, network: Network) -> Scene:
    largest = structure(network, NoQuestion()).communities[: len(COMMUNITY_COLOURS)]
    names = {f"Around {network.markers[own.genes[0]]}": own.genes for own in largest}
    of_gene = {gene: name for name, genes in names.items() for gene in genes}
    ends = ({of_gene.get(gene, "Others") for gene in line[:2]} for line in scene.lines)
    labels = (own.pop() if len(own) == 1 else "Others" for own in ends)
    return _recoloured(scene, labels, dict(zip(names, COMMUNITY_COLOURS, strict=False)), "Others")


def _recoloured(scene: Scene, labels: Iterable[str], colours: dict[str, str], rest: str) -> Scene:
    """The `rest` are grey, and lie beneath."""
    looks = {name: Look("Link", name, one) for name, one in (colours | {rest: MUTED}).items()}
    lines = [line._replace(look=name) for line, name in zip(scene.lines, labels, strict=True)]
    lines.sort(key=lambda line: line.look == rest)
    return replace(scene, lines=lines, looks=scene.looks | looks)
