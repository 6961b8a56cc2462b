"""Time and size of a study that is cut fine: 160 samples by 50 populations."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import edgewise
from benchmarks.harness import report, timed
from edgewise.workflow import warm_up

SAMPLES, POPULATIONS, CELLS, MARKERS = 160, 50, 160_000, 14


def study() -> pd.DataFrame:
    """A chain of links, the same in every population."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(CELLS, MARKERS))
    for marker in range(1, MARKERS):
        values[:, marker] += 0.4 * values[:, marker - 1]
    sample, population = rng.integers(SAMPLES, size=CELLS), rng.integers(POPULATIONS, size=CELLS)
    values += rng.normal(size=(POPULATIONS, MARKERS))[population]
    return pd.DataFrame(values, columns=[f"m{at}" for at in range(MARKERS)]).assign(
        sample=[f"S{at}" for at in sample], population=[f"P{at}" for at in population]
    )


def main() -> None:
    warm_up(["sparse"])
    job = f"{SAMPLES} samples × {POPULATIONS} populations"
    seconds, network = timed(partial(edgewise.fit, study()), 2)
    report(f"{job}, the fit", f"{seconds:.1f} s", "6 s", seconds <= 6)
    with TemporaryDirectory() as folder:
        for name, path, write, most in (
            ("stored result", Path(folder, "result"), edgewise.Network.save, 10),
            ("offline report", Path(folder, "report.html"), edgewise.export, 8),
        ):
            seconds, size = timed(partial(write, network, path))[0], path.stat().st_size / 1e6
            report(
                f"{job}, {name}", f"{size:.2f} MB in {seconds:.1f} s", f"{most} MB", size <= most
            )


if __name__ == "__main__":
    main()
