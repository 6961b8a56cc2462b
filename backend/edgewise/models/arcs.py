"""Arrows that the user requires or forbids."""

from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.results.reference import find_names

Arcs = list[tuple[str, str]]
_SHOWN: dict[str, Any] = {"description": "From and to", "json_schema_extra": {"advanced": True}}
RequiredArcs = Annotated[Arcs, Field(title="Required arrows", **_SHOWN)]
ForbiddenArcs = Annotated[Arcs, Field(title="Forbidden arrows", **_SHOWN)]


def arc_rules(
    markers: tuple[str, ...], required: Arcs, forbidden: Arcs, parents: Array | None = None
) -> tuple[Array, Array]:
    """Whether each [child, parent] is allowed, and (arcs, 2) the required parents and children.

    `parents` marks the only markers at which an arrow may start.
    """
    allowed = np.tile(
        np.ones(len(markers), bool) if parents is None else parents, (len(markers), 1)
    )
    np.fill_diagonal(allowed, False)
    barred = _find_arcs(forbidden, markers, "forbidden")
    fixed = _find_arcs(required, markers, "required")
    allowed[barred[:, 1], barred[:, 0]] = False
    order: TopologicalSorter[str] = TopologicalSorter()
    for parent, child in fixed.tolist():
        if parent != child and not allowed[child, parent]:
            raise InputError(
                f"The arrow from {markers[parent]} to {markers[child]} is required, but is also "
                "forbidden or starts at a gene that is not a regulator. Take it off one list."
            )
        order.add(markers[child], markers[parent])
    try:
        order.prepare()
    except CycleError as error:
        cycle = " → ".join(error.args[1])
        raise InputError(f"The required arrows form a cycle: {cycle}. Remove one.") from None
    return allowed, fixed


def _find_arcs(arcs: Arcs, markers: tuple[str, ...], kind: str) -> Array:
    names = [name for arc in arcs for name in arc]
    found = find_names(names, markers)
    if (found < 0).any():
        raise InputError(
            f'The {kind} arrows name "{names[found.argmin()]}", which is not in this network. '
            "Correct the name, or remove that arrow."
        )
    return np.unique(found.reshape(-1, 2), axis=0)
