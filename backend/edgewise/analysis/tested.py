"""Which pairs a fit considered. The absence of any other edge says nothing."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.regulators import find_names
from edgewise.results.network import Network


def were_tested(network: Network, pairs: Array) -> Array:
    """(pairs,) whether the regulators and the forbidden arcs left either direction open."""
    markers, code = network.markers, np.array([len(network.markers), 1])
    ends = [name for arc in network.options.get("forbidden", []) for name in arc]
    barred = find_names(ends, markers).reshape(-1, 2) @ code
    regulators = network.estimate.regulators
    parents = np.arange(len(markers)) if regulators is None else regulators
    there, back = (
        np.isin(arcs[:, 0], parents) & ~np.isin(arcs @ code, barred)
        for arcs in (pairs, pairs[:, ::-1])
    )
    return there | back


def separation_was_tested(network: Network, first: int, second: int, given: list[int]) -> bool:
    """An edge that was never considered could join the two, or open a path at a given marker."""
    pairs = [(first, second), *((end, other) for end in (first, second) for other in given)]
    regulators = network.estimate.regulators
    among_regulators = regulators is None or np.isin(given, regulators).all()
    return bool(among_regulators and were_tested(network, np.array(pairs)).all())
