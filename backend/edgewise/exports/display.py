"""What is on screen, so that an export can match it."""

from typing import Literal

from pydantic import Field

from edgewise.results.estimate import Thresholds


class Display(Thresholds):
    population: str | None = Field(None, description="Show this population's own network")
    by_population: bool = Field(False, description="Give tables a row for each pair and population")
    between: bool = Field(False, description="Also draw the pairs linked only between populations")
    table: Literal["links", "levels", "frequencies"] = Field(
        "links", description="Which of a comparison's three tables a CSV holds"
    )
    layout: Literal["circle", "force"] = "circle"
    positions: dict[str, tuple[float, float]] = Field(
        {}, description="Where markers are drawn, from -1 to 1 with y downwards"
    )
    view: str = Field("", max_length=20_000, description="The page's query string")
