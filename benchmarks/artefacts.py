"""Does only biology make an edge? Default fits of the simulated instruments, a fault a row."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import edgewise
from benchmarks.calibration import DELTA, print_table, reliability
from benchmarks.harness import report
from benchmarks.instrument import acquire

EVENTS = ("dead cells", "doublets", "debris", "unsteady", "size")
FAULTS = {
    "flow": (*EVENTS, "saturation", "parent and child", "spillover", "cell types"),
    "mass": (*EVENTS, "beads", "few counts", "spillover", "cell types"),
    "sequenced": ("depth", "few counts", "cell types"),
}
OTHER_SPILLOVER = ("spillover, compensated", "spillover, controls", "spillover, no matrix")
SURE = 0.9


def rows() -> dict[str, tuple[str, tuple[str, ...]]]:
    listed = {}
    for instrument, faults in FAULTS.items():
        alone = faults + OTHER_SPILLOVER * (instrument == "flow")
        listed[f"{instrument}: clean"] = instrument, ()
        listed |= {f"{instrument}: {fault}": (instrument, (fault,)) for fault in alone}
        listed[f"{instrument}: all together"] = instrument, faults
    return listed


def judged_pairs(instrument: str, faults: tuple[str, ...], seed: int) -> pd.DataFrame:
    """A row for each pair that was fitted or planted: how sure the fit is, and the truth."""
    with TemporaryDirectory() as folder:
        strengths = acquire(instrument, faults, Path(folder), seed)
        network = edgewise.fit(folder)
    stated = {frozenset((e.source, e.target)): e.probability for e in network.edges().itertuples()}
    pairs = list(stated | strengths)
    return pd.DataFrame(
        {
            "probability": [stated.get(pair, 0) for pair in pairs],
            "true": [abs(strengths.get(pair, 0)) > DELTA for pair in pairs],
            "cells": network.prepared.count,
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the rows whose names hold one of these")
    parser.add_argument("--studies", type=int, default=6, help="how many in each row")
    parser.add_argument("--first-seed", type=int, default=0)
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.studies)
    table, every_pair = [], []
    for name, (instrument, faults) in rows().items():
        if asked.words and not any(word in name for word in asked.words):
            continue
        pairs = pd.concat([judged_pairs(instrument, faults, seed) for seed in seeds])
        sure = pairs[pairs.probability > SURE]
        false, found = (~sure.true).sum(), sure.true.sum() / pairs.true.sum()
        table.append(
            {
                "row": name,
                "false sure edges": f"{false} of {len(sure)}",
                "planted links sure": f"{found:.0%}",
                "cells kept": f"{pairs.cells.mean():,.0f}",
                "": "" if false <= 0.03 * len(sure) and found >= 0.85 else "**missed**",
            }
        )
        every_pair.append(pairs)
    print_table("Of 20,000 events a study", table)
    bins = reliability(pd.concat(every_pair, ignore_index=True))
    print_table("Reliability", bins.round(3).to_dict("records"))
    gap = (bins.stated - bins.true).abs().max()
    report("Largest gap in a probability bin", f"{gap:.3f}", "0.1", gap <= 0.1)


if __name__ == "__main__":
    main()
