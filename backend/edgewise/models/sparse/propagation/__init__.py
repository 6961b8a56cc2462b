"""The spike-and-slab posterior by expectation propagation (Minka 2001), without sampling.

With many cells the likelihood is nearly normal in the entries of Ω. Each pair's prior is replaced
by a normal factor, its site, chosen so that the joint normal has the mean and variance that the
true prior gives against the other factors, its cavity. A pass costs one matrix inversion, whose
time does not depend on how collinear the markers are, which is what slows a sampler.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.models.sampling.summary import Summary
from edgewise.models.sparse.prior import Prior
from edgewise.models.sparse.propagation.correcting import correct
from edgewise.models.sparse.propagation.joint import Joint
from edgewise.models.sparse.propagation.marginals import summarise_marginals
from edgewise.models.sparse.propagation.tilting import Hyperposterior
from edgewise.stats.mcmc.diagnostics import Convergence, Diagnosis

STAGE = "Weighing networks"
MOST_PASSES = 14
STEP = 0.8
"""How far a site moves towards its best value in one pass."""
STEADY = 0.02
"""The largest change of a mean, in its cavity's standard deviations, at which passes stop."""
LARGEST_ERROR = 0.022
CELLS_A_MARKER = 6
FEWEST_CELLS = 150
"""With fewer than either, the likelihood is too far from normal."""
CELLS_A_TANGLED_MARKER = 12
"""Rival modes lie far from the mean, where the normal likelihood needs more cells to hold."""
MARKERS = range(12, 101)
"""Fewer are sampled in a moment, and more need too much memory."""
ALWAYS_QUICK = 45
"""Markers."""


@dataclass(frozen=True)
class Approximation:
    summary: Summary
    error: Array
    """(pairs,) estimated, of the probability at whichever δ is worst."""
    hyperparameters: Array
    passes: int
    sampled: int
    """How many pairs were too tangled, and were sampled."""

    def diagnosis(self) -> Diagnosis:
        """Without chains; the kept draws are independent."""
        convergence = Convergence.of_chains(self.error, draws=self.passes)
        chains, length, pairs = self.summary.posterior.draws.shape
        return Diagnosis(convergence, self.error, np.ones(pairs), np.full(pairs, chains * length))


def worth_trying(
    markers: int, degrees_of_freedom: float, sampling_work: Callable[[], float]
) -> bool:
    """`sampling_work` is what the exact sampler is expected to need."""
    if markers not in MARKERS or degrees_of_freedom < max(FEWEST_CELLS, CELLS_A_MARKER * markers):
        return False
    entries = markers * (markers + 1) / 2
    return markers <= ALWAYS_QUICK or entries**2 * (30 + entries / 12) < sampling_work()


@np.errstate(all="ignore")
def propagate(
    rate: Array, degrees_of_freedom: float, prior: Prior, chains: int, seed: int, progress: Progress
) -> Approximation | None:
    """None where the passes do not settle, or their own error estimate is too large."""
    joint = Joint(rate, degrees_of_freedom)
    hyperposterior = Hyperposterior(prior, len(joint.pairs))
    for done in range(MOST_PASSES):
        progress(STAGE, 1 - 0.8**done)
        try:
            joint.update()
            cavity = joint.cavity()
            tilted = hyperposterior.tilt(*cavity)
        except np.linalg.LinAlgError:
            return None
        mean, variance = tilted.moments()
        change = (np.abs(mean - joint.mean[: len(mean)]) / np.sqrt(cavity[1])).max()
        if not np.isfinite(change):
            return None
        if done and change < STEADY and hyperposterior.settled:
            random = np.random.default_rng(seed)
            masses, error, sampled = correct(joint, tilted, random)
            few = sampled and degrees_of_freedom < CELLS_A_TANGLED_MARKER * len(rate)
            if few or not error.max() <= LARGEST_ERROR:
                return None
            summary = summarise_marginals(joint, tilted, masses, chains, random)
            return Approximation(summary, error, hyperposterior.mean, done + 1, sampled)
        joint.move_sites(mean, variance, STEP)
    return None
