"""A named transform meant the plain covariance. Recipes that relied on it now say so."""

import sqlalchemy as sa
from alembic import op

from edgewise.study.recipe import from_format_1

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    studies = sa.table("studies", sa.column("id"), sa.column("recipe", sa.JSON))
    jobs = sa.table("jobs", sa.column("id"), sa.column("kind"), sa.column("request", sa.JSON))
    database = op.get_bind()
    for key, recipe in database.execute(sa.select(studies)).all():
        database.execute(studies.update().filter_by(id=key).values(recipe=from_format_1(recipe)))
    for key, _, request in database.execute(sa.select(jobs).filter_by(kind="fit")).all():
        spelled = request | {"recipe": from_format_1(request["recipe"])}
        database.execute(jobs.update().filter_by(id=key).values(request=spelled))
