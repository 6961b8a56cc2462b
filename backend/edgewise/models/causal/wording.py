"""What the causal model says about itself."""

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.models.causal.averaging import Beliefs
from edgewise.models.causal.environments import Environments
from edgewise.models.causal.knowledge import ANY_TARGET, NAMED_TARGET, CausalOptions
from edgewise.models.causal.stability import ON_RANKS, SURE, least_support

PROBABLE_TARGET = 0.5
WIDESPREAD = 1 / 3
ASSUMPTIONS = (
    "Arrows assume no feedback loops, no unmeasured common cause of two markers, and roughly "
    "linear effects."
)


def describe_method(
    environments: Environments,
    beliefs: Beliefs,
    options: CausalOptions,
    control: str | None,
    resamples: int,
) -> str:
    markers, candidates = beliefs.candidates.shape
    run = beliefs.convergence
    averaged = (
        f"by blocked Gibbs sampling ({run.chains} chains, {run.draws:,} sweeps in all, "
        f"{candidates} candidate parents a marker)"
        if run.chains
        else "exactly, by dynamic programming (Tian and He 2009)"
    )
    knowledge = [
        f"{len(listed)} {kind}"
        for listed, kind in (
            (options.targets, f"expected targets (prior probability {NAMED_TARGET:g})"),
            (options.required, "required arcs"),
            (options.forbidden, "forbidden arcs"),
        )
        if listed
    ] + ([f"{control} as the control"] if control else [])
    return (
        "Each marker was modelled as a linear Gaussian function of its parents in a directed "
        "acyclic graph. In each condition it kept its usual mechanism or, with prior probability "
        f"{ANY_TARGET:g}, had its own. Mechanisms were scored by their BGe marginal likelihood "
        f"(Kuipers et al. 2014), and each arc had prior odds of 1 to {markers - 1}. "
        + (f"Prior knowledge: {', '.join(knowledge)}. " if knowledge else "")
        + "Conditions were compared within batches and populations, with each sample's weight "
        f"limited by the variation between replicates. Graphs were averaged {averaged}. An arrow "
        f"was selected if it had probability at least {SURE:g}, was not reversible within its "
        "equivalence class, was more probable than not in at least "
        f"{least_support(resamples):.0%} of {resamples} "
        f"Bayesian bootstrap resamples of the {'donors' if environments.replicated else 'cells'}, "
        f"and kept a probability above {ON_RANKS:g} after a rank transform. As a guard against "
        "unmeasured common causes, no arrow was inferred at a marker that stayed correlated with "
        "unlinked markers given their parents, nor among four mutually dependent markers unless "
        "the child's mean followed the parent's across conditions. Other links with "
        f"probability above 0.5 were left undirected. {ASSUMPTIONS}"
    )


def list_targets(conditions: list[str], markers: tuple[str, ...], targets: Array) -> list[Note]:
    """`targets` is (conditions, markers) probabilities."""
    listed = [
        f"{condition}: " + ", ".join(f"{markers[at]} ({own[at]:.2f})" for at in probable)
        for condition, own in zip(conditions, targets, strict=True)
        if len(probable := np.flatnonzero(own > PROBABLE_TARGET))
    ]
    return [Note(text=f"Probable targets. {'. '.join(listed)}.")] if listed else []


def note_hidden_causes(held_back: Array) -> list[Note]:
    """`held_back` is (markers, markers) and symmetric."""
    count = held_back.sum() // 2
    text = (
        f"Something unmeasured, such as cell type or size, may lie behind {count} of the links, "
        "so they get no arrow, however probable one direction seems. If the cells are of several "
        "types, keep one population."
    )
    return [Note(level="warning", text=text)] if count else []


def notes_on(environments: Environments, beliefs: Beliefs, colliders: int) -> tuple[Note, ...]:
    """`colliders` counts the arrows that no perturbation or knowledge stands behind."""
    warnings = []
    sizes = np.bincount(environments.block)[environments.block]
    compared = {name for name, size in zip(environments.conditions, sizes, strict=True) if size > 1}
    alone = [name for name in dict.fromkeys(environments.conditions) if name not in compared]
    if len(set(environments.conditions)) == 1:
        warnings.append(
            "This study has one condition, so most links cannot be given a direction. Add "
            "conditions with inhibitors or stimuli."
        )
    elif alone:
        warnings.append(
            f"No other condition shares a batch and donor with {', '.join(map(str, alone))}. "
            "Differences between donors or batches are not perturbations, so they orient nothing."
        )
    if compared and not environments.replicated:
        warnings.append(
            "With one sample a condition, a technical difference between samples can pass for a "
            "perturbation. Replicates would tell them apart."
        )
    if compared and (beliefs.perturbed[sizes > 1] > PROBABLE_TARGET).mean() > WIDESPREAD:
        warnings.append(
            "The conditions change many markers’ mechanisms, not a few targets each. The model "
            "may not suit these data, so treat its arrows as leads to test."
        )
    if colliders:
        warnings.append(
            f"No perturbation stands behind {colliders} of the arrows. They follow from the "
            "pattern of correlations (colliders) or from other arrows, and a hidden common cause, "
            "such as a mix of cell types, can imitate that."
        )
    if not beliefs.convergence.settled:
        warnings.append(
            "The chains disagree about some arrows. Those are drawn as plain lines, and their "
            "probabilities are rough. Fewer markers would help."
        )
    return (Note(text=ASSUMPTIONS), *(Note(level="warning", text=text) for text in warnings))
