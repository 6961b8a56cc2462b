"""Edgewise from Python."""

import json
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from edgewise.core.errors import InputError
from edgewise.core.progress import Progress, silent
from edgewise.core.schema import Schema
from edgewise.core.threads import one_blas_thread
from edgewise.exports.display import Display
from edgewise.exports.formats import format_of
from edgewise.reading.reference import read_names, read_reference
from edgewise.reading.sources import Source
from edgewise.results.network import Network
from edgewise.study.inspection import inspect_study
from edgewise.study.overview import Inspection
from edgewise.study.recipe import Recipe, saved_request
from edgewise.study.study import Study, open_study
from edgewise.views.catalog import analyses, views
from edgewise.workflow import checked, parse_request, run_fit

__all__ = ["Network", "Recipe", "analyse", "compare", "export", "fit", "inspect", "view"]

Data = Source | Iterable[Source]
Found = TypeVar("Found")

SIDE_FILES = {
    "samples": "A sample sheet: each file's condition, donor and batch",
    "panel": "A panel sheet: each channel's marker, and whether to use it",
    "spillover": "A spillover matrix, in place of the files' own",
    "gates": "A FlowJo workspace or Gating-ML file; choose its population with gate",
    "names": "A table of gene identifiers and their names",
    "reference": "A known network to score the result against",
}
OPTION_READERS = {
    "regulators": read_names,
    "required": lambda source: read_reference(source).pairs,
    "forbidden": lambda source: read_reference(source).pairs,
}
"""Options that may be given as a file in place of their values."""


def fit(
    data: Data, model: str | None = None, *, progress: Progress = silent, **options: Any
) -> Network:
    """Find the network in a data frame, or in files, folders and archives.

    `options` are those of the recipe (`markers`, `where`, `transform`, ...), those of the model
    (`seed`, `delta`, ...), side files (`samples`, `reference`, ...) and a saved `recipe`.
    """
    side_files, flat = _sort_options(options | {"model": model})
    request = parse_request(flat)
    return run_fit(_open(data, side_files, progress), request, progress)


def compare(
    data: Data, between: Sequence[str], *, progress: Progress = silent, **options: Any
) -> Network:
    """Find what changed from the first condition or population to the second."""
    return fit(data, "compare", between=between, progress=progress, **options)


def inspect(data: Data, **options: Any) -> Inspection:
    """What Edgewise understands of the data, given recipe options and side files."""
    side_files, flat = _sort_options(options)
    recipe = parse_request(flat).recipe
    return inspect_study(_open(data, side_files, silent), recipe)


def export(network: Network, path: str | PathLike[str], **display: Any) -> None:
    """Write the file that the extension names, at a `delta`, `threshold`, `rule` or `layout`."""
    path = Path(path)
    path.write_bytes(format_of(path).write(network, checked(Display, display, "An export")))


def view(network: Network, name: str, /, **question: Any) -> Schema:
    """What the page shows, such as `view(network, "edge", source="raf", target="mek")`."""
    found = named(views(), name, "view")
    return found.compute(network, checked(found.question, question, f"The {name} view"))


def analyse(
    network: Network, name: str, /, *, progress: Progress = silent, **question: Any
) -> Schema:
    """Run an analysis that needs further fits, such as `"replicates"`."""
    analysis = named(analyses(), name, "analysis")
    asked = checked(analysis.question, question, f"The {name} analysis")
    parts = analysis.split(network, asked)
    outcomes = []
    for done, part in enumerate(parts):

        def report(stage: str, fraction: float | None = None, done: int = done) -> None:
            progress(f"Running the {name} analysis", (done + (fraction or 0)) / len(parts))

        with one_blas_thread():
            outcomes.append(analysis.run(network, asked, part, report))
    return analysis.combine(network, asked, outcomes)


def named(catalog: Mapping[str, Found], name: str, kind: str) -> Found:
    if name not in catalog:
        raise InputError(f'There is no {kind} "{name}". Choose one of: {", ".join(catalog)}.')
    return catalog[name]


def _sort_options(options: Mapping[str, Any]) -> tuple[dict[str, Source], dict[str, Any]]:
    """The side files, and the other options with any files among them read."""
    flat = {name: value for name, value in options.items() if value is not None}
    side_files = {kind: flat.pop(kind) for kind in SIDE_FILES if kind in flat}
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


def _open(data: Data, side_files: Mapping[str, Source], progress: Progress) -> Study:
    sources = [data] if isinstance(data, str | PathLike | pd.DataFrame) else list(data)
    return open_study(sources, attachments=side_files, progress=progress)
