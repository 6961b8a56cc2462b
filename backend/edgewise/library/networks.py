"""The calls that take or open a finished network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

from edgewise.core.errors import InputError
from edgewise.core.progress import Progress, silent
from edgewise.core.schema import Schema
from edgewise.core.threads import one_blas_thread
from edgewise.exports.display import Arrangement, Display, LinkColours, Panels, Width
from edgewise.exports.formats import format_of
from edgewise.exports.objects import add_labels, add_network, as_graph
from edgewise.library.inputs import File, Names
from edgewise.library.studies import FoundPopulations
from edgewise.reading.single_cell import is_anndata
from edgewise.results.network import Network
from edgewise.results.storage import read_network
from edgewise.views.catalog import analyses, views
from edgewise.views.graph.colours import ColourBy
from edgewise.workflow import checked

Found = TypeVar("Found")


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
