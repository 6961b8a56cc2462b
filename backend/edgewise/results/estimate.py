"""What every kind of estimate has, and how it answers the sliders."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.core.schema import Schema
from edgewise.stats.mcmc.diagnostics import Convergence
from edgewise.study.prepared import Sample

TIE_BREAK = 1e-6
"""The weight of a link's size in its score: too small to outweigh one step in probability."""

Delta = Annotated[float, Field(ge=0, lt=1, title="Smallest strength that counts (δ)")]


class Thresholds(Schema):
    """The sliders. None stands for the fit's own choice."""

    delta: Delta | None = None
    rule: str | None = None
    threshold: float | None = Field(
        None,
        description="Show pairs above this probability or, without probabilities, those present "
        "at this penalty or score. By default, the model's own selection",
    )
    false_discovery_rate: float | None = Field(
        None, ge=0, le=0.5, description="Select at this rate, in place of a threshold"
    )


@dataclass(frozen=True)
class Judgement:
    """An estimate's (pairs,) rows at some thresholds."""

    strength: Array
    score: Array
    """Orders the rows."""
    rank: Array
    """Orders the pairs without regard to direction, for scoring against a reference."""
    shown: Array
    """Whether the two markers are joined."""
    selected: Array
    """Whether the row's own claim holds. For a posterior over graphs, that is its arrow."""
    oriented: Array
    """Whether the row, if shown, is an arrow. No slider turns a line into one."""
    probability: Array | None = None
    """Of the row's own claim."""
    sure: Array | None = None
    """The probability that the two are linked at all."""
    rate: float | None = None
    """The false-discovery rate in force."""

    @classmethod
    def of_lines(cls, strength: Array, score: Array, shown: Array) -> Self:
        """Undirected, and without probabilities."""
        return cls(strength, score, score, shown, shown, np.zeros_like(shown))

    @classmethod
    def of_probable_lines(
        cls, strength: Array, score: Array, probability: Array, at: Thresholds
    ) -> Self:
        rate = at.false_discovery_rate
        lines = cls.of_lines(strength, score, select(probability, at.threshold, rate))
        return replace(lines, probability=probability, sure=probability, rate=rate)


@dataclass(frozen=True, kw_only=True)
class Estimate(ABC):
    """What a model's `fit` returns. Arrays are (pairs,) unless they say otherwise."""

    measure: ClassVar[Literal["partial_correlation", "difference"]] = "partial_correlation"
    """The name of the strength's column."""
    directed: ClassVar[bool] = False
    across_conditions: ClassVar[bool] = False
    """Whether it rests on differences between conditions, which a subset of cells may not keep."""
    uses_means: ClassVar[bool] = False
    """Whether the samples' levels count, and not only their scatter."""

    pairs: Array
    """(pairs, 2) indices of source and target."""
    strength: Array
    method: str
    """The model, its priors and its run with their actual values, for a methods section."""
    convergence: Convergence
    notes: tuple[Note, ...] = ()
    regulators: Array | None = None
    """Marker indices. Where they are given, a pair without one was never tested."""
    doubt: Array | None = None
    """What besides biology could have made each link, or "". None where no link is in doubt."""
    strength_in: Array | None = None
    """The population whose figures each pair took; empty where they are those of all together."""

    @abstractmethod
    def judge(self, at: Thresholds) -> Judgement: ...

    def columns(self, judged: Judgement) -> dict[str, Array]:
        """This kind's own columns of the edge table."""
        return {} if self.strength_in is None else {"strength_in": self.strength_in.astype(object)}

    def uses(self, sample: Sample) -> bool:
        return True

    def tested(self, pairs: Array) -> Array:
        """Whether the fit could have linked each of (pairs, 2) markers."""
        if self.regulators is None:
            return np.ones(len(pairs), bool)
        return np.asarray(np.isin(pairs, self.regulators).any(axis=1))


@dataclass(frozen=True, kw_only=True)
class WithInterval(Estimate):
    lower: Array
    upper: Array
    """The ends of the strength's 90% interval."""

    def columns(self, judged: Judgement) -> dict[str, Array]:
        return {"lower": self.lower, "upper": self.upper} | super().columns(judged)


def select(probability: Array, threshold: float | None, rate: float | None) -> Array:
    """Pairs above the threshold or, at a rate, the most whose expected false share is within it."""
    if rate is None:
        return probability > (0.5 if threshold is None else threshold)
    falling = np.sort(probability)[::-1]
    within = np.cumsum(1 - falling) <= rate * np.arange(1, len(falling) + 1) + 1e-9
    ends_a_tie = np.diff(falling, append=-1) < 0
    return probability >= falling[within & (falling > 0.5) & ends_a_tie].min(initial=np.inf)
