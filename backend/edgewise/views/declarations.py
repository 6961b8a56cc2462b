"""The two kinds of question about a network. Routes, commands and the report derive from them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from edgewise.core.progress import Progress
from edgewise.core.schema import Schema
from edgewise.results.network import Network

Question = TypeVar("Question", bound=Schema)
Answer = TypeVar("Answer", bound=Schema)


class NoQuestion(Schema):
    """For a view without parameters."""


def ask_once(network: Network) -> list[NoQuestion]:
    return [NoQuestion()]


@dataclass(frozen=True)
class View(Generic[Question, Answer]):
    """Answered at once. Link holders see it too, so it never holds single cells."""

    name: str
    question: type[Question]
    """Flat, as it travels in a query string."""
    answer: type[Answer]
    compute: Callable[[Network, Question], Answer]
    """Raises InputError where the question does not apply to the network."""
    offline: Callable[[Network], Iterable[Question]]
    """The questions whose answers go into this network's offline report."""


@dataclass(frozen=True)
class Analysis(Generic[Question, Answer]):
    """Needs further fits, so it runs as a job whose parts spread over the workers."""

    name: str
    sentence: str
    question: type[Question]
    answer: type[Answer]
    split: Callable[[Network, Question], list[Any]]
    """The parts, as JSON values. Quick; raises InputError for a question it cannot take."""
    run: Callable[[Network, Question, Any, Progress], Any]
    """One part's outcome, as a JSON value."""
    combine: Callable[[Network, Question, list[Any]], Answer]
    """From the outcomes, in the order of the parts."""
    uses_reference: bool = True
    """Whether its answer goes out of date when the reference network changes."""
