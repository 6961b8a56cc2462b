"""Signs of curved relations, which a network of straight ones can miss or misplace."""

import numpy as np

from edgewise.analysis.cells import CheckedCells
from edgewise.core.arrays import Array
from edgewise.results.network import Network
from edgewise.stats.linear import standardised
from edgewise.views.figures import MUTED, POSITIVE, Figure, axis, figure, numbers
from edgewise.views.trust.checks import TrustCheck, listed, row_noun, table_of

QUESTION = "Are the relations straight?"
NOTABLE_CURVE = 0.15
SURE_DEVIATIONS = 4
FEWEST_A_BIN = 15
MOST_BINS = 16
MOST_PLOTTED = 12


def check_curvature(network: Network, cells: CheckedCells) -> TrustCheck:
    values, noun = cells.entered.clip(-3.5, 3.5), row_noun(network)
    count, width = values.shape
    if count < max(4 * FEWEST_A_BIN, 2 * width):
        answer = f"There are too few {noun}s to tell."
        return TrustCheck(key="curvature", question=QUESTION, verdict="neutral", answer=answer)
    values = standardised(values)
    precision = np.linalg.inv(values.T @ values / count + 1e-6 * np.eye(width))
    residuals = values @ precision / np.diag(precision)
    squares = standardised(values**2)
    squares -= values @ (precision @ (values.T @ squares) / count)
    # (target, driver) partial correlations with the driver's square, given all but the target.
    unit = standardised(residuals)
    along = unit.T @ standardised(values**2) / count
    curve = along / np.sqrt(squares.var(axis=0) + along**2 + 1e-9)
    noise = np.sqrt(
        (unit**2).T @ squares**2 / count / (squares.var(axis=0) + 1e-9) / (count - width)
    )
    sure = (np.abs(curve) > np.maximum(NOTABLE_CURVE, SURE_DEVIATIONS * noise)) & ~np.eye(
        width, dtype=bool
    )
    # A floor bends every relation of its marker, and the guard has corrected for that.
    floored = (cells.at_floor.sum(axis=0) > 0) & bool(network.prepared.recipe.robust)
    sure &= ~(floored[:, None] | floored)
    strongest = np.where(sure, np.abs(curve), 0)
    targets, drivers = np.nonzero(sure & (strongest >= strongest.T))
    order = np.argsort(-strongest[targets, drivers], kind="stable")
    found = list(zip(targets[order], drivers[order], strict=True))
    names = [f"{cells.names[target]} against {cells.names[driver]}" for target, driver in found]
    return TrustCheck(
        key="curvature",
        question=QUESTION,
        verdict="caution" if found else "neutral" if floored.mean() > 0.5 else "good",
        answer=(
            f"Not all: there is a clear curve in {listed(names)}. The strength of a curved link is "
            "only its average slope, and the bend can show up as a weak link elsewhere."
            if found
            else f"It is hard to tell: {floored.sum()} of the {width} markers have a floor."
            if floored.mean() > 0.5
            else "Yes. No pair of markers shows a clear curve."
        )
        + cells.scope,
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
                values[:, driver],
                residuals[:, target],
                -precision[target, driver] / precision[target, target],
            )
            for target, driver in found[:MOST_PLOTTED]
        ],
        table=table_of(
            "Curved relations",
            ["Relation", "Curve (partial correlation with the square)"],
            [[name, f"{curve[pair]:+.2f}"] for name, pair in zip(names, found, strict=True)],
        ),
    )


def _figure(target: str, driver: str, along: Array, residuals: Array, slope: float) -> Figure:
    bins = np.array_split(np.argsort(along), min(MOST_BINS, len(along) // FEWEST_A_BIN))
    middles = np.array([along[rows].mean() for rows in bins])
    means = {
        "type": "scatter",
        "mode": "markers",
        "name": "Mean, with its 95% interval",
        "x": numbers(middles),
        "y": numbers(slope * middles + [residuals[rows].mean() for rows in bins]),
        "marker": {"color": POSITIVE},
        "error_y": {
            "array": numbers([1.96 * residuals[rows].std() / np.sqrt(len(rows)) for rows in bins]),
            "thickness": 1,
            "width": 0,
        },
    }
    straight = {
        "type": "scatter",
        "mode": "lines",
        "name": "The model's straight line",
        "x": numbers(middles[[0, -1]]),
        "y": numbers(slope * middles[[0, -1]]),
        "line": {"color": MUTED, "dash": "dash"},
    }
    return figure(
        f"{target} against {driver}",
        [means, straight],
        xaxis=axis(f"{driver} (standard deviations)"),
        yaxis=axis(f"{target}, other markers held fixed"),
    )
