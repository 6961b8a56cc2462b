"""Where things lie in the data folder. No path holds text that a user chose."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from edgewise.core.limits import Limits
from edgewise.core.schema import Schema
from edgewise.service.store.tables import JobRow, Json

SideFileKind = Literal["samples", "panel", "spillover", "gates", "names", "regulators", "reference"]


class StoredFile(Schema):
    id: str
    upload: str
    name: str
    size: int
    kind: SideFileKind | None = None
    without: list[str] = []
    """Of an archive, the members that were taken out."""
    names: dict[str, list[str]] = {}
    """For it and each member, the short names that it has had, the present one last."""


class StoredStudy(Schema):
    """A study as a child process opens it."""

    files: list[tuple[Path, str, SideFileKind | None]]
    """Each one's place, its name, and what it was given as."""
    without: dict[str, list[str]] = {}
    """By a file's id, the members that were taken out."""
    cache: Path
    limits: Limits
    reference: Json | Literal["among the files"] | None = "among the files"

    def with_reference(self, reference: Json | None) -> "StoredStudy":
        return self.model_copy(update={"reference": reference})


class StoredNetwork(NamedTuple):
    path: Path
    reference: Json | None
    sheet: Json | None = None
    """The study's sample sheet as it is edited now."""
    naming: Json | None = None
    """How readers see it; None for the owner."""


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @property
    def lab_key(self) -> Path:
        return self.root / "lab-key"

    @property
    def reserve(self) -> Path:
        """Takes up room, which a server that starts on a full disk gives back."""
        return self.root / "reserve"

    def study(self, study_id: str) -> Path:
        return self.root / "studies" / study_id

    def upload(self, study_id: str, upload_id: str) -> Path:
        return self.study(study_id) / "files" / upload_id

    def file(self, study_id: str, file: StoredFile) -> Path:
        return self.upload(study_id, file.upload) / file.id

    def cache(self, study_id: str) -> Path:
        """Parsed tables and summaries. They can be made again from the files."""
        return self.study(study_id) / "cache"

    def results(self, study_id: str) -> Path:
        return self.study(study_id) / "results"

    def result(self, job: JobRow) -> Path:
        """Each attempt has its own file, so a stale one cannot overwrite the result."""
        extension = "npz" if job.kind == "fit" else "json"
        return self.results(job.study_id) / f"{job.id}-{job.attempt}.{extension}"

    def on_disk(self, study_id: str) -> dict[str, Path]:
        """By id. Also those that were taken out, and can still be brought back."""
        return {path.name: path for path in self.study(study_id).glob("files/*/*")}

    def input_size(self, study_id: str, files: list[StoredFile]) -> int:
        return sum(file.size for file in files) + _size(self.cache(study_id).rglob("*"))

    def spare_size(self, study_id: str, files: list[StoredFile]) -> int:
        return _size(self.on_disk(study_id).values()) - sum(file.size for file in files)

    def describe(self, study_id: str, files: list[Json], limits: Limits) -> StoredStudy:
        stored = [StoredFile(**file) for file in files]
        places = [(self.file(study_id, file), file.name, file.kind) for file in stored]
        without = {file.id: file.without for file in stored if file.without}
        return StoredStudy(files=places, without=without, cache=self.cache(study_id), limits=limits)


def provisional_of(result: Path) -> Path:
    """The graph of a fit that is still running. It goes when the attempt ends."""
    return result.with_name(f"{result.name}.provisional")


def board_of(result: Path) -> Path:
    """The parts that other workers help a fit with. It goes when the attempt ends."""
    return result.with_name(f"{result.name}.parts")


def _size(paths: Iterable[Path]) -> int:
    size = 0
    for path in paths:
        with suppress(FileNotFoundError):
            size += path.stat().st_size if path.is_file() else 0
    return size
