"""Real panels, and one simulated like them, as plain arcsinh or log values. Tests use them too."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import SHARED_DATA
from edgewise.core.arrays import Array


def population(file: str, name: str) -> Array:
    table = pd.read_csv(SHARED_DATA / "populations" / f"{file}.csv.gz")
    return np.arcsinh(table[table["population"] == name].select_dtypes("number").to_numpy() / 5)


def scid_seq() -> Array:
    table = pd.read_csv(SHARED_DATA / "perturbation" / "scidseq_egf_inhibitors.csv.gz")
    return np.log1p(table.select_dtypes("number").to_numpy())


def one_factor(markers: int = 40, cells: int = 2_000) -> Array:
    random = np.random.default_rng(1)
    return 2 * random.normal(size=(cells, 1)) + random.normal(size=(cells, markers))


PANELS: dict[str, Callable[[], Array]] = {
    "Samusik monocytes": partial(population, "samusik01_mouse_bone_marrow", "Classical Monocytes"),
    "Bendall CD4 T cells": partial(population, "bendall2011_bone_marrow", "Mature CD4+ T"),
    "Bendall monocytes": partial(population, "bendall2011_bone_marrow", "CD11b- Monocyte"),
    "Bodenmiller CD8 T cells": partial(population, "bodenmiller2012_pbmc", "cd8+"),
    "Bodenmiller monocytes": partial(population, "bodenmiller2012_pbmc", "cd14+hladrmid"),
    "scID-seq": scid_seq,
}
