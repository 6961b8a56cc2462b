"""Whether a network makes two genes independent given others.

Without arrows, they are so when every path between them passes through a given gene. With arrows
(d-separation) the rule turns round where two arrowheads meet: a path passes there only if that
gene, or one downstream of it, is given.
"""

from collections import defaultdict, deque
from collections.abc import Collection

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.stats.pairs import partial_correlations
from edgewise.views.genes.links import find_genes

Arcs = list[list[int]]


class SeparationQuestion(Schema):
    first: str
    second: str
    given: list[str] = Field([], max_length=200)


class Stop(Schema):
    gene: str
    given: bool
    collider: bool = Field(description="Two arrowheads meet here")
    blocks: bool
    onwards: bool | None = Field(description="Whether the arc to the next gene points at it")


class Separation(Schema):
    independent: bool
    directed: bool
    path: list[Stop] = Field(
        description="A shortest open path. For independent genes, a shortest path, now blocked"
    )
    partial_correlation: float | None = Field(description="In the data, given those genes")


def open_path(arcs: Arcs, first: int, second: int, given: set[int], *, directed: bool) -> list[int]:
    """A shortest path that `given` leaves open, or none."""
    steps = defaultdict(list)
    for parent, child in arcs:
        steps[parent].append((child, directed, False))
        steps[child].append((parent, False, directed))
    opened = _upstream(arcs, given)
    # A state is a gene, and whether the path entered it by an arrowhead.
    before: dict[tuple[int, bool], tuple[int, bool] | None] = {(first, False): None}
    waiting = deque(before)
    while waiting:
        state = waiting.popleft()
        gene, by_head = state
        if gene == second:
            path = [gene]
            while (earlier := before[state]) is not None:
                path.append(earlier[0])
                state = earlier
            return path[::-1]
        for other, head_there, head_here in steps[gene]:
            passes = gene in opened if by_head and head_here else gene not in given
            if passes and other != first and (other, head_there) not in before:
                before[other, head_there] = state
                waiting.append((other, head_there))
    return []


def _upstream(arcs: Arcs, genes: Collection[int]) -> set[int]:
    """The genes themselves and their ancestors."""
    parents = defaultdict(list)
    for parent, child in arcs:
        parents[child].append(parent)
    found, newest = set(genes), set(genes)
    while newest:
        newest = {parent for gene in newest for parent in parents[gene]} - found
        found |= newest
    return found


def separation(network: Network, question: SeparationQuestion) -> Separation:
    directed = network.estimate.directed
    if network.estimate.across_conditions:
        raise InputError(f"The {network.model} model does not give one graph to read this from.")
    first, second, *rest = find_genes(network, [question.first, question.second, *question.given])
    given = set(rest)
    if first == second or given & {first, second}:
        raise InputError("Choose two different genes, and leave both out of the given ones.")
    arcs = network.selected_pairs().tolist()
    path = open_path(arcs, first, second, given, directed=directed)
    shown = path or open_path(arcs, first, second, set(), directed=False)
    pointing = {(parent, child) for parent, child in arcs} if directed else set()
    opened, stops = _upstream(arcs, given), []
    for earlier, gene, later in zip([-1, *shown], shown, [*shown[1:], -1], strict=False):
        collider = (earlier, gene) in pointing and (later, gene) in pointing
        stops.append(
            Stop(
                gene=network.markers[gene],
                given=gene in given,
                collider=collider,
                blocks=gene not in opened if collider else gene in given,
                onwards=(gene, later) in pointing if directed and later >= 0 else None,
            )
        )
    return Separation(
        independent=not path,
        directed=directed,
        path=stops,
        partial_correlation=_in_the_data(network, [first, second, *sorted(given)]),
    )


def _in_the_data(network: Network, genes: list[int]) -> float | None:
    prepared = network.prepared
    if prepared.expression:
        correlation: Array = np.corrcoef(prepared.cells.centred[:, genes].T)
    else:
        correlation = prepared.correlation()[np.ix_(genes, genes)]
    if np.linalg.matrix_rank(correlation) < len(genes):
        return None
    return float(partial_correlations(np.linalg.inv(correlation), np.array([[0, 1]]))[0])
