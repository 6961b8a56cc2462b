"""Do the default pipeline's probabilities mean what they say? See docs/accuracy.md.

It measures accuracy, not time. The graphs' seeds and the two crop networks were kept out of the
models' tuning.
"""

import argparse
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata

import edgewise
from benchmarks.calibration_peers import Peer, installed_peers
from benchmarks.harness import SHARED_DATA, report
from edgewise.core.arrays import Array
from edgewise.simulation.distortions import DISTORTIONS
from edgewise.simulation.graphs import simulate_network
from edgewise.simulation.truth import Truth, read_gaussian_network
from edgewise.stats.metrics import average_precision
from edgewise.stats.pairs import all_pairs, partial_correlations

Answer = tuple[Array, Array, Array]

SHAPES = ("random", "hub", "scale-free", "clustered")
CROP_NETWORKS = ("magic-niab", "magic-irri")
CELLS = (50, 200, 1000, 10_000, 100_000)
FIRST_SEED = 10_000
DELTA = 0.1
BIN_EDGES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
# BDgraph takes minutes a graph above this.
MOST_MARKERS_FOR_PEERS = 44


@dataclass(frozen=True)
class Case:
    graph: str
    markers: int
    cells: int
    distortion: str = "clean"
    repeat: int = 0

    def simulate(self) -> tuple[Truth, Array]:
        rng = np.random.default_rng([FIRST_SEED, *repr(self).encode()])
        if self.graph in CROP_NETWORKS:
            truth = read_gaussian_network(SHARED_DATA / "networks" / f"{self.graph}.json")
        else:
            # Every other graph has weak edges too, on both sides of δ.
            strengths = (0.02, 0.5) if self.repeat % 2 else (0.15, 0.45)
            truth = simulate_network(self.graph, self.markers, rng, strengths)
        return truth, DISTORTIONS[self.distortion](truth.draw(self.cells, rng), rng)


def cases() -> Iterator[Case]:
    for shape, cells, repeat in product(SHAPES, CELLS, range(4)):
        yield from (Case(shape, markers, cells, repeat=repeat) for markers in (10, 30))
    for (repeat, shape), cells in product(enumerate(SHAPES), (50, 200, 1000, 100_000)):
        yield Case(shape, 100, cells, repeat=repeat)
    if SHARED_DATA.exists():
        for (name, markers), cells in product(zip(CROP_NETWORKS, (44, 64), strict=True), CELLS):
            yield Case(name, markers, cells)
    for distortion, cells in product(list(DISTORTIONS)[1:], (200, 2000, 100_000)):
        for repeat, shape in enumerate(SHAPES):
            yield Case(shape, 20, cells, distortion, repeat)
    for distortion, markers, cells in product(("clean", "everything"), (10, 30), CELLS):
        yield from (Case("empty", markers, cells, distortion, repeat) for repeat in range(2))


def peers_run_on(case: Case) -> bool:
    """A share of the cases, as the peers are slow."""
    if case.graph == "empty" or case.markers > MOST_MARKERS_FOR_PEERS:
        return False
    if case.distortion != "clean":
        return case.distortion == "everything" and case.cells < 100_000
    if case.graph in CROP_NETWORKS:
        return case.cells in (200, 1000)
    return case.repeat == (SHAPES.index(case.graph) + CELLS.index(case.cells)) % 2


def edgewise_answer(cells: Array, **options: Any) -> Answer:
    """Probabilities of ρ ≠ 0 and of |ρ| > δ, and the score."""
    frame = pd.DataFrame(cells).add_prefix("m")
    network = edgewise.fit(frame, **options)
    assert network.markers == tuple(frame.columns)
    return (
        network.probability(0),
        network.probability(DELTA),
        network.pair_table()["score"].to_numpy(),
    )


def peer_answer(peer: tuple[str, Peer], cells: Array, distorted: bool, keep: Path | None) -> Answer:
    """As `edgewise_answer`. On distorted data, peers get the normal scores their manuals advise."""
    name, run = peer
    if distorted:
        cells = norm.ppf(rankdata(cells, axis=0) / (len(cells) + 1))
    cells = (cells - cells.mean(axis=0)) / cells.std(axis=0)
    kept = keep and keep / f"{hashlib.sha256(name.encode() + cells.tobytes()).hexdigest()}.npy"
    answer = np.load(kept) if kept and kept.exists() else run(cells)
    if kept:
        np.save(kept, answer)
    belief, strength, score = answer
    # No peer states P(|ρ| > δ). Each gets δ applied to its own estimate, or failing that, to the
    # sample's partial correlation.
    sample = partial_correlations(np.linalg.pinv(np.corrcoef(cells.T)), all_pairs(cells.shape[1]))
    size = np.abs(np.where(np.isnan(strength), sample, strength))
    return belief, belief * (size > DELTA), score + 1e-3 * size


def collect(keep: Path | None) -> pd.DataFrame:
    """One row for each pair of each case, under each method."""
    peers, frames = installed_peers(), []
    for number, case in enumerate(cases()):
        truth, cells = case.simulate()
        answers = {"Edgewise": edgewise_answer(cells)}
        if case.distortion != "clean" and case.graph != "empty":
            answers["plain"] = edgewise_answer(cells, transform="none", robust=False)
        for peer in peers.items() if peers_run_on(case) else ():
            answers[peer[0]] = peer_answer(peer, cells, case.distortion != "clean", keep)
        known = {"present": truth.edges(), "true": truth.edges(DELTA)}
        about = vars(case) | {"case": number, "with_peers": peers_run_on(case)}
        for method, answer in answers.items():
            stated = dict(zip(("inclusion", "probability", "score"), answer, strict=True))
            frames.append(pd.DataFrame(stated | known | about | {"method": method}))
    return pd.concat(frames, ignore_index=True)


def accuracy(pairs: pd.DataFrame) -> dict[str, Any]:
    selected, sure = pairs[pairs.probability > 0.5], pairs[pairs.probability > 0.9]
    precisions = [
        average_precision(own.score.to_numpy(), own.true.to_numpy())
        for _, own in pairs.groupby("case")
        if own.true.any()
    ]
    return {
        "graphs": pairs.case.nunique(),
        "AP": f"{np.mean(precisions):.3f}",
        "Brier": f"{brier(pairs):.4f}",
        "Brier, δ = 0": f"{brier(pairs, 'inclusion', 'present'):.4f}",
        "found": f"{selected.true.sum() / pairs.true.sum():.0%}",
        "false, expected": f"{1 - selected.probability.mean():.1%}",
        "false, realised": f"{1 - selected.true.mean():.1%}",
        "false above 0.9": f"{(~sure.true).sum()} of {len(sure)}",
    }


def brier(pairs: pd.DataFrame, stated: str = "probability", truth: str = "true") -> float:
    """The mean over graphs, so that large ones do not outweigh the rest."""
    return ((pairs[stated] - pairs[truth]) ** 2).groupby(pairs.case).mean().mean()


def reliability(pairs: pd.DataFrame) -> pd.DataFrame:
    bins = pairs.groupby(np.digitize(pairs.probability, BIN_EDGES))
    return pd.DataFrame(
        {"pairs": bins.size(), "stated": bins.probability.mean(), "true": bins.true.mean()}
    )


def print_table(title: str, rows: list[dict[str, Any]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(rows[0])} |\n|{'---|' * len(rows[0])}")
    for row in rows:
        print(f"| {' | '.join(map(str, row.values()))} |")


def print_by(title: str, pairs: pd.DataFrame, *keys: str) -> None:
    groups = pairs.groupby(list(keys), sort=False)
    print_table(title, [dict(zip(keys, key, strict=True)) | accuracy(own) for key, own in groups])


def summarise(pairs: pd.DataFrame) -> None:
    noise = pairs[pairs.graph == "empty"]
    pairs = pairs[pairs.graph != "empty"]
    ours, distorted = pairs[pairs.method == "Edgewise"], pairs[pairs.distortion != "clean"]
    clean = ours[ours.distortion == "clean"]
    parts = {"clean": clean, "distorted": ours[ours.distortion != "clean"]}
    for name, own in parts.items():
        print_table(f"Reliability, {name}", reliability(own).round(3).to_dict("records"))
    for key in ("cells", "markers", "graph"):
        print_by(f"By {key}", clean.sort_values(key, kind="stable"), key)
    print_by(
        "Distorted",
        distorted[distorted.method.isin(["Edgewise", "plain"])],
        "distortion",
        "method",
    )
    shared = pairs[pairs.with_peers & (pairs.method != "plain")]
    print_by("Beside the peers", shared, "distortion", "method")
    print()
    for name, own in parts.items():
        bins = reliability(own)
        gap, false = (bins.stated - bins.true).abs().max(), 1 - bins.true.iloc[-1]
        report(f"Largest gap in a probability bin, {name}", f"{gap:.3f}", "0.1", gap <= 0.1)
        report(f"False among edges above 0.9, {name}", f"{false:.1%}", "3%", false <= 0.03)
    edges = (noise.probability > 0.5).sum() / noise.case.nunique()
    report("Edges a fit in pure noise", f"{edges:.2f}", "under 0.25", edges < 0.25)
    for name, own in shared.groupby("distortion"):
        # A peer may keep whichever of its two beliefs scores better.
        scores = {
            method: min(brier(theirs), brier(theirs, "inclusion"))
            for method, theirs in own[own.method != "Edgewise"].groupby("method")
        }
        best, score = min(scores, key=scores.get), brier(own[own.method == "Edgewise"])
        target = f"below {scores[best]:.4f} ({best})"
        report(f"Brier score, {name}", f"{score:.4f}", target, score < scores[best])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the peers' answers")
    keep = parser.parse_args().keep
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
    summarise(collect(keep))


if __name__ == "__main__":
    main()
