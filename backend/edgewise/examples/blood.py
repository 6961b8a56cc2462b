"""Simulated mass cytometry of blood: five cell types, mixed and unlabelled, with planted links."""

from pathlib import Path

import numpy as np
import pandas as pd

from edgewise.examples.example import Example
from edgewise.simulation.donors import simulate_donors, with_strengths

DONORS = 4
SURFACE = ("CD3", "CD4", "CD8", "CD19", "CD20", "CD56", "CD14", "CD33", "HLA-DR")
# Each type's cells a donor, and the surface markers that it carries.
TYPES = {
    "CD4 T": (2000, ("CD3", "CD4")),
    "CD8 T": (1200, ("CD3", "CD8")),
    "Monocyte": (900, ("CD14", "CD33", "HLA-DR")),
    "B": (600, ("CD19", "CD20", "HLA-DR")),
    "NK": (500, ("CD56",)),
}
SIGNALS = (
    "pZap70",
    "pSlp76",
    "pBtk",
    "pPLCg2",
    "pErk",
    "pAkt",
    "pS6",
    "pp38",
    "pNFkB",
    "pStat1",
    "pStat3",
    "pStat5",
)
# In the order of TYPES: links that all share, links of some types, and one that changes sign.
LINKS = {
    ("pAkt", "pS6"): (0.35, 0.35, 0.35, 0.35, 0.35),
    ("pErk", "pS6"): (0.25, 0.25, 0.25, 0.25, 0.25),
    ("pPLCg2", "pErk"): (0.3, 0.3, 0.3, 0.3, 0.3),
    ("pStat3", "pStat5"): (0.28, 0.28, 0.28, 0.28, 0.28),
    ("pZap70", "pSlp76"): (0.45, 0.45, 0, 0, 0.35),
    ("pSlp76", "pPLCg2"): (0.25, 0.25, 0, 0, 0.25),
    ("pBtk", "pPLCg2"): (0, 0, 0, 0.45, 0),
    ("pp38", "pNFkB"): (0, 0, 0.4, 0, 0),
    ("pStat1", "pStat3"): (0, 0, 0.3, -0.35, 0),
}
# Levels that differ between types link these markers in the mixture, and in no type.
LEVELS = {
    "pp38": (0, 0, 2.2, 0, 0),
    "pStat1": (0, 0, 2, 0, 0.6),
    "pZap70": (1.6, 1.6, 0, 0, 1),
    "pStat5": (1.8, 1.6, 0, 0, 0),
}


def simulate(seed: int = 1) -> pd.DataFrame:
    """Raw intensities, with each cell's `donor` and true `type`."""
    rng, tables = np.random.default_rng(seed), []
    for at, (name, (count, positive)) in enumerate(TYPES.items()):
        strengths = np.zeros((len(SIGNALS), len(SIGNALS)))
        for pair, by_type in LINKS.items():
            strengths[*sorted(map(SIGNALS.index, pair))] = by_type[at]
        truth = with_strengths(SIGNALS, strengths[np.triu_indices(len(SIGNALS), 1)])
        sizes = (int(0.7 * count), int(1.3 * count))
        cells = simulate_donors({name: truth}, DONORS, rng, cells=sizes, donor_sd=0.02, sample_sd=0)
        for marker in SIGNALS:
            cells[marker] = 2.2 + 0.55 * (cells[marker] + LEVELS.get(marker, [0] * len(TYPES))[at])
        for marker in SURFACE:
            cells[marker] = rng.normal(3.8 if marker in positive else 0.4, 0.4, len(cells))
        tables.append(cells.rename(columns={"condition": "type"}))
    cells = pd.concat(tables).sample(frac=1, random_state=rng).sort_values("donor", kind="stable")
    markers = [*SURFACE, *SIGNALS]
    cells[markers] = (5 * np.sinh(cells[markers])).round(2)
    return cells[[*markers, "donor", "type"]].reset_index(drop=True)


def write(folder: Path) -> list[Path]:
    path = folder / "simulated_blood.csv"
    simulate().drop(columns="type").to_csv(path, index=False)
    return [path]


EXAMPLE = Example(
    name="blood",
    title="Mixed blood (simulated)",
    sentence="Simulated mass cytometry of four donors' blood, ungated. Of its nine links, four "
    "hold in all five cell types, two in one type alone, and one changes sign.",
    credit="Simulated by Edgewise. The links are invented, and say nothing about these proteins",
    write=write,
)
