"""What the model believed before it saw any cells."""

from functools import partial

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.registry import get_model
from edgewise.results.estimate import Thresholds
from edgewise.results.kinds import LinkPosterior
from edgewise.results.network import Network
from edgewise.stats.posterior import Posterior
from edgewise.views.figures import MUTED, POSITIVE, Figure, axis, figure, rule_at, scatter
from edgewise.views.trust.checks import NextStep, TrustCheck

_check = partial(TrustCheck, key="prior", question="What did the model assume?")
SIZES = np.arange(41) / 50


def check_prior(network: Network, at: Thresholds) -> TrustCheck | None:
    model, estimate = get_model(network.model), network.estimate
    if model.prior_strengths is None or not isinstance(estimate, LinkPosterior):
        return None
    if estimate.donors:
        unit = estimate.donors.unit
        answer = (
            f"With several {unit}s, a link's probability comes from how consistently they show it. "
            "How many links to expect, and how strong, is learned from all the pairs."
        )
        return _check(verdict="neutral", answer=answer)
    options, posterior = model.options.model_validate(network.options), estimate.posterior
    strengths = model.prior_strengths(network.prepared, options)
    delta, table = network.delta if at.delta is None else at.delta, network.table(at)
    before = float((np.abs(strengths) > delta).mean())
    selected, noun = posterior.probability(delta, at.rule)[table.lines], network.prepared.row_noun
    # Odds of under 3 to 1 from the data are conventionally "barely worth mentioning".
    unearned = int((selected * (1 - before) < 3 * before * (1 - selected)).sum())
    answer = (
        f"Before seeing any {noun}s, the model gives each pair a probability of {before:.2f} of a "
        f"link stronger than {delta:g}. "
    )
    if unearned:
        answer += (
            f"For {unearned} of the {len(selected)} links shown, your {noun}s add little to that."
        )
    elif len(selected):
        answer += f"Your {noun}s at least triple those odds for every link shown."
    return _check(
        verdict="caution" if unearned else "good",
        answer=answer.strip(),
        next_step=_ask_more(before) if unearned else None,
        explanation="This starting belief is the prior. It is the same for every pair, and matters "
        f"less the more {noun}s there are. Its standard deviation is {strengths.std():.2f}.",
        figures=[_curves(strengths, posterior, delta, at.rule, noun)],
    )


def _ask_more(before: float) -> NextStep:
    """The probability at which the prior's odds are tripled."""
    earned = min(1, float(np.ceil(300 * before / (1 + 2 * before))) / 100)
    return NextStep(
        text="Show only the links that the data have earned.",
        button=f"Ask for {earned:.0%} sure",
        threshold=earned,
    )


def _curves(
    strengths: Array, posterior: Posterior, delta: float, rule: str | None, noun: str
) -> Figure:
    ordered = np.sort(np.abs(strengths))
    before = 1 - np.searchsorted(ordered, SIZES, "right") / len(ordered)
    after = np.array([posterior.probability(size, rule).mean() for size in SIZES])
    lines = [
        scatter("lines", SIZES, shares, name=name, line=line)
        for name, shares, line in (
            ("The prior alone", before, {"color": MUTED, "dash": "dash"}),
            (f"With your {noun}s", after, {"color": POSITIVE}),
        )
    ]
    return figure(
        "The share of pairs with a link at least this strong",
        lines,
        xaxis=axis("Strength (absolute partial correlation)"),
        yaxis=axis("Share of pairs", rangemode="tozero", tickformat=".0%"),
        shapes=[rule_at(delta)],
    )
