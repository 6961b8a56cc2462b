"""Reads every kept cell once, chunk by chunk, into its sample's scatter matrix."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil
from threading import Lock

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.errors import InputError
from edgewise.core.phrases import listing
from edgewise.core.progress import Progress, silent
from edgewise.core.threads import Piece, map_on_threads, one_blas_thread, thread_count
from edgewise.stats.scatter import Accumulator
from edgewise.study.expression.layout import choose_layout
from edgewise.study.expression.plan import ExpressionPlan
from edgewise.study.expression.results import prepare_expression
from edgewise.study.plan.cells import Plan
from edgewise.study.plan.group import LABEL_ROLES, Group, shared_label
from edgewise.study.plan.screening import FEWEST_CELLS
from edgewise.study.plan.spillover import LinearReader
from edgewise.study.prepared import Cells, Prepared, Sample
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, chunks, random_rows
from edgewise.study.summarise.steps import citations, default_notes, describe_steps, lost_cells
from edgewise.study.transforms import MOST_RANK_KNOTS, NormalScores

PILOT_CELLS = 4_096


def prepare(study: Study, recipe: Recipe, progress: Progress = silent) -> Prepared:
    progress("Checking the data")
    if (layout := choose_layout(study, recipe)) != "cells":
        return prepare_expression(ExpressionPlan(study, recipe, layout))
    with one_blas_thread():
        plan = Plan(study, recipe).choose_cells()
        plan.checks.raise_errors()
        return _prepare_cells(plan, progress)


@dataclass(frozen=True)
class _Summary:
    sample: Sample
    set_aside: int
    values: Array
    """Its part of the random subset: markers, then covariates."""
    centred: Array


class _Summariser:
    def __init__(self, plan: Plan, advance: Callable[[int], None]) -> None:
        assert plan.scales and plan.screening
        self._plan, self._advance, self._scales = plan, advance, plan.scales
        self._markers = len(plan.panel.markers)
        self._columns = plan.panel.markers + plan.panel.covariates
        self._scaling = plan.scales.of_markers(plan.panel.markers)
        self._covariate_scalings = [plan.scales.of(c) for c in plan.panel.covariates]
        subset = plan.screening.subset
        bounds = np.searchsorted(subset.group, np.arange(1, len(plan.groups)))
        self._shown = dict(
            zip(plan.groups, np.split(subset.of(self._columns), bounds), strict=True)
        )

    def __call__(self, groups: list[Group]) -> _Summary | None:
        """One sample from these groups; None if too few of its cells are complete."""
        plan, ranked = self._plan, self._scales.scale == "rank"
        readers = {group: plan.compensation.reader(group.table, self._columns) for group in groups}
        shown = np.concatenate([self._shown[group] for group in groups])
        pilot = self._scaled(
            self._pilot(readers, shown, MOST_RANK_KNOTS if ranked else PILOT_CELLS)
        )
        if len(pilot) < plan.fewest_cells:
            return None
        ranks = NormalScores(pilot) if ranked else None
        if ranks:
            ranks.apply(pilot)
        accumulator = Accumulator(pilot, self._markers, robust=self._scales.robust)

        def read(piece: tuple[Group, slice]) -> Array:
            group, places = piece
            self._advance(places.stop - places.start)
            return self._scaled(readers[group].read(group.at(places)), ranks)

        pieces = [
            (g, places) for g in groups for places in chunks(g.count, len(readers[g].sources))
        ]
        spare_core = len(plan.groups) < thread_count()
        for cells in _one_ahead(read, pieces) if spare_core else map(read, pieces):
            accumulator.add(cells)
        moments = accumulator.moments()
        shown = self._scaled(shown, ranks)
        sample = Sample(
            groups[0].name if len(groups) == 1 else "All cells",
            moments.count,
            moments.freedom,
            moments.mean,
            moments.scatter,
            origin=groups[0].origin if len(groups) == 1 else None,
            **{role: shared_label(groups, role) for role in LABEL_ROLES if role != "sample"},
        )
        return _Summary(sample, moments.set_aside, shown, accumulator.centre(shown))

    @staticmethod
    def _pilot(readers: dict[Group, LinearReader], shown: Array, wanted: int) -> Array:
        """From the random subset where that has enough cells, which spares a pass over the file."""
        total = sum(group.count for group in readers)
        if len(shown) >= min(wanted, total):
            return shown[random_rows(len(shown), wanted)]
        return np.concatenate(
            [
                reader.read(group.at(random_rows(group.count, ceil(wanted * group.count / total))))
                for group, reader in readers.items()
            ]
        )

    def _scaled(self, values: Array, ranks: NormalScores | None = None) -> Array:
        """The complete cells, transformed. `values` is overwritten."""
        values = np.asfortranarray(values)
        self._scaling.apply(values[:, : self._markers])
        for place, scaling in enumerate(self._covariate_scalings, self._markers):
            scaling.apply(values[:, place : place + 1])
        if not np.isfinite(values).all():
            values = values[np.isfinite(values).all(axis=1)]
        if ranks:
            ranks.apply(values)
        return values


def _one_ahead(read: Callable[[Piece], Array], pieces: list[Piece]) -> Iterator[Array]:
    """Reads the next chunk on another thread while the caller sums the last."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(read, pieces[0])
        for piece in pieces[1:]:
            ready, coming = coming, pool.submit(read, piece)
            yield ready.result()
        yield coming.result()


def _prepare_cells(plan: Plan, progress: Progress) -> Prepared:
    assert plan.scales and plan.screening
    total, done, lock = sum(group.count for group in plan.groups), 0, Lock()

    def advance(cells: int) -> None:
        nonlocal done
        with lock:
            done += cells
            progress("Summarising cells", done / total)

    together = [plan.groups] if plan.recipe.pool else [[group] for group in plan.groups]
    summaries = list(filter(None, map_on_threads(_Summariser(plan, advance), together)))
    samples = tuple(summary.sample for summary in summaries)
    _check_outcome(plan, samples)
    markers = plan.panel.markers
    values = np.concatenate([summary.values for summary in summaries], dtype=np.float32)
    cells = Cells(
        values=values[:, : len(markers)],
        centred=np.concatenate([summary.centred for summary in summaries], dtype=np.float32),
        sample=np.repeat(
            np.arange(len(samples), dtype=np.int32), [len(summary.values) for summary in summaries]
        ),
        covariates=values[:, len(markers) :],
    )
    set_aside = sum(summary.set_aside for summary in summaries)
    return Prepared(
        markers=tuple(column.name for column in markers),
        samples=samples,
        cells=cells,
        recipe=plan.recipe.changed(robust=plan.scales.robust),
        channels=tuple(column.header.channel for column in markers),
        covariates=tuple(column.name for column in plan.panel.covariates),
        floor_shares=tuple(plan.screening.floor_shares[column.key] for column in markers),
        spillover=plan.compensation.between(markers),
        steps=describe_steps(plan, samples, set_aside),
        citations=citations(plan),
        notes=plan.checks.notes() + default_notes(plan),
    )


def _check_outcome(plan: Plan, samples: tuple[Sample, ...]) -> None:
    """What the random subset could not show."""
    kept = sum(sample.count for sample in samples)
    unforeseen = sum(plan.kept().values()) - kept
    if kept < FEWEST_CELLS:
        raise InputError(
            f"Too few cells of {plan.files} have a value for every marker. Leave out the columns "
            "that have most gaps."
        )
    if unforeseen > 0 and plan.screening and plan.screening.complete_shares.min() == 1:
        plan.checks.add("missing-values", "info", lost_cells(plan, unforeseen))
    spread = np.add.reduce([np.diag(sample.scatter) for sample in samples])
    broken = ~(np.isfinite(spread) & (spread > 0))
    if broken.any():
        names = listing(plan.panel.markers[at].name for at in np.flatnonzero(broken))
        raise InputError(
            f"{plan.files}: after the transform, the values of {names} are constant or too "
            "large to use. Leave them out."
        )
