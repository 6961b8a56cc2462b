"""Finds the `VIEWS` and `ANALYSES` that each feature's `declared` module lists."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from edgewise.views.declarations import Analysis, View


def _declared(listing: str) -> dict[str, Any]:
    features = sorted(path.parent.name for path in Path(__file__).parent.glob("*/declared.py"))
    modules = [import_module(f"edgewise.views.{feature}.declared") for feature in features]
    return {item.name: item for module in modules for item in getattr(module, listing, ())}


@cache
def views() -> dict[str, View[Any, Any]]:
    return _declared("VIEWS")


@cache
def analyses() -> dict[str, Analysis[Any, Any]]:
    return _declared("ANALYSES")
