"""The populations whose levels make two markers look linked in the mixed cells."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.results.network import Network
from edgewise.results.populations import population_offsets
from edgewise.views.figures import GRID, SERIES, Figure, axis, figure, label, numbers, scatter
from edgewise.views.graph.labels import shortened

NAMED = 12


def groups_figure(network: Network, pair: list[int]) -> Figure | None:
    """A dot at each population's mean, with bars of one standard deviation within it."""
    if not network.between[*pair]:
        return None
    samples = network.prepared.samples
    names, index = np.unique([one.population or "Other" for one in samples], return_inverse=True)
    counts = np.array([one.count for one in samples])

    def by_population(values: Array, weights: Array) -> Array:
        return np.array([np.bincount(index, own) for own in values.T]) / np.bincount(index, weights)

    level = np.average([one.mean[pair] for one in samples], axis=0, weights=counts)
    means = by_population(
        (population_offsets(network.prepared)[:, pair] + level) * counts[:, None], counts
    )
    squares = np.array([one.scatter[pair, pair] for one in samples])
    freedom = np.array([one.degrees_of_freedom for one in samples])
    spreads = np.sqrt(by_population(squares, freedom))
    shares = np.bincount(index, counts) / counts.sum()
    order = np.argsort(-shares, kind="stable")
    bars = [{"array": numbers(own[order], 2), "color": GRID, "width": 0} for own in spreads]
    dots = scatter(
        "markers+text",
        means[0, order],
        means[1, order],
        text=[label(shortened(names[own])) for own in order[:NAMED]],
        textposition="top center",
        cliponaxis=False,
        hovertext=[f"{label(names[own])}: {shares[own]:.0%} of the cells" for own in order],
        hoverinfo="text",
        marker={
            "size": numbers(6 + 30 * np.sqrt(shares[order]), 1),
            "color": [SERIES[place % len(SERIES)] for place in range(len(order))],
        },
        error_x=bars[0],
        error_y=bars[1],
    )
    x, y = (
        axis(shortened(network.markers[at]), showgrid=False, showline=True, zeroline=False)
        for at in pair
    )
    return figure("The groups that make it", [dots], xaxis=x, yaxis=y, height=300)
