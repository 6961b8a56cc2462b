"""From the user's options to a learnt graph, on the data or on a bootstrap resample of it."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.core.threads import map_on_threads
from edgewise.models.arcs import ForbiddenArcs, RequiredArcs, arc_rules
from edgewise.models.hill_climb.climber import Climber, Rules
from edgewise.models.hill_climb.dag import compelled_arcs, fit_dag, moral_pairs
from edgewise.models.model import Options, SizedNetwork
from edgewise.models.regulators import Regulators, regulator_mask
from edgewise.stats.linear import correlation_of
from edgewise.stats.pairs import EVERY_PAIR_UP_TO
from edgewise.stats.precision import MOST_EDGES
from edgewise.study.prepared import Prepared

MOST_PARENTS = 100


class HillClimbOptions(Options):
    edges: int | None = Field(
        None,
        ge=1,
        le=MOST_EDGES,
        title="Number of edges",
        description="Stop early, at this many. Otherwise the search goes on while it improves",
    )
    moralise: bool = Field(
        False,
        title="Drop the arrows (moral graph)",
        description="Also joins each gene's parents, and adds the precision matrix to the table",
    )
    bootstrap: int = Field(
        0,
        ge=0,
        le=1_000,
        title="Resamples (bootstrap)",
        description="Repeat the search this many times, to see how often each edge comes back",
    )
    regulators: Regulators = []
    required: RequiredArcs = []
    forbidden: ForbiddenArcs = []
    gamma: float | None = Field(
        None,
        ge=0,
        le=2,
        title="Caution (BIC γ)",
        description="0 is plain BIC. By default 0.5 for a wide table with no number of edges",
        json_schema_extra={"advanced": True},
    )


def rules_for(prepared: Prepared, options: HillClimbOptions) -> Rules:
    nodes = len(prepared.markers)
    parents = regulator_mask(options.regulators, prepared.markers)[0]
    allowed, required = arc_rules(prepared.markers, options.required, options.forbidden, parents)
    # Among thousands of candidates, some parent always passes plain BIC by chance.
    wide = nodes > min(EVERY_PAIR_UP_TO, prepared.degrees_of_freedom) and options.edges is None
    most_parents = min(nodes - 1, MOST_PARENTS, int(prepared.degrees_of_freedom / 3))
    return Rules(
        allowed,
        required,
        gamma=0.5 * wide if options.gamma is None else options.gamma,
        most_parents=max(most_parents, int(np.bincount(required[:, 1]).max(initial=1))),
    )


def climb_to_moral_edges(climber: Climber, nodes: int, edges: int, progress: Progress) -> None:
    while not climber.at_top:
        arcs = climber.arcs
        missing = edges - len(moral_pairs(arcs, nodes))
        if missing <= 0:
            return
        # An arc joins its parent to the child and to each of the child's other parents.
        most_each = np.bincount(arcs[:, 1]).max(initial=4) + 1
        climber.climb(len(arcs) + max(1, int(missing // most_each)), progress)


def moral_sequence(
    prepared: Prepared, options: HillClimbOptions, sizes: list[int], progress: Progress
) -> Iterator[SizedNetwork]:
    correlation = prepared.correlation()
    rules = rules_for(prepared, options.model_copy(update={"edges": sizes[-1]}))
    climber = Climber(correlation, prepared.degrees_of_freedom + 1, rules)
    for size in sizes:
        climb_to_moral_edges(climber, len(correlation), size, progress)
        yield SizedNetwork.of(fit_dag(correlation, climber.arcs).precision())


def learn(
    correlation: Array,
    count: float,
    rules: Rules,
    options: HillClimbOptions,
    generator: np.random.Generator,
    progress: Progress,
) -> Climber:
    climber = Climber(correlation, count, rules)
    if options.edges is None:
        climber.finish(generator, progress)
    elif options.moralise:
        climb_to_moral_edges(climber, len(correlation), options.edges, progress)
    else:
        climber.climb(options.edges, progress)
    return climber


def count_support(
    prepared: Prepared,
    options: HillClimbOptions,
    pairs: Array,
    resamples: range,
    progress: Progress,
) -> Array:
    """(2, pairs) how many resamples' graphs join each, and how many compel that direction."""
    done: list[Array] = []

    def report(stage: str = "", fraction: float | None = None) -> None:
        progress("Repeating the search on resamples", len(done) / len(resamples))

    def resample(number: int) -> None:
        report()
        done.append(_resampled_support(prepared, options, pairs, number, report))

    map_on_threads(resample, resamples)
    return np.sum(done, axis=0)


def _resampled_support(
    prepared: Prepared, options: HillClimbOptions, pairs: Array, resample: int, progress: Progress
) -> Array:
    generator = np.random.default_rng([options.seed, resample + 1])
    cells, nodes = prepared.cells.centred, len(prepared.markers)
    # Ties between directions go by position, so positions are shuffled too.
    order = generator.permutation(nodes)
    drawn = cells[generator.integers(len(cells), size=len(cells))][:, order].astype(np.float64)
    drawn -= drawn.mean(axis=0)
    # A gene may be constant in a resample; it is then left without links.
    correlation = correlation_of(drawn.T @ drawn + np.diag(1e-12 * (cells**2).sum(axis=0)[order]))
    rules = rules_for(prepared, options).reordered(order)
    count = min(len(cells), prepared.degrees_of_freedom + 1)
    arcs = learn(correlation, count, rules, options, generator, progress).arcs
    joined = order[moral_pairs(arcs, nodes) if options.moralise else arcs]
    code = np.array([nodes, 1], dtype=np.int64)
    return np.array(
        [
            np.isin(np.sort(pairs) @ code, np.sort(joined) @ code),
            np.isin(pairs @ code, order[arcs[compelled_arcs(arcs)]] @ code),
        ]
    )
