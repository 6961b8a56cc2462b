"""Prepares cells that are already numbers on the right scale: subsets, resamples, simulations."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.scatter import Accumulator
from edgewise.study.prepared import Cells, Prepared, Sample
from edgewise.study.recipe import Recipe


def prepare_cells(
    values: Array,
    markers: Sequence[str] | None = None,
    sample: Array | None = None,
    *,
    covariates: Array | None = None,
    robust: bool = False,
    expression: bool = False,
) -> Prepared:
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
        if expression:
            # A matrix of genes by genes would be large, and their models never read it.
            mean = own.mean(axis=0)
            centred[index == position] = own - mean
            samples.append(Sample(str(name), len(own), len(own) - 1, mean, np.empty((0, 0))))
            continue
        accumulator = Accumulator(own, width, robust=robust)
        accumulator.add(own)
        moments = accumulator.moments()
        centred[index == position] = accumulator.centre(own)
        samples.append(
            Sample(str(name), moments.count, moments.freedom, moments.mean, moments.scatter)
        )
    return Prepared(
        markers=tuple(markers or (f"m{column + 1}" for column in range(width))),
        samples=tuple(samples),
        cells=Cells(values, centred, index, covariates),
        recipe=Recipe(transform="none", robust=robust),
        expression=expression,
    )


def labelled_as(first: Prepared, sample: Array, again: Prepared) -> tuple[Sample, ...]:
    """`again`'s samples with their labels in `first`, which `sample` indexes for each cell."""
    return tuple(
        replace(
            first.samples[own],
            count=new.count,
            freedom=new.freedom,
            mean=new.mean,
            scatter=new.scatter,
        )
        for own, new in zip(np.unique(sample), again.samples, strict=True)
    )
