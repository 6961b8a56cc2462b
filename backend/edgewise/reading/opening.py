"""From whatever a caller gives to files and their sheets."""

from os import PathLike
from pathlib import Path

import pandas as pd

from edgewise.core.errors import InputError
from edgewise.core.limits import Limits
from edgewise.reading.arrow_files import ArrowSheet
from edgewise.reading.files import Format, NamedFile, Unpacker
from edgewise.reading.frames import with_index
from edgewise.reading.sheets import Sheet, TextSheet, WorkbookSheet, read_workbook
from edgewise.reading.workspace import Workspace

Source = str | Path | NamedFile | pd.DataFrame


def named_file(source: str | Path | NamedFile) -> NamedFile:
    if isinstance(source, NamedFile):
        file = source._replace(path=Path(source.path))
    elif isinstance(source, str | PathLike):
        file = NamedFile(Path(source).expanduser(), Path(source).absolute().as_posix())
    else:
        raise InputError(
            "Give a pandas data frame or the path of a file. Bare numbers name no markers: "
            "use pandas.DataFrame(values, columns=markers)."
        )
    if not file.path.exists():
        shown = source.name if isinstance(source, NamedFile) else source
        raise InputError(f"There is no file or folder called {shown}. Check its name.")
    return file


def sheets_of(file: NamedFile, found: Format, limits: Limits) -> list[Sheet]:
    if not file.path.stat().st_size:
        raise InputError(f"{file.name} is empty. Leave it out, or save it again.")
    if found == "workbook":
        return read_workbook(file.path, file.name)
    if found == "arrow":
        return [ArrowSheet(file.path, file.name, limits)]
    if found != "text":
        raise InputError(f"{file.name} is not a table. Give a CSV, TSV or Excel file.")
    return [TextSheet(file.path, file.name)]


def single_file(source: str | Path | NamedFile, unpacker: Unpacker) -> tuple[NamedFile, Format]:
    given = named_file(source)
    known = len(unpacker.problems)
    files = list(unpacker.expand(given))
    if len(files) != 1:
        problems = [problem.message for problem in unpacker.problems[known:]]
        raise InputError(" ".join(problems) or f"{Path(given.name).name} must be a single file.")
    file, found = files[0]
    return NamedFile(file.path, Path(file.name).name), found


def open_sheet(source: Source, limits: Limits | None = None) -> Sheet:
    """A side file's first sheet, held in memory."""
    if isinstance(source, pd.DataFrame):
        frame = with_index(source).astype(object)
        rows = frame.where(frame.notna(), "").to_numpy().tolist()
        return WorkbookSheet("The table", [list(frame.columns) or [""], *rows])
    unpacker = Unpacker(Workspace(None), limits or Limits())
    sheet = sheets_of(*single_file(source, unpacker), unpacker.limits)[0]
    return WorkbookSheet(sheet.name, [row or [""] for row in sheet.rows()] or [[""]])
