"""A route for each declared view."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, create_model

from edgewise.service.api.access import FinishedFit
from edgewise.service.api.context import ServiceDep, SessionDep
from edgewise.service.jobs import tasks
from edgewise.views.catalog import views
from edgewise.views.declarations import View

router = APIRouter(tags=["views"])
POPULATION = (str | None, Field(None, description="Answer for this population's own network"))


def _add_route(view: View[Any, Any]) -> None:
    # Any view can be of one population's own network, unless it has its own use for the word.
    own = set(view.question.model_fields)
    added: dict[str, Any] = {} if "population" in own else {"population": POPULATION}
    asked = create_model(f"{view.name}-query", __base__=view.question, **added)
    Question: Any = Annotated[asked, Query()]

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
        population = question.population if added else None
        asked = view.name, question.model_dump(include=own), population
        return await service.results.answer(request, session, fit, tasks.view, *asked)


for declared in views().values():
    _add_route(declared)
