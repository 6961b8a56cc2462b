"""Works a recipe out on an expression matrix. Nothing here costs genes times genes."""

from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.phrases import counted, listing
from edgewise.reading.table import Table, number_repeats
from edgewise.study.checks import Checklist
from edgewise.study.expression.arrays import averaged, filtered, replicate_groups, with_sheet
from edgewise.study.expression.layout import FoundLayout, main_table
from edgewise.study.expression.matrix import Expression, read_expression, stack
from edgewise.study.expression.scale import rescale
from edgewise.study.plan.files import report_reading, skips
from edgewise.study.recipe import Recipe, Scale
from edgewise.study.study import Study
from edgewise.study.summarise.steps import filter_clauses

FEWEST_ARRAYS = 5
MOST_MISSING = 0.2
MOST_VALUES = 10**8
SUGGESTED_GENES = 2_000


class ExpressionPlan:
    def __init__(self, study: Study, recipe: Recipe, layout: FoundLayout) -> None:
        self.study, self.recipe, self.layout = study, recipe, layout
        self.checks = Checklist()
        self.steps: list[str] = []
        self.left_out: dict[Table, str] = {}
        self.scale: Scale = "none"
        self.scale_reason = ""
        self.replicates: int | None = None
        self._table = main_table(study, recipe)
        nothing = Expression(
            np.empty((0, 0)), np.empty(0, object), pd.DataFrame(columns=["array", "file"])
        )
        self.found = self.matrix = nothing
        report_reading(study, self.checks)
        stages = (self._read, self._rescale, self._choose_arrays, self._choose_genes, self._screen)
        for stage in (*stages, self._most_variable, self._check_size):
            if not self.checks.blocked:
                stage()

    def names(self, matrix: Expression) -> list[str]:
        table = self.study.reading.names or {}
        return [table.get(key) or table.get(key.split(".")[0], key) for key in matrix.identifiers]

    @property
    def markers(self) -> list[str]:
        return number_repeats(self.names(self.matrix))

    def among(self, matrix: Expression, names: list[str]) -> Array:
        """(genes,) whether each is one of these, by name or identifier, in any letter case."""
        wanted = {name.casefold() for name in names}
        spellings = zip(self.names(matrix), matrix.identifiers, strict=True)
        return np.array([bool({a.casefold(), b.casefold()} & wanted) for a, b in spellings], bool)

    @property
    def reference_names(self) -> list[str] | None:
        reference = self.study.reference
        if reference is None:
            return None
        return [reference.aliases.get(name, name) for pair in reference.pairs for name in pair]

    def batches(self) -> tuple[Array, list[str]]:
        """Each array's batch, and the batches' names. Conditions are what genes co-vary over."""
        keys = self.matrix.arrays.filter([] if self.recipe.pool else ["file", "batch"])
        keys = keys.loc[:, keys.nunique() > 1]
        names = [" ".join(row) for row in keys.to_numpy()]
        index, distinct = pd.factorize(np.array(names, object))
        return index, [name or "All samples" for name in distinct]

    def centred(self) -> Array:
        values, (index, names) = self.matrix.values, self.batches()
        means = np.array([values[index == batch].mean(axis=0) for batch in range(len(names))])
        return values - means[index]

    def _read(self) -> None:
        study, recipe, main = self.study, self.recipe, self._table
        if sum(table.rows * len(table.columns) for table in study.tables) > MOST_VALUES:
            text = f"An expression matrix may hold {MOST_VALUES:,} values; {main.name} has more."
            self.checks.add("limit", "error", f"{text} Give fewer genes or samples.")
            return
        parts = {main: read_expression(study, main, self.layout)}
        for table in (table for table in study.tables if table is not main):
            if skips(recipe, table.name):
                self.left_out[table] = "your choice"
                continue
            part, first = read_expression(study, table, self.layout), parts[main]
            if 2 * len(set(part.identifiers) & set(first.identifiers)) < len(first.identifiers):
                self.left_out[table] = f"has other genes than {main.name}"
            elif any(np.array_equal(part.values, other.values, True) for other in parts.values()):
                self.left_out[table] = "repeats another file"
            else:
                parts[table] = part
                continue
            self.checks.add(
                "other-panel",
                "warning",
                f"{table.name} {self.left_out[table]}.",
                "It was left out.",
            )
        self.found = self.matrix = with_sheet(study, stack(list(parts.values())), self.checks)
        arrays, genes = self.found.values.shape
        way, other = ("rows", "columns") if self.layout == "genes-in-rows" else ("columns", "rows")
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
        self.checks.add("layout", "info" if enough else "error", text, remedies=remedies)
        self.steps.append(f"The expression matrix had {genes:,} genes and {arrays:,} samples.")
        if recipe.adjust or recipe.ranges or recipe.gate:
            text = "Gates and adjustments are for tables of cells, not for an expression matrix."
            remedy = {"Remove them": recipe.changed(adjust=[], ranges={}, gate=None)}
            self.checks.add("cells-only", "error", text, remedies=remedy)

    def _rescale(self) -> None:
        rescaled = rescale(self.matrix.values, self.recipe, self.checks)
        self.matrix = replace(self.matrix, values=rescaled.values)
        self.scale, self.scale_reason = rescaled.scale, rescaled.reason
        self.steps.append(rescaled.step)

    def _choose_arrays(self) -> None:
        recipe = self.recipe
        self.matrix = filtered(self.matrix, recipe, self.checks)
        if clauses := filter_clauses(recipe):
            self.steps.append(f"Those samples were kept for which {listing(clauses)}.")
        groups = replicate_groups(self.matrix.arrays)
        arrays, distinct = len(groups), len(set(groups))
        self.replicates = distinct if distinct < arrays else None
        if self.replicates and recipe.average_replicates:
            self.matrix = averaged(self.matrix, groups)
            self.steps.append(f"Replicates were averaged, which left {distinct:,} samples.")
        elif self.replicates and distinct >= FEWEST_ARRAYS:
            self.checks.add(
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
            self.checks.add("replicates", "warning", text)
        batches = len(self.batches()[1])
        if len(self.matrix.values) - batches + 1 < FEWEST_ARRAYS:
            text = (
                f"Only {counted(len(self.matrix.values) - batches + 1, 'sample')} can be used, too "
                "few for a network. Widen the filters, or do not average replicates."
            )
            self.checks.add("too-few-cells", "error", text)
        elif batches > 1:
            self.steps.append(f"Genes were centred within each of {batches} batches.")
            self.checks.add("centred", "info", self.steps[-1])

    def _choose_genes(self) -> None:
        recipe, matrix = self.recipe, self.matrix
        kept = ~self.among(matrix, recipe.ignore)
        if recipe.markers is not None:
            kept &= self.among(matrix, recipe.markers)
        known = {name.casefold() for name in (*self.names(matrix), *matrix.identifiers)}
        if unknown := [
            n for n in [*(recipe.markers or []), *recipe.ignore] if n.casefold() not in known
        ]:
            close = get_close_matches(unknown[0], self.names(matrix), 1)
            hint = f"Did you mean {close[0]}?" if close else "Check the spelling."
            text = f"{self._table.name} has no gene called {listing(unknown)}. {hint}"
            self.checks.add("unknown-column", "error", text)
        if recipe.reference_only:
            kept &= self.among(matrix, self.reference_names or [])
            self.steps.append(f"The {kept.sum():,} genes in the reference network were kept.")
            if kept.sum() < 2:
                text = (
                    "No reference network names these genes. Add one, or a table that gives the "
                    "genes' names."
                )
                remedy = {"Use every gene": recipe.changed(reference_only=False)}
                self.checks.add("no-reference", "error", text, remedies=remedy)
        self.matrix = matrix.genes(kept)

    def _screen(self) -> None:
        gaps = np.isnan(self.matrix.values)
        often = f"missing in more than {MOST_MISSING:.0%} of the samples"
        self._leave_out("missing-values", gaps.mean(axis=0) > MOST_MISSING, often)
        values, (index, _) = self.matrix.values, self.batches()
        if missing := int(np.isnan(values).sum()):
            frame = pd.DataFrame(values)
            means = frame.groupby(index).transform("mean").to_numpy()
            means = np.where(np.isnan(means), np.nanmean(values, axis=0), means)
            self.matrix = replace(self.matrix, values=np.where(np.isnan(values), means, values))
            self.steps.append(f"The gene's mean stood in for {counted(missing, 'missing value')}.")
            self.checks.add("missing-values", "warning", self.steps[-1])
        size = np.abs(self.matrix.values).max(axis=0)
        self._leave_out("constant", self.centred().std(axis=0) <= 1e-9 * size, "constant")
        centred = self.centred()
        shapes = (centred / centred.std(axis=0)).T.round(6) + 0.0
        repeated = pd.Series([shape.tobytes() for shape in shapes]).duplicated().to_numpy()
        self._leave_out("copied-column", repeated, "an exact copy of another gene")

    def _leave_out(self, kind: str, unwanted: Array, because: str) -> None:
        if unwanted.any():
            names = listing(np.compress(unwanted, self.names(self.matrix)), 3)
            text = f"{counted(unwanted.sum(), 'gene')} had to be left out for being {because}"
            self.steps.append(f"{text}.")
            self.checks.add(kind, "warning", f"{text}: {names}.")
            self.matrix = self.matrix.genes(~unwanted)

    def _most_variable(self) -> None:
        wanted = self.recipe.most_variable
        if wanted and wanted < len(self.matrix.identifiers):
            falling = np.argsort(-self.centred().var(axis=0), kind="stable")
            self.matrix = self.matrix.genes(np.sort(falling[:wanted]))
            self.steps.append(f"The {wanted:,} genes with the largest variance were kept.")

    def _check_size(self) -> None:
        genes, most = len(self.matrix.identifiers), self.study.limits.genes
        if genes > most:
            fewer = min(SUGGESTED_GENES, most)
            self.checks.add(
                "limit",
                "error",
                f"{self._table.name} has {genes:,} genes, and a network may have {most:,}. Keep "
                f"the most variable ones, for example with --most-variable {fewer}.",
                remedies={
                    f"Keep the {fewer:,} most variable": self.recipe.changed(most_variable=fewer)
                },
            )
        elif genes < 2:
            text = f"A network needs at least two genes, and {self._table.name} gives {genes}."
            self.checks.add("too-few-markers", "error", f"{text} Choose more.")
