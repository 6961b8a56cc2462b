"""Penalised networks of growing size."""

from collections.abc import Iterator
from math import log

from edgewise.core.progress import Progress
from edgewise.models.model import SizedNetwork
from edgewise.models.penalised.estimates import Problem
from edgewise.models.penalised.search import GENTLEST_SLOPE, find_penalty

SIZE_SLACK = 0.03


def lasso_sequence(
    problem: Problem, sizes: list[int], progress: Progress
) -> Iterator[SizedNetwork]:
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
