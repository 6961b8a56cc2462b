"""The service on loopback: what it adds to a fit, and how a lab's server bears load and kills."""

import random
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import httpx
import pandas as pd

import edgewise
from benchmarks.harness import report, timed
from edgewise.simulation.graphs import simulate_network
from tests.servers import Client, Process, Server, running_server
from tests.service import stacks

VIEWERS = 50
VIEWER_PAUSE = 1.0
QUEUED_FITS = 200
THROUGHPUT_FITS = 24
KILL_EVERY = 4.0
LONGEST_WAIT = 300
IDLE_SECONDS = 10
LAB_KEY = "the benchmark's own key"
_seeds = count(2)


def _table(markers: int) -> tuple[pd.DataFrame, tuple[str, bytes]]:
    truth = simulate_network("random", markers, 1)
    frame = pd.DataFrame(truth.draw(1000, 1), columns=list(truth.markers)).round(5)
    return frame, ("cells.csv", frame.to_csv(index=False).encode())


def _new_fit() -> dict[str, object]:
    return {"model": "sparse", "transform": "none", "robust": False, "seed": next(_seeds)}


def _median(work: Callable[[], object], repeats: int = 9) -> float:
    return statistics.median(timed(work)[0] for _ in range(repeats))


def laptop(folder: Path) -> None:
    frame, file = _table(11)
    with running_server(folder, warm_up=True, log_level="info") as server:
        for task in ("warm_up_readers", "compile_models"):
            server.api.wait_for(f'"{task}", "event": "warm"')

        def open_example() -> None:
            study = server.ask("POST", "/api/examples/sachs")
            fit = server.fit(study["id"], **study["suggested"])
            server.ask("GET", f"/api/fits/{fit['id']}/views/graph")

        first = timed(open_example)[0]
        report("Sachs example to graph data, first time", f"{first:.2f} s", "1 s", first <= 1)
        study = server.upload(file)["id"]
        served = _median(lambda: server.fit(study, **_new_fit()))
        added = served - _median(lambda: edgewise.fit(frame, **_new_fit()))
        report("What the service adds to a small fit", f"{added:.2f} s", "0.3 s", added <= 0.3)
        path = f"/api/studies/{study}/inspection"
        report("Inspection, again", f"{1000 * _median(lambda: server.ask('POST', path)):.0f} ms")
        processes = [server.api.popen, *server.api.popen.children(recursive=True)]
        busy = -sum(sum(process.cpu_times()[:2]) for process in processes)
        time.sleep(IDLE_SECONDS)
        busy += sum(sum(process.cpu_times()[:2]) for process in processes)
        report("An idle server", f"{busy / IDLE_SECONDS:.1%} of a core")


class Lab:
    """PostgreSQL, Redis, an API, and workers with one slot and one thread each."""

    def __init__(self, server: Server) -> None:
        self.server = server
        server.ask("POST", "/api/session", json={"key": LAB_KEY})
        self.workers: list[Process] = []

    def add_worker(self) -> None:
        self.workers.append(self.server.add_worker(slots=1, threads=1))

    def submit(self, study: str, fits: int) -> list[str]:
        return [self.server.submit(study, **_new_fit())["id"] for _ in range(fits)]

    def unfinished(self, study: str) -> int:
        fits = self.server.ask("GET", f"/api/studies/{study}/fits")
        return sum(fit["status"] in ("queued", "running") for fit in fits)

    def run(self, study: str, fits: int) -> None:
        for fit in reversed(self.submit(study, fits)):
            self.server.ended(f"/api/fits/{fit}")


def throughput(lab: Lab) -> None:
    study = lab.server.upload(_table(100)[1])["id"]
    seconds = []
    for _ in range(2):
        lab.add_worker()
        lab.workers[-1].wait_for("worker_started")
        while len(lab.workers[-1].events("job_ended")) < 1:
            lab.run(study, 2)
        seconds.append(timed(lambda: lab.run(study, THROUGHPUT_FITS))[0])
    ratio = seconds[0] / seconds[1]
    measured = f"{ratio:.2f}x ({seconds[0]:.1f} s and {seconds[1]:.1f} s)"
    report(
        f"Two workers against one, {THROUGHPUT_FITS} fits of 100 markers",
        measured,
        "1.7x",
        ratio >= 1.7,
    )


@contextmanager
def viewing(url: str, link: dict[str, str], errors: list[str]) -> Iterator[list[float]]:
    """Viewers who each fetch a shared graph about once a second. Gives their latencies."""
    latencies: list[float] = []
    stop = threading.Event()
    headers = {"X-Edgewise-Link": link["url"].split("#")[1]}

    def view(seed: int) -> None:
        pauses = random.Random(seed)
        with Client(url, headers=headers) as client:
            while not stop.wait(pauses.uniform(0, 2 * VIEWER_PAUSE)):
                try:
                    response = client.get(f"/api/fits/{link['fit_id']}/views/graph")
                    latencies.append(response.raise_for_status().elapsed.total_seconds())
                except httpx.HTTPError as error:
                    errors.append(repr(error))

    with ThreadPoolExecutor(VIEWERS) as pool:
        viewers = [pool.submit(view, seed) for seed in range(VIEWERS)]
        try:
            yield latencies
        finally:
            stop.set()
    for viewer in viewers:
        viewer.result()


def load(lab: Lab) -> None:
    server, chance = lab.server, random.Random(1)
    study = server.upload(_table(40)[1])["id"]
    link = server.ask("POST", f"/api/fits/{server.fit(study, **_new_fit())['id']}/links")
    server.ask("GET", f"/api/fits/{link['fit_id']}/views/graph")
    errors: list[str] = []
    with viewing(server.url, link, errors) as idle:
        time.sleep(6)
    for worker in lab.workers:
        worker.popen.suspend()
    fits = lab.submit(study, QUEUED_FITS)
    for worker in lab.workers:
        worker.popen.resume()
    kills, deadline = 0, time.monotonic() + LONGEST_WAIT
    with viewing(server.url, link, errors) as busy:
        while lab.unfinished(study) and time.monotonic() < deadline:
            time.sleep(chance.uniform(0.5, 1.5) * KILL_EVERY)
            lab.workers.pop(chance.randrange(len(lab.workers))).kill()
            lab.add_worker()
            kills += 1

    readable = sum(server.get(f"/api/fits/{fit}/edges").is_success for fit in fits)
    ends = [end for process in server.processes for end in process.events("job_ended")]
    done = Counter(end["job"] for end in ends if end["outcome"] == "done")
    twice = sum(done[fit] > 1 for fit in fits)
    report(
        f"{QUEUED_FITS} queued fits, {VIEWERS} viewers, {kills} workers killed",
        f"{readable} done, {twice} twice, {len(server.api.events('worker_lost'))} taken over; "
        f"{len(errors)} errors in {len(idle) + len(busy):,} views",
        "none lost, no errors",
        readable == QUEUED_FITS and not twice and not errors,
    )
    for name, percent in (("median", 50), ("95th percentile", 95)):
        rest, work = (statistics.quantiles(times, n=100)[percent - 1] for times in (idle, busy))
        measured = f"{work / rest:.1f}x ({1000 * work:.1f} ms busy, {1000 * rest:.1f} ms idle)"
        report(f"Cached graph while workers are busy, {name}", measured, "3x", work <= 3 * rest)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        laptop(Path(folder, "laptop"))
        with stacks.running(stacks.Redis) as redis, stacks.running(stacks.Postgres) as postgres:
            settings = postgres.new_database() | {"broker_url": redis.url, "lab_key": LAB_KEY}
            with running_server(Path(folder, "lab"), lease_seconds=4, **settings) as server:
                lab = Lab(server)
                throughput(lab)
                load(lab)


if __name__ == "__main__":
    main()
