"""Prepares cells that are already numbers on the right scale: subsets, resamples, simulations."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.scatter import Accumulator, Noise
from edgewise.study.prepared import Cells, CellSummary, ExpressionMatrix, Prepared, Sample
from edgewise.study.recipe import Recipe


def prepare_cells(
    values: Array,
    markers: Sequence[str] | None = None,
    sample: Array | None = None,
    *,
    covariates: Array | None = None,
    robust: bool = False,
    noise: Noise | None = None,
) -> CellSummary:
    """Centre (cells, markers) `values` within each label of `sample`, and adjust them."""
    count, width = values.shape
    names, index = np.unique(
        np.zeros(count, int) if sample is None else sample, return_inverse=True
    )
    covariates = np.empty((count, 0)) if covariates is None else covariates
    columns = np.hstack([values, covariates])
    centred = np.empty(values.shape)
    samples = []
    for position, name in enumerate(names):
        own = columns[index == position]
        accumulator = Accumulator(own, width, robust=robust, noise=noise)
        accumulator.add(own)
        samples.append(Sample(str(name), **vars(accumulator.moments())))
        centred[index == position] = accumulator.centre(own)
    return CellSummary(
        markers=_names(markers, width),
        samples=tuple(samples),
        cells=Cells(values, centred, index, covariates),
        recipe=Recipe(transform="none", populations="none", robust=robust),
    )


def prepare_matrix(values: Array, genes: Sequence[str] | None = None) -> ExpressionMatrix:
    """(arrays, genes) `values` as one batch."""
    index = np.zeros(len(values), int)
    centred = np.asarray(values - values.mean(axis=0), np.float64, order="C")
    return ExpressionMatrix(
        markers=_names(genes, values.shape[1]),
        samples=batches_of(values, index, ["0"]),
        cells=Cells(values, centred, index, np.empty((len(values), 0))),
        recipe=Recipe(transform="none", robust=False),
    )


def batches_of(values: Array, index: Array, names: Sequence[str]) -> tuple[Sample, ...]:
    """With no scatter: genes by genes would be large, and their models never read it."""
    return tuple(
        Sample(name, int(count), count - 1.0, values[index == at].mean(axis=0), np.empty((0, 0)))
        for at, (name, count) in enumerate(zip(names, np.bincount(index), strict=True))
    )


def _names(given: Sequence[str] | None, width: int) -> tuple[str, ...]:
    return tuple(given or (f"m{column + 1}" for column in range(width)))


def labelled_as(first: Prepared, sample: Array, again: Prepared) -> tuple[Sample, ...]:
    """`again`'s samples with their labels in `first`, which `sample` indexes for each cell."""
    return tuple(
        replace(
            first.samples[own],
            count=new.count,
            degrees_of_freedom=new.degrees_of_freedom,
            mean=new.mean,
            scatter=new.scatter,
        )
        for own, new in zip(np.unique(sample), again.samples, strict=True)
    )
