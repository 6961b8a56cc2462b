"""The database's tables. A change here needs a migration. Times are Unix seconds."""

import secrets
import time
from typing import Any, ClassVar, Literal

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, Index, MetaData, Text, false
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

Status = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
Json = dict[str, Any]


def new_id() -> str:
    return secrets.token_hex(10)


def _belongs_to(table: str) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), index=True)


class Row(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(column_0_label)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        int: BigInteger,
        float: Double,
        Status: Text,
        Json: JSON,
        list[Json]: JSON,
        list[str]: JSON,
    }

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-2)
    created_at: Mapped[float] = mapped_column(default=time.time, sort_order=-1)


class PersonRow(Row):
    __tablename__ = "people"

    key_digest: Mapped[str] = mapped_column(default="")
    """Of the lab key they last gave, so that a new key has to be given again."""
    served_at: Mapped[float] = mapped_column(default=0)
    """When a worker last took one of their jobs."""


class CredentialRow(Row):
    __tablename__ = "credentials"

    person_id: Mapped[str] = _belongs_to("people")
    kind: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[float | None]
    label: Mapped[str] = mapped_column(default="", server_default="")
    """Which browser on which system."""
    seen_at: Mapped[float | None]
    """When somebody was last known to hold it."""


class StudyRow(Row):
    __tablename__ = "studies"

    owner_id: Mapped[str] = _belongs_to("people")
    name: Mapped[str]
    first_name: Mapped[str | None] = mapped_column(
        default=lambda inserting: inserting.get_current_parameters()["name"]
    )
    """The name that it took from its files, which readers do not see."""
    reader_names: Mapped[Json] = mapped_column(default=dict, server_default="{}")
    """What the owner wants readers to see in place of names."""
    files: Mapped[list[Json]]
    problems: Mapped[list[Json]]
    digest: Mapped[str]
    """Of the files' contents and names."""
    size: Mapped[int]
    recipe: Mapped[Json]
    example: Mapped[str | None]
    suggested: Mapped[Json] = mapped_column(default=dict)
    reference: Mapped[Json | None] = mapped_column(deferred=True)
    reference_digest: Mapped[str] = mapped_column(default="")


class JobRow(Row):
    """A fit, an analysis of a fit, or a part of an analysis."""

    __tablename__ = "jobs"
    __table_args__ = (Index("ix_jobs_key", "key", "study_id", unique=True),)

    study_id: Mapped[str] = _belongs_to("studies")
    parent_id: Mapped[str | None] = _belongs_to("jobs")
    kind: Mapped[str]
    name: Mapped[str | None]
    """The model (once known) or the analysis."""
    key: Mapped[str | None]
    """Equal for jobs with the same result. A job that fails or is cancelled gives it up."""
    preparation: Mapped[str | None]
    """Equal for fits that start from the same prepared cells."""
    request: Mapped[Json]
    inputs: Mapped[Json] = mapped_column(deferred=True)
    """What the request applies to, as it was when asked."""
    asked_at: Mapped[float] = mapped_column(default=time.time)

    status: Mapped[Status] = mapped_column(default="queued", index=True)
    stage: Mapped[str] = mapped_column(default="")
    fraction: Mapped[float | None]
    error: Mapped[str | None]
    parts: Mapped[int] = mapped_column(default=0)
    parts_left: Mapped[int] = mapped_column(default=0)
    slow: Mapped[bool] = mapped_column(default=False)
    """Known to outlast a quick job."""
    attempt: Mapped[int] = mapped_column(default=0)
    """Rises with each claim. Only the current attempt may report."""
    losses: Mapped[int] = mapped_column(default=0)
    beats: Mapped[int] = mapped_column(default=0)
    """Rises while the worker lives."""
    finished_at: Mapped[float | None]
    size: Mapped[int] = mapped_column(default=0)

    study: Mapped[StudyRow] = relationship()


class LinkRow(Row):
    __tablename__ = "links"

    fit_id: Mapped[str] = _belongs_to("jobs")
    token: Mapped[str] = mapped_column(unique=True)
    view: Mapped[str]
    companions: Mapped[list[str]]
    show_names: Mapped[bool] = mapped_column(default=False, server_default=false())
    expires_at: Mapped[float | None]


class LitterRow(Row):
    """A path in the data folder to be removed once `created_at` is long enough ago."""

    __tablename__ = "litter"

    path: Mapped[str]
