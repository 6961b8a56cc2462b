"""Would another run give the same answer?"""

from functools import partial

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.phrases import counted
from edgewise.models.registry import get_model
from edgewise.models.sampling.options import MOST_EFFORT
from edgewise.results.kinds import LinkPosterior
from edgewise.results.network import Network
from edgewise.stats.mcmc.diagnostics import LARGEST_ERROR, LARGEST_R_HAT, Convergence
from edgewise.views.figures import MUTED, POSITIVE, Figure, axis, figure, label, numbers, scatter
from edgewise.views.trust.checks import (
    MOST_ROWS,
    NextStep,
    TrustCheck,
    TrustFact,
    TrustTable,
    change_set_up,
    link_name,
    table_of,
)

_check = partial(TrustCheck, key="convergence", question="Has the calculation settled?")
MOST_POINTS = 1500


def check_convergence(network: Network) -> TrustCheck:
    check = _answer(network)
    if network.convergence.settled:
        return check
    return check.model_copy(update={"next_step": step_to_settle(network)})


def step_to_settle(network: Network) -> NextStep:
    options = get_model(network.model).options.model_validate(network.options).model_dump()
    if not network.convergence.chains:
        if options.get("exact") is False:
            text = "Use the sampler, which is slower."
            return NextStep(text=text, button="Fit again by sampling", refit={"exact": True})
    elif options.get("effort", MOST_EFFORT) < MOST_EFFORT:
        effort = min(MOST_EFFORT, 4 * max(1, options["effort"]))
        text = "Give the sampler more time."
        return NextStep(text=text, button="Fit again for longer", refit={"effort": effort})
    return change_set_up("Choose fewer markers, or ask for fewer links.")


def _answer(network: Network) -> TrustCheck:
    estimate, convergence = network.estimate, network.convergence
    if not convergence.chains and isinstance(estimate, LinkPosterior):
        return _approximated(convergence)
    if not convergence.chains:
        return _without_chains(network)
    figures, table, steadiness = [], None, ""
    if isinstance(estimate, LinkPosterior) and estimate.error is not None:
        probability, error = estimate.posterior.probability(network.delta), estimate.error
        noisiest = np.argsort(-error, kind="stable")[:MOST_POINTS]
        figures = [
            _errors(network, probability, error, noisiest),
            *_traces(network, estimate, noisiest[0]),
        ]
        table = _table(network, estimate, probability, error, noisiest[:MOST_ROWS])
        steadiness = (
            ", and another seed would move no link's probability by much more than "
            f"{max(0.01, 2 * error.max()):.2f}"
        )
    elif isinstance(estimate, LinkPosterior):
        figures = _traces(network, estimate, int(estimate.r_hat.argmax()))
    if convergence.settled:
        answer = f"Yes. {convergence.chains} independent runs agree{steadiness}."
    else:
        answer = (
            "No. The sampler reached its limit before its runs agreed, so another seed may give "
            "another network."
        )
    return _check(
        verdict="good" if convergence.settled else "problem",
        answer=answer,
        explanation="Probabilities come from drawing many possible networks, in several separate "
        "runs (chains). This check is about that arithmetic, not about your data.",
        facts=_facts(convergence),
        figures=figures,
        table=table,
    )


def _approximated(convergence: Convergence) -> TrustCheck:
    return _check(
        verdict="good" if convergence.settled else "problem",
        answer="Yes. There are enough cells for a quick approximation, which passed its own check."
        if convergence.settled
        else "No. The quick approximation is too rough here.",
        explanation="The probabilities were calculated (by expectation propagation), not found by "
        "drawing many possible networks. They are usually within 0.03 of what drawing gives; "
        "Always sample, under Advanced, does that. This check is about that arithmetic, not about "
        "your data.",
    )


def _without_chains(network: Network) -> TrustCheck:
    convergence = network.convergence
    steps = f" after {counted(convergence.draws, 'step')}" if convergence.draws else ""
    return _check(
        verdict="good" if convergence.settled else "problem",
        answer=f"Yes. The calculation finished{steps}."
        if convergence.settled
        else f"No. The calculation stopped{steps} without reaching its answer.",
        explanation="This model gives one best network and no probabilities, so it cannot say how "
        "sure it is. Trying other assumptions shows which links are stable."
        if network.probability() is None
        else "",
    )


def _facts(convergence: Convergence) -> list[TrustFact]:
    agreement = f"1 is perfect; {LARGEST_R_HAT} is the limit"
    noise = f"The largest Monte Carlo error; {LARGEST_ERROR} is the limit"
    figures = (
        ("Agreement (R-hat)", convergence.r_hat, ".3f", agreement),
        ("Effective draws", convergence.effective_draws, ",.0f", "For the slowest link"),
        ("Noise in a probability", convergence.largest_error, ".3f", noise),
        ("Divergences", convergence.divergences, ",d", "Draws on which the sampler lost its way"),
        ("Draws", convergence.draws, ",d", f"From {convergence.chains} chains, after warm-up"),
    )
    return [
        TrustFact(name=name, value=format(value, style), meaning=meaning)
        for name, value, style, meaning in figures
        if value is not None
    ]


def _errors(network: Network, probability: Array, error: Array, shown: Array) -> Figure:
    points = scatter(
        "markers",
        probability[shown],
        error[shown],
        text=[label(link_name(network, pair)) for pair in network.estimate.pairs[shown]],
        marker={"color": POSITIVE, "opacity": 0.7},
        hovertemplate="%{text}: %{x:.2f} ± %{y:.3f}<extra></extra>",
        showlegend=False,
    )
    limit = scatter(
        "lines",
        [0, 1],
        [LARGEST_ERROR] * 2,
        name="Limit",
        line={"color": MUTED, "dash": "dash", "width": 1},
    )
    return figure(
        f"The noise in each link's probability at δ = {network.delta:g}",
        [points, limit],
        xaxis=axis("Probability", range=[-0.03, 1.03]),
        yaxis=axis("Monte Carlo error", rangemode="tozero"),
    )


def _traces(network: Network, estimate: LinkPosterior, pair: int) -> list[Figure]:
    lines = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": f"Chain {number}",
            "y": numbers(draws, 3),
            "line": {"width": 1},
            "opacity": 0.75,
        }
        for number, draws in enumerate(estimate.posterior.draws[:, :, pair], 1)
    ]
    name = link_name(network, network.estimate.pairs[pair])
    title = f"The noisiest link, {name}: the chains should overlap"
    return [figure(title, lines, xaxis=axis("Draw (thinned)"), yaxis=axis("Strength"))]


def _table(
    network: Network, estimate: LinkPosterior, probability: Array, error: Array, shown: Array
) -> TrustTable | None:
    columns = {
        "Probability": (probability, ".2f"),
        "Monte Carlo error": (error, ".3f"),
        "R-hat": (estimate.r_hat, ".3f"),
        "Effective draws": (estimate.effective_draws, ",.0f"),
    }
    rows = [
        [
            link_name(network, network.estimate.pairs[pair]),
            *(format(values[pair], style) for values, style in columns.values()),
        ]
        for pair in shown
    ]
    return table_of(f"The noisiest links at δ = {network.delta:g}", ["Link", *columns], rows)
