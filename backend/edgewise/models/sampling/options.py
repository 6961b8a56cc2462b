"""The options of every model that runs chains."""

from typing import Annotated

from pydantic import Field

from edgewise.models.model import PosteriorOptions
from edgewise.stats.mcmc.diagnostics import LARGEST_ERROR

USUAL_ERROR = 0.012
MOST_EFFORT = 20

TargetError = Annotated[
    float,
    Field(
        ge=0.001,
        le=LARGEST_ERROR,
        title="Steadiness",
        description="Sample until no edge's probability has a larger Monte Carlo error",
        json_schema_extra={"advanced": True},
    ),
]
ExpectedNeighbours = Annotated[
    float | None,
    Field(
        gt=0,
        title="Expected links a marker",
        description="Fewer gives a sparser network, more a denser one. Left empty, the sparse "
        "model learns it from the data and the others expect 2",
        json_schema_extra={"advanced": True},
    ),
]


class ChainOptions(PosteriorOptions):
    chains: int = Field(
        4,
        ge=2,
        le=16,
        title="Chains",
        description="Independent runs of the sampler, which must agree",
        json_schema_extra={"advanced": True},
    )
    target_error: TargetError = USUAL_ERROR
    effort: float = Field(
        1,
        ge=0.01,
        le=MOST_EFFORT,
        title="Longest run",
        description="How long to keep trying for steady probabilities, as a multiple of the usual",
        json_schema_extra={"advanced": True},
    )
