"""Direction from perturbation experiments: a posterior over graphs and over conditions' targets."""

import numpy as np
from scipy.special import ndtri

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError, LimitError
from edgewise.core.progress import Progress
from edgewise.models.causal.arrows import find_grounds
from edgewise.models.causal.averaging import (
    EXACT_UP_TO,
    LINKED,
    QUICK,
    Beliefs,
    average_graphs,
    find_beliefs,
    shortlist,
)
from edgewise.models.causal.environments import Environments, Moments
from edgewise.models.causal.hidden import find_hidden_causes
from edgewise.models.causal.knowledge import (
    CausalOptions,
    control_of,
    named_conditions,
    named_targets,
    priors_for,
)
from edgewise.models.causal.stability import (
    ON_RANKS,
    SURE,
    least_support,
    on_ranks,
    resample_support,
    resampler,
)
from edgewise.models.causal.wording import (
    ASSUMPTIONS,
    describe_method,
    list_targets,
    note_hidden_causes,
    notes_on,
)
from edgewise.models.model import Model
from edgewise.results.kinds import GraphPosterior, Perturbations
from edgewise.stats.linear import correlation_of
from edgewise.stats.pairs import fisher_z, precision_of
from edgewise.study.prepared import ExpressionMatrix, Prepared

MOST_CONDITIONS = 60
MOST_ENVIRONMENTS = 400


def fit(prepared: Prepared, options: CausalOptions, progress: Progress) -> GraphPosterior:
    if isinstance(prepared, ExpressionMatrix):
        raise InputError("The causal model needs cells in conditions. For genes, use hill-climb.")
    environments = Environments.of(prepared.samples)
    _check_size(environments)
    moments, priors = environments.moments(), priors_for(prepared, environments, options)
    random = np.random.default_rng(options.seed)
    beliefs = find_beliefs(moments, priors, random, progress)
    hidden = find_hidden_causes(environments, beliefs)
    grounds = find_grounds(beliefs, priors, hidden.suspect)

    markers = len(prepared.markers)
    candidates = shortlist(moments, priors, beliefs)
    effort = None if markers <= EXACT_UP_TO else QUICK
    progress("Checking each arrow on ranks")
    ranked = on_ranks(prepared)
    rank_priors = priors_for(prepared, ranked, options)
    by_ranks = average_graphs(ranked.moments(), rank_priors, candidates, random, effort).arcs

    # An arrow proves nothing if its reverse was never a candidate.
    tried = ~priors.allowed.T | priors.required
    np.put_along_axis(tried, beliefs.candidates, True, axis=1)
    arrows = (beliefs.arcs >= SURE) & (grounds.basis != "") & tried & (by_ranks > ON_RANKS)
    resample = resampler(prepared, environments)

    def refit(own: np.random.Generator) -> Array:
        return average_graphs(resample(own), priors, candidates, own, effort, beliefs.splits).arcs

    steadiness, resamples = resample_support(refit, arrows, random, progress)
    arrows &= steadiness >= least_support(resamples)

    pairs = np.argwhere(~np.eye(markers, dtype=bool)).astype(np.int32)
    at = pairs[:, 0], pairs[:, 1]
    strength, lower, upper = (table[at] for table in _strengths(moments, beliefs))
    conditions = named_conditions(prepared)
    control = control_of(conditions, options)
    # An environment alone in its block cannot differ from anything.
    compared = np.bincount(environments.block)[environments.block] > 1
    belongs = (
        np.equal.outer(np.array(conditions, object), np.array(environments.conditions, object))
        & compared
    )
    targets = belongs @ beliefs.perturbed / belongs.sum(axis=1, keepdims=True).clip(1)
    return GraphPosterior(
        pairs=pairs,
        strength=strength,
        lower=lower,
        upper=upper,
        probability=beliefs.arcs[at],
        arrows=arrows[at],
        linked=beliefs.linked[at],
        link_probability=beliefs.links[at],
        resample_support=steadiness[at],
        least_support=least_support(resamples),
        resampled="donors" if environments.replicated else "cells",
        rank_probability=by_ranks[at],
        decided_by=grounds.basis[at],
        hidden_cause=hidden.signs[at],
        perturbations=Perturbations(
            conditions=tuple(conditions),
            control=control,
            targets=targets,
            named_targets=tuple(named_targets(prepared, options)),
            orients=belongs @ grounds.direct[:, *at],
            orients_nearby=belongs @ grounds.inherited[:, *at],
        ),
        method=describe_method(environments, beliefs, options, control, resamples),
        convergence=beliefs.convergence,
        notes=(
            *list_targets(conditions, prepared.markers, targets),
            *note_hidden_causes(hidden.suspect & ~(arrows | arrows.T)),
            *notes_on(environments, beliefs, int((arrows & grounds.untested).sum())),
        ),
    )


def _check_size(environments: Environments) -> None:
    conditions = np.bincount(environments.block).max()
    if conditions > MOST_CONDITIONS or len(environments.block) > MOST_ENVIRONMENTS:
        raise LimitError(
            f"The causal model takes at most {MOST_CONDITIONS} conditions, and "
            f"{MOST_ENVIRONMENTS} combinations of condition, batch and population. This study has "
            f"{conditions} and {len(environments.block)}. Keep one population, or fewer conditions."
        )


def _strengths(moments: Moments, beliefs: Beliefs) -> Array:
    """(3, markers, markers) each pair's partial correlation, and the ends of its 90% interval.

    A link's is given the child's other parents, where the child has its usual mechanism. Any
    other pair's is given the parents of both.
    """
    arcs, links = beliefs.arcs, beliefs.links
    table = np.zeros((3, *arcs.shape))
    reach = ndtri(0.95) * np.array([0, -1, 1])
    for first, second in zip(*np.triu_indices(len(arcs), 1), strict=True):
        child = second if arcs[first, second] >= arcs[second, first] else first
        children = [child] if links[first, second] > LINKED else [first, second]
        given: Array = arcs[:, children].max(axis=1) > LINKED
        given[[first, second]] = False
        family = [first, second, *np.flatnonzero(given)]
        usual = 1 - beliefs.perturbed[:, children].mean(axis=1)
        scatter = np.tensordot(usual, moments.scatter, 1)[np.ix_(family, family)]
        z = fisher_z(-correlation_of(precision_of(scatter))[0, 1])
        error = 1 / np.sqrt(max(1, usual @ moments.degrees_of_freedom - len(family)))
        table[:, first, second] = table[:, second, first] = np.tanh(z + reach * error)
    return table


MODEL = Model(
    name="causal",
    title="Direction",
    question="Which way do the links point?",
    sentence="Which way links point, learned from conditions with inhibitors or stimuli.",
    options=CausalOptions,
    fit=fit,
    result=GraphPosterior,
    max_markers=50,
    caveat=ASSUMPTIONS,
    citations=(
        "Kuipers J, Moffa G, Heckerman D (2014). Addendum on the scoring of Gaussian directed "
        "acyclic graphical models. Annals of Statistics 42(4):1689-1691.",
        "Tian J, He R (2009). Computing posterior probabilities of structural features in Bayesian "
        "networks. Conference on Uncertainty in Artificial Intelligence.",
    ),
)
