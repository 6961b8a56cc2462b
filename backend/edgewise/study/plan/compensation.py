"""Removes spillover between dyes, once."""

from collections.abc import Sequence

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing
from edgewise.reading.table import Spillover, Table
from edgewise.study.checks import Checklist
from edgewise.study.detect.already_compensated import looks_compensated, says_compensated
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.detect.headers import DETECTOR
from edgewise.study.plan.panel import Panel
from edgewise.study.plan.spillover import LinearReader, Matrix, matrix_for
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, glance

WORST_CONDITION = 1e8
FEWEST_SPECTRAL_DETECTORS = 8


class Compensation:
    def __init__(
        self, study: Study, recipe: Recipe, panel: Panel, tables: list[Table], checks: Checklist
    ) -> None:
        self._study = study
        self._source = study.reading.side_files.get("spillover")
        self.found = {table: matrix for table in tables if (matrix := matrix_for(study, table))}
        self.applied: dict[Table, Matrix] = {}
        named = [table for table in tables if says_compensated(study, table)]
        usable = [table for table in self.found if table not in named]
        if recipe.compensate is False:
            self.reason = "Compensation is switched off."
        elif usable:
            self._choose(recipe, usable, checks)
        elif named:
            self.reason = "The channels' names say that they are compensated already."
        else:
            self.reason = "There is no spillover matrix."
        if recipe.compensate is not False:
            bare = [table for table in tables if table not in self.found and table not in named]
            self._report_uncompensated(recipe, panel, bare, checks)

    def reader(self, table: Table, columns: Sequence[StudyColumn]) -> LinearReader:
        positions = [column.positions[table] for column in columns]
        return LinearReader(table, positions, self.applied.get(table))

    def glance(self, columns: Sequence[StudyColumn], tables: list[Table]) -> Array:
        """(cells, columns) compensated values of the files' random subsets, before any filter."""
        readers = [self.reader(table, columns) for table in tables]
        return np.concatenate(
            [
                reader.compensate(glance(self._study, reader.table)[:, reader.sources])
                for reader in readers
            ]
        )

    def between(self, markers: Sequence[StudyColumn]) -> Spillover | None:
        """The first file's spillover among the markers, by their names."""
        for table, matrix in self.found.items():
            inside = [column for column in markers if column.positions[table] in matrix.positions]
            places = [matrix.positions.index(column.positions[table]) for column in inside]
            names = tuple(column.name for column in inside)
            return Spillover(names, matrix.spill[np.ix_(places, places)])
        return None

    def _choose(self, recipe: Recipe, tables: list[Table], checks: Checklist) -> None:
        own = "each file's own matrix" if len(tables) > 1 else "the file's own matrix"
        source = f"the matrix in {self._source}" if self._source else own
        singular = [t for t in tables if not np.linalg.cond(self.found[t].spill) < WORST_CONDITION]
        if singular:
            self.reason = "The spillover matrix cannot be inverted."
            checks.add(
                "singular-spillover",
                "error",
                f"The spillover matrix of {self._source or singular[0].name} cannot be undone, "
                "because two of its dyes look alike. Give a corrected matrix.",
                remedies={"Do not compensate": recipe.changed(compensate=False)},
            )
            return
        done = [] if recipe.compensate else self._compensated_already(tables)
        self.applied = {table: self.found[table] for table in tables if table not in done}
        self.reason = f"Spillover between dyes was removed with {source}."
        if not self.applied:
            self.reason = "The values are compensated already."
        if done:
            checks.add(
                "compensated-already",
                "warning",
                f"The values in {listing((table.name for table in done), 3)} are compensated or "
                "transformed already.",
                "The spillover matrix was not applied a second time.",
                {"Compensate anyway": recipe.changed(compensate=True)},
            )
        if unmatched := [name for matrix in self.applied.values() for name in matrix.unmatched]:
            checks.add(
                "partial-spillover",
                "warning",
                f"The spillover matrix has channels that the data lack: {listing(unmatched)}. "
                "What their dyes spill into the others remains; export every channel to remove it.",
            )

    def _compensated_already(self, tables: list[Table]) -> list[Table]:
        """Files that show nothing either way follow those that do."""
        verdicts = {table: looks_compensated(self._study, table) for table in tables}
        clear = [verdict for verdict in verdicts.values() if verdict is not None]
        usual = 2 * sum(clear) > len(clear)
        return [
            table for table in tables if (usual if verdicts[table] is None else verdicts[table])
        ]

    def _report_uncompensated(
        self, recipe: Recipe, panel: Panel, tables: list[Table], checks: Checklist
    ) -> None:
        if not tables:
            return
        files = listing((table.name for table in tables), 3)
        carry_on = {"Go on without compensation": recipe.changed(compensate=False)}
        headers = [column.header for column in panel.markers if not column.insisted]
        detectors = [
            header.dye
            for header in headers
            if header.measure and not header.labelled and DETECTOR.fullmatch(header.dye)
        ]
        lasers = [dye.rstrip("0123456789") for dye in detectors if not dye.startswith("fl")]
        if (self._source or recipe.compensate) and not self.found:
            problem = f"The channels in {self._source} are not those of" if self._source else None
            checks.add(
                "unmatched-spillover",
                "error",
                f"{problem or 'There is no spillover matrix for'} {files}. Give a matrix whose "
                "header has the data's channel names.",
                remedies=carry_on,
            )
        elif any(lasers.count(laser) >= FEWEST_SPECTRAL_DETECTORS for laser in lasers):
            checks.add(
                "raw-spectra",
                "error",
                f"{files} holds raw spectral detectors, not markers: every dye shines into many "
                "of them, so a network would only show their overlap. Unmix the file in the "
                "instrument's software and export it again.",
                remedies=carry_on,
            )
        elif any(
            table.columns[column.positions[table]].ceiling
            and (column.header.measure or DETECTOR.fullmatch(column.header.dye))
            for column in panel.markers
            for table in tables
        ):
            checks.add(
                "no-spillover",
                "warning",
                f"There is no spillover matrix in {files}. Unless the values were compensated or "
                "unmixed before saving, dyes that overlap will look linked: add the matrix.",
                remedies={"They are compensated": recipe.changed(compensate=False)},
            )
