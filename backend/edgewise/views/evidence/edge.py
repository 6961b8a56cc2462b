"""The evidence for or against a direct link between two markers."""

import re
from os.path import commonprefix

import numpy as np
from pydantic import Field

from edgewise.analysis.given import Given, explain_away, given_others, pair_indices
from edgewise.analysis.tested import were_tested
from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.results.kinds import Difference, WithPosterior
from edgewise.results.network import Network, OwnNetwork, is_wide
from edgewise.stats.densities import extent
from edgewise.study.prepared import ExpressionMatrix
from edgewise.views.evidence.alternatives import Alternative, alternatives
from edgewise.views.evidence.between import groups_figure
from edgewise.views.evidence.densities import density_curve, density_plot
from edgewise.views.figures import (
    INK,
    MUTED,
    NEGATIVE,
    POSITIVE,
    Figure,
    axis,
    error_bars,
    figure,
    label,
    numbers,
    scatter,
)
from edgewise.views.graph.labels import shortened

Z_90 = 1.645
OFFLINE_PAIRS = 1_770
OFFLINE_WIDE_PAIRS = 200
NAMED_SAMPLES = 40


class Pair(Schema):
    source: str = Field(description="The marker that comes first in the network's list")
    target: str


class Explainer(Schema):
    marker: str
    remaining: float = Field(description="The correlation given it and those before it")


class EdgeEvidence(Schema):
    tested: bool = Field(description="False if the regulators or forbidden arrows ruled it out")
    marginal: float
    partial: float = Field(description="From the cells alone, with no prior")
    held_fixed: list[str] | None = Field(description="Null when it is every other marker")
    explainers: list[Explainer]
    zero_probability: float | None
    posterior: Figure | None
    raw: Figure
    residual: Figure
    samples: Figure | None
    alternatives: list[Alternative]
    population: str | None = Field(description="Whose cells these are, if the strength is its own")
    groups: Figure | None = Field(description="For a link that the mixing of populations makes")


def edge_evidence(network: Network, asked: Pair) -> EdgeEvidence:
    names = [asked.source, asked.target]
    labels = [shortened(name) for name in names]
    pair = pair_indices(network, *names)
    population = strength_in(network, pair)
    own = network.within(population)
    given = given_others(own, pair)
    a, b = places = [given.columns.index(marker) for marker in pair]
    others = [network.markers[marker] for marker in given.columns if marker not in pair]
    zero_probability, posterior = _posterior(network, pair)
    return EdgeEvidence(
        tested=bool(were_tested(network, np.array([pair]))[0]),
        marginal=round(given.correlation[a, b], 4),
        partial=round(given.partial[given.pair_index(pair)], 4),
        held_fixed=None if given.complete else others,
        explainers=[
            Explainer(marker=network.markers[given.columns[place]], remaining=round(left, 4))
            for place, left in explain_away(given.correlation, a, b)
        ],
        zero_probability=zero_probability,
        posterior=posterior,
        raw=density_plot("As measured", given.measured(places), labels),
        residual=density_plot(
            "Residuals", given.residuals(places), [f"{name}, residual" for name in labels]
        ),
        samples=_by_sample(given, pair),
        alternatives=alternatives(own, given, pair),
        population=population,
        groups=groups_figure(network, pair),
    )


def strength_in(network: Network, pair: list[int]) -> str | None:
    """The population that the pair's line stands for: of a comparison, its surest change's."""
    estimate = network.estimate
    if isinstance(estimate, Difference) and len(estimate.populations) > 1:
        return estimate.parts[estimate.part[_rows_of(network, pair)[0]]].population
    return network.strength_in(pair)


def _rows_of(network: Network, pair: list[int]) -> Array:
    """Either way round, the best first."""
    source, target = network.estimate.pairs.T
    rows = np.flatnonzero(
        ((source == pair[0]) & (target == pair[1])) | ((source == pair[1]) & (target == pair[0]))
    )
    return rows[np.argsort(-network.table().score[rows], kind="stable")] if len(rows) > 1 else rows


def _posterior(network: Network, pair: list[int]) -> tuple[float | None, Figure | None]:
    estimate = network.estimate
    if not isinstance(estimate, WithPosterior) or not len(rows := _rows_of(network, pair)):
        return None, None
    draws = estimate.posterior.draws[:, :, rows[0]].ravel()
    draws, zero = draws[draws != 0], round(1 - float(estimate.posterior.inclusion[rows[0]]), 4)
    if len(draws) < 20:
        return zero, None
    low, high = extent(draws)
    colour = NEGATIVE if draws.mean() < 0 else POSITIVE
    curve = density_curve(draws, (low - 0.1 * (high - low), high + 0.1 * (high - low)))
    measure = "Change" if isinstance(estimate, Difference) else "Strength (partial correlation ρ)"
    return zero, figure(
        "Plausible values (posterior)",
        [curve | {"fill": "tozeroy", "line": {"color": colour, "width": 1.5}}],
        xaxis=axis(measure, showgrid=False, showline=True, ticks="outside"),
        yaxis=axis(visible=False, range=[0, 1.15]),
        margin={"l": 12, "r": 12, "t": 8, "b": 40},
        height=170,
    )


def _by_sample(given: Given, pair: list[int]) -> Figure | None:
    if len(given.pools) < 2:
        return None
    # File names often share a long start, which would leave the chart no room.
    start = commonprefix([name for name, _ in given.pools])  # noqa: RUF071
    shared = len(re.sub(r"[^\W_]*$", "", start))
    names = [label(shortened(name[shared:] or name)) for name, _ in given.pools]
    z, variance = given.in_each_sample
    margins = np.outer([-Z_90, 0, Z_90], np.sqrt(variance))
    lower, strengths, upper = np.tanh(z[:, given.pair_index(pair)] + margins)
    dots = scatter(
        "markers",
        numbers(strengths, 3),
        list(range(len(names))),
        text=names,
        hovertemplate="%{text}: %{x}<extra></extra>",
        marker={"color": INK, "size": 7},
        error_x=error_bars(strengths, lower, upper, color=MUTED, thickness=1.25),
    )
    rows = axis(tickvals=dots["y"], ticktext=names, range=[len(names) - 0.5, -0.5], zeroline=False)
    return figure(
        "In each sample, with 90% intervals",
        [dots],
        xaxis=axis("Strength (partial correlation ρ)", rangemode="tozero"),
        yaxis=rows | {"visible": len(names) <= NAMED_SAMPLES},
        height=80 + 18 * min(len(names), NAMED_SAMPLES),
    )


def offline_pairs(network: Network) -> list[Pair]:
    """Every pair of 60 markers; of more, or genes, the strongest; of a population, those shown."""
    count = OFFLINE_WIDE_PAIRS if is_wide(network) else OFFLINE_PAIRS
    if isinstance(network, OwnNetwork):
        count = min(count, len(network.table().lines))
    elif isinstance(network.prepared, ExpressionMatrix):
        count = min(count, max(OFFLINE_WIDE_PAIRS, 2 * len(network.table().lines)))
    strongest = network.estimate.pairs[network.table().best[: 2 * count]]
    pairs = dict.fromkeys(map(tuple, np.sort(strongest, axis=1).tolist()))
    return [Pair(source=network.markers[a], target=network.markers[b]) for a, b in pairs][:count]
