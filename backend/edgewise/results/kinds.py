"""One frozen type for each kind of estimate."""

from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.results.changes import Compared, Part, Shift, Sides, side_columns
from edgewise.results.estimate import (
    TIE_BREAK,
    Estimate,
    Judgement,
    Thresholds,
    WithInterval,
    select,
)
from edgewise.stats.posterior import Posterior
from edgewise.study.prepared import Sample


@dataclass(frozen=True, kw_only=True)
class WithPosterior(WithInterval):
    """Answers any δ without a refit."""

    posterior: Posterior
    false_discovery_rate: float | None = None
    """Select at this rate, not at a probability of one half."""

    def judge(self, at: Thresholds) -> Judgement:
        assert at.delta is not None
        if at.rule is not None and at.rule not in self.posterior.sizes:
            raise InputError(f'This model has no rule "{at.rule}".')
        probability = self.posterior.probability(at.delta, at.rule)
        if at.false_discovery_rate is None and at.threshold is None:
            at = at.model_copy(update={"false_discovery_rate": self.false_discovery_rate})
        score = (1 - TIE_BREAK) * probability + TIE_BREAK * self.posterior.expected_size(at.rule)
        return Judgement.of_probable_lines(self.strength, score, probability, at)


@dataclass(frozen=True)
class DonorStage:
    """The random-effects model that referred a posterior from pooled cells to a typical donor."""

    unit: str
    """The word for one replicate."""
    count: int
    seen: Array
    """(pairs,) how many replicates show the link on their own."""


@dataclass(frozen=True)
class ReversedOrder:
    """A second fit, for a model that depends on the order of the markers."""

    probability: Array
    strength: Array
    difference: Array
    """Its probability minus that in the given order, at the fit's own δ."""


@dataclass(frozen=True, kw_only=True)
class LinkPosterior(WithPosterior):
    """A posterior over every pair's partial correlation."""

    kind: Literal["posterior"] = "posterior"
    error: Array | None
    """Monte Carlo error of the probability. Format 1 kept none after the donor stage."""
    r_hat: Array
    effective_draws: Array
    other_priors: dict[str, dict[str, float]] = field(default_factory=dict)
    """The options that give a "sparser" and a "denser" prior."""
    shrinkage_weight: Array | None = None
    reversed_order: ReversedOrder | None = None
    donors: DonorStage | None = None

    def columns(self, judged: Judgement) -> dict[str, Array]:
        columns = super().columns(judged)
        if self.shrinkage_weight is not None:
            columns["shrinkage_weight"] = self.shrinkage_weight
        if other := self.reversed_order:
            columns["probability_reversed"] = other.probability
            columns["partial_correlation_reversed"] = other.strength
            columns["order_difference"] = other.difference
        if self.donors:
            columns["donors_seen"] = self.donors.seen
            columns["donors"] = np.full(len(self.pairs), self.donors.count)
        return columns


@dataclass(frozen=True, kw_only=True)
class Difference(WithPosterior):
    """A posterior over changes in strength. It lists every pair once for each of its parts."""

    measure: ClassVar = "difference"
    across_conditions: ClassVar = True

    kind: Literal["difference"] = "difference"
    factor: str
    """The column that was compared by."""
    design: str
    comparisons: tuple[Compared, ...]
    parts: tuple[Part, ...]
    samples: tuple[str, ...]
    """The names of those that were compared."""
    sides: Sides
    change: Array
    """Gained, lost, flipped, stronger or weaker, whether or not it is selected."""
    difference_z: Array
    levels: tuple[Shift, ...] = ()
    """Format 1 kept none."""
    frequencies: tuple[Shift, ...] = ()
    elsewhere: Posterior | None = None
    """Of the other populations' changes, with which these share a false-discovery rate."""

    @property
    def part(self) -> Array:
        """(pairs,) indices."""
        return np.repeat(np.arange(len(self.parts)), len(self.pairs) // len(self.parts))

    @property
    def question(self) -> Array:
        return np.array([part.comparison for part in self.parts])[self.part]

    @property
    def populations(self) -> list[str]:
        return list(dict.fromkeys(part.population for part in self.parts))

    def uses(self, sample: Sample) -> bool:
        return sample.name in self.samples

    def judge(self, at: Thresholds) -> Judgement:
        judged = super().judge(at)
        if self.elsewhere is None or judged.rate is None:
            return judged
        assert at.delta is not None and judged.probability is not None
        every = np.append(judged.probability, self.elsewhere.probability(at.delta))
        shown = select(every, None, judged.rate)[: len(self.pairs)]
        return replace(judged, shown=shown, selected=shown)

    def within(self, population: str) -> "Difference":
        """That population's rows, selected just as they are among all."""
        own = np.array([part.population == population for part in self.parts])[self.part]
        rows = ("pairs", "strength", "lower", "upper", "change", "difference_z")
        return replace(
            self,
            **{name: getattr(self, name)[own] for name in rows},
            doubt=None if self.doubt is None else self.doubt[own],
            posterior=self.posterior.of(own),
            elsewhere=self.posterior.of(~own),
            parts=tuple(part for part in self.parts if part.population == population),
            sides=Sides(*(values[:, own] for values in vars(self.sides).values())),
        )

    def columns(self, judged: Judgement) -> dict[str, Array]:
        named = {
            "population": np.array([part.population for part in self.parts], object)[self.part]
        }
        if len(self.comparisons) > 1:
            named["comparison"] = np.array([c.name for c in self.comparisons], object)[
                self.question
            ]
        if len(self.populations) > 1:
            named["selected_in"] = self._selected_in(judged.selected)
        return (
            super().columns(judged)
            | named
            | {"change": np.where(judged.selected, self.change, "").astype(object)}
            | side_columns(self.comparisons, self.question, "strength", self.sides.strength)
            | {
                "strength_a": self.sides.strength[0],
                "strength_b": self.sides.strength[1],
                "probability_a": self.sides.probability[0],
                "probability_b": self.sides.probability[1],
                "difference_z": self.difference_z,
            }
        )

    def _selected_in(self, selected: Array) -> Array:
        """(pairs,) every population in which the pair is selected, in that row's comparison."""
        names = np.array([part.population for part in self.parts])
        asked = np.array([part.comparison for part in self.parts])
        by_part = selected.reshape(len(self.parts), -1)
        listed = {
            number: ["; ".join(names[own & (asked == number)]) for own in by_part.T]
            for number in set(asked)
        }
        return np.array([listed[number] for number in asked], object).ravel()


@dataclass(frozen=True, kw_only=True)
class Inclusion(WithInterval):
    """Each listed pair's probability of any link at all."""

    kind: Literal["inclusion"] = "inclusion"
    probability: Array
    error: Array
    """Monte Carlo error of the probability."""
    score: Array

    def judge(self, at: Thresholds) -> Judgement:
        return Judgement.of_probable_lines(self.strength, self.score, self.probability, at)


@dataclass(frozen=True, kw_only=True)
class PointEstimate(Estimate):
    """One best network, with no probabilities. Its slider cuts the score."""

    score: Array

    def judge(self, at: Thresholds) -> Judgement:
        shown = self.strength != 0 if at.threshold is None else self.score >= at.threshold
        return Judgement.of_lines(self.strength, self.score, shown)


@dataclass(frozen=True, kw_only=True)
class PenaltyPath(PointEstimate):
    """A network at each of some penalties."""

    kind: Literal["penalty-path"] = "penalty-path"
    penalties: Array
    """(steps,) falling."""
    chosen: int
    strengths: Array
    """(steps, pairs), zero where absent."""

    @property
    def walked(self) -> bool:
        """Whether there are other steps to slide to. A wide fit at a given size has only one."""
        return len(self.penalties) > 1

    def judge(self, at: Thresholds) -> Judgement:
        if at.threshold is None or not self.walked:
            return super().judge(at)
        strength = self.strengths[np.abs(self.penalties - at.threshold).argmin()]
        return Judgement.of_lines(strength, self.score, strength != 0)


@dataclass(frozen=True, kw_only=True)
class SearchedGraph(PointEstimate):
    confidence: Array | None = None
    """The share of bootstrap resamples that join the pair."""

    def columns(self, judged: Judgement) -> dict[str, Array]:
        own = {} if self.confidence is None else {"confidence": self.confidence}
        return own | super().columns(judged)


@dataclass(frozen=True, kw_only=True)
class DirectedGraph(SearchedGraph):
    """One directed acyclic graph. Its pairs are its arcs."""

    directed: ClassVar = True

    kind: Literal["directed-graph"] = "directed-graph"
    compelled: Array
    """Whether the whole equivalence class shares the arc's direction."""
    coefficient: Array
    residual_variance: Array
    direction_confidence: Array | None = None
    """The share of bootstrap resamples that compel this direction."""

    def judge(self, at: Thresholds) -> Judgement:
        steady = True if self.direction_confidence is None else self.direction_confidence > 0.5
        return replace(super().judge(at), oriented=self.compelled & steady)

    def columns(self, judged: Judgement) -> dict[str, Array]:
        columns = {
            "compelled": self.compelled,
            "coefficient": self.coefficient,
            "residual_variance": self.residual_variance,
        } | super().columns(judged)
        if self.direction_confidence is not None:
            columns["direction_confidence"] = self.direction_confidence
        return columns


@dataclass(frozen=True, kw_only=True)
class MoralGraph(SearchedGraph):
    """The undirected graph of a directed graph's precision matrix."""

    kind: Literal["moral-graph"] = "moral-graph"
    precision_diagonal: Array
    """(markers,)"""

    def columns(self, judged: Judgement) -> dict[str, Array]:
        ends = self.precision_diagonal[self.pairs]
        return {
            "precision": 0.0 - self.strength * np.sqrt(ends.prod(axis=1)),
            "source_precision": ends[:, 0],
            "target_precision": ends[:, 1],
        } | super().columns(judged)


@dataclass(frozen=True)
class Perturbations:
    conditions: tuple[str, ...]
    control: str | None
    targets: Array
    """(conditions, markers) the probability that each perturbs each."""
    named_targets: tuple[tuple[str, str], ...]
    """The conditions and markers that the user named."""
    orients: Array
    """(conditions, pairs) whether it perturbs one end and not the other."""
    orients_nearby: Array
    """(conditions, pairs) whether it orients an arrow from which this one follows."""


@dataclass(frozen=True, kw_only=True)
class GraphPosterior(WithInterval):
    """A posterior over directed graphs. It lists each pair both ways round."""

    directed: ClassVar = True
    across_conditions: ClassVar = True
    uses_means: ClassVar = True

    kind: Literal["graph-posterior"] = "graph-posterior"
    probability: Array
    """Of this arrow."""
    arrows: Array
    """Those that passed every check."""
    linked: Array
    link_probability: Array
    resample_support: Array
    least_support: float
    resampled: Literal["donors", "cells"]
    rank_probability: Array
    decided_by: Array
    hidden_cause: Array
    perturbations: Perturbations

    def judge(self, at: Thresholds) -> Judgement:
        probability, sure, rate = self.probability, self.link_probability, at.false_discovery_rate
        own = at.threshold is None and rate is None
        shown = self.linked | self.arrows if own else select(sure, at.threshold, rate)
        return Judgement(
            strength=self.strength,
            score=(1 - TIE_BREAK) * probability + TIE_BREAK * np.abs(self.strength),
            rank=sure,
            shown=shown,
            selected=shown & self.arrows,
            oriented=self.arrows,
            probability=probability,
            sure=sure,
            rate=rate,
        )

    def columns(self, judged: Judgement) -> dict[str, Array]:
        return super().columns(judged) | {
            "linked": judged.shown,
            "link_probability": judged.rank,
            "resample_support": self.resample_support,
            "rank_probability": self.rank_probability,
            "decided_by": self.decided_by,
            "hidden_cause": self.hidden_cause,
        }


AnyEstimate = Annotated[
    LinkPosterior
    | Difference
    | Inclusion
    | PenaltyPath
    | DirectedGraph
    | MoralGraph
    | GraphPosterior,
    Field(discriminator="kind"),
]
