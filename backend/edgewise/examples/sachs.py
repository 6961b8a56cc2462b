"""Phospho-flow of human T cells under nine conditions.

The intensities are `cyto_full_data.csv` of the Causal Discovery Toolbox 0.6.0 (see NOTICES.md),
with short marker names and a column of conditions.
"""

import gzip
from importlib.resources import files
from pathlib import Path

from edgewise.examples.example import Example
from edgewise.reading.reference import Reference
from edgewise.study.recipe import Recipe

BASELINE = {"condition": ["cd3_cd28"]}
CONSENSUS = {
    "erk": ["akt"],
    "mek": ["erk"],
    "pip2": ["pkc"],
    "pip3": ["akt", "pip2", "plc"],
    "pka": ["akt", "erk", "jnk", "mek", "p38", "raf"],
    "pkc": ["jnk", "mek", "p38", "pka", "raf"],
    "plc": ["pip2", "pkc"],
    "raf": ["mek"],
}


def write(folder: Path) -> list[Path]:
    path = folder / "sachs.csv"
    path.write_bytes(gzip.decompress((files(__package__) / "sachs.csv.gz").read_bytes()))
    return [path]


EXAMPLE = Example(
    name="sachs",
    title="T-cell signalling",
    sentence="11 signalling molecules in human T cells, by flow cytometry. It opens on the 853 "
    "baseline cells; eight more conditions are there to explore.",
    credit="Sachs, Perez, Pe'er, Lauffenburger and Nolan 2005, Science 308:523",
    write=write,
    simulated=False,
    recipe=Recipe(where=BASELINE),
    published=Recipe(transform="log", log_offset=10, robust=False, where=BASELINE),
    reference=Reference(
        name="Sachs consensus",
        pairs=[(source, target) for source, targets in CONSENSUS.items() for target in targets],
    ),
)
