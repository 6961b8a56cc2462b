"""Work in parts, which spread over the cores and, in the service, over idle workers too."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

from edgewise.core.threads import Outcome, Piece, map_on_threads


class Sharing(Protocol):
    def __call__(
        self, work: Callable[[Piece], Outcome], pieces: Sequence[Piece], kind: Any, about: object
    ) -> list[Outcome]: ...


_sharing: ContextVar[Sharing | None] = ContextVar("sharing", default=None)


def map_parts(
    work: Callable[[Piece], Outcome], pieces: Sequence[Piece], kind: Any, about: object
) -> list[Outcome]:
    """As `map_on_threads`. `kind` is the type of an outcome, by which it travels.

    Processes take each other's outcomes only if they agree on the `repr` of `about`.
    """
    share = _sharing.get()
    return share(work, pieces, kind, about) if share else map_on_threads(work, pieces)


@contextmanager
def shared_through(share: Sharing) -> Iterator[None]:
    token = _sharing.set(share)
    try:
        yield
    finally:
        _sharing.reset(token)
