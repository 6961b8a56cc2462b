"""What a study gives the models: a summary of cells, or an expression matrix."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.reading.table import Spillover
from edgewise.stats.copula.pooling import pooled_correlation
from edgewise.stats.linear import correlation_of
from edgewise.stats.scatter import Correction, Noise
from edgewise.study.recipe import MarkerClass, Recipe
from edgewise.study.transforms import Scaling

Columns = slice | list[int]
ALL = slice(None)


@dataclass(frozen=True)
class Sample:
    """Cells that were centred together."""

    name: str
    count: int
    degrees_of_freedom: float
    """Of `scatter`: the count, less centring and adjustments."""
    mean: Array
    """(markers,) on the transformed scale, before centring."""
    scatter: Array
    """(markers, markers) sums of centred, adjusted products. Empty for an expression matrix."""
    condition: str | None = None
    donor: str | None = None
    batch: str | None = None
    population: str | None = None
    origin: str | None = None
    """The tube that the cells came from: the same for every population cut from it."""
    design: dict[str, str] = field(default_factory=dict)
    """Its value in each design column, and in the condition's, by the column's name."""
    specimen: str | None = None
    """What was divided among the design's values, such as a well read at four doses."""
    set_aside: int = 0
    """Outliers, which count in `count` and `mean` but not in `scatter`."""
    corrections: tuple[Correction, ...] = ()


@dataclass(frozen=True)
class Cells:
    """A uniform random subset of the kept cells, or every row of an expression matrix.

    They never leave the server: pages, links and reports get binned densities.
    """

    values: Array
    """(cells, markers) compensated and transformed, as a user would plot them."""
    centred: Array
    """(cells, markers) as they entered the scatter matrices: centred and adjusted."""
    sample: Array
    """(cells,) index into the samples."""
    covariates: Array
    """(cells, covariates) transformed."""
    subgroup: Array | None = None
    """(cells,) the finer group, where those of one sample were centred apart."""


@dataclass(frozen=True)
class Population:
    name: str
    markers: str
    """As "CD3+ CD4+"."""
    lineage: str | None
    """The usual name of such cells, if Edgewise knows one."""
    count: int


@dataclass(frozen=True)
class ScaledNoise(Noise):
    """For counts that have been transformed."""

    scaling: Scaling

    def to_counts(self, values: Array) -> Array:
        return self.scaling.undo(values)


@dataclass(frozen=True)
class Doubt:
    """Something besides biology that could have linked two markers, and was not removed."""

    cause: str
    markers: tuple[str, str]
    probability: float
    """That it made the link."""
    population: str | None = None
    """None for the network of all the cells."""


@dataclass(frozen=True, eq=False, kw_only=True)
class _Measurements:
    markers: tuple[str, ...]
    samples: tuple[Sample, ...]
    cells: Cells
    recipe: Recipe
    """Repeats this preparation on the same files."""
    channels: tuple[str | None, ...] = ()
    """Each marker's channel, or each gene's identifier."""
    steps: tuple[str, ...] = ()
    """What was done to all samples, as sentences for a methods section."""
    citations: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    """For the owner: they may name files and quote their cells."""
    shareable_notes: tuple[Note, ...] = ()
    """Those among them that other people get."""
    stated_conditions: tuple[str, ...] = ()
    """Those that a column, a sheet or the user gave, where others are guessed from file names."""

    @cached_property
    def count(self) -> int:
        return sum(sample.count for sample in self.samples)

    @cached_property
    def degrees_of_freedom(self) -> float:
        return sum(sample.degrees_of_freedom for sample in self.samples)


@dataclass(frozen=True, eq=False, kw_only=True)
class CellSummary(_Measurements):
    """A scatter matrix a sample, and a random subset of the cells."""

    row_noun: ClassVar = "cell"
    node_noun: ClassVar = "marker"

    kind: Literal["cells"] = "cells"
    covariates: tuple[str, ...] = ()
    """The columns that were adjusted for."""
    classes: dict[str, MarkerClass] = field(default_factory=dict)
    """By marker, where the panel or the search for populations gave one."""
    populations: tuple[Population, ...] = ()
    """Those that were found or labelled, if there were several and they were looked for."""
    noise: ScaledNoise | None = None
    """What the estimate allowed for, as a refit must too."""
    floor_shares: tuple[float, ...] = ()
    """Each marker's share of values at or below zero, or at its floor."""
    spillover: Spillover | None = None
    """Between markers, by their names, whether or not Edgewise applied it."""
    doubts: tuple[Doubt, ...] = ()

    @property
    def robust(self) -> bool:
        """Whether the samples' correlations were corrected, and are averaged."""
        return bool(self.recipe.robust)

    def scatter(self, columns: Columns = ALL) -> Array:
        """(columns, columns) summed over the samples."""
        return np.add.reduce([sample.scatter[columns][:, columns] for sample in self.samples])

    def correlation(self, columns: Columns = ALL) -> Array:
        """(columns, columns) within samples."""
        if not self.robust:
            return correlation_of(self.scatter(columns))
        scatters = np.array([sample.scatter for sample in self.samples])
        degrees_of_freedom = np.array([sample.degrees_of_freedom for sample in self.samples])
        return pooled_correlation(scatters, degrees_of_freedom)[columns][:, columns]

    def pair_correlations(self, pairs: Array) -> Array:
        return self.correlation()[pairs[:, 0], pairs[:, 1]]


@dataclass(frozen=True, eq=False, kw_only=True)
class ExpressionMatrix(_Measurements):
    """Its `cells` are all the arrays, its `markers` are genes, and its `samples` are batches."""

    row_noun: ClassVar = "sample"
    node_noun: ClassVar = "gene"
    robust: ClassVar = False

    kind: Literal["expression"] = "expression"

    def scatter(self, columns: Columns = ALL) -> Array:
        centred = self.cells.centred[:, columns].astype(np.float64)
        return centred.T @ centred

    def correlation(self, columns: Columns = ALL) -> Array:
        """(columns, columns) within batches. Scaled first, which spares passes over the product."""
        unit = self.cells.centred[:, columns].astype(np.float64)
        unit /= np.linalg.norm(unit, axis=0)
        correlation = unit.T @ unit
        np.fill_diagonal(correlation, 1)
        return correlation

    def pair_correlations(self, pairs: Array) -> Array:
        """Without a matrix of genes by genes."""
        unit = self.cells.centred / np.linalg.norm(self.cells.centred, axis=0)
        return np.einsum("ij,ij->j", unit[:, pairs[:, 0]], unit[:, pairs[:, 1]])


Prepared = Annotated[CellSummary | ExpressionMatrix, Field(discriminator="kind")]
