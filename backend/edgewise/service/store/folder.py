"""Where things lie in the data folder. No path holds text that a user chose."""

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


class StoredStudy(Schema):
    """A study as a child process opens it."""

    files: list[tuple[Path, str, SideFileKind | None]]
    """Each one's place, its name, and what it was given as."""
    cache: Path
    limits: Limits
    reference: Json | Literal["among the files"] | None = "among the files"

    def with_reference(self, reference: Json | None) -> "StoredStudy":
        return self.model_copy(update={"reference": reference})


class StoredNetwork(NamedTuple):
    path: Path
    reference: Json | None


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @property
    def lab_key(self) -> Path:
        return self.root / "lab-key"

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

    def input_size(self, study_id: str) -> int:
        size = 0
        for folder in (self.study(study_id) / "files", self.cache(study_id)):
            for path in folder.rglob("*"):
                with suppress(FileNotFoundError):
                    size += path.stat().st_size if path.is_file() else 0
        return size

    def describe(self, study_id: str, files: list[Json], limits: Limits) -> StoredStudy:
        stored = [StoredFile(**file) for file in files]
        places = [(self.file(study_id, file), file.name, file.kind) for file in stored]
        return StoredStudy(files=places, cache=self.cache(study_id), limits=limits)
