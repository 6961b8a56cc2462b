"""What every model declares. The page's form, the command line and OpenAPI derive from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, Self, TypeVar

from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.core.schema import Schema
from edgewise.results.estimate import Delta, Estimate
from edgewise.results.kinds import AnyEstimate
from edgewise.stats.posterior import DEFAULT_DELTA
from edgewise.stats.precision import Precision
from edgewise.study.prepared import Prepared

WHAT_IS_LINKED = "What is directly linked?"


class Options(Schema):
    seed: int = Field(1, ge=0, lt=2**32, description="The same seed gives the same result")

    def design_columns(self) -> list[str]:
        """The columns of the study that these options name."""
        return []


class PosteriorOptions(Options):
    delta: Delta = DEFAULT_DELTA


class SizedNetwork(NamedTuple):
    """One of a sequence of networks of growing size, with a Gaussian density."""

    pairs: Array
    strength: Array
    precision: Precision

    @classmethod
    def of(cls, precision: Precision) -> Self:
        return cls(precision.pairs, precision.partial_correlations, precision)


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Model(Generic[OptionsT]):
    name: str
    title: str
    sentence: str
    """When to choose it, for a biologist."""
    options: type[OptionsT]
    fit: Callable[[Prepared, OptionsT, Progress], AnyEstimate]
    result: type[Estimate]
    """The kind of estimate that `fit` returns."""
    max_markers: int
    suits: tuple[Literal["cells", "expression"], ...] = ("cells",)
    """The kinds of table for which the page offers it."""
    question: str = ""
    """The page offers the first model that answers each, and the rest under "Other methods"."""
    sequence: Callable[[Prepared, OptionsT, list[int], Progress], Iterator[SizedNetwork]] | None = (
        None
    )
    """A network of about each of the rising numbers of edges, for the comparison of methods."""
    caveat: str = ""
    """An assumption that must stand under every figure of its network."""
    citations: tuple[str, ...] = ()
    version: int = 1
    """Raise it when the same input gives another result, so that cached fits are not reused."""
    uses_pymc: bool = False
    """Such a model compiles on first use; the others compile while the server starts."""
    warm_up: Callable[[], None] | None = None
    """Compiles the kernels that a tiny table does not reach."""
    prior_strengths: Callable[[Prepared, OptionsT], Array] | None = None
    """Draws of a pair's strength from the prior alone."""
    bootstrap: Callable[[Prepared, OptionsT, Array, range, Progress], Array] | None = None
    """(2, pairs) how many of the numbered resamples join each pair, and compel its direction."""
