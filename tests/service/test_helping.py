"""Idle workers do parts of another's fit, and change nothing in its result."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgewise import workflow
from edgewise.core.parts import shared_through
from edgewise.core.progress import silent
from edgewise.models import populations
from edgewise.results.storage import write_network
from edgewise.service.jobs import board
from edgewise.service.jobs.board import Board
from edgewise.study.study import open_study
from edgewise.study.summarise import streaming
from tests.servers import running_server, wait_until
from tests.service.tables import CHAIN, chain_file, chain_frame, selected


def never(*arguments):
    raise AssertionError("This part was there to be taken.")


def stored(network):
    write_network(network, file := io.BytesIO())
    file.seek(0)
    return dict(np.load(file))


def test_a_fit_made_of_a_helpers_parts_is_the_same(tmp_path, monkeypatch):
    # The rare population's samples are small enough to be summarised together.
    kinds = np.random.default_rng(0).choice(["common", "rare"], 2000, p=[0.9, 0.1])
    cells = chain_frame(cells=2000).assign(population=kinds, donor=list("vwxyz") * 400)
    study, request = open_study(cells), workflow.parse_request({"transform": "none"})
    alone = stored(workflow.run_fit(study, request))
    with shared_through(Board(tmp_path, helping=True)):
        workflow.run_parts(study, request, silent, None)
    monkeypatch.setattr(streaming, "_summarise", never)
    monkeypatch.setattr(populations, "of_population", never)
    with shared_through(Board(tmp_path)):
        np.testing.assert_equal(stored(workflow.run_fit(study, request)), alone)


@given(st.integers(0, 30), st.integers(0, 30))
@settings(max_examples=20, deadline=None, derandomize=True)
def test_what_a_dead_helper_took_is_done_again(tmp_path_factory, count, fatal):
    folder, done = tmp_path_factory.mktemp("board"), []

    def until_fatal(piece):
        if piece <= fatal:
            raise InterruptedError
        return -piece

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(board, "MOST_PARTS", 7)
        with pytest.raises(InterruptedError):
            Board(folder, helping=True)(until_fatal, range(count + 1), int, "same")
        found = Board(folder)(lambda at: done.append(at) or -at, range(count + 1), int, "same")
    assert found == [-piece for piece in range(count + 1)]
    assert set(range(min(count, fatal) + 1)) <= set(done)
    assert len(done) == len(set(done))


def test_parts_made_under_other_rules_are_not_taken(tmp_path):
    Board(tmp_path, helping=True)(abs, [-1, -2], int, "other rules")
    assert Board(tmp_path)(int, [-1, -2], int, "these rules") == [-1, -2]


def test_an_idle_worker_helps_until_a_job_needs_it(tmp_path, postgres, redis):
    stack = postgres.new_database() | {"broker_url": redis.url, "slots": 1, "threads": 1}
    cells = chain_frame(cells=2400).assign(population=np.arange(2400) % 60)
    with running_server(tmp_path, **stack) as server:
        workers = [server.add_worker(), server.add_worker()]
        study = server.upload(("kinds.csv", cells.to_csv(index=False).encode()))["id"]
        long = server.submit(study, transform="none", target_error=0.001, effort=20)["id"]
        wait_until(lambda: any(worker.events("help_started") for worker in workers))
        small = server.fit(server.upload(chain_file())["id"], transform="none")
        assert selected(server, small["id"]) == CHAIN
        assert server.ask("POST", f"/api/fits/{long}/cancel")["status"] == "cancelled"
        wait_until(lambda: not list(server.data_dir.glob("studies/*/results/*.parts")))
