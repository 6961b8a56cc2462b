"""How long work tells its caller where it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable


class Progress(Protocol):
    def __call__(self, stage: str, fraction: float | None = None) -> None:
        """Report a stage in plain words and the share of it done. Raising stops the work."""


@runtime_checkable
class Previewing(Progress, Protocol):
    def preview(self, estimate: Callable[[], Any]) -> None:
        """Be offered a provisional estimate. Making it takes time, so call only for one to show."""


def offer_preview(progress: Progress, estimate: Callable[[], Any]) -> None:
    if isinstance(progress, Previewing):
        progress.preview(estimate)


@dataclass(frozen=True)
class Relay:
    """Reports to one `Progress`, and offers another what `finish` makes of each estimate."""

    report: Progress
    viewer: Progress
    finish: Callable[[Any], Any] = lambda estimate: estimate

    def __call__(self, stage: str, fraction: float | None = None) -> None:
        self.report(stage, fraction)

    def preview(self, estimate: Callable[[], Any]) -> None:
        offer_preview(self.viewer, lambda: self.finish(estimate()))


def silent(stage: str, fraction: float | None = None) -> None:
    """Ignore progress."""
