"""Turns the fields of option classes into command-line flags of the same names."""

import argparse
from collections.abc import Iterable, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from edgewise.library.inputs import MATCHING, OPTION_READERS, SIDE_FILES
from edgewise.study.recipe import Recipe


def add_input_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or zip archives")
    group = parser.add_argument_group("side files")
    for name, sentence in SIDE_FILES.items():
        group.add_argument(f"--{name}", metavar="FILE", help=sentence)
    group.add_argument("--recipe", metavar="FILE", help="A saved recipe, which flags overrule")
    add_flags(parser, "matching the reference", MATCHING)
    add_flags(parser, "preparing the cells", Recipe.model_fields)


def add_flags(parser: argparse.ArgumentParser, title: str, fields: Mapping[str, FieldInfo]) -> None:
    """A flag that is not given stays None, so that the class's own default applies."""
    group = parser.add_argument_group(title)
    for name, field in fields.items():
        shape = {"metavar": "FILE"} if name in OPTION_READERS else _shape(_bare(field.annotation))
        if shape is not None:
            sentence = ". ".join(filter(None, [field.title, field.description])).replace("%", "%%")
            group.add_argument(f"--{name.replace('_', '-')}", help=sentence, **shape)


def take(values: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Remove the named flags from `values`, and return those that were given."""
    taken = {name: values.pop(name, None) for name in names}
    return {name: value for name, value in taken.items() if value is not None}


def _bare(annotation: Any) -> Any:
    """The type without its constraints, and without None."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation


def _shape(kind: Any) -> dict[str, Any] | None:
    """How argparse takes a type; pydantic converts the text. None if only a recipe can hold it."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction}
    if origin is Literal:
        return {"metavar": "|".join(map(str, parts))}
    if origin is tuple and Ellipsis not in parts:
        return {"nargs": len(parts), "metavar": tuple("ABCD"[: len(parts)])}
    if origin is list and get_origin(parts[0]) is tuple:
        return {"action": "extend", "type": _pair_list, "metavar": "A=B,C=D"}
    if origin is list and isinstance(parts[0], type) and issubclass(parts[0], BaseModel):
        return None
    if origin in (list, tuple):
        return {"action": "extend", "type": _comma_list, "metavar": "A,B,C"}
    if origin is dict:
        value = _bare(parts[1])
        nested = get_origin(value) is None and issubclass(value, BaseModel)
        return None if nested else {"action": _CollectValues, "metavar": "NAME=VALUE"}
    return {"metavar": "N" if kind is int else "X" if kind is float else "TEXT"}


def _comma_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _pair_list(text: str) -> list[list[str]]:
    return [[name.strip() for name in pair.rsplit("=", 1)] for pair in _comma_list(text)]


class _CollectValues(argparse.Action):
    """Repeats of NAME=VALUE become {name: [values]}."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        name, equals, value = values.partition("=")
        if not equals:
            parser.error(f'{option_string} takes NAME=VALUE, not "{values}"')
        collected = getattr(namespace, self.dest) or {}
        collected.setdefault(name.strip(), []).append(value.strip())
        setattr(namespace, self.dest, collected)
