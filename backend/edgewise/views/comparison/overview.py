"""A comparison as a whole: its design, shifts in marker level, and the cost of pooling."""

from typing import Literal

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.models.compare.changes import effects_on
from edgewise.models.compare.contrast import build_contrast
from edgewise.results.kinds import Difference, Factor
from edgewise.results.network import Network
from edgewise.stats.mixed.mixtures import INTERVAL, quantiles
from edgewise.views.comparison.pooling import (
    NOTICEABLE,
    changed_on_cells,
    difference_of,
    pooling_figure,
    within_and_pooled,
)
from edgewise.views.comparison.ticks import names_axis
from edgewise.views.declarations import NoQuestion
from edgewise.views.figures import (
    MUTED,
    NEGATIVE,
    POSITIVE,
    Figure,
    axis,
    figure,
    label,
    numbers,
)
from edgewise.views.graph.labels import shortened


class LevelShift(Schema):
    marker: str
    shift: float = Field(description="B minus A, in standard deviations of cells within a sample")
    lower: float
    upper: float


class Comparison(Schema):
    factor: Factor
    groups: tuple[str, str]
    design: str
    replicates: Literal["donors", "samples", "cells"]
    shifts: list[LevelShift] = Field(description="In the order of the markers")
    shifts_figure: Figure
    pooling_figure: Figure
    moved_by_pooling: int = Field(description=f"Pairs that pooling moves by over {NOTICEABLE}")
    changed_on_cells: int = Field(description="Pairs that a test on cells would call changed")


def offline(network: Network) -> list[NoQuestion]:
    return [NoQuestion()] if isinstance(network.estimate, Difference) else []


def comparison(network: Network, _: NoQuestion) -> Comparison:
    estimate = difference_of(network)
    shifts = _level_shifts(network)
    within, pooled = within_and_pooled(network)
    return Comparison(
        factor=estimate.factor,
        groups=estimate.groups,
        design=estimate.design,
        replicates=estimate.replicates,
        shifts=[
            LevelShift(marker=marker, shift=shift, lower=lower, upper=upper)
            for marker, (shift, lower, upper) in zip(network.markers, numbers(shifts), strict=True)
        ],
        shifts_figure=_shifts_figure(network, shifts),
        pooling_figure=pooling_figure(network, within, pooled),
        moved_by_pooling=int((np.abs(pooled - within) > NOTICEABLE).sum()),
        changed_on_cells=changed_on_cells(network),
    )


def _level_shifts(network: Network) -> Array:
    """(markers, 3) with their intervals: the comparison's own model, on the markers' means."""
    contrast = build_contrast(network.prepared, network.options["between"])
    pools = [row.pool for row in contrast.rows]
    scale = np.sqrt(np.mean([np.diagonal(pool.covariance) for pool in pools], axis=0))
    means = np.array([pool.mean for pool in pools]) / scale
    variance = np.array([1 / pool.freedom for pool in pools])
    effects = effects_on(contrast, means - means.mean(axis=0), variance, np.ones((2, len(scale))))
    shift = effects.mixture([0, 1])
    return np.column_stack([shift.mean, quantiles(shift.points(), INTERVAL)])


def _shifts_figure(network: Network, shifts: Array) -> Figure:
    first, second = map(shortened, difference_of(network).groups)
    order = np.argsort(shifts[:, 0])
    shift, lower, upper = shifts[order].T
    names = [network.markers[marker] for marker in order]
    colours = np.select([lower > 0, upper < 0], [POSITIVE, NEGATIVE], MUTED)
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": numbers(shift, 3),
        "y": [label(name) for name in names],
        "customdata": [[name] for name in names],
        "hovertemplate": "%{y}: %{x}<extra></extra>",
        "marker": {"color": colours.tolist(), "size": 9},
        "error_x": {
            "array": numbers(upper - shift, 3),
            "arrayminus": numbers(shift - lower, 3),
            "color": MUTED,
            "width": 0,
        },
    }
    return figure(
        "Shift in each marker’s level, with 90% intervals",
        [dots],
        xaxis=axis(f"{second} minus {first}, in standard deviations of cells", rangemode="tozero"),
        yaxis=names_axis(names),
        height=90 + 22 * len(names),
    )
