"""What is on screen, so that an export can match it."""

from typing import Annotated, Literal

from pydantic import Field

from edgewise.results.estimate import Thresholds
from edgewise.views.graph.colours import ColourBy

Arrangement = Literal["circle", "force", "pathway"]
LinkColours = Literal["sign", "reference", "community"]
Panels = Literal["populations", "conditions"]
Width = Literal["single", "medium", "double"] | Annotated[float, Field(ge=50, le=500)]
COLUMN_MILLIMETRES = {"single": 89, "medium": 120, "double": 183}


class Display(Thresholds):
    population: str | None = Field(None, description="Show this population's own network")
    by_population: bool = Field(False, description="Give tables a row for each pair and population")
    between: bool = Field(False, description="Also draw the pairs linked only between populations")
    table: Literal["links", "levels", "frequencies"] = Field(
        "links", description="Which of a comparison's three tables a CSV holds"
    )
    comparison: str | None = Field(
        None, description="Which of a run's comparisons a figure shows; by default the first"
    )
    panels: Panels | None = Field(None, description="Give a figure a lettered panel for each")
    panel_names: list[str] = Field([], description="Only these panels, in this order")
    condition_delta: float | None = Field(None, ge=0, lt=1, description="In conditions' panels")
    condition_threshold: float | None = Field(None, ge=0.2, le=1, description="Likewise")
    width: Width | None = Field(
        None, description="Of a figure: single (89 mm), medium (120), double (183), or millimetres"
    )
    caption: bool = Field(True, description="Say beneath a figure how its links were chosen")
    colour_by: ColourBy | None = Field(
        None, description="Colour the markers by class, level, or change of level"
    )
    colour_links: LinkColours = Field("sign", description="In a figure of many genes")
    show_reference: bool = Field(True, description="Draw the reference beneath the links")
    show_targets: bool | None = Field(
        None, description="Draw a pathway's conditions; by default unless they would crowd it"
    )
    layout: Arrangement | None = Field(None, description="By default a pathway, or else a circle")
    positions: dict[str, tuple[float, float]] = Field(
        {}, description="Where markers are drawn, from -1 to 1 with y downwards"
    )
    show_names: bool = Field(False, description="Give the names that neutral labels stand for")
    view: str = Field("", max_length=20_000, description="The page's query string")
