"""From a study and a recipe to what the models take."""

from dataclasses import replace

import numpy as np

from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.core.phrases import listing
from edgewise.core.progress import Progress, silent
from edgewise.core.threads import one_blas_thread
from edgewise.study.arrange.stages import choose_layout
from edgewise.study.checks import Check, as_notes, raise_errors, shareable_notes
from edgewise.study.plan.cells import plan_cells
from edgewise.study.plan.design import FEWEST_CELLS
from edgewise.study.plan.expression.stages import plan_expression
from edgewise.study.plan.plan import Plan
from edgewise.study.prepared import Cells, CellSummary, Population, Prepared, Sample
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study
from edgewise.study.summarise.doubts import find_doubts
from edgewise.study.summarise.expression import prepare_expression
from edgewise.study.summarise.steps import citations, default_notes, describe_steps, lost_cells
from edgewise.study.summarise.streaming import summarise_samples


def prepare(study: Study, recipe: Recipe, progress: Progress = silent) -> Prepared:
    progress("Checking the data")
    if (layout := choose_layout(study, recipe)) != "cells":
        matrix, checks = plan_expression(study, recipe, layout)
        raise_errors(checks)
        prepared = prepare_expression(matrix, as_notes(checks))
        return replace(prepared, shareable_notes=shareable_notes(checks))
    with one_blas_thread():
        plan, checks = plan_cells(study, recipe)
        raise_errors(checks)
        return _prepare_cells(plan, checks, progress)


def _prepare_cells(plan: Plan, checks: list[Check], progress: Progress) -> CellSummary:
    notes, shareable = as_notes(checks), shareable_notes(checks)
    summaries, unused = summarise_samples(plan, progress)
    samples = tuple(summary.sample for summary in summaries)
    _check_outcome(plan, samples)
    unforeseen = (
        sum(plan.kept().values()) - sum(sample.count for sample in samples) - unused.total()
    )
    if unforeseen > 0 and not plan.incomplete:
        notes += (Note(text=lost_cells(plan, unforeseen)),)
    markers = plan.panel.markers
    values = np.concatenate([summary.values for summary in summaries], dtype=np.float32)
    finer = any(len(set(summary.subgroup.tolist())) > 1 for summary in summaries)
    cells = Cells(
        values=values[:, : len(markers)],
        centred=np.concatenate([summary.centred for summary in summaries], dtype=np.float32),
        sample=np.repeat(
            np.arange(len(samples), dtype=np.int32), [len(summary.values) for summary in summaries]
        ),
        covariates=values[:, len(markers) :],
        subgroup=np.concatenate([summary.subgroup for summary in summaries]) if finer else None,
    )
    return CellSummary(
        markers=tuple(column.name for column in markers),
        samples=samples,
        cells=cells,
        recipe=plan.recipe.settled().changed(depth="remove" if plan.scales.depth else "keep"),
        channels=tuple(column.header.channel for column in markers),
        covariates=tuple(column.name for column in plan.panel.covariates),
        classes={column.name: column.marker_class for column in markers if column.marker_class},
        populations=_populations(plan, samples),
        noise=plan.noise,
        floor_shares=tuple(plan.floor_shares[column.key] for column in markers),
        spillover=plan.compensation.between(markers),
        doubts=find_doubts(plan),
        steps=describe_steps(plan, samples, unused),
        citations=citations(plan, samples),
        notes=notes + tuple(note for note in default_notes(plan) if note not in notes),
        shareable_notes=shareable,
        stated_conditions=_stated_conditions(plan),
    )


def _stated_conditions(plan: Plan) -> tuple[str, ...]:
    sheet, columns = plan.grouping.sheet, plan.panel.having("condition", "indicator")
    edited = {row.condition for row in plan.recipe.sheet.values()}
    stated = (
        group.label("condition")
        for group in plan.groups
        if group.label("condition") in edited
        or (sheet and "condition" in sheet.roles)
        or (any(group.table in c.positions for c in columns) and not group.label("variant"))
    )
    return tuple(dict.fromkeys(filter(None, stated)))


def _populations(plan: Plan, samples: tuple[Sample, ...]) -> tuple[Population, ...]:
    found = plan.cell_types.populations if plan.cell_types else []
    merged = []
    for name in dict.fromkeys(each.name for each in found):
        own = [each for each in found if each.name == name and not each.left_out]
        if count := sum(sample.count for sample in samples if sample.population == name):
            markers = " or ".join(each.markers for each in own)
            merged.append(
                Population(name, markers, own[0].lineage if len(own) == 1 else None, count)
            )
    return tuple(merged)


def _check_outcome(plan: Plan, samples: tuple[Sample, ...]) -> None:
    """What the random subset could not show."""
    kept = sum(sample.count for sample in samples)
    if kept < FEWEST_CELLS:
        raise InputError(
            f"Too few cells of {plan.files} have a value for every marker. Leave out the columns "
            "that have most gaps."
        )
    spread = np.add.reduce([np.diag(sample.scatter) for sample in samples])
    broken = ~(np.isfinite(spread) & (spread > 0))
    if broken.any():
        names = listing(plan.panel.markers[at].name for at in np.flatnonzero(broken))
        raise InputError(
            f"{plan.files}: after the transform, the values of {names} are constant or too "
            "large to use. Leave them out."
        )
