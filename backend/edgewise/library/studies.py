"""The calls that take data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import getdoc, signature
from typing import Any, Literal, TypeVar

import pandas as pd

from edgewise.core.progress import Progress, silent
from edgewise.library.inputs import INPUT_OPTIONS, Data, File, Names, open_data, sort_options
from edgewise.reading.sources import Source
from edgewise.results.network import Network
from edgewise.study.inspection import inspect_study
from edgewise.study.overview import Inspection
from edgewise.study.populations import label_cells
from edgewise.study.recipe import Depth, Layout, Recipe, Transform
from edgewise.workflow import parse_request, run_fit

Call = TypeVar("Call", bound=Callable[..., Any])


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
    attached, flat = sort_options(locals() | model_options)
    own = ("data", "progress", "model_options")
    request = parse_request({name: value for name, value in flat.items() if name not in own})
    return run_fit(open_data(data, attached, progress), request, progress)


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
    side_files, flat = sort_options(options)
    recipe = parse_request(flat).recipe
    return inspect_study(open_data(data, side_files, silent), recipe)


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
    side_files, flat = sort_options(options)
    recipe = parse_request(flat).recipe
    found, labels = label_cells(open_data(data, side_files, silent), recipe)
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
