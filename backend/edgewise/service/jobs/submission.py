"""Accepts jobs: answers from the cache where it can, and holds each person to their limits."""

import json
import shutil
import time
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from edgewise.service.errors import QueueFullError
from edgewise.service.settings import Settings
from edgewise.service.store import people
from edgewise.service.store.files import written_whole
from edgewise.service.store.folder import DataFolder
from edgewise.service.store.studies import content_digest, no_room, stored_bytes
from edgewise.service.store.tables import UNFINISHED, JobRow, Json, StudyRow, new_id
from edgewise.version import __version__
from edgewise.views.catalog import analyses


def submit_fit(
    session: Session, settings: Settings, study: StudyRow, key: str, request: Json
) -> JobRow:
    if known := _asked_before(session, study, key):
        return known
    _check_limits(session, settings, study.owner_id)
    fit = JobRow(
        id=new_id(),
        study=study,
        study_id=study.id,
        kind="fit",
        name=request["model"],
        key=key,
        preparation=_key(content_digest(study), request["recipe"], __version__),
        request=request,
        inputs={"files": study.files, "reference": study.reference},
        attempt=0,
    )
    twins = select(JobRow).filter_by(key=key, status="done").join(StudyRow)
    if twin := session.scalar(twins.where(StudyRow.owner_id == study.owner_id).limit(1)):
        _copy_result(DataFolder(settings.data_dir), twin, fit)
    session.add(fit)
    return fit


def analysis_key(fit: JobRow, name: str, question: Json) -> str:
    scored = analyses()[name].uses_reference
    return _key(fit.id, name, question, scored and fit.study.reference_digest)


def _key(*content: Any) -> str:
    return people.digest(json.dumps(content, sort_keys=True))


def submit_analysis(
    session: Session, settings: Settings, fit: JobRow, name: str, question: Json, parts: list[Any]
) -> JobRow:
    study = fit.study
    key = analysis_key(fit, name, question)
    if known := _asked_before(session, study, key):
        return known
    _check_limits(session, settings, study.owner_id)
    network = DataFolder(settings.data_dir).result(fit).name
    analysis = JobRow(
        study_id=study.id,
        parent_id=fit.id,
        kind="analysis",
        name=name,
        key=key,
        request=question,
        inputs={"network": network, "reference": study.reference},
        parts=len(parts),
        parts_left=len(parts),
    )
    session.add(analysis)
    session.flush()
    session.add_all(
        JobRow(
            study_id=study.id,
            parent_id=analysis.id,
            kind="part",
            request={"index": index},
            inputs={"part": part},
        )
        for index, part in enumerate(parts)
    )
    return analysis


def _asked_before(session: Session, study: StudyRow, key: str) -> JobRow | None:
    people.lock(session, study.owner_id)
    known = session.scalar(select(JobRow).filter_by(study_id=study.id, key=key))
    if known:
        known.asked_at = time.time()
    return known


def _check_limits(session: Session, settings: Settings, owner_id: str) -> None:
    unfinished = session.scalar(
        select(func.count(JobRow.id))
        .join(StudyRow)
        .where(StudyRow.owner_id == owner_id, JobRow.status.in_(UNFINISHED), JobRow.kind != "part")
    )
    if (unfinished or 0) >= settings.queued_jobs:
        raise QueueFullError(
            f"You have {settings.queued_jobs:,} unfinished jobs, which is the limit. "
            "Wait for some to finish, or cancel them."
        )
    if stored_bytes(session, owner_id) >= settings.storage_bytes:
        raise no_room(settings.storage_bytes)


def _copy_result(folder: DataFolder, twin: JobRow, fit: JobRow) -> None:
    """A copy, so that deleting either study leaves the other whole."""
    folder.results(fit.study_id).mkdir(exist_ok=True)
    with folder.result(twin).open("rb") as source, written_whole(folder.result(fit)) as copy:
        shutil.copyfileobj(source, copy)
    fit.status, fit.name, fit.size, fit.finished_at = "done", twin.name, twin.size, time.time()
