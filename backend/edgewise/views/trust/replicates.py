"""The replicate study: what smaller experiments would have found, and so how many cells suffice."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from edgewise.analysis.refits import SubsetScores, prepare_again, refit, score_subset
from edgewise.core.errors import InputError, LimitError
from edgewise.core.progress import Progress
from edgewise.core.schema import Schema
from edgewise.models.model import Model
from edgewise.models.registry import all_models
from edgewise.results.network import Network
from edgewise.results.reference import Match
from edgewise.stats.mcmc.diagnostics import LARGEST_ERROR
from edgewise.views.declarations import Analysis
from edgewise.views.trust.replicate_report import Replicates, report_replicates

SMALLEST_SIZE = 20
USUAL_SIZES = (25, 50, 100, 200, 400, 1000, 2500, 10_000)
USUAL_A_SAMPLE = 10
MOST_FITS = 400


class ReplicateQuestion(Schema):
    sizes: list[Annotated[int, Field(ge=SMALLEST_SIZE)]] = Field(
        [], max_length=12, description="Cells in a subset; by default a range that suits the data"
    )
    models: list[str] = Field([], description="The models to fit; by default the network's own")
    subsets: int = Field(8, ge=2, le=50, description="Disjoint subsets a size, where cells allow")


def usual_sizes(network: Network) -> list[int]:
    prepared = network.prepared
    fewest, most = USUAL_A_SAMPLE * len(prepared.samples), len(prepared.cells.values) // 2
    sizes = [size for size in USUAL_SIZES if min(fewest, most / 3) <= size <= most]
    return sizes[-5:]


def models_for(network: Network) -> list[Model[Any]]:
    """Those that can be fitted to subsets of this network's cells."""
    if network.estimate.across_conditions:
        return []
    return [
        model
        for model in all_models()
        if not model.result.across_conditions
        and (network.prepared.kind in model.suits or model.name == network.model)
        and len(network.markers) <= model.max_markers
    ]


def _split(network: Network, question: ReplicateQuestion) -> list[dict[str, Any]]:
    stored, noun = len(network.prepared.cells.values), network.prepared.row_noun
    offered = [model.name for model in models_for(network)]
    if not offered:
        raise InputError(
            f"A {network.model} fit cannot be repeated on subsets. Use an ordinary network."
        )
    models = list(dict.fromkeys(question.models or [network.model]))
    for name in models:
        if name not in offered:
            raise InputError(f'"{name}" cannot be used here. Choose from: {", ".join(offered)}.')
    if stored < 2 * SMALLEST_SIZE:
        raise InputError(f"Two subsets need {2 * SMALLEST_SIZE} {noun}s, and there are {stored}.")
    sizes = sorted(set(question.sizes or usual_sizes(network) or [SMALLEST_SIZE]))
    if 2 * sizes[-1] > stored:
        raise InputError(
            f"Two subsets of {sizes[-1]:,} do not fit into the {stored:,} {noun}s kept with this "
            f"network. Choose sizes up to {stored // 2:,}."
        )
    parts = [
        {"model": name, "size": size, "subsets": min(question.subsets, stored // size)}
        for name in models
        for size in sizes
    ]
    fits = len(models) * sum(min(question.subsets, stored // size) for size in sizes)
    if fits > MOST_FITS:
        raise LimitError(
            f"That is {fits} fits, and the limit is {MOST_FITS}. "
            "Choose fewer models, sizes or subsets."
        )
    return parts


def _run(network: Network, _: ReplicateQuestion, part: dict[str, Any], progress: Progress) -> Any:
    size, subsets = part["size"], part["subsets"]
    order = np.random.default_rng(network.seed).permutation(len(network.prepared.cells.values))
    chosen = network.selected_pairs()
    full = Match(chosen, len(network.markers))
    scores = []
    for done, rows in enumerate(order[: size * subsets].reshape(subsets, size)):

        def report(stage: str, fraction: float | None = None, done: int = done) -> None:
            progress(f"Fitting subsets of {size:,}", (done + (fraction or 0)) / subsets)

        prepared = prepare_again(network.prepared, rows)
        # Means over subsets need less precision than a published network.
        again = refit(
            network, prepared, report, part["model"], {"target_error": 0.8 * LARGEST_ERROR}
        )
        scores.append(score_subset(again, full, network.match).model_dump())
    return scores


def _combine(network: Network, question: ReplicateQuestion, outcomes: list[Any]) -> Replicates:
    scores = {
        (part["model"], part["size"]): [SubsetScores.model_validate(each) for each in outcome]
        for part, outcome in zip(_split(network, question), outcomes, strict=True)
    }
    return report_replicates(network, scores)


REPLICATES = Analysis(
    name="replicates",
    sentence="Refit on disjoint subsets of the cells, to see how many cells the network needs.",
    question=ReplicateQuestion,
    answer=Replicates,
    split=_split,
    run=_run,
    combine=_combine,
)
