"""The gene figures of docs/accuracy.md, as Markdown tables."""

import resource
from dataclasses import replace

import numpy as np

from benchmarks.compendia import Compendium, load, ranking_precision
from benchmarks.genes import fit
from edgewise import analyse
from edgewise.core.arrays import Array
from edgewise.models.fitting import fit_network
from edgewise.models.nodewise import MODEL, NodewiseOptions
from edgewise.simulation.graphs import simulate_network
from edgewise.study.summarise.from_cells import prepare_matrix

SIZES = 1_000, 2_000, 5_000, 10_000
BANDS = (0.1, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01)
SEEDS = range(2_000, 2_020, 4)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def nodewise(values: Array) -> tuple[Array, Array]:
    estimate = fit_network(prepare_matrix(values), MODEL, NodewiseOptions()).estimate
    assert estimate.probability is not None
    return estimate.pairs, estimate.probability


def calibration() -> None:
    print("\nTrue share of the pairs in each band of probability", BANDS)
    for dependent in False, True:
        for kind in "random", "hub", "scale-free", "empty":
            outcomes = []
            for seed in SEEDS:
                truth = simulate_network(kind, 400, seed)
                values = truth.draw(150, seed + 1)
                if dependent:
                    values = values.repeat(3, axis=0) + 0.3 * truth.draw(450, seed + 2)
                    batches = np.random.default_rng(seed + 3).normal(size=(10, 400))
                    values += 0.8 * values.std(axis=0) * batches.repeat(45, axis=0)
                pairs, probability = nodewise(values)
                outcomes.append([probability, truth.precision[tuple(pairs.T)] != 0])
            probability, true = np.concatenate(outcomes, axis=1)
            bands = [true[(low < probability) & (probability <= high)] for low, high in BANDS]
            cells = [
                f"{band.mean():.0%} of {len(band):,}" if len(band) else "none" for band in bands
            ]
            row(kind, "replicates and batches" if dependent else "independent", *cells)


def shuffled_apart(name: str, compendium: Compendium) -> None:
    """With half the genes' samples in another order, every link between the halves is false."""
    values, generator = compendium.values.to_numpy().copy(), np.random.default_rng(0)
    moved = generator.random(values.shape[1]) < 0.5
    values[:, moved] = values[generator.permutation(len(values))][:, moved]
    pairs, probability = nodewise(values)
    across = moved[pairs].sum(axis=1) == 1
    counts = [(across[probability > at].sum(), (probability > at).sum()) for at in (0.5, 0.9)]
    row(name, *(f"{false} of {total:,}" for false, total in counts))


def regulator_ranking(name: str, compendium: Compendium) -> None:
    estimate = fit(compendium, "nodewise", regulators=compendium.regulator_names).estimate
    pairs = compendium.regulator_pairs
    rankings = [
        (estimate.pairs, estimate.score),
        (estimate.pairs, estimate.probability),
        (pairs, np.abs(compendium.prepared.correlation()[tuple(pairs.T)])),
        (pairs, np.ones(len(pairs))),
    ]
    known = compendium.match.holds(estimate.pairs[estimate.probability > 0.5])
    figures = [f"{ranking_precision(compendium, *ranking):.3f}" for ranking in rankings]
    row(name, *figures, f"{known.sum()} of {len(known):,}")


def comparison(name: str, compendium: Compendium) -> None:
    network = fit(compendium, "nodewise", regulators=compendium.regulator_names)
    methods = analyse(replace(network, reference=compendium.reference), "methods")
    print(f"\n{name}: {methods.reference_pairs} pairs, {methods.regulators} regulators", SIZES)
    for curve in methods.curves:
        at = [int(np.abs(np.array(curve.edges) - size).argmin()) for size in SIZES]
        row(
            curve.title,
            *(curve.true_links[step] for step in at),
            f"{curve.regulators_reached[at[1]]} ({curve.regulators_with_true_link[at[1]]})",
            f"{curve.log_likelihood[at[2]]:.2f}",
            f"{curve.held_out_log_likelihood[at[2]]:.2f}",
        )


def main() -> None:
    compendia = {"M3D": load("m3d"), "PRECISE, 1683 genes": load("precise", 1683)}
    whole = load("precise")
    calibration()
    print("\nLinks between shuffled halves, above 0.5 and above 0.9")
    for name, compendium in compendia.items():
        shuffled_apart(name, compendium)
    print("\nAverage precision by score, probability, correlation and chance; selected and known")
    for name, compendium in (compendia | {"PRECISE, all genes": whole}).items():
        regulator_ranking(name, compendium)
    for name, compendium in compendia.items():
        comparison(name, compendium)
    for model in "nodewise", "hill-climb", "glasso", "hub-glasso", "scale-free-glasso":
        network = fit(whole, model)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 10**6
        print(f"{network}, with at most {peak:.2f} GB in use so far", flush=True)


if __name__ == "__main__":
    main()
