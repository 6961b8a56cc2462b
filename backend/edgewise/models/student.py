"""Neighbourhood regressions with Student-t errors, one ν a marker.

A t error is a normal one whose precision is Gamma(ν/2, ν/2). Given those weights on the cells, a
marker's regression is the Gaussian one on a weighted scatter matrix. ν - 2 is Gamma(2, rate 0.1).
Each regression has a N(0, σ²) intercept: the bulk of a skewed marker is not at its mean, and the
slopes would otherwise be bent to reach it.

A marker whose cells pile up at one value, as at a detector's floor, keeps nearly normal errors.
Heavy tails would fit the pile exactly and dismiss every cell with a signal as an outlier.
"""

import math
from functools import partial

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.core.messages import Note
from edgewise.core.progress import Progress
from edgewise.models.model import Model
from edgewise.models.sampling.columns import TINY_RIDGE, usable_correlation
from edgewise.models.sampling.options import TargetError
from edgewise.models.sampling.regressions import (
    CITATIONS,
    Regressions,
    regressions_work,
    start_regressions,
    update_regression,
    update_slab,
)
from edgewise.models.sampling.rules import (
    PairedDraws,
    RuleOptions,
    draw_prior_by_rule,
    estimate_by_rules,
    pair_up,
)
from edgewise.results.kinds import LinkPosterior
from edgewise.stats.linear import recoloured
from edgewise.stats.mcmc.diagnostics import Block
from edgewise.stats.mcmc.driver import run_chains
from edgewise.study.prepared import Prepared

HEAVIEST_TAIL = 2.0
NEARLY_NORMAL_TAIL = 100.0
TAIL_SHAPE = 2.0
TAIL_RATE = 0.1
UPDATES = 3
"""Of a regression for each weighting of the cells, which costs far more."""
PILE_SHARE = 0.25
PILE_WIDTH = 0.05
"""As a share of the range of the middle 90% of cells. A normal's densest quarter takes 0.19."""


class StudentOptions(RuleOptions):
    target_error: TargetError = 0.015
    most_cells: int = Field(
        2_000,
        ge=20,
        le=50_000,
        title="Most cells",
        description="Beyond this many, the model uses a random subset; time grows with it",
        json_schema_extra={"advanced": True},
    )


class StudentChain:
    def __init__(
        self,
        values: Array,
        correlation: Array,
        heaviest: Array,
        options: RuleOptions,
        random: np.random.Generator,
    ) -> None:
        """`values` is (markers, cells), and `heaviest` each marker's least ν."""
        markers, cells = values.shape
        self._values, self._options, self._random = values, options, random
        self.state = start_regressions(
            correlation,
            np.full(markers, markers),
            options.prior_scale(markers, cells),
            random,
        )
        self._heaviest = heaviest
        self.tails = heaviest + random.gamma(TAIL_SHAPE, 1 / TAIL_RATE, markers)
        self._intercepts = np.zeros(markers)

    def sweep_work(self) -> float:
        markers, cells = self._values.shape
        weighting = markers * cells * (20 + 0.04 * markers**2)
        return UPDATES * regressions_work(self.state, cells) + weighting

    def advance(self, sweeps: int) -> tuple[Block, PairedDraws]:
        markers = len(self._values)
        coefficients, weights = np.empty((sweeps, markers, markers)), np.zeros((markers, markers))
        _run_student(
            self.state,
            self._values,
            self._heaviest,
            self.tails,
            self._intercepts,
            coefficients,
            weights,
            self._random,
        )
        return pair_up(coefficients, weights / (sweeps * UPDATES), self._options)


@kernel
def _run_student(
    state: Regressions,
    values: Array,
    heaviest: Array,
    tails: Array,
    intercepts: Array,
    coefficients: Array,
    shrinkage: Array,
    random: np.random.Generator,
) -> None:
    markers, cells = values.shape
    scatter, block = np.empty((markers, markers)), np.empty((markers, markers))
    squares, weights, sums = np.empty(cells), np.empty(cells), np.empty(markers)
    for step in range(len(coefficients)):
        for j in range(markers):
            slopes = state.coefficients[j]
            for cell in range(cells):
                squares[cell] = values[j, cell] - intercepts[j]
            for k in range(markers):
                for cell in range(cells):
                    squares[cell] -= slopes[k] * values[k, cell]
            for cell in range(cells):
                squares[cell] = (squares[cell] / state.noises[j]) ** 2
            tails[j] = tail = _update_tail(tails[j], heaviest[j], squares, random)
            total = 1.0
            for cell in range(cells):
                weights[cell] = 2 * random.standard_gamma((tail + 1) / 2) / (tail + squares[cell])
                total += weights[cell]
            _weighted_scatter(values, weights, total, scatter, sums, squares)
            for _ in range(UPDATES):
                update_regression(state, j, scatter, float(cells), shrinkage, block, random)
            intercept = sums[j] + state.noises[j] * math.sqrt(total) * random.standard_normal()
            for k in range(markers):
                coefficients[step, j, k] = slopes[k]
                intercept -= slopes[k] * sums[k]
            intercepts[j] = intercept / total
        update_slab(state, random)


@kernel
def _weighted_scatter(
    values: Array, weights: Array, total: float, scatter: Array, sums: Array, weighted: Array
) -> None:
    """Fill `scatter` and `sums`, with the intercept integrated out. `weighted` is scratch space."""
    markers, cells = values.shape
    for k in range(markers):
        value = 0.0
        for cell in range(cells):
            weighted[cell] = weights[cell] * values[k, cell]
            value += weighted[cell]
        sums[k] = value
        for other in range(k + 1):
            value = 0.0
            for cell in range(cells):
                value += weighted[cell] * values[other, cell]
            scatter[k, other] = scatter[other, k] = value - sums[k] * sums[other] / total
        scatter[k, k] *= 1 + TINY_RIDGE


@kernel
def _update_tail(
    tail: float, heaviest: float, squares: Array, random: np.random.Generator
) -> float:
    """A random-walk step in log(ν - heaviest), with the cells' weights integrated out."""
    cells = len(squares)
    # A heavy tail is known far more precisely than a light one, so the step's size varies too.
    step = random.standard_normal() * math.exp(-2.5 * random.random())
    proposed = heaviest + (tail - heaviest) * math.exp(step)
    log_ratio = TAIL_SHAPE * step - TAIL_RATE * (proposed - tail)
    for sign, value in (1.0, proposed), (-1.0, tail):
        constant = math.lgamma((value + 1) / 2) - math.lgamma(value / 2) - math.log(value) / 2
        logs, product = 0.0, 1.0
        for cell in range(cells):
            product *= 1 + squares[cell] / value
            if product > 1e200:
                logs, product = logs + math.log(product), 1.0
        log_ratio += sign * (cells * constant - (value + 1) / 2 * (logs + math.log(product)))
    return proposed if random.random() < math.exp(log_ratio) else tail


def _corrected_for_counting(prepared: Prepared) -> bool:
    return any("counting" in sample.corrections for sample in prepared.samples)


def _cell_count(prepared: Prepared, options: StudentOptions) -> int:
    """Cells that carry corrected correlations must not claim more than those are worth."""
    count = min(len(prepared.cells.centred), options.most_cells)
    worth = max(3, round(prepared.degrees_of_freedom))
    return min(count, worth) if _corrected_for_counting(prepared) else count


def _choose_cells(prepared: Prepared, options: StudentOptions) -> Array:
    """(markers, cells) standardised."""
    centred = prepared.cells.centred
    if _corrected_for_counting(prepared):
        centred = recoloured(centred, prepared.correlation())
    chosen = np.random.default_rng(options.seed).permutation(len(centred))
    chosen = chosen[: _cell_count(prepared, options)]
    values = np.array(centred[np.sort(chosen)].T, np.float64, order="C")
    return (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)


def _piled_up(values: Array) -> Array:
    """(markers,) from (cells, markers)."""
    ordered = np.sort(values, axis=0)
    span = max(2, round(PILE_SHARE * len(ordered)))
    narrowest = (ordered[span:] - ordered[:-span]).min(axis=0, initial=np.inf)
    low, high = np.quantile(ordered, [0.05, 0.95], axis=0)
    return narrowest <= PILE_WIDTH * (high - low)


def fit(prepared: Prepared, options: StudentOptions, progress: Progress) -> LinkPosterior:
    correlation = usable_correlation(prepared)
    values = _choose_cells(prepared, options)
    markers, cells = values.shape
    piled = _piled_up(prepared.cells.values)
    heaviest = np.where(piled, NEARLY_NORMAL_TAIL, HEAVIEST_TAIL)
    start = partial(StudentChain, values, correlation, heaviest, options)
    used, notes = f"{cells:,} cells", []
    if cells < prepared.count:
        used = f"a random {cells:,} of the {prepared.count:,} cells"
        text = f"This model weighs each cell, so it used {used}. The other models use them all."
        notes.append(Note(text=text))
    method = (
        f"In {used}, each standardised marker was regressed on all the others, with "
        f"Student-t errors (degrees of freedom {HEAVIEST_TAIL:g} + Gamma({TAIL_SHAPE:g}, "
        f"{TAIL_RATE:g}), one a marker), an intercept and {options.describe_prior(markers)}."
    )
    if piled.any():
        names = ", ".join(np.array(prepared.markers)[piled])
        text = (
            f"Many cells have nearly the same value of {names}. So that the rest are not taken for "
            f"outliers, errors there were kept nearly normal (over {NEARLY_NORMAL_TAIL:g} degrees "
            "of freedom)."
        )
        method += f" {text}"
        notes.append(Note(text=text))
    estimate = partial(estimate_by_rules, markers, options=options, method=method, notes=notes)
    return estimate(run_chains(start, options, progress, estimate))


def prior_strengths(prepared: Prepared, options: StudentOptions) -> Array:
    return draw_prior_by_rule(len(prepared.markers), _cell_count(prepared, options), options)


MODEL = Model(
    name="student",
    title="Student-t regressions",
    sentence="Choose it when a few extreme cells may be making or hiding links: it gives them "
    "less weight, at the cost of a slower fit on a subset of the cells.",
    options=StudentOptions,
    fit=fit,
    result=LinkPosterior,
    prior_strengths=prior_strengths,
    max_markers=60,
    citations=CITATIONS,
)
