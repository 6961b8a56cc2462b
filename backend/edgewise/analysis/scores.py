"""How well a ranking of pairs recovers a reference network."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.regulators import find_names
from edgewise.reading.reference import Reference
from edgewise.results.network import Network
from edgewise.stats.metrics import average_precision


@dataclass(frozen=True)
class Match:
    arcs: Array
    """(arcs, 2) marker indices, from and to, without repeats or self-loops."""
    unmatched: list[str]
    markers: int

    @property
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


@dataclass(frozen=True)
class Score:
    pairs: int
    average_precision: float
    chance: float


def score_against_reference(
    network: Network, delta: float | None = None, rule: str | None = None
) -> Score | None:
    """Without regard to direction. None where no reference pair could have been found.

    Pairs that the model does not list tie for last. Given regulators, only their pairs count.
    """
    if network.reference is None:
        return None
    markers = len(network.markers)
    match = match_reference(network.reference, network.markers)
    regulators = network.estimate.arrays.get("regulators", np.arange(markers))
    known = int(np.isin(match.pairs, regulators).any(axis=1).sum())
    if not known:
        return None
    table = network.pair_table(delta, rule)
    ranking = table.get("link_probability", table["score"])
    best = ranking.groupby(list(np.sort(network.estimate.pairs, axis=1).T)).max()
    true = match.holds(best.index.to_frame().to_numpy())
    chance = known / (comb(markers, 2) - comb(markers - len(regulators), 2))
    unlisted = 1 - true.sum() / known
    return Score(known, average_precision(best.to_numpy(), true, known) + unlisted * chance, chance)
