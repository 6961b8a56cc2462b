"""The network that the page shows while a long fit goes on."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock

from edgewise.core.errors import EdgewiseError
from edgewise.core.progress import Progress
from edgewise.results.network import Network
from edgewise.service.store.files import written_whole
from edgewise.views.declarations import NoQuestion
from edgewise.views.graph.payload import graph

FIRST_SECONDS, APART_SECONDS = 2, 1
SHARE_OF_TIME = 0.05


class Previewer:
    """A `Progress` that writes the graph of the latest network offered, now and then."""

    def __init__(self, progress: Progress, path: Path) -> None:
        self._progress, self._path = progress, path
        self._offered: Callable[[], Network] | None = None
        self._due, self._lock = time.monotonic() + FIRST_SECONDS, Lock()

    def preview(self, estimate: Callable[[], Network]) -> None:
        self._offered = estimate

    def __call__(self, stage: str, fraction: float | None = None) -> None:
        self._progress(stage, fraction)
        with self._lock:
            if (make := self._offered) and (started := time.monotonic()) >= self._due:
                self._offered = None
                # The fit itself says what is wrong, if it still is by its end.
                with suppress(EdgewiseError, OSError), written_whole(self._path) as file:
                    file.write(graph(make(), NoQuestion()).model_dump_json().encode())
                spent = time.monotonic() - started
                self._due = started + max(APART_SECONDS, spent / SHARE_OF_TIME)
