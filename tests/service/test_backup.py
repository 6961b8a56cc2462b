import json
import zipfile

import pytest

from edgewise.core.errors import InputError
from edgewise.service.backup import backup, restore
from edgewise.study.recipe import from_format_1
from tests.servers import Client, running_server
from tests.service.conftest import LAB_KEY
from tests.service.stored_study import EXPECTED, STORED
from tests.service.tables import CHAIN, chain_file, new_fit, selected


def assert_holds(found, expected):
    """A later version may add fields, but not change or drop one."""
    if isinstance(expected, dict):
        if "transform" in expected and "robust" in expected:
            expected = from_format_1(expected)
        for key in expected:
            assert_holds(found[key], expected[key])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(expected) if isinstance(expected, float) else expected)


def use(monkeypatch, settings):
    for name in ("database_url", "database_password_file"):
        monkeypatch.setenv(f"EDGEWISE_{name.upper()}", str(settings.get(name, "")))


@pytest.mark.parametrize(
    "archive", sorted({STORED / "0.1.0.zip", *STORED.glob("*.zip")}), ids=lambda path: path.stem
)
def test_a_study_stored_by_any_version_opens_whole(archive, tmp_path, monkeypatch, postgres):
    """It was saved from SQLite, so this also moves a laptop's data to PostgreSQL."""
    settings = postgres.new_database()
    use(monkeypatch, settings)
    restore(archive, tmp_path / "data")
    with zipfile.ZipFile(archive) as packed:
        expected = json.loads(packed.read(EXPECTED))
    with running_server(tmp_path, **settings) as server:
        for path, answer in expected["answers"].items():
            assert_holds(server.ask("GET", path), answer)
        link = Client(server.url, headers={"X-Edgewise-Link": expected["token"]})
        shared = link.ask("GET", "/api/shared")
        assert len(shared["companions"]) == 2
        for fit in (shared["fit"], *shared["companions"]):
            graph = link.ask("GET", f"/api/fits/{fit['id']}/views/graph")
            assert graph["reference"]["unmatched"] == []
            assert link.post(f"/api/fits/{fit['id']}/exports/txt").is_success
        assert selected(server, server.fit(shared["fit"]["study_id"], **new_fit())["id"]) == CHAIN


def test_a_running_labs_backup_restores_people_and_results(lab, join_lab, tmp_path, monkeypatch):
    person = join_lab()
    fit = person.fit(person.upload(chain_file())["id"], **new_fit())
    archive = tmp_path / "backup.zip"
    use(monkeypatch, lab.settings)
    backup(archive, lab.data_dir)
    with pytest.raises(InputError, match="studies here already"):
        restore(archive, lab.data_dir)
    use(monkeypatch, {})
    restore(archive, tmp_path / "data")
    with running_server(tmp_path, lab_key=LAB_KEY, embedded_worker=False) as server:
        assert server.get(f"/api/fits/{fit['id']}").status_code == 401
        server.cookies = person.cookies
        assert server.ask("GET", f"/api/fits/{fit['id']}") == fit
        assert selected(server, fit["id"]) == CHAIN


def test_a_wrong_folder_or_a_cut_archive_is_refused(tmp_path):
    with pytest.raises(InputError, match="no Edgewise data"):
        backup(tmp_path / "backup.zip", tmp_path / "mistyped")
    cut = tmp_path / "cut.zip"
    cut.write_bytes((STORED / "0.1.0.zip").read_bytes()[:5000])
    with pytest.raises(InputError, match="not a whole"):
        restore(cut, tmp_path / "data")
