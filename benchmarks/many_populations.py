"""Time and size of a study that is cut fine: 160 samples by 50 populations."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import edgewise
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
    cells, start = study(), time.perf_counter()
    network = edgewise.fit(cells)
    print(f"fit: {time.perf_counter() - start:.1f} s, {network!r}")
    with TemporaryDirectory() as folder:
        for name, write in (("result", edgewise.Network.save), ("report.html", edgewise.export)):
            path, start = Path(folder, name), time.perf_counter()
            write(network, path)
            print(
                f"{name}: {time.perf_counter() - start:.1f} s, {path.stat().st_size / 1e6:.1f} MB"
            )


if __name__ == "__main__":
    main()
