"""Files to take away."""

from typing import Annotated, Any, Literal
from urllib.parse import quote

from anyio import to_thread
from fastapi import APIRouter, Body, HTTPException, Response

from edgewise.exports.display import Display
from edgewise.exports.formats import FORMATS
from edgewise.service.api.access import CallerDep, FinishedFit, companions_of
from edgewise.service.api.context import ServiceDep, SessionDep
from edgewise.service.api.routes.analyses import answer_of, latest_analysis, with_present_reference
from edgewise.service.api.schemas import ExportRequest
from edgewise.service.api.waiting import until_ended
from edgewise.service.jobs import tasks
from edgewise.service.store.studies import naming_of, shared_title
from edgewise.service.store.tables import JobRow, Json
from edgewise.views.catalog import analyses

router = APIRouter(tags=["exports"])
RESCORING_SECONDS = 30
FormatName: Any = Literal[tuple(FORMATS)]


@router.post(
    "/api/fits/{fit_id}/exports/{format}",
    response_class=Response,
    responses={200: {"content": {one.media_type: {} for one in FORMATS.values()}}},
)
async def export_fit(
    fit: FinishedFit,
    format: FormatName,
    asked: Annotated[ExportRequest, Body(default_factory=ExportRequest)],
    caller: CallerDep,
    service: ServiceDep,
    session: SessionDep,
) -> Response:
    """As it is on screen. The `html` report also holds the companions and finished analyses."""
    if caller.link and format == "json":
        raise HTTPException(403, "The recipe names the study's files. Ask its owner for it.")

    for analysis in analyses() if format == "html" else ():
        before = await to_thread.run_sync(latest_analysis, session, fit, analysis)
        again = None if before else await with_present_reference(service, session, fit, analysis)
        if again:
            await until_ended(service, session, again, RESCORING_SECONDS)

    def answers(one: JobRow) -> Json:
        jobs = {name: latest_analysis(session, one, name) for name in analyses()}
        done = {name: job for name, job in jobs.items() if job and job.status == "done"}
        return {name: answer_of(service, job) for name, job in done.items()}

    def for_report() -> tuple[list[JobRow], Json]:
        others = companions_of(fit, asked.companions, caller, session)
        fits = [fit, *(other for other in others if other.status == "done")]
        answered = {one.id: answers(one) for one in fits}
        session.commit()
        return fits, answered

    fits, answered = await to_thread.run_sync(for_report) if format == "html" else ([fit], {})
    networks = {one.id: await service.results.stored(session, one) for one in fits}
    show_names = caller.link.show_names if caller.link else asked.show_names
    if format == "html":
        naming = naming_of(fit.study, show_names)
        networks = {key: stored._replace(naming=naming) for key, stored in networks.items()}
    title = shared_title(fit.study, show_names)
    display = Display(**asked.model_dump(exclude={"companions"}))
    content = await service.readers.ask(
        "exports", tasks.export, networks, format, display, answered, title
    )
    chosen = FORMATS[format]
    name = quote(f"{title} {fit.name}.{chosen.extension}", safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(content, media_type=chosen.media_type, headers=headers)
