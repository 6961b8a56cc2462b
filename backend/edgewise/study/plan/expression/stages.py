"""Works a recipe out on an expression matrix. Nothing here costs genes times genes."""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.phrases import counted, listing
from edgewise.reading.table import Table
from edgewise.study.arrange.stages import arrange
from edgewise.study.checks import Check, Findings, check, run_stages
from edgewise.study.detect.file_names import skips
from edgewise.study.detect.layout import FoundLayout, main_table
from edgewise.study.plan.expression.arrays import averaged, filtered, replicate_groups, with_sheet
from edgewise.study.plan.expression.matrix import read_expression, stack
from edgewise.study.plan.expression.plan import ExpressionPlan
from edgewise.study.plan.expression.scale import rescale
from edgewise.study.plan.files import report_reading
from edgewise.study.plan.selection import filter_clauses
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study

FEWEST_ARRAYS = 5
MOST_MISSING = 0.2
MOST_VALUES = 10**8
SUGGESTED_GENES = 2_000


def plan_expression(
    study: Study, recipe: Recipe, layout: FoundLayout
) -> tuple[ExpressionPlan, list[Check]]:
    start = _start(study, recipe, layout)
    return run_stages(
        start,
        (_read, _mark_unmeasured, rescale, _choose_arrays, _choose_genes, _screen, _limit_genes),
    )


def _start(study: Study, recipe: Recipe, layout: FoundLayout) -> Findings[ExpressionPlan]:
    study = yield from arrange(study, recipe)
    return ExpressionPlan(
        study, recipe, layout, main_table(study.tables, recipe), steps=study.steps
    )


def _read(plan: ExpressionPlan) -> Findings[ExpressionPlan]:
    study, recipe, main = plan.study, plan.recipe, plan.table
    yield from report_reading(study)
    if sum(table.rows * len(table.columns) for table in study.tables) > MOST_VALUES:
        text = f"An expression matrix may hold {MOST_VALUES:,} values; {main.name} has more."
        yield check("limit", "error", f"{text} Give fewer genes or samples.")
        return plan
    left_out: dict[Table, str] = {}
    parts = {main: read_expression(study, main, plan.layout)}
    for table in (table for table in study.tables if table is not main):
        if skips(recipe, table.name):
            left_out[table] = "your choice"
            continue
        part, first = read_expression(study, table, plan.layout), parts[main]
        if 2 * len(set(part.identifiers) & set(first.identifiers)) < len(first.identifiers):
            left_out[table] = f"has other genes than {main.name}"
        elif any(np.array_equal(part.values, other.values, True) for other in parts.values()):
            left_out[table] = "repeats another file"
        else:
            parts[table] = part
            continue
        yield check(
            "other-panel", "warning", f"{table.name} {left_out[table]}.", "It was left out."
        )
    found = yield from with_sheet(study, stack(list(parts.values())))
    plan = replace(plan, found=found, matrix=found, left_out=left_out)
    arrays, genes = plan.found.values.shape
    way, other = ("rows", "columns") if plan.layout == "genes-in-rows" else ("columns", "rows")
    text = (
        f"{main.name} was read as an expression matrix with genes in {way}: "
        f"{counted(genes, 'gene')} in {counted(arrays, 'sample')}."
    )
    remedies = {
        f"Genes are in {other}": recipe.changed(layout=f"genes-in-{other}"),
        "Rows are cells": recipe.changed(layout="cells"),
    }
    enough = genes > 1 and arrays >= FEWEST_ARRAYS
    if not enough:
        text += f" A network needs at least two genes and {FEWEST_ARRAYS} samples."
    yield check("layout", "info" if enough else "error", text, remedies=remedies)
    plan = plan.after(f"The expression matrix had {genes:,} genes and {arrays:,} samples.")
    if recipe.adjust or recipe.ranges or recipe.gate:
        text = "Gates and adjustments are for tables of cells, not for an expression matrix."
        remedy = {"Remove them": recipe.changed(adjust=[], ranges={}, gate=None)}
        yield check("cells-only", "error", text, remedies=remedy)
    return plan


def _mark_unmeasured(plan: ExpressionPlan) -> Findings[ExpressionPlan]:
    """Small counts lead down to a true zero. Where a wide gap does, zero means not measured."""
    values = plan.matrix.values
    others = values[np.isfinite(values) & (values != 0)]
    zeros = int((values == 0).sum())
    # An intensity is at least in the hundreds, and its logarithm far above the logarithms' spread.
    if not (zeros and len(others)) or others.min() < np.clip(3 * others.std(), 5, 100):
        return plan
    step = (
        f"{counted(zeros, 'zero')} counted as missing, since no other value is below "
        f"{others.min():,.0f}."
    )
    yield check("zeros", "info", step)
    return plan.after(step, matrix=replace(plan.matrix, values=np.where(values, values, np.nan)))


def _choose_arrays(plan: ExpressionPlan) -> Findings[ExpressionPlan]:
    recipe = plan.recipe
    plan = replace(plan, matrix=(yield from filtered(plan.matrix, recipe)))
    if clauses := filter_clauses(recipe):
        plan = plan.after(f"Those samples were kept for which {listing(clauses)}.")
    groups = replicate_groups(plan.matrix.arrays)
    arrays, distinct = len(groups), len(set(groups))
    plan = replace(plan, replicates=distinct if distinct < arrays else None)
    if plan.replicates and recipe.average_replicates:
        plan = replace(plan, matrix=averaged(plan.matrix, groups))
        plan = plan.after(f"Replicates were averaged, which left {distinct:,} samples.")
    elif plan.replicates and distinct >= FEWEST_ARRAYS:
        yield check(
            "replicates",
            "warning",
            f"The {arrays:,} samples are replicates of {distinct:,} experiments. The default "
            "model allows for that; others count them as independent, so average first.",
            remedies={"Average the replicates": recipe.changed(average_replicates=True)},
        )
    elif recipe.average_replicates:
        text = (
            "No replicates were found to average. Give a sample sheet with a condition "
            "column, or name them alike, as in heat_1 and heat_2."
        )
        yield check("replicates", "warning", text)
    batches = len(plan.batches()[1])
    if len(plan.matrix.values) - batches + 1 < FEWEST_ARRAYS:
        text = (
            f"Only {counted(len(plan.matrix.values) - batches + 1, 'sample')} can be used, too "
            "few for a network. Widen the filters, or do not average replicates."
        )
        yield check("too-few-cells", "error", text)
    elif batches > 1:
        plan = plan.after(f"Genes were centred within each of {batches} batches.")
        yield check("centred", "info", plan.steps[-1])
    return plan


def _choose_genes(plan: ExpressionPlan) -> Findings[ExpressionPlan]:
    recipe, matrix = plan.recipe, plan.matrix
    kept = ~plan.among(matrix, recipe.ignore)
    if recipe.markers is not None:
        kept &= plan.among(matrix, recipe.markers)
    known = {name.casefold() for name in (*plan.names(matrix), *matrix.identifiers)}
    if unknown := [
        n for n in [*(recipe.markers or []), *recipe.ignore] if n.casefold() not in known
    ]:
        close = get_close_matches(unknown[0], plan.names(matrix), 1)
        hint = f"Did you mean {close[0]}?" if close else "Check the spelling."
        text = f"{plan.table.name} has no gene called {listing(unknown)}. {hint}"
        yield check("unknown-column", "error", text)
    if recipe.reference_only:
        kept &= plan.among(matrix, plan.reference_names or [])
        plan = plan.after(f"The {kept.sum():,} genes in the reference network were kept.")
        if kept.sum() < 2:
            text = (
                "No reference network names these genes. Add one, or a table that gives the "
                "genes' names."
            )
            remedy = {"Use every gene": recipe.changed(reference_only=False)}
            yield check("no-reference", "error", text, remedies=remedy)
    return replace(plan, matrix=matrix.genes(kept))


def _screen(plan: ExpressionPlan) -> Findings[ExpressionPlan]:
    gaps = np.isnan(plan.matrix.values)
    often = f"missing in more than {MOST_MISSING:.0%} of the samples"
    plan = yield from _leave_out(plan, "missing-values", gaps.mean(axis=0) > MOST_MISSING, often)
    values, (index, _) = plan.matrix.values, plan.batches()
    if missing := int(np.isnan(values).sum()):
        frame = pd.DataFrame(values)
        means = frame.groupby(index).transform("mean").to_numpy()
        means = np.where(np.isnan(means), np.nanmean(values, axis=0), means)
        filled = replace(plan.matrix, values=np.where(np.isnan(values), means, values))
        step = f"The gene's mean stood in for {counted(missing, 'missing value')}."
        plan = plan.after(step, matrix=filled)
        yield check("missing-values", "warning", plan.steps[-1])
    constant = plan.centred().std(axis=0) <= 1e-9 * np.abs(plan.matrix.values).max(axis=0)
    plan = yield from _leave_out(plan, "constant", constant, "constant")
    centred = plan.centred()
    shapes = (centred / centred.std(axis=0)).T.round(6) + 0.0
    repeated = pd.Series([shape.tobytes() for shape in shapes]).duplicated().to_numpy()
    return (yield from _leave_out(plan, "copied-column", repeated, "an exact copy of another gene"))


def _leave_out(
    plan: ExpressionPlan, kind: str, unwanted: Array, because: str
) -> Findings[ExpressionPlan]:
    if unwanted.any():
        names = listing(np.compress(unwanted, plan.names(plan.matrix)), 3)
        text = f"{counted(unwanted.sum(), 'gene')} had to be left out for being {because}"
        yield check(kind, "warning", f"{text}: {names}.")
        return plan.after(f"{text}.", matrix=plan.matrix.genes(~unwanted))
    return plan


def _limit_genes(plan: ExpressionPlan) -> Findings[ExpressionPlan]:
    wanted = plan.recipe.most_variable
    if wanted and wanted < len(plan.matrix.identifiers):
        falling = np.argsort(-plan.centred().var(axis=0), kind="stable")
        plan = replace(plan, matrix=plan.matrix.genes(np.sort(falling[:wanted])))
        plan = plan.after(f"The {wanted:,} genes with the largest variance were kept.")

    genes, most = len(plan.matrix.identifiers), plan.study.limits.genes
    if genes > most:
        fewer = min(SUGGESTED_GENES, most)
        yield check(
            "limit",
            "error",
            f"{plan.table.name} has {genes:,} genes, and a network may have {most:,}. Keep "
            f"the most variable ones, for example with --most-variable {fewer}.",
            remedies={
                f"Keep the {fewer:,} most variable": plan.recipe.changed(most_variable=fewer)
            },
        )
    elif genes < 2:
        text = f"A network needs at least two genes, and {plan.table.name} gives {genes}."
        yield check("too-few-markers", "error", f"{text} Choose more.")
    return plan
