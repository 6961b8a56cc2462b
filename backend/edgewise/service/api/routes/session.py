"""The lab's key, a person's browsers, their recovery code, and the token for scripts."""

import time
from contextlib import suppress

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from sqlalchemy import delete, select, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from edgewise.service.api.access import (
    COOKIE,
    Bearer,
    Caller,
    CallerDep,
    PersonId,
    as_caller,
    is_id,
    is_lab_key,
    public_address,
)
from edgewise.service.api.context import Service, ServiceDep, SessionDep
from edgewise.service.api.schemas import (
    Arrival,
    Browser,
    LabKey,
    ScriptToken,
    SessionInfo,
    Transfer,
    TransferCode,
)
from edgewise.service.errors import NotFoundError
from edgewise.service.store import people
from edgewise.service.store.studies import stored_bytes
from edgewise.service.store.tables import CredentialRow, PersonRow, StudyRow
from edgewise.version import __version__

router = APIRouter(tags=["session"])
COOKIE_SECONDS = 400 * 24 * 3600
"""The longest that browsers keep one. Each visit renews it."""
TRANSFER_SECONDS = 15 * 60
BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrom": "Chrome", "Safari": "Safari"}
SYSTEMS = ("Android", "iPhone", "iPad", "Windows", "Mac", "Linux")
"""In both, the particular come first, since a browser also names those that it imitates."""


async def _refuse_scripts(service: ServiceDep, bearer: Bearer) -> None:
    """Or whoever stole a script token could keep the account after it was revoked."""
    if bearer and service.lab_key:
        raise HTTPException(403, "A script token cannot change the account. Use the page.")


BROWSERS_ONLY = [Depends(_refuse_scripts)]


def _describe(
    service: Service, session: Session, caller: Caller, recovery_code: str | None = None
) -> SessionInfo:
    own = select(CredentialRow.kind, CredentialRow.seen_at).filter_by(person_id=caller.person_id)
    seen = dict(session.execute(own).tuples().all())
    return SessionInfo(
        loopback=service.lab_key is None,
        signed_in=caller.person_id is not None,
        can_create=caller.can_create,
        has_script_token="script" in seen,
        keeps_recovery_code=seen.get("recovery") is not None,
        recovery_code=recovery_code,
        stored_bytes=stored_bytes(session, caller.person_id) if caller.person_id else 0,
        storage_limit_bytes=service.settings.storage_bytes,
        file_limit_bytes=service.settings.limits.file_bytes,
        version=__version__,
    )


def _set_cookie(service: Service, request: Request, response: Response, token: str) -> None:
    secure = public_address(service, request).startswith("https:")
    response.set_cookie(
        COOKIE, token, COOKIE_SECONDS, secure=secure, httponly=True, samesite="strict"
    )


def _own_digest(request: Request) -> str:
    return people.digest(request.cookies.get(COOKIE, ""))


def _add_browser(session: Session, request: Request, person_id: str) -> str:
    agent = request.headers.get("user-agent", "")
    browser = next((name for word, name in BROWSERS.items() if word in agent), "A browser")
    label = next((f"{browser} on {system}" for system in SYSTEMS if system in agent), browser)
    return people.issue(session, person_id, "browser", label=label, seen_at=time.time())


@router.get("/api/session")
def get_session(
    request: Request,
    response: Response,
    caller: CallerDep,
    service: ServiceDep,
    session: SessionDep,
) -> SessionInfo:
    if caller.person_id and COOKIE in request.cookies:
        _set_cookie(service, request, response, request.cookies[COOKIE])
        # On a full disk the page must still open, so that studies can be deleted.
        with suppress(OperationalError), service.database.begin() as own:
            people.mark_seen(own, digest=_own_digest(request))
    return _describe(service, session, caller)


@router.post("/api/session")
def give_lab_key(
    given: LabKey,
    request: Request,
    response: Response,
    caller: CallerDep,
    service: ServiceDep,
    session: SessionDep,
) -> SessionInfo:
    """Sets a cookie. Someone who is known already keeps their studies."""
    if not is_lab_key(service, given.key.strip()):
        raise HTTPException(403, "That is not this lab's key. Ask whoever runs the server for it.")
    person = session.get_one(PersonRow, caller.person_id) if caller.person_id else PersonRow()
    person.key_digest = service.key_digest
    session.add(person)
    session.flush()
    code = None
    if caller.person_id is None:
        _set_cookie(service, request, response, _add_browser(session, request, person.id))
        code = people.issue(session, person.id, "recovery")
    session.commit()
    return _describe(service, session, as_caller(service, person), code)


@router.delete("/api/session", status_code=204, dependencies=BROWSERS_ONLY)
def sign_out(
    request: Request, response: Response, person_id: PersonId, session: SessionDep
) -> None:
    """For a shared computer. Refused where it would leave studies that nobody can open."""
    _remove_browser(session, person_id, digest=_own_digest(request))
    response.delete_cookie(COOKIE)


def _remove_browser(session: Session, person_id: str, **which: str) -> None:
    people.lock(session, person_id)
    session.execute(delete(CredentialRow).filter_by(person_id=person_id, kind="browser", **which))
    if people.is_stranded(session, person_id):
        raise HTTPException(
            409,
            "Nothing else is known to open your studies, so signing out could lose them. "
            "Keep a recovery code first.",
        )
    session.commit()


@router.get("/api/session/browsers", dependencies=BROWSERS_ONLY)
def list_browsers(request: Request, person_id: PersonId, session: SessionDep) -> list[Browser]:
    """Newest first."""
    own = select(CredentialRow).filter_by(person_id=person_id, kind="browser")
    return [
        Browser(
            id=row.id,
            label=row.label or "A browser",
            current=row.digest == _own_digest(request),
            created_at=row.created_at,
            seen_at=row.seen_at,
        )
        for row in session.scalars(own.order_by(CredentialRow.created_at.desc()))
    ]


@router.delete("/api/session/browsers/{browser_id}", status_code=204, dependencies=BROWSERS_ONLY)
def sign_browser_out(
    browser_id: str, request: Request, person_id: PersonId, session: SessionDep
) -> None:
    browser = session.get(CredentialRow, browser_id) if is_id(browser_id) else None
    if browser is None or browser.person_id != person_id:
        raise NotFoundError("There is no such browser. It may have been signed out already.")
    people.mark_seen(session, digest=_own_digest(request))
    _remove_browser(session, person_id, id=browser_id)


@router.post("/api/session/recovery", dependencies=BROWSERS_ONLY)
def create_recovery_code(person_id: PersonId, session: SessionDep) -> TransferCode:
    """It opens one's studies in any browser, and replaces the last one."""
    people.withdraw(session, person_id, "recovery")
    code = people.issue(session, person_id, "recovery")
    session.commit()
    return TransferCode(code=code)


@router.post("/api/session/recovery/kept", status_code=204, dependencies=BROWSERS_ONLY)
def confirm_recovery_code(person_id: PersonId, session: SessionDep) -> None:
    people.mark_seen(session, person_id=person_id, kind="recovery")
    session.commit()


@router.post("/api/session/transfers", dependencies=BROWSERS_ONLY)
def start_transfer(person_id: PersonId, session: SessionDep) -> Transfer:
    """A code that opens one's studies in another browser, once."""
    expires_at = time.time() + TRANSFER_SECONDS
    people.withdraw(session, person_id, "transfer")
    code = people.issue(session, person_id, "transfer", expires_at=expires_at)
    session.commit()
    return Transfer(code=code, expires_at=expires_at)


@router.post("/api/session/arrivals", dependencies=BROWSERS_ONLY)
def finish_transfer(
    given: Arrival,
    request: Request,
    response: Response,
    caller: CallerDep,
    service: ServiceDep,
    session: SessionDep,
) -> SessionInfo:
    """Switches this browser to the code's person. Whoever was signed in here is signed out."""
    person = people.redeem(session, given.code)
    if person is None:
        raise HTTPException(403, "That code is mistyped, was used already or has expired.")
    session.execute(delete(CredentialRow).filter_by(digest=_own_digest(request), kind="browser"))
    if given.bring_studies:
        here = update(StudyRow).filter_by(owner_id=caller.person_id)
        session.execute(here.values(owner_id=person.id))
    if caller.can_create:
        person.key_digest = service.key_digest
    _set_cookie(service, request, response, _add_browser(session, request, person.id))
    session.commit()
    return _describe(service, session, as_caller(service, person))


@router.post("/api/session/token", dependencies=BROWSERS_ONLY)
def create_script_token(person_id: PersonId, session: SessionDep) -> ScriptToken:
    """For the header `Authorization: Bearer TOKEN`. It replaces the last one."""
    people.withdraw(session, person_id, "script")
    token = people.issue(session, person_id, "script")
    session.commit()
    return ScriptToken(token=token)


@router.delete("/api/session/token", status_code=204)
def revoke_script_token(person_id: PersonId, session: SessionDep) -> None:
    people.withdraw(session, person_id, "script")
    session.commit()
