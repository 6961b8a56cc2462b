"""What Edgewise noticed before the fit, and what can be done about it."""

from typing import Literal, get_args

from pydantic import Field

from edgewise.core.errors import InputError, LimitError
from edgewise.core.messages import Note
from edgewise.core.schema import Schema
from edgewise.study.recipe import Recipe

Level = Literal["error", "warning", "info"]


class Remedy(Schema):
    label: str = Field(description="The words on the button")
    recipe: Recipe = Field(description="The whole recipe after the click")


class Check(Schema):
    kind: str = Field(description="A stable name, such as missing-values")
    level: Level = Field(description="An error prevents the fit")
    text: str = Field(description="What was found")
    applied: str | None = Field(None, description="What Edgewise has already done about it")
    remedies: list[Remedy] = Field([])

    @property
    def sentence(self) -> str:
        return f"{self.text} {self.applied}" if self.applied else self.text


class Checklist:
    """Collects checks while a recipe is worked out."""

    def __init__(self) -> None:
        self._checks: list[Check] = []

    def add(
        self,
        kind: str,
        level: Level,
        text: str,
        applied: str | None = None,
        remedies: dict[str, Recipe] | None = None,
    ) -> None:
        offered = [Remedy(label=label, recipe=recipe) for label, recipe in (remedies or {}).items()]
        check = Check(kind=kind, level=level, text=text, applied=applied, remedies=offered)
        if check not in self._checks:
            self._checks.append(check)

    @property
    def blocked(self) -> bool:
        return any(check.level == "error" for check in self._checks)

    def ordered(self) -> list[Check]:
        return sorted(self._checks, key=lambda check: get_args(Level).index(check.level))

    def notes(self) -> tuple[Note, ...]:
        return tuple(
            Note(level=check.level, text=check.sentence)
            for check in self.ordered()
            if check.level != "error"
        )

    def raise_errors(self) -> None:
        errors = [check for check in self._checks if check.level == "error"]
        if errors:
            error = LimitError if errors[0].kind == "limit" else InputError
            raise error(" ".join(check.sentence for check in errors))
