"""How long work tells its caller where it is."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, fraction: float | None = None) -> None:
        """Report a stage in plain words and the share of it done. Raising stops the work."""


def silent(stage: str, fraction: float | None = None) -> None:
    """Ignore progress."""
