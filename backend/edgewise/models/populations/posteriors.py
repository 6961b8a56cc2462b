"""Each pair takes the posterior of the population in which it shows most."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from edgewise.core.arrays import Array
from edgewise.models.sampling.summary import convergence_warnings
from edgewise.results.kinds import GraphPosterior, LinkPosterior
from edgewise.results.populations import PopulationFit
from edgewise.stats.posterior import INTERVAL, Posterior
from edgewise.stats.selection import best_of, discounted

SURER, STRONGER = 0.05, 1.5
"""By how much more probability, or how many times the size, a population must beat the pool."""
STRONG = 0.25
WEAKEST_LONE_LINK = 0.2
"""A few misassigned cells, or a dim marker's noise, make weaker ones in a single population."""


def with_own_links(
    pooled: LinkPosterior, populations: Sequence[PopulationFit], delta: float
) -> LinkPosterior:
    """Each pair takes a population's posterior where that shows more than the pooled one.

    Either is a lower bound on the probability of a link in at least one population.
    """
    # A link from one donor's cells must not stand among links that hold across donors.
    candidates = {
        each.name: each.estimate
        for each in populations
        if isinstance(each.estimate, LinkPosterior) and (each.estimate.donors or not pooled.donors)
    }
    if not candidates:
        return pooled
    count = len(populations)
    shown = [best_of(own.posterior, count) for own in candidates.values()]
    sure = np.array([posterior.probability(delta) for posterior in shown])
    size = np.array([posterior.expected_size() for posterior in shown])
    surer = sure > pooled.posterior.probability(delta) + SURER
    stronger = (sure > 0.9) & (size > STRONGER * pooled.posterior.expected_size())
    backed = (size > WEAKEST_LONE_LINK) | (pooled.posterior.probability(delta) > 0.5)
    # Among populations that are about as sure, the one with the strongest link speaks.
    merit = np.where((surer | stronger) & backed, sure + size / 10, -1)
    best = np.where(merit.max(axis=0) > 0, merit.argmax(axis=0), -1)
    combined = pooled
    for index, own in enumerate(candidates.values()):
        if (best == index).any():
            combined = _with_rows(combined, own, shown[index], best == index, count, delta)
    method = (
        f"The same model was fitted to each of {count} populations alone. Where one of them "
        "made a link more probable than all together did, or half as strong again, the pair took "
        f"that population's posterior, with the odds of exceeding any size divided by {count} to "
        "allow for the choice, which lowers the strength a little. A link that was unlikely in all "
        f"together had to be stronger than {WEAKEST_LONE_LINK} for that. An edge thus stands for a "
        "link within at least one population."
    )
    quick = sum(not own.convergence.chains for own in candidates.values())
    if quick != (0 if pooled.convergence.chains else len(candidates)):
        method += (
            f" Of these posteriors, {quick} came from expectation propagation and "
            f"{len(candidates) - quick} from sampling."
        )
    return replace(
        combined,
        strength_in=np.array([*candidates, ""])[best],
        method=f"{pooled.method} {method}",
    )


def _with_rows(
    whole: LinkPosterior,
    own: LinkPosterior,
    shown: Posterior,
    rows: Array,
    count: int,
    delta: float,
) -> LinkPosterior:
    def merged(old: Array, new: Array) -> Array:
        return np.where(rows.reshape(-1, *[1] * (old.ndim - 1)), new, old)

    before = whole.posterior
    length = before.draws.shape[1]
    draws = shown.draws[:, np.arange(length) * shown.draws.shape[1] // length]
    lower, upper = np.quantile(shown.draws, INTERVAL, axis=(0, 1), method="nearest") + np.float64(0)
    changes = {
        "strength": shown.draws.mean(axis=(0, 1), dtype=np.float64),
        "lower": lower,
        "upper": upper,
        "r_hat": own.r_hat,
        "effective_draws": own.effective_draws,
        "error": own.error,
        "shrinkage_weight": own.shrinkage_weight,
    }
    figures: dict[str, Any] = {
        name: merged(getattr(whole, name), new) for name, new in changes.items() if new is not None
    }
    whole = replace(
        whole,
        posterior=Posterior(
            np.where(rows, draws, before.draws),
            merged(before.inclusion, shown.inclusion),
            {rule: merged(sizes, shown.sizes[rule]) for rule, sizes in before.sizes.items()},
        ),
        **figures,
    )
    if own.doubt is not None or whole.doubt is not None:
        old_doubt, new_doubt = ("" if e.doubt is None else e.doubt for e in (whole, own))
        whole = replace(whole, doubt=np.where(rows, new_doubt, old_doubt))
    if whole.donors and own.donors:
        whole = replace(
            whole, donors=replace(whole.donors, seen=merged(whole.donors.seen, own.donors.seen))
        )
    if (old := whole.reversed_order) and (new := own.reversed_order):
        probability = merged(old.probability, discounted(new.probability, count))
        whole = replace(
            whole,
            reversed_order=replace(
                old,
                probability=probability,
                strength=merged(old.strength, new.strength),
                difference=probability - whole.posterior.probability(delta),
            ),
        )
    if whole.convergence.settled and not own.convergence.settled:
        notes = (*convergence_warnings(own.convergence), *whole.notes)
        whole = replace(whole, convergence=own.convergence, notes=notes)
    return whole


def with_own_lines(pooled: GraphPosterior, populations: Sequence[PopulationFit]) -> GraphPosterior:
    """Strong links of one population keep their strength, and join the graph without an arrow."""
    count, whole = len(populations), pooled
    names = np.full(len(pooled.pairs), "")
    for each in populations:
        own = each.estimate
        assert isinstance(own, GraphPosterior)
        link = discounted(own.link_probability, count)
        least = np.maximum(STRONGER * np.abs(pooled.strength), np.abs(whole.strength))
        rows = (link > 0.5) & (np.abs(own.strength) > least.clip(min=STRONG))
        added = rows & ~pooled.linked
        names = np.where(rows, each.name, names)
        figures: dict[str, Any] = {
            name: np.where(rows, getattr(own, name), getattr(whole, name))
            for name in ("strength", "lower", "upper")
        }
        arrow = own.probability * link / own.link_probability.clip(1e-12)
        figures["probability"] = np.where(added, arrow, whole.probability)
        figures["link_probability"] = np.where(added, link, whole.link_probability)
        whole = replace(whole, linked=whole.linked | rows, **figures)
    method = (
        f"The same model was fitted to each of {count} populations alone. A link stronger than "
        f"{STRONG} in one of them, and half as strong again as in all together, took that one's "
        f"strength. If it was new, it was added without a direction, its odds divided by {count}."
    )
    return replace(whole, strength_in=names, method=f"{pooled.method} {method}")
