"""Read-only share links. The token follows a #, so browsers send it in no address or Referer."""

import secrets
import time
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Body, Query, Request
from sqlalchemy import select

from edgewise.core.errors import LimitError
from edgewise.results.sharing import NAMED_IN_VIEW
from edgewise.service.api.access import (
    CREATES,
    LINK_HEADER,
    CallerDep,
    OwnFit,
    OwnStudy,
    PersonId,
    companions_of,
    is_id,
    public_address,
    readable_fit,
)
from edgewise.service.api.context import ServiceDep, SessionDep
from edgewise.service.api.descriptions import describe_fit
from edgewise.service.api.schemas import (
    Companions,
    LinkInfo,
    NewLink,
    ReaderNames,
    Renaming,
    Shared,
)
from edgewise.service.errors import NotFoundError
from edgewise.service.jobs import tasks
from edgewise.service.store.people import lock, unexpired
from edgewise.service.store.studies import shared_title
from edgewise.service.store.tables import JobRow, LinkRow, StudyRow

router = APIRouter(tags=["links"])
LINKS_A_FIT = 1000
MOST_RENAMED = 20_000


def _describe(link: LinkRow, address: str) -> LinkInfo:
    return LinkInfo(
        id=link.id,
        url=f"{address}/shared#{link.token}",
        fit_id=link.fit_id,
        show_names=link.show_names,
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
        show_names=asked.show_names,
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


@router.get("/api/fits/{fit_id}/names")
async def preview_names(
    fit: OwnFit,
    companions: Annotated[Companions, Query(default_factory=list)],
    caller: CallerDep,
    service: ServiceDep,
    session: SessionDep,
) -> ReaderNames:
    """Every name that a link or report of these fits shows."""
    fits = [fit, *await to_thread.run_sync(companions_of, fit, companions, caller, session)]
    networks = [await service.results.stored(session, one) for one in fits if one.status == "done"]
    study = fit.study
    found = await service.readers.ask("questions", tasks.reader_names, networks, study.reader_names)
    return ReaderNames(study=study.name, neutral_study=shared_title(study, False), **found)


@router.put("/api/studies/{study_id}/names", status_code=204)
def rename_for_readers(study: OwnStudy, asked: Renaming, session: SessionDep) -> None:
    """It shows at once in the links of all the study's fits."""
    lock(session, study.owner_id)
    session.refresh(study)
    own = study.reader_names.get(asked.kind, {}) | {asked.name: asked.chosen}
    if len(own) > MOST_RENAMED:
        raise LimitError(f"At most {MOST_RENAMED:,} names of one kind can be changed.")
    kept = {name: chosen for name, chosen in own.items() if chosen}
    study.reader_names = study.reader_names | {asked.kind: kept}
    session.commit()


@router.get("/api/shared")
async def open_link(caller: CallerDep, service: ServiceDep, session: SessionDep) -> Shared:
    """What the link opens."""
    link = caller.link
    if link is None:
        raise NotFoundError(f"Send the part of the link after its # in the header {LINK_HEADER}.")
    ids, view = [link.fit_id, *link.companions], link.view
    fits = await to_thread.run_sync(lambda: [readable_fit(one, caller, session) for one in ids])
    if any(f"{key}=" in view for key in NAMED_IN_VIEW):
        network = await service.results.stored(session, fits[0])
        done = fits[0].status == "done"
        view = (
            await service.readers.ask("questions", tasks.reader_view, network, view) if done else ""
        )
    fit, *companions = (describe_fit(one, link) for one in fits)
    return Shared(fit=fit, companions=companions, view=view, expires_at=link.expires_at)
