"""Read-only share links. The token follows a #, so browsers send it in no address or Referer."""

import secrets
import time
from typing import Annotated

from fastapi import APIRouter, Body, Request
from sqlalchemy import select

from edgewise.core.errors import LimitError
from edgewise.service.api.access import (
    CREATES,
    LINK_HEADER,
    CallerDep,
    OwnFit,
    PersonId,
    companions_of,
    is_id,
    public_address,
    readable_fit,
)
from edgewise.service.api.context import ServiceDep, SessionDep
from edgewise.service.api.descriptions import describe_fit
from edgewise.service.api.schemas import LinkInfo, NewLink, Shared
from edgewise.service.errors import NotFoundError
from edgewise.service.store.people import unexpired
from edgewise.service.store.tables import JobRow, LinkRow, StudyRow

router = APIRouter(tags=["links"])
LINKS_A_FIT = 1000


def _describe(link: LinkRow, address: str) -> LinkInfo:
    return LinkInfo(
        id=link.id,
        url=f"{address}/shared#{link.token}",
        fit_id=link.fit_id,
        created_at=link.created_at,
        expires_at=link.expires_at,
    )


@router.get("/api/fits/{fit_id}/links")
def list_links(
    fit: OwnFit, request: Request, service: ServiceDep, session: SessionDep
) -> list[LinkInfo]:
    """Those that still work, newest first."""
    links = select(LinkRow).filter_by(fit_id=fit.id).where(unexpired(LinkRow))
    address = public_address(service, request)
    newest_first = session.scalars(links.order_by(LinkRow.created_at.desc()))
    return [_describe(link, address) for link in newest_first]


@router.post("/api/fits/{fit_id}/links", dependencies=CREATES)
def create_link(
    fit: OwnFit,
    asked: Annotated[NewLink, Body(default_factory=NewLink)],
    request: Request,
    caller: CallerDep,
    service: ServiceDep,
    session: SessionDep,
) -> LinkInfo:
    if len(list_links(fit, request, service, session)) >= LINKS_A_FIT:
        raise LimitError(f"A fit has at most {LINKS_A_FIT:,} links. Revoke some first.")
    link = LinkRow(
        fit_id=fit.id,
        token=secrets.token_urlsafe(24),
        view=asked.view,
        companions=[other.id for other in companions_of(fit, asked.companions, caller, session)],
        expires_at=asked.expires_in_days and time.time() + asked.expires_in_days * 24 * 3600,
    )
    session.add(link)
    session.commit()
    return _describe(link, public_address(service, request))


@router.delete("/api/links/{link_id}", status_code=204)
def revoke_link(link_id: str, person_id: PersonId, session: SessionDep) -> None:
    own = select(LinkRow).filter_by(id=link_id).join(JobRow).join(StudyRow)
    link = session.scalar(own.where(StudyRow.owner_id == person_id)) if is_id(link_id) else None
    if link is None:
        raise NotFoundError("There is no such link. It may have been revoked already.")
    session.delete(link)
    session.commit()


@router.get("/api/shared")
def open_link(caller: CallerDep, session: SessionDep) -> Shared:
    """What the link opens."""
    link = caller.link
    if link is None:
        raise NotFoundError(f"Send the part of the link after its # in the header {LINK_HEADER}.")
    fit, *companions = (
        describe_fit(readable_fit(fit_id, caller, session), by_link=True)
        for fit_id in (link.fit_id, *link.companions)
    )
    return Shared(fit=fit, companions=companions, view=link.view, expires_at=link.expires_at)
