"""The two E. coli compendia with their reference networks, and how rankings are scored on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from benchmarks.harness import SHARED_DATA
from edgewise.core.arrays import Array
from edgewise.reading.reference import Reference
from edgewise.results.reference import Match, match_reference
from edgewise.stats.metrics import average_precision
from edgewise.study.prepared import Prepared
from edgewise.study.summarise.from_cells import prepare_matrix

ECOLI = SHARED_DATA / "ecoli"
TABLES = {"m3d": "m3d/expression_1146x524.csv.gz", "precise": "precise/log_tpm.csv.gz"}


@dataclass(frozen=True)
class Compendium:
    values: pd.DataFrame
    """(samples, genes)"""
    reference: Reference

    @cached_property
    def prepared(self) -> Prepared:
        return prepare_matrix(self.values.to_numpy(), list(self.values.columns))

    @cached_property
    def match(self) -> Match:
        return match_reference(self.reference, list(self.values.columns))

    @property
    def regulators(self) -> Array:
        return np.unique(self.match.arcs[:, 0])

    @property
    def regulator_names(self) -> list[str]:
        return list(self.values.columns[self.regulators])

    @cached_property
    def regulator_pairs(self) -> Array:
        """(pairs, 2) every pair that has a regulator, once."""
        listed = np.isin(np.arange(self.values.shape[1]), self.regulators)
        return np.argwhere(np.triu(listed | listed[:, None], 1))


def load(name: str, most_variable: int | None = None) -> Compendium:
    values = pd.read_csv(ECOLI / TABLES[name], index_col=0).T
    if most_variable:
        values = values[values.var().nlargest(most_variable).index]
    if name == "m3d":
        arcs = pd.read_csv(ECOLI / "m3d/reference_network.csv").iloc[:, :2]
    else:
        genes = pd.read_csv(ECOLI / "precise/gene_table.csv", index_col=0)["gene_name"]
        arcs = pd.read_csv(ECOLI / "precise/trn.csv").iloc[:, :2]
        numbers = dict(zip(genes.str.lower(), genes.index, strict=True))
        arcs.iloc[:, 0] = arcs.iloc[:, 0].str.lower().map(numbers)
    pairs = list(arcs.dropna().itertuples(index=False, name=None))
    return Compendium(values, Reference(name=name, pairs=pairs))


def ranking_precision(compendium: Compendium, pairs: Array, score: Array) -> float:
    """Average precision among the pairs that have a regulator. Unlisted ones tie for last."""
    judged = compendium.regulator_pairs
    scores = np.zeros((compendium.values.shape[1],) * 2)
    scores[pairs[:, 0], pairs[:, 1]] = scores[pairs[:, 1], pairs[:, 0]] = score
    return average_precision(scores[judged[:, 0], judged[:, 1]], compendium.match.holds(judged))
