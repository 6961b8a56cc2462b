"""What Edgewise noticed before the fit, and what can be done about it.

A planning stage changes nothing that it is given: it yields its checks and returns its value.
"""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar, get_args

from pydantic import Field

from edgewise.core.errors import InputError, LimitError
from edgewise.core.messages import Level, Note
from edgewise.core.schema import Schema
from edgewise.study.recipe import Recipe

Value = TypeVar("Value")


class Remedy(Schema):
    label: str = Field(description="The words on the button")
    recipe: Recipe = Field(description="The whole recipe after the click")


class Check(Note):
    """A note about the set-up. An error prevents the fit."""

    kind: str = Field(description="A stable name, such as missing-values")
    applied: str | None = Field(None, description="What Edgewise has already done about it")
    remedies: list[Remedy] = Field([])

    @property
    def sentence(self) -> str:
        return f"{self.text} {self.applied}" if self.applied else self.text


Findings = Generator[Check, None, Value]


def check(
    kind: str,
    level: Level,
    text: str,
    applied: str | None = None,
    remedies: dict[str, Recipe] | None = None,
) -> Check:
    offered = [Remedy(label=label, recipe=recipe) for label, recipe in (remedies or {}).items()]
    return Check(kind=kind, level=level, text=text, applied=applied, remedies=offered)


def gather(findings: Findings[Value]) -> tuple[Value, list[Check]]:
    checks = []
    while True:
        try:
            checks.append(next(findings))
        except StopIteration as end:
            return end.value, checks


def run_stages(
    start: Findings[Value], stages: Iterable[Callable[[Value], Findings[Value]]]
) -> tuple[Value, list[Check]]:
    """Stop after the first stage that finds an error. Errors come first, then warnings."""
    value, checks = gather(start)
    for stage in stages:
        if blocked(checks):
            break
        value, found = gather(stage(value))
        checks += found
    distinct = {(each.kind, each.sentence): each for each in checks}.values()
    return value, sorted(distinct, key=lambda each: get_args(Level).index(each.level))


def blocked(checks: Iterable[Check]) -> bool:
    return any(each.level == "error" for each in checks)


def raise_errors(checks: Iterable[Check]) -> None:
    if errors := [each for each in checks if each.level == "error"]:
        error = LimitError if errors[0].kind == "limit" else InputError
        raise error(" ".join(each.sentence for each in errors))


def as_notes(checks: Iterable[Check]) -> tuple[Note, ...]:
    """For a result, which takes no remedies."""
    return tuple(Note(level=each.level, text=each.sentence) for each in checks)
