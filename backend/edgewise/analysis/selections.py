"""The links that a fit selects, in a form that can be set beside another fit's."""

from functools import cached_property

import numpy as np

from edgewise.core.schema import Schema
from edgewise.results.estimate import Thresholds
from edgewise.results.network import Network

Pair = tuple[int, int]
NEGLIGIBLE = 0.005


class Selection(Schema):
    pairs: list[Pair]
    """The selected ones."""
    probabilities: list[tuple[Pair, float]] | None = None
    """Of every pair whose probability is not negligible."""

    @cached_property
    def chosen(self) -> set[Pair]:
        return set(self.pairs)

    @cached_property
    def probability(self) -> dict[Pair, float]:
        return dict(self.probabilities or [])


def selection_of(network: Network, at: Thresholds | None = None) -> Selection:
    table = network.table(at)
    pairs, probability = table.pairs, table.probability
    return Selection(
        pairs=pairs[table.best[table.selected[table.best]]].tolist(),
        probabilities=None
        if probability is None
        else [
            (pairs[row].tolist(), round(float(probability[row]), 3))
            for row in np.sort(table.best[probability[table.best] > NEGLIGIBLE])
        ],
    )


def moved_as(base: Selection, before: Selection, after: Selection) -> Selection:
    """`base`, changed only where the two fits to fewer cells select differently."""
    moved = before.chosen ^ after.chosen
    pairs = [pair for pair in base.pairs if pair not in moved]
    pairs += [pair for pair in after.pairs if pair in moved]
    if base.probabilities is None:
        return Selection(pairs=pairs)
    probabilities = base.probability | {pair: after.probability.get(pair, 0) for pair in moved}
    return Selection(pairs=pairs, probabilities=list(probabilities.items()))
