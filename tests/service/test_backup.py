import pytest

from edgewise.core.errors import InputError
from edgewise.service.backup import backup, restore
from tests.servers import running_server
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
