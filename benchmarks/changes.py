"""Comparisons in mixed cells: false calls and power by population, and time against samples."""

import argparse
import time
import tracemalloc
import warnings
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas as pd

import edgewise
from benchmarks.comparison import BODENMILLER
from benchmarks.harness import SHARED_DATA, report
from edgewise.models.compare import MODEL, CompareOptions
from edgewise.models.fitting import fit_network
from edgewise.results.network import Network
from edgewise.simulation.donors import simulate_donors, with_strengths
from edgewise.simulation.graphs import simulate_network
from edgewise.study.summarise.from_cells import prepare_cells

SHARES = {"CD3": 0.45, "CD14": 0.3, "CD56": 0.15, "CD19": 0.1}
"""Each population, under the name of the marker that it alone has."""
STATES = ("pSyk", "pBtk", "pPLCg2", "pAkt", "pS6", "pErk", "pp38", "pNFkB", "pStat3", "pStat5")
DOSES = ("0", "1", "10", "100")
PLANTED = 0.2


def mixed_study(
    seed: int, change: float, conditions: tuple[str, ...] = ("A", "B"), cells: int = 4000
) -> tuple[pd.DataFrame, tuple[str, str]]:
    """Eight paired donors, and the pair that changes in the rarest population.

    From the first condition to the last, levels shift by about a standard deviation, and the
    commoner populations' shares by up to a half.
    """
    rng = np.random.default_rng(seed)
    steps = dict(zip(conditions, np.linspace(0, 1, len(conditions)), strict=True))
    pair = rng.integers(len(STATES) * (len(STATES) - 1) // 2)
    tables = []
    for (kind, share), growth in zip(SHARES.items(), (0.7, 1.5, 0.9, 1), strict=True):
        strengths = simulate_network("random", 10, rng, strengths=(0.1, 0.25)).partial_correlations
        towards = -(np.sign(strengths[pair]) or 1) * (np.arange(len(strengths)) == pair)
        planted = change * towards * (kind == "CD19")
        networks = {c: with_strengths(STATES, strengths + at * planted) for c, at in steps.items()}
        most = round(1.5 * share * cells)
        own = simulate_donors(networks, 8, rng, cells=(most * 3 // 4, most * 5 // 4), donor_sd=0.05)
        step = own["condition"].map(steps).to_numpy()
        own[list(STATES)] += rng.normal(0, 1, 10) + np.outer(step, rng.normal(0, 1, 10))
        for marker in SHARES:
            own[marker] = rng.normal(4 if marker == kind else -4, 0.8, len(own))
        kept = rng.random(len(own)) < growth**step / 1.5
        tables.append(own[kept].assign(population=kind))
    table = pd.concat(tables).sample(frac=1, random_state=seed, ignore_index=True)
    markers = [*STATES, *SHARES]
    table[markers] = 150 * np.sinh(3 + 0.6 * table[markers])
    source, target = (STATES[ends[pair]] for ends in np.triu_indices(len(STATES), 1))
    return table, (source, target)


def compare_mixed(
    seed: int, change: float, *, trend: bool, labelled: bool, cells: int = 4000
) -> tuple[int, bool]:
    """The selected changes, and whether the planted one is among them in its own population."""
    table, pair = mixed_study(seed, change, DOSES if trend else ("A", "B"), cells)
    question = {"along": "condition"} if trend else {"between": ("A", "B")}
    if labelled:
        network = edgewise.compare(table, markers=STATES, populations="none", **question)
    else:
        network = edgewise.compare(table.drop(columns="population"), **question)
    called = network.edges(by_population=True).query("selected")
    rarest = network.own_networks[-1] if len(network.own_networks) == len(SHARES) else None
    rows = zip(called["source"], called["target"], called["population"], strict=True)
    return len(called), (*pair, rarest) in rows


def shuffled_bodenmiller(real: Network, seed: int) -> pd.DataFrame:
    """Each marker shuffled within each tube's cell types, which keep their levels and shares."""
    prepared, rng = real.prepared, np.random.default_rng(seed)
    cells = prepared.cells
    values = np.hstack([cells.values, cells.covariates])
    tables = []
    for at, sample in enumerate(prepared.samples):
        own = pd.DataFrame(rng.permuted(values[cells.sample == at], axis=0))
        own.columns = [*prepared.markers, *prepared.covariates]
        tables.append(own.assign(condition=sample.condition, donor=sample.donor))
    table = pd.concat(tables).sample(frac=1, random_state=seed, ignore_index=True)
    return table.drop(columns=[name for name in table if name.startswith("DNA")])


def anchored(batches: int, anchor: bool) -> tuple[float, float]:
    """CPU seconds and peak megabytes, with two paired donors a batch and 24 markers."""
    visits = [
        {"donor": donor, "condition": condition, "batch": str(batch)}
        for batch in range(batches)
        for donor in [f"{batch}a", f"{batch}b", "anchor" if anchor else f"{batch}c"]
        for condition in "AB"
    ]
    cells = np.random.default_rng(0).normal(size=(200 * len(visits), 24))
    prepared = prepare_cells(cells, sample=np.arange(len(cells)) // 200)
    samples = tuple(replace(s, **own) for s, own in zip(prepared.samples, visits, strict=True))
    tracemalloc.start()
    start = time.process_time()
    fit_network(replace(prepared, samples=samples), MODEL, CompareOptions(between=("A", "B")))
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def simulated(studies: int, labelled: bool) -> None:
    for name, trend in (("two conditions", False), ("four doses", True)):
        settings = {"trend": trend, "labelled": labelled}
        rate = np.mean([compare_mixed(seed, 0, **settings)[0] > 0 for seed in range(studies)])
        report(f"{name}: null studies with a call", f"{rate:.1%}", "at most 5%", rate <= 0.05)
        seeds = range(1000, 1000 + studies)
        calls, found = np.transpose([compare_mixed(seed, PLANTED, **settings) for seed in seeds])
        measured = f"{found.mean():.1%} ({calls.sum() - found.sum()} of {calls.sum()} calls false)"
        report(f"{name}: 0.2 in 10% of cells found", measured, "at least 90%", found.mean() >= 0.9)


def against_mixed_model(network: Network) -> None:
    """statsmodels' REML, with a random intercept for each donor."""
    if not find_spec("statsmodels"):
        report("Levels and frequencies against a mixed model", "statsmodels is not installed")
        return
    from statsmodels.formula.api import mixedlm

    samples = network.prepared.samples
    rows = pd.DataFrame([sample.mean for sample in samples], columns=network.markers)
    for name in ("donor", "condition", "population", "count"):
        rows[name] = [getattr(sample, name) for sample in samples]
    share = rows["count"] / rows.groupby(["donor", "condition"])["count"].transform("sum")
    rows = rows.assign(odds=np.log(share / (1 - share)), treated=1.0 * (rows.condition == "BCRXL"))
    levels = network.levels().eval("step = level_BCRXL - level_Ref")
    frequencies = network.frequencies().assign(marker="odds").eval("step = shift")
    for name, table in (("levels", levels), ("frequencies", frequencies)):
        theirs = []
        for row in table.itertuples():
            own = rows[rows["population"] == row.population]
            own = own.assign(y=own[row.marker])
            with warnings.catch_warnings(action="ignore"):
                found = mixedlm("y ~ treated", own, groups=own["donor"]).fit(method="powell")
            theirs.append([found.params["treated"], found.bse["treated"]])
        step, error = np.transpose(theirs)
        width = (table["upper"] - table["lower"]) * table["step"] / table["shift"]
        report(
            f"Bodenmiller: {len(table)} {name} against statsmodels",
            f"correlation {np.corrcoef(step, table['step'])[0, 1]:.3f}; median gap "
            f"{np.median(np.abs(table['step'] - step) / error):.2f} standard errors; intervals "
            f"{np.median(width / (2 * 1.645 * error)):.2f} times as wide",
        )


def real(studies: int) -> None:
    network = edgewise.compare(BODENMILLER)
    called = network.edges(by_population=True).query("selected")
    report("Bodenmiller: changes", str(called["population"].value_counts().to_dict()))
    pair = called.query("source == 'pPlcg2' and target == 'pS6' and population == 'B cells'")
    measured = pair[["strength_a", "strength_b"]].round(2).to_numpy().tolist()
    report("Bodenmiller: pPlcg2–pS6 in B cells", str(measured), "selected", len(pair) == 1)
    against_mixed_model(network)
    tables = (shuffled_bodenmiller(network, seed) for seed in range(studies))
    rate = np.mean([edgewise.compare(table).edges()["selected"].any() for table in tables])
    report("Bodenmiller, shuffled: studies with a call", f"{rate:.1%}", "at most 5%", rate <= 0.05)
    for name in ("bodenmiller2012_stimuli", "bendall2011_basal_pervanadate"):
        table = pd.read_csv(SHARED_DATA / "perturbation" / f"{name}.csv.gz")
        for how, cells in (("with", table), ("without", table.drop(columns="population"))):
            found = edgewise.compare(cells).edges(by_population=True)
            counts = found.groupby("population")["selected"].sum().to_dict()
            report(f"{name}, {how} its labels: changes", str(counts))


def speed() -> None:
    for batches in (10, 20, 40):
        (plain, _), (seconds, memory) = anchored(batches, False), anchored(batches, True)
        measured = f"{seconds:.2f} s and {memory:.0f} MB, against {plain:.2f} s without"
        report(f"An anchor donor in each of {batches} batches", measured)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accuracy", type=int, metavar="STUDIES", help="simulate, and do not time")
    parser.add_argument("--labelled", action="store_true", help="give the true populations")
    asked = parser.parse_known_args()[0]
    if not asked.accuracy:
        return speed()
    simulated(asked.accuracy, asked.labelled)
    if BODENMILLER.exists():
        real(asked.accuracy)
    return None


if __name__ == "__main__":
    main()
