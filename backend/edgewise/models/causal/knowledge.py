"""The options of the causal model, and the priors that they set."""

from collections.abc import Sequence

import numpy as np
from pydantic import ConfigDict, Field

from edgewise.core.errors import InputError
from edgewise.models.arcs import ForbiddenArcs, RequiredArcs, arc_rules
from edgewise.models.causal.environments import Environments
from edgewise.models.causal.scores import Priors
from edgewise.models.model import Options
from edgewise.study.factors import CONTROL_NAME, spelled
from edgewise.study.prepared import Prepared

ANY_TARGET, NAMED_TARGET, CONTROL_TARGET = 0.1, 0.8, 0.001
"""Prior probabilities that a condition perturbs a marker."""


class CausalOptions(Options):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    targets: list[tuple[str, str]] = Field(
        [],
        title="Expected targets",
        description="A condition and a marker that it should perturb. The data can overrule this",
    )
    control: str | None = Field(
        None,
        title="Control condition",
        description='The one that perturbs nothing. Names such as "control" are recognised, '
        "unless this is empty",
    )
    required: RequiredArcs = []
    forbidden: ForbiddenArcs = []


def named_conditions(prepared: Prepared) -> list[str]:
    return list(dict.fromkeys(s.condition for s in prepared.samples if s.condition is not None))


def control_of(conditions: list[str], options: CausalOptions) -> str | None:
    if options.control is not None:
        return _find(options.control, conditions, "condition") if options.control else None
    return next(filter(CONTROL_NAME.fullmatch, conditions), None)


def named_targets(prepared: Prepared, options: CausalOptions) -> list[tuple[str, str]]:
    conditions = named_conditions(prepared)
    return [
        (_find(condition, conditions, "condition"), _find(marker, prepared.markers, "marker"))
        for condition, marker in options.targets
    ]


def priors_for(prepared: Prepared, environments: Environments, options: CausalOptions) -> Priors:
    markers = prepared.markers
    conditions = np.array(environments.conditions, object)
    perturbed = np.full((len(conditions), len(markers)), ANY_TARGET)
    control = control_of(named_conditions(prepared), options)
    if control is not None:
        perturbed[conditions == control] = CONTROL_TARGET
    for condition, marker in named_targets(prepared, options):
        perturbed[conditions == condition, markers.index(marker)] = NAMED_TARGET
    allowed, arcs = arc_rules(markers, options.required, options.forbidden)
    required = np.zeros_like(allowed)
    required[*arcs.T] = True
    return Priors(environments.block, perturbed, allowed.T, required, 1 / (len(markers) - 1))


def _find(name: str, names: Sequence[str], kind: str) -> str:
    found = spelled(name, list(names))
    if found is None:
        known = f"Its {kind}s are {', '.join(names)}." if names else f"It has no {kind}s."
        raise InputError(f'This study has no {kind} "{name}". {known}')
    return found
