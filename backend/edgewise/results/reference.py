"""A reference network, in terms of a fit's markers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgewise.core.arrays import Array
from edgewise.reading.reference import Reference


def find_names(names: Sequence[str], markers: Sequence[str]) -> Array:
    """(names,) marker indices, or -1. Case is ignored unless a name matches exactly."""
    exact = {name: position for position, name in enumerate(markers)}
    folded = {name.casefold(): position for name, position in exact.items()}
    return np.array([exact.get(name, folded.get(name.casefold(), -1)) for name in names], np.int64)


@dataclass(frozen=True)
class Match:
    arcs: Array
    """(arcs, 2) marker indices, from and to, without repeats or self-loops."""
    unmatched: list[str]
    markers: int

    @cached_property
    def pairs(self) -> Array:
        """(pairs, 2) the arcs without their direction, the smaller index first."""
        return np.unique(np.sort(self.arcs, axis=1), axis=0)

    def holds(self, pairs: Array, *, directed: bool = False) -> Array:
        """(pairs,) whether the reference has each."""
        known, asked = (self.arcs, pairs) if directed else (self.pairs, np.sort(pairs, axis=1))
        code = np.array([self.markers, 1], dtype=np.int64)
        return np.isin(asked @ code, known @ code)


def match_reference(reference: Reference, markers: Sequence[str]) -> Match:
    names = list({name for pair in reference.pairs for name in pair})
    meant = [reference.aliases.get(name, name) for name in names]
    found = dict(zip(names, find_names(meant, markers), strict=True))
    arcs = np.array([(found[a], found[b]) for a, b in reference.pairs], np.int32).reshape(-1, 2)
    arcs = arcs[(arcs.min(axis=1) >= 0) & (arcs[:, 0] != arcs[:, 1])]
    unmatched = sorted(name for name, position in found.items() if position < 0)
    return Match(np.unique(arcs, axis=0), unmatched, len(markers))
