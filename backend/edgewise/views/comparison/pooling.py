"""What ignoring samples and donors would have done."""

from math import erfc

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.models.donors.replicates import Pool, own_strengths
from edgewise.results.kinds import Difference
from edgewise.results.network import Network
from edgewise.stats.pairs import partial_correlations, precision_of
from edgewise.study.prepared import Sample
from edgewise.views.figures import GRID, INK, NEGATIVE, Figure, axis, figure, label, numbers

NOTICEABLE = 0.05
NAMED_PAIRS = 3


def difference_of(network: Network) -> Difference:
    if not isinstance(network.estimate, Difference):
        raise InputError("This fit is not a comparison. Compare two conditions first.")
    return network.estimate


def compared_samples(network: Network) -> list[list[Sample]]:
    difference = difference_of(network)
    factor, groups = difference.factor, difference.groups
    samples = [sample for sample in network.prepared.samples if sample.freedom > 0]
    return [[sample for sample in samples if getattr(sample, factor) == name] for name in groups]


def within_and_pooled(network: Network) -> Array:
    """(2, pairs) partial correlations within samples, and with all their cells thrown together."""
    first, second = compared_samples(network)
    within = Pool.of(first + second).covariance
    means = [sample.mean for sample in first + second]
    counts = [sample.count for sample in first + second]
    between = np.cov(means, rowvar=False, bias=True, fweights=counts)
    precisions = precision_of(np.array([within, within + between]))
    return partial_correlations(precisions, network.estimate.pairs)


def changed_on_cells(network: Network) -> int:
    """How many pairs a z-test on cells calls changed (Benjamini-Hochberg, at the same rate)."""
    pools = [Pool.of(samples) for samples in compared_samples(network)]
    values, _ = own_strengths(pools, network.estimate.pairs)
    variance = sum(1 / max(1, pool.count - len(network.markers) - 1) for pool in pools)
    p_values = np.sort([erfc(abs(gap) / np.sqrt(2 * variance)) for gap in values[1] - values[0]])
    ranks = np.arange(1, len(p_values) + 1)
    rate = network.options["false_discovery_rate"]
    return int(ranks[p_values <= rate * ranks / len(ranks)].max(initial=0))


def pooling_figure(network: Network, within: Array, pooled: Array) -> Figure:
    names = np.array(network.markers, object)[network.estimate.pairs].tolist()
    texts = [label(" – ".join(pair)) for pair in names]
    gap = np.abs(pooled - within)
    ends = numbers([min(within.min(), pooled.min()), max(within.max(), pooled.max())])
    diagonal = {"type": "scatter", "mode": "lines", "x": ends, "y": ends, "hoverinfo": "skip"}
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": numbers(within, 3),
        "y": numbers(pooled, 3),
        "text": texts,
        "customdata": names,
        "hovertemplate": "%{text}<br>Within samples %{x}<br>Pooled %{y}<extra></extra>",
        "marker": {"color": np.where(gap > NOTICEABLE, NEGATIVE, INK).tolist(), "opacity": 0.75},
    }
    notes = [
        {
            "x": float(within[pair]),
            "y": float(pooled[pair]),
            "text": texts[pair],
            "arrowhead": 0,
            "arrowwidth": 1,
            "standoff": 4,
            "ax": -50 if pooled[pair] > within[pair] else 50,
            "ay": (-1 if pooled[pair] > within[pair] else 1) * (36 - 16 * rank),
        }
        for rank, pair in enumerate(np.argsort(-gap)[:NAMED_PAIRS])
        if gap[pair] > NOTICEABLE
    ]
    return figure(
        "Each pair’s strength, pooled against within samples",
        [diagonal | {"line": {"color": GRID, "width": 2}}, dots],
        xaxis=axis("Within samples (partial correlation)"),
        yaxis=axis("All cells pooled"),
        annotations=notes,
        showlegend=False,
        height=400,
    )
