"""A study's reference network. A change shows in all its fits, with no refit."""

from anyio import to_thread
from fastapi import APIRouter, Request

from edgewise.reading.reference import Reference
from edgewise.reading.sources import NamedFile
from edgewise.service.api import intake
from edgewise.service.api.access import CREATES, OwnStudy
from edgewise.service.api.context import ServiceDep, SessionDep
from edgewise.service.api.descriptions import describe_study
from edgewise.service.api.schemas import ReferenceChange, StudyInfo
from edgewise.service.api.uploads import UPLOAD_BODY, receive_files
from edgewise.service.errors import NotFoundError
from edgewise.service.jobs import tasks
from edgewise.service.store.studies import get_reference, replacing_earlier, set_reference
from edgewise.service.store.tables import StudyRow, new_id

router = APIRouter(tags=["references"])
PATH = "/api/studies/{study_id}/reference"


def _save(session: SessionDep, study: StudyRow, reference: Reference | None) -> StudyInfo:
    set_reference(study, reference)
    session.commit()
    return describe_study(session, study.id)


@router.post(PATH, openapi_extra=UPLOAD_BODY, dependencies=CREATES)
async def upload_reference(
    request: Request, study: OwnStudy, service: ServiceDep, session: SessionDep
) -> StudyInfo:
    """One file: an edge list, a database's download or a matrix. Mapped names are kept."""
    room = await intake.room_of(service, study.owner_id)
    folder = service.folder.upload(study.id, new_id())
    async with intake.provisional(service, folder):
        file, *_ = await receive_files(request, folder, service.settings, room)
        named = NamedFile(service.folder.file(study.id, file), file.name)
        described = service.folder.describe(study.id, study.files, service.settings.limits)
        reference = await service.readers.ask("questions", tasks.parse_reference, described, named)
    return await to_thread.run_sync(
        lambda: _save(session, study, replacing_earlier(study, reference))
    )


@router.patch(PATH)
def match_reference(study: OwnStudy, change: ReferenceChange, session: SessionDep) -> StudyInfo:
    """Replaces each field that is given, whole."""
    reference = get_reference(study)
    if reference is None:
        raise NotFoundError("The study has no reference network. Upload one first.")
    return _save(session, study, reference.chosen(**change.model_dump(exclude_unset=True)))


@router.delete(PATH)
def remove_reference(study: OwnStudy, session: SessionDep) -> StudyInfo:
    return _save(session, study, None)
