"""A `Model` from a penalised problem, with its networks of growing size."""

from collections.abc import Callable, Iterator
from math import log
from typing import Any, TypeVar

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.models.model import Model, SizedNetwork
from edgewise.models.penalised.estimates import PenaltyOptions, Problem, penalised_estimate
from edgewise.models.penalised.search import GENTLEST_SLOPE, find_penalty
from edgewise.results.kinds import PenaltyPath

SIZE_SLACK = 0.03
OptionsT = TypeVar("OptionsT", bound=PenaltyOptions)


def lasso_model(pose: Callable[[Array, OptionsT], Problem], **declared: Any) -> Model[OptionsT]:
    """`pose` takes a correlation matrix and the options. `declared` is the rest of the `Model`."""
    return Model(
        fit=lambda prepared, options, progress: penalised_estimate(
            pose(prepared.correlation(), options), prepared.degrees_of_freedom, options, progress
        ),
        result=PenaltyPath,
        sequence=lambda prepared, options, sizes, progress: _sequence(
            pose(prepared.correlation(), options), sizes, progress
        ),
        max_markers=6_000,
        version=2,
        **declared,
    )


def _sequence(problem: Problem, sizes: list[int], progress: Progress) -> Iterator[SizedNetwork]:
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
        yield SizedNetwork.of(solution.precision)
