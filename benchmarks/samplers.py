"""The Bayesian samplers beside their peers, on one thread each unless a row says otherwise.

By default the slowest peers do a stated share of their work; `--full` runs all of it.
"""

import argparse
import os
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path
from unittest.mock import patch

import arviz
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.harness import ONE_THREAD, SHARED_DATA, find_r, report, run_r, timed
from benchmarks.panels import PANELS, one_factor
from benchmarks.samplers_pymc import dense_on_cells, neighbourhood_on_cells
from edgewise.core.arrays import Array
from edgewise.core.progress import silent
from edgewise.models.fitting import fit_network
from edgewise.models.neighbourhood import NeighbourhoodChain
from edgewise.models.registry import get_model
from edgewise.models.sampling.rules import RuleOptions
from edgewise.results.network import Network
from edgewise.simulation.graphs import simulate_network
from edgewise.stats.mcmc.driver import run_chains
from edgewise.stats.metrics import average_precision
from edgewise.study.prepared import Prepared
from edgewise.study.summarise.from_cells import prepare_cells

SEED = 20_001
SACHS = SHARED_DATA / "sachs" / "sachs.2005.continuous.discrete.experimental.mixed.maximum.2.txt"
FACTOR = "one strong factor (simulated)"
SLOW_TO_SAMPLE = (FACTOR, "scID-seq")
BDGRAPH = (
    "a <- commandArgs(TRUE); x <- scale(as.matrix(read.table(a[1]))); set.seed(1); "
    "invisible(capture.output(s <- system.time(f <- bdgraph(x, cores = 1))[[3]])); "
    "p <- as.matrix(f$p_links); cat(s, t(p)[lower.tri(p)])"
)


def fit(prepared: Prepared, name: str = "sparse", seed: int = 1, **options: float) -> Network:
    model = get_model(name)
    return fit_network(prepared, model, model.options(seed=seed, **options))


def fewest_effective_draws(draws: Array) -> float:
    return float(arviz.ess(arviz.convert_to_dataset(draws))["x"].min())


def run_bdgraph(cells: Array) -> tuple[float, Array]:
    """Seconds inside R, and the pairs' probabilities."""
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder) / "cells", cells)
        output = run_r("BDgraph", BDGRAPH, Path(folder) / "cells")
    printed = np.array(output.split(), float)
    return printed[0], printed[1:]


def on_a_panel(name: str, cells: Array, full: bool) -> None:
    """The sampler is run once more as a judge of the approximation, where that is affordable."""
    count, markers = cells.shape
    peer_seconds, _ = run_bdgraph(cells)
    seconds, network = timed(lambda: fit(prepare_cells(cells)), repeats=2)
    measured = f"{peer_seconds / seconds:.0f}x ({seconds:.2f} s against {peer_seconds:.1f} s)"
    gap = 0.0
    if network.convergence.chains:
        measured += "; sampled"
    elif full or name not in SLOW_TO_SAMPLE:
        judge = fit(prepare_cells(cells), target_error=0.006, effort=10)
        gap = np.abs(network.probability() - judge.probability()).max()
        measured += f"; within {gap:.3f} of the sampler"
    report(
        f"`sparse` against BDgraph's default run: {name}, {markers} markers, {count:,} cells",
        measured,
        "10x; 0.03",
        peer_seconds >= 10 * seconds and gap <= 0.03,
    )


def on_a_simulated_graph(shape: str, markers: int, count: int) -> None:
    job = f"`sparse` against BDgraph's default run: {shape}, {markers} markers, {count} cells"
    truth = simulate_network(shape, markers, SEED)
    cells = truth.draw(count, SEED)
    peer_seconds, peer = run_bdgraph(cells)
    runs = [timed(lambda seed=seed: fit(prepare_cells(cells), seed=seed)) for seed in (1, 2)]
    seconds = np.mean([taken for taken, _ in runs])
    first, second = (network for _, network in runs)
    ours, theirs = (
        average_precision(score, truth.edges(0))
        for score in (first.pair_table()["score"].to_numpy(), peer)
    )
    gap = np.abs(first.probability() - second.probability()).max()
    report(
        job,
        f"{peer_seconds / seconds:.0f}x ({seconds:.2f} s against {peer_seconds:.1f} s); average "
        f"precision {ours:.3f} against {theirs:.3f}; two seeds within {gap:.3f}",
        "10x; no lower; 0.05",
        peer_seconds >= 10 * seconds and ours >= theirs and gap <= 0.05,
    )


def against_bdgraph(full: bool) -> None:
    if not find_r("BDgraph"):
        report("`sparse` against BDgraph", "BDgraph is not installed")
        return
    for name, load in PANELS.items() if SHARED_DATA.exists() else ():
        on_a_panel(name, load(), full)
    on_a_panel(FACTOR, one_factor(), full)
    for shape in ("random", "hub", "clustered"):
        on_a_simulated_graph(shape, 40, 200)
    on_a_simulated_graph("random", 40, 1_000)
    on_a_simulated_graph("random", 100, 400)


def flat_in_cells(name: str, markers: int) -> None:
    truth = simulate_network("random", markers, SEED)
    few, many = (
        timed(partial(fit, prepare_cells(truth.draw(count, SEED)), name), repeats=2)[0]
        for count in (1_000, 1_000_000)
    )
    report(
        f"`{name}`, {markers} markers: 1,000,000 summarised cells against 1,000",
        f"{many / few:.2f}x ({many:.2f} s against {few:.2f} s)",
        "at most 1.5x",
        many <= 1.5 * few,
    )


def dense_against_cells(sachs: Prepared, cells: Array, full: bool) -> None:
    seconds, network = timed(partial(fit, sachs, "dense"), repeats=2)
    chains = 4 if full else 1
    peer = dense_on_cells(cells, chains, 1_000)
    ratio = peer.seconds * 4 / chains / seconds
    gap = np.abs(network.probability() - (np.abs(peer.draws) > 0.1).mean(axis=(0, 1))).max()
    report(
        "`dense` against the same model on the 853 Sachs cells, both compiled, 4 x 1,000 draws",
        f"{ratio:.0f}x ({seconds:.2f} s against {peer.seconds:.1f} s for {chains} of the 4 chains; "
        f"probabilities within {gap:.3f})",
        "10x",
        ratio >= 10,
    )


def neighbourhood_against_nuts(sachs: Prepared, cells: Array, full: bool) -> None:
    seconds, network = timed(partial(fit, sachs, "neighbourhood"), repeats=2)
    # The same seed gives the same run again, this time with its coefficients unthinned.
    start = partial(
        NeighbourhoodChain, sachs.correlation(), sachs.degrees_of_freedom, RuleOptions()
    )
    run = run_chains(start, RuleOptions(), silent)
    draws = np.array([np.concatenate([part.coefficients for part in chain]) for chain in run.draws])
    chains = 4 if full else 1
    peer = neighbourhood_on_cells(cells, chains, 1_000)
    ours = fewest_effective_draws(draws) / seconds
    theirs = fewest_effective_draws(peer.draws) / peer.seconds
    both = (np.abs(peer.draws) > 0.1).all(axis=2).mean(axis=(0, 1))
    report(
        "`neighbourhood` against NUTS on the 853 Sachs cells: the worst coefficient's effective "
        "draws a second",
        f"{ours / theirs:,.0f}x ({ours:,.0f} against {theirs:.1f}, NUTS with {chains} x 1,000 "
        f"draws; probabilities within {np.abs(network.probability() - both).max():.3f})",
        "100x",
        ours >= 100 * theirs,
    )


def three_hundred_markers() -> None:
    truth = simulate_network("random", 300, SEED)
    prepared = prepare_cells(truth.draw(2_000, SEED))
    one, network = timed(partial(fit, prepared))
    with patch.dict(os.environ, EDGEWISE_THREADS="2"):
        two, _ = timed(partial(fit, prepared))
        tracemalloc.start()
        fit(prepared)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    precision = average_precision(network.probability(), truth.edges(0.1))
    report(
        "`sparse`, 300 markers, 2,000 cells",
        f"{one:.1f} s, {peak / 1e6:.0f} MB at the peak, average precision {precision:.3f}",
        "settles",
        network.convergence.settled,
    )
    report("… on two cores", f"{one / two:.2f}x ({two:.1f} s)", "1.7x", one >= 1.7 * two)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    full = parser.parse_args().full
    with patch.dict(os.environ, ONE_THREAD), threadpool_limits(1):
        fit(prepare_cells(simulate_network("random", 5, SEED).draw(100, SEED)))
        fit(prepare_cells(one_factor(14)))
        against_bdgraph(full)
        flat_in_cells("sparse", 40)
        three_hundred_markers()
        flat_in_cells("dense", 11)
        if not SACHS.exists():
            report("`dense` and `neighbourhood` against PyMC", "the Sachs table is not here")
            return
        values = pd.read_csv(SACHS, sep="\t").to_numpy()[:853, :11]
        sachs, cells = prepare_cells(values), (values - values.mean(axis=0)) / values.std(axis=0)
        dense_against_cells(sachs, cells, full)
        neighbourhood_against_nuts(sachs, cells, full)


if __name__ == "__main__":
    main()
