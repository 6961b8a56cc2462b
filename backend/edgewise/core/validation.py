"""What pydantic found wrong, in sentences for someone who filled in a form."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from edgewise.core.phrases import listing

MOST_PROBLEMS = 5
LONGEST_QUOTED = 40
BOUNDS = {
    "greater_than": "more than",
    "greater_than_equal": "at least",
    "less_than": "less than",
    "less_than_equal": "at most",
}
# By the first word of the error's type.
KINDS = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text",
    "list": "a list",
    "tuple": "a list",
    "dict": "a set of names and values",
    "model": "a set of names and values",
}


def grouped_numbers(problems: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """The options that were refused only for their thousands, as in "1,000", without the commas."""
    return {
        problem["loc"][0]: problem["input"].replace(",", "")
        for problem in problems
        if problem["type"] in ("int_parsing", "float_parsing")
        and len(problem["loc"]) == 1
        and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", str(problem["input"]))
    }


def in_plain_words(
    problems: Iterable[Mapping[str, Any]], whole: str, schema: type[BaseModel] | None = None
) -> str:
    """`whole` names what was checked. The `schema` adds the titles that a form shows."""
    sentences: dict[str, str] = {}
    for problem in problems:
        place = list(problem["loc"])
        incomplete = problem["type"] == "missing" and place and isinstance(place[-1], int)
        subject = _subject(place[:-1] if incomplete else place, whole, schema)
        fault = " needs two values, and has fewer" if incomplete else _fault(problem)
        # Each type of a union reports the same value.
        sentences.setdefault(subject, f"{subject}{fault}.")
    return " ".join(list(sentences.values())[:MOST_PROBLEMS])


def _subject(place: list[str | int], whole: str, schema: type[BaseModel] | None) -> str:
    if not place:
        return whole
    name, *inner = place
    field = schema.model_fields.get(str(name)) if schema else None
    words = f'"{name}"'
    if field and field.title and field.title.lower() != name:
        words += f" ({field.title})"
    for part in inner:
        if isinstance(part, int):
            words = f"entry {part + 1} of {words}"
        elif not _names_a_type(part):
            words = f'"{part}" in {words}'
    return words[0].upper() + words[1:]


def _names_a_type(part: str) -> bool:
    return part in ("int", "float", "str", "bool") or part.startswith(
        ("list[", "tuple[", "dict[", "literal[", "function-", "constrained-")
    )


def _fault(problem: Mapping[str, Any]) -> str:
    kind, limits, given = problem["type"], problem.get("ctx", {}), _given(problem.get("input"))
    if kind in BOUNDS:
        (limit,) = limits.values()
        return f" must be {BOUNDS[kind]} {limit:,.12g}{given}"
    if kind == "literal_error":
        choices = [
            choice.strip("'") for choice in limits["expected"].replace(" or ", ", ").split(", ")
        ]
        return f" must be one of {listing(choices, len(choices))}{given}"
    if kind.endswith(("too_short", "too_long")):
        limit = limits.get("min_length", limits.get("max_length"))
        if kind.endswith("short") and limit == 1:
            return " must not be empty"
        unit = "characters" if kind.startswith("string") else "values"
        return f" must have at {'least' if kind.endswith('short') else 'most'} {limit:,} {unit}"
    if kind == "missing":
        return " is needed"
    if kind == "extra_forbidden":
        return " is not a known option"
    if kind.split("_")[0] in KINDS and kind != "string_pattern_mismatch":
        return f" must be {KINDS[kind.split('_')[0]]}{given}"
    if kind == "value_error":
        return f": {problem['msg'].removeprefix('Value error, ').rstrip('.')}"
    return " is not in a form that Edgewise can use"


def _given(value: Any) -> str:
    if not isinstance(value, str | int | float) or len(str(value)) > LONGEST_QUOTED:
        return ""
    return f', not "{value}"' if isinstance(value, str) else f", not {value}"
