"""Routes for each declared analysis: start it, follow the one last asked for, cancel it."""

import json
from typing import Any

from anyio import to_thread
from fastapi import APIRouter
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from edgewise.service.api.access import CREATES, FinishedFit, OwnFit, ReadableFit
from edgewise.service.api.context import Service, ServiceDep, SessionDep
from edgewise.service.api.descriptions import job_fields
from edgewise.service.api.results import BY_LINK
from edgewise.service.api.schemas import AnalysisJob
from edgewise.service.api.waiting import Wait, until_ended
from edgewise.service.jobs import queue, tasks
from edgewise.service.jobs.submission import analysis_key, submit_analysis
from edgewise.service.store.tables import JobRow, Json
from edgewise.views.catalog import analyses
from edgewise.views.declarations import Analysis

router = APIRouter(tags=["analyses"])


def _asked(fit: JobRow, name: str) -> Select[JobRow]:
    return select(JobRow).filter_by(parent_id=fit.id, name=name).order_by(JobRow.asked_at.desc())


def latest_analysis(session: Session, fit: JobRow, name: str) -> JobRow | None:
    """Not one that was scored against another reference than the study's present one."""
    jobs = session.scalars(_asked(fit, name)).all()
    return next((j for j in jobs if j.key in (None, analysis_key(fit, name, j.request))), None)


async def ask(service: Service, session: Session, fit: JobRow, name: str, question: Json) -> JobRow:
    subject = tasks.Subject(name, question, await service.results.stored(session, fit))
    parts = await service.readers.ask("questions", tasks.split, subject)

    def submit() -> JobRow:
        job = submit_analysis(session, service.settings, fit, name, question, parts)
        session.commit()
        service.doorbell.ring()
        return job

    return await to_thread.run_sync(submit)


async def with_present_reference(
    service: Service, session: Session, fit: JobRow, name: str
) -> JobRow | None:
    """The one last asked for. If the reference has changed since, it is started again."""

    def last_asked() -> tuple[JobRow | None, bool]:
        job = session.scalar(_asked(fit, name).limit(1))
        if job is None or job.key in (None, analysis_key(fit, name, job.request)):
            return job, False
        queue.cancel(session, job.id)
        session.commit()
        return job, True

    job, outdated = await to_thread.run_sync(last_asked)
    return await ask(service, session, fit, name, job.request) if job and outdated else job


def answer_of(service: Service, analysis: JobRow) -> Any:
    if analysis.status != "done":
        return None
    return json.loads(service.folder.result(analysis).read_bytes())["answer"]


def _describe(service: Service, session: Session, job: JobRow) -> Json:
    fields = job_fields(job, session.info.get(BY_LINK))
    if job.status == "queued":
        parts = select(JobRow.fraction).filter_by(parent_id=job.id, status="running")
        running = session.scalars(parts).all()
        done = job.parts - job.parts_left
        if done or running:
            fields |= {
                "status": "running",
                "stage": f"{done:,} of {job.parts:,} parts done",
                "fraction": min(1, (done + sum(filter(None, running))) / job.parts),
            }
    return fields | {"question": job.request, "answer": answer_of(service, job)}


def _add_routes(analysis: Analysis[Any, Any]) -> None:
    name = analysis.name
    path = f"/api/fits/{{fit_id}}/analyses/{name}"
    Question: Any = analysis.question
    Job: Any = AnalysisJob.__class_getitem__((analysis.question, analysis.answer))

    @router.post(
        path,
        name=f"start_{name}",
        description=analysis.sentence,
        response_model=Job,
        dependencies=CREATES,
    )
    async def start(
        fit: FinishedFit, question: Question, service: ServiceDep, session: SessionDep
    ) -> Json:
        job = await ask(service, session, fit, name, question.model_dump(mode="json"))
        return await to_thread.run_sync(_describe, service, session, job)

    @router.get(path, name=f"get_{name}", response_model=Job | None)
    async def follow(
        fit: ReadableFit, service: ServiceDep, session: SessionDep, wait: Wait = 0
    ) -> Json | None:
        """The one last asked for, or null."""
        job = await with_present_reference(service, session, fit, name)
        if job is None:
            return None
        await until_ended(service, session, job, wait)
        return await to_thread.run_sync(_describe, service, session, job)

    @router.post(f"{path}/cancel", name=f"cancel_{name}", response_model=Job | None)
    def cancel(fit: OwnFit, service: ServiceDep, session: SessionDep) -> Json | None:
        job = latest_analysis(session, fit, name)
        if job is None:
            return None
        queue.cancel(session, job.id)
        session.commit()
        session.refresh(job)
        return _describe(service, session, job)


for declared in analyses().values():
    _add_routes(declared)
