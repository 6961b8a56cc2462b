"""Comparisons: false calls and power in simulation and on real donors, and the time they take."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

import edgewise
from benchmarks.harness import SHARED_DATA, report, timed
from benchmarks.processes import EDGEWISE, cost_of
from edgewise.models.compare import MODEL, CompareOptions
from edgewise.models.fitting import fit_network
from edgewise.results.network import Network
from edgewise.simulation.donors import simulate_donors, with_strengths
from edgewise.simulation.graphs import simulate_network
from edgewise.study.prepared import Prepared
from edgewise.study.recipe import Recipe
from edgewise.study.study import open_study
from edgewise.study.summarise.preparation import prepare

BODENMILLER = SHARED_DATA / "studies" / "bodenmiller_bcrxl"
SIDES = ("Ref", "BCRXL")
PLANTED = 0.2
BARE_READ = f"""
import pathlib, warnings, flowio, numpy as np
for path in pathlib.Path({str(BODENMILLER)!r}).glob("*.fcs"):
    with warnings.catch_warnings(action="ignore"):
        data = flowio.FlowData(str(path), ignore_offset_error=True)
    cells = np.reshape(data.events, (-1, data.channel_count))
"""


def simulated_study(seed: int, changes: int, **design: object) -> tuple[Network, np.ndarray]:
    """Ten markers under default settings, and which pairs changed by 0.2."""
    rng = np.random.default_rng(seed)
    before = simulate_network("random", 10, rng, strengths=(0.1, 0.25))
    strengths = before.partial_correlations
    planted = np.isin(np.arange(len(strengths)), rng.choice(len(strengths), changes, replace=False))
    # Towards zero and beyond, which always leaves a possible network.
    signs = np.where(strengths == 0, rng.choice([-1, 1], len(strengths)), -np.sign(strengths))
    after = with_strengths(before.markers, strengths + PLANTED * planted * signs)
    settings = {"donors": 8, "cells": (300, 1500), "donor_sd": 0.05, "sample_sd": 0.03} | design
    cells = simulate_donors({"A": before, "B": after}, seed=rng, **settings)
    return edgewise.compare(cells, between=("A", "B")), planted


def false_call_rate(studies: int, **design: object) -> float:
    tables = (simulated_study(seed, 0, **design)[0].edges() for seed in range(studies))
    return float(np.mean([table["selected"].any() for table in tables]))


def power(studies: int, **design: object) -> tuple[float, float, float]:
    """The share of planted changes found, of calls that are false, and of intervals that cover."""
    found, false, covered = [], [], []
    for seed in range(1000, 1000 + studies):
        network, planted = simulated_study(seed, 3, **design)
        table = network.pair_table()
        found.append(table["selected"][planted].mean())
        false.append(table["selected"][~planted].sum() / max(1, table["selected"].sum()))
        covered.append((table["lower"] * table["upper"] <= 0)[~planted].mean())
    return float(np.mean(found)), float(np.mean(false)), float(np.mean(covered))


def phospho_markers() -> list[str]:
    panel = pd.read_csv(BODENMILLER / "panel.csv")
    return panel["antigen"][panel["marker_class"] == "state"].tolist()


def quiet_splits(prepared: Prepared) -> int:
    """How many of the 35 four-against-four splits of the unstimulated donors call nothing."""
    unstimulated = [sample for sample in prepared.samples if sample.condition == "Ref"]
    first, *rest = dict.fromkeys(sample.donor for sample in unstimulated)
    quiet = 0
    for chosen in combinations(rest, 3):
        samples = [
            replace(sample, condition="A" if sample.donor in (first, *chosen) else "B", design={})
            for sample in unstimulated
        ]
        split = replace(prepared, samples=tuple(samples))
        network = fit_network(split, MODEL, CompareOptions(between=("A", "B")))
        quiet += not network.edges()["selected"].any()
    return quiet


def accuracy(studies: int) -> None:
    designs = {
        "8 paired donors": {},
        "8 paired donors, samples vary by 0.06": {"sample_sd": 0.06},
        "8 against 8 unpaired": {"paired": False},
        "4 against 4 unpaired": {"paired": False, "donors": 4},
        "3 paired donors": {"donors": 3},
    }
    for name, design in designs.items():
        rate = false_call_rate(studies, **design)
        report(f"{name}: null studies with a call", f"{rate:.1%}", "at most 5%", rate <= 0.05)
        found, false, covered = power(studies, **design)
        measured = f"{found:.1%} ({false:.1%} of calls false; intervals cover {covered:.1%})"
        target = ("at least 90%", found >= 0.9) if not design else ()
        report(f"{name}: changes of 0.2 found", measured, *target)
    if BODENMILLER.exists():
        quiet = quiet_splits(prepare(open_study([BODENMILLER]), Recipe(markers=phospho_markers())))
        report("Bodenmiller splits that call nothing", f"{quiet} of 35", "at least 32", quiet >= 32)


def speed() -> None:
    """Reading the files can mean several things, so each gets its own verdict."""
    if not BODENMILLER.exists():
        report("Compare the Bodenmiller files", "the data are not here")
        return

    def command(*words: object) -> float:
        # The first run may compile the kernels.
        return cost_of(*words, repeats=3).seconds

    def call(work: Callable[[], object]) -> float:
        return timed(work, 5)[0]

    def judge(how: str, comparing: float, readings: dict[str, float]) -> None:
        for name, reading in readings.items():
            report(
                f"Compare the 16 Bodenmiller files, {how}, against {name}",
                f"{comparing:.2f} s against {reading:.2f} s: {comparing / reading:.2f} times",
                "at most twice",
                comparing <= 2 * reading,
            )

    judge(
        "as whole commands",
        command(*EDGEWISE, "compare", BODENMILLER, "--between", *SIDES),
        {
            "`edgewise inspect`": command(*EDGEWISE, "inspect", BODENMILLER),
            "a bare FlowIO read": command(sys.executable, "-c", BARE_READ),
        },
    )
    judge(
        "in a running process",
        call(lambda: edgewise.compare(BODENMILLER, between=SIDES).edges()),
        {
            "`edgewise.inspect`": call(lambda: edgewise.inspect(BODENMILLER)),
            "a bare FlowIO read": call(lambda: exec(BARE_READ, {})),
            "reading them into scatter matrices": call(
                lambda: prepare(open_study([BODENMILLER]), Recipe())
            ),
        },
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accuracy", type=int, metavar="STUDIES", help="simulate, and do not time")
    studies = parser.parse_known_args()[0].accuracy
    accuracy(studies) if studies else speed()


if __name__ == "__main__":
    main()
