"""The API's own children. They read files and draw results, so that neither holds up a request."""

import os
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Literal, ParamSpec

from anyio import CapacityLimiter, to_thread

from edgewise.core.errors import LimitError
from edgewise.service.jobs import tasks
from edgewise.service.jobs.children import ChildLostError, Children
from edgewise.service.jobs.messages import Call, Value
from edgewise.service.jobs.queue import STARTING
from edgewise.service.settings import Settings

Arguments = ParamSpec("Arguments")
Lane = Literal["uploads", "questions", "maps", "exports"]
AT_ONCE = max(3, (os.cpu_count() or 1) // 2)
"""In each lane, so that long uploads, maps or exports cannot hold up a click."""
SPARE_AFTER_SECONDS = 0.5


class Readers(Children):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, tasks.warm_up_readers, patience=2)
        self._lanes: dict[Lane, CapacityLimiter] = defaultdict(partial(CapacityLimiter, AT_ONCE))

    async def ask(
        self,
        lane: Lane,
        task: Callable[Arguments, Value],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Value:
        """What a function of `tasks` returns, when a child runs it."""
        asked: Call[Value] = partial(tasks.unwatched, partial(task, *args, **kwargs))
        call = partial(self._call_with_spare, asked)
        try:
            return await to_thread.run_sync(call, limiter=self._lanes[lane], abandon_on_cancel=True)
        except ChildLostError:
            raise LimitError(
                "The process that worked on this was stopped, perhaps for lack of memory. "
                "Try again, or with less data."
            ) from None

    def _call_with_spare(self, task: Call[Value]) -> Value:
        long_after = time.monotonic() + SPARE_AFTER_SECONDS

        def watch(stage: str, fraction: float | None = None) -> None:
            if stage != STARTING and time.monotonic() > long_after:
                self.keep_spare()

        return self.call(task, watch)
