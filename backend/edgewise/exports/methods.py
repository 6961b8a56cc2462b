"""A paragraph for a paper's methods section, and the recipe that repeats the analysis."""

import json
from math import isfinite

import numpy as np

from edgewise.core.phrases import counted
from edgewise.exports.display import Display
from edgewise.models.registry import get_model
from edgewise.results.kinds import Difference, PenaltyPath, WithPosterior
from edgewise.results.network import Network, OwnNetwork
from edgewise.study.methods import describe_preparation

LIBRARY_NAMES = {"edgewise": "Edgewise", "numpy": "NumPy", "numba": "Numba", "pymc": "PyMC"}
RULE_WORDS = {
    "and": ", judged by the smaller of their two regression coefficients (AND rule)",
    "or": ", judged by the larger of their two regression coefficients (OR rule)",
    "symmetric": ", judged by the geometric mean of their two regression coefficients",
}


def methods_text(network: Network, display: Display) -> str:
    before, after = fixed_text(network)
    moving = selection_sentence(network, display), reference_sentence(network, display)
    return " ".join(filter(None, [before, *moving, after]))


def fixed_text(network: Network) -> tuple[str, str]:
    """What stands before and after the sentences that follow the sliders."""
    versions = [f"{LIBRARY_NAMES.get(name, name)} {v}" for name, v in network.versions.items()]
    sentences = [
        *describe_preparation(
            network.prepared,
            network.samples,
            pooled=not network.estimate.across_conditions,
            uses_means=network.estimate.uses_means,
        ),
        f"The network is that of one population alone: {network.name}."
        if isinstance(network, OwnNetwork)
        else "",
        network.estimate.method,
        convergence_sentence(network),
    ]
    software = (
        f"Computations were run in {versions[0]} ({', '.join(versions[1:])}) "
        f"with random seed {network.seed}.\n"
    )
    citations = [*network.prepared.citations, *get_model(network.model).citations]
    references = "\n".join(["", "References", *citations, ""]) if citations else ""
    return " ".join(filter(None, sentences)), software + references


def significant(value: float | None, digits: int = 6) -> str:
    """Never with an exponent."""
    return np.format_float_positional(value or 0.0, digits, False, False, trim="-")


def convergence_sentence(network: Network) -> str:
    run = network.convergence
    figures = [
        template.format(value)
        for template, value in (
            ("the largest R-hat was {:.2f}", run.r_hat),
            ("the smallest effective sample size was {:,.0f}", run.effective_draws),
        )
        if value is not None and isfinite(value)
    ]
    sentences = [f"Over all pairs, {' and '.join(figures)}."] if figures else []
    if not run.settled:
        sentences.append("The fit had not converged when it stopped.")
    return " ".join(sentences)


def selection_sentence(network: Network, display: Display) -> str:
    """An offline report words this sentence and the next in frontend/src/result/methods.ts."""
    estimate, threshold = network.estimate, display.threshold
    table = network.table(display)
    shown, rate = f"The network shows {counted(len(table.lines), 'edge')}", table.rate
    false, expected = table.expected_false, ""
    if false is not None and len(table.lines):
        amount = "below 0.1" if false < 0.05 else f"{false:.{1 if false < 10 else 0}f}"
        expected = f", and the expected number of false edges is {amount}"
    if threshold is None and rate is None and not isinstance(estimate, WithPosterior):
        return f"{shown}, as selected by the model{expected}."
    if false is None:
        scale = "penalty" if isinstance(estimate, PenaltyPath) and estimate.walked else "score"
        return f"{shown}, at a {scale} of {significant(threshold, 3)} that the user set afterwards."
    return f"{selection_rule(network, display)} {shown}{expected}."


def selection_rule(network: Network, display: Display) -> str:
    """Without a count, so that it holds for several networks."""
    estimate, threshold, table = network.estimate, display.threshold, network.table(display)
    rate = table.rate
    if threshold is None and rate is None and not isinstance(estimate, WithPosterior):
        return "Pairs were selected by the model."
    if table.sure is None:
        return f"Pairs were selected at a threshold of {significant(threshold, 3)}."
    event = "a link"
    if isinstance(estimate, WithPosterior):
        delta = network.delta if display.delta is None else display.delta
        measure = "a change" if isinstance(estimate, Difference) else "a partial correlation"
        size = f"larger than {significant(delta)} in size" if delta else "other than zero"
        event = f"{measure} {size}"
        if len(estimate.posterior.sizes) > 1:
            event += RULE_WORDS[display.rule or next(iter(estimate.posterior.sizes))]
    if rate is not None:
        rule = f"selected at a false-discovery rate of {significant(100 * rate)}% for {event}"
    else:
        least = 0.5 if threshold is None else threshold
        rule = f"drawn if they had a posterior probability above {significant(least)} of {event}"
    return f"Pairs were {rule}."


def reference_sentence(network: Network, display: Display) -> str:
    score = network.table(display).scoring()
    if score is None or network.reference is None or network.match is None:
        return ""
    return (
        f'Against the reference "{network.reference.name}" ({counted(score.known, "pair")}), the '
        f"ranking had an average precision of {significant(score.average_precision, 3)} "
        f"(chance {significant(score.chance, 2)}). {network.match.method(network.markers)}"
    ).strip()


def write_methods(network: Network, display: Display) -> bytes:
    return methods_text(network, display).encode()


def write_recipe(network: Network, display: Display) -> bytes:
    """The body of the request that gives this network again, at the δ on screen."""
    recipe = network.prepared.recipe.model_dump(mode="json", exclude_defaults=True)
    request = {"model": network.model, **network.options, "recipe": recipe}
    if "delta" in request and display.delta is not None:
        request["delta"] = display.delta
    return json.dumps(request, indent=2, ensure_ascii=False).encode()
