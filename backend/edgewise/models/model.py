"""What every model declares. The page's form, the command line and OpenAPI derive from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import Field

from edgewise.core.progress import Progress
from edgewise.core.schema import Schema
from edgewise.results.estimate import Estimate
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.study.prepared import Prepared

Delta = Annotated[float, Field(ge=0, lt=1, title="Smallest strength that counts (δ)")]


class Options(Schema):
    seed: int = Field(1, ge=0, lt=2**32, description="The same seed gives the same result")


class PosteriorOptions(Options):
    delta: Delta = DEFAULT_DELTA


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Model(Generic[OptionsT]):
    name: str
    title: str
    sentence: str
    """When to choose it, for a biologist."""
    options: type[OptionsT]
    fit: Callable[[Prepared, OptionsT, Progress], Estimate]
    max_markers: int
    suits: tuple[Literal["cells", "expression"], ...] = ("cells",)
    """The kinds of table for which the page offers it."""
    caveat: str = ""
    """An assumption that must stand under every figure of its network."""
    citations: tuple[str, ...] = ()
    version: int = 1
    """Raise it when the same input gives another result, so that cached fits are not reused."""
    uses_pymc: bool = False
    """Such a model compiles on first use; the others compile while the server starts."""
