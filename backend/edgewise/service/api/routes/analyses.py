"""Routes for each declared analysis: start it, follow the one last asked for, cancel it."""

import json
from typing import Any

from anyio import to_thread
from fastapi import APIRouter
from sqlalchemy import select
from sqlalchemy.orm import Session

from edgewise.service.api.access import CREATES, FinishedFit, OwnFit, ReadableFit
from edgewise.service.api.context import Service, ServiceDep, SessionDep
from edgewise.service.api.descriptions import job_fields
from edgewise.service.api.schemas import AnalysisJob
from edgewise.service.api.waiting import Wait, until_ended
from edgewise.service.jobs import queue, tasks
from edgewise.service.jobs.submission import analysis_key, submit_analysis
from edgewise.service.store.tables import JobRow, Json
from edgewise.views.catalog import analyses
from edgewise.views.declarations import Analysis

router = APIRouter(tags=["analyses"])


def latest_analysis(session: Session, fit: JobRow, name: str) -> JobRow | None:
    """Not one that was scored against another reference than the study's present one."""
    asked = select(JobRow).filter_by(parent_id=fit.id, name=name).order_by(JobRow.asked_at.desc())
    jobs = session.scalars(asked).all()
    return next((j for j in jobs if j.key in (None, analysis_key(fit, name, j.request))), None)


def answer_of(service: Service, analysis: JobRow) -> Any:
    if analysis.status != "done":
        return None
    return json.loads(service.folder.result(analysis).read_bytes())["answer"]


def _describe(service: Service, session: Session, job: JobRow) -> Json:
    fields = job_fields(job)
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
        asked = question.model_dump(mode="json")
        network = await service.results.stored(session, fit)
        parts = await service.readers.ask(
            "questions", tasks.split, tasks.Subject(name, asked, network)
        )

        def submit() -> Json:
            job = submit_analysis(session, service.settings, fit, name, asked, parts)
            session.commit()
            service.doorbell.ring()
            return _describe(service, session, job)

        return await to_thread.run_sync(submit)

    @router.get(path, name=f"get_{name}", response_model=Job | None)
    async def follow(
        fit: ReadableFit, service: ServiceDep, session: SessionDep, wait: Wait = 0
    ) -> Json | None:
        """The one last asked for, or null."""
        job = await to_thread.run_sync(latest_analysis, session, fit, name)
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
