"""What the set-up page shows."""

from typing import Literal

from pydantic import Field

from edgewise.core.schema import Schema
from edgewise.reading.side_files import Kind
from edgewise.study.checks import Check
from edgewise.study.polygons import Axis, Polygon
from edgewise.study.recipe import MarkerClass, Role, Scale


class FileColumn(Schema):
    name: str
    channel: str | None
    role: Role
    mean: float | None = Field(description="Of linear values, before compensation and transform")


class FileSummary(Schema):
    file: str
    rows: int
    columns: list[FileColumn]


class PanelColumn(Schema):
    key: str = Field(description="Names the column in a recipe; renaming does not change it")
    name: str
    channel: str | None
    numeric: bool
    role: Role
    reason: str = Field(description="Why it has this role, in a few words; may be empty")
    marker_class: MarkerClass | None = Field(None, description="Set by `Recipe.type_markers`")
    scale: Scale | None = Field(description="The transform of a marker or adjusted column")
    cofactor: float | None


class SheetRow(Schema):
    file: str
    sample: str | None
    condition: str | None
    donor: str | None
    batch: str | None
    columns: dict[str, str] = Field({}, description="Its values in the sample sheet's columns")
    rows: int
    kept: int
    left_out: str | None = Field(description="Why the file is not used")


class SampleRow(Schema):
    """Cells that are centred together."""

    name: str
    condition: str | None
    donor: str | None
    batch: str | None
    population: str | None
    design: dict[str, str] = Field({}, description="Its values in the design columns")
    kept: int


class Level(Schema):
    value: str
    rows: int


class Filter(Schema):
    """A key of `Recipe.where`, with the values that it can take."""

    column: str
    role: Role
    levels: list[Level]


class GateShare(Schema):
    sample: str
    reaching: int = Field(description="Events that the earlier gates kept")
    kept: int


class GateRow(Schema):
    """A cleaning gate, or one that was drawn."""

    name: str
    samples: list[GateShare] = Field(description="Those that have this gate")


class Factor(Schema):
    """A column that can be compared by."""

    column: str
    levels: list[str] = Field(description="Rising, or else with a likely control first")
    ordered: bool = Field(description="Whether a trend can follow them")


class Matrix(Schema):
    """How an expression matrix was understood."""

    genes_found: int
    arrays_found: int
    genes_named: int = Field(description="Identifiers that the name table translated")
    genes_in_reference: int | None
    regulators_found: int | None
    replicate_groups: int | None = Field(description="Arrays left if replicates are averaged")


class PopulationRow(Schema):
    key: str = Field(description="Its name as found, which `Recipe.population_edits` takes")
    name: str = Field(description="After renaming; rows of one name are merged")
    markers: str = Field(description="Such as CD3+ CD4+")
    lineage: str | None = Field(description="The usual name of such cells, as a suggestion")
    ancestors: list[str] = Field(description="The keys of those that were split to give it")
    left_out: bool
    groups: int = Field(description="The finer groups within it, which are centred apart")
    cells: int
    share: float
    medians: list[float] | None = Field(description="Transformed, for each of `markers`")
    shares: list[float] = Field(description="Of each of `samples`")


class Populations(Schema):
    rows: list[PopulationRow]
    markers: list[str] = Field(description="The type markers, then the state markers")
    samples: list[str]
    unassigned: int = Field(description="Events that fit no population, and are left out")
    labelled: bool = Field(description="The populations are the data's own labels")


class SpilloverMatrix(Schema):
    channels: list[str] = Field(description="By their markers' names")
    matrix: list[list[float]] = Field(description="A row a dye, a column a detector")


class Inspection(Schema):
    layout: Literal["cells", "genes-in-rows", "genes-in-columns"]
    ready: bool = Field(description="False while any check is an error")
    summary: str = Field(description="One sentence on what will be analysed")
    files: list[FileSummary]
    checks: list[Check] = Field(description="Errors first, then warnings")
    side_files: dict[Kind, str] = Field({}, description="The file that serves each purpose")
    markers: list[str] = Field([], description="The nodes, or the genes")
    kept: int = Field(0, description="Cells, or arrays, that enter the fit")
    panel: list[PanelColumn] = Field([], description="Empty for an expression matrix")
    sheet: list[SheetRow] = Field([], description="A row a file")
    sheet_roles: dict[str, Role] = Field({}, description="Of the sample sheet's columns")
    samples: list[SampleRow] = Field([])
    conditions: list[str] = Field([], description="Among the kept cells")
    factors: list[Factor] = Field([])
    filters: list[Filter] = Field([])
    gates: list[str] = Field([], description="The values that `Recipe.gate` can take")
    cleaning: list[GateRow] = Field([], description="In the order in which they are applied")
    transform: Scale = Field("none", description="The recipe's, or the one chosen for it")
    transform_reason: str = ""
    robust: bool = False
    compensated: bool | None = Field(None, description="Null where there is no spillover matrix")
    compensation_reason: str = ""
    spillover: SpilloverMatrix | None = Field(None, description="The first file's, among markers")
    size_columns: list[str] = Field([], description="What `Recipe.adjust_size` adjusts for")
    matrix: Matrix | None = None
    populations: Populations | None = Field(
        None, description="Estimated from a random subset; null where none were looked for"
    )


class Tick(Schema):
    position: float
    label: str


class Histogram(Schema):
    column: str
    scale: Scale
    cofactor: float | None
    edges: list[float] = Field(description="Evenly spaced on the transformed scale")
    linear_edges: list[float] = Field(description="The same edges as a range gate takes them")
    counts: list[int] = Field(description="Of a random subset of the kept cells, but for ranges")
    kept: list[int] = Field(description="Those of them inside every range gate")
    ticks: list[Tick] = Field(description="Round linear values, placed on the transformed scale")


class DensityQuestion(Schema):
    x: str | None = Field(None, description="A column; by default the first marker")
    y: str | None = Field(None, description="A column; by default the second marker")
    gate: str | None = Field(None, description="Show this gate on its own columns instead")
    sample: str | None = Field(None, description="Show this sample alone")


class Density(Schema):
    x: Axis
    y: Axis
    counts: list[list[int]] = Field(description="Rows from the bottom, evenly spaced on the axes")
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    polygon: Polygon | None = Field(description="The gate that was asked for, if it has an outline")
