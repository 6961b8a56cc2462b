"""Signs that the cells are a mixture. Two kinds of cell link every marker in which they differ."""

from dataclasses import dataclass

import numpy as np

from edgewise.analysis.cells import CheckedCells
from edgewise.core.arrays import Array
from edgewise.results.kinds import Difference
from edgewise.results.network import Network
from edgewise.stats.linear import standardised
from edgewise.stats.pairs import partial_correlations
from edgewise.views.figures import SERIES, Figure, axis, figure, numbers
from edgewise.views.trust.checks import TrustCheck, link_name, listed, row_noun, table_of

QUESTION = "Is this one population?"
EDGES = np.linspace(-5, 5, 81)
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2
FEWEST_CELLS = 100
SMALLEST_SHARE = 0.04
DEEP_VALLEY = 0.7
SURE_DEVIATIONS = 3.5
COMPONENTS = 2
MOST_PLOTTED = 12


@dataclass(frozen=True)
class Split:
    name: str
    depth: float
    """The valley's height over the lower peak's."""
    valley: float
    counts: Array
    upper: Array
    """(cells,) whether each lies above the valley."""


def check_populations(network: Network, cells: CheckedCells) -> TrustCheck:
    noun, values = row_noun(network), cells.measured
    if len(values) < FEWEST_CELLS:
        answer = f"There are too few {noun}s to tell."
        return TrustCheck(key="populations", question=QUESTION, verdict="neutral", answer=answer)
    candidates = [
        _split(name, values[:, marker], ~cells.at_floor[:, marker])
        for marker, name in enumerate(cells.names)
    ]
    directions = np.linalg.eigh(values.T @ values)[1][:, ::-1][:, :COMPONENTS]
    components = standardised(values @ directions).T if len(cells.names) > 2 else ()
    candidates += [
        _split(
            f"the markers combined (component {number})",
            component,
            (~cells.at_floor).sum(axis=1) > 0,
        )
        for number, component in enumerate(components, 1)
    ]
    splits = sorted(filter(None, candidates), key=lambda split: split.depth)[:MOST_PLOTTED]
    explanation = (
        "Two kinds of cell link every marker in which they differ, even if those markers never "
        "interact. Edgewise looks for two peaks in each marker (above its floor) and in the main "
        "combinations of markers. Kinds that overlap heavily show no second peak."
    )
    if not splits:
        answer = "There is no sign of a mixture." + cells.scope
        return TrustCheck(
            key="populations",
            question=QUESTION,
            verdict="good",
            answer=answer,
            explanation=explanation,
        )
    rows = _links_of_the_mixture(network, cells, splits)
    answer = f"Probably not: there are two peaks in {listed([split.name for split in splits])}. "
    answer += (
        f"Within the two groups, {listed([row[0] for row in rows])} "
        f"{'loses' if len(rows) == 1 else 'lose'} at least half the strength. "
        if rows
        else ""
    )
    remedy = (
        "Fit one kind of array at a time."
        if network.prepared.expression
        else "Gate on one population and fit again."
    )
    return TrustCheck(
        key="populations",
        question=QUESTION,
        verdict="caution",
        answer=answer + remedy + cells.scope,
        explanation=explanation,
        gallery=[_figure(split) for split in splits],
        table=table_of(
            "Links that weaken within the two groups (partial correlations)",
            ["Link", "Split by", "All together", "Within the groups"],
            rows,
        ),
    )


def _split(name: str, values: Array, counted: Array) -> Split | None:
    counts = np.histogram(values[counted], EDGES)[0]
    # A window of five bins, 0.6 standard deviations, bridges the gaps between small whole counts.
    height = np.convolve(counts, np.ones(5), "same")
    peak = np.minimum(np.maximum.accumulate(height), np.maximum.accumulate(height[::-1])[::-1])
    below = counts.cumsum()
    possible = (np.minimum(below, below[-1] - below) > SMALLEST_SHARE * len(values)) & (
        peak - height > SURE_DEVIATIONS * np.sqrt(peak + height)
    )
    depth = np.where(possible, height / peak.clip(min=1), 1)
    if depth.min() > DEEP_VALLEY:
        return None
    valley = MIDDLES[depth.argmin()]
    return Split(name, float(depth.min()), float(valley), counts, values > valley)


def _links_of_the_mixture(
    network: Network, cells: CheckedCells, splits: list[Split]
) -> list[list[str]]:
    estimate, values = network.estimate, cells.entered
    if isinstance(estimate, Difference) or len(values) < 3 * len(cells.names):
        return []
    links = network.selected_pairs()
    links = links[np.isin(links, cells.markers).all(axis=1)]
    pairs = np.searchsorted(cells.markers, links)

    def strengths(centred: Array) -> Array:
        covariance = centred.T @ centred / len(centred) + 1e-6 * np.eye(centred.shape[1])
        return partial_correlations(np.linalg.inv(covariance), pairs)

    together = strengths(values)
    rows: dict[int, list[str]] = {}
    for split in splits:
        means = [values[side].mean(axis=0) for side in (~split.upper, split.upper)]
        within = strengths(values - np.array(means)[split.upper.astype(int)])
        for link in np.flatnonzero(np.abs(within) < np.abs(together) / 2):
            row = [split.name, f"{together[link]:+.2f}", f"{within[link]:+.2f}"]
            rows.setdefault(int(link), [link_name(network, links[link]), *row])
    return list(rows.values())


def _figure(split: Split) -> Figure:
    filled = np.flatnonzero(split.counts)
    shown = (filled[0] <= np.arange(len(MIDDLES))) & (np.arange(len(MIDDLES)) <= filled[-1])
    bars = [
        {
            "type": "bar",
            "name": f"{name} ({share:.0%})",
            "x": numbers(MIDDLES[shown & side]),
            "y": split.counts[shown & side].tolist(),
            "marker": {"color": colour},
        }
        for name, share, side, colour in (
            ("Lower group", 1 - split.upper.mean(), split.valley >= MIDDLES, SERIES[0]),
            ("Upper group", split.upper.mean(), split.valley < MIDDLES, SERIES[1]),
        )
    ]
    return figure(
        f"Two peaks in {split.name}",
        bars,
        xaxis=axis("Standard deviations from the sample's mean"),
        yaxis=axis("Count, above the floor"),
        barmode="overlay",
        bargap=0.05,
    )
