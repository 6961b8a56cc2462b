"""Removes what unfinished uploads and deleted studies leave behind.

Only paths that the database lists are removed. Removing what it does not list would empty the
data folder the first time a server was pointed at the wrong database.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import delete, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from edgewise.core.errors import InputError
from edgewise.service.store.database import Database
from edgewise.service.store.files import remove
from edgewise.service.store.folder import DataFolder
from edgewise.service.store.tables import LitterRow

CLEARED = "That file has been cleared away since. Add it again."


def list_as_litter(session: Session, folder: DataFolder, path: Path, **columns: float) -> str:
    litter = LitterRow(path=path.relative_to(folder.root).as_posix(), **columns)
    session.add(litter)
    session.flush()
    return litter.id


def keep(session: Session, litter_id: str) -> None:
    """Call it in the transaction that starts to use the path."""
    if not session.scalar(delete(LitterRow).filter_by(id=litter_id).returning(LitterRow.id)):
        raise InputError("The upload took so long that it was cleared away. Send it again.")


def take_back(session: Session, folder: DataFolder, paths: list[Path]) -> None:
    for path in paths:
        listed = delete(LitterRow).filter_by(path=path.relative_to(folder.root).as_posix())
        if not session.scalars(listed.returning(LitterRow.id)).all():
            raise InputError(CLEARED)


@contextmanager
def provisional(database: Database, folder: DataFolder, path: Path) -> Iterator[str]:
    """The path is removed unless it is kept: at once or, if this process dies, by `clear`."""
    with database.begin() as session:
        litter_id = list_as_litter(session, folder, path)
    try:
        yield litter_id
    finally:
        with suppress(SQLAlchemyError), database.begin() as session:
            if litter := session.get(LitterRow, litter_id):
                remove(path)
                session.delete(litter)


def clear(database: Database, folder: DataFolder, age: float) -> None:
    with database() as session:
        due = select(LitterRow.id).where(LitterRow.created_at < time.time() - age)
        for litter_id in session.scalars(due).all():
            taken = delete(LitterRow).filter_by(id=litter_id).returning(LitterRow.path)
            if path := session.scalar(taken):
                remove(folder.root / path)
            session.commit()
