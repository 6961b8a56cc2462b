"""For the administrator: gives people their studies back when their cookies are gone."""

import time
from itertools import groupby
from pathlib import Path

from sqlalchemy import select

from edgewise.core.errors import InputError
from edgewise.service.settings import load_settings
from edgewise.service.store import people
from edgewise.service.store.database import Database, check_exists, open_database
from edgewise.service.store.tables import PersonRow, StudyRow

CODE_SECONDS = 24 * 3600


def _open(data_dir: Path | None) -> Database:
    settings = load_settings(data_dir)
    check_exists(settings)
    return open_database(settings)


def list_people(data_dir: Path | None = None) -> str:
    """People have no names, so they are told apart by their studies."""
    ordered = select(StudyRow).order_by(StudyRow.owner_id, StudyRow.created_at.desc())
    lines = []
    with _open(data_dir)() as session:
        for owner, studies in groupby(session.scalars(ordered), lambda study: study.owner_id):
            lines.append(owner)
            for study in studies:
                day = time.strftime("%Y-%m-%d", time.localtime(study.created_at))
                lines.append(f"    {day}  {study.name}")
    return "\n".join(lines) or "Nobody has a study yet."


def make_code(person_id: str, data_dir: Path | None = None) -> str:
    """It opens the person's studies in the first browser that enters it."""
    with _open(data_dir).begin() as session:
        if session.get(PersonRow, person_id) is None:
            raise InputError(f'There is no person "{person_id}". `edgewise recover` lists them.')
        people.withdraw(session, person_id, "transfer")
        people.doubt_browsers(session, person_id)
        return people.issue(session, person_id, "transfer", expires_at=time.time() + CODE_SECONDS)
