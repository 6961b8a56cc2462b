"""Signs that the cells are a mixture. Two kinds of cell link every marker in which they differ."""

from functools import partial

import numpy as np

from edgewise.analysis.cells import CheckedCells
from edgewise.analysis.diagnostics.bimodality import MIDDLES, Split, find_splits, halved_within
from edgewise.results.kinds import Difference
from edgewise.results.network import Network
from edgewise.study.prepared import ExpressionMatrix
from edgewise.views.figures import SERIES, Figure, axis, figure, numbers
from edgewise.views.trust.checks import (
    NextStep,
    TrustCheck,
    change_set_up,
    link_name,
    listed,
    scope,
    table_of,
)

_check = partial(TrustCheck, key="populations", question="Is this one population?")
FEWEST_CELLS = 100
MOST_PLOTTED = 12
WITHIN_POPULATIONS = NextStep(
    text="Let Edgewise find the populations, as it does by default.",
    button="Fit again within populations",
    refit={"populations": "auto"},
)


def check_populations(network: Network, cells: CheckedCells) -> TrustCheck | None:
    """Only for a fit that did not look for populations itself."""
    arrays = isinstance(network.prepared, ExpressionMatrix)
    if network.prepared.recipe.finds_populations and not arrays:
        return None
    noun, values = network.prepared.row_noun, cells.measured
    if len(values) < FEWEST_CELLS:
        answer = f"There are too few {noun}s to tell."
        return _check(verdict="neutral", answer=answer)
    splits = find_splits(cells)[:MOST_PLOTTED]
    explanation = (
        "Two kinds of cell link every marker in which they differ, even if those markers never "
        "interact. Edgewise looks for two peaks in each marker (above its floor) and in the main "
        "combinations of markers. Kinds that overlap heavily show no second peak."
    )
    if not splits:
        answer = "No marker has two peaks." + scope(network)
        return _check(verdict="good", answer=answer, explanation=explanation)
    rows = _links_of_the_mixture(network, cells, splits)
    names = [_name(cells, split) for split in splits]
    answer = f"Probably not: there are two peaks in {listed(names)}. "
    answer += (
        f"Within the two groups, {listed([row[0] for row in rows])} "
        f"{'loses' if len(rows) == 1 else 'lose'} at least half the strength. "
        if rows
        else ""
    )
    return _check(
        verdict="caution",
        answer=answer.strip() + scope(network),
        next_step=change_set_up("Fit one kind of sample at a time.")
        if arrays
        else WITHIN_POPULATIONS,
        explanation=explanation,
        gallery=list(map(_figure, names, splits)),
        table=table_of(
            "Links that weaken within the two groups (partial correlations)",
            ["Link", "Split by", "All together", "Within the groups"],
            rows,
        ),
    )


def _links_of_the_mixture(
    network: Network, cells: CheckedCells, splits: list[Split]
) -> list[list[str]]:
    estimate, values = network.estimate, cells.entered
    if isinstance(estimate, Difference) or len(values) < 3 * len(cells.names):
        return []
    return [
        [link_name(network, link), _name(cells, split), f"{together:+.2f}", f"{within:+.2f}"]
        for link, split, together, within in halved_within(cells, splits)
    ]


def _name(cells: CheckedCells, split: Split) -> str:
    past = split.column + 1 - len(cells.names)
    return f"the markers combined (component {past})" if past > 0 else cells.names[split.column]


def _figure(title: str, split: Split) -> Figure:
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
        f"Two peaks in {title}",
        bars,
        xaxis=axis("Standard deviations from the sample's mean"),
        yaxis=axis("Count, above the floor"),
        barmode="overlay",
        bargap=0.05,
    )
