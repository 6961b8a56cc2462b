"""What an example declares. It is fitted on demand, like any upload."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from edgewise.reading.reference import Reference
from edgewise.study.recipe import Recipe


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    sentence: str
    credit: str
    write: Callable[[Path], list[Path]]
    """Writes the study's files into a folder."""
    simulated: bool = True
    recipe: Recipe = field(default_factory=Recipe)
    published: Recipe | None = None
    """The analysis in the literature, where that is not the default."""
    reference: Reference | None = None
    request: dict[str, Any] = field(default_factory=dict)
    """The flat options of the fit that it opens on."""
