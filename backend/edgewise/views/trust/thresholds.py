"""Which links come or go under another δ or another penalty. Neither needs a refit."""

import numpy as np

from edgewise.results.estimate import Thresholds
from edgewise.results.kinds import PenaltyPath, WithPosterior
from edgewise.results.network import Network
from edgewise.views.trust.changes import Selection, compare_selections, selection_of
from edgewise.views.trust.checks import TrustCheck

PENALTY_FACTORS = (0.8, 1.25)


def check_threshold(network: Network) -> TrustCheck | None:
    estimate, delta = network.estimate, network.delta
    if isinstance(estimate, WithPosterior):
        deltas = (delta / 2, min(1.5 * delta, (1 + delta) / 2)) if delta else (0.05, 0.1)
        others = {f"δ = {other:.3g}": selection_of(network, other) for other in deltas}
        setting = f"δ = {delta:g}"
        explanation = (
            "δ is the smallest strength that counts as a link. A link near δ comes and goes with "
            "it however sure we are that the two markers are connected."
        )
    elif isinstance(estimate, PenaltyPath) and estimate.walked:
        others = _along_path(network, estimate)
        setting = f"Penalty {estimate.penalties[estimate.chosen]:.3g}"
        explanation = "The penalty sets how much a link must improve the fit to be kept."
    else:
        return None
    changes = compare_selections(network, setting, selection_of(network), others)
    return TrustCheck(
        key="threshold",
        question="Does the threshold matter?",
        # Another δ asks another question, so a link that goes with it is weak, not doubtful.
        verdict="neutral"
        if changes.table and isinstance(estimate, WithPosterior)
        else changes.verdict,
        answer=changes.sentence,
        explanation=explanation,
        table=changes.table,
    )


def _along_path(network: Network, path: PenaltyPath) -> dict[str, Selection]:
    others = {}
    for factor in PENALTY_FACTORS:
        step = np.abs(path.penalties - factor * path.penalties[path.chosen]).argmin()
        present = network.table(Thresholds(threshold=path.penalties[step])).shown
        name = f"Penalty {path.penalties[step]:.3g}"
        others[name] = Selection(pairs=path.pairs[present].tolist())
    return others
