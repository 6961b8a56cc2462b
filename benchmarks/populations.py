"""Finding populations: planted mixtures, single populations, real lineages, and speed.

FlowSOM runs under the Python that EDGEWISE_FLOWSOM_PYTHON names, or else this one if it has it.
"""

import argparse
import os
import re
import subprocess
import sys
import tracemalloc
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import edgewise
from benchmarks.harness import SHARED_DATA, report, timed
from benchmarks.reading import BARE_SCRIPT
from edgewise.simulation.distortions import DISTORTIONS
from edgewise.simulation.graphs import simulate_network
from edgewise.simulation.truth import Truth
from edgewise.study.detect.lineages import class_by_name
from tests.reading.fcs_writer import write_fcs

# The authors' gates, gathered into main lineages by pattern. The gathering is model-labelled.
LINEAGES = {
    "bendall2011_bone_marrow": (
        "CD4", "CD8", "Monocyte", "NK", r"\bB\b|Plasma cell", "DC", "CMP|GMP|HSC|MEP|MPP",
    ),
    "bodenmiller2012_pbmc": ("cd4", "cd8", "igm", "nk", r"cd14\+|cd14-hladr[mh]", "dendritic"),
    "hipc_tcell_1228": ("CD4", "CD8"),
    "samusik01_mouse_bone_marrow": (
        "CD4", "CD8", "B.cell", "Monocytes", "Eosino", "Baso", "pDC", "NKT", "NK c",
        "CMP|GMP|MEP|MPP",
    ),
    "spectre_mouse_cns": ("CD4", "CD8", "Macro", "Microglia", "NK", "Neutro"),
}  # fmt: skip
COFACTORS = {"hipc_tcell_1228": None, "spectre_mouse_cns": 500}
LINEAGE_MARKERS = ("CD3", "CD4", "CD8", "CD19", "CD14", "CD56", "HLA-DR", "CD7", "CD123", "CD34")
Pairs = set[frozenset[str]]
FIVE = ("B cells", "CD4 T cells", "CD8 T cells", "NK cells", "Monocytes")
FLOWSOM = """
import sys, time, anndata, flowsom, numpy as np, pandas as pd
def labels(values):
    cells = anndata.AnnData(pd.DataFrame(values).rename(columns=str, index=str))
    start = time.perf_counter()
    found = flowsom.FlowSOM(cells, cols_to_use=list(cells.var_names), n_clusters=10, seed=1)
    return np.asarray(found.metacluster_labels), time.perf_counter() - start
labels(np.random.default_rng(0).normal(size=(500, 4)).astype(np.float32))
for path in sys.argv[1:]:
    found, seconds = labels(np.load(path))
    np.savez(path, labels=found, seconds=seconds)
"""


@cache
def real_cells(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """The measurements, and each cell's main lineage or None."""
    cells = pd.read_csv(SHARED_DATA / "populations" / f"{name}.csv.gz")
    gates = cells.pop("population")
    lineage = {g: next((p for p in LINEAGES[name] if re.search(p, g)), None) for g in set(gates)}
    return cells.select_dtypes("number"), gates.map(lineage)


def planted_mixture(
    name: str, seed: int, cells: int = 20_000, links: int = 8, strength: float = 0.3
) -> tuple[pd.DataFrame, Pairs]:
    """Each lineage keeps its real margins and share. All have the same planted links."""
    rng = np.random.default_rng(seed)
    real, lineage = real_cells(name)
    columns = list(real)
    states = [at for at, column in enumerate(columns) if class_by_name(column) == "state"]
    nodes = states or list(range(len(columns)))
    precision, pairs = np.eye(len(columns)), set()
    while len(pairs) < min(links, len(nodes) - 2):
        first, second = sorted(rng.choice(nodes, 2, replace=False))
        if max(np.count_nonzero(precision[at]) for at in (first, second)) < 3:
            precision[first, second] = precision[second, first] = rng.choice([-1, 1]) * strength
            pairs.add(frozenset((columns[first], columns[second])))
    shares = ndtr(Truth(tuple(columns), precision).draw(cells, rng))
    common = lineage[lineage.map(lineage.value_counts()) >= 100]
    kinds = rng.choice(common.to_numpy(), cells)
    for kind in set(kinds):
        ordered = np.sort(real[lineage == kind].to_numpy(), axis=0)
        places = shares[kinds == kind] * (len(ordered) - 1)
        shares[kinds == kind] = np.column_stack(
            [
                np.interp(at, np.arange(len(own)), own)
                for at, own in zip(places.T, ordered.T, strict=True)
            ]
        )
    return pd.DataFrame(shares, columns=columns), pairs


def sure_pairs(network: edgewise.Network) -> Pairs:
    edges = network.edges().query("probability > 0.9")
    return set(map(frozenset, zip(edges["source"], edges["target"], strict=True)))


def planted(seeds: list[int]) -> None:
    totals = np.zeros(4, int)
    for name in LINEAGES:
        counts = np.zeros(4, int)
        for seed in seeds:
            cells, pairs = planted_mixture(name, seed)
            sure = sure_pairs(edgewise.fit(cells))
            counts += len(sure - pairs), len(sure), len(sure & pairs), len(pairs)
        report(
            f"Planted in {name}", "{} of {} sure edges false; {} of {} links sure".format(*counts)
        )
        totals += counts
    false, sure, found, links = totals
    report("Planted: false sure edges", f"{false} of {sure}", "at most 3%", false <= 0.03 * sure)
    report(
        "Planted: links that are sure", f"{found} of {links}", "at least 90%", found >= 0.9 * links
    )


def single(seeds: list[int]) -> None:
    split, tried = [], 0
    for seed in seeds:
        for markers, cells in ((5, 30_000), (10, 200), (10, 5_000), (20, 1_000), (40, 20_000)):
            rng = np.random.default_rng([seed, markers])
            truth = simulate_network("random", markers, rng)
            # Names of lineage markers make Edgewise look harder.
            names = [*LINEAGE_MARKERS[: markers * (seed % 2)], *truth.markers][:markers]
            for name, distort in DISTORTIONS.items():
                frame = pd.DataFrame(distort(truth.draw(cells, rng), rng), columns=names)
                tried += 1
                if edgewise.populations(frame).table["groups"].sum() > 1:
                    split.append(f"{name}, {cells} × {markers}")
    measured = f"{len(split)} of {tried} split {'; '.join(split)}".strip()
    report("Single populations, with every distortion", measured, "none", not split)


def _surface(name: str, cells: pd.DataFrame) -> np.ndarray:
    surface = cells[[column for column in cells if class_by_name(column) != "state"]].to_numpy()
    cofactor = COFACTORS.get(name, 5)
    return (np.arcsinh(surface / cofactor) if cofactor else surface).astype(np.float32)


def _flowsom(tables: list[np.ndarray]) -> list[dict[str, np.ndarray]] | None:
    """Labels and seconds for each table, or None without FlowSOM."""
    python = os.environ.get("EDGEWISE_FLOWSOM_PYTHON", sys.executable)
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{at}.npy") for at in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            np.save(path, table)
        if subprocess.run([python, "-c", FLOWSOM, *paths], capture_output=True).returncode:
            return None
        return [dict(np.load(f"{path}.npz")) for path in paths]


def agreement(_: list[int]) -> None:
    peer = _flowsom([_surface(name, real_cells(name)[0]) for name in LINEAGES])
    scores = []
    for at, name in enumerate(LINEAGES):
        cells, lineage = real_cells(name)
        found = [
            edgewise.populations(cells).labels.cat.codes,
            *([peer[at]["labels"]] if peer else []),
        ]
        known = lineage.notna().to_numpy()
        scores.append([adjusted_rand_score(lineage[known], own[known]) for own in found])
        report(f"Adjusted Rand index, {name}", " against ".join(f"{s:.2f}" for s in scores[-1]))
    means = np.mean(scores, axis=0)
    measured = " against FlowSOM's ".join(f"{mean:.2f}" for mean in means)
    report(
        "Mean adjusted Rand index", measured, "FlowSOM's", means[0] >= means[1] if peer else None
    )


def speed(_: list[int]) -> None:
    name = "bendall2011_bone_marrow"
    cells = planted_mixture(name, 0, cells=1_000_000)[0].astype(np.float32)
    ours, _ = timed(lambda: edgewise.populations(cells), 3)
    if peer := _flowsom([_surface(name, cells)]):
        ratio = peer[0]["seconds"] / ours
        measured = f"{ours:.2f} s, {ratio:.0f}× faster than FlowSOM's {peer[0]['seconds']:.1f} s"
        report("Find and assign a million cells", measured, "10×", ratio >= 10)
    else:
        report("Find and assign a million cells", f"{ours:.2f} s")


def bodenmiller(_: list[int]) -> None:
    folder = SHARED_DATA / "studies" / "bodenmiller_bcrxl"
    seconds, network = timed(lambda: edgewise.fit(folder), 2)
    names = [population.name for population in network.prepared.populations]
    met = set(FIVE) <= set(names) and seconds < 5
    report("The Bodenmiller folder", f"{', '.join(names)} in {seconds:.1f} s", "five lineages", met)


def two_million(_: list[int]) -> None:
    cells = planted_mixture("bendall2011_bone_marrow", 0, cells=500_000)[0].astype(np.float32)
    with TemporaryDirectory() as folder:
        peaks = []
        for times in (1, 4):
            path = Path(folder, f"{times}.fcs")
            write_fcs(path, np.tile(cells, (times, 1)), list(cells), instrument="CyTOF")
            seconds, _network = timed(partial(edgewise.fit, path), 3)
            tracemalloc.start()
            edgewise.fit(path)
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        with threadpool_limits(1), patch.object(sys, "argv", ["", str(path)]):
            bare, _none = timed(lambda: exec(BARE_SCRIPT, {}), 3)
    measured = f"{seconds:.2f} s, {seconds / bare:.1f}× the bare script's {bare:.2f} s"
    report("Two million mixed cells, in a running process", measured, "2×", seconds <= 2 * bare)
    report("Peak memory at half a million and two million", "{:.0f} and {:.0f} MB".format(*peaks))


PARTS = {
    part.__name__: part for part in (planted, single, agreement, bodenmiller, speed, two_million)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default all: {', '.join(PARTS)}")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4])
    asked = parser.parse_args()
    for part in asked.parts or PARTS:
        PARTS[part](asked.seeds)


if __name__ == "__main__":
    main()
