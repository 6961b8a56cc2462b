"""Whether a network makes two genes independent given others."""

from pydantic import Field

from edgewise.analysis.genes import find_genes
from edgewise.analysis.given import sample_partial_correlation
from edgewise.analysis.tested import separation_was_tested
from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.stats.separation import ancestors, open_path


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
    independent: bool | None = Field(
        description="Null where no path is open, but the fit never tested links that would open one"
    )
    directed: bool
    path: list[Stop] = Field(
        description="A shortest open path. For independent genes, a shortest path, now blocked"
    )
    partial_correlation: float | None = Field(description="In the data, given those genes")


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
    tested = separation_was_tested(network, first, second, rest)
    shown = path or open_path(arcs, first, second, set(), directed=False)
    pointing = {(parent, child) for parent, child in arcs} if directed else set()
    opened, stops = ancestors(arcs, given), []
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
        independent=not path if path or tested else None,
        directed=directed,
        path=stops,
        partial_correlation=sample_partial_correlation(network, [first, second, *sorted(given)]),
    )
