"""What decides each arrow's direction.

A high probability is not enough. In a chain of twenty markers and no experiment, nineteen of the
twenty equivalent graphs point the last link outwards, so it has probability 0.95 without any
evidence. An arrow must also trace back to a perturbation, a collider or the user's knowledge,
directly or by Meek's rules.
"""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.causal.averaging import Beliefs
from edgewise.models.causal.scores import Priors

PROBABLE = 0.6
ONE_END_ONLY = 0.4
"""How much likelier an environment must be to perturb one end of a link than the other."""


@dataclass(frozen=True)
class Grounds:
    """Arrays end in (markers, markers), by parent and child."""

    direct: Array
    """By environment: it perturbs one end and not the other."""
    inherited: Array
    """By environment: it decides another arrow, from which this one follows."""
    basis: Array
    """ "knowledge", "perturbation", "collider", "neighbours", or "" for an undecided link."""

    @property
    def untested(self) -> Array:
        """Decided, but by no experiment and not by the user."""
        experiments = (self.direct | self.inherited).any(axis=0)
        return np.isin(self.basis, ["collider", "neighbours"]) & ~experiments


def find_grounds(beliefs: Beliefs, priors: Priors, suspect: Array) -> Grounds:
    """Only the user's knowledge decides a `suspect` arrow, and nothing else follows from one."""
    linked, probable = beliefs.linked, beliefs.arcs > PROBABLE
    known = probable & (priors.required | ~priors.allowed.T)
    probable &= known | ~suspect
    apart = ~linked & ~np.eye(len(linked), dtype=bool)
    perturbed = beliefs.perturbed
    direct = probable & (np.abs(perturbed[:, :, None] - perturbed[:, None]) > ONE_END_ONLY)
    collider = probable & (apart @ probable)
    decided = known | direct.any(axis=0) | collider
    inherited = np.zeros_like(direct)
    while True:
        follows, passed = _meek(decided, direct | inherited, linked, apart)
        follows &= probable
        passed &= follows & ~direct.any(axis=0)
        if (follows <= decided).all() and (passed <= inherited).all():
            break
        decided |= follows
        inherited |= passed
    reasons = [known, direct.any(axis=0), collider, decided]
    basis = np.select(reasons, ["knowledge", "perturbation", "collider", "neighbours"], "")
    return Grounds(direct, inherited, basis)


def _meek(decided: Array, sources: Array, linked: Array, apart: Array) -> tuple[Array, Array]:
    """Arrows whose reverse would make a collider or a cycle, and the environments behind them."""
    follows = (decided.T @ apart) | (decided @ decided)
    for child, parents in enumerate(decided.T):
        between = linked[:, parents]
        follows[:, child] |= ((between @ apart[np.ix_(parents, parents)]) & between).any(axis=1)
    passed = (sources.transpose(0, 2, 1) @ apart) | (sources @ decided) | (decided @ sources)
    return follows, passed
