"""A network's genes, regulators and reference links, as indices."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.results.network import Network
from edgewise.results.reference import find_names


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
