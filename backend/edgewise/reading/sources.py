"""Reads everything that a user gives for one study."""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from edgewise.core.errors import InputError
from edgewise.core.limits import Limits
from edgewise.core.progress import Progress, silent
from edgewise.core.schema import Schema
from edgewise.reading.fcs import read_fcs
from edgewise.reading.files import LITTER, Format, NamedFile, Problem, Unpacker, short_names
from edgewise.reading.frames import FrameTable
from edgewise.reading.gates import Gates
from edgewise.reading.opening import Source, named_file, open_sheet, sheets_of, single_file
from edgewise.reading.reference import Reference, reference_from
from edgewise.reading.side_files import (
    Kind,
    PanelSheet,
    SampleSheet,
    read_list,
    read_name_table,
    read_panel,
    read_samples,
    recognise,
    table_in,
)
from edgewise.reading.single_cell import (
    is_anndata,
    market_name,
    market_sets,
    read_anndata,
    read_hdf5,
    read_market,
)
from edgewise.reading.spelling import Grid, is_number
from edgewise.reading.spillover import read_spillover
from edgewise.reading.stored import StoredSheet, StoredTable, check_size, store_sheet
from edgewise.reading.table import Spillover, Table, number_repeats
from edgewise.reading.workspace import Workspace

__all__ = ["Kind", "NamedFile", "Problem", "Reading", "Source", "read_sources"]

NOT_DATA = {
    *(".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".svg", ".doc", ".docx", ".ppt"),
    *(".pptx", ".rtf", ".md", ".html", ".json", ".log", ".ini", ".r", ".rmd", ".py", ".ipynb"),
}
SIDE_FILE_WORDS: dict[Kind, str] = {
    "samples": "a list of samples",
    "panel": "a panel",
    "spillover": "a spillover matrix",
    "gates": "gates",
    "names": "gene names",
    "regulators": "a list of names",
    "reference": "a known network",
}
MOST_PROBLEMS = 5
MOST_UNKNOWN_ROWS = 100_000
DEFAULT_LIMITS = Limits()


@dataclass(eq=False)
class Reading:
    workspace: Workspace
    tables: list[Table] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Files that were left out, and why."""
    side_files: dict[Kind, str] = field(default_factory=dict)
    """The name of the file behind each of the following."""
    samples: SampleSheet | None = None
    panel: PanelSheet | None = None
    spillover: Spillover | None = None
    gates: Gates | None = None
    names: dict[str, str] | None = None
    regulators: list[str] | None = None
    reference: Reference | None = None
    sheets: dict[str, Grid] = field(default_factory=dict)
    """The rows of each sheet that holds no measurements, whether or not its purpose is known."""
    faults: dict[str, str] = field(default_factory=dict)
    """Why a sheet could not serve the purpose that it seems to have."""
    used: list[tuple[str, Path | pd.DataFrame]] = field(default_factory=list)
    contents: dict[Path, dict[str, str]] = field(default_factory=dict)
    """For each source, the full name of every file in it, and the short one that recipes use."""

    def with_side_file(self, name: str, kind: Kind | None, rows: Grid) -> "Reading":
        """A copy in which this sheet serves that purpose, or none, whatever it was taken for."""
        former = [each for each, file in self.side_files.items() if file == name]
        changed = replace(
            self,
            tables=[table for table in self.tables if table.name != name],
            problems=[problem for problem in self.problems if problem.file != name],
            side_files={each: file for each, file in self.side_files.items() if file != name},
        )
        for each in former:
            setattr(changed, each, None)
        if kind:
            _keep(changed, kind, name, _interpret(kind, rows, name))
        return changed

    @cached_property
    def digest(self) -> str:
        """Of the contents and names of all that was used."""
        digest = hashlib.sha256()
        for name, source in self.used:
            if isinstance(source, Path):
                digest.update(repr((name, self.workspace.digest(source))).encode())
            else:
                digest.update(repr((name, list(source.columns))).encode())
                digest.update(pd.util.hash_pandas_object(source).to_numpy().tobytes())
        return digest.hexdigest()


class _SideSheet(Schema):
    kind: Kind | None
    name: str
    rows: Grid


class _ParsedFile(Schema):
    tables: list[StoredSheet]
    side_sheets: list[_SideSheet]
    problems: list[Problem]


def read_sources(
    sources: Source | Iterable[Source],
    *,
    attachments: Mapping[Kind, Source] | Mapping[str, Source] | None = None,
    cache_dir: Path | None = None,
    limits: Limits = DEFAULT_LIMITS,
    progress: Progress = silent,
) -> Reading:
    """Read tables and side files. A bad file becomes a problem, unless no table is left.

    An attachment is read as the kind it is given for, and outranks a side file among the sources.
    """
    given: list[Any] = (
        [sources] if isinstance(sources, Source) or is_anndata(sources) else list(sources)
    )
    reading = Reading(Workspace(cache_dir))
    unpacker = Unpacker(reading.workspace, limits, reading.problems)

    held = [source for source in given if _is_in_memory(source)]
    for number, data in enumerate(held, 1):
        name = f"Table {number}" if len(held) > 1 else "Table"
        if is_anndata(data):
            reading.tables.append(read_anndata(data, name))
        else:
            reading.tables.append(FrameTable(data, name))
            reading.used.append((name, data))

    paths = [named_file(source) for source in given if not _is_in_memory(source)]
    wanted = [file for file in paths if len(paths) == 1 or not _is_litter(file)]
    files: list[tuple[NamedFile, Format]] = []
    held_by = {}
    for file in wanted:
        start = len(unpacker.met)
        files += unpacker.expand(file)
        held_by[file.path] = unpacker.met[start:]
    files = _read_markets(reading, files, limits)
    names = number_repeats(short_names([file.name for file, _ in files]))
    short = {file.name: name for (file, _), name in zip(files, names, strict=True)}
    for path, met in held_by.items():
        reading.contents[path] = {name: short.get(name, "") for name in met}
    for done, ((file, found), name) in enumerate(zip(files, names, strict=True)):
        progress("Reading files", done / len(files))
        try:
            _read_file(reading, NamedFile(file.path, name), found, limits, progress)
            reading.used.append((name, file.path))
        except InputError as error:
            reading.problems.append(Problem(file=name, message=str(error)))

    for kind, source in (attachments or {}).items():
        _attach(reading, kind, source, unpacker)
    if not reading.tables:
        raise InputError(_why_no_tables(reading))
    for table in reading.tables:
        check_size(table.name, table.rows, len(table.columns), limits)
        # Tables may outlive the reading, and their files must last as long.
        table.workspace = reading.workspace
    check_size("The study", sum(table.rows for table in reading.tables), 0, limits)
    return reading


def _is_in_memory(source: object) -> bool:
    return isinstance(source, pd.DataFrame) or is_anndata(source)


def _read_markets(
    reading: Reading, files: list[tuple[NamedFile, Format]], limits: Limits
) -> list[tuple[NamedFile, Format]]:
    """Reads the matrices that come as three files, and gives the other files."""
    sets = market_sets([file for file, _ in files])
    names = number_repeats(short_names([market_name(prefix) for prefix in sets]))
    for name, parts in zip(names, sets.values(), strict=True):
        try:
            reading.tables.append(read_market(parts, name, limits))
            reading.used += [(name, file.path) for file in parts.values()]
        except InputError as error:
            reading.problems.append(Problem(file=name, message=str(error)))
    taken = {file for parts in sets.values() for file in parts.values()}
    return [(file, found) for file, found in files if file not in taken]


def _is_litter(file: NamedFile) -> bool:
    return file.path.is_file() and bool(
        LITTER.search(Path(file.name).name) or "__MACOSX/" in file.name
    )


def _read_file(
    reading: Reading, file: NamedFile, found: Format, limits: Limits, progress: Progress
) -> None:
    if found == "fcs":
        reading.tables += read_fcs(file.path, file.name)
        return
    if found == "hdf5":
        reading.tables.append(read_hdf5(file, limits))
        return
    suffix = Path(file.name).suffix.lower()
    if suffix in NOT_DATA:
        raise InputError(f"{file.name} is not a data file and was left out.")
    if found == "xml":
        _keep(reading, "gates", file.name, Gates(file.path, file.name))
        return

    def parse(folder: Path) -> None:
        parsed = _ParsedFile(tables=[], side_sheets=[], problems=[])
        try:
            sheets = sheets_of(file, found, limits)
        except InputError:
            if suffix in (".fcs", ".lmd") and file.path.stat().st_size:
                raise InputError(
                    f"{file.name} is damaged: it does not start like an FCS file. Copy or export "
                    "it again."
                ) from None
            raise
        for number, sheet in enumerate(sheets):
            try:
                check_size(sheet.name, 0, max(map(len, sheet.head), default=0), limits)
                if kind := recognise(sheet):
                    rows = list(sheet.rows())
                    parsed.side_sheets.append(_SideSheet(kind=kind, name=sheet.name, rows=rows))
                else:
                    parsed.tables.append(store_sheet(sheet, folder / str(number), limits, progress))
            except InputError as error:
                parsed.problems.append(Problem(file=sheet.name, message=str(error)))
                if not any(is_number(cell) for row in sheet.head[-5:] for cell in row[1:]):
                    with suppress(InputError):
                        rows = list(islice(sheet.rows(), MOST_UNKNOWN_ROWS))
                        parsed.side_sheets.append(_SideSheet(kind=None, name=sheet.name, rows=rows))
        (folder / "parsed").write_bytes(parsed.model_dump_json().encode())

    folder = reading.workspace.folder(file.path, f"parsed as {file.name}", parse)
    parsed = _ParsedFile.model_validate_json((folder / "parsed").read_bytes())
    reading.tables += [StoredTable(stored, folder, file.name) for stored in parsed.tables]
    reading.problems += parsed.problems
    for side in parsed.side_sheets:
        reading.sheets[side.name] = side.rows
        try:
            if side.kind:
                _keep(reading, side.kind, side.name, _interpret(side.kind, side.rows, side.name))
        except InputError as error:
            reading.faults[side.name] = str(error)
            raise


def _interpret(kind: Kind, rows: Grid, name: str) -> Any:
    if kind == "reference":
        return reference_from(rows, name)
    grid = table_in(rows, name)
    if kind == "regulators":
        return read_list(grid)
    readers = {
        "samples": read_samples,
        "panel": read_panel,
        "spillover": read_spillover,
        "names": read_name_table,
    }
    return readers[kind](grid, name)


def _keep(reading: Reading, kind: Kind, name: str, content: object) -> None:
    """Of two side files of a kind, the later one counts."""
    if (earlier := reading.side_files.get(kind, name)) != name:
        message = f"{earlier} was not used, because {name} serves the same purpose."
        reading.problems.append(Problem(file=earlier, message=message))
    reading.side_files[kind] = name
    setattr(reading, kind, content)


def _attach(reading: Reading, kind: Any, source: Source, unpacker: Unpacker) -> None:
    if kind not in get_args(Kind):
        raise InputError(f"“{kind}” is no kind of side file. Use {', '.join(get_args(Kind))}.")
    if kind == "gates" and not isinstance(source, pd.DataFrame):
        file, _ = single_file(source, unpacker)
        _keep(reading, kind, file.name, Gates(file.path, file.name))
    elif kind == "gates":
        raise InputError("Gates come from a FlowJo workspace or a Gating-ML file, not a table.")
    else:
        sheet = open_sheet(source, unpacker.limits)
        _keep(reading, kind, sheet.name, _interpret(kind, list(sheet.rows()), sheet.name))
    reading.used.append(
        (kind, source if isinstance(source, pd.DataFrame) else named_file(source).path)
    )


def _why_no_tables(reading: Reading) -> str:
    reasons = [problem.message for problem in reading.problems[:MOST_PROBLEMS]]
    if len(reading.problems) > MOST_PROBLEMS:
        reasons.append(f"{len(reading.problems) - MOST_PROBLEMS} more files could not be read.")
    reasons += [
        f"{name} holds {SIDE_FILE_WORDS[kind]}, not measurements."
        for kind, name in reading.side_files.items()
    ]
    if not reading.problems:
        reasons.append("Add FCS files, or tables with a row for each cell.")
    return " ".join(reasons)
