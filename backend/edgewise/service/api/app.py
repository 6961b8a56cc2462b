"""Puts the routes, the guards and the page together."""

import mimetypes
import warnings
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import FileResponse
from pydantic.warnings import UnsupportedFieldAttributeWarning

from edgewise.service.api.guards import Guard
from edgewise.service.api.refusals import refuse_broken_text, word_refusals
from edgewise.service.api.routes import (
    analyses,
    exports,
    fits,
    links,
    operation,
    references,
    session,
    studies,
    views,
)
from edgewise.service.api.schemas import Refusal
from edgewise.version import __version__

PAGE = Path(__file__).parents[2] / "page"
# Python reads these from the Windows registry, where any program may have changed them.
PAGE_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


def create_app() -> FastAPI:
    """To answer requests it needs a `Service` as `state.service`."""
    # FastAPI silences this itself, but not for schemas that are built on first use.
    warnings.filterwarnings("ignore", "The 'alias' attribute", UnsupportedFieldAttributeWarning)
    app = FastAPI(
        title="Edgewise",
        version=__version__,
        openapi_url="/api/openapi.json",
        # Both load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": Refusal}, "5XX": {"model": Refusal}},
    )
    for routes in (studies, references, fits, views, analyses, exports, links, session, operation):
        app.include_router(routes.router, dependencies=[Depends(refuse_broken_text)])
    if (PAGE / "index.html").exists():
        for extension, media_type in PAGE_TYPES.items():
            mimetypes.add_type(media_type, extension)
        app.frontend("/", directory=PAGE, fallback="index.html")
        # That fallback is for browsers only, and a link must open for any client.
        app.add_route("/shared", lambda _: FileResponse(PAGE / "index.html"))
    word_refusals(app)
    app.add_middleware(GZipMiddleware, compresslevel=3)
    app.add_middleware(Guard)
    return app
