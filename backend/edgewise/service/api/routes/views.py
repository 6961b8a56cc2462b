"""A route for each declared view."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from edgewise.service.api.access import FinishedFit
from edgewise.service.api.context import ServiceDep, SessionDep
from edgewise.service.jobs import tasks
from edgewise.views.catalog import views
from edgewise.views.declarations import View

router = APIRouter(tags=["views"])


def _add_route(view: View[Any, Any]) -> None:
    Question: Any = Annotated[view.question, Query()]

    @router.get(
        f"/api/fits/{{fit_id}}/views/{view.name}",
        name=f"view_{view.name}",
        response_model=view.answer,
    )
    async def answer_view(
        request: Request,
        fit: FinishedFit,
        service: ServiceDep,
        session: SessionDep,
        question: Question,
    ) -> Response:
        return await service.results.answer(request, session, fit, tasks.view, view.name, question)


for declared in views().values():
    _add_route(declared)
