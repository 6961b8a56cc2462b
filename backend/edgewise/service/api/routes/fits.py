"""Fits: asking for one, following it, and its edge table."""

from contextlib import suppress
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Body, Query, Request, Response
from pydantic import ValidatorFunctionWrapHandler, WrapValidator
from sqlalchemy import select

from edgewise import workflow
from edgewise.models.registry import all_models
from edgewise.service.api.access import (
    CREATES,
    CallerDep,
    FinishedFit,
    OwnFit,
    OwnStudy,
    ReadableFit,
)
from edgewise.service.api.context import ServiceDep, SessionDep
from edgewise.service.api.descriptions import describe_fit
from edgewise.service.api.schemas import EdgeTable, FitInfo, ModelInfo
from edgewise.service.api.waiting import Wait, until_ended
from edgewise.service.jobs import queue, tasks
from edgewise.service.jobs.submission import submit_fit
from edgewise.service.store.folder import DataFolder, provisional_of
from edgewise.service.store.studies import content_digest
from edgewise.service.store.tables import JobRow
from edgewise.study.recipe import Recipe
from edgewise.views.graph.payload import Graph

router = APIRouter(tags=["fits"])


def _left_to_workflow(body: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """OpenAPI shows the schema; `parse_request` checks the body, as it does for Python."""
    readable = isinstance(body, dict) and isinstance(body.get("recipe") or {}, dict)
    return body if readable and isinstance(body.get("model") or "", str) else validate(body)


FitBody: Any = Annotated[
    workflow.request_schema(), WrapValidator(_left_to_workflow), Body(default_factory=dict)
]


@router.get("/api/models")
def list_models() -> list[ModelInfo]:
    described = ModelInfo.model_fields.keys() - {"options"}
    return [
        ModelInfo(
            **{name: getattr(model, name) for name in described},
            options=model.options.model_json_schema(),
        )
        for model in all_models()
    ]


@router.post("/api/studies/{study_id}/fits", dependencies=CREATES)
def create_fit(study: OwnStudy, body: FitBody, service: ServiceDep, session: SessionDep) -> FitInfo:
    """Without a `recipe`, the study's is used. Asking for the same fit again gives the same one."""
    request = workflow.parse_request(body, Recipe(**study.recipe))
    key = request.cache_key(content_digest(study))
    fit = submit_fit(session, service.settings, study, key, request.model_dump(mode="json"))
    session.commit()
    if fit.status == "queued":
        service.doorbell.ring()
    return describe_fit(fit)


@router.post("/api/studies/{study_id}/comparisons", dependencies=CREATES)
def create_comparison(
    study: OwnStudy, body: FitBody, service: ServiceDep, session: SessionDep
) -> FitInfo:
    """A fit of the model `compare`."""
    return create_fit(study, dict(body) | {"model": "compare"}, service, session)


@router.get("/api/studies/{study_id}/fits")
def list_fits(study: OwnStudy, session: SessionDep) -> list[FitInfo]:
    """Oldest first."""
    fits = select(JobRow).filter_by(study_id=study.id, kind="fit").order_by(JobRow.created_at)
    return [describe_fit(fit) for fit in session.scalars(fits)]


@router.get("/api/fits/{fit_id}")
async def get_fit(
    fit: ReadableFit, caller: CallerDep, service: ServiceDep, session: SessionDep, wait: Wait = 0
) -> FitInfo:
    await until_ended(service, session, fit, wait)
    return await to_thread.run_sync(describe_fit, fit, caller.link)


@router.get("/api/fits/{fit_id}/provisional", response_model=Graph | None)
def get_provisional(fit: OwnFit, service: ServiceDep) -> Response | None:
    """The graph so far, of a fit that has run for two seconds. Null while there is none."""
    path = provisional_of(DataFolder(service.settings.data_dir).result(fit))
    if fit.status == "running":
        with suppress(FileNotFoundError):
            return Response(path.read_bytes(), media_type="application/json")
    return None


@router.post("/api/fits/{fit_id}/cancel")
def cancel_fit(fit: OwnFit, session: SessionDep) -> FitInfo:
    """A fit that has ended stays as it is."""
    queue.cancel(session, fit.id)
    session.commit()
    session.refresh(fit)
    return describe_fit(fit)


@router.get("/api/fits/{fit_id}/edges", response_model=EdgeTable)
async def get_edges(
    request: Request,
    fit: FinishedFit,
    service: ServiceDep,
    session: SessionDep,
    delta: Annotated[float | None, Query(ge=0, lt=1)] = None,
    rule: str | None = None,
    by_population: bool = False,
) -> Response:
    asked = delta, rule, by_population
    return await service.results.answer(request, session, fit, tasks.edge_table, *asked)
