"""Fits again on some of the stored cells."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.progress import Progress
from edgewise.core.schema import Schema
from edgewise.models.fitting import fit_network
from edgewise.models.registry import get_model
from edgewise.results.network import Network
from edgewise.results.reference import Match
from edgewise.stats.normal import normal_scores
from edgewise.study.prepared import ExpressionMatrix, Prepared
from edgewise.study.summarise.from_cells import labelled_as, prepare_cells, prepare_matrix

# With fewer cells a sample, adjusting each one anew would use up too many of them.
FEWEST_A_SAMPLE = 100
FEWEST_TO_CENTRE = 3


def prepare_again(prepared: Prepared, rows: Array, *, ranks: bool = False) -> Prepared:
    """The stored cells at `rows`, treated as in the first fit, or as plain normal scores."""
    cells = prepared.cells
    robust = bool(prepared.recipe.robust) and not ranks
    if isinstance(prepared, ExpressionMatrix):
        values = normal_scores(cells.centred[rows]) if ranks else cells.centred[rows]
        return _in_place_of(prepared, prepare_matrix(values))
    sizes = np.bincount(cells.sample[rows], minlength=len(prepared.samples))
    small = (
        not ranks
        and len(sizes) > 1
        and len(rows) < min(FEWEST_A_SAMPLE * len(sizes), len(cells.sample))
    )
    # Plain ranks of the values would bring back the depth or size that was taken out.
    # Nor would the values be centred within each sample's finer groups.
    adjusted = small or (ranks and prepared.noise is not None) or cells.subgroup is not None
    covariates = cells.covariates[:, :0] if adjusted else cells.covariates
    rows = rows[sizes[cells.sample[rows]] >= FEWEST_TO_CENTRE + covariates.shape[1]]
    if not len(rows):
        raise InputError(
            "The samples have too few cells each to be fitted again. Choose larger subsets."
        )
    sample, width = cells.sample[rows], len(prepared.markers)
    columns = np.hstack([(cells.centred if adjusted else cells.values)[rows], covariates[rows]])
    for own in np.unique(sample) if ranks else ():
        columns[sample == own] = normal_scores(columns[sample == own])
    again = prepare_cells(
        columns[:, :width],
        None,
        sample,
        covariates=columns[:, width:],
        robust=robust,
        noise=None if adjusted else prepared.noise,
    )
    if adjusted:
        prepared = replace(prepared, noise=None)
    return _in_place_of(prepared, replace(again, samples=labelled_as(prepared, sample, again)))


def _in_place_of(prepared: Prepared, again: Prepared) -> Prepared:
    flat = np.flatnonzero(np.ptp(again.cells.values, axis=0) == 0)
    if len(flat):
        raise InputError(
            f'"{prepared.markers[flat[0]]}" has one value only among {again.count:,} of the cells. '
            "Choose larger subsets, or leave that marker out."
        )
    recipe = prepared.recipe.changed(robust=again.recipe.robust)
    return replace(prepared, samples=again.samples, cells=again.cells, recipe=recipe)


def refit(
    network: Network,
    prepared: Prepared,
    progress: Progress,
    name: str | None = None,
    changes: Mapping[str, Any] | None = None,
) -> Network:
    """With the network's model and options, or another model's defaults at the same δ and seed."""
    model = get_model(name or network.model)
    shared = {"seed": network.seed, "delta": network.delta}
    options = (network.options if model.name == network.model else shared) | dict(changes or {})
    known = {key: value for key, value in options.items() if key in model.options.model_fields}
    return fit_network(prepared, model, model.options.model_validate(known), progress)


class SubsetScores(Schema):
    against_reference: float | None
    against_full: float | None
    selected: int
    confirmed: int
    full: int
    settled: bool


def score_subset(network: Network, full: Match, reference: Match | None) -> SubsetScores:
    table = network.table()
    lines = table.pairs[table.lines]

    def precision(truth: Match | None) -> float | None:
        scoring = truth and table.scoring(truth)
        return scoring.average_precision if scoring else None

    return SubsetScores(
        against_reference=precision(reference),
        against_full=precision(full),
        selected=len(lines),
        confirmed=int(full.holds(lines).sum()),
        full=len(full.pairs),
        settled=network.convergence.settled,
    )
