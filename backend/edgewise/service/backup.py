"""Everything a server knows as one zip file, which restores into SQLite or PostgreSQL.

It holds the rows as JSON with the migration they belong to, so an old backup is restored into
old tables and then migrated like any database.
"""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, MetaData, Table, case, insert, select, text

from edgewise.core.errors import InputError
from edgewise.core.phrases import counted, listing
from edgewise.service.settings import Settings, load_settings
from edgewise.service.store.database import check_exists, migrate, open_engine, rebuild_tables
from edgewise.service.store.files import written_whole
from edgewise.service.store.folder import DataFolder, StoredFile
from edgewise.service.store.tables import JobRow, Json

FORMAT_VERSION = 1
ROWS = "rows.json"
Rows = dict[str, list[Json]]


def backup(archive: Path, data_dir: Path | None = None) -> str:
    """Safe while the server runs: rows come from one snapshot, and stored files never change.

    Returns what it holds, in words.
    """
    settings = load_settings(data_dir)
    check_exists(settings)
    folder, rows = DataFolder(settings.data_dir), _snapshot(settings)
    while True:
        try:
            _write(archive, folder, rows)
            return _counts(rows)
        except FileNotFoundError:
            missing = [path for path in _paths(folder, rows) if not path.exists()]
            if not missing:
                raise
        # What somebody deleted meanwhile is gone from a new snapshot too.
        rows = _snapshot(settings)
        if lost := sorted(set(missing) & set(_paths(folder, rows))):
            raise InputError(
                f"No backup was made. {folder.root} lacks {counted(len(lost), 'file')} that the "
                f"database lists, such as {lost[0].relative_to(folder.root)}. Check --data-dir."
            )


def _snapshot(settings: Settings) -> Rows:
    engine = open_engine(settings)
    with engine.connect() as connection:
        snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        connection.execute(text("BEGIN" if engine.name == "sqlite" else snapshot))
        rows = {table.name: _rows(connection, table) for table in _tables(connection)}
    engine.dispose()
    if "studies" not in rows:
        raise InputError("The database holds no Edgewise data. Check EDGEWISE_DATABASE_URL.")
    return rows


def _write(archive: Path, folder: DataFolder, rows: Rows) -> None:
    key = [folder.lab_key] if folder.lab_key.exists() else []
    with written_whole(archive) as file:
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as packed:
            content = json.dumps({"format_version": FORMAT_VERSION, "tables": rows})
            packed.writestr(ROWS, content, zipfile.ZIP_DEFLATED)
            for path in [*key, *_paths(folder, rows)]:
                packed.write(path, path.relative_to(folder.root))
        file.flush()
        with zipfile.ZipFile(file.name) as written:
            _verify(archive, written, rows)


def _verify(archive: Path, packed: zipfile.ZipFile, rows: Rows) -> None:
    listed = {path.as_posix() for path in _paths(DataFolder(Path()), rows)}
    if lacking := listed - set(packed.namelist()):
        raise InputError(
            f"{archive} is not a whole Edgewise backup: it lacks {len(lacking):,} of its "
            f"{counted(len(listed), 'file')}. It may have been made with the wrong --data-dir."
        )
    if damaged := packed.testzip():
        raise InputError(f"{archive} is not a whole Edgewise backup: {damaged} is damaged.")


def _counts(rows: Rows) -> str:
    studies = len(rows["studies"])
    results = sum(job["status"] == "done" and job["kind"] != "part" for job in rows["jobs"])
    return listing(
        [
            f"{studies:,} {'study' if studies == 1 else 'studies'}",
            counted(sum(len(study["files"]) for study in rows["studies"]), "file"),
            counted(results, "result"),
            counted(len(rows["links"]), "link"),
        ]
    )


def restore(archive: Path, data_dir: Path | None = None) -> str:
    """Only where there are no studies, so that it never overwrites one."""
    settings = load_settings(data_dir)
    folder = DataFolder(settings.data_dir)
    engine = open_engine(settings)
    try:
        with zipfile.ZipFile(archive) as packed:
            content = json.loads(packed.read(ROWS))
            if content["format_version"] > FORMAT_VERSION:
                raise InputError(f"{archive} was saved by a newer Edgewise. Upgrade to restore it.")
            with engine.begin() as connection:
                _check_empty(connection)
            _verify(archive, packed, content["tables"])
            files = [name for name in packed.namelist() if name.startswith(("studies/", "lab-key"))]
            packed.extractall(settings.data_dir, files)
    except (zipfile.BadZipFile, KeyError, FileNotFoundError):
        raise InputError(f"{archive} is not a whole Edgewise backup.") from None
    rows = content["tables"]
    rebuild_tables(engine, rows.pop("alembic_version")[0]["version_num"])
    with engine.begin() as connection:
        for table in _tables(connection):
            if rows.get(table.name):
                connection.execute(insert(table), rows[table.name])
    migrate(engine)
    engine.dispose()
    for study in rows["studies"]:
        folder.results(study["id"]).mkdir(parents=True, exist_ok=True)
    if folder.lab_key.exists():
        folder.lab_key.chmod(0o600)
    return _counts(rows)


def _tables(connection: Connection) -> list[Table]:
    """As the database has them, each after those that it refers to."""
    metadata = MetaData()
    metadata.reflect(connection)
    return metadata.sorted_tables


def _check_empty(connection: Connection) -> None:
    for table in _tables(connection):
        if table.name == "studies" and connection.execute(select(table).limit(1)).first():
            raise InputError(
                "There are studies here already. Restore into an empty data folder and database."
            )


def _rows(connection: Connection, table: Table) -> list[Json]:
    rows: Any = select(table)
    if table.name == "jobs":
        rows = rows.order_by(case({"fit": 0, "analysis": 1}, value=table.c.kind, else_=2))
    return [dict(row) for row in connection.execute(rows).mappings()]


def _paths(folder: DataFolder, rows: Rows) -> Iterator[Path]:
    for study in rows["studies"]:
        yield from (folder.file(study["id"], StoredFile(**file)) for file in study["files"])
    for job in rows["jobs"]:
        if job["status"] == "done":
            yield folder.result(JobRow(**job))
