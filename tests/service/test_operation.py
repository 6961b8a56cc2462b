import json
import socket
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from edgewise.core.errors import InputError
from edgewise.service.launch import listen
from edgewise.service.settings import Settings
from tests.servers import wait_until
from tests.service.conftest import LAB_KEY
from tests.service.tables import chain_file, new_fit

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())


def test_health_metrics_and_logs_describe_the_lab(lab, join_lab):
    person = join_lab()
    person.fit(person.upload(chain_file())["id"], **new_fit())
    health = lab.ask("GET", "/api/health")
    assert health["database"] and health["broker"] and health["storage"]
    assert health["workers"] >= 1
    text = lab.get("/api/metrics", headers={"Authorization": f"Bearer {LAB_KEY}"}).text
    samples = [one for family in text_string_to_metric_families(text) for one in family.samples]
    done = next(one for one in samples if one.labels == {"status": "done"})
    assert done.value >= 1
    assert "/api/fits/{fit_id}" in {one.labels.get("route") for one in samples}
    for process in lab.processes:
        for line in process.output().split("\n")[:-1]:
            assert line.startswith("Edgewise is running") or "timestamp" in json.loads(line)


def test_the_parts_of_an_analysis_spread_over_workers(lab, join_lab):
    person = join_lab()
    study = person.upload(chain_file(cells=2000))["id"]
    path = f"/api/fits/{person.fit(study, **new_fit())['id']}/analyses/replicates"
    assert person.ask("GET", path) is None
    first = lab.processes[1]
    second = lab.add_worker(slots=1)
    second.wait_for("worker_started")
    question = {"sizes": [50, 75, 100, 150, 200, 300], "subsets": 2}
    started = person.ask("POST", path, json=question)
    ended = person.ended(path)
    assert ended["status"] == "done"
    assert ended["answer"]
    assert person.ask("POST", path, json=question) == ended
    assert ended["id"] == started["id"]
    for worker in (first, second):
        wait_until(lambda w=worker: "part" in [end["kind"] for end in w.events("job_ended")], 10)
    reference = {"files": ("known.csv", b"from,to\na,b\n")}
    person.ask("POST", f"/api/studies/{study}/reference", files=reference)
    again = person.ended(path)
    assert again["id"] != ended["id"], "its scores would belong to no reference"
    assert (again["status"], again["question"]) == ("done", ended["question"])
    second.popen.terminate()
    assert second.popen.wait(60) == 0


def test_a_taken_port_is_passed_over_or_named(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr("edgewise.service.launch.FIRST_PORT", port)
        with listen("127.0.0.1", None) as free:
            assert free.getsockname()[1] > port
        with pytest.raises(InputError, match="--port"):
            listen("127.0.0.1", port)


def test_compose_exposes_only_the_api_and_holds_no_secret():
    services = COMPOSE["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert COMPOSE["networks"]["inside"]["internal"]
    for name in ("postgres", "redis", "worker"):
        assert services[name]["networks"] == ["inside"]
    for service in services.values():
        for name, value in service.get("environment", {}).items():
            assert name.endswith("_FILE") or not any(word in name for word in ("PASS", "KEY"))
            assert ":" not in value.partition("//")[2].rpartition("@")[0]


def test_compose_and_the_docs_name_real_settings_and_the_docs_all_of_them():
    names = {f"EDGEWISE_{name.upper()}" for name in Settings.model_fields if name != "limits"}
    assert COMPOSE["services"]["worker"]["environment"].keys() <= names
    names |= {f"EDGEWISE_LIMITS__{name.upper()}" for name in dict(Settings().limits)}
    page = (ROOT / "docs" / "deployment.md").read_text()
    assert [name for name in names if f"`{name}`" not in page] == []
