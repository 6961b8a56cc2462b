import gzip
import socket

import psutil
import pytest

from edgewise.core.errors import InputError
from edgewise.service.settings import Settings, load_settings
from tests.servers import running_server, wait_until
from tests.service.tables import chain_file, new_fit

MULTIPART = "multipart/form-data; boundary=b"
PART = b'--b\r\nContent-Disposition: form-data; name="files"; filename="endless.csv"\r\n\r\n'


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A server with low limits and no worker."""
    limits = {
        "file_bytes": 10**6,
        "unpacked_bytes": 10**6,
        "files": 3,
        "columns": 20,
        "cells": 5000,
    }
    settings = {f"limits__{name}": value for name, value in limits.items()} | {
        "storage_bytes": 3 * 10**6,
        "queued_jobs": 2,
        "embedded_worker": False,
        "lease_seconds": 4,
    }
    with running_server(tmp_path_factory.mktemp("small"), **settings) as server:
        yield server


@pytest.fixture
def own_study(small):
    study = small.upload(chain_file())["id"]
    yield study
    small.ask("DELETE", f"/api/studies/{study}")


def test_the_defaults_are_above_what_people_bring():
    limits = Settings().limits
    assert limits.file_bytes >= 2 * 2**30
    assert limits.files >= 500
    assert limits.cells >= 50_000_000
    assert limits.genes >= 5_000


@pytest.mark.parametrize("name", ["EDGEWISE_LIMITS__FILES", "EDGEWISE_LAB_KEY"])
def test_a_bad_setting_is_named_and_not_repeated(monkeypatch, name):
    monkeypatch.setenv(name, "secret")
    with pytest.raises(InputError, match=name) as refusal:
        load_settings()
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ([("big.csv", b"1,2\n" * 300_000)], "big.csv is larger than the limit of 1 MB"),
        ([chain_file(f"{number}.csv") for number in range(4)], "at most 3 files"),
        ([("packed.csv.gz", gzip.compress(b"1,2\n" * 10**6))], "packed.csv.gz unpacks"),
        ([chain_file("long.csv", cells=6000)], "5,000"),
        ([("wide.csv", ",".join(f"m{n}" for n in range(30)).encode() + b"\n1" + b",1" * 29)], "20"),
    ],
)
def test_past_a_limit_an_upload_is_refused_and_leaves_nothing(small, files, words):
    response = small.post("/api/studies", files=[("files", file) for file in files])
    assert response.status_code == 413
    assert words in response.json()["detail"]
    assert not list((small.data_dir / "studies").iterdir())


@pytest.mark.parametrize("path", ["/api/studies", "/api/session"])
def test_a_huge_request_is_refused_before_it_is_sent(small, path):
    with socket.create_connection(("127.0.0.1", int(small.port)), timeout=60) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {MULTIPART}\r\n"
        connection.sendall(f"{head}Content-Length: {10**11}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    ("path", "kind"), [("/api/studies", MULTIPART), ("/api/session", "application/json")]
)
def test_a_stream_of_unknown_length_is_refused_under_a_memory_cap(small, own_study, path, kind):
    api, unlimited = small.api.popen, psutil.RLIM_INFINITY
    api.rlimit(psutil.RLIMIT_DATA, (api.memory_info().data + 10**8, unlimited))
    try:
        stream = iter([PART, *[b"1,2\n" * 250_000] * 200])
        response = small.post(path, content=stream, headers={"Content-Type": kind})
    finally:
        api.rlimit(psutil.RLIMIT_DATA, (unlimited, unlimited))
    assert response.status_code == 413
    assert "limit" in response.json()["detail"]


def test_storage_fills_up_and_deleting_frees_it(small):
    files = [("files", chain_file()), ("files", ("notes.pdf", b"x" * 900_000))]
    studies = [small.ask("POST", "/api/studies", files=files) for _ in range(3)]
    refused = small.post("/api/studies", files=files)
    assert refused.status_code == 413
    assert "3 MB that each person may store" in refused.json()["detail"]
    for study in studies:
        small.ask("DELETE", f"/api/studies/{study['id']}")
    assert small.ask("GET", "/api/session")["stored_bytes"] == 0


def test_the_queue_fills_up_and_cancelling_frees_it(small, own_study):
    first, _ = (small.submit(own_study, **new_fit()) for _ in range(2))
    assert small.post(f"/api/studies/{own_study}/fits", json=new_fit()).status_code == 429
    small.ask("POST", f"/api/fits/{first['id']}/cancel")
    assert small.submit(own_study, **new_fit())["stage"] == "Waiting for a worker"


@pytest.mark.parametrize(
    ("limit", "words"),
    [({"job_seconds": 0.1}, "time limit"), ({"job_memory_bytes": 2 * 10**7}, "memory limit")],
)
def test_a_job_past_its_limit_fails_once_and_the_worker_goes_on(small, own_study, limit, words):
    worker = small.add_worker(**limit)
    try:
        for _ in range(2):
            fit = small.ended(f"/api/fits/{small.submit(own_study, **new_fit())['id']}")
            assert words in fit["error"]
        wait_until(lambda: len(worker.events("job_ended")) == 2)
        assert [end["attempt"] for end in worker.events("job_ended")] == [1, 1]
    finally:
        worker.stop()
