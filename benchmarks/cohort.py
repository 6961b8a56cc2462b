"""A cohort from upload to comparison: 400 files of a mass cytometer, 50 million cells in all.

It has 40 markers, 20 populations and 100 donors. The whole needs 17 GB of temporary disk.
"""

import argparse
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import report
from benchmarks.processes import Cost
from tests.reading.fcs_writer import write_fcs
from tests.servers import Server, running_server

FILES, CELLS_A_FILE, FILES_A_DONOR, POPULATIONS = 400, 125_000, 4, 20
TYPES = [f"CD{number}" for number in (3, 4, 8, 14, 16, 19, 20, 27, 33, 38, 56, 57, 66, 123, 161)]
STATES = [f"pS{number}" for number in range(1, 26)]
CHANGED = {"pS1", "pS2"}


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


def upload_and_compare(files: list[Path], threads: int) -> Cost:
    with TemporaryDirectory() as folder, ExitStack() as stack:
        server = stack.enter_context(running_server(folder, threads=threads))
        parts = [("files", (path.name, stack.enter_context(path.open("rb")))) for path in files]
        memory, times = stack.enter_context(watching_memory(server)), [time.perf_counter()]
        study = server.ask("POST", "/api/studies", files=parts, timeout=None)["id"]
        times.append(time.perf_counter())
        fit = server.submit(study, model="compare")
        while fit["status"] in ("queued", "running"):
            fit = server.ask("GET", f"/api/fits/{fit['id']}", params={"wait": 5})
        assert fit["status"] == "done", fit
        times.append(time.perf_counter())
        graph = server.ask("GET", f"/api/fits/{fit['id']}/views/graph")
        times.append(time.perf_counter())
        cost = Cost(times[-1] - times[0], max(memory) / 1e6)
        rows = server.ask("GET", f"/api/fits/{fit['id']}/edges")["edges"]
    changes = [{row["source"], row["target"]} for row in rows if row["selected"]]
    report(
        f"{len(files) - 1} files, {graph['cells']:,} cells, {threads} threads",
        "{} (upload {:.1f} s, comparison {:.1f} s, graph {:.1f} s); ".format(cost, *np.diff(times))
        + f"{len(graph['populations'])} populations, {len(changes)} changes",
        "the one planted change",
        changes == [CHANGED],
    )
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cohort", description=__doc__)
    parser.add_argument("--files", type=int, default=FILES, help="of the larger study")
    parser.add_argument("--cells", type=int, default=CELLS_A_FILE, help="in each file")
    asked = parser.parse_args()
    with TemporaryDirectory() as tenth, TemporaryDirectory() as whole:
        files = write_cohort(Path(tenth), asked.files // 10, asked.cells)
        alone, small = (upload_and_compare(files, threads) for threads in (1, 2))
        gain = alone.seconds / small.seconds
        report("Two threads against one, at a tenth", f"{gain:.2f}x", "1.7x", gain >= 1.7)
        large = upload_and_compare(write_cohort(Path(whole), asked.files, asked.cells), 2)
    longer, larger = np.divide(large, small)
    report("Time for ten times the cells", f"{longer:.1f}x", "10x", longer <= 10)
    report("Memory for ten times the cells", f"{larger:.1f}x", "2x", larger <= 2)


if __name__ == "__main__":
    main()
