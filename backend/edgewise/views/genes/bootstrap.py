"""How often each edge of a network comes back when the samples are redrawn."""

import numpy as np
from pydantic import Field

from edgewise.core.errors import InputError
from edgewise.core.phrases import listing
from edgewise.core.progress import Progress
from edgewise.core.schema import Schema
from edgewise.models.registry import all_models, get_model
from edgewise.results.network import Network
from edgewise.views.figures import numbers

RESAMPLES_A_PART = 20


class BootstrapQuestion(Schema):
    resamples: int = Field(100, ge=10, le=1_000)


class Bootstrap(Schema):
    resamples: int
    source: list[str]
    target: list[str]
    confidence: list[float] = Field(description="The share of resamples that join the two")
    direction_confidence: list[float] = Field(description="The share that compel this direction")


def split(network: Network, question: BootstrapQuestion) -> list[list[int]]:
    if not get_model(network.model).bootstrap:
        able = listing([model.name for model in all_models() if model.bootstrap])
        raise InputError(f"The bootstrap is for {able} networks. Fit such a model first.")
    total = question.resamples
    return [[at, min(total, at + RESAMPLES_A_PART)] for at in range(0, total, RESAMPLES_A_PART)]


def run(
    network: Network, _: BootstrapQuestion, part: list[int], progress: Progress
) -> list[list[int]]:
    model = get_model(network.model)
    assert model.bootstrap
    options, pairs = model.options(**network.options), network.selected_pairs()
    sources = np.array([network.strength_in(pair) or "" for pair in pairs.tolist()])
    counts = np.zeros((2, len(pairs)), int)
    # A link that came from one population is looked for in that one's cells.
    for name in set(sources.tolist()):
        cells, rows = network.within(name).prepared, sources == name
        counts[:, rows] = model.bootstrap(cells, options, pairs[rows], range(*part), progress)
    return counts.tolist()


def combine(
    network: Network, question: BootstrapQuestion, counts: list[list[list[int]]]
) -> Bootstrap:
    joined, directed = np.sum(counts, axis=0) / question.resamples
    order = np.argsort(-joined, kind="stable")
    names = np.array(network.markers, dtype=object)[network.selected_pairs()[order]]
    return Bootstrap(
        resamples=question.resamples,
        source=names[:, 0].tolist(),
        target=names[:, 1].tolist(),
        confidence=numbers(joined[order]),
        direction_confidence=numbers(directed[order]),
    )
