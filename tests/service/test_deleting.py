"""Deleting must work when nothing else does."""

import sqlite3
from types import SimpleNamespace
from unittest.mock import Mock

import anyio
import pytest
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from edgewise.cli import main
from edgewise.service.api.routes.studies import delete_study
from edgewise.service.settings import load_settings
from edgewise.service.store import litter, studies
from edgewise.service.store.database import open_database
from edgewise.service.store.folder import DataFolder
from edgewise.service.store.tables import PersonRow, StudyRow


@pytest.fixture
def stored(tmp_path):
    database, folder = open_database(load_settings(tmp_path)), DataFolder(tmp_path)
    with database.begin() as session:
        session.add(PersonRow(id="owner"))
        session.flush()
        empty = {"files": [], "problems": [], "recipe": {}, "digest": "", "size": 0}
        session.add(StudyRow(id="study", owner_id="owner", name="A study", **empty))
    folder.results("study").mkdir(parents=True)
    return database, folder


def test_on_a_full_disk_the_files_make_room_for_the_database(stored):
    database, folder = stored

    def refuse_while_full(session):
        if folder.study("study").exists():
            raise OperationalError("", (), sqlite3.OperationalError("database or disk is full"))

    service = SimpleNamespace(folder=folder, results=Mock())
    with database() as session:
        event.listen(session, "before_commit", refuse_while_full)
        anyio.run(delete_study, session.get(StudyRow, "study"), service, session)
    with database() as session:
        assert session.get(StudyRow, "study") is None


def test_files_left_by_a_kill_go_at_the_next_sweep(stored, monkeypatch):
    database, folder = stored
    monkeypatch.setattr(studies, "remove", lambda path: None)
    with database() as session:
        studies.delete_study(session, folder, "study")
    litter.clear(database, folder, age=6 * 3600)
    assert not folder.study("study").exists()


def test_a_folder_that_cannot_be_written_is_named_in_a_sentence(tmp_path, capsys):
    (tmp_path / "file").touch()
    folder = tmp_path / "file" / "data"
    assert main(["serve", "--no-browser", "--port", "0", "--data-dir", str(folder)]) == 1
    assert f"cannot write in {folder}" in capsys.readouterr().err
