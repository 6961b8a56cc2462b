"""Small prepared studies, sample by sample."""

from dataclasses import replace

import numpy as np

from edgewise.models.compare import MODEL, CompareOptions
from edgewise.models.fitting import fit_network
from edgewise.simulation.donors import with_strengths
from edgewise.study.summarise.from_cells import prepare_cells

MARKERS = tuple("abcdef")
PAIRS = 15


def cells_with(first_pairs, count, rng, wobble=0.0):
    """Cells whose first pairs (a-b, a-c, ...) have these strengths, and the rest none."""
    strengths = np.pad(first_pairs, (0, PAIRS - len(first_pairs))) + rng.normal(0, wobble, PAIRS)
    return with_strengths(MARKERS, strengths).draw(count, rng)


def study_of(samples):
    """From (cells, labels) pairs."""
    index = np.repeat(np.arange(len(samples)), [len(cells) for cells, _ in samples])
    values = np.vstack([cells for cells, _ in samples])
    prepared = prepare_cells(values, MARKERS[: values.shape[1]], index)
    labelled = zip(prepared.samples, samples, strict=True)
    return replace(prepared, samples=tuple(replace(s, **labels) for s, (_, labels) in labelled))


def compared(samples, between=("A", "B"), **options):
    return fit_network(study_of(samples), MODEL, CompareOptions(between=between, **options))


def warnings_of(network):
    return " ".join(note.text for note in network.notes if note.level == "warning")
