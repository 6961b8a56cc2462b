"""What a process and its children exchange, pickled: a call, then reports, then an outcome."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from edgewise.core.errors import EdgewiseError
from edgewise.core.progress import Progress

Value = TypeVar("Value")
Call = Callable[[Progress], Value]
"""A module's function, or a `partial` of one."""


class Report(NamedTuple):
    stage: str
    fraction: float | None = None


class Outcome(NamedTuple):
    value: Any = None
    error: EdgewiseError | None = None
    traceback: str = ""
    """Of a fault in Edgewise, for the log."""
