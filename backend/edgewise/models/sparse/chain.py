"""One chain of the spike-and-slab sampler: its start and its records."""

import math
from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.compiling import kernel
from edgewise.models.sampling.columns import first_precision, symmetric_inverse
from edgewise.models.sampling.groups import Groups, redraw_groups
from edgewise.models.sparse.prior import SHARE, Prior, draw_hyperparameters, first_hyperparameters
from edgewise.models.sparse.sweep import MIRRORS, PRESENT, VISITS, Problem, sweep
from edgewise.stats.mcmc.diagnostics import BATCHES, LARGEST_R_HAT, Block, Diagnosis
from edgewise.stats.posterior import kept_draws

SLOW = 4
"""Sweeps an effective draw."""
NEARLY_WORST = 0.6


@dataclass(frozen=True)
class SparseDraws:
    codes: Array
    """The marginal draws of ρ that are not zero, pair after pair."""
    counts: Array
    """(pairs,) how many of them each pair has."""
    joint: Array
    """(draws, pairs) a few whole networks."""
    hyperparameters: Array
    """(sweeps, hyperparameters)"""

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.counts.nbytes + self.joint.nbytes


class SparseChain:
    def __init__(
        self, problem: Problem, groups: Groups, prior: Prior, random: np.random.Generator
    ) -> None:
        markers = len(problem.rate)
        self._problem, self._groups, self._prior, self._random = problem, groups, prior, random
        self._pairs = markers * (markers - 1) // 2
        self._blocks, self._columns = 0, np.arange(markers)
        self.precision = first_precision(problem.rate, problem.degrees_of_freedom, random)
        self._latest = first_hyperparameters(prior, random)

    def sweep_work(self) -> float:
        markers = len(self.precision)
        neighbours = np.count_nonzero(self.precision, axis=0).astype(float)
        stretches = markers / self._problem.width
        sweeping = 0.2 * neighbours**2 / stretches**2 + 0.1 * neighbours * stretches
        columns = 400 + markers * (15 + 0.1 * markers + sweeping) + 100 * neighbours
        return columns[self._columns].sum() + 0.1 * markers**2 * self._groups.sizes.sum()

    def focus(self, diagnosis: Diagnosis) -> None:
        """Where a few slow pairs hold the run up, give their columns half of all turns."""
        slow = diagnosis.effective_draws < diagnosis.convergence.draws / SLOW
        slow &= diagnosis.error > NEARLY_WORST * diagnosis.error.max()
        slow |= diagnosis.r_hat > LARGEST_R_HAT
        markers = len(self.precision)
        hard = np.flatnonzero((slow[self._problem.pair] & ~np.eye(markers, dtype=bool)).any(axis=1))
        turns = markers // len(hard) if 0 < 3 * len(hard) <= markers else 0
        self._columns = np.concatenate([np.tile(hard, turns), np.arange(markers)])

    def advance(self, sweeps: int) -> tuple[Block, SparseDraws]:
        tally = np.zeros((5, self._pairs))
        # Enough for the posterior's thinned draws, were the run to end with this block.
        wanted = kept_draws(1, self._pairs) / max(BATCHES, self._blocks * 3 // 4)
        self._blocks += 1
        joint = np.empty((min(sweeps, math.ceil(wanted)), self._pairs), np.float32)
        hyperparameters = np.empty((sweeps, len(self._latest)))
        keys = _advance(
            self.precision,
            symmetric_inverse(self.precision),
            self._latest,
            self._problem,
            self._groups,
            self._prior,
            self._columns,
            tally,
            joint,
            hyperparameters,
            self._random,
        )
        inclusion, present, above, mean, square = tally / (sweeps * VISITS * MIRRORS)
        means = np.array([mean, square - mean**2, above, present, inclusion * MIRRORS], np.float32)
        block = Block(sweeps, *means)
        codes, counts = np.sort(keys).astype(np.uint16), tally[PRESENT].astype(np.int32)
        return block, SparseDraws(codes, counts, joint, hyperparameters)


@kernel
def _advance(
    precision: Array,
    covariance: Array,
    latest: Array,
    problem: Problem,
    groups: Groups,
    prior: Prior,
    columns: Array,
    tally: Array,
    joint: Array,
    hyperparameters: Array,
    random: np.random.Generator,
) -> Array:
    markers, sweeps = len(precision), len(hyperparameters)
    slabs = np.zeros((2, markers, markers))
    most_keys = VISITS * MIRRORS * joint.shape[1]
    keys, written = np.empty(2 * most_keys, np.uint32), 0
    for step in range(sweeps):
        draw_hyperparameters(precision, latest, slabs, prior, random)
        for position in range(len(latest)):
            hyperparameters[step, position] = latest[position]
        odds = latest[SHARE] / (1 - latest[SHARE])
        redraw_groups(precision, covariance, slabs, groups, problem.degrees_of_freedom, random)
        if written + most_keys > len(keys):
            longer = np.empty(2 * len(keys), np.uint32)
            for position in range(written):
                longer[position] = keys[position]
            keys = longer
        written += sweep(
            precision, covariance, slabs, odds, problem, columns, tally, keys[written:], random
        )
        draw = step * len(joint) // sweeps
        if (step + 1) * len(joint) // sweeps > draw:
            for j in range(markers):
                for k in range(j + 1, markers):
                    size = math.sqrt(precision[j, j] * precision[k, k])
                    joint[draw, problem.pair[j, k]] = -precision[j, k] / size
    return keys[:written]
