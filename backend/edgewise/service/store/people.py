"""People have no names or passwords: a person is whoever holds one of their tokens."""

import hashlib
import re
import secrets
import time
from typing import Any, Literal

from sqlalchemy import ColumnElement, delete, or_, select, update
from sqlalchemy.orm import Session

from edgewise.service.store.tables import CredentialRow, LinkRow, PersonRow, StudyRow

LOCAL_PERSON = "local"
"""Everyone, on loopback."""
Kind = Literal["browser", "script", "transfer", "recovery"]


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def unexpired(table: type[CredentialRow | LinkRow]) -> ColumnElement[bool]:
    return or_(table.expires_at.is_(None), table.expires_at > time.time())


def _typeable_code() -> str:
    """80 bits, with no 0, 1, I or O to confuse."""
    letters = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"
    return "-".join("".join(secrets.choice(letters) for _ in range(4)) for _ in range(4))


def issue(session: Session, person_id: str, kind: Kind, **columns: Any) -> str:
    """A new token. Only its digest is stored."""
    token = _typeable_code() if kind in ("transfer", "recovery") else secrets.token_urlsafe(24)
    session.add(CredentialRow(person_id=person_id, kind=kind, digest=digest(token), **columns))
    return token


def withdraw(session: Session, person_id: str, kind: Kind) -> None:
    session.execute(delete(CredentialRow).filter_by(person_id=person_id, kind=kind))


def holder(session: Session, token: str, kind: Kind) -> PersonRow | None:
    return session.scalar(
        select(PersonRow)
        .join(CredentialRow)
        .where(CredentialRow.digest == digest(token), CredentialRow.kind == kind)
        .where(unexpired(CredentialRow))
    )


def redeem(session: Session, code: str) -> PersonRow | None:
    """A transfer code works once, and a recovery code until it is replaced."""
    code = "-".join(re.findall(r"\w{4}", code.upper()))
    if person := holder(session, code, "recovery"):
        doubt_browsers(session, person.id)
        mark_seen(session, person_id=person.id, kind="recovery")
        return person
    person_id = session.scalar(
        delete(CredentialRow)
        .filter_by(digest=digest(code), kind="transfer")
        .where(unexpired(CredentialRow))
        .returning(CredentialRow.person_id)
    )
    return session.get(PersonRow, person_id) if person_id else None


def mark_seen(session: Session, **which: str) -> None:
    session.execute(update(CredentialRow).filter_by(**which).values(seen_at=time.time()))


def doubt_browsers(session: Session, person_id: str) -> None:
    """Whoever needs recovering has lost their cookies, so no browser counts until it returns."""
    browsers = update(CredentialRow).filter_by(person_id=person_id, kind="browser")
    session.execute(browsers.values(seen_at=None))


def is_stranded(session: Session, person_id: str) -> bool:
    """Whether they have studies, and neither a browser nor a code that they are known to hold."""
    ways = select(CredentialRow.id).filter_by(person_id=person_id)
    studies = select(StudyRow.id).filter_by(owner_id=person_id)
    return bool(session.scalar(studies)) and not session.scalar(
        ways.where(CredentialRow.seen_at.is_not(None))
    )


def lock(session: Session, person_id: str) -> None:
    """Until the transaction ends, so that their limits hold under simultaneous requests."""
    session.execute(update(PersonRow).filter_by(id=person_id).values(served_at=PersonRow.served_at))
