"""The edge table as the page is sent it. What ranks or selects is never rounded."""

from typing import Any

import numpy as np
from pydantic import Field

from edgewise.analysis.tested import were_tested
from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.results.edges import EdgeTable
from edgewise.results.kinds import Difference, PenaltyPath, WithPosterior
from edgewise.results.network import Network, is_wide
from edgewise.views.figures import numbers

SLIDER_DELTAS = np.arange(61) / 100
# A wide network lists the pairs that its slider can show, within these bounds.
FEWEST_WIDE_PAIRS, MOST_WIDE_PAIRS = 2_000, 20_000
LEAST_WIDE_PROBABILITY = 0.1
DECIMALS = 4


class GraphEdge(Schema):
    """A row at the fit's own thresholds, and what the page needs to follow the sliders."""

    source: int = Field(description="Index into the markers")
    target: int
    strength: float | None = Field(description="The partial correlation, or the difference")
    lower: float | None
    upper: float | None
    marginal: float | None = Field(description="The plain correlation within samples")
    score: float
    rank: float | None = Field(description="What ranks the pair for scoring, if not its score")
    probability: float | None = Field(description="Of the row's own claim, such as its arrow")
    sure: float | None = Field(description="The probability that the two are linked at all")
    selected: bool = Field(description="Whether the row's own claim holds")
    shown: bool = Field(description="Whether the two are joined")
    oriented: bool = Field(description="Whether it is an arrow when shown")
    scorable: bool = Field(description="Whether it counts against a reference")
    tested: bool = Field(description="False if the regulators or forbidden arrows ruled it out")
    known: bool = Field(description="Whether the reference joins the two, either way round")
    doubt: str = Field(description="What besides biology could have made the link; often empty")
    sizes: dict[str, float] = Field(description="By rule, the expected size, which breaks ties")
    curves: dict[str, list[float]] = Field(
        description="By rule, the probability at each of `deltas`. Trailing zeros are left out"
    )
    path: list[float] = Field(
        description="The strength at each of the path's penalties. Leading zeros are left out"
    )
    extras: dict[str, bool | float | str | None] = Field(description="The model's own columns")


def slider_deltas(network: Network) -> list[float]:
    if not isinstance(network.estimate, WithPosterior):
        return []
    return np.union1d(SLIDER_DELTAS, [network.delta]).tolist()


def slider_levels(table: EdgeTable) -> Array:
    """(pairs,) what a threshold is compared with."""
    return table.score if table.sure is None else table.sure


def listed_rows(network: Network, table: EdgeTable) -> Array:
    """Best first."""
    order = table.order
    if not is_wide(network):
        return order
    least = 0 if table.sure is None else LEAST_WIDE_PROBABILITY
    shown, reachable = table.shown[order], slider_levels(table)[order] > least
    room = np.clip((shown | reachable).sum(), FEWEST_WIDE_PAIRS, MOST_WIDE_PAIRS)
    return order[np.sort(np.lexsort([~reachable, ~shown])[:room])]


def graph_edges(network: Network, table: EdgeTable, rows: Array) -> list[GraphEdge]:
    estimate, pairs = network.estimate, table.pairs[rows]

    def exact(values: Array | None) -> list[float | None]:
        return [None] * len(rows) if values is None else values[rows].tolist()

    def by_row(columns: dict[Any, Any]) -> list[dict[str, Any]]:
        return [{name: columns[name][row] for name in columns} for row in range(len(rows))]

    frame = table.frame().iloc[rows]
    if isinstance(estimate, Difference):
        # The sliders may select any row.
        frame = frame.assign(change=estimate.change[rows])
    own = [name for name in estimate.columns(table) if name not in ("lower", "upper")]
    extras = frame[own].round(DECIMALS).replace([np.inf, -np.inf], np.nan)
    sizes, curves = {}, {}
    path: list[list[float]] = [[]] * len(rows)
    if isinstance(estimate, WithPosterior):
        posterior, deltas = estimate.posterior, slider_deltas(network)
        for rule in posterior.sizes:
            sizes[rule] = posterior.expected_size(rule)[rows].tolist()
            curves[rule] = _trimmed(
                np.array([posterior.probability(d, rule)[rows] for d in deltas])
            )
    if isinstance(estimate, PenaltyPath) and estimate.walked:
        backwards = _trimmed(_visibly_nonzero(estimate.strengths[::-1, rows]))
        path = [steps[::-1] for steps in backwards]
    columns = {
        "source": pairs[:, 0].tolist(),
        "target": pairs[:, 1].tolist(),
        "strength": numbers(table.strength[rows]),
        "lower": numbers(frame["lower"]),
        "upper": numbers(frame["upper"]),
        "marginal": numbers(network.prepared.pair_correlations(pairs)),
        "score": exact(table.score),
        "rank": exact(None if np.array_equal(table.rank, table.score) else table.rank),
        "probability": exact(table.probability),
        "sure": exact(table.sure),
        "selected": exact(table.selected),
        "shown": exact(table.shown),
        "oriented": exact(table.oriented),
        "scorable": exact(table.scorable),
        "tested": exact(were_tested(network, table.pairs) | table.shown),
        "known": exact(table.in_reference),
        "doubt": [""] * len(rows) if estimate.doubt is None else estimate.doubt[rows].tolist(),
        "sizes": by_row(sizes),
        "curves": by_row(curves),
        "path": path,
        "extras": by_row(extras.astype(object).where(extras.notna(), None).to_dict("list")),
    }
    return [GraphEdge(**edge) for edge in by_row(columns)]


def _visibly_nonzero(strengths: Array) -> Array:
    """Rounding must not turn a present pair into an absent one."""
    sizes = np.abs(strengths).astype(np.float64).round(DECIMALS)
    return np.sign(strengths) * np.maximum(sizes, 10.0**-DECIMALS)


def _trimmed(by_step: Array) -> list[list[float]]:
    """Each column of (steps, pairs), without the zeros at its end."""
    lengths = np.logical_or.accumulate(by_step[::-1] != 0).sum(axis=0)
    return [steps[:length].tolist() for steps, length in zip(by_step.T, lengths, strict=True)]
