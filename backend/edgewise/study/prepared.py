"""What a study gives the models: a scatter matrix a sample, and a random subset of the cells."""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.messages import Note
from edgewise.reading.table import Spillover
from edgewise.stats.copula.pooling import pooled_correlation
from edgewise.stats.linear import correlation_of
from edgewise.study.recipe import Recipe


@dataclass(frozen=True)
class Sample:
    """Cells that were centred together."""

    name: str
    count: int
    freedom: float
    """Degrees of freedom of `scatter`: the count, less centring and adjustments."""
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


@dataclass(frozen=True, eq=False)
class Prepared:
    markers: tuple[str, ...]
    samples: tuple[Sample, ...]
    cells: Cells
    recipe: Recipe
    """Repeats this preparation on the same files."""
    expression: bool = False
    """Rows are arrays or libraries and columns genes, not cells and markers."""
    channels: tuple[str | None, ...] = ()
    """Each marker's channel, or each gene's identifier."""
    covariates: tuple[str, ...] = ()
    """The columns that were adjusted for."""
    floor_shares: tuple[float, ...] = ()
    """Each marker's share of values at or below zero, or at its floor."""
    spillover: Spillover | None = None
    """Between markers, by their names, whether or not Edgewise applied it."""
    steps: tuple[str, ...] = ()
    """What was done, as sentences for a methods section."""
    citations: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def count(self) -> int:
        return sum(sample.count for sample in self.samples)

    @property
    def freedom(self) -> float:
        return sum(sample.freedom for sample in self.samples)

    def correlation(self) -> Array:
        """(markers, markers) correlation within samples."""
        if self.expression:
            centred = self.cells.centred.astype(np.float64)
            return correlation_of(centred.T @ centred)
        scatters = np.array([sample.scatter for sample in self.samples])
        if self.recipe.robust:
            return pooled_correlation(scatters, np.array([each.freedom for each in self.samples]))
        return correlation_of(scatters.sum(axis=0))
