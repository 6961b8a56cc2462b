"""Answers about finished fits: computed by a child, and kept while people look at them."""

import gzip
from asyncio import Task, create_task, shield
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Concatenate

from anyio import to_thread
from cachetools import LRUCache
from fastapi import Request, Response
from sqlalchemy.orm import Session

from edgewise.service.api.readers import Arguments, Readers
from edgewise.service.store.folder import DataFolder, StoredNetwork
from edgewise.service.store.studies import naming_of
from edgewise.service.store.tables import JobRow, Json

ANSWER_BYTES = 2 * 10**8
Key = tuple[str, ...]
BY_LINK = "link"
"""Where a request's session holds the link that the request came by."""


def _naming(session: Session, fit: JobRow) -> Json | None:
    link = session.info.get(BY_LINK)
    return link and naming_of(fit.study, link.show_names)


class Results:
    """Fifty people who open one link at once cause one computation. For the event loop only."""

    def __init__(self, folder: DataFolder, readers: Readers) -> None:
        self._folder = folder
        self._readers = readers
        self._answers: LRUCache = LRUCache(ANSWER_BYTES, getsizeof=len)
        self._pending: dict[Key, Task[bytes]] = {}

    async def stored(self, session: Session, fit: JobRow) -> StoredNetwork:
        """Its network as a child opens it, with the study's present reference and names.

        A request that came by a link can open no other than the shared network.
        """

        def reference() -> Json | None:
            loaded = fit.study.reference
            session.commit()
            return loaded

        known = await to_thread.run_sync(reference) if fit.study.reference_digest else None
        sheet = fit.study.recipe.get("sheet")
        return StoredNetwork(self._folder.result(fit), known, sheet, _naming(session, fit))

    async def answer(
        self,
        request: Request,
        session: Session,
        fit: JobRow,
        task: Callable[Concatenate[StoredNetwork, Arguments], bytes],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Response:
        """Kept compressed, since compressing would cost more than all the rest of a request."""
        asked = task, args, kwargs, fit.study.recipe.get("sheet"), _naming(session, fit)
        key = (fit.study_id, fit.id, fit.study.reference_digest, repr(asked))
        if (packed := self._answers.get(key)) is None:
            call = partial(task, await self.stored(session, fit), *args, **kwargs)
            if key not in self._pending:
                self._pending[key] = create_task(self._compute(key, call))
            packed = await shield(self._pending[key])
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(packed, 200, {"Content-Encoding": "gzip"}, "application/json")
        plain = await to_thread.run_sync(gzip.decompress, packed)
        return Response(plain, media_type="application/json")

    async def _compute(self, key: Key, call: Callable[[], bytes]) -> bytes:
        try:
            packed = await self._readers.ask("questions", call)
        finally:
            del self._pending[key]
        # One that is larger than the whole cache is not kept.
        with suppress(ValueError):
            self._answers[key] = packed
        return packed

    def forget(self, study_id: str) -> None:
        for key in [key for key in self._answers if key[0] == study_id]:
            del self._answers[key]
