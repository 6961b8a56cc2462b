"""Changes a study's files, recipe and model in one step, whatever else is changing them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from anyio import to_thread
from sqlalchemy.orm import Session, undefer

from edgewise.core.errors import EdgewiseError, InputError
from edgewise.reading.reference import Reference
from edgewise.reading.sources import Kind
from edgewise.service.api.context import Service
from edgewise.service.jobs import tasks
from edgewise.service.store import litter, people
from edgewise.service.store.file_names import is_named, renames, with_names
from edgewise.service.store.files import remove, remove_all_but
from edgewise.service.store.folder import StoredFile
from edgewise.service.store.studies import (
    get_reference,
    no_room,
    set_reference,
    stored_bytes,
)
from edgewise.service.store.tables import Json, StudyRow
from edgewise.study.recipe import Recipe

_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


@dataclass(frozen=True)
class Draft:
    files: list[StoredFile]
    recipe: Recipe
    suggested: Json

    @classmethod
    def of(cls, study: StudyRow) -> "Draft":
        files = [StoredFile(**file) for file in study.files]
        return cls(files, Recipe(**study.recipe), study.suggested)

    def not_in(self, other: "Draft") -> list[StoredFile]:
        others = {file.id for file in other.files}
        return [file for file in self.files if file.id not in others]


async def read(service: Service, study_id: str, draft: Draft) -> tasks.Contents:
    files = [file.model_dump() for file in draft.files]
    described = service.folder.describe(study_id, files, service.settings.limits)
    return await service.readers.ask("uploads", tasks.read, described, draft.recipe)


def turn_at_files(study_id: str) -> asyncio.Lock:
    """Changes of files take turns, since each clears away the parsed copies it has no use for."""
    return _turns.setdefault(study_id, asyncio.Lock())


async def revise(
    service: Service,
    study_id: str,
    change: Callable[[Draft], Awaitable[Draft]],
    upload: str | None = None,
    undoable: bool = True,
) -> Draft:
    """Gives what was changed. If another change came first, this one is made again on top of it.

    `upload` is the litter id of the files being added, one of which must be readable. Files that
    are taken out stay for a while as litter, if `undoable`; no parsed copy outlives them.
    """

    def load() -> StudyRow:
        with service.database() as session:
            return session.get_one(StudyRow, study_id, options=[undefer(StudyRow.reference)])

    while True:
        study = await to_thread.run_sync(load)
        before = Draft.of(study)
        after, contents, reference = await change(before), None, get_reference(study)
        if after.files != before.files or after.recipe.side_files != before.recipe.side_files:
            after, contents, reference = await _reread(service, study, after, bool(upload))
        revision = _Revision(service, study, after, contents, reference, upload, undoable)
        if await to_thread.run_sync(revision.save):
            return before


async def _reread(
    service: Service, study: StudyRow, after: Draft, uploaded: bool
) -> tuple[Draft, tasks.Contents, Reference | None]:
    before, cache = Draft.of(study), service.folder.cache(study.id)
    earlier = await read(service, study.id, before)
    added = after.not_in(before)
    try:
        contents = await read(service, study.id, after)
        faults = [[p for p in contents.problems if is_named(f.name, p["file"])] for f in added]
        if uploaded and added and all(faults):
            raise InputError(" ".join(own[0]["message"] for own in faults[:5]))
    except EdgewiseError:
        if added:
            await to_thread.run_sync(remove_all_but, cache, earlier.cached)
        raise
    known = {file.id: file for file in with_names(before.files, earlier.names)}
    inherited = {path: names for file in known.values() for path, names in file.names.items()}
    files = with_names(after.files, contents.names, inherited)
    after = replace(after, files=files, recipe=after.recipe.with_files_renamed(renames(files)))
    return after, contents, await _reference(service, study, after, earlier, contents)


async def _reference(
    service: Service, study: StudyRow, after: Draft, earlier: tasks.Contents, now: tasks.Contents
) -> Reference | None:
    """It comes and goes with its file. One that was there all along replaces none chosen since."""

    def was_added(kind: Kind) -> bool:
        added = after.not_in(Draft.of(study))
        return any(is_named(file.name, now.side_files.get(kind)) for file in added)

    present = get_reference(study)
    chosen, old, new = (one and one.pairs for one in (present, earlier.reference, now.reference))
    if was_added("reference") or (new != old and (new or chosen == old)):
        return now.reference
    if present and was_added("names"):
        files = [file.model_dump() for file in after.files]
        described = service.folder.describe(study.id, files, service.settings.limits)
        stored = described.with_reference(study.reference)
        return await service.readers.ask("questions", tasks.aliased_reference, stored)
    return present


@dataclass(frozen=True)
class _Revision:
    service: Service
    seen: StudyRow
    after: Draft
    contents: tasks.Contents | None
    reference: Reference | None
    upload: str | None
    undoable: bool

    def save(self) -> bool:
        """False if the study is no longer as it was seen."""
        seen, after = self.seen, self.after
        with self.service.database.begin() as session:
            people.lock(session, seen.owner_id)
            study = session.get_one(StudyRow, seen.id)
            watched = ("files", "recipe", "suggested", "reference_digest")
            if any(getattr(study, name) != getattr(seen, name) for name in watched):
                return False
            study.recipe = after.recipe.model_dump(mode="json", exclude_defaults=True)
            study.suggested = after.suggested
            if self.reference != get_reference(seen):
                set_reference(study, self.reference)
            gone = self._save_files(session, study, self.contents) if self.contents else []
        for file in gone:
            remove(self.service.folder.file(seen.id, file))
        return True

    def _save_files(
        self, session: Session, study: StudyRow, contents: tasks.Contents
    ) -> list[StoredFile]:
        """Gives the files to delete now."""
        folder, allowance = self.service.folder, self.service.settings.storage_bytes
        before, files = Draft.of(study), self.after.files
        removed = before.not_in(self.after)
        if removed:
            remove_all_but(folder.cache(study.id), contents.cached)
        study.files = [file.model_dump() for file in files]
        study.digest, study.problems = contents.digest, contents.problems
        study.size = folder.input_size(study.id, files)
        room = allowance - stored_bytes(session, study.owner_id)
        if added := self.after.not_in(before):
            if room < 0:
                raise no_room(allowance)
            if self.upload:
                litter.keep(session, self.upload)
            else:
                litter.take_back(session, folder, [folder.file(study.id, file) for file in added])
        if not self.undoable or folder.spare_size(study.id, files) > room:
            return removed
        for file in removed:
            litter.list_as_litter(session, folder, folder.file(study.id, file))
        return []
