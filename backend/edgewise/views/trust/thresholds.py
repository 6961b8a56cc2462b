"""Which links come or go under another δ or another penalty. Neither needs a refit."""

import numpy as np

from edgewise.analysis.selections import selection_of
from edgewise.models.registry import default_model
from edgewise.results.estimate import Thresholds
from edgewise.results.kinds import PenaltyPath, WithPosterior
from edgewise.results.network import Network
from edgewise.views.trust.changes import compare_selections
from edgewise.views.trust.checks import NextStep, TrustCheck

PENALTY_FACTORS = np.array([1, 0.8, 1.25])


def check_threshold(network: Network, at: Thresholds) -> TrustCheck | None:
    estimate, delta = network.estimate, network.delta if at.delta is None else at.delta
    if isinstance(estimate, WithPosterior):
        deltas = (delta / 2, min(1.5 * delta, (1 + delta) / 2)) if delta else (0.05, 0.1)
        others = {f"δ = {other:.3g}": at.model_copy(update={"delta": other}) for other in deltas}
        setting = f"δ = {delta:g}"
        explanation = (
            "δ is the smallest strength that counts as a link. A link near δ comes and goes with "
            "it however sure we are that the two markers are connected."
        )
    elif isinstance(estimate, PenaltyPath) and estimate.walked:
        stops = estimate.penalties
        asked = stops[estimate.chosen] if at.threshold is None else at.threshold
        own, *near = stops[np.abs(stops[:, None] - asked * PENALTY_FACTORS).argmin(axis=0)]
        others = {f"Penalty {other:.3g}": Thresholds(threshold=other) for other in near}
        setting = f"Penalty {own:.3g}"
        explanation = "The penalty sets how much a link must improve the fit to be kept."
    else:
        return None
    selections = {name: selection_of(network, other) for name, other in others.items()}
    changes = compare_selections(network, setting, selection_of(network, at), selections)
    verdict, answer = changes.verdict, changes.answer
    # Another δ asks another question, so a link that goes with it is weak, not doubtful.
    if changes.table and isinstance(estimate, WithPosterior):
        verdict, answer = "neutral", f"Only for links about as strong as δ. {changes.sentence}"
    with_probabilities = NextStep(
        text="Use a model that says how sure each link is.",
        button="Fit again with probabilities",
        refit={"model": default_model(network.prepared).name},
    )
    return TrustCheck(
        key="threshold",
        question="Does the threshold matter?",
        verdict=verdict,
        answer=answer,
        next_step=with_probabilities if verdict == "caution" else None,
        explanation=explanation,
        table=changes.table,
    )
