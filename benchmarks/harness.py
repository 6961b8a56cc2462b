"""What every benchmark shares: timing, finding peers, and one way to print a figure."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

Outcome = TypeVar("Outcome")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
ONE_THREAD = dict.fromkeys(
    ["EDGEWISE_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
)


def timed(work: Callable[[], Outcome], repeats: int = 1) -> tuple[float, Outcome]:
    """The shortest wall time in seconds, and the last outcome."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - start)
    return min(times), outcome


@cache
def find_r(package: str) -> str | None:
    """An Rscript that has the package: from the path list in EDGEWISE_RSCRIPTS, or on PATH."""
    for name in [*os.environ.get("EDGEWISE_RSCRIPTS", "").split(os.pathsep), "Rscript"]:
        rscript = shutil.which(name)
        load = [str(rscript), "-e", f"library({package})"]
        if rscript and subprocess.run(load, capture_output=True).returncode == 0:
            return rscript
    return None


def run_r(package: str, script: str, *arguments: object) -> str:
    """Run R on one thread with the package loaded, and return what it prints."""
    command = [str(find_r(package)), "-e", f"suppressMessages(library({package})); {script}"]
    return subprocess.run(
        [*command, *map(str, arguments)],
        env=os.environ | ONE_THREAD,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def report(job: str, measured: str, target: str = "", met: bool | None = None) -> None:
    """Print a table row. docs/benchmarks.md keeps its first two cells."""
    verdict = {True: "met", False: "**missed**", None: ""}[None if met is None else bool(met)]
    print(f"| {job} | {measured} | {target} | {verdict} |", flush=True)
