"""Which samples a question sets against which, and whether the design allows it.

Only labels count here, so the design can be stated before any cell is read.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.core.phrases import listing
from edgewise.models.compare.questions import Question
from edgewise.models.donors.replicates import donor_of, grouped, numbered, origin_of
from edgewise.results.changes import Replicates
from edgewise.stats.mixed.hierarchy import Design
from edgewise.study.factors import design_columns, in_order, levels_of, value_of
from edgewise.study.prepared import Sample

ROWS_A_VALUE = 3
"""An ordered column with fewer, such as age, is held fixed as a line and not value by value."""


@dataclass(frozen=True)
class Row:
    """One replicate's samples at one place in the design."""

    replicate: str
    level: int
    group: int
    samples: tuple[Sample, ...]

    def value(self, column: str) -> str:
        return value_of(self.samples[0], column) or ""


@dataclass(frozen=True)
class Contrast:
    question: Question
    replicates: Replicates
    rows: tuple[Row, ...]
    held: tuple[str, ...] = ()
    """The columns that are held fixed, "batch" among them."""
    notes: tuple[Note, ...] = ()

    @property
    def samples(self) -> list[Sample]:
        return [sample for row in self.rows for sample in row.samples]

    @property
    def unit(self) -> str:
        """The word for one replicate."""
        named = self.replicates == "donors" and any(sample.donor for sample in self.samples)
        return "donor" if named else "sample"

    @property
    def position(self) -> Array:
        """(rows,) from 0 to 1, in even steps."""
        return np.array([row.level for row in self.rows]) / (len(self.question.levels) - 1)

    @cached_property
    def asked_terms(self) -> Array:
        """(rows, terms): the middle of the two sides, and the second minus the first.

        Across groups, a side is one group's change, and the overall middle comes third.
        """
        step, one = self.position - 0.5, np.ones(len(self.rows))
        group = np.array([row.group for row in self.rows]) - 0.5
        return np.column_stack(
            [step, step * group, one, group] if self.question.across else [one, step]
        )

    @cached_property
    def terms(self) -> Array:
        """Those, then as many centred terms as the held columns need."""
        asked, held = self.asked_terms, self._held_terms
        apart = held - asked @ np.linalg.lstsq(asked, held)[0]
        _, sizes, axes = np.linalg.svd(apart, full_matrices=False)
        return np.hstack([asked, held @ axes[sizes > 1e-8].T])

    @cached_property
    def _held_terms(self) -> Array:
        columns = [np.empty((len(self.rows), 0))]
        for column in self.held:
            values = np.array([row.value(column) for row in self.rows])
            levels = np.unique(values).tolist()
            many = (
                column != "batch" and ROWS_A_VALUE * len(levels) > len(values) and len(levels) > 4
            )
            order = in_order(levels) if many else None
            columns.append(
                np.array([[order.index(value) / len(order)] for value in values])
                if order
                else values[:, None] == np.array(levels)
            )
        held = np.hstack(columns)
        return held - held.mean(axis=0)

    @property
    def confounded(self) -> bool:
        """Whether the asked change could as well come from the other terms."""
        others = np.hstack([np.delete(self.asked_terms, 1, axis=1), self._held_terms])
        every = np.hstack([others, self.asked_terms[:, 1:2]])
        return bool(np.linalg.matrix_rank(every) == np.linalg.matrix_rank(others))

    @property
    def replicated(self) -> bool:
        visits = {(row.replicate, row.level, row.group) for row in self.rows}
        several = len({row.replicate for row in self.rows}) > 1
        return several and len(visits) > self.asked_terms.shape[1]

    @property
    def answerable(self) -> bool:
        if not self.rows or np.linalg.matrix_rank(self.asked_terms) < self.asked_terms.shape[1]:
            return False
        spare = self.replicates == "cells" or (
            self.replicated and len(self.rows) > self.terms.shape[1]
        )
        return spare and not self.confounded

    def design(self, variance: Array) -> Design:
        donor = numbered(row.replicate for row in self.rows)
        paired = len({(row.replicate, row.level) for row in self.rows}) > donor.max() + 1
        reported = 3 if self.question.across else 2
        return Design(self.terms, reported, donor, self.position * paired, variance)

    def within(self, keeps: Callable[[Sample], bool]) -> "Contrast":
        rows = (replace(row, samples=tuple(filter(keeps, row.samples))) for row in self.rows)
        return replace(self, rows=tuple(row for row in rows if row.samples))


def build_contrast(study: Sequence[Sample], question: Question) -> Contrast:
    samples = [sample for sample in study if question.takes(sample)]
    others = [
        column
        for column in ["batch", *design_columns(study)]
        if column not in (question.by, question.across) and len(levels_of(samples, column)) > 1
    ]

    def with_rows(replicates: Replicates, name_of: Callable[[Sample], str]) -> Contrast:
        def place(sample: Sample) -> tuple[str, int, int, tuple[str | None, ...]]:
            values = tuple(value_of(sample, column) for column in others)
            return name_of(sample), question.level_of(sample), question.group_of(sample), values

        rows = (Row(*key[:3], tuple(own)) for key, own in grouped(samples, place).items())
        return Contrast(question, replicates, tuple(rows), ("batch",) * ("batch" in others))

    _require_every_side(samples, question)
    # Where nothing is replicated at one level, the next one down describes what there is.
    contrast = with_rows("donors", donor_of)
    if not contrast.replicated:
        contrast = with_rows("samples", origin_of)
    if not contrast.replicated:
        contrast = replace(contrast, replicates="cells")
    _check(contrast)
    for column in others[len(contrast.held) :]:
        contrast = _holding(contrast, column)
    return contrast


def _holding(contrast: Contrast, column: str) -> Contrast:
    held = replace(contrast, held=(*contrast.held, column))
    if held.answerable:
        return held
    # A column with a value for each replicate only names them.
    if (
        len(levels_of(contrast.samples, column))
        >= len({row.replicate for row in contrast.rows})
        > 2
    ):
        return contrast
    text = (
        f"{column} changes together with {contrast.question.by}, so it cannot be held fixed, and a "
        "change may come from either."
        if held.confounded
        else f"There are too few samples to hold {column} fixed."
    )
    return replace(contrast, notes=(*contrast.notes, Note(level="warning", text=text)))


def _require_every_side(samples: list[Sample], question: Question) -> None:
    for group, name in enumerate(question.groups):
        if len({question.level_of(s) for s in samples if question.group_of(s) == group}) < 2:
            raise InputError(
                f"{name} does not have both {question.levels[0]} and {question.levels[-1]}, so it "
                "has no change to set against the other group's."
            )


def _check(contrast: Contrast) -> None:
    question = contrast.question
    compared = listing(question.levels)
    if contrast.confounded:
        runs = listing(
            f"{name} was run in batch {', '.join(sorted(batches))}"
            for level, name in enumerate(question.levels)
            if (
                batches := {
                    row.value("batch") or "(none)" for row in contrast.rows if row.level == level
                }
            )
        )
        raise InputError(
            f"{compared} cannot be compared, because {question.by} is wholly confounded with "
            f"batch: {runs}, so any difference could come from the batch. Run some samples of "
            "each in one batch."
        )
    if not contrast.answerable:
        raise InputError(
            f"There are too few samples of {compared} to tell a change from variation between "
            "samples and batches. Add a sample of each to one batch."
        )
