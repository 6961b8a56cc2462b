"""How a study's files become prepared cells. What is left unset, Edgewise decides.

Columns may be named by header, channel or marker, in any letter case.
"""

from collections.abc import Iterable, Mapping
from posixpath import splitext
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from edgewise.core.schema import Schema
from edgewise.study.polygons import Polygon, Unwanted

Scale = Literal["none", "log", "asinh", "logicle", "rank"]
Transform = Literal["auto", "none", "log", "asinh", "logicle", "rank"]
Layout = Literal["auto", "cells", "cells-in-columns", "genes-in-rows", "genes-in-columns"]
SideKind = Literal["samples", "panel", "names", "regulators", "reference", "unused"]
Depth = Literal["remove", "keep", "whole-genes"]
Role = Literal[
    "marker",
    "adjust",
    "ignore",
    "indicator",
    "sample",
    "condition",
    "donor",
    "batch",
    "design",
    "population",
]
MarkerClass = Literal["type", "state"]
Cofactor = Annotated[float, Field(ge=1e-6, le=1e9)]
NEW_CORRECTIONS = ("clean", "correct_noise", "find_spillover", "find_controls", "doubt")
"""Those that format 1 did not make."""
ONLY_IN_WHOLE_RECIPES = {"keep_copies", "keep_controls", "average_replicates", "log_offset"}


def _as_texts(values: Any) -> Any:
    """One value or several, of any plain type, as a list of texts."""
    if values is None or isinstance(values, Mapping):
        return values
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return [str(value) for value in (values if several else [values])]


def _last(values: Any) -> Any:
    """The command line collects a list for each name."""
    return values[-1] if isinstance(values, list) and values else values


Texts = Annotated[list[str], BeforeValidator(_as_texts)]


class ColumnChoice(Schema):
    role: Role | None = Field(
        None,
        description="A marker is a node; an indicator is a 0/1 part of the condition; a design "
        "column, such as dose or sex, is compared by or held fixed",
    )
    name: str | None = Field(None, min_length=1, description="The name to show")
    cofactor: Cofactor | None = Field(None, description="This column's arcsinh cofactor")


class FileLabels(Schema):
    """A row of the sample sheet. An empty text clears a guess."""

    sample: str | None = None
    condition: str | None = None
    donor: str | None = None
    batch: str | None = None


class PopulationEdit(Schema):
    name: str | None = Field(
        None, min_length=1, max_length=200, description="Populations of one name are merged"
    )
    split: bool = Field(False, description="Into its finer groups or, if it has none, in two")
    leave_out: bool = False


class Range(Schema):
    """Bounds, both included, on linear values after compensation."""

    low: float | None = None
    high: float | None = None

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError("low must not be above high")
        return self


class Recipe(Schema):
    markers: Texts | None = Field(None, description="The columns to use as nodes")
    ignore: Texts = Field([], description="Columns to leave out")
    adjust: Texts = Field([], description="Further columns to adjust every marker for")
    adjust_size: bool = Field(
        True, description="Adjust for cell size where there are scatter or DNA channels"
    )
    where: dict[str, Texts] = Field(
        {}, max_length=100, description="Keep the cells whose column has one of these values"
    )
    gate: str | None = Field(
        None, description="Keep this population of the FlowJo workspace or Gating-ML file"
    )
    skip: Texts = Field([], description="Files or samples to leave out")
    clean: bool | None = Field(
        None,
        description="Set aside events that are not live single cells, count shared cells once, "
        "and split concatenated FCS files (on unless robust is off)",
    )
    keep_events: Annotated[list[Unwanted], BeforeValidator(_as_texts)] = Field(
        [], description="What not to set aside: unsteady, saturated, beads, debris, doublets, dead"
    )
    compensate: bool | None = Field(
        None, description="Apply the spillover matrix (on unless the values are compensated)"
    )
    find_spillover: bool | None = Field(
        None,
        description="Take the matrix from a FlowJo workspace, single-stain tubes or, failing "
        "those, the cells (on unless robust is off)",
    )
    doubt: bool | None = Field(
        None,
        description="Lower the probability of links that unknown spillover or background could "
        "make (on unless robust is off)",
    )
    transform: Transform = Field("auto", description="The scale on which markers are compared")
    cofactor: Cofactor | None = Field(None, description="The c in arcsinh(x / c), for every marker")
    log_offset: float | None = Field(None, description="The c in ln(x + c)")
    robust: bool | None = Field(
        None,
        description="Correct cells for skew, outliers and values at the floor (on by default). "
        "Off gives the plain covariance",
    )
    populations: Literal["auto", "none"] | None = Field(
        None,
        description="Find the types of cell, and judge links within them (auto unless robust is "
        'off). "none" takes the cells as one type',
    )
    type_markers: Texts | None = Field(
        None, description="The markers that tell types of cell apart; the others measure state"
    )
    correct_noise: bool | None = Field(
        None,
        description="Correct for counting noise, and for noise in the size channels "
        "(on unless robust is off)",
    )
    depth: Depth | None = Field(
        None,
        description="What to do with sequencing depth (removed from counts unless robust is off). "
        "whole-genes removes it only from an expression matrix of whole numbers",
    )
    pool: bool = Field(
        False, description="Do not centre samples apart; their differences then make false links"
    )
    split_stacked: bool | None = Field(
        None,
        description="Centre apart the stretches of rows between which levels jump "
        "(on unless robust is off)",
    )
    keep_copies: bool = Field(False, description="Keep samples that repeat another one's values")
    keep_controls: bool = Field(
        False, description="Count unstained, FMO and compensation controls as samples"
    )
    find_controls: bool | None = Field(
        None,
        description="Know controls by their keywords and values too (on unless robust is off)",
    )
    layout: Layout = Field("auto", description="Whether rows are cells, genes or samples")
    measure: str | None = Field(
        None, description="The layer, unit or statistic to use, where a file holds several"
    )
    side_files: dict[str, Annotated[SideKind, BeforeValidator(_last)]] = Field(
        {}, description="What a file is: samples, panel, names, regulators, reference or unused"
    )
    most_variable: int | None = Field(
        None, ge=2, description="Keep this many genes, those that vary most"
    )
    reference_only: bool = Field(False, description="Keep only the genes in the reference network")
    average_replicates: bool = Field(
        False, description="Average the replicates in an expression matrix"
    )
    columns: dict[str, ColumnChoice] = Field(
        {}, description="Changes to the files’ or the sample sheet’s columns"
    )
    sheet: dict[str, FileLabels] = Field({}, description="Changes to the sample sheet, by file")
    population_edits: dict[str, PopulationEdit] = Field(
        {}, max_length=500, description="Changes to the populations, by their names as found"
    )
    ranges: dict[str, Range] = Field({}, description="Range gates, by column")
    polygons: list[Polygon] = Field([], max_length=500, description="Gates on two columns")

    @field_validator("transform", "layout", mode="before")
    @classmethod
    def _any_spelling(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return value.lower().replace("arcsinh", "asinh").replace("_", "-")

    def corrects(self, choice: bool | None = None) -> bool:
        """A correction that is left unset is made, unless `robust` is off."""
        return self.robust is not False if choice is None else choice

    @property
    def finds_populations(self) -> bool:
        return self.corrects() if self.populations is None else self.populations == "auto"

    def settled(self) -> "Recipe":
        """With the corrections spelled out, so that a saved copy does not rest on defaults."""
        names = ("split_stacked", *NEW_CORRECTIONS)
        choices = {name: self.corrects(getattr(self, name)) for name in names}
        return self.changed(
            robust=self.corrects(),
            populations="auto" if self.finds_populations else "none",
            **choices,
        )

    def changed(self, **changes: Any) -> "Recipe":
        return self.model_copy(update=changes)

    def with_files_renamed(self, names: Mapping[str, str]) -> "Recipe":
        """A sample is called as its file, without the extension."""
        renamed = {splitext(old)[0]: splitext(new)[0] for old, new in names.items()} | dict(names)
        return self.changed(
            skip=[renamed.get(name, name) for name in self.skip],
            sheet={renamed.get(name, name): row for name, row in self.sheet.items()},
            side_files={renamed.get(name, name): kind for name, kind in self.side_files.items()},
            polygons=[
                gate.model_copy(update={"sample": renamed.get(gate.sample or "", gate.sample)})
                for gate in self.polygons
            ],
        )

    def with_role(self, role: Role, columns: Iterable[str]) -> "Recipe":
        choices = {
            key: self.columns.get(key, ColumnChoice()).model_copy(update={"role": role})
            for key in columns
        }
        return self.changed(columns=self.columns | choices)


def from_format_1(saved: Mapping[str, Any]) -> dict[str, Any]:
    """The same analysis in today's terms. Corrections left unset were on only under `auto`."""
    recipe, automatic = dict(saved), saved.get("transform", "auto") == "auto"
    recipe.setdefault("populations", "none")
    if recipe.get("robust") is None and not automatic:
        recipe["robust"] = False
    if recipe.get("split_stacked") is None and automatic == (recipe.get("robust") is False):
        recipe["split_stacked"] = automatic
    recipe |= {name: False for name in NEW_CORRECTIONS if recipe.get(name) is None}
    return _depth_as_in_format_1(recipe)


def _depth_as_in_format_1(recipe: dict[str, Any]) -> dict[str, Any]:
    scaled = recipe.get("transform", "auto") in ("auto", "rank")
    return {"depth": "whole-genes" if scaled else "keep"} | recipe


def saved_request(saved: dict[str, Any]) -> dict[str, Any]:
    """A recipe file as a request.

    Format 1 exported them with only `robust` settled, and its set-up page saved every field.
    """
    recipe = saved.get("recipe")
    if not isinstance(recipe, dict) or "clean" in recipe:
        return saved if "recipe" in saved else {"recipe": saved}
    if ("seed" in saved and "robust" in recipe) or recipe.keys() >= ONLY_IN_WHOLE_RECIPES:
        return saved | {"recipe": from_format_1(recipe)}
    if "seed" in saved and "genes" in str(recipe.get("layout")):
        return saved | {"recipe": _depth_as_in_format_1(recipe)}
    return saved
