"""A cohort from upload to comparison: 400 files of a mass cytometer, 50 million cells in all.

It has 40 markers, 20 populations and 100 donors. The whole needs 17 GB of temporary disk.
"""

import argparse
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import combinations, count
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import report, timed
from benchmarks.processes import Cost
from tests.reading.fcs_writer import write_fcs
from tests.servers import Server, running_server
from tests.service.stacks import Postgres, Redis, running

FILES, CELLS_A_FILE, FILES_A_DONOR, POPULATIONS = 400, 125_000, 4, 20
TYPES = [f"CD{number}" for number in (3, 4, 8, 14, 16, 19, 20, 27, 33, 38, 56, 57, 66, 123, 161)]
STATES = [f"pS{number}" for number in range(1, 26)]
CHANGED = {"pS1", "pS2"}
BYTES_A_CELL = 340
"""In a file, and again in the server's copy."""


def write_cohort(folder: Path, files: int, cells: int = CELLS_A_FILE) -> list[Path]:
    """The state markers form a chain. Treatment cuts its first link, in one population."""
    rng = np.random.default_rng(0)
    patterns = rng.permutation(list(combinations(range(len(TYPES)), 5)))[:POPULATIONS]
    levels = np.full((POPULATIONS, len(TYPES)), 0.3)
    np.put_along_axis(levels, patterns, 150, axis=1)
    shares = 1 / np.arange(3, POPULATIONS + 3)
    metals = [f"{'Nd' if mass < 160 else 'Yb'}{mass}Di" for mass in range(141, 181)]
    rows = []
    for number in range(files):
        donor, treated = number // FILES_A_DONOR, number % 2
        population = rng.choice(POPULATIONS, cells, p=shares / shares.sum())
        states = rng.standard_normal((len(STATES), cells), np.float32)
        states[1] += 0.5 * states[0] * ((population > 0) | (not treated))
        for marker in range(2, len(STATES)):
            states[marker] += 0.5 * states[marker - 1]
        own = np.random.default_rng([1, donor]).normal(3, 0.15, len(STATES))
        types = levels[population] * rng.lognormal(0, 0.3, (cells, len(TYPES)))
        ions = rng.poisson(np.hstack([types, np.exp(own + 0.6 * states.T)]))
        path = folder / f"tube_{number + 1}.fcs"
        write_fcs(
            path,
            np.column_stack([np.arange(cells) * 3.0, ions - rng.random(ions.shape, np.float32)]),
            ["Time", *metals],
            markers=["", *TYPES, *STATES],
            instrument="DVSSCIENCES-CYTOF-6.7.1014",
        )
        rows.append((path.name, f"D{donor + 1}", "treated" if treated else "control"))
    sheet = pd.DataFrame(rows, columns=["file", "donor", "condition"])
    sheet.to_csv(folder / "samples.csv", index=False)
    return [folder / name for name in (*sheet["file"], "samples.csv")]


def first_of(files: list[Path], share: int) -> list[Path]:
    """One in `share` of the tubes, and a sheet of those alone."""
    *tubes, sheet = files
    kept, own = len(tubes) // share, sheet.with_name(f"samples_{share}.csv")
    pd.read_csv(sheet).head(kept).to_csv(own, index=False)
    return [*tubes[:kept], own]


@contextmanager
def watching_memory(server: Server) -> Iterator[list[int]]:
    """Bytes in all of the server's processes together, without the files that they map."""
    seen, over = [0], threading.Event()

    def watch() -> None:
        while not over.wait(0.1):
            with suppress(psutil.Error):
                processes = [server.api.popen, *server.api.popen.children(recursive=True)]
                memories = [process.memory_info() for process in processes]
                seen.append(sum(own.rss - getattr(own, "shared", 0) for own in memories))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield seen
    finally:
        over.set()


def upload(server: Server, files: list[Path]) -> str:
    with ExitStack() as stack:
        parts = [("files", (path.name, stack.enter_context(path.open("rb")))) for path in files]
        return server.ask("POST", "/api/studies", files=parts, timeout=None)["id"]


def compare(server: Server, study: str, seed: int = 1) -> dict[str, Any]:
    fit = server.submit(study, model="compare", seed=seed)
    while fit["status"] in ("queued", "running"):
        fit = server.ask("GET", f"/api/fits/{fit['id']}", params={"wait": 5})
    assert fit["status"] == "done", fit
    return fit


def upload_and_compare(files: list[Path]) -> Cost:
    with TemporaryDirectory() as folder, ExitStack() as stack:
        server = stack.enter_context(running_server(folder))
        memory, times = stack.enter_context(watching_memory(server)), [time.perf_counter()]
        study = upload(server, files)
        times.append(time.perf_counter())
        fit = compare(server, study)
        times.append(time.perf_counter())
        graph = server.ask("GET", f"/api/fits/{fit['id']}/views/graph")
        times.append(time.perf_counter())
        cost = Cost(times[-1] - times[0], max(memory) / 1e6)
        rows = server.ask("GET", f"/api/fits/{fit['id']}/edges")["edges"]
    changes = [{row["source"], row["target"]} for row in rows if row["selected"]]
    report(
        f"{len(files) - 1} files, {graph['cells']:,} cells",
        "{} (upload {:.1f} s, comparison {:.1f} s, graph {:.1f} s); ".format(cost, *np.diff(times))
        + f"{len(graph['populations'])} populations, {len(changes)} changes",
        "the one planted change",
        changes == [CHANGED],
    )
    return cost


def two_workers(files: list[Path]) -> None:
    """Each has one thread. The study is uploaded anew, so that no summary is reused."""
    with ExitStack() as stack:
        redis, postgres = map(stack.enter_context, map(running, (Redis, Postgres)))
        settings = postgres.new_database() | {"broker_url": redis.url, "slots": 1, "threads": 1}
        folder = stack.enter_context(TemporaryDirectory())
        server = stack.enter_context(running_server(folder, **settings))
        small, seconds, seeds = upload(server, files[:1]), [], count(2)
        for _ in range(2):
            worker = server.add_worker()
            worker.wait_for("worker_started")
            while not worker.events("job_ended"):
                for fit in [server.submit(small, seed=next(seeds)) for _ in range(2)]:
                    server.ended(f"/api/fits/{fit['id']}")
            seconds.append(timed(partial(compare, server, upload(server, files), next(seeds)))[0])
    gain = seconds[0] / seconds[1]
    measured = "{:.2f}x ({:.1f} s and {:.1f} s)".format(gain, *seconds)
    report(
        f"Two workers against one, comparing {len(files) - 1} files", measured, "1.7x", gain >= 1.7
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cohort", description=__doc__)
    parser.add_argument("--files", type=int, default=FILES, help="of the larger study")
    parser.add_argument("--cells", type=int, default=CELLS_A_FILE, help="in each file")
    asked = parser.parse_args()
    if shutil.disk_usage(gettempdir()).free < BYTES_A_CELL * asked.files * asked.cells:
        report("A cohort", "there is too little temporary disk")
        return
    with TemporaryDirectory() as folder:
        files = write_cohort(Path(folder), asked.files, asked.cells)
        small, large = (upload_and_compare(first_of(files, share)) for share in (10, 1))
        two_workers(first_of(files, 4))
    longer, larger = np.divide(large, small)
    report("Time for ten times the cells", f"{longer:.1f}x", "10x", longer <= 10)
    report("Memory for ten times the cells", f"{larger:.1f}x", "2x", larger <= 2)


if __name__ == "__main__":
    main()
