"""Expands folders, zip archives and gzipped files into the files they hold."""

import gzip
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from typing import IO, Literal, NamedTuple

from edgewise.core.errors import InputError, LimitError
from edgewise.core.limits import GIGABYTE, Limits
from edgewise.core.schema import Schema
from edgewise.reading.fcs_segments import SIGNATURE
from edgewise.reading.workspace import Workspace

Format = Literal["fcs", "zip", "gzip", "workbook", "xml", "hdf5", "arrow", "text"]

# What operating systems and office programs leave in folders.
LITTER = re.compile(r"(^|/)(\.[^/]|__MACOSX/|~\$|(thumbs\.db|desktop\.ini|Icon\r)$)", re.IGNORECASE)
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DEEPEST_ARCHIVE = 3
UNREAD_FOLDER = re.compile(r"\.zarr(/|$)", re.IGNORECASE)
UNREAD = {
    "rds|rdata|rda|qs2?|h5seurat|robj": ("an R object", "Save it as .h5ad or CSV"),
    "zarr|loom|h5mu|cloupe": ("a store of single cells", "Save it as .h5ad"),
    "mcd|imd|czi|nd2|lif|qptiff|cif|rif|daf": ("raw or image data", "Export a table of its cells"),
    "mat|npy|npz|pkl|pickle|sav|dta|sas7bdat|pzfx?|prism|sqlite|db|numbers": (
        "another program's own file",
        "Export it as CSV",
    ),
    "bam|cram|fastq|fq|cel|idat|mzml|mzxml": ("raw data", "Give a table of counts or intensities"),
    "tar|tgz|7z|rar|bz2|xz|zst": ("an archive", "Unpack it, or make it a zip file"),
}
BROKEN = "is cut short, damaged or protected by a password. Save it again"
UNPACKING_ERRORS = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
)


class NamedFile(NamedTuple):
    path: Path
    name: str
    without: tuple[str, ...] = ()
    """Of an archive, the full names of the members to pass over."""


class Problem(Schema):
    file: str
    message: str


def detect_format(path: Path) -> Format:
    """By content: instruments name FCS files .001, and some ".xls" files are text."""
    with path.open("rb") as stream:
        start = stream.read(512)
    if SIGNATURE.match(start):
        return "fcs"
    if start.startswith(b"\x89HDF"):
        return "hdf5"
    if start.startswith((b"PAR1\x15", b"ARROW1\0")):
        return "arrow"
    if start.startswith(b"\x1f\x8b"):
        return "gzip"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook"
    if start.startswith((b"PK\3\4", b"PK\5\6")):
        return "zip"
    markup = re.match(rb"[\s\xef\xbb\xbf]*<(\?xml|!|html|Workspace|(\w+:)?Gating-ML)", start)
    return "xml" if markup else "text"


def _shown(file: NamedFile) -> str:
    return PurePosixPath(file.name).name


def _refuse_unread(name: str) -> None:
    for endings, (kind, remedy) in UNREAD.items():
        if match := re.search(rf"[^/]*(\.({endings}))(\.gz)?$", name, re.IGNORECASE):
            raise InputError(
                f"{match[0]} is {kind} in a format that Edgewise does not read ({match[1]}). "
                f"{remedy}."
            )


@dataclass
class Unpacker:
    workspace: Workspace
    limits: Limits
    problems: list[Problem] = field(default_factory=list)
    met: list[str] = field(default_factory=list)
    """The full names of all files so far, readable or not, and of the archives around them."""
    _files: int = 0
    _bytes: int = 0
    _given_bytes: int = 0

    def expand(self, file: NamedFile, depth: int = 0) -> Iterator[tuple[NamedFile, Format]]:
        if file.path.is_dir() and not UNREAD_FOLDER.search(file.name):
            inside = {p.relative_to(file.path).as_posix(): p for p in file.path.rglob("*")}
            for name in sorted(inside, key=natural_order):
                if inside[name].is_file() and not LITTER.search(name):
                    yield from self.expand(NamedFile(inside[name], f"{file.name}/{name}"))
            return
        self.met.append(file.name)
        if not depth:
            self._files += 1
            self._check_count(self._files)
            self._given_bytes += file.path.stat().st_size
        try:
            _refuse_unread(file.name)
            found = self._identify(file, depth)
            members = self._unpack(file, found, depth) if found in ("zip", "gzip") else None
        except InputError as error:
            self.problems.append(Problem(file=file.name, message=str(error)))
        except PermissionError:
            self._report(file, "may not be read. Check its permissions")
        except UNPACKING_ERRORS:
            self._report(file, BROKEN)
        else:
            if members is None:
                yield file, found
            for member in members or ():
                if member.name in file.without:
                    continue
                if member.path.exists():
                    yield from self.expand(member._replace(without=file.without), depth + 1)
                else:
                    self.met.append(member.name)
                    self._report(member, BROKEN)

    def _report(self, file: NamedFile, fault: str) -> None:
        self.problems.append(Problem(file=_shown(file), message=f"{_shown(file)} {fault}."))

    def _identify(self, file: NamedFile, depth: int) -> Format:
        if not depth and file.path.stat().st_size > self.limits.file_bytes:
            raise LimitError(
                f"{file.name} is larger than {self.limits.file_bytes / GIGABYTE:g} GB, which is "
                "the limit for a file. Split it, or export fewer cells."
            )
        found = detect_format(file.path)
        return "workbook" if found == "zip" and self._is_workbook(file) else found

    def _is_workbook(self, file: NamedFile) -> bool:
        with zipfile.ZipFile(file.path) as archive:
            names = set(archive.namelist())
            self._check_bytes(file, sum(member.file_size for member in archive.infolist()))
        if "[Content_Types].xml" in names and not names & WORKBOOK_PARTS:
            raise InputError(f"{file.name} is a document, not data, and was left out.")
        return bool(names & WORKBOOK_PARTS)

    def _unpack(self, file: NamedFile, found: Format, depth: int) -> list[NamedFile]:
        if depth >= DEEPEST_ARCHIVE:
            raise InputError(f"{file.name} lies too deep inside other archives. Unpack it first.")

        def fill(folder: Path) -> None:
            names = [""]
            if found == "zip":
                names = self._unzip(file, folder)
            else:
                with file.path.open("rb") as raw, gzip.open(raw) as packed:
                    self._copy(file, packed, raw, folder / "0")
            (folder / "names").write_text(json.dumps(names))

        before = self._bytes
        folder = self.workspace.folder(file.path, "unpacked", fill)
        # What an earlier reading unpacked counts too.
        kept = sum(path.stat().st_size for path in folder.iterdir())
        self._bytes = max(self._bytes, before + kept)
        self._check_bytes(file, 0)
        names = json.loads((folder / "names").read_text())
        if not names:
            raise InputError(f"{file.name} holds no files.")
        # An archive counts as its members, whether or not they can be read.
        self._files += len(names) - 1
        self._check_count(self._files)
        return [
            NamedFile(folder / str(number), str(PurePosixPath(file.name, name.lstrip("/"))))
            for number, name in enumerate(names)
        ]

    def _unzip(self, file: NamedFile, folder: Path) -> list[str]:
        """Members are stored by number, so their names never touch the file system."""
        with file.path.open("rb") as raw, zipfile.ZipFile(raw) as archive:
            members = {
                member.filename.replace("\\", "/").removeprefix("./"): member
                for member in archive.infolist()
            }
            wanted = (
                name for name in members if not name.endswith("/") and not LITTER.search(name)
            )
            names = sorted(filter(None, wanted), key=natural_order)
            self._check_count(self._files + len(names) - 1)
            for number, name in enumerate(names):
                try:
                    with archive.open(members[name]) as member:
                        self._copy(file, member, raw, folder / str(number))
                except UNPACKING_ERRORS:
                    (folder / str(number)).unlink(missing_ok=True)
        return names

    def _copy(
        self, file: NamedFile, packed: IO[bytes] | BufferedIOBase, raw: IO[bytes], target: Path
    ) -> None:
        """The ratio is judged on the part of `raw` read so far, so that a bomb stops early."""
        start = raw.tell()
        with target.open("wb") as stream:
            while block := packed.read(1 << 20):
                self._check_bytes(file, len(block))
                self._bytes += stream.write(block)
                self.limits.check_unpacked(_shown(file), stream.tell(), raw.tell() - start)

    def _check_bytes(self, file: NamedFile, more: int) -> None:
        """Against the files as given, since archives inside archives multiply their ratios."""
        self.limits.check_unpacked(_shown(file), self._bytes + more, self._given_bytes)

    def _check_count(self, count: int) -> None:
        if count > self.limits.files:
            raise LimitError(
                f"There are more than {self.limits.files:,} files, which is the limit for a "
                "study. Give fewer at a time."
            )


def natural_order(name: str) -> list[str | int]:
    """Puts "2.fcs" before "10.fcs"."""
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def short_names(names: list[str]) -> list[str]:
    """File names alone, or with as few of their folders as tell them apart."""
    paths = [PurePosixPath(name).parts for name in names]
    depth = 1
    while len({parts[-depth:] for parts in paths}) < len(set(paths)):
        depth += 1
    return ["/".join(parts[-depth:]).lstrip("/") for parts in paths]
