"""One pair of an ordinary fit, batch by batch."""

import numpy as np
from pydantic import Field

from edgewise.analysis.comparison import by_batch, pair_number
from edgewise.analysis.given import pair_indices
from edgewise.core.errors import InputError
from edgewise.core.schema import Schema
from edgewise.results.network import Network
from edgewise.views.evidence.edge import Pair, offline_pairs
from edgewise.views.figures import (
    MUTED,
    POSITIVE,
    Figure,
    axis,
    figure,
    label,
    names_axis,
    numbers,
    scatter,
)


class Batches(Schema):
    strengths: dict[str, float] = Field(description="By batch, the mean over its donors")
    figure: Figure


def offline(network: Network) -> list[Pair]:
    return offline_pairs(network) if by_batch(network) else []


def batches(network: Network, asked: Pair) -> Batches:
    if not (found := by_batch(network)):
        raise InputError("This fit does not have replicates in several batches.")
    pair = pair_number(network, pair_indices(network, asked.source, asked.target))
    names = list(found)
    own = [values[:, pair] for values, _ in found.values()]
    # Donors count alike, unless one has very few cells.
    weights = [1 / (variance + np.median(variance)) for _, variance in found.values()]
    means = np.tanh([np.average(z, weights=w) for z, w in zip(own, weights, strict=True)])
    dots = scatter(
        "markers",
        numbers(np.tanh(np.concatenate(own)), 3),
        [label(name) for name, z in zip(names, own, strict=True) for _ in z],
        name="Each replicate",
        hovertemplate="%{x}<extra></extra>",
        marker={"color": MUTED, "size": 6, "opacity": 0.7},
    )
    typical = scatter(
        "markers",
        numbers(means, 3),
        list(map(label, names)),
        name="The batch",
        hovertemplate="%{y}: %{x}<extra></extra>",
        marker={"color": POSITIVE, "size": 10, "symbol": "diamond"},
    )
    return Batches(
        strengths=dict(zip(names, numbers(means), strict=True)),
        figure=figure(
            "In each batch",
            [dots, typical],
            xaxis=axis("Strength (partial correlation ρ)", rangemode="tozero"),
            yaxis=names_axis(names, autorange="reversed"),
            height=110 + 20 * len(names),
        ),
    )
