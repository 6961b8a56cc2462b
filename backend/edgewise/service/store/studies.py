"""Changes to studies that more than one route makes."""

from contextlib import suppress

from sqlalchemy import delete, func, select, text
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from edgewise.core.errors import LimitError
from edgewise.core.limits import GIGABYTE
from edgewise.reading.reference import Reference
from edgewise.service.errors import is_disk_full
from edgewise.service.store.files import remove
from edgewise.service.store.folder import DataFolder
from edgewise.service.store.litter import list_as_litter
from edgewise.service.store.people import digest
from edgewise.service.store.tables import JobRow, Json, StudyRow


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


def shared_title(study: StudyRow, show_names: bool) -> str:
    chosen = study.example or study.name != study.first_name
    return study.name if chosen or show_names else "Shared study"


def naming_of(study: StudyRow, show_names: bool) -> Json:
    return {"show_names": show_names, "chosen": study.reader_names}


def delete_study(session: Session, folder: DataFolder, study_id: str) -> None:
    """With its files, fits and links. A worker stops when it finds its job gone."""
    path = folder.study(study_id)

    def forget() -> None:
        session.execute(delete(StudyRow).filter_by(id=study_id))
        # Removed at the next sweep if this process dies now, and later if a job still writes there.
        list_as_litter(session, folder, path, created_at=0)
        list_as_litter(session, folder, path)
        session.commit()

    try:
        forget()
    except OperationalError as error:
        if not is_disk_full(error):
            raise
        # The database needs room even to delete, and only the files can give it.
        session.rollback()
        remove(path)
        forget()
    remove(path)
    if session.get_bind().dialect.name == "sqlite":
        # The rows were overwritten, but the log still holds their earlier pages.
        with suppress(OperationalError):
            session.execute(text("PRAGMA wal_checkpoint(TRUNCATE)"))
