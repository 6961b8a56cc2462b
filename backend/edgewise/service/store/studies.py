"""Changes to studies that more than one route makes."""

from sqlalchemy import delete, func, select, text
from sqlalchemy.orm import Session

from edgewise.core.errors import LimitError
from edgewise.core.limits import GIGABYTE
from edgewise.reading.reference import Reference
from edgewise.service.store.files import remove
from edgewise.service.store.folder import DataFolder
from edgewise.service.store.litter import list_as_litter
from edgewise.service.store.people import digest
from edgewise.service.store.tables import JobRow, StudyRow


def stored_bytes(session: Session, owner_id: str) -> int:
    owned = StudyRow.owner_id == owner_id
    inputs = session.scalar(select(func.sum(StudyRow.size)).where(owned))
    results = session.scalar(select(func.sum(JobRow.size)).join(StudyRow).where(owned))
    return int(inputs or 0) + int(results or 0)


def in_words(size: int) -> str:
    return f"{size / GIGABYTE:,.3g} GB" if size >= GIGABYTE else f"{size / 10**6:.3g} MB"


def no_room(allowance: int) -> LimitError:
    return LimitError(
        f"This would take your studies past the {in_words(allowance)} that each person may store. "
        "Delete a study you no longer need."
    )


def replacing_earlier(study: StudyRow, reference: Reference | None) -> Reference | None:
    return reference and reference.replacing(get_reference(study))


def set_reference(study: StudyRow, reference: Reference | None) -> None:
    study.reference = reference.model_dump(mode="json") if reference else None
    study.reference_digest = digest(reference.model_dump_json()) if reference else ""


def content_digest(study: StudyRow) -> str:
    """Of all that a fit depends on. The reference can decide which genes are kept."""
    return study.digest + study.reference_digest


def get_reference(study: StudyRow) -> Reference | None:
    return Reference.model_validate(study.reference) if study.reference else None


def delete_study(session: Session, folder: DataFolder, study_id: str) -> None:
    """With its files, fits and links. A worker stops when it finds its job gone."""
    session.execute(delete(StudyRow).filter_by(id=study_id))
    # Removed again later, in case this process dies now or a job still writes there.
    list_as_litter(session, folder, folder.study(study_id))
    session.commit()
    remove(folder.study(study_id))
    if session.get_bind().dialect.name == "sqlite":
        # The rows were overwritten, but the log still holds their earlier pages.
        session.execute(text("PRAGMA wal_checkpoint(TRUNCATE)"))
