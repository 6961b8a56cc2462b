"""Names for readers, a person's browsers, and recipes that spell out their corrections."""

import re

import sqlalchemy as sa
from alembic import op

from edgewise.study.recipe import from_format_1

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for table, column in (
        ("studies", sa.Column("first_name", sa.Text)),
        ("studies", sa.Column("reader_names", sa.JSON, nullable=False, server_default="{}")),
        ("links", sa.Column("show_names", sa.Boolean, nullable=False, server_default=sa.false())),
        ("credentials", sa.Column("label", sa.Text, nullable=False, server_default="")),
        ("credentials", sa.Column("seen_at", sa.Double)),
    ):
        op.add_column(table, column)
    _mark_studies_named_after_files()
    _spell_out_corrections()


def _mark_studies_named_after_files() -> None:
    names = [sa.column(name, sa.Text) for name in ("id", "name", "first_name")]
    studies = sa.table("studies", *names, sa.column("files", sa.JSON))
    jobs = sa.table("jobs", sa.column("study_id"), sa.column("inputs", sa.JSON))
    database = op.get_bind()
    for key, name, _, files in database.execute(sa.select(studies)).all():
        for inputs in database.scalars(sa.select(jobs.c.inputs).filter_by(study_id=key)):
            files += inputs.get("files", [])
        if re.search(r" and \d+ more$", name) or any(name in file["name"] for file in files):
            database.execute(studies.update().filter_by(id=key).values(first_name=name))


def _spell_out_corrections() -> None:
    """A named transform meant the plain covariance. Recipes that relied on it now say so."""
    studies = sa.table("studies", sa.column("id"), sa.column("recipe", sa.JSON))
    jobs = sa.table("jobs", sa.column("id"), sa.column("kind"), sa.column("request", sa.JSON))
    database = op.get_bind()
    for key, recipe in database.execute(sa.select(studies)).all():
        database.execute(studies.update().filter_by(id=key).values(recipe=from_format_1(recipe)))
    for key, _, request in database.execute(sa.select(jobs).filter_by(kind="fit")).all():
        spelled = request | {"recipe": from_format_1(request["recipe"])}
        database.execute(jobs.update().filter_by(id=key).values(request=spelled))
