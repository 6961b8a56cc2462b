"""Rows as the API shows them."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from edgewise.models.registry import get_model
from edgewise.results.sharing import plain_settings
from edgewise.service.api.schemas import (
    FitInfo,
    LastFit,
    StudyFile,
    StudyInfo,
    StudySummary,
)
from edgewise.service.store.file_names import members
from edgewise.service.store.folder import StoredFile
from edgewise.service.store.studies import shared_title
from edgewise.service.store.tables import JobRow, LinkRow, StudyRow
from edgewise.study.recipe import Recipe

FAILED = "This failed. The study's owner can see why."


def summarise_studies(session: Session, studies: Sequence[StudyRow]) -> list[StudySummary]:
    fits: dict[str, list[LastFit]] = {study.id: [] for study in studies}
    asked = (
        select(JobRow.study_id, JobRow.id, JobRow.status)
        .where(JobRow.study_id.in_(fits), JobRow.kind == "fit", JobRow.status != "cancelled")
        .order_by(JobRow.asked_at.desc())
    )
    for study_id, fit_id, status in session.execute(asked):
        fits[study_id].append(LastFit(id=fit_id, status=status))
    return [
        StudySummary(
            id=study.id,
            name=study.name,
            created_at=study.created_at,
            example=study.example,
            file_count=len(study.files),
            size=sum(file["size"] for file in study.files),
            fit_count=sum(fit.status == "done" for fit in fits[study.id]),
            latest_fit_id=next((fit.id for fit in fits[study.id] if fit.status != "failed"), None),
            last_fit=next(iter(fits[study.id]), None),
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


def job_fields(job: JobRow, link: LinkRow | None = None) -> dict[str, Any]:
    """A stage, or the reason for a failure, may name the study's files, so a link gives neither."""
    stage = "Working" if link and job.stage else job.stage
    return {
        "id": job.id,
        "status": job.status,
        "stage": "Waiting for a worker" if job.status == "queued" else stage,
        "fraction": job.fraction,
        "error": FAILED if link and job.error else job.error,
        "created_at": job.created_at,
        "finished_at": job.finished_at,
    }


def describe_fit(fit: JobRow, link: LinkRow | None = None) -> FitInfo:
    recipe, options = fit.request["recipe"], fit.request["options"]
    if link:
        recipe = plain_settings(Recipe, recipe)
        options = plain_settings(get_model(fit.name).options, options) if fit.name else {}
    return FitInfo(
        **job_fields(fit, link),
        study_id=fit.study_id,
        study_name=shared_title(fit.study, link.show_names if link else True),
        example=fit.study.example,
        model=fit.name,
        title=get_model(fit.name).title if fit.name else "Default model",
        recipe=recipe,
        options=options,
    )
