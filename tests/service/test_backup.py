import zipfile

import pytest

from edgewise.core.errors import InputError
from edgewise.service.backup import backup, restore
from tests.servers import Client, running_server
from tests.service.conftest import LAB_KEY
from tests.service.stored_study import STORED
from tests.service.tables import CHAIN, chain_file, new_fit, selected


def use(monkeypatch, settings):
    for name in ("database_url", "database_password_file"):
        monkeypatch.setenv(f"EDGEWISE_{name.upper()}", str(settings.get(name, "")))


def test_a_running_labs_backup_restores_people_and_results(lab, join_lab, tmp_path, monkeypatch):
    person = join_lab()
    fit = person.fit(person.upload(chain_file())["id"], **new_fit())
    archive = tmp_path / "backup.zip"
    use(monkeypatch, lab.settings)
    with pytest.raises(InputError, match=r"No backup was made.* lacks \d+ files"):
        backup(archive, tmp_path / "mistyped")
    assert not archive.exists()
    counts = backup(archive, lab.data_dir)
    with pytest.raises(InputError, match="studies here already"):
        restore(archive, lab.data_dir)
    use(monkeypatch, {})
    assert restore(archive, tmp_path / "data") == counts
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


def test_a_running_server_takes_a_whole_backup_and_its_key(tmp_path):
    hollow, keyed = tmp_path / "hollow.zip", tmp_path / "keyed.zip"
    keyed.write_bytes((STORED / "0.1.0.zip").read_bytes())
    with zipfile.ZipFile(keyed, "a") as whole, zipfile.ZipFile(hollow, "w") as rows_alone:
        whole.writestr("lab-key", LAB_KEY)
        rows_alone.writestr("rows.json", whole.read("rows.json"))
    with running_server(tmp_path, public_url="http://127.0.0.1", embedded_worker=False) as server:
        with pytest.raises(InputError, match="it lacks"):
            restore(hollow, server.data_dir)
        assert restore(keyed, server.data_dir).startswith("3 studies")
        assert Client(server.url).ask("POST", "/api/session", json={"key": LAB_KEY})["can_create"]
