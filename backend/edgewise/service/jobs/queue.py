"""Every change of a job's status. Each is a conditional UPDATE, so races have one winner.

queued -> running -> done | failed | cancelled, and from running back to queued when a worker is
lost or gives way. An analysis stays queued until its parts are done, then runs to combine them.
"""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, and_, func, select, update
from sqlalchemy.orm import Session, undefer

from edgewise.service.store.tables import UNFINISHED, JobRow, PersonRow, StudyRow

READY = and_(JobRow.status == "queued", JobRow.parts_left == 0)
STARTING = "Starting"
"""The stage until a child has loaded its libraries and taken the task."""
WAITING = {"status": "queued", "stage": "", "fraction": None}


def _change(session: Session, where: ColumnElement[bool], **values: Any) -> bool:
    statement = update(JobRow).where(where).values(**values).returning(JobRow.id)
    return bool(session.scalars(statement, execution_options={"synchronize_session": False}).all())


def _held(job: JobRow) -> ColumnElement[bool]:
    return and_(JobRow.id == job.id, JobRow.attempt == job.attempt, JobRow.status == "running")


def any_ready(session: Session) -> bool:
    return session.scalar(select(JobRow.id).where(READY).limit(1)) is not None


def long_fits(session: Session) -> Sequence[JobRow]:
    """Those running that are worth helping, oldest first."""
    running = select(JobRow).filter_by(kind="fit", status="running").order_by(JobRow.created_at)
    return session.scalars(running.where(JobRow.beats > 1, JobRow.stage != STARTING)).all()


def is_held(session: Session, job: JobRow) -> bool:
    return session.scalar(select(JobRow.id).where(_held(job))) is not None


def claim(session: Session, *, slow_too: bool) -> JobRow | None:
    """The next job of the person who has fewest running and was served longest ago."""
    busy = (
        select(StudyRow.owner_id, func.count().label("running"))
        .join(JobRow)
        .where(JobRow.status == "running")
        .group_by(StudyRow.owner_id)
        .subquery()
    )
    eligible = READY if slow_too else READY & ~JobRow.slow
    fairest = (
        select(JobRow.id, StudyRow.owner_id)
        .join(StudyRow)
        .join(PersonRow)
        .outerjoin(busy, busy.c.owner_id == PersonRow.id)
        .where(eligible)
        .order_by(
            func.coalesce(busy.c.running, 0),
            PersonRow.served_at,
            JobRow.kind == "part",
            JobRow.created_at,
        )
        .limit(1)
    )
    while found := session.execute(fairest).first():
        job_id, owner_id = found
        started = {"status": "running", "stage": STARTING, "attempt": JobRow.attempt + 1}
        if _change(session, eligible & (JobRow.id == job_id), **started):
            session.execute(update(PersonRow).filter_by(id=owner_id).values(served_at=time.time()))
            return session.get(JobRow, job_id, options=[undefer(JobRow.inputs)])
    return None


def renew(session: Session, job: JobRow, stage: str, fraction: float | None) -> bool:
    """False once the job was cancelled, deleted or given to another worker."""
    return _change(session, _held(job), beats=JobRow.beats + 1, stage=stage, fraction=fraction)


def finish(session: Session, job: JobRow, size: int, name: str | None) -> bool:
    """Whether this attempt's result is the job's. Safe to repeat after a lost reply."""
    done = {"status": "done", "stage": "", "fraction": None, "finished_at": time.time()}
    if _change(session, _held(job), size=size, name=name, **done):
        if job.kind == "part":
            _change(session, JobRow.id == job.parent_id, parts_left=JobRow.parts_left - 1)
        return True
    accepted = select(JobRow.id).filter_by(id=job.id, attempt=job.attempt, status="done")
    return session.scalar(accepted) is not None


def _end(session: Session, where: ColumnElement[bool], status: str, error: str | None) -> bool:
    unfinished = where & JobRow.status.in_(UNFINISHED)
    ended = {"key": None, "stage": "", "fraction": None, "finished_at": time.time()}
    return _change(session, unfinished, status=status, error=error, **ended)


def _parts_of(job_id: str | None) -> ColumnElement[bool]:
    return and_(JobRow.parent_id == job_id, JobRow.kind == "part")


def fail(session: Session, job: JobRow, reason: str) -> None:
    """A part takes its analysis and the other parts with it."""
    if _end(session, _held(job), "failed", reason) and job.kind == "part":
        _end(session, JobRow.id == job.parent_id, "failed", reason)
        _end(session, _parts_of(job.parent_id), "cancelled", None)


def cancel(session: Session, job_id: str) -> None:
    _end(session, (JobRow.id == job_id) | _parts_of(job_id), "cancelled", None)


def give_back(session: Session, job: JobRow, *, slow: bool) -> None:
    if _change(session, _held(job), slow=slow, **WAITING) and slow and job.kind == "part":
        _change(session, _parts_of(job.parent_id) & READY, slow=True)


def lose(session: Session, job: JobRow, attempts: int) -> None:
    """Its process died. Try again, but not for ever: the job itself may be the cause."""
    if job.losses + 1 < attempts:
        _change(session, _held(job), losses=JobRow.losses + 1, **WAITING)
    else:
        reason = (
            f"The process that ran this job was stopped {attempts} times, perhaps for lack of "
            "memory. Use fewer markers or a simpler model, or try again later."
        )
        fail(session, job, reason)
