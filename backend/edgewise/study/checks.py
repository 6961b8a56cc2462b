"""What Edgewise noticed before the fit, and what can be done about it.

A planning stage changes nothing that it is given: it yields its checks and returns its value.
"""

import shlex
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any, TypeVar, get_args

from pydantic import Field

from edgewise.core.errors import InputError, LimitError
from edgewise.core.messages import Level, Note
from edgewise.core.schema import Schema
from edgewise.study.recipe import Recipe

Value = TypeVar("Value")
SHAREABLE = {
    *("pooled", "few-cells", "cell-size", "cleaned", "populations", "replicates"),
    *("background", "found-spillover", "estimated-spillover", "no-spillover"),
    *("depth", "counting-noise", "saturated", "mostly-zero", "zeros"),
}
"""The kinds of check whose text names no file, sample or donor. Only these reach other people."""
# Each check's remedies hold the whole recipe, so thousands of them would make a huge answer.
MOST_ALIKE = 20


class Remedy(Schema):
    label: str = Field(description="The words on the button")
    recipe: Recipe = Field(description="The whole recipe after the click")
    preview: list[list[str]] = Field([], description="A corner of the table, read in this way")


class Check(Note):
    """A note about the set-up. An error prevents the fit."""

    kind: str = Field(description="A stable name, such as missing-values")
    applied: str | None = Field(None, description="What Edgewise has already done about it")
    remedies: list[Remedy] = Field([])
    option: str | None = Field(None, description="For a question, how an option answers it")

    @property
    def sentence(self) -> str:
        return " ".join(filter(None, [self.text, self.applied, self.option]))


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


def question(
    option: str,
    text: str,
    answers: Mapping[Any, tuple[str, list[list[str]]]],
    recipe: Recipe,
    key: str | None = None,
) -> Check:
    """Stops the fit until a field of the recipe, or its entry `key`, holds one of the answers.

    Each answer comes with its words and a preview.
    """

    def value(answer: str) -> Any:
        return answer if key is None else getattr(recipe, option) | {key: answer}

    flag = f"--{option.replace('_', '-')}"
    ways = [
        f"{flag} {shlex.quote(f'{key}={answer}' if key else answer)}"
        + ("" if label == answer else f" ({label})")
        for answer, (label, _) in answers.items()
    ]
    return Check(
        kind="question",
        level="error",
        text=text,
        remedies=[
            Remedy(label=label, recipe=recipe.changed(**{option: value(answer)}), preview=preview)
            for answer, (label, preview) in answers.items()
        ],
        option=f"Answer with {' or '.join(ways)}. In Python and HTTP the option is {option}.",
    )


def gather(findings: Findings[Value]) -> tuple[Value, list[Check]]:
    checks: list[Check] = []
    alike: Counter[str] = Counter()
    while True:
        try:
            found = next(findings)
        except StopIteration as end:
            return end.value, checks
        alike[found.kind] += found.level == "error" or found.kind.startswith("unknown-")
        if alike[found.kind] <= MOST_ALIKE:
            checks.append(found)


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
        # Other errors may come from the reading that stood in for the answer.
        errors = [each for each in errors if each.kind == "question"] or errors
        error = LimitError if errors[0].kind == "limit" else InputError
        raise error(" ".join(each.sentence for each in errors))


def as_notes(checks: Iterable[Check]) -> tuple[Note, ...]:
    """For a result, which takes no remedies."""
    return tuple(Note(level=each.level, text=each.sentence) for each in checks)


def shareable_notes(checks: Iterable[Check]) -> tuple[Note, ...]:
    return as_notes(each for each in checks if each.kind in SHAREABLE)
