"""How long work tells its caller where it is."""

from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable


class Progress(Protocol):
    def __call__(self, stage: str, fraction: float | None = None) -> None:
        """Report a stage in plain words and the share of it done. Raising stops the work."""


@runtime_checkable
class Previewing(Progress, Protocol):
    def preview(self, estimate: Callable[[], Any]) -> None:
        """Be offered a provisional estimate. Making it takes time, so call only for one to show,
        and before returning."""


def offer_preview(progress: Progress, estimate: Callable[[], Any]) -> None:
    if isinstance(progress, Previewing):
        progress.preview(estimate)


def silent(stage: str, fraction: float | None = None) -> None:
    """Ignore progress."""
