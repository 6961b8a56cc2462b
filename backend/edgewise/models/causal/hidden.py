"""Signs that something unmeasured, such as cell type or size, drives several markers.

The model can express such a cause only as arrows. It is then sure of them, and resampling and
ranks agree, because the error is systematic. But the cause leaves one of two traces. A strong
one links all of its markers to each other. A weak one gets a few links, and leaves its markers
correlated in ways that the graph does not explain.
"""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.causal.averaging import Beliefs
from edgewise.models.causal.environments import Environments, Moments
from edgewise.models.causal.scores import PRIOR_SCATTER
from edgewise.models.causal.stability import SURE
from edgewise.stats.pairs import fisher_z, partial_correlations, precision_of

NEGLIGIBLE = 0.01
"""A leftover partial correlation that no number of cells should make significant."""
CLEAR, DECISIVE = 3.0, 5.0
"""In standard errors."""
POSSIBLE_LINK = 0.2
FIRST_PAIR = np.array([[0, 1]])


@dataclass(frozen=True)
class HiddenCauses:
    """(markers, markers) by parent and child: the arrows that a hidden cause could have made."""

    leftover: Array
    cluster: Array

    @property
    def suspect(self) -> Array:
        return self.leftover | self.cluster

    @property
    def signs(self) -> Array:
        return np.select([self.leftover, self.cluster], ["leftover", "cluster"], "")


def find_hidden_causes(environments: Environments, beliefs: Beliefs) -> HiddenCauses:
    moments = environments.moments()
    scatter = moments.scatter + PRIOR_SCATTER * np.eye(len(beliefs.arcs))
    linked = beliefs.linked
    errors = _leftovers(scatter, environments.cells, beliefs)
    unexplained = _too_large((errors**2).sum(axis=1), len(linked) - 1 - linked.sum(axis=1))
    cluster = linked & _among_four((beliefs.links > POSSIBLE_LINK) | (errors > CLEAR))
    for parent, child in np.argwhere(cluster & (beliefs.arcs >= SURE)):
        if _follows(scatter, moments, environments.block, beliefs, parent, child):
            cluster[parent, child] = cluster[child, parent] = False
    return HiddenCauses(linked & (unexplained | unexplained[:, None]), cluster)


def _leftovers(scatter: Array, cells: Array, beliefs: Beliefs) -> Array:
    """(markers, markers) how far each unlinked pair is from independent, in standard errors.

    Given the parents of both, it should be so in every environment. Where a link's direction is
    in doubt, the pair is tried with and without the doubtful parents.
    """
    linked, arcs = beliefs.linked, beliefs.arcs
    readings = linked & (arcs > arcs.T), linked & (arcs.T < SURE)

    def distance(family: tuple[int, ...]) -> float:
        own = partial_correlations(precision_of(scatter[:, family][..., family]), FIRST_PAIR)
        weights = np.maximum(cells - len(family), 1e-3)
        z = weights @ fisher_z(own[:, 0]) / weights.sum()
        return abs(z) / np.sqrt(1 / weights.sum() + NEGLIGIBLE**2)

    errors = np.zeros(arcs.shape)
    for pair in np.argwhere(np.triu(~linked, 1)):
        families = {(*pair, *np.flatnonzero(parents[:, pair].any(axis=1))) for parents in readings}
        errors[*pair] = min(map(distance, families))
    return errors + errors.T


def _too_large(squares: Array, count: Array) -> Array:
    """For sums of squared standard normals, by Wilson and Hilferty's cube root."""
    count = np.maximum(count, 1)
    variance = 2 / (9 * count)
    return np.cbrt(squares / count) > 1 - variance + CLEAR * np.sqrt(variance)


def _among_four(tied: Array) -> Array:
    """The pairs within four markers that are all tied to each other. Pathways seldom have any."""
    shared = tied[:, None] & tied
    return tied & ((shared @ tied) & shared).any(axis=2)


def _follows(
    scatter: Array, moments: Moments, block: Array, beliefs: Beliefs, parent: int, child: int
) -> bool:
    """Whether conditions move the parent, and the child's level follows as the arrow predicts.

    A hidden cause correlates cells, but does not carry a shift from one marker to another.
    """
    usual = 1 - beliefs.perturbed[:, child]
    within = np.tensordot(usual, scatter, 1)
    weights = usual * moments.mean_weight + 1e-9
    together = block[:, None] == block
    shifts = moments.mean - (together * weights) @ moments.mean / (together @ weights)[:, None]

    def misfit(parents: Array) -> float:
        slopes = np.linalg.solve(within[np.ix_(parents, parents)], within[parents, child])
        noise = (within[child, child] - slopes @ within[parents, child]) / (
            usual @ moments.degrees_of_freedom
        )
        return weights @ (shifts[:, child] - shifts[:, parents] @ slopes) ** 2 / noise

    parents = np.flatnonzero(beliefs.arcs[:, child] > 0.5)
    return misfit(parents[parents != parent]) - misfit(parents) > DECISIVE**2
