"""From the arguments of a call to a study and flat options."""

import json
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from edgewise.core.errors import InputError
from edgewise.core.progress import Progress
from edgewise.reading.reference import Matching, read_names, read_reference
from edgewise.reading.sources import Source
from edgewise.study.recipe import Recipe, saved_request
from edgewise.study.study import Study, open_study
from edgewise.workflow import checked

Data = Source | Iterable[Source]
File = str | PathLike[str]
Names = Iterable[str]

SIDE_FILES = {
    "samples": "A sample sheet: each file's condition, donor and batch",
    "panel": "A panel sheet: each channel's marker, and whether to use it",
    "spillover": "A spillover matrix, in place of the files' own",
    "gates": "A FlowJo workspace or Gating-ML file; choose its population with gate",
    "names": "A table of gene identifiers and their names",
    "reference": "A known network to score the result against",
}
MATCHING = {f"reference_{name}": field for name, field in Matching.model_fields.items()}
OPTION_READERS = {
    "regulators": read_names,
    "required": lambda source: read_reference(source).pairs,
    "forbidden": lambda source: read_reference(source).pairs,
}
"""Options that may be given as a file in place of their values."""


INPUT_OPTIONS = {
    "recipe": "A `Recipe`, or the path of a saved one. The options below overrule it",
    **{name: field.description for name, field in Recipe.model_fields.items()},
    **SIDE_FILES,
    **{name: field.description for name, field in MATCHING.items()},
}


def sort_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The side files with their options, and the other options with any files among them read."""
    flat = {name: value for name, value in options.items() if value is not None}
    side_files = {kind: flat.pop(kind) for kind in (*SIDE_FILES, *MATCHING) if kind in flat}
    for name, read in OPTION_READERS.items():
        if isinstance(flat.get(name), str | PathLike | pd.DataFrame):
            flat[name] = read(flat[name])
    if isinstance(flat.get("recipe"), str | PathLike):
        saved = _read_recipe(Path(flat.pop("recipe")))
        if flat.get("model", saved.get("model")) != saved.get("model"):
            saved = {"recipe": saved["recipe"]}
        flat = saved | flat
    return side_files, flat


def _read_recipe(path: Path) -> dict[str, Any]:
    """A saved request, or a bare recipe as a request."""
    try:
        saved = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{path.name} is not a recipe that Edgewise saved: {error}") from None
    return saved_request(saved)


def open_data(data: Data, side_files: Mapping[str, Any], progress: Progress) -> Study:
    several = isinstance(data, Iterable) and not isinstance(data, Mapping)
    sources: Any = data if several and getattr(data, "ndim", 1) == 1 else [data]
    attached = {kind: file for kind, file in side_files.items() if kind in SIDE_FILES}
    given = {n.removeprefix("reference_"): v for n, v in side_files.items() if n in MATCHING}
    choices = checked(Matching, given, "The reference").model_dump(exclude_unset=True)
    study = open_study(sources, attachments=attached, progress=progress)
    if choices:
        if study.reading.reference is None:
            raise InputError(f"reference_{next(iter(choices))} needs a reference. Give one.")
        study.reading.reference = study.reading.reference.chosen(**choices)
    return study
