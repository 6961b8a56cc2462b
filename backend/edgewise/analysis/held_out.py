"""A method's networks of growing size, and how well each fits samples, seen or held out."""

from collections.abc import Iterator

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.models.model import SizedNetwork
from edgewise.models.rankings import correlation_sequence
from edgewise.models.registry import get_model
from edgewise.results.network import Network
from edgewise.study.summarise.from_cells import prepare_matrix

BASELINE = "correlation"


def held_out_rows(samples: int) -> Array:
    """A fifth of the samples, in five runs: replicates are mostly neighbours in a table."""
    return np.arange(samples) * 25 // samples % 5 == 2


def scored_sequence(
    network: Network,
    method: str,
    sizes: list[int],
    regulators: list[str],
    held_out: bool,
    progress: Progress,
) -> Iterator[tuple[SizedNetwork, float]]:
    """Each network, and its log-likelihood a sample and gene over that of no edges."""
    prepared = network.prepared
    learnt = judged = prepared.cells.centred.astype(np.float64)
    if held_out:
        rows = held_out_rows(len(judged))
        varies = np.ptp(judged[~rows], axis=0) > 0
        learnt, judged = judged[~rows][:, varies], judged[rows][:, varies]
        prepared = prepare_matrix(learnt, np.array(network.markers)[varies].tolist())
    standard = (judged - learnt.mean(axis=0)) / learnt.std(axis=0)
    moments = standard.T @ standard / len(standard)
    without_edges = -(np.trace(moments) + len(moments) * np.log(2 * np.pi)) / 2
    if method == BASELINE:
        sequence = correlation_sequence(prepared, regulators, sizes)
    else:
        model, given = get_model(method), {"regulators": regulators} if regulators else {}
        assert model.sequence
        sequence = model.sequence(
            prepared, model.options(seed=network.seed, **given), sizes, progress
        )
    for each in sequence:
        yield each, float(each.precision.log_likelihood(moments) - without_edges) / len(moments)
