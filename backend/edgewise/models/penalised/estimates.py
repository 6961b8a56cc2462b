"""From a penalised solver to an estimate: at a penalty, at a number of edges, or by EBIC."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import log, sqrt, tanh
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import ndtri

from edgewise.core.arrays import Array
from edgewise.core.errors import LimitError
from edgewise.core.messages import Note
from edgewise.core.progress import Progress
from edgewise.models.model import Options
from edgewise.models.penalised.search import SMALLEST_PENALTY, Solve, find_penalty, kth_correlation
from edgewise.models.penalised.solver import Solution
from edgewise.results.kinds import PenaltyPath
from edgewise.stats.mcmc.diagnostics import Convergence
from edgewise.stats.pairs import EVERY_PAIR_UP_TO, all_pairs
from edgewise.stats.precision import MOST_EDGES

PATH = np.geomspace(0.8, 0.002, 60)
# With few samples chance alone passes 0.8, so EBIC must be offered the empty graph too.
ABOVE_PATH = np.array([1.35, 1.15, 1.0, 0.93, 0.86])
WIDE_PATH = np.geomspace(0.98, 0.05, 60)
USUAL_EDGES_PER_GENE, MOST_EDGES_PER_GENE = 2, 4
USUAL_SLACK = 0.3
USUAL_REASON = (
    f"the step nearest to {USUAL_EDGES_PER_GENE} edges a variable among penalties above the "
    "largest correlation that chance would give"
)
STRIDES = 0.4 * 0.6 ** np.arange(12)
ALWAYS_WALKED_EDGES = 2_500
STEPS_PAST_THE_CHOICE = 5
# Small enough never to outweigh one step of the path.
TIE_BREAK = 1e-7


class PenaltyOptions(Options):
    edges: int | None = Field(
        None,
        ge=1,
        le=MOST_EDGES,
        title="Number of edges",
        description="Edgewise finds the penalty that gives about this many",
    )
    penalty: float | None = Field(
        None,
        ge=SMALLEST_PENALTY,
        le=10,
        title="Penalty (λ)",
        description="A larger penalty keeps fewer edges",
        json_schema_extra={"advanced": True},
    )
    gamma: float = Field(
        0.5,
        ge=0,
        le=2,
        title="Caution (EBIC γ)",
        description="Larger values keep fewer edges when Edgewise chooses, up to 200 variables",
        json_schema_extra={"advanced": True},
    )

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.edges is not None and self.penalty is not None:
            raise ValueError("give either a penalty or a number of edges, not both")
        return self


@dataclass(frozen=True)
class Problem:
    correlation: Array
    solve: Solve
    describe: Callable[[float], str]
    """The method at a penalty, as a sentence without its full stop."""
    scale: float = 1.0
    """The penalty that acts as the plain lasso's 1 does."""

    def guess(self, edges: int) -> float:
        return self.scale * kth_correlation(self.correlation, edges)


class Step(NamedTuple):
    penalty: float
    solution: Solution


def penalised_estimate(
    problem: Problem, degrees_of_freedom: float, options: PenaltyOptions, progress: Progress
) -> PenaltyPath:
    wide = len(problem.correlation) > EVERY_PAIR_UP_TO
    penalty, solution, reason = options.penalty, None, "set beforehand"
    if options.edges is not None:
        guess = problem.guess(options.edges)
        penalty, solution = find_penalty(problem.solve, options.edges, guess, progress)
        reason = f"chosen to give about {options.edges:,} edges"
    if not wide:
        steps, chosen = _small_path(problem, degrees_of_freedom, penalty, options.gamma, progress)
        if penalty is None:
            reason = f"chosen by EBIC with γ = {options.gamma:g} (Foygel and Drton 2010)"
            usual = _usual_step(problem, steps, degrees_of_freedom, chosen)
            # With few samples, shrinkage can cost more than even the plainest edges gain.
            if steps[usual].solution.edges and not steps[chosen].solution.edges:
                chosen, reason = usual, f"{USUAL_REASON}, since EBIC kept no edge"
    elif penalty is None:
        steps = _wide_path(problem, degrees_of_freedom, progress)
        chosen, reason = _usual_step(problem, steps, degrees_of_freedom), USUAL_REASON
    else:
        last = Step(penalty, solution) if solution else _descend_to(problem, penalty, progress)
        steps, chosen = [last], 0
    method = f"{problem.describe(steps[chosen].penalty)}, {reason}."
    return _estimate(steps, chosen, method, options.edges)


def _walk(problem: Problem, penalties: Array, progress: Progress) -> Iterator[Step]:
    solution = None
    for number, penalty in enumerate(penalties.tolist()):
        pulse = partial(progress, "Following the penalty path", number / len(penalties))
        pulse()
        solution = problem.solve(penalty, solution, pulse)
        yield Step(penalty, solution)


def _descend_to(problem: Problem, penalty: float, progress: Progress) -> Step:
    """A small penalty is approached in strides, so that too dense a network is refused early."""
    strides = problem.scale * STRIDES
    for step in _walk(problem, np.append(strides[strides > 1.4 * penalty], penalty), progress):
        if step.solution.edges > MOST_EDGES:
            raise LimitError(
                f"A penalty of {penalty:g} gives more than the {MOST_EDGES:,} edges that Edgewise "
                "keeps. Raise the penalty, or ask for a number of edges."
            )
    return step


def _small_path(
    problem: Problem,
    degrees_of_freedom: float,
    penalty: float | None,
    gamma: float,
    progress: Progress,
) -> tuple[list[Step], int]:
    """Choose `penalty`, or else the step with the lowest EBIC."""
    variables = len(problem.correlation)
    few = degrees_of_freedom <= 2 * variables
    ladder = np.append(ABOVE_PATH, PATH) if few else PATH
    penalties = np.union1d(problem.scale * ladder, [penalty] if penalty else [])[::-1]
    edge_cost = log(degrees_of_freedom) + 4 * gamma * log(variables)
    # The dense end of the path is slow, the more so with few samples, and nobody reads it.
    walked = 3 * variables if few else ALWAYS_WALKED_EDGES
    steps, ebic, chosen, falling = [], [], 0, False
    for number, step in enumerate(_walk(problem, penalties, progress)):
        steps.append(step)
        if penalty is None:
            # A lighter penalty on the diagonal fits better by itself, which would buy edges among
            # independent variables. So the graph without edges is judged unshrunk.
            judged = step.solution.precision
            judged = judged if step.solution.edges else replace(judged, diagonal=np.ones(variables))
            fitness = degrees_of_freedom * judged.log_likelihood(problem.correlation)
            ebic.append(-2 * fitness + step.solution.edges * edge_cost)
            chosen, falling = int(np.argmin(ebic)), number > 0 and ebic[-1] < ebic[-2]
        elif step.penalty >= penalty:
            chosen = number
        past_the_choice = number >= chosen + STEPS_PAST_THE_CHOICE and not falling
        if past_the_choice and step.solution.edges > walked:
            break
    return steps, chosen


def _by_chance(variables: int, degrees_of_freedom: float) -> float:
    """A correlation that independent variables seldom reach in any pair."""
    return tanh(-ndtri(0.05 / variables**2) / sqrt(max(1, degrees_of_freedom - 2)))


def _usual_step(
    problem: Problem, steps: list[Step], degrees_of_freedom: float, otherwise: int = 0
) -> int:
    variables = len(problem.correlation)
    least = problem.scale * _by_chance(variables, degrees_of_freedom)
    usual = USUAL_EDGES_PER_GENE * variables
    misses = [abs(step.solution.edges - usual) for step in steps if step.penalty >= least]
    # Of steps with as many edges, the last shrinks them least.
    return len(misses) - 1 - int(np.argmin(misses[::-1])) if misses else otherwise


def _wide_path(problem: Problem, degrees_of_freedom: float, progress: Progress) -> list[Step]:
    """EBIC is no guide here: so large a penalty shrinks away most of what an edge would add."""
    genes = len(problem.correlation)
    by_chance = _by_chance(genes, degrees_of_freedom)
    penalties = np.append(WIDE_PATH[by_chance < WIDE_PATH], by_chance)
    steps = []
    for step in _walk(problem, problem.scale * penalties, progress):
        steps.append(step)
        if step.solution.edges > MOST_EDGES_PER_GENE * genes:
            break
    usual = USUAL_EDGES_PER_GENE * genes
    passed = next((step for step in steps if step.solution.edges > usual), None)
    if passed and all(abs(step.solution.edges - usual) > USUAL_SLACK * usual for step in steps):
        found = find_penalty(
            problem.solve, usual, 1.02 * passed.penalty, progress, steps[-1].solution, USUAL_SLACK
        )
        steps = sorted([*steps, Step(*found)], key=lambda step: -step.penalty)
    return steps


def _estimate(steps: list[Step], chosen: int, method: str, asked: int | None) -> PenaltyPath:
    choice = steps[chosen].solution
    variables = len(choice.precision.diagonal)
    if variables <= EVERY_PAIR_UP_TO:
        pairs = all_pairs(variables)
    else:
        pairs = np.unique(np.concatenate([step.solution.precision.pairs for step in steps]), axis=0)
    strengths = np.array([step.solution.precision.strengths_at(pairs) for step in steps])
    penalties = np.array([step.penalty for step in steps])
    score, ranking = np.abs(strengths[0]), "the size of their partial correlation"
    if len(steps) > 1:
        entry = (strengths != 0).argmax(axis=0)
        on_entry = np.abs(strengths[entry, np.arange(len(pairs))])
        score = (on_entry > 0) * penalties[entry] + TIE_BREAK * on_entry
        ranking = (
            f"the largest penalty at which they were present, among {len(steps)} from "
            f"{penalties[0]:.3g} to {penalties[-1]:.3g}"
        )
    converged = all(step.solution.converged for step in steps)
    return PenaltyPath(
        pairs=pairs,
        strength=strengths[chosen],
        score=score,
        penalties=penalties,
        chosen=chosen,
        strengths=strengths.astype(np.float32),
        method=f"{method} Pairs were ranked by {ranking}.",
        convergence=Convergence(
            settled=converged, draws=sum(step.solution.sweeps for step in steps)
        ),
        notes=_notes(converged, choice.edges, asked),
    )


def _notes(converged: bool, found: int, asked: int | None) -> tuple[Note, ...]:
    texts = []
    if not converged:
        texts.append("The solver stopped before it had converged. Try a larger penalty.")
    if asked is not None and abs(found - asked) > 0.02 * asked:
        texts.append(f"No penalty gave {asked:,} edges; the nearest gave {found:,}.")
    return tuple(Note(level="warning", text=text) for text in texts)
