"""What the API takes and gives."""

import json
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import Field, StringConstraints, field_validator

from edgewise.core.schema import Schema
from edgewise.exports.display import Display
from edgewise.reading.reference import Matching
from edgewise.results.names import Kind
from edgewise.results.network import Network
from edgewise.service.store.folder import SideFileKind
from edgewise.service.store.tables import Status
from edgewise.study.overview import DensityQuestion
from edgewise.study.recipe import Recipe

NAME_LENGTH = 200
PRINTABLE = r"^[^\x00-\x1f]*$"
ID_PATTERN = r"^[A-Za-z0-9_-]{1,64}$"
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=NAME_LENGTH, pattern=PRINTABLE
    ),
]
Companions = Annotated[
    list[Annotated[str, StringConstraints(pattern=ID_PATTERN)]],
    Field(max_length=20, description="Other fits of the same study that are on screen"),
]
Question = TypeVar("Question")
Answer = TypeVar("Answer")


class Refusal(Schema):
    detail: str = Field(description="The cause and the remedy, in plain words")


class SessionInfo(Schema):
    loopback: bool = Field(description="Only this computer can reach the server and its links")
    signed_in: bool = Field(description="Whether the caller can have studies")
    can_create: bool = Field(description="False until the lab's key is given")
    has_script_token: bool
    keeps_recovery_code: bool = Field(description="Whether they said that they had kept one")
    recovery_code: str | None = Field(None, description="Only in the answer that makes a person")
    stored_bytes: int
    storage_limit_bytes: int
    file_limit_bytes: int
    version: str


class LabKey(Schema):
    key: str = Field(max_length=1000)


class TransferCode(Schema):
    code: str = Field(max_length=1000)


class Arrival(TransferCode):
    bring_studies: bool = Field(False, description="Move the studies that this browser has now")


class Browser(Schema):
    id: str
    label: str
    current: bool
    created_at: datetime
    seen_at: datetime | None


class Transfer(TransferCode):
    expires_at: datetime


class ScriptToken(Schema):
    token: str


class ModelInfo(Schema):
    name: str
    title: str
    sentence: str
    question: str = Field(description="What it answers; empty for a variant")
    max_markers: int
    suits: list[Literal["cells", "expression"]]
    uses_pymc: bool
    options: dict[str, Any] = Field(description="The JSON Schema of its options")


class ExampleInfo(Schema):
    name: str
    title: str
    sentence: str
    credit: str
    recipe: Recipe
    published: Recipe | None = Field(description="The analysis in the literature, if it differs")


class StudyFile(Schema):
    id: str
    name: str
    size: int
    kind: SideFileKind | None
    members: list[str] = Field([], description="The files in an archive")
    without: list[str] = Field([], description="Those that were taken out of it")


class FileProblem(Schema):
    file: str
    message: str


class LastFit(Schema):
    id: str
    status: Status


class StudySummary(Schema):
    id: str
    name: str
    created_at: datetime
    example: str | None
    file_count: int
    size: int
    fit_count: int
    latest_fit_id: str | None = Field(description="The last fit asked for that did not fail")
    last_fit: LastFit | None = Field(description="The last that was asked for, however it went")


class StudyInfo(StudySummary):
    files: list[StudyFile]
    problems: list[FileProblem] = Field(description="Files that could not be read, and why")
    recipe: Recipe = Field(description="What a fit uses for the recipe fields it leaves out")
    default_recipe: Recipe = Field(default_factory=Recipe, description="With nothing chosen")
    suggested: dict[str, Any] = Field(description="The model and its options, as a fit's body")
    reference: str | None = Field(description="The name of its reference network")


class Setup(Schema):
    recipe: Recipe = Field(default_factory=Recipe)
    suggested: dict[str, Any] = Field({}, description="The model and its options")
    files: list[StudyFile] = Field([])

    @field_validator("suggested")
    @classmethod
    def _finite(cls, suggested: dict[str, Any]) -> dict[str, Any]:
        json.dumps(suggested, allow_nan=False)
        return suggested


class Edit(Schema):
    """What is the same in both may be left out of both."""

    before: Setup
    after: Setup


class Addition(StudyInfo):
    before: Setup = Field(description="An edit back to this undoes the addition")


class StudyChange(Schema):
    name: Name | None = None
    recipe: Recipe | None = None


class HistogramRequest(Schema):
    column: str
    recipe: Recipe | None = None


class DensityRequest(DensityQuestion):
    recipe: Recipe | None = None


class ReferenceChange(Matching):
    aliases: dict[str, str] = Field(
        {}, description="A name in the reference and the marker it means"
    )


class JobInfo(Schema):
    id: str
    status: Status
    stage: str = Field(description="What it is doing, in plain words")
    fraction: float | None = Field(description="The share of that stage done")
    error: str | None
    created_at: datetime
    finished_at: datetime | None


class FitInfo(JobInfo):
    study_id: str
    study_name: str
    example: str | None
    model: str | None = Field(description="Null while Edgewise has yet to choose")
    title: str = Field(description="The model's title")
    recipe: Recipe
    options: dict[str, Any]


class AnalysisJob(JobInfo, Generic[Question, Answer]):
    question: Question
    answer: Answer | None


class EdgeTable(Schema):
    model: str
    markers: list[str]
    edges: list[dict[Any, Any]] = Field(description="Strongest first")
    notes: list[str]
    convergence: dict[str, Any]
    seed: int
    versions: dict[str, str]

    @classmethod
    def of(
        cls, network: Network, delta: float | None, rule: str | None, by_population: bool
    ) -> "EdgeTable":
        # Missing and infinite numbers are written as null.
        return cls.model_construct(
            model=network.model,
            markers=list(network.markers),
            edges=network.edges(delta, rule, by_population=by_population).to_dict("records"),
            notes=[note.text for note in network.notes],
            convergence=asdict(network.convergence),
            seed=network.seed,
            versions=network.versions,
        )


class ExportRequest(Display):
    companions: Companions = Field([])


class NewLink(Schema):
    view: str = Field("", max_length=20_000, pattern=PRINTABLE, description="The page's query")
    companions: Companions = Field([])
    expires_in_days: float | None = Field(None, gt=0, le=3650)
    show_names: bool = Field(False, description="Name the study, samples, donors and batches")


class LinkInfo(Schema):
    id: str
    url: str
    fit_id: str
    show_names: bool
    created_at: datetime
    expires_at: datetime | None


class ReaderName(Schema):
    kind: Kind
    name: str = Field(description="As the owner sees it")
    neutral: str = Field(description="What readers see unless names are shown")
    chosen: str | None = Field(description="What they see in either case")


class ReaderNames(Schema):
    study: str
    neutral_study: str
    names: list[ReaderName]
    as_they_are: dict[str, list[str]] = Field(description="Other names that readers see, by kind")


class Renaming(Schema):
    kind: Kind
    name: str = Field(max_length=2000)
    chosen: Name | None = Field(description="Null goes back to the default")


class Shared(Schema):
    fit: FitInfo
    companions: list[FitInfo]
    view: str
    expires_at: datetime | None


class Health(Schema):
    database: bool
    broker: bool
    storage: bool
    workers: int
