"""Makes received files part of a study, once a child process has read them."""

import posixpath
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path, PurePosixPath

from anyio import to_thread
from fastapi import HTTPException
from fastapi.concurrency import contextmanager_in_threadpool

from edgewise.core.errors import EdgewiseError, InputError
from edgewise.reading.reference import Reference
from edgewise.service.api.context import Service
from edgewise.service.api.schemas import NAME_LENGTH
from edgewise.service.jobs import tasks
from edgewise.service.store import litter, people
from edgewise.service.store.files import remove, remove_all_but
from edgewise.service.store.folder import StoredFile
from edgewise.service.store.studies import no_room, set_reference, stored_bytes
from edgewise.service.store.tables import Json, StudyRow
from edgewise.study.recipe import Recipe


@asynccontextmanager
async def provisional(service: Service, path: Path) -> AsyncIterator[str]:
    manager = litter.provisional(service.database, service.folder, path)
    async with contextmanager_in_threadpool(manager) as litter_id:
        yield litter_id


async def room_of(service: Service, person_id: str) -> int:
    def measure() -> int:
        with service.database() as session:
            return service.settings.storage_bytes - stored_bytes(session, person_id)

    return await to_thread.run_sync(measure)


def name_after(files: list[StoredFile]) -> str:
    """The folder that the files came in, or the first file."""
    paths = [PurePosixPath(file.name.lstrip("./").removesuffix(".gz")) for file in files]
    folder = posixpath.basename(posixpath.commonpath([path.parent for path in paths]))
    more = f" and {len(files) - 1} more" if len(files) > 1 else ""
    return (folder or paths[0].stem + more)[-NAME_LENGTH:] or "Study"


def _is_named(file: Json, name: str | None) -> bool:
    """Readers leave out the folders that a name does not need."""
    return name is not None and f"/{file['name']}".endswith(f"/{name}")


def is_left_out(file: Json, problems: list[Json]) -> bool:
    return any(_is_named(file, problem["file"]) for problem in problems)


def _measurements(files: list[StoredFile], read: tasks.Contents) -> list[StoredFile]:
    others = [*read.side_files.values(), *(problem["file"] for problem in read.problems)]
    data = [file for file in files if not any(_is_named(dict(file), name) for name in others)]
    return data or files


async def _read(service: Service, study_id: str, files: list[Json]) -> tasks.Contents:
    described = service.folder.describe(study_id, files, service.settings.limits)
    return await service.readers.ask("uploads", tasks.read, described)


async def adopt_answers(service: Service, study: StudyRow, recipe: Recipe) -> None:
    """A file that the recipe newly calls a known network becomes the study's reference."""
    earlier = (study.recipe or {}).get("side_files", {})
    if any(kind == "reference" != earlier.get(name) for name, kind in recipe.side_files.items()):
        described = service.folder.describe(study.id, study.files, service.settings.limits)
        read = await service.readers.ask("questions", tasks.read, described, recipe)
        if read.reference:
            set_reference(study, read.reference)


async def create_study(
    service: Service, study: StudyRow, files: list[StoredFile], litter_id: str
) -> None:
    study.files = [file.model_dump() for file in files]
    read = await _read(service, study.id, study.files)
    study.name = study.name or name_after(_measurements(files, read))
    if read.reference and not study.reference:
        set_reference(study, read.reference)

    def save() -> None:
        study.digest, study.problems = read.digest, read.problems
        study.size = service.folder.input_size(study.id)
        service.folder.results(study.id).mkdir()
        with service.database.begin() as session:
            people.lock(session, study.owner_id)
            session.add(study)
            if stored_bytes(session, study.owner_id) > service.settings.storage_bytes:
                raise no_room(service.settings.storage_bytes)
            litter.keep(session, litter_id)

    await to_thread.run_sync(save)


async def _changed_reference(
    service: Service, before: StudyRow, files: list[Json], added: list[Json], read: tasks.Contents
) -> Reference | None:
    """A reference that was among the files all along does not replace one chosen since."""
    if any(_is_named(file, read.side_files.get("reference")) for file in added):
        return read.reference
    names = read.side_files.get("names")
    if before.reference_digest and any(_is_named(file, names) for file in added):
        described = service.folder.describe(before.id, files, service.settings.limits)
        reference = await to_thread.run_sync(lambda: before.reference)
        stored = described.with_reference(reference)
        return await service.readers.ask("questions", tasks.aliased_reference, stored)
    return None


async def change_files(
    service: Service, before: StudyRow, files: list[Json], litter_id: str | None = None
) -> None:
    """Nothing changes unless at least one of the new files can be read.

    No parsed copy outlives a file that is refused or taken out.
    """
    cache = service.folder.cache(before.id)
    earlier = {path.name for path in cache.glob("*")}
    try:
        await _change_files(service, before, files, litter_id)
    except EdgewiseError:
        await to_thread.run_sync(remove_all_but, cache, earlier)
        raise


async def _change_files(
    service: Service, before: StudyRow, files: list[Json], litter_id: str | None
) -> None:
    added = [file for file in files if file not in before.files]
    read = await _read(service, before.id, files)
    problems = [problem for problem in read.problems if problem not in before.problems]
    if added and all(is_left_out(file, problems) for file in added):
        raise InputError(" ".join(problem["message"] for problem in problems[:5]))
    reference = await _changed_reference(service, before, files, added, read)

    removed = [StoredFile(**file) for file in before.files if file not in files]

    def save() -> None:
        if removed:
            remove_all_but(service.folder.cache(before.id), read.cached)
        size = service.folder.input_size(before.id) - sum(file.size for file in removed)
        with service.database.begin() as session:
            people.lock(session, before.owner_id)
            study = session.get(StudyRow, before.id)
            if study is None or study.files != before.files:
                raise HTTPException(409, "The study's files changed meanwhile. Try again.")
            study.files, study.size = files, size
            study.digest, study.problems = read.digest, read.problems
            if reference:
                set_reference(study, reference)
            if litter_id:
                if stored_bytes(session, study.owner_id) > service.settings.storage_bytes:
                    raise no_room(service.settings.storage_bytes)
                litter.keep(session, litter_id)
        for file in removed:
            remove(service.folder.file(before.id, file))

    await to_thread.run_sync(save)
