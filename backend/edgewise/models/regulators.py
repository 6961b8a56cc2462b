"""The list of genes that may influence others."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.results.reference import find_names

Regulators = Annotated[
    list[str],
    Field(
        title="Regulators",
        description="Only these genes may influence others. Empty means those in the study's file "
        "of regulators or, with no such file, all",
    ),
]


def regulator_mask(names: Sequence[str], markers: Sequence[str]) -> tuple[Array, tuple[Note, ...]]:
    """(markers,) who may be a predictor or a parent, and a note on the names that match none."""
    if not names:
        return np.ones(len(markers), bool), ()
    found = find_names(names, markers)
    missing = [name for name, position in zip(names, found, strict=True) if position < 0]
    examples = ", ".join(missing[:5]) + (", …" if len(missing) > 5 else "")
    if len(missing) == len(names):
        raise InputError(
            f"None of the regulators ({examples}) is a gene of this table, whose names look like "
            f"{markers[0]}. Use the same names in both, or add a table that maps them."
        )
    text = f"{len(missing)} of the {len(names)} regulators are not among the genes: {examples}."
    return np.isin(np.arange(len(markers)), found), (Note(text=text),) if missing else ()
