"""Which links change under a sparser or denser prior, or on ranks."""

from typing import Any

import numpy as np

from edgewise.analysis.refits import prepare_again, refit
from edgewise.analysis.selections import Pair, Selection, moved_as, selection_of
from edgewise.core.progress import Progress
from edgewise.results.kinds import LinkPosterior
from edgewise.results.network import Network
from edgewise.views.declarations import Analysis, NoQuestion
from edgewise.views.figures import SERIES, Figure, axis, figure, label, rule_at, scatter
from edgewise.views.graph.labels import shortened
from edgewise.views.trust.changes import compare_selections
from edgewise.views.trust.checks import TrustCheck, link_name, look_at
from edgewise.views.trust.convergence import step_to_settle

RANKS, STORED = "ranks", "stored"
THIS_FIT, ON_RANKS = "This fit", "The rank transform"
MOST_PLOTTED = 20


def _other_priors(network: Network) -> dict[str, dict[str, Any]]:
    """None with several donors: the prior learned across them takes the model's place."""
    estimate = network.estimate
    if isinstance(estimate, LinkPosterior) and not estimate.donors:
        return estimate.other_priors
    return {}


def _split(network: Network, _: NoQuestion) -> list[str]:
    prepared = network.prepared
    parts = list(_other_priors(network))
    if prepared.recipe.transform != "rank":
        parts.append(RANKS)
        if len(prepared.cells.values) < prepared.count:
            parts.append(STORED)
    return parts or [STORED]


def _run(network: Network, _: NoQuestion, part: str, progress: Progress) -> Any:
    prepared = network.prepared
    if part in (RANKS, STORED):
        rows = np.arange(len(prepared.cells.values))
        prepared = prepare_again(prepared, rows, ranks=part == RANKS)
    again = refit(network, prepared, progress, changes=_other_priors(network).get(part))
    return {
        "settled": again.convergence.settled,
        "links": selection_of(again).model_dump(mode="json"),
    }


def _combine(network: Network, question: NoQuestion, outcomes: list[Any]) -> TrustCheck:
    parts = zip(_split(network, question), outcomes, strict=True)
    found = {part: Selection.model_validate(outcome["links"]) for part, outcome in parts}
    base = selection_of(network)
    others = {f"A {name} prior": found[name] for name in _other_priors(network)}
    explanation = (
        "A sparser prior expects fewer links, and a denser one more. " if others else ""
    ) + "The rank transform keeps only the order of each marker's values, and does no more."
    if RANKS not in found:
        others = others or {"A second fit": found[STORED]}
    elif STORED in found:
        others[ON_RANKS] = moved_as(base, found[STORED], found[RANKS])
        explanation += (
            f" It was tried on {len(network.prepared.cells.values):,} of the cells, beside a fit "
            "to those same cells, and shows only what differs between the two."
        )
    else:
        others[ON_RANKS] = found[RANKS]
    changes = compare_selections(network, THIS_FIT, base, others)
    settled = all(outcome["settled"] for outcome in outcomes)
    next_step = None if settled else step_to_settle(network)
    if settled and changes.verdict == "caution":
        next_step = look_at(
            [network.markers[marker] for marker in changes.lost[0]],
            "Report the links that dropped out as tentative, or leave them out.",
        )
    return TrustCheck(
        key="sensitivity",
        question="Would other assumptions give other links?",
        verdict=changes.verdict if settled else "caution",
        answer=changes.answer if settled else f"Not every refit settled. {changes.sentence}",
        next_step=next_step,
        explanation=explanation,
        figures=_dots(network, {THIS_FIT: base} | others),
        table=changes.table,
    )


def _dots(network: Network, selections: dict[str, Selection]) -> list[Figure]:
    def probabilities(pair: Pair) -> list[float]:
        return [selection.probability.get(pair, 0) for selection in selections.values()]

    pairs = dict.fromkeys(pair for each in selections.values() for pair in each.probability)
    contested = [pair for pair in pairs if max(probabilities(pair)) > 0.2]
    shown = sorted(contested, key=lambda pair: -np.ptp(probabilities(pair)))[:MOST_PLOTTED]
    shown.sort(key=probabilities)
    dots = [
        scatter(
            "markers",
            [selection.probability.get(pair, 0) for pair in shown],
            list(range(len(shown))),
            name=name,
            text=[label(link_name(network, pair)) for pair in shown],
            hovertemplate="%{text}: %{x:.2f}",
            marker={"symbol": symbol, "size": 9, "color": colour},
        )
        for (name, selection), symbol, colour in zip(
            selections.items(),
            ("circle", "triangle-left-open", "triangle-right-open", "diamond-open"),
            SERIES,
            strict=False,
        )
    ]
    chart = figure(
        "Each link's probability under each assumption"
        if len(shown) == len(contested)
        else f"The {len(shown)} links whose probability moves most",
        dots,
        xaxis=axis("Probability", range=[-0.03, 1.03]),
        yaxis=axis(
            tickvals=list(range(len(shown))),
            ticktext=[label(shortened(link_name(network, pair))) for pair in shown],
            zeroline=False,
        ),
        shapes=[rule_at(0.5)],
        height=130 + 22 * len(shown),
    )
    return [chart] if shown else []


SENSITIVITY = Analysis(
    name="sensitivity",
    sentence="Which links change under a sparser or denser prior, or the rank transform.",
    question=NoQuestion,
    answer=TrustCheck,
    split=_split,
    run=_run,
    combine=_combine,
    uses_reference=False,
)
