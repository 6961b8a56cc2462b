"""The causal model: its arrows on simulated pathways and on Sachs, and its time against peers."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import edgewise
from benchmarks.comparison import BODENMILLER
from benchmarks.harness import SHARED_DATA, find_r, report, run_r, timed
from edgewise.analysis.arrows import score_arrows as score
from edgewise.examples.sachs import EXAMPLE
from edgewise.reading.reference import read_reference
from edgewise.results.network import Network
from edgewise.simulation.pathways import Perturbation, simulate_experiments, simulate_pathway

SEARCHES = 500
SACHS_TARGETS = {
    "cd3_cd28+aktinhib": "akt",
    "cd3_cd28+g0076": "pkc",
    "cd3_cd28+psitect": "pip2",
    "cd3_cd28+u0126": "mek",
    "cd3_cd28+ly": "akt",
    "pma": "pkc",
    "b2camp": "pka",
}
BIDAG = """
cells <- as.matrix(read.csv(commandArgs(TRUE)[1]))
cat(system.time(orderMCMC(scoreparameters("bge", cells), MAP = FALSE, chainout = TRUE,
                          iterations = 30000))[["elapsed"]])
"""
BNLEARN = """
cells <- read.csv(commandArgs(TRUE)[1])
cat(system.time(boot.strength(cells, R = as.integer(commandArgs(TRUE)[2]),
                              algorithm = "hc"))[["elapsed"]])
"""


def arrow_counts(
    seed: int,
    markers: int = 10,
    perturbed: int = 5,
    perturbation: Perturbation = "clamp",
    violation: str = "",
) -> tuple[int, int, int]:
    """Right arrows, selected arrows and true arcs, with a control and 700 cells a condition."""
    rng = np.random.default_rng(seed)
    slopes = simulate_pathway(markers, rng)
    if violation == "feedback":
        # The end of a path of two arcs acts back on its start.
        start, end = rng.choice(np.argwhere((slopes @ slopes != 0) & (slopes == 0)))
        slopes[end, start] = -0.5 * np.sign((slopes @ slopes)[start, end])
    if violation == "confounder":
        apart = np.argwhere(np.triu((slopes == 0) & (slopes.T == 0), 1))
        slopes = np.pad(slopes, (0, 1))
        slopes[-1, rng.choice(apart)] = 0.8
    if violation == "wide confounder":
        slopes = np.pad(slopes, (0, 1))
        slopes[-1, rng.choice(markers, 6, replace=False)] = 0.8
    chosen = rng.choice(markers, perturbed, replace=False)
    targets = {"c0": []} | {f"c{number}": [marker] for number, marker in enumerate(chosen, 1)}
    cells = simulate_experiments(slopes, targets, 700, rng, perturbation)
    network = edgewise.fit(cells.drop(columns=cells.columns[markers:-1]), model="causal")
    true, selected = slopes[*network.estimate.pairs.T] != 0, network.table().selected
    return int((true & selected).sum()), int(selected.sum()), int(true.sum())


def precision_and_recall(pathways: int, **design: object) -> tuple[float, float]:
    right, selected, true = np.sum([arrow_counts(100 + n, **design) for n in range(pathways)], 0)
    return right / selected, right / true


def accuracy(pathways: int, sachs: Path) -> None:
    precision, recall = precision_and_recall(pathways)
    met = precision >= 0.95 and recall >= 0.8
    report("10 markers: precision, recall", f"{precision:.3f}, {recall:.3f}", "0.95, 0.8", met)
    for name, count, design in (
        ("10 markers, targets shifted", pathways, {"perturbation": "shift"}),
        ("40 markers, 10 perturbed", max(1, pathways // 5), {"markers": 40, "perturbed": 10}),
        ("10 markers, a hidden confounder", pathways, {"violation": "confounder"}),
        ("10 markers, a hidden cause of six", pathways, {"violation": "wide confounder"}),
        ("10 markers, a feedback loop", pathways, {"violation": "feedback"}),
    ):
        precision, recall = precision_and_recall(count, **design)
        report(f"{name}: precision, recall", f"{precision:.3f}, {recall:.3f}")
    if BODENMILLER.exists():
        table = edgewise.fit(BODENMILLER, model="causal").edges()
        drawn = f"{table['selected'].sum()} of {table['linked'].sum() // 2} links"
        report("Arrows on ungated Bodenmiller cells", drawn)
    on_sachs("Sachs", edgewise.fit(sachs, model="causal"))
    known = edgewise.fit(
        sachs, model="causal", control="cd3_cd28", targets=[*SACHS_TARGETS.items()]
    )
    on_sachs("Sachs with its known targets", known)


def on_sachs(title: str, network: Network) -> None:
    links = network.edges().query("linked and probability >= link_probability / 2")
    for arrow, name in ((True, "arrows"), (False, "lines")):
        own = links[links["selected"] == arrow]
        report(f"{title}: {name}", ", ".join(own["source"] + "–→"[arrow] + own["target"]))
    seventeen = SHARED_DATA / "sachs" / "bnlearn_17_edges.csv"
    for reference in [
        EXAMPLE.reference,
        *([read_reference(seventeen)] if seventeen.exists() else []),
    ]:
        counts = score(network, network.estimate, reference).model_dump(
            exclude={"curve", "reference"}
        )
        report(
            f"{title}, against {reference.name}",
            ", ".join(f"{k} {v:.3g}" for k, v in counts.items()),
        )


def speed(sachs: Path, searches: int) -> None:
    edgewise.fit(sachs, model="causal")
    ours, _ = timed(lambda: edgewise.fit(sachs, model="causal").edges(), 3)
    logged = sachs.with_name("logged.csv")
    np.log(pd.read_csv(sachs).drop(columns="condition")).to_csv(logged, index=False)
    if find_r("BiDAG"):
        peer, theirs = "BiDAG's order sampler", float(run_r("BiDAG", BIDAG, logged))
    elif find_r("bnlearn"):
        peer = f"bnlearn's bootstrap of {SEARCHES} searches, timed on {searches} (no BiDAG here)"
        theirs = float(run_r("bnlearn", BNLEARN, logged, searches)) * SEARCHES / searches
    else:
        report("Direction on Sachs", f"{ours:.2f} s; neither BiDAG nor bnlearn is installed")
        return
    report(
        f"Direction on Sachs, from the file and with its resamples, against {peer}",
        f"{ours:.2f} s against {theirs:.1f} s: {theirs / ours:.0f} times faster",
        "at least 10 times",
        theirs >= 10 * ours,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--accuracy", type=int, metavar="PATHWAYS", help="simulate, and do not time"
    )
    parser.add_argument("--full", action="store_true", help="time all of the peer's searches")
    asked = parser.parse_known_args()[0]
    with tempfile.TemporaryDirectory() as folder:
        (sachs,) = EXAMPLE.write(Path(folder))
        if asked.accuracy:
            accuracy(asked.accuracy, sachs)
        else:
            speed(sachs, SEARCHES if asked.full else SEARCHES // 5)


if __name__ == "__main__":
    main()
