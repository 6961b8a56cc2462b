"""A finished fit, and its edge table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.reading.reference import Reference
from edgewise.results.estimate import Convergence, Estimate
from edgewise.stats.pairs import EVERY_PAIR_UP_TO
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.study.prepared import Prepared

# Small enough never to outweigh a real difference in probability.
TIE_BREAK = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    model: str
    options: dict[str, Any]
    prepared: Prepared
    estimate: Estimate
    versions: dict[str, str]
    reference: Reference | None = None

    @property
    def markers(self) -> tuple[str, ...]:
        return self.prepared.markers

    @property
    def seed(self) -> int:
        return self.options["seed"]

    @property
    def delta(self) -> float:
        return self.options.get("delta", DEFAULT_DELTA)

    @property
    def convergence(self) -> Convergence:
        return self.estimate.convergence

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.prepared.notes + self.estimate.notes

    def probability(self, delta: float | None = None, rule: str | None = None) -> Array | None:
        """(pairs,) in the estimate's order; None where the model has no probabilities."""
        posterior = self.estimate.posterior
        if posterior is None:
            return self.estimate.probability
        delta = self.delta if delta is None else delta
        if not 0 <= delta < 1:
            raise InputError(f"delta must be at least 0 and below 1, not {delta}.")
        if rule is not None and rule not in posterior.sizes:
            raise InputError(f'The {self.model} model has no rule "{rule}".')
        return posterior.probability(delta, rule)

    def edges(self, delta: float | None = None, rule: str | None = None) -> pd.DataFrame:
        """The edge table, strongest first, at the fit's own δ unless another is given."""
        return self.pair_table(delta, rule).sort_values(
            "score", ascending=False, kind="stable", ignore_index=True
        )

    def pair_table(self, delta: float | None = None, rule: str | None = None) -> pd.DataFrame:
        """The edge table in the estimate's order."""
        estimate = self.estimate
        probability = self.probability(delta, rule)
        score, selected = estimate.score, estimate.selected
        if estimate.posterior is not None and probability is not None:
            size = estimate.posterior.expected_size(rule)
            score = (1 - TIE_BREAK) * probability + TIE_BREAK * size
            rate = estimate.false_discovery_rate
            selected = probability > 0.5 if rate is None else select_at_rate(probability, rate)
        names = np.array(self.markers, dtype=object)
        numbers = {
            "score": score,
            "probability": probability,
            estimate.measure: estimate.strength,
            "lower": estimate.lower,
            "upper": estimate.upper,
        }
        return pd.DataFrame(
            {
                "source": names[estimate.pairs[:, 0]],
                "target": names[estimate.pairs[:, 1]],
                **{name: np.nan if values is None else values for name, values in numbers.items()},
                "selected": selected,
                **estimate.columns,
            }
        )

    def selected_pairs(self) -> Array:
        """(selected, 2) marker indices, at the fit's own δ."""
        return self.estimate.pairs[self.pair_table()["selected"].to_numpy(bool)]

    def __repr__(self) -> str:
        return (
            f"<Network {self.model}: {len(self.markers)} markers, "
            f"{len(self.selected_pairs())} edges selected>"
        )


def is_wide(network: Network) -> bool:
    return len(network.markers) > EVERY_PAIR_UP_TO


def select_at_rate(probability: Array, rate: float) -> Array:
    """The most pairs, each more likely than not, whose expected share of false ones is `rate`."""
    falling = np.sort(probability)[::-1]
    false_share = np.cumsum(1 - falling) / np.arange(1, len(falling) + 1)
    ends_a_tie = np.diff(falling, append=-1) < 0
    kept = falling[(false_share <= rate) & (falling > 0.5) & ends_a_tie]
    return probability >= kept.min(initial=np.inf)
