"""Edgewise from Python."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from inspect import getdoc, signature
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar

import pandas as pd

from edgewise.core.errors import InputError
from edgewise.core.progress import Progress, silent
from edgewise.core.schema import Schema
from edgewise.core.threads import one_blas_thread
from edgewise.exports.display import Arrangement, Display, LinkColours, Panels, Width
from edgewise.exports.formats import format_of
from edgewise.exports.objects import add_labels, add_network, as_graph
from edgewise.reading.reference import Matching, read_names, read_reference
from edgewise.reading.single_cell import is_anndata
from edgewise.reading.sources import Source
from edgewise.results.network import Network
from edgewise.results.storage import read_network
from edgewise.study.inspection import inspect_study
from edgewise.study.overview import Inspection
from edgewise.study.populations import label_cells
from edgewise.study.recipe import Depth, Layout, Recipe, Transform, saved_request
from edgewise.study.study import Study, open_study
from edgewise.views.catalog import analyses, views
from edgewise.views.graph.colours import ColourBy
from edgewise.workflow import checked, parse_request, run_fit

__all__ = [
    "Network",
    "Recipe",
    "analyse",
    "annotate",
    "compare",
    "export",
    "fit",
    "inspect",
    "load",
    "populations",
    "to_networkx",
    "view",
]

Data = Source | Iterable[Source]
File = str | PathLike[str]
Names = Iterable[str]
Found = TypeVar("Found")
Call = TypeVar("Call", bound=Callable[..., Any])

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


def _describes_input(call: Call) -> Call:
    """Ends a call's Parameters with the recipe's and the side files, in the flags' own words."""
    entries = "".join(f"\n{name}\n    {sentence}." for name, sentence in INPUT_OPTIONS.items())
    call.__doc__ = f"{getdoc(call)}{entries}"
    return call


def _takes_input_as_fit(call: Call) -> Call:
    """Spells out a call's `**options` for `help` and notebooks, from the signature of `fit`."""
    *own, _ = signature(call).parameters.values()
    shared = [signature(fit).parameters[name] for name in INPUT_OPTIONS]
    vars(call)["__signature__"] = signature(call).replace(parameters=[*own, *shared])
    return _describes_input(call)


@_describes_input
def fit(
    data: Data,
    model: str | None = None,
    *,
    seed: int | None = None,
    delta: float | None = None,
    regulators: Names | Source | None = None,
    recipe: Recipe | File | None = None,
    markers: Names | None = None,
    ignore: Names | None = None,
    adjust: Names | None = None,
    adjust_size: bool | None = None,
    where: Mapping[str, Any] | None = None,
    gate: str | None = None,
    skip: Names | None = None,
    clean: bool | None = None,
    keep_events: Names | None = None,
    compensate: bool | None = None,
    find_spillover: bool | None = None,
    doubt: bool | None = None,
    transform: Transform | None = None,
    cofactor: float | None = None,
    log_offset: float | None = None,
    robust: bool | None = None,
    populations: Literal["auto", "none"] | None = None,
    type_markers: Names | None = None,
    correct_noise: bool | None = None,
    depth: Depth | None = None,
    pool: bool | None = None,
    split_stacked: bool | None = None,
    keep_copies: bool | None = None,
    keep_controls: bool | None = None,
    find_controls: bool | None = None,
    layout: Layout | None = None,
    measure: str | None = None,
    side_files: Mapping[str, str] | None = None,
    most_variable: int | None = None,
    reference_only: bool | None = None,
    average_replicates: bool | None = None,
    columns: Mapping[str, Any] | None = None,
    sheet: Mapping[str, Any] | None = None,
    population_edits: Mapping[str, Any] | None = None,
    ranges: Mapping[str, Any] | None = None,
    polygons: Sequence[Mapping[str, Any]] | None = None,
    samples: Source | None = None,
    panel: Source | None = None,
    spillover: Source | None = None,
    gates: Source | None = None,
    names: Source | None = None,
    reference: Source | None = None,
    reference_columns: Sequence[str] | None = None,
    reference_genes: Mapping[str, Names] | None = None,
    reference_through: int | None = None,
    progress: Progress = silent,
    **model_options: Any,
) -> Network:
    """Find the network. An option left at None takes its default, or is decided from the data.

    Parameters
    ----------
    data
        A data frame, an `AnnData`, a file, a folder or an archive; or a list of those.
    model
        Such as "sparse", "glasso" or "causal". By default the table's shape decides.
    seed
        The same seed gives the same result. By default 1.
    delta
        The smallest partial correlation that counts as a link. By default 0.1.
    regulators
        The genes that may regulate others, or a file of them, for "nodewise" and "hill-climb".
    progress
        Called with a stage's name and the share of it done. Raising from it stops the work.
    **model_options
        The chosen model's own, such as `chains` or `penalty`. `edgewise fit --help` lists them.
    """
    attached, flat = _sort_options(locals() | model_options)
    own = ("data", "progress", "model_options")
    request = parse_request({name: value for name, value in flat.items() if name not in own})
    return run_fit(_open(data, attached, progress), request, progress)


@_takes_input_as_fit
def compare(
    data: Data,
    between: Sequence[str | float] | None = None,
    *,
    control: str | float | None = None,
    by: str | None = None,
    along: str | None = None,
    order: Sequence[str | float] | None = None,
    across: str | None = None,
    seed: int | None = None,
    delta: float | None = None,
    false_discovery_rate: float | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Network:
    """Find what changed, in each population. An option left at None takes its default, as in `fit`.

    Parameters
    ----------
    data
        As in `fit`.
    between
        Two values of one column. Differences are the second minus the first.
    control
        In place of `between`: compare every other value of its column with this one.
    by
        The column to compare by, if the values do not tell. Other design columns are held fixed.
    along
        A column of doses or times to follow as a trend.
    order
        The trend's values, first to last, if they are not amounts.
    across
        Ask whether the change differs between the groups in this column.
    seed
        The same seed gives the same result. By default 1.
    delta
        The smallest change in a partial correlation that counts. By default 0.05.
    false_discovery_rate
        The expected share of false ones among the selected changes. By default 0.05.
    progress
        As in `fit`.
    """
    asked: dict[str, Any] = {
        "between": between,
        "control": control,
        "by": by,
        "along": along,
        "order": order,
    }
    own: dict[str, Any] = asked | {
        "across": across,
        "false_discovery_rate": false_discovery_rate,
        **options,
    }
    return fit(data, "compare", seed=seed, delta=delta, progress=progress, **own)


@_takes_input_as_fit
def inspect(data: Data, **options: Any) -> Inspection:
    """What Edgewise understands of the data: its `files`, `panel`, `sheet` and `checks`.

    Parameters
    ----------
    data
        As in `fit`.
    """
    side_files, flat = _sort_options(options)
    recipe = parse_request(flat).recipe
    return inspect_study(_open(data, side_files, silent), recipe)


@dataclass(frozen=True, repr=False)
class FoundPopulations:
    table: pd.DataFrame
    """A row a population: its markers, suggested lineage, finer groups, cells and share."""
    medians: pd.DataFrame
    """Populations by markers, transformed."""
    shares: pd.DataFrame
    """Samples by populations."""
    labels: pd.Series
    """A name for each input row, file after file; missing where an event was not kept."""

    def __repr__(self) -> str:
        return self.table.to_string(index=False)


@_takes_input_as_fit
def populations(data: Data, **options: Any) -> FoundPopulations:
    """The types of cell that `fit` would find: their `table`, `medians`, `shares` and `labels`.

    Parameters
    ----------
    data
        As in `fit`.
    """
    side_files, flat = _sort_options(options)
    recipe = parse_request(flat).recipe
    found, labels = label_cells(_open(data, side_files, silent), recipe)
    names = pd.Index([row.name for row in found.rows], name="population")
    shown = ["markers", "lineage", "groups", "cells", "share", "left_out"]
    table = pd.DataFrame([row.model_dump() for row in found.rows], names)[shown]
    unknown = [float("nan")] * len(found.markers)
    rows = getattr(data, "obs", data)
    index = rows.index if isinstance(rows, pd.DataFrame) and len(rows) == len(labels) else None
    return FoundPopulations(
        table.reset_index(),
        pd.DataFrame([row.medians or unknown for row in found.rows], names, found.markers),
        pd.DataFrame([row.shares for row in found.rows], names, found.samples).T,
        pd.Series(labels, index, name="population"),
    )


def load(path: File) -> Network:
    """Open a saved network, from this or any earlier release.

    Parameters
    ----------
    path
        A file that `Network.save` wrote.
    """
    try:
        return read_network(Path(path))
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None


def export(
    network: Network,
    path: File,
    *,
    delta: float | None = None,
    rule: str | None = None,
    threshold: float | None = None,
    false_discovery_rate: float | None = None,
    population: str | None = None,
    by_population: bool | None = None,
    between: bool | None = None,
    table: Literal["links", "levels", "frequencies"] | None = None,
    comparison: str | None = None,
    panels: Panels | None = None,
    panel_names: Names | None = None,
    condition_delta: float | None = None,
    condition_threshold: float | None = None,
    width: Width | None = None,
    caption: bool | None = None,
    colour_by: ColourBy | None = None,
    colour_links: LinkColours = "sign",
    show_reference: bool | None = None,
    show_targets: bool | None = None,
    layout: Arrangement | None = None,
    positions: Mapping[str, tuple[float, float]] | None = None,
    view: str | None = None,
    show_names: bool | None = None,
) -> None:
    """Write a table, figure, methods text or report. None stands for the fit's own choice.

    Parameters
    ----------
    network
        What `fit`, `compare` or `load` returned.
    path
        Its extension picks the format: csv, xlsx, svg, pdf, png, graphml, cx2, nc, txt,
        json or html.
    delta
        The smallest strength that counts.
    rule
        For a model that regresses each marker on the rest, how a pair's two ends are combined.
    threshold
        Select pairs above this probability or, without probabilities, this penalty or score.
    false_discovery_rate
        Select at this rate, in place of a threshold.
    population
        Write this population's own network.
    by_population
        Give a table a row for each pair and population.
    between
        Also draw the pairs that are linked only between populations.
    table
        Which of a comparison's three tables a CSV holds. An xlsx holds them all.
    comparison
        Which of a run's comparisons a figure shows, as the edge table names it.
    panels
        Give a figure a lettered panel for each of the "populations" or "conditions".
    panel_names
        Only these panels, in this order.
    condition_delta
        The smallest strength in the conditions' own panels, if it is not `delta`.
    condition_threshold
        The probability that a link needs there, if it is not `threshold`.
    width
        Of a figure: "single" (89 mm), "medium" (120), "double" (183), or millimetres.
    caption
        False leaves out the words beneath a figure.
    colour_by
        Colour the markers by "class", "level" or "change" of level.
    colour_links
        Colour the links of a figure of many genes by "sign", "reference" or "community".
    show_reference
        False leaves out the reference's grey bands.
    show_targets
        Whether a pathway has its conditions. By default, unless they would crowd it.
    layout
        "circle" or "force". The causal model's default is "pathway".
    positions
        Where markers are drawn, from -1 to 1 with y downwards.
    view
        The query string of the page's address, on which an html report opens.
    show_names
        Give the names that neutral labels stand for.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    del given["network"], given["path"]
    display = checked(Display, given, "An export")
    Path(path).write_bytes(format_of(Path(path)).write(network, display))


def to_networkx(
    network: Network,
    *,
    delta: float | None = None,
    threshold: float | None = None,
    false_discovery_rate: float | None = None,
) -> Any:
    """A networkx graph of the selected links, with the edge table's columns as attributes.

    Parameters
    ----------
    network
        What `fit`, `compare` or `load` returned. A model with arrows gives a `DiGraph`.
    delta
        As in `export`.
    threshold
        As in `export`.
    false_discovery_rate
        As in `export`.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    del given["network"]
    return as_graph(network, checked(Display, given, "A graph"))


def annotate(data: Any, *results: Network | FoundPopulations, key: str = "edgewise") -> None:
    """Write results into the `AnnData` that they came from.

    Parameters
    ----------
    data
        The `AnnData`.
    *results
        A network's edge table goes to `uns[key]`, its selected links' strengths to `varp[key]`
        and its probabilities to `varp[key + "_probability"]`; proteins that lie in `obsm` have
        no place in `varp`. Populations go to `obs[key + "_population"]`.
    key
        Tells several results apart.
    """
    if not is_anndata(data):
        raise InputError("annotate writes into an AnnData: give that first, then the results.")
    for result in results:
        if isinstance(result, Network):
            add_network(data, result, key)
        else:
            add_labels(data, result.labels, key)


def view(network: Network, name: str, /, **question: Any) -> Schema:
    """What the page shows, such as `view(network, "edge", source="raf", target="mek")`.

    Parameters
    ----------
    network
        What `fit`, `compare` or `load` returned.
    name
        Such as "edge", "marker", "correlations" or "trust".
    **question
        What that view asks for, such as `source` and `target`, or a marker's `name`.
    """
    found = named(views(), name, "view")
    return found.compute(network, checked(found.question, question, f"The {name} view"))


def analyse(
    network: Network, name: str, /, *, progress: Progress = silent, **question: Any
) -> Schema:
    """Run an analysis that needs further fits, and return its answer.

    Parameters
    ----------
    network
        What `fit`, `compare` or `load` returned.
    name
        "sensitivity", "replicates", "methods" or "bootstrap".
    progress
        As in `fit`.
    **question
        That analysis's own options, such as `sizes`. `edgewise analyse NAME --help` lists them.
    """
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


def _sort_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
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


def _open(data: Data, side_files: Mapping[str, Any], progress: Progress) -> Study:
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
