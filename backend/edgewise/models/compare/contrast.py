"""Which samples a comparison sets against which, and whether the design allows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.models.donors.replicates import (
    FEWEST_DEGREES_OF_FREEDOM,
    Pool,
    donor_of,
    grouped,
    origin_of,
    own_strengths,
)
from edgewise.results.kinds import Factor, Replicates
from edgewise.stats.mixed.hierarchy import Design
from edgewise.study.prepared import ExpressionMatrix, Prepared, Sample

FACTORS: tuple[Factor, Factor] = ("condition", "population")


@dataclass(frozen=True)
class Row:
    """One replicate's cells in one group and one batch."""

    replicate: str
    group: int
    batch: str | None
    pool: Pool
    samples: list[Sample]


@dataclass(frozen=True)
class Contrast:
    factor: Factor
    groups: tuple[str, str]
    replicates: Replicates
    rows: tuple[Row, ...]
    notes: tuple[Note, ...]

    @property
    def group(self) -> Array:
        return np.array([row.group for row in self.rows])

    @property
    def batches(self) -> list[str | None]:
        return list(dict.fromkeys(row.batch for row in self.rows))

    def replicates_in(self, group: int) -> set[str]:
        return {row.replicate for row in self.rows if row.group == group}

    @property
    def pairing(self) -> Literal["paired", "partly paired", "unpaired"]:
        first, second = self.replicates_in(0), self.replicates_in(1)
        return "paired" if first == second else "partly paired" if first & second else "unpaired"

    @property
    def terms(self) -> Array:
        """(rows, terms): the middle of the two groups, B minus A, then the centred batches."""
        batches = np.array([[row.batch == name for name in self.batches[1:]] for row in self.rows])
        return np.column_stack(
            [np.ones(len(self.rows)), self.group - 0.5, batches - batches.mean(0)]
        )

    def design(self, variance: Array) -> Design:
        donor = np.unique([row.replicate for row in self.rows], return_inverse=True)[1]
        return Design(self.terms, 2, donor, self.group, variance)

    def strengths(self, pairs: Array) -> tuple[Array, Array]:
        """Each row's Fisher z, (rows, pairs), and its (rows,) sampling variance."""
        values, variance = np.empty((len(self.rows), len(pairs))), np.empty(len(self.rows))
        for group in (0, 1):
            pools = [row.pool for row in self.rows if row.group == group]
            values[self.group == group], variance[self.group == group] = own_strengths(pools, pairs)
        return values, variance


def levels_of(prepared: Prepared, factor: Factor) -> list[str]:
    labels = (getattr(sample, factor) for sample in prepared.samples)
    return [label for label in dict.fromkeys(labels) if label is not None]


def build_contrast(prepared: Prepared, between: Sequence[str]) -> Contrast:
    if isinstance(prepared, ExpressionMatrix):
        raise InputError("A comparison needs cells in samples, and this is an expression matrix.")
    factor, groups = _find_groups(prepared, between)
    samples = [
        s for s in prepared.samples if getattr(s, factor) in groups and s.degrees_of_freedom > 0
    ]
    other = FACTORS[factor == "condition"]
    shares, notes = _common_mix(samples, factor, other, groups)
    samples = [sample for sample in samples if getattr(sample, other) in shares]

    def rows_by(replicate_of: Callable[[Sample], str]) -> list[Row]:
        cells = grouped(samples, lambda s: (replicate_of(s), getattr(s, factor), s.batch))
        return [
            Row(replicate, groups.index(group), batch, _mixed(own, other, shares), own)
            for (replicate, group, batch), own in cells.items()
        ]

    # Where nothing is replicated at one level, the next one down describes what there is.
    replicates: Replicates = "donors"
    rows = rows_by(donor_of)
    if not _replicated(rows):
        replicates, rows = "samples", rows_by(origin_of)
    if not _replicated(rows):
        replicates = "cells"
    for name in groups:
        own = [sample for sample in samples if getattr(sample, factor) == name]
        if len(flat := Pool.of(own).flat_markers):
            raise InputError(
                f"{prepared.markers[flat[0]]} does not vary in {name}, so it has no links there to "
                "compare. Leave it out of the markers."
            )
    notes += [_left_out(row, groups, prepared.markers) for row in rows if not row.pool.usable]
    usable = tuple(row for row in rows if row.pool.usable)
    contrast = Contrast(factor, groups, replicates, usable, tuple(notes))
    _check(contrast, len(prepared.markers))
    return contrast


def _find_groups(prepared: Prepared, between: Sequence[str]) -> tuple[Factor, tuple[str, str]]:
    levels = {factor: levels_of(prepared, factor) for factor in FACTORS}
    for factor, names in levels.items():
        first, second = (spelled(name, names) for name in between)
        if first is not None and first == second:
            raise InputError(f'Both sides of the comparison are "{first}". Name two {factor}s.')
        if first is not None and second is not None:
            return factor, (first, second)
    known = [f"the {factor}s are {', '.join(names)}" for factor, names in levels.items() if names]
    if not known:
        raise InputError(
            "This study has no conditions or populations to compare. Add a column called "
            '"condition" to the table, or to a sample sheet.'
        )
    raise InputError(
        f'"{between[0]}" and "{between[1]}" are not two conditions or two populations of this '
        f"study: {'; '.join(known)}."
    )


def spelled(name: str, names: list[str]) -> str | None:
    alike = [known for known in names if known.casefold() == name.strip().casefold()]
    if name not in names and len(alike) > 1:
        raise InputError(f'"{name}" could mean {" or ".join(alike)}. Spell it as the study does.')
    return name if name in names else next(iter(alike), None)


def _common_mix(
    samples: list[Sample], factor: Factor, other: Factor, groups: tuple[str, str]
) -> tuple[dict[str | None, float], list[Note]]:
    """One mix of the other factor for all rows, so that a change of mix is not rewiring."""
    shares, lopsided = {}, []
    for level, own in grouped(samples, lambda sample: getattr(sample, other)).items():
        degrees_of_freedom = [
            sum(s.degrees_of_freedom for s in own if getattr(s, factor) == name) for name in groups
        ]
        if min(degrees_of_freedom) > 0:
            shares[level] = degrees_of_freedom[0] * degrees_of_freedom[1] / sum(degrees_of_freedom)
        else:
            lopsided.append(str(level))
    if not shares:
        raise InputError(
            f"{groups[0]} and {groups[1]} have no {other} in common, so a difference between them "
            f"could as well be one between {other}s. Add samples that share a {other}."
        )
    notes = []
    if lopsided:
        text = f"Left out, because only one side has that {other}: {', '.join(lopsided)}."
        notes.append(Note(level="warning", text=text))
    if len(shares) > 1:
        text = f"The {len(shares)} {other}s are combined in the same proportions on both sides."
        notes.append(Note(text=text))
    return shares, notes


def _mixed(samples: list[Sample], other: Factor, shares: dict[str | None, float]) -> Pool:
    levels = [getattr(sample, other) for sample in samples]
    totals = dict.fromkeys(levels, 0.0)
    for level, sample in zip(levels, samples, strict=True):
        totals[level] += sample.degrees_of_freedom
    weights = [
        shares[at] * s.degrees_of_freedom / totals[at]
        for at, s in zip(levels, samples, strict=True)
    ]
    return Pool.of(samples, np.array(weights))


def _replicated(rows: Sequence[Row]) -> bool:
    return len({(row.replicate, row.group) for row in rows}) > 2


def _left_out(row: Row, groups: tuple[str, str], markers: Sequence[str]) -> Note:
    reason = (
        f"it has only {row.pool.count} cells"
        if row.pool.degrees_of_freedom < FEWEST_DEGREES_OF_FREEDOM
        else f"{markers[row.pool.flat_markers[0]]} does not vary in it"
    )
    return Note(
        level="warning", text=f"{row.replicate} in {groups[row.group]} is left out: {reason}."
    )


def _check(contrast: Contrast, markers: int) -> None:
    first, second = contrast.groups
    dropped = "".join(f" {note.text}" for note in contrast.notes if note.level == "warning")
    for group, name in enumerate(contrast.groups):
        if (
            sum(row.pool.degrees_of_freedom for row in contrast.rows if row.group == group)
            < markers + 10
        ):
            raise InputError(
                f"{name} has too few usable cells to compare {markers} markers. Choose fewer "
                f"markers, or add samples.{dropped}"
            )
    terms = contrast.terms
    if np.linalg.matrix_rank(terms) < terms.shape[1]:
        batches = [
            ", ".join(
                sorted({row.batch or "(none)" for row in contrast.rows if row.group == group})
            )
            for group in (0, 1)
        ]
        raise InputError(
            f"{first} and {second} cannot be compared, because {contrast.factor} is wholly "
            f"confounded with batch: {first} was run in batch {batches[0]} and {second} in batch "
            f"{batches[1]}, so any difference could come from the batch. Run some samples of both "
            "in one batch."
        )
    spare = len(terms) > terms.shape[1] and _replicated(contrast.rows)
    if contrast.replicates != "cells" and not spare:
        raise InputError(
            f"Too few samples of {first} and {second} are left to tell a change from variation "
            f"between samples and batches. Add a sample of each to one batch.{dropped}"
        )
