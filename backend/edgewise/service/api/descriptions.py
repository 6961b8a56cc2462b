"""Rows as the API shows them."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from edgewise.exports.report import NAMES_FILES
from edgewise.models.registry import get_model
from edgewise.service.api.schemas import (
    FitInfo,
    StudyFile,
    StudyInfo,
    StudySummary,
)
from edgewise.service.store.file_names import members
from edgewise.service.store.folder import StoredFile
from edgewise.service.store.tables import JobRow, StudyRow

FAILED = "This fit failed. Its owner can see why."


def summarise_studies(session: Session, studies: Sequence[StudyRow]) -> list[StudySummary]:
    fits: dict[str, list[str]] = {study.id: [] for study in studies}
    usable = (
        select(JobRow.study_id, JobRow.id)
        .where(JobRow.study_id.in_(fits), JobRow.kind == "fit", JobRow.key.is_not(None))
        .order_by(JobRow.asked_at.desc())
    )
    for study_id, fit_id in session.execute(usable):
        fits[study_id].append(fit_id)
    return [
        StudySummary(
            id=study.id,
            name=study.name,
            created_at=study.created_at,
            example=study.example,
            file_count=len(study.files),
            size=sum(file["size"] for file in study.files),
            fit_count=len(fits[study.id]),
            latest_fit_id=next(iter(fits[study.id]), None),
        )
        for study in studies
    ]


def describe_files(files: list[StoredFile]) -> list[StudyFile]:
    return [
        StudyFile(**file.model_dump(exclude={"upload", "names"}), members=members(file))
        for file in files
    ]


def describe_study(session: Session, study_id: str) -> StudyInfo:
    study = session.get_one(StudyRow, study_id, populate_existing=True)
    return StudyInfo(
        **dict(summarise_studies(session, [study])[0]),
        files=describe_files([StoredFile(**file) for file in study.files]),
        problems=study.problems,
        recipe=study.recipe,
        suggested=study.suggested,
        reference=study.reference["name"] if study.reference else None,
    )


def job_fields(job: JobRow) -> dict[str, Any]:
    return {
        "id": job.id,
        "status": job.status,
        "stage": "Waiting for a worker" if job.status == "queued" else job.stage,
        "fraction": job.fraction,
        "error": job.error,
        "created_at": job.created_at,
        "finished_at": job.finished_at,
    }


def describe_fit(fit: JobRow, *, by_link: bool = False) -> FitInfo:
    fields, recipe = job_fields(fit), fit.request["recipe"]
    if by_link:
        recipe = {name: value for name, value in recipe.items() if name not in NAMES_FILES}
    if by_link and fit.error:
        # The reason may quote the study's files.
        fields["error"] = FAILED
    return FitInfo(
        **fields,
        study_id=fit.study_id,
        study_name=fit.study.name,
        example=fit.study.example,
        model=fit.name,
        title=get_model(fit.name).title if fit.name else "Default model",
        recipe=recipe,
        options=fit.request["options"],
    )
