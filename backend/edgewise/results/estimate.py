"""What a model's `fit` returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.stats.posterior import Posterior


@dataclass(frozen=True)
class Convergence:
    settled: bool
    chains: int = 0
    draws: int = 0
    """Over all chains, after warm-up; a solver's iterations."""
    r_hat: float | None = None
    """The worst over the pairs."""
    effective_draws: float | None = None
    """The fewest over the pairs."""
    divergences: int | None = None
    largest_error: float | None = None
    """The largest Monte Carlo error of an edge's probability."""


@dataclass(frozen=True)
class PenaltyPath:
    penalties: Array
    """(steps,) falling."""
    chosen: int
    strengths: Array | None = None
    """(steps, pairs), zero where absent. Without it, a pair is present where score >= penalty."""


@dataclass(frozen=True)
class Estimate:
    """Arrays are (pairs,) unless they say otherwise.

    Give a `posterior`, or a `score` and `selected`.
    """

    pairs: Array
    """(pairs, 2) indices of source and target."""
    strength: Array
    method: str
    """The model, its priors and its run with their actual values, for a methods section."""
    convergence: Convergence
    lower: Array | None = None
    upper: Array | None = None
    posterior: Posterior | None = None
    error: Array | None = None
    """Monte Carlo error of the probability."""
    probability: Array | None = None
    """For a model whose probability does not depend on δ."""
    score: Array | None = None
    selected: Array | None = None
    false_discovery_rate: float | None = None
    """Select from the posterior at this rate, not at a probability of one half."""
    path: PenaltyPath | None = None
    measure: Literal["partial_correlation", "difference"] = "partial_correlation"
    directed: bool = False
    columns: dict[str, Array] = field(default_factory=dict)
    """Further columns of the edge table."""
    arrays: dict[str, Array] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    """With `arrays`, whatever else the model's own views need."""
    notes: tuple[Note, ...] = ()
