"""What is on screen, so that an export can match it."""

from typing import Literal

from pydantic import Field

from edgewise.core.schema import Schema
from edgewise.models.model import Delta


class Display(Schema):
    delta: Delta | None = None
    rule: str | None = None
    threshold: float | None = Field(
        None,
        description="Show pairs above this probability or, without probabilities, those present "
        "at this penalty or score. By default, the model's own selection",
    )
    false_discovery_rate: float | None = Field(
        None, ge=0, le=0.5, description="Select at this rate, in place of a threshold"
    )
    layout: Literal["circle", "force"] = "circle"
    positions: dict[str, tuple[float, float]] = Field(
        {}, description="Where markers are drawn, from -1 to 1 with y downwards"
    )
    view: str = Field("", max_length=20_000, description="The page's query string")
