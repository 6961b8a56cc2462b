"""Each method's networks of growing size, with a Gaussian density for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.models import glasso, hub_glasso, nodewise, scale_free_glasso
from edgewise.models.hill_climb.climber import Climber
from edgewise.models.hill_climb.dag import fit_dag
from edgewise.models.hill_climb.learning import HillClimbOptions, climb_to_moral_edges, rules_for
from edgewise.models.penalised.estimates import Problem
from edgewise.models.penalised.search import GENTLEST_SLOPE, find_penalty
from edgewise.stats.precision import Precision
from edgewise.study.prepared import Prepared

SIZE_SLACK = 0.03


@dataclass(frozen=True)
class Stage:
    pairs: Array
    strength: Array
    precision: Precision


def stages(
    method: str,
    prepared: Prepared,
    sizes: list[int],
    regulators: Array | None,
    seed: int,
    progress: Progress,
) -> Iterator[Stage]:
    """One network for each size. Only the two rankings can be held to `regulators`."""
    correlation = prepared.correlation()
    if method == "hill-climb":
        return _climbed(prepared, correlation, sizes, progress)
    if method == "correlation":
        pairs = _most_correlated(correlation, regulators, sizes[-1])
        strength = correlation[pairs[:, 0], pairs[:, 1]]
        return _ranked(pairs, strength, correlation, prepared.freedom, sizes)
    if method == "nodewise":
        names = [] if regulators is None else [prepared.markers[gene] for gene in regulators]
        options = nodewise.NodewiseOptions(regulators=names, seed=seed)
        estimate = nodewise.fit(prepared, options, progress)
        order = np.argsort(-estimate.score, kind="stable")[: sizes[-1]]
        pairs, strength = estimate.pairs[order], estimate.strength[order]
        return _ranked(pairs, strength, correlation, prepared.freedom, sizes)
    problem = {
        "glasso": glasso.problem(correlation),
        "hub-glasso": hub_glasso.problem(correlation, hub_glasso.HubOptions()),
        "scale-free-glasso": scale_free_glasso.problem(
            correlation, scale_free_glasso.ScaleFreeOptions()
        ),
    }[method]
    return _penalised(problem, sizes, progress)


def _of_precision(precision: Precision) -> Stage:
    return Stage(precision.pairs, precision.partial_correlations, precision)


def _climbed(
    prepared: Prepared, correlation: Array, sizes: list[int], progress: Progress
) -> Iterator[Stage]:
    rules = rules_for(prepared, HillClimbOptions(gamma=0))
    climber = Climber(correlation, prepared.freedom + 1, rules)
    for size in sizes:
        climb_to_moral_edges(climber, len(correlation), size, progress)
        yield _of_precision(fit_dag(correlation, climber.arcs).precision())


def _penalised(problem: Problem, sizes: list[int], progress: Progress) -> Iterator[Stage]:
    """Each search starts on the line through the earlier ones, in log edges and log penalty."""
    solution, slope = None, GENTLEST_SLOPE
    found: list[tuple[float, int]] = []
    for size in sizes:
        if len(found) > 1:
            (earlier, fewer), (last, more) = found[-3:][0], found[-1]
            if last < earlier:
                slope = min(GENTLEST_SLOPE, log(more / fewer) / log(last / earlier))
            guess = last * (size / more) ** (1 / slope)
        else:
            guess = 0.999 * found[0][0] if found else problem.guess(size)
        penalty, solution = find_penalty(
            problem.solve, size, guess, progress, solution, SIZE_SLACK, slope
        )
        found.append((penalty, max(1, solution.edges)))
        yield _of_precision(solution.precision)


def _most_correlated(correlation: Array, regulators: Array | None, count: int) -> Array:
    genes = len(correlation)
    eligible = np.triu(np.ones((genes, genes), bool), 1)
    if regulators is not None:
        listed = np.isin(np.arange(genes), regulators)
        eligible &= listed | listed[:, None]
    places = np.flatnonzero(eligible)
    sizes = -np.abs(correlation.ravel()[places])
    best = np.argpartition(sizes, min(count, len(sizes) - 1))[:count]
    return np.column_stack(np.divmod(places[best[np.argsort(sizes[best])]], genes))


def _ranked(
    pairs: Array, strength: Array, correlation: Array, freedom: float, sizes: list[int]
) -> Iterator[Stage]:
    """A ranking is no density, so each gene is regressed on its neighbours that have more links.

    That spends one coefficient an edge, on at most a third as many parents as there are samples.
    """
    for size in sizes:
        top = pairs[:size]
        degree = np.bincount(top.ravel(), minlength=len(correlation))
        rank = np.argsort(np.argsort(-degree, kind="stable"))
        arcs = np.take_along_axis(top, np.argsort(rank[top], axis=1), axis=1)
        arcs = arcs[np.argsort(arcs[:, 1], kind="stable")]
        among_parents = np.arange(len(arcs)) - np.searchsorted(arcs[:, 1], arcs[:, 1])
        dag = fit_dag(correlation, arcs[among_parents < freedom / 3])
        yield Stage(top, strength[:size], dag.precision())
