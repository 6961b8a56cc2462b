"""Names the links that a fit shows only because the guard was off, as under a named transform."""

from dataclasses import replace

import numpy as np

from edgewise.core.messages import Note
from edgewise.core.phrases import counted, listing
from edgewise.results.network import Network
from edgewise.stats.pairs import partial_correlations, precision_of
from edgewise.stats.scatter import can_guard
from edgewise.study.summarise.from_cells import prepare_cells

MOST_CELLS = 20_000
FEWEST_A_SAMPLE = 20
FEWEST_A_MARKER = 3
# Two estimates from the same clean cells differ by less than this, and one standard error.
SAME_STRENGTH = 0.025


def with_unguarded_links_named(network: Network) -> Network:
    links = unguarded_links(network)
    if not links:
        return network
    text = (
        f"{counted(len(links), 'link')} may come from outliers, skew, a floor or unlike samples, "
        f"and {'fades' if len(links) == 1 else 'fade'} once these are guarded against: "
        f"{listing(links)}. The guard is off in this fit. Use the automatic transform, or turn on "
        "“Guard against outliers and skew” (robust)."
    )
    notes = (*network.estimate.notes, Note(level="warning", text=text))
    return replace(network, estimate=replace(network.estimate, notes=notes))


def unguarded_links(network: Network) -> list[str] | None:
    """Selected links that the guard shrinks to about nothing; None if it cannot be tried."""
    prepared, estimate = network.prepared, network.estimate
    if prepared.recipe.robust or prepared.expression or estimate.measure != "partial_correlation":
        return None
    cells, markers = prepared.cells, len(network.markers)
    rows = np.arange(0, len(cells.sample), -(-len(cells.sample) // MOST_CELLS))
    rows = rows[np.bincount(cells.sample[rows])[cells.sample[rows]] >= FEWEST_A_SAMPLE]
    pairs = network.selected_pairs()
    if not (len(pairs) and len(rows) > FEWEST_A_MARKER * markers and can_guard(len(rows), markers)):
        return None
    values, sample, covariates = cells.values[rows], cells.sample[rows], cells.covariates[rows]
    if not np.ptp(values, axis=0).all():
        return None
    plain, guarded = (
        prepare_cells(values, sample=sample, covariates=covariates, robust=robust)
        for robust in (False, True)
    )
    before = partial_correlations(precision_of(plain.correlation()), pairs)
    after = partial_correlations(precision_of(guarded.correlation()), pairs) * np.sign(before)
    error = 1 / np.sqrt(plain.freedom - markers)
    fades = (after < max(network.delta, 2 * error)) & (abs(before) - after > SAME_STRENGTH + error)
    worst = np.argsort(after - abs(before), kind="stable")
    return [" – ".join(network.markers[m] for m in pair) for pair in pairs[worst[fades[worst]]]]
