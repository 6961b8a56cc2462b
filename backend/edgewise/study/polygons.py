"""Gates on two columns, whether Edgewise found them or the user drew them."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.stats.gating import inside_polygon

Unwanted = Literal["unsteady", "saturated", "beads", "debris", "doublets", "dead"]
Linear = Annotated[float, Field(ge=-1e30, le=1e30)]
Pair = Annotated[list[Linear], Field(min_length=2, max_length=2)]


class Axis(Schema):
    column: str = Field(description="Its key in the panel, or its channel")
    cofactor: float | None = Field(
        None, ge=1e-6, le=1e9, description="Sides are straight on arcsinh(x / c); null for linear"
    )
    span: Pair | None = Field(
        None, description="Events beyond it count as just inside it, where a plot draws them"
    )

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.span and self.span[0] >= self.span[1]:
            raise ValueError("a span must rise")
        return self

    def scaled(self, linear: Any) -> Array:
        values = np.asarray(linear)
        return np.arcsinh(values / self.cofactor) if self.cofactor else values

    def linear(self, scaled: Any) -> Array:
        return np.sinh(scaled) * self.cofactor if self.cofactor else np.asarray(scaled)

    def placed(self, linear: Array) -> Array:
        if not self.span:
            return self.scaled(linear)
        low, high = self.scaled(self.span).tolist()
        margin = (high - low) / 1000
        return self.scaled(linear).clip(low + margin, high - margin)


NamedAxis = Annotated[
    Axis, BeforeValidator(lambda axis: {"column": axis} if isinstance(axis, str) else axis)
]


class Polygon(Schema):
    name: str = Field(
        "Gate",
        min_length=1,
        max_length=80,
        description="debris, doublets, dead, beads or unsteady replaces that automatic gate",
    )
    x: NamedAxis
    y: NamedAxis
    vertices: list[Pair] = Field(
        min_length=3, max_length=400, description="Linear values after compensation"
    )
    keep: Literal["inside", "outside"] = "inside"
    sample: str | None = Field(None, description="The one sample that it is for; null for all")

    def keeps(self, x: Array, y: Array) -> Array:
        across, up = np.array(self.vertices).T
        corners = np.column_stack([self.x.scaled(across), self.y.scaled(up)])
        with np.errstate(invalid="ignore"):
            inside = inside_polygon(self.x.placed(x), self.y.placed(y), corners)
        return inside if self.keep == "inside" else ~inside


def axis_over(column: str, linear: Array, cofactor: float | None = None) -> Axis:
    """Wide enough for all but a few wild values."""
    axis = Axis(column=column, cofactor=cofactor)
    known = linear[np.isfinite(linear)].astype(float).clip(-1e20, 1e20)
    low, high = axis.scaled(np.quantile(known, [0.0005, 0.9995])) if len(known) else (0, 0)
    margin = (high - low) / 30 or abs(high) / 30 or 1
    low, high = axis.linear([low - margin, high + margin]).tolist()
    return Axis(column=column, cofactor=cofactor, span=[low, high])
