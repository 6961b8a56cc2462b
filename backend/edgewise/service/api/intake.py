"""Makes received files part of a study, once a child process has read them."""

import posixpath
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal

from anyio import to_thread
from fastapi.concurrency import contextmanager_in_threadpool

from edgewise.core.errors import InputError
from edgewise.service.api import revising
from edgewise.service.api.context import Service
from edgewise.service.api.editing import recipe_in
from edgewise.service.api.revising import Draft
from edgewise.service.api.schemas import NAME_LENGTH
from edgewise.service.jobs import tasks
from edgewise.service.store import litter, people
from edgewise.service.store.file_names import is_named, with_added, with_names
from edgewise.service.store.folder import SideFileKind, StoredFile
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


def _measurements(files: list[StoredFile], read: tasks.Contents) -> list[StoredFile]:
    others = [*read.side_files.values(), *(problem["file"] for problem in read.problems)]
    data = [file for file in files if not any(is_named(file.name, name) for name in others)]
    return data or files


def _take_recipes(
    service: Service, study_id: str, files: list[StoredFile], insist: bool = False
) -> tuple[list[StoredFile], Json]:
    """The files that are no recipes, and what the last recipe sets. Recipes are not kept."""
    others, settings = [], {}
    for file in files:
        path = service.folder.file(study_id, file)
        if found := recipe_in(path, file.name, insist):
            settings = dict(zip(("recipe", "suggested"), found, strict=True))
            path.unlink()
        else:
            others.append(file)
    return others, settings


async def create_study(
    service: Service, study: StudyRow, files: list[StoredFile], litter_id: str
) -> None:
    files, settings = await to_thread.run_sync(_take_recipes, service, study.id, files)
    if not files:
        raise InputError("That is a recipe. Drop it together with the data that it is for.")
    draft = replace(Draft(files, Recipe(**study.recipe), study.suggested or {}), **settings)
    read = await revising.read(service, study.id, draft)
    study.files = [file.model_dump() for file in with_names(files, read.names)]
    study.recipe = draft.recipe.model_dump(mode="json", exclude_defaults=True)
    study.suggested = draft.suggested
    study.name = study.name or name_after(_measurements(files, read))
    if read.reference and not study.reference:
        set_reference(study, read.reference)

    def save() -> None:
        study.digest, study.problems = read.digest, read.problems
        study.size = service.folder.input_size(study.id, files)
        service.folder.results(study.id).mkdir()
        with service.database.begin() as session:
            people.lock(session, study.owner_id)
            session.add(study)
            if stored_bytes(session, study.owner_id) > service.settings.storage_bytes:
                raise no_room(service.settings.storage_bytes)
            litter.keep(session, litter_id)

    await to_thread.run_sync(save)


async def add_files(
    service: Service,
    study_id: str,
    received: list[StoredFile],
    kind: SideFileKind | Literal["recipe"] | None,
    litter_id: str,
) -> Draft:
    """Gives the set-up that they were added to."""
    insist = kind == "recipe"
    files, settings = await to_thread.run_sync(_take_recipes, service, study_id, received, insist)
    added = [file.model_copy(update={"kind": kind}) for file in files]

    async def add(draft: Draft) -> Draft:
        read = await revising.read(service, study_id, draft)
        present = with_names(draft.files, read.names)
        unreadable = [problem["file"] for problem in read.problems]
        return replace(draft, files=with_added(present, added, unreadable), **settings)

    async with revising.turn_at_files(study_id):
        return await revising.revise(service, study_id, add, upload=litter_id)
