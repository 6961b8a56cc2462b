"""A simulated expression compendium whose regulatory network is known."""

from pathlib import Path

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.examples.example import Example
from edgewise.reading.reference import Reference

REGULATORS, GENES = 30, 600
CONDITIONS, REPLICATES, BATCHES = 120, 2, 8
NAMES = [f"reg{gene + 1:02}" for gene in range(REGULATORS)] + [
    f"gene{gene + 1:03}" for gene in range(GENES - REGULATORS)
]


def true_effects() -> Array:
    """(regulators, genes). A few regulators have many targets, and each acts on later genes."""
    generator = np.random.default_rng(7)
    reach = 1 / (2 + np.arange(REGULATORS))
    effects = np.zeros((REGULATORS, GENES))
    for gene in range(4, GENES):
        earlier = reach[:gene]
        count = generator.choice(3, p=[0.15, 0.65, 0.2])
        parents = generator.choice(len(earlier), count, replace=False, p=earlier / earlier.sum())
        signs = generator.choice([1, -1], count, p=[0.65, 0.35])
        effects[parents, gene] = signs * generator.uniform(0.3, 1.0, count)
    return effects


def write(folder: Path) -> list[Path]:
    generator, effects = np.random.default_rng(8), true_effects()
    levels = generator.normal(scale=0.7, size=(CONDITIONS, GENES))
    levels[:, :REGULATORS] /= 0.7
    for regulator, targets in enumerate(effects):
        levels += np.outer(levels[:, regulator], targets)
    batches = generator.normal(scale=0.35, size=(BATCHES, GENES))
    levels += batches.repeat(CONDITIONS // BATCHES, axis=0) + generator.uniform(7, 12, GENES)
    arrays = levels.repeat(REPLICATES, axis=0)
    arrays += generator.normal(scale=0.25, size=arrays.shape)
    samples = [
        f"condition{condition + 1:03}_rep{replicate + 1}"
        for condition in range(CONDITIONS)
        for replicate in range(REPLICATES)
    ]
    path = folder / "simulated-expression.csv"
    pd.DataFrame(arrays.T, pd.Index(NAMES, name="gene"), samples).round(3).to_csv(path)
    return [path]


EXAMPLE = Example(
    name="regulons",
    title="Gene regulation (simulated)",
    sentence=f"{GENES} simulated genes in {CONDITIONS * REPLICATES} samples, with replicates and "
    f"batch effects. {REGULATORS} regulators drive them, through links that are known.",
    credit="Simulated by Edgewise; these are not real genes",
    write=write,
    reference=Reference(
        name="Simulated truth",
        pairs=[(NAMES[source], NAMES[target]) for source, target in np.argwhere(true_effects())],
    ),
    request={"model": "nodewise", "regulators": NAMES[:REGULATORS]},
)
