"""A Gaussian Bayesian network, by hill climbing with additions, deletions and reversals."""

from dataclasses import replace

import numpy as np

from edgewise.core.errors import LimitError
from edgewise.core.messages import Note
from edgewise.core.progress import Progress
from edgewise.models.hill_climb.climber import Climber, Rules
from edgewise.models.hill_climb.dag import compelled_arcs, fit_dag
from edgewise.models.hill_climb.learning import (
    HillClimbOptions,
    count_support,
    learn,
    moral_sequence,
    rules_for,
)
from edgewise.models.model import Model
from edgewise.models.regulators import regulator_mask
from edgewise.results.kinds import DirectedGraph, MoralGraph, SearchedGraph
from edgewise.stats.mcmc.diagnostics import Convergence
from edgewise.stats.pairs import EVERY_PAIR_UP_TO, all_pairs
from edgewise.stats.precision import MOST_EDGES, Precision
from edgewise.study.prepared import Prepared


def fit(
    prepared: Prepared, options: HillClimbOptions, progress: Progress
) -> DirectedGraph | MoralGraph:
    rules, correlation = rules_for(prepared, options), prepared.correlation()
    count, generator = prepared.degrees_of_freedom + 1, np.random.default_rng(options.seed)
    climber = learn(correlation, count, rules, options, generator, progress)
    dag = fit_dag(correlation, climber.arcs)
    regulators, notes = regulator_mask(options.regulators, prepared.markers)
    directed = DirectedGraph(
        pairs=dag.arcs,
        strength=dag.partial_correlations,
        # How much worse the score would be without the arc.
        score=-count * np.log1p(-(dag.partial_correlations**2)) - climber.arc_cost,
        compelled=compelled_arcs(dag.arcs),
        coefficient=dag.coefficients,
        residual_variance=dag.variances[dag.arcs[:, 1]],
        method=_method(climber, rules, options),
        convergence=Convergence(settled=True, draws=climber.moves),
        regulators=np.flatnonzero(regulators) if options.regulators else None,
        notes=notes + _notes(climber, rules, options),
    )
    graph = _moralised(directed, dag.precision()) if options.moralise else directed
    if not options.bootstrap:
        return graph
    counts = count_support(prepared, options, graph.pairs, range(options.bootstrap), progress)
    joined, compelled = counts / options.bootstrap
    if options.moralise:
        return replace(graph, confidence=joined)
    return replace(directed, confidence=joined, direction_confidence=compelled)


def _moralised(directed: DirectedGraph, precision: Precision) -> MoralGraph:
    nodes = len(precision.diagonal)
    if len(precision.pairs) > 1.01 * MOST_EDGES:
        raise LimitError(
            f"The moral graph has {len(precision.pairs):,} edges, and Edgewise keeps at most "
            f"{MOST_EDGES:,}. Ask for a number of edges."
        )
    pairs = all_pairs(nodes) if nodes <= EVERY_PAIR_UP_TO else precision.pairs
    strength = precision.strengths_at(pairs)
    return MoralGraph(
        pairs=pairs,
        strength=strength,
        score=np.abs(strength),
        precision_diagonal=precision.diagonal,
        method=directed.method,
        convergence=directed.convergence,
        regulators=directed.regulators,
        notes=directed.notes,
    )


def _method(climber: Climber, rules: Rules, options: HillClimbOptions) -> str:
    score = f"extended BIC (γ = {rules.gamma:g})" if rules.gamma else "BIC"
    end = "to a local optimum" if climber.at_top else "and stopped early"
    sentences = [
        f"A Gaussian Bayesian network was learnt by hill climbing under the {score}, with "
        f"additions, deletions and reversals of arcs, for {climber.moves:,} moves {end}, giving "
        f"{len(climber.arcs):,} arcs."
    ]
    if options.required or options.forbidden:
        sentences.append(
            f"{len(options.required)} arcs were required and {len(options.forbidden)} forbidden."
        )
    if options.regulators:
        sentences.append("Only the listed regulators could be parents.")
    sentences.append(
        "The graph was moralised, and strengths are from its precision matrix."
        if options.moralise
        else "An arc was marked as compelled if its whole equivalence class shares its direction "
        "(Chickering 1995)."
    )
    if options.bootstrap:
        sentences.append(
            f"An edge's confidence is the share of {options.bootstrap} bootstrap resamples whose "
            "network had it (Friedman et al. 1999)."
        )
        if not options.moralise:
            sentences.append("An arrow was drawn only if most resamples compelled it too.")
    return " ".join(sentences)


def _notes(climber: Climber, rules: Rules, options: HillClimbOptions) -> tuple[Note, ...]:
    texts = []
    if options.regulators and not options.moralise:
        texts.append(
            "Arrows could start only at the listed regulators, so an arrow to any other gene has "
            "its direction from that list and not from the data."
        )
    elif not options.moralise:
        texts.append(
            "Only arrows marked as compelled are evidence of direction, and only if no cause of "
            "both ends went unmeasured. The others fit equally well either way round."
        )
    if options.edges is not None and climber.at_top:
        texts.append(f"No further arrow improved the score before {options.edges:,} edges.")
    full = (np.bincount(climber.arcs[:, 1]) == rules.most_parents).sum()
    if full and rules.most_parents < len(rules.allowed) - 1:
        texts.append(
            f"{full} of the variables reached {rules.most_parents} parents, the most allowed here."
        )
    return tuple(Note(text=text) for text in texts)


MODEL = Model(
    name="hill-climb",
    title="Hill-climbing Bayesian network",
    sentence="Builds one network of arrows, step by step. Resampling shows which edges are stable.",
    options=HillClimbOptions,
    fit=fit,
    result=SearchedGraph,
    bootstrap=count_support,
    sequence=moral_sequence,
    max_markers=6_000,
    version=2,
    suits=("cells", "expression"),
    citations=(
        "Chickering DM (1995). A transformational characterization of equivalent Bayesian network "
        "structures. Uncertainty in Artificial Intelligence 11:87-98.",
        "Friedman N, Goldszmidt M, Wyner A (1999). Data analysis with Bayesian networks: a "
        "bootstrap approach. Uncertainty in Artificial Intelligence 15:196-205.",
    ),
)
