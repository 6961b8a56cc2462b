"""What is on screen, so that an export can match it."""

from typing import Literal

from pydantic import Field

from edgewise.results.estimate import Thresholds


class Display(Thresholds):
    layout: Literal["circle", "force"] = "circle"
    positions: dict[str, tuple[float, float]] = Field(
        {}, description="Where markers are drawn, from -1 to 1 with y downwards"
    )
    view: str = Field("", max_length=20_000, description="The page's query string")
