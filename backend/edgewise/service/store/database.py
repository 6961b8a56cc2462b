"""Opens the database and brings its tables up to date."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, MetaData, create_engine, event, make_url, text
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session, sessionmaker

from edgewise.core.errors import InputError
from edgewise.service.settings import Settings
from edgewise.service.store.tables import Row

Database = sessionmaker[Session]
SQLITE_FILE = "edgewise.sqlite"
MIGRATION_LOCK = 0xED6E
SQLITE_WITH_RETURNING = (3, 35)


def check_exists(settings: Settings) -> None:
    """For commands that must not start an empty database in a mistyped folder."""
    if settings.database_url is None and not (settings.data_dir / SQLITE_FILE).exists():
        raise InputError(f"{settings.data_dir} holds no Edgewise data. Check --data-dir.")


def open_engine(settings: Settings) -> Engine:
    settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    if settings.database_url is None:
        url = URL.create("sqlite", database=str(settings.data_dir / SQLITE_FILE))
    else:
        url = make_url(settings.database_url.get_secret_value())
    if settings.database_password_file:
        url = url.set(password=settings.database_password_file.read_text().strip())
    sqlite = url.get_backend_name() == "sqlite"
    if sqlite and sqlite3.sqlite_version_info < SQLITE_WITH_RETURNING:
        raise InputError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Edgewise needs 3.35 or newer. "
            "In Edgewise's folder, install it with another: uv tool install --managed-python ."
        )
    engine = create_engine(
        url,
        connect_args={"timeout": 30} if sqlite else {"connect_timeout": 5},
        pool_pre_ping=not sqlite,
        pool_size=10,
        max_overflow=30,
        pool_timeout=10,
        # Parameters hold tokens and users' text, and errors go to the log.
        hide_parameters=True,
    )
    if sqlite:
        event.listen(engine, "connect", _configure_sqlite)
    try:
        engine.connect().close()
    except OperationalError as error:
        raise InputError(f"The database cannot be opened: {error.orig}") from None
    return engine


def _configure_sqlite(connection: Any, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def migrate(engine: Engine, revision: str = "head") -> None:
    """All or nothing, and one process at a time."""
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config()
    scripts = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    with engine.begin() as connection:
        if engine.name == "sqlite":
            connection.execute(text("BEGIN IMMEDIATE"))
        else:
            connection.execute(text(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, revision)
        except CommandError as error:
            raise InputError(
                "This data was saved by a newer Edgewise. Upgrade to open it."
            ) from error


def rebuild_tables(engine: Engine, revision: str) -> None:
    """Empty tables as they were at that revision."""
    tables = MetaData()
    tables.reflect(engine, only=lambda name, _: name in (*Row.metadata.tables, "alembic_version"))
    tables.drop_all(engine)
    migrate(engine, revision)


def open_database(settings: Settings) -> Database:
    engine = open_engine(settings)
    try:
        migrate(engine)
    except OperationalError as error:
        raise InputError(f"The database cannot be written: {error.orig}") from None
    return sessionmaker(engine, expire_on_commit=False)
