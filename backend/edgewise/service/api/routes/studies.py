"""Studies: their files, their recipe, and what the set-up page asks about them."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import APIRouter, Body, Request, Response
from sqlalchemy import select

from edgewise import workflow
from edgewise.core.messages import Note
from edgewise.examples import all_examples
from edgewise.service.api import intake
from edgewise.service.api.access import CREATES, CreatorId, OwnStudy, PersonId
from edgewise.service.api.context import ServiceDep, SessionDep
from edgewise.service.api.descriptions import describe_study, summarise_studies
from edgewise.service.api.editing import edited, setup_of
from edgewise.service.api.revising import Draft, revise, turn_at_files
from edgewise.service.api.routes.fits import FitBody
from edgewise.service.api.schemas import (
    Addition,
    DensityRequest,
    Edit,
    ExampleInfo,
    HistogramRequest,
    StudyChange,
    StudyInfo,
    StudySummary,
)
from edgewise.service.api.uploads import UPLOAD_BODY, receive_files
from edgewise.service.errors import NotFoundError
from edgewise.service.jobs import tasks
from edgewise.service.store import studies
from edgewise.service.store.folder import SideFileKind, StoredFile, StoredStudy
from edgewise.service.store.tables import StudyRow, new_id
from edgewise.study.cell_map import CellMap
from edgewise.study.overview import Density, Histogram, Inspection, Populations
from edgewise.study.recipe import Recipe

router = APIRouter(tags=["studies"])


@router.post("/api/studies", openapi_extra=UPLOAD_BODY)
async def create_study(
    request: Request, person_id: CreatorId, service: ServiceDep, session: SessionDep
) -> StudyInfo:
    """Answers once the files are read. Those that cannot be are listed under `problems`."""
    study = StudyRow(id=new_id(), owner_id=person_id, recipe={})
    room = await intake.room_of(service, person_id)
    async with intake.provisional(service, service.folder.study(study.id)) as litter_id:
        folder = service.folder.upload(study.id, new_id())
        files = await receive_files(request, folder, service.settings, room)
        await intake.create_study(service, study, files, litter_id)
    return await to_thread.run_sync(describe_study, session, study.id)


@router.get("/api/examples")
def list_examples() -> list[ExampleInfo]:
    return [ExampleInfo.model_validate(one, from_attributes=True) for one in all_examples()]


@router.post("/api/examples/{name}")
async def open_example(
    name: str, person_id: CreatorId, service: ServiceDep, session: SessionDep
) -> StudyInfo:
    """The example as a study of one's own: the same one again, unless it was changed."""
    example = next((example for example in all_examples() if example.name == name), None)
    if example is None:
        raise NotFoundError("There is no such example.")
    study = StudyRow(
        id=new_id(),
        owner_id=person_id,
        name=example.title,
        example=name,
        recipe=example.recipe.model_dump(mode="json", exclude_unset=True),
        suggested=example.request,
    )
    studies.set_reference(study, example.reference)
    earlier = select(StudyRow).filter_by(owner_id=person_id, example=name)
    for own in await to_thread.run_sync(lambda: session.scalars(earlier).all()):
        bundled = all(file["upload"] == "example" for file in own.files)
        same = Recipe(**own.recipe).model_dump() == example.recipe.model_dump()
        if bundled and same and own.suggested == example.request:
            return await to_thread.run_sync(describe_study, session, own.id)
    async with intake.provisional(service, service.folder.study(study.id)) as litter_id:
        folder = service.folder.upload(study.id, "example")
        folder.mkdir(parents=True)
        written = await service.readers.ask("questions", example.write, folder)
        files = [
            StoredFile(id=path.name, upload="example", name=path.name, size=path.stat().st_size)
            for path in written
        ]
        await intake.create_study(service, study, files, litter_id)
    return await to_thread.run_sync(describe_study, session, study.id)


@router.get("/api/studies")
def list_studies(person_id: PersonId, session: SessionDep) -> list[StudySummary]:
    """Newest first."""
    own = select(StudyRow).filter_by(owner_id=person_id).order_by(StudyRow.created_at.desc())
    return summarise_studies(session, session.scalars(own).all())


@router.get("/api/studies/{study_id}")
def get_study(study: OwnStudy, session: SessionDep) -> StudyInfo:
    return describe_study(session, study.id)


@router.patch("/api/studies/{study_id}")
async def change_study(
    study: OwnStudy, change: StudyChange, service: ServiceDep, session: SessionDep
) -> StudyInfo:
    """A `recipe` replaces the saved one whole."""

    async def with_recipe(draft: Draft) -> Draft:
        return replace(draft, recipe=change.recipe or draft.recipe)

    if change.recipe is not None:
        await revise(service, study.id, with_recipe)
    if change.name is not None:
        study.name = change.name
    await to_thread.run_sync(session.commit)
    return await to_thread.run_sync(describe_study, session, study.id)


@router.post("/api/studies/{study_id}/edits")
async def edit_study(
    study: OwnStudy, edit: Edit, service: ServiceDep, session: SessionDep
) -> StudyInfo:
    """Changes only what differs between `before` and `after`, and is safe to send again.

    Answers 409, and changes nothing, if another edit has set the same thing otherwise.
    """
    of_files = edit.before.files != edit.after.files

    async def merged(draft: Draft) -> Draft:
        on_disk = await to_thread.run_sync(service.folder.on_disk, study.id) if of_files else {}
        return await to_thread.run_sync(edited, draft, edit, on_disk)

    async with turn_at_files(study.id) if of_files else nullcontext():
        await revise(service, study.id, merged)
    return await to_thread.run_sync(describe_study, session, study.id)


@router.delete("/api/studies/{study_id}", status_code=204)
async def delete_study(study: OwnStudy, service: ServiceDep, session: SessionDep) -> None:
    """With its files, fits and links."""
    study_id = study.id  # A rollback on a full disk expires the row.
    await to_thread.run_sync(studies.delete_study, session, service.folder, study_id)
    service.results.forget(study_id)


@router.post("/api/studies/{study_id}/files", openapi_extra=UPLOAD_BODY, dependencies=CREATES)
async def add_files(
    request: Request,
    study: OwnStudy,
    service: ServiceDep,
    session: SessionDep,
    kind: SideFileKind | Literal["recipe"] | None = None,
) -> Addition:
    """More files, or a side file of a `kind`, which replaces the last of that kind.

    A file replaces the one of its name, and a recipe file replaces the saved recipe and model.
    """
    room = await intake.room_of(service, study.owner_id)
    folder = service.folder.upload(study.id, new_id())
    async with intake.provisional(service, folder) as litter_id:
        received = await receive_files(request, folder, service.settings, room)
        before = await intake.add_files(service, study.id, received, kind, litter_id)
    described = await to_thread.run_sync(describe_study, session, study.id)
    return Addition(**dict(described), before=setup_of(before))


@router.delete("/api/studies/{study_id}/files/{file_id}")
async def remove_file(
    study: OwnStudy, file_id: str, service: ServiceDep, session: SessionDep
) -> StudyInfo:
    """Finished fits keep their results."""

    async def without(draft: Draft) -> Draft:
        kept = [file for file in draft.files if file.id != file_id]
        if kept == draft.files:
            raise NotFoundError("The study has no such file.")
        return replace(draft, files=kept)

    async with turn_at_files(study.id):
        await revise(service, study.id, without, undoable=False)
    return await to_thread.run_sync(describe_study, session, study.id)


async def _stored(service: ServiceDep, study: StudyRow) -> StoredStudy:
    reference = await to_thread.run_sync(
        lambda: study.reference if study.reference_digest else None
    )
    described = service.folder.describe(study.id, study.files, service.settings.limits)
    return described.with_reference(reference)


@router.post("/api/studies/{study_id}/inspection", response_model=Inspection)
async def inspect_study(
    study: OwnStudy, service: ServiceDep, recipe: Annotated[Recipe | None, Body()] = None
) -> Response:
    """What Edgewise makes of the files under this recipe, or without a body the saved one."""
    stored, recipe = await _stored(service, study), recipe or Recipe(**study.recipe)
    answer = await service.readers.ask("questions", tasks.inspect, stored, recipe)
    return Response(answer, media_type="application/json")


@router.post("/api/studies/{study_id}/populations")
async def find_populations(
    study: OwnStudy, service: ServiceDep, recipe: Annotated[Recipe | None, Body()] = None
) -> Populations:
    """The types of cell under this recipe, or the saved one, with every cell counted."""
    stored, recipe = await _stored(service, study), recipe or Recipe(**study.recipe)
    return await service.readers.ask("questions", tasks.populations, stored, recipe)


@router.post("/api/studies/{study_id}/map")
async def map_cells(
    study: OwnStudy, service: ServiceDep, recipe: Annotated[Recipe | None, Body()] = None
) -> CellMap:
    """A binned t-SNE map of a random subset of the cells. Nothing else depends on it."""
    stored, recipe = await _stored(service, study), recipe or Recipe(**study.recipe)
    return await service.readers.ask("maps", tasks.cell_map, stored, recipe)


@router.post("/api/studies/{study_id}/design")
async def state_design(study: OwnStudy, body: FitBody, service: ServiceDep) -> list[Note]:
    """For the body of a comparison: its design in one sentence, then any warnings."""
    request = workflow.parse_request(dict(body) | {"model": "compare"}, Recipe(**study.recipe))
    stored, asked = await _stored(service, study), request.model_dump(mode="json")
    return await service.readers.ask("questions", tasks.state_design, stored, asked)


@router.post("/api/studies/{study_id}/histogram")
async def get_histogram(study: OwnStudy, asked: HistogramRequest, service: ServiceDep) -> Histogram:
    stored, recipe = await _stored(service, study), asked.recipe or Recipe(**study.recipe)
    return await service.readers.ask("questions", tasks.count, stored, recipe, asked.column)


@router.post("/api/studies/{study_id}/density")
async def get_density(study: OwnStudy, asked: DensityRequest, service: ServiceDep) -> Density:
    """The cells being analysed on two columns, or the events that reach a gate."""
    stored, recipe = await _stored(service, study), asked.recipe or Recipe(**study.recipe)
    return await service.readers.ask("questions", tasks.count_pairs, stored, recipe, asked)
