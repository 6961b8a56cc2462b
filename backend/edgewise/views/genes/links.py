"""What the gene views share: a network's genes, regulators and links as plain JSON."""

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.results.reference import find_names
from edgewise.views.figures import numbers


class Links(Schema):
    """Edges, one list a field, which is a third of the size of one object an edge."""

    source: list[int] = Field(description="Index into the genes")
    target: list[int]
    strength: list[float]
    known: list[bool] = Field(description="Whether the reference joins the two")


def links_of(network: Network, pairs: Array, strength: Array) -> Links:
    return Links(
        source=pairs[:, 0].tolist(),
        target=pairs[:, 1].tolist(),
        strength=numbers(strength, 3),
        known=in_reference(network, pairs).tolist(),
    )


def reference_arcs(network: Network) -> Array:
    return network.match.arcs if network.match else np.empty((0, 2), np.int32)


def reference_pairs(network: Network) -> Array:
    return np.unique(np.sort(reference_arcs(network)), axis=0)


def in_reference(network: Network, pairs: Array) -> Array:
    return network.match.holds(pairs) if network.match else np.zeros(len(pairs), bool)


def regulators_of(network: Network) -> Array:
    """The regulators that the fit was given, or else the sources of the reference's arcs."""
    given = network.estimate.regulators
    return np.unique(reference_arcs(network)[:, 0]) if given is None else given


def degrees(pairs: Array, genes: int) -> Array:
    return np.bincount(pairs.ravel(), minlength=genes)


def find_genes(network: Network, names: list[str]) -> list[int]:
    found = find_names(names, network.markers)
    if (found < 0).any():
        raise InputError(f'This network has no "{names[found.argmin()]}". Check the spelling.')
    return found.tolist()
