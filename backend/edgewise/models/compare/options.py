"""What a comparison can be asked."""

from typing import Self

from pydantic import ConfigDict, Field, model_validator

from edgewise.models.model import PosteriorOptions
from edgewise.results.estimate import Delta


class CompareOptions(PosteriorOptions):
    # Conditions are often doses or times.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    between: tuple[str, str] | None = Field(
        None,
        title="Compare",
        description="Two values of one column. Differences are the second minus the first",
    )
    control: str | None = Field(
        None, title="Control", description="Compare every other value of its column with this one"
    )
    by: str | None = Field(
        None, title="Column", description="The column to compare by, if the values do not tell"
    )
    along: str | None = Field(
        None, title="Trend", description="A column of doses or times to follow"
    )
    order: list[str] = Field(
        [], title="Order", description="The trend's values, first to last, if they are not amounts"
    )
    across: str | None = Field(
        None,
        title="Groups",
        description="Ask whether the change differs between the groups in this column",
    )
    delta: Delta = Field(0.05, title="Smallest change that counts (δ)")
    false_discovery_rate: float = Field(
        0.05,
        gt=0,
        le=0.5,
        title="Share of false changes to accept",
        description="The expected share of selected changes that are smaller than δ",
    )

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if self.along and (self.between or self.control or self.by):
            raise ValueError("along goes without between, control and by")
        if self.between and self.control:
            raise ValueError("give between or control, not both")
        if self.order and not self.along:
            raise ValueError("order needs along")
        return self

    def design_columns(self) -> list[str]:
        return [name for name in (self.by, self.along, self.across) if name]
