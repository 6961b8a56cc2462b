"""Who is asking, and what they may reach. Routes get their rows only through these.

Each ends its transaction, so that a request holds no connection while it waits or computes.
"""

import re
import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import APIKeyCookie, APIKeyHeader, HTTPBearer
from fastapi.security.http import HTTPAuthorizationCredentials
from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from edgewise.service.api.context import Service, ServiceDep, SessionDep
from edgewise.service.api.results import BY_LINK
from edgewise.service.api.schemas import ID_PATTERN
from edgewise.service.errors import NotFoundError
from edgewise.service.store import people
from edgewise.service.store.tables import JobRow, LinkRow, PersonRow, StudyRow

COOKIE = "edgewise_session"
LINK_HEADER = "X-Edgewise-Link"
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
_Cookie = Annotated[
    str | None, Depends(APIKeyCookie(name=COOKIE, scheme_name="Browser", auto_error=False))
]
_LinkToken = Annotated[
    str | None, Depends(APIKeyHeader(name=LINK_HEADER, scheme_name="Link", auto_error=False))
]
RECOVERY = (
    " If this browser's cookies were cleared, it is still there: enter your recovery code under"
    " Account, or ask whoever runs the server to recover your studies."
)


@dataclass(frozen=True)
class Caller:
    """At most one of the two: a request that carries a link has that link's rights alone."""

    person_id: str | None = None
    link: LinkRow | None = None
    can_create: bool = False


def is_id(text: str) -> bool:
    return re.fullmatch(ID_PATTERN, text) is not None


def is_lab_key(service: Service, key: str) -> bool:
    expected = service.lab_key
    return bool(expected and secrets.compare_digest(people.digest(key), people.digest(expected)))


def as_caller(service: Service, person: PersonRow) -> Caller:
    return Caller(person.id, can_create=person.key_digest == service.key_digest)


def _caller(
    service: ServiceDep, session: SessionDep, link: _LinkToken, bearer: Bearer, cookie: _Cookie
) -> Caller:
    if link is not None:
        live = select(LinkRow).filter_by(token=link).where(people.unexpired(LinkRow))
        if not is_id(link) or not (row := session.scalar(live)):
            raise NotFoundError("This link has expired or was withdrawn. Ask for a new one.")
        session.commit()
        session.info[BY_LINK] = row
        return Caller(link=row)
    if service.lab_key is None:
        return Caller(people.LOCAL_PERSON, can_create=True)
    person = None
    if bearer:
        person = people.holder(session, bearer.credentials, "script")
    elif cookie:
        person = people.holder(session, cookie, "browser")
    session.commit()
    return as_caller(service, person) if person else Caller()


CallerDep = Annotated[Caller, Depends(_caller)]


def key_needed() -> HTTPException:
    detail = "This needs the lab's key. Enter it on the start page; scripts send a script token."
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


async def _person(caller: CallerDep) -> str:
    if caller.link:
        raise HTTPException(403, "A share link can only read its result.")
    if caller.person_id is None:
        raise key_needed()
    return caller.person_id


PersonId = Annotated[str, Depends(_person)]


async def _creator(caller: CallerDep, person_id: PersonId) -> str:
    if not caller.can_create:
        raise key_needed()
    return person_id


CreatorId = Annotated[str, Depends(_creator)]
CREATES = [Depends(_creator)]


def _missing(noun: str, person_id: str | None) -> NotFoundError:
    advice = "" if person_id in (None, people.LOCAL_PERSON) else RECOVERY
    return NotFoundError(f"There is no such {noun}. It may have been deleted.{advice}")


def _own_study(study_id: str, person_id: PersonId, session: SessionDep) -> StudyRow:
    study = session.get(StudyRow, study_id) if is_id(study_id) else None
    if study is None or study.owner_id != person_id:
        raise _missing("study", person_id)
    session.commit()
    return study


OwnStudy = Annotated[StudyRow, Depends(_own_study)]


def readable_fit(fit_id: str, caller: CallerDep, session: SessionDep) -> JobRow:
    if caller.link is None and caller.person_id is None:
        raise key_needed()
    fit = session.get(JobRow, fit_id, options=[joinedload(JobRow.study)]) if is_id(fit_id) else None
    if fit is None or fit.kind != "fit":
        raise _missing("fit", caller.person_id)
    shared = caller.link and fit.id in (caller.link.fit_id, *caller.link.companions)
    if not shared and fit.study.owner_id != caller.person_id:
        raise _missing("fit", caller.person_id)
    session.commit()
    return fit


ReadableFit = Annotated[JobRow, Depends(readable_fit)]


async def _finished_fit(fit: ReadableFit, caller: CallerDep) -> JobRow:
    if fit.status != "done":
        reason = None if caller.link else fit.error
        raise HTTPException(409, reason or f"This fit has no result: it is {fit.status}.")
    return fit


FinishedFit = Annotated[JobRow, Depends(_finished_fit)]


async def _own_fit(_: PersonId, fit: ReadableFit) -> JobRow:
    return fit


OwnFit = Annotated[JobRow, Depends(_own_fit)]


def companions_of(fit: JobRow, ids: list[str], caller: Caller, session: Session) -> list[JobRow]:
    others = [readable_fit(other, caller, session) for other in dict.fromkeys(ids)]
    if any(other.study_id != fit.study_id for other in others):
        raise NotFoundError("Only fits of the same study can go with this one.")
    return [other for other in others if other.id != fit.id]


def public_address(service: Service, request: Request) -> str:
    return (service.settings.public_url or str(request.base_url)).rstrip("/")
