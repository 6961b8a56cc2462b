"""Links that noise in one marker would explain."""

import numpy as np

from edgewise.analysis.diagnostics.measurement_error import error_shares
from edgewise.core.arrays import Array
from edgewise.core.phrases import counted
from edgewise.results.kinds import Difference
from edgewise.results.network import Network
from edgewise.stats.pairs import EVERY_PAIR_UP_TO, precision_of
from edgewise.views.trust.checks import TrustCheck, link_name, table_of

QUESTION = "Could a noisy marker explain a link?"
PLAUSIBLE_SHARE = 0.45
FEWEST_A_MARKER = 3


def check_noise(network: Network, links: Array) -> TrustCheck | None:
    estimate, prepared, markers = network.estimate, network.prepared, len(network.markers)
    if estimate.directed or isinstance(estimate, Difference):
        return None
    if any("counting" in sample.corrections for sample in prepared.samples):
        return None
    if not 2 < markers <= min(EVERY_PAIR_UP_TO, prepared.degrees_of_freedom / FEWEST_A_MARKER):
        return None
    shares = error_shares(precision_of(prepared.correlation()), links)
    least, noisy = shares.min(axis=1), shares.argmin(axis=1)
    rows = [
        [link_name(network, links[link]), network.markers[noisy[link]], f"{least[link]:.1%}"]
        for link in np.argsort(least, kind="stable")
        if least[link] <= PLAUSIBLE_SHARE
    ]
    answer = f"No link would vanish with {PLAUSIBLE_SHARE:.0%} noise in a marker between its ends."
    if rows:
        name, marker, share = rows[0]
        answer = (
            f"Possibly, for {len(rows):,} of {counted(len(links), 'link')}. {name} would vanish if "
            f"{share} of the variation in {marker} were measurement noise."
        )
    return TrustCheck(
        key="noise",
        question=QUESTION,
        verdict="neutral" if rows else "good",
        answer=answer,
        explanation="A marker that lies between two others leaves them linked if it is measured "
        "with noise. The cells cannot show how much there is.",
        table=table_of(
            "Links that noise would explain", ["Link", "Noisy marker", "Noise needed"], rows
        ),
    )
