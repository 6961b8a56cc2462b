"""A folder through which a fit and the idle workers that help it share out its parts.

Each runs the whole fit, and leaves out the parts that another has taken. Nobody waits: a part that
is not there when it is needed is done again. So a helper may come late or die, and the result is
the same.
"""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from edgewise.core.threads import Outcome, Piece, map_on_threads
from edgewise.service.store.files import written_whole
from edgewise.version import __version__

MOST_PARTS = 400


@dataclass(frozen=True)
class Board:
    folder: Path
    """The first helper makes it, so a fit that has none writes nothing."""
    helping: bool = False
    """A helper starts from the far end, since the fit began before it came."""

    def __call__(
        self, work: Callable[[Piece], Outcome], pieces: Sequence[Piece], kind: Any, about: object
    ) -> list[Outcome]:
        name = hashlib.sha256(repr((__version__, len(pieces), about)).encode()).hexdigest()[:16]
        size = ceil(len(pieces) / MOST_PARTS) or 1
        starts = range(0, len(pieces), size)
        order = starts[::-1] if self.helping else starts
        config = ConfigDict(ser_json_inf_nan="constants", defer_build=True)
        adapter: TypeAdapter[list[Outcome]] = TypeAdapter(list[kind], config=config)

        def do(start: int) -> list[Outcome]:
            outcomes = [work(piece) for piece in pieces[start : start + size]]
            if self.folder.is_dir():
                with suppress(OSError):
                    _write(adapter, outcomes, self.folder / f"{name}-{start}")
            return outcomes

        def take(start: int) -> list[Outcome] | None:
            return do(start) if _is_first(self.folder / f"{name}-{start}.taken") else None

        def fetch(start: int) -> list[Outcome]:
            with suppress(OSError):
                return _read(adapter, self.folder / f"{name}-{start}")
            return do(start)

        done = dict(zip(order, map_on_threads(take, order), strict=True))
        # The others' oldest parts come first, which gives them time to finish their latest.
        missing = [start for start in order[::-1] if done[start] is None]
        done |= dict(zip(missing, map_on_threads(fetch, missing), strict=True))
        return [outcome for start in starts for outcome in done[start] or ()]


def _is_first(claim: Path) -> bool:
    try:
        claim.touch(0o600, exist_ok=False)
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True


def _write(adapter: TypeAdapter[Any], outcomes: Any, path: Path) -> None:
    arrays: dict[str, Any] = {}
    text = adapter.dump_json(outcomes, context=arrays)
    with written_whole(path) as file:
        for array in (np.frombuffer(text, np.uint8), np.array([*arrays]), *arrays.values()):
            np.save(file, array, allow_pickle=False)


def _read(adapter: TypeAdapter[Any], path: Path) -> Any:
    with path.open("rb") as file:
        text, keys = np.load(file), np.load(file)
        arrays = {key: np.load(file) for key in keys.tolist()}
    return adapter.validate_json(text.tobytes(), context=arrays)
