"""Removes spillover between dyes, once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.phrases import counted, listing
from edgewise.reading.table import Rows, Spillover, Table
from edgewise.study.checks import Findings, check
from edgewise.study.detect.already_compensated import looks_compensated, says_compensated
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.detect.single_stains import single_stains
from edgewise.study.detect.spectra import holds_raw_spectra
from edgewise.study.detect.spillover import Matrix, matrix_for
from edgewise.study.plan.panel import Panel
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, glance, remembered

WORST_CONDITION = 1e8
OWN = "the file's own matrix"


class LinearReader:
    """Reads columns of one table as compensated linear values."""

    def __init__(self, table: Table, positions: list[int], matrix: Matrix | None) -> None:
        self.table, self.sources = table, positions
        self._width = len(positions)
        self._mixed = [i for i, at in enumerate(positions) if matrix and at in matrix.positions]
        if matrix and self._mixed:
            self.sources = positions + [at for at in matrix.positions if at not in positions]
            self._detectors = [self.sources.index(at) for at in matrix.positions]
            self._inverse = matrix.inverse([positions[place] for place in self._mixed])

    def read(self, rows: Rows) -> Array:
        return self.compensate(self.table.numbers(self.sources, rows))

    def compensate(self, values: Array) -> Array:
        if not self._mixed:
            return values
        with np.errstate(invalid="ignore", over="ignore"):
            values[:, self._mixed] = values[:, self._detectors] @ self._inverse.astype(values.dtype)
        return values[:, : self._width]


@dataclass(frozen=True)
class Compensation:
    study: Study
    found: dict[Table, Matrix]
    applied: dict[Table, Matrix]
    reason: str
    bare: tuple[Table, ...] = ()
    """Those with no matrix, and no sign of having been compensated."""
    controls: tuple[Table, ...] = ()
    unstained: frozenset[str] = frozenset()
    """Channels that had no single-stain tube, where the matrix came from such tubes."""

    def reader(self, table: Table, columns: Sequence[StudyColumn]) -> LinearReader:
        positions = [column.positions[table] for column in columns]
        return LinearReader(table, positions, self.applied.get(table))

    def glance(self, columns: Sequence[StudyColumn], tables: list[Table]) -> Array:
        """(cells, columns) compensated values of the files' random subsets, before any filter."""
        readers = [self.reader(table, columns) for table in tables]
        return np.concatenate(
            [
                reader.compensate(glance(self.study, reader.table)[:, reader.sources])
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


def choose_compensation(
    study: Study, recipe: Recipe, panel: Panel, tables: list[Table], controls: tuple[Table, ...]
) -> Findings[Compensation]:
    found, sources, unstained = _find(study, recipe, tables, controls)
    if recipe.compensate is False:
        return Compensation(study, found, {}, "Compensation is switched off.", (), controls)
    named = [table for table in tables if says_compensated(study, table)]
    applied: dict[Table, Matrix] = {}
    if usable := {table: matrix for table, matrix in found.items() if table not in named}:
        applied, reason = yield from _choose(study, recipe, usable, sources)
    elif named:
        reason = "The channels' names say that they are compensated already."
    else:
        reason = "There is no spillover matrix."
    if bare := tuple(table for table in tables if table not in found and table not in named):
        yield from _refuse_uncompensated(study, recipe, panel, bare, any_matrix=bool(found))
    unstained = unstained if applied else frozenset()
    return Compensation(study, found, applied, reason, bare, controls, unstained)


def _find(
    study: Study, recipe: Recipe, tables: list[Table], controls: tuple[Table, ...]
) -> tuple[dict[Table, Matrix], dict[Table, str], frozenset[str]]:
    """Each table's matrix and where it came from, and the channels that it leaves unknown."""
    reading, found, sources, unstained = study.reading, {}, {}, frozenset[str]()
    searching = recipe.corrects(recipe.find_spillover)
    stains = single_stains(study, controls) if searching and controls else None
    for table in tables:
        offers = {OWN: table.spillover}
        # The instrument's matrix is better than one with dyes missing.
        if stains and not (stains.unstained and table.spillover):
            source = f"a matrix computed from {counted(stains.tubes, 'single-stain tube')}"
            offers = {source: stains.spillover} | offers
        if searching:
            offers = {"the FlowJo workspace's matrix": _in_workspace(study, table)} | offers
        if reading.spillover:
            offers = {"the matrix that was supplied": reading.spillover}
        for source, spillover in offers.items():
            if matrix := matrix_for(study, table, spillover):
                found[table], sources[table] = matrix, source
                unstained |= stains.unstained if stains and spillover is stains.spillover else set()
                break
    return found, sources, unstained


@remembered
def _in_workspace(study: Study, table: Table) -> Spillover | None:
    return study.reading.gates.spillover(table, study.tables) if study.reading.gates else None


def _choose(
    study: Study, recipe: Recipe, found: dict[Table, Matrix], sources: dict[Table, str]
) -> Findings[tuple[dict[Table, Matrix], str]]:
    """The matrices to apply, and why."""
    file = study.reading.side_files.get("spillover")
    singular = [t for t in found if not np.linalg.cond(found[t].spill) < WORST_CONDITION]
    if singular:
        yield check(
            "singular-spillover",
            "error",
            f"The spillover matrix of {file or singular[0].name} cannot be undone, "
            "because two of its dyes look alike. Give a corrected matrix.",
            remedies={"Do not compensate": recipe.changed(compensate=False)},
        )
        return {}, "The spillover matrix cannot be inverted."
    done = [] if recipe.compensate else _compensated_already(study, found)
    applied = {table: matrix for table, matrix in found.items() if table not in done}
    if done:
        yield check(
            "compensated-already",
            "info",
            f"The values in {listing((table.name for table in done), 3)} are compensated or "
            "transformed already.",
            "The spillover matrix was not applied a second time.",
            {"Compensate anyway": recipe.changed(compensate=True)},
        )
    if unmatched := [name for matrix in applied.values() for name in matrix.unmatched]:
        yield check(
            "partial-spillover",
            "warning",
            f"The spillover matrix has channels that the data lack: {listing(unmatched)}. "
            "What their dyes spill into the others remains; export every channel to remove it.",
        )

    if not applied:
        return {}, "The values are compensated already."
    used = [sources[table] for table in applied]
    source = listing(used).replace(
        "the file's", "each file's" if used.count(OWN) > 1 else "the file's"
    )
    reason = f"Spillover between dyes was removed with {source}."
    if not file and set(used) != {OWN}:
        own = any(table.spillover for table in applied)
        label = "Use the files' own matrix" if own else "Do not compensate"
        undone = recipe.changed(find_spillover=False) if own else recipe.changed(compensate=False)
        yield check("found-spillover", "info", reason, remedies={label: undone})
    return applied, reason


def _compensated_already(study: Study, tables: dict[Table, Matrix]) -> list[Table]:
    """Files that show nothing either way follow those that do."""
    verdicts = {table: looks_compensated(study, table, tables[table]) for table in tables}
    clear = [verdict for verdict in verdicts.values() if verdict is not None]
    usual = 2 * sum(clear) > len(clear)
    return [table for table in tables if (usual if verdicts[table] is None else verdicts[table])]


def _refuse_uncompensated(
    study: Study, recipe: Recipe, panel: Panel, tables: Sequence[Table], any_matrix: bool
) -> Findings[None]:
    file = study.reading.side_files.get("spillover")
    files = listing((table.name for table in tables), 3)
    carry_on = {"Go on without compensation": recipe.changed(compensate=False)}
    if (file or recipe.compensate) and not any_matrix:
        problem = f"The channels in {file} are not those of" if file else None
        yield check(
            "unmatched-spillover",
            "error",
            f"{problem or 'There is no spillover matrix for'} {files}. Give a matrix whose "
            "header has the data's channel names.",
            remedies=carry_on,
        )
    elif holds_raw_spectra(study, max(tables, key=lambda table: table.rows), panel.markers):
        yield check(
            "raw-spectra",
            "error",
            f"{files} holds raw spectral detectors, not markers: every dye shines into many "
            "of them, so a network would only show their overlap. Unmix the file in the "
            "instrument's software and export it again.",
            remedies=carry_on,
        )
