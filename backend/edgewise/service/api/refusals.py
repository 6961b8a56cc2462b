"""Turns errors into a status and `{"detail": "a plain sentence"}`."""

from codecs import BOM_UTF8

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic_core import from_json
from sqlalchemy.exc import IntegrityError, NoResultFound, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm.exc import ObjectDeletedError, StaleDataError
from starlette.requests import ClientDisconnect

from edgewise.core.errors import EdgewiseError, InputError, LimitError
from edgewise.core.validation import in_plain_words
from edgewise.service.errors import (
    DISK_FULL,
    DiskFullError,
    NotFoundError,
    QueueFullError,
    is_disk_full,
)
from edgewise.service.logs import log
from edgewise.service.store.merging import ContestedError

STATUSES: dict[type, int] = {
    NotFoundError: 404,
    ContestedError: 409,
    QueueFullError: 429,
    DiskFullError: 507,
    LimitError: 413,
    InputError: 422,
    EdgewiseError: 500,
}
RACES = (IntegrityError, StaleDataError, ObjectDeletedError, NoResultFound)
NOT_JSON = 'The body is not valid JSON. Write it like {"model": "sparse"}.'
OWN_FAULT = "Edgewise met a fault of its own. The server's log has the details."


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, EdgewiseError):
        return next(code for kind, code in STATUSES.items() if isinstance(error, kind)), str(error)
    if isinstance(error, RequestValidationError):
        if error.errors()[0]["type"] == "json_invalid":
            return 422, NOT_JSON
        problems = [{**problem, "loc": problem["loc"][1:]} for problem in error.errors()]
        return 422, in_plain_words(problems, "The request's body")
    if is_disk_full(error):
        return 507, DISK_FULL
    if isinstance(error, OperationalError):
        log.warning("database_unreachable", error=str(error.orig))
        return 503, "The server cannot reach its database. Try again in a moment."
    if isinstance(error, PoolTimeoutError):
        return 503, "The server is too busy. Try again in a moment."
    if isinstance(error, RACES):
        return 409, "The study was changed or deleted at the same moment. Try again."
    if isinstance(error, ClientDisconnect):
        return 400, "The request was cut short. Send it again."
    if isinstance(error, MemoryError):
        return 413, "The server has too little memory for this. Ask for fewer markers."
    log.error("request_crashed", exc_info=error)
    return 500, OWN_FAULT


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    status, detail = _explain(error)
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)


async def _apologise(request: Request, error: Exception) -> JSONResponse:
    """The server logs the error after this."""
    return JSONResponse({"detail": OWN_FAULT}, 500)


async def refuse_broken_text(request: Request) -> None:
    """Python's JSON parser lets half a surrogate pair through, which nothing could write back."""
    if request.scope["route"].body_field and (body := await request.body()):
        try:
            from_json(body.removeprefix(BOM_UTF8))
        except ValueError:
            raise InputError(NOT_JSON) from None


def word_refusals(app: FastAPI) -> None:
    expected = (EdgewiseError, RequestValidationError, OperationalError, ClientDisconnect)
    for kind in (*expected, *RACES, PoolTimeoutError, OSError, MemoryError):
        app.add_exception_handler(kind, _refuse)
    app.add_exception_handler(Exception, _apologise)
