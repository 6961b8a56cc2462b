"""The default pipeline on graphs and distortions that share nothing with `edgewise.simulation`."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.calibration import DELTA, edgewise_answer, print_by, print_table, reliability
from edgewise.core.arrays import Array
from edgewise.simulation.truth import Truth

Random = np.random.Generator
SIZES = (
    *((5, 50), (12, 50), (12, 100), (25, 300), (8, 500), (15, 2000)),
    *((60, 2000), (12, 5000), (30, 20_000), (6, 100_000)),
)


def cascade(markers: int, rng: Random) -> Array:
    """Each marker is driven by one or two of the six before it."""
    innovations = np.eye(markers)
    for child in range(1, markers):
        count = min(child, rng.choice([1, 1, 2]))
        parents = rng.choice(np.arange(max(0, child - 6), child), count, replace=False)
        signs = np.where(rng.random(count) < 0.8, 1, -1)
        innovations[child, parents] = -signs * rng.uniform(0.25, 0.9, count)
    return innovations.T @ innovations


def neighbours(markers: int, rng: Random) -> Array:
    """Points in a square, each linked to the two nearest."""
    points, weights = rng.random((markers, 2)), np.zeros((markers, markers))
    for own, point in enumerate(points):
        nearest = np.linalg.norm(points - point, axis=1).argsort()[1:3]
        signs = np.where(rng.random(2) < 0.85, 1, -1)
        weights[own, nearest] = weights[nearest, own] = signs * rng.uniform(0.1, 0.6, 2)
    return np.diag(np.abs(weights).sum(axis=1) + 0.25) - weights


def intensities(cells: Array, rng: Random) -> Array:
    markers = cells.shape[1]
    return np.exp(rng.uniform(4, 8, markers) + rng.uniform(0.5, 1.3, markers) * cells)


def zeros(cells: Array, rng: Random) -> Array:
    values = 37 * np.exp(1.1 * cells)
    return (values - np.quantile(values, 0.4, axis=0)).clip(min=0)


def jittered(cells: Array, rng: Random) -> Array:
    values = zeros(cells, rng)
    return np.where(values > 0, values, -rng.random(values.shape))


def flares(cells: Array, rng: Random, shape: tuple[int, ...]) -> Array:
    gain = np.where(rng.random(shape) < 0.01, rng.uniform(30, 1000, shape), 1)
    return gain * intensities(cells, rng)


def debris(cells: Array, rng: Random) -> Array:
    dead = rng.random((len(cells), 1)) < 0.01
    return np.where(dead, rng.uniform(1, 10, cells.shape), intensities(cells, rng))


def doublets(cells: Array, rng: Random) -> Array:
    values = intensities(cells, rng)
    return values + (rng.random((len(cells), 1)) < 0.03) * rng.permutation(values)


def counts(cells: Array, rng: Random, least: float, most: float) -> Array:
    medians = np.geomspace(least, most, cells.shape[1])
    return rng.poisson(rng.permutation(medians) * np.exp(cells)).astype(float)


DISTORTIONS: dict[str, Callable[[Array, Random], Array]] = {
    "clean": lambda cells, rng: cells + 5,
    "log-normal intensities": intensities,
    "Laplace tails, shared": lambda z, rng: z * np.sqrt(rng.exponential(size=(len(z), 1))),
    "heavy tails, by marker": lambda z, rng: np.sinh(1.2 * z),
    "skew, either way": lambda z, rng: np.sinh(np.arcsinh(z) + rng.uniform(-1.2, 1.2, z.shape[1])),
    "40% zeros": zeros,
    "40% jittered zeros": jittered,
    "1% of cells far too bright": lambda z, rng: flares(z, rng, (len(z), 1)),
    "1% of each channel far too bright": lambda z, rng: flares(z, rng, z.shape),
    "1% debris": debris,
    "3% doublets": doublets,
    "Poisson, 12 to 90 counts": lambda z, rng: counts(z, rng, 12, 90),
    "Poisson, 1 to 12 counts": lambda z, rng: counts(z, rng, 1, 12),
}


def collect() -> pd.DataFrame:
    """One row for each pair of each case."""
    frames = []
    for kind, (distortion, distort) in enumerate(DISTORTIONS.items()):
        for number, (markers, count) in enumerate(SIZES):
            rng = np.random.default_rng([100, kind, number])
            graph = (cascade, neighbours)[(kind + number) % 2]
            truth = Truth(("",) * markers, graph(markers, rng))
            answer = edgewise_answer(distort(truth.draw(count, rng), rng))
            stated = dict(zip(("inclusion", "probability", "score"), answer, strict=True))
            known = {"present": truth.edges(), "true": truth.edges(DELTA)}
            about = {"case": len(frames), "distortion": distortion}
            frames.append(pd.DataFrame(stated | known | about))
    return pd.concat(frames, ignore_index=True)


def main() -> None:
    pairs = collect()
    print_by("Held out", pairs, "distortion")
    for name, own in pairs.groupby(pairs.distortion.str.startswith("Poisson")):
        title = "Reliability, counts" if name else "Reliability, all but counts"
        print_table(title, reliability(own).round(3).to_dict("records"))


if __name__ == "__main__":
    main()
