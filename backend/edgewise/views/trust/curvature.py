"""Signs of curved relations, which a network of straight ones can miss or misplace."""

from functools import partial

import numpy as np

from edgewise.analysis.cells import CheckedCells
from edgewise.analysis.diagnostics.linearity import NOTABLE_CURVE, find_curvature
from edgewise.core.arrays import Array
from edgewise.results.network import Network
from edgewise.views.figures import MUTED, POSITIVE, Figure, axis, figure, numbers, scatter
from edgewise.views.trust.checks import TrustCheck, listed, look_at, scope, table_of

_check = partial(TrustCheck, key="curvature", question="Are the relations straight?")
FEWEST_A_BIN = 15
MOST_BINS = 16
MOST_PLOTTED = 12


def check_curvature(network: Network, cells: CheckedCells) -> TrustCheck:
    (count, width), noun = cells.entered.shape, network.prepared.row_noun
    if count < max(4 * FEWEST_A_BIN, 2 * width):
        answer = f"There are too few {noun}s to tell."
        return _check(verdict="neutral", answer=answer)
    # A floor bends every relation of its marker, and the robust estimator has corrected for that.
    floored = (cells.at_floor.sum(axis=0) > 0) & bool(network.prepared.recipe.robust)
    curves = find_curvature(cells.entered, floored)
    found = curves.pairs
    names = [f"{cells.names[target]} against {cells.names[driver]}" for target, driver in found]
    return _check(
        verdict="caution" if found else "neutral" if floored.mean() > 0.5 else "good",
        answer=(
            f"Not all: there is a clear curve in {listed(names)}. The strength of a curved link is "
            "only its average slope, and the bend can show up as a weak link elsewhere."
            if found
            else f"It is hard to tell: {floored.sum()} of the {width} markers have a floor."
            if floored.mean() > 0.5
            else "Yes. No pair of markers shows a clear curve."
        )
        + scope(network),
        next_step=look_at(
            [cells.names[marker] for marker in found[0]],
            "Look at the cells of these pairs, and call them curved if you quote a strength.",
        )
        if found
        else None,
        explanation="For every pair, Edgewise asks whether the square of one marker predicts the "
        f"other once all straight relations are removed, with a partial correlation above "
        f"{NOTABLE_CURVE}."
        + (
            " Markers with a floor are left out, as the floor itself bends their relations."
            if floored.any()
            else ""
        ),
        gallery=[
            _figure(
                cells.names[target],
                cells.names[driver],
                curves.values[:, driver],
                curves.residuals[:, target],
                curves.slopes[target, driver],
            )
            for target, driver in found[:MOST_PLOTTED]
        ],
        table=table_of(
            "Curved relations",
            ["Relation", "Curve (partial correlation with the square)"],
            [
                [name, f"{curves.quadratic[pair]:+.2f}"]
                for name, pair in zip(names, found, strict=True)
            ],
        ),
    )


def _figure(target: str, driver: str, along: Array, residuals: Array, slope: float) -> Figure:
    bins = np.array_split(np.argsort(along), min(MOST_BINS, len(along) // FEWEST_A_BIN))
    middles = np.array([along[rows].mean() for rows in bins])
    means = scatter(
        "markers",
        middles,
        slope * middles + [residuals[rows].mean() for rows in bins],
        name="Mean, with its 95% interval",
        marker={"color": POSITIVE},
        error_y={
            "array": numbers([1.96 * residuals[rows].std() / np.sqrt(len(rows)) for rows in bins]),
            "thickness": 1,
            "width": 0,
        },
    )
    straight = scatter(
        "lines",
        middles[[0, -1]],
        slope * middles[[0, -1]],
        name="The model's straight line",
        line={"color": MUTED, "dash": "dash"},
    )
    return figure(
        f"{target} against {driver}",
        [means, straight],
        xaxis=axis(f"{driver} (standard deviations)"),
        yaxis=axis(f"{target}, other markers held fixed"),
    )
