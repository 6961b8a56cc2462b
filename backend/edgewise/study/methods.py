"""The preparation's part of a methods section, for the samples that a model used."""

from collections.abc import Iterator, Sequence

from edgewise.core.phrases import counted, listing
from edgewise.stats.scatter import Correction
from edgewise.study.prepared import ExpressionMatrix, Prepared, Sample

CORRECTIONS: dict[Correction, str] = {
    "copula": "Within each sample, correlations were estimated under a Gaussian copula: each "
    "marker was replaced by its normal scores unless its own scale fitted better, events far from "
    "the rest by Mahalanobis distance or bright in every channel were set aside, and the sample "
    "size was reduced to match the sampling variance of the result.",
    "floors": "Values tied at a floor were treated as censored, with a correction for heavy tails "
    "that markers share.",
    "damping": "The correlations of dim markers, with over 75% of their values at the floor, were "
    "damped towards zero where there were too few cells to measure them.",
    "wild values": "Where outlying events were common, values that were wild in one channel only "
    "were replaced by their prediction from the others.",
    "counting": "Counts were taken as Poisson about each cell's amount of the marker, and the "
    "correlations were corrected to those of the amounts, at a cost in effective sample size.",
    "depth": "Sequencing depth was removed as a factor common to all counts, in the amount that "
    "left the network sparsest.",
    "size": "The part of cell size that noise in the size channels left in was removed too, in the "
    "amount that left the network sparsest.",
}
LEVELS = {
    "condition": "conditions",
    "donor": "donors",
    "batch": "batches",
    "population": "populations",
}


def describe_preparation(
    prepared: Prepared, samples: Sequence[Sample], *, pooled: bool, uses_means: bool
) -> Iterator[str]:
    """`pooled`: the model took one correlation matrix for all the samples."""
    if isinstance(prepared, ExpressionMatrix):
        yield from prepared.steps
        return
    several, tubes = len(samples) > 1, len(set(map(_tube, samples)))
    yield (
        f"The analysis used {counted(sum(sample.count for sample in samples), 'cell')}"
        f"{_design(samples) if several else ''} and {len(prepared.markers)} markers "
        f"({listing(prepared.markers, 60)})."
    )
    yield from prepared.steps
    if several and uses_means:
        yield "Each sample entered the model through its markers' means and their covariance."
    elif tubes > 1:
        yield "Markers were centred within each sample."
    made = {correction for sample in samples for correction in sample.corrections}
    yield from (sentence for name, sentence in CORRECTIONS.items() if name in made)
    if set_aside := sum(sample.set_aside for sample in samples):
        yield f"The estimate set aside {counted(set_aside, 'event')}."
    if several and pooled and prepared.robust:
        parts = "Samples and populations" if 1 < tubes < len(samples) else "Samples"
        yield f"{parts if tubes > 1 else 'Groups'} were combined by their mean partial correlation."


def _tube(sample: Sample) -> str:
    return sample.origin or sample.name


def _design(samples: Sequence[Sample]) -> str:
    counts = {
        noun: len({getattr(sample, role) for sample in samples} - {None})
        for role, noun in LEVELS.items()
    }
    levels = [f"{count} {noun}" for noun, count in counts.items() if count > 1]
    tubes = len(set(map(_tube, samples)))
    return f" in {counted(tubes, 'sample')}" + (f" ({listing(levels)})" if levels else "")
