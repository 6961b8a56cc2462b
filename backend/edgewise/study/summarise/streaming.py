"""Reads every kept cell once, chunk by chunk, into its sample's scatter matrix."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial, reduce
from math import ceil
from threading import Lock

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.progress import Progress
from edgewise.core.threads import Piece, map_on_threads, thread_count
from edgewise.stats.scatter import Accumulator
from edgewise.study.plan.compensation import LinearReader
from edgewise.study.plan.group import Group, sample_labels
from edgewise.study.plan.plan import Plan
from edgewise.study.prepared import Sample
from edgewise.study.study import chunks, random_rows
from edgewise.study.transforms import MOST_RANK_KNOTS, NormalScores

PILOT_CELLS = 4_096

# Takes and gives (cells, markers then covariates), and may overwrite what it takes.
ChunkStep = Callable[[Array], Array]


@dataclass(frozen=True)
class Summary:
    sample: Sample
    values: Array
    """Its part of the random subset: markers, then covariates."""
    centred: Array


def summarise_samples(plan: Plan, progress: Progress) -> list[Summary]:
    """Of the samples that have enough complete cells."""
    total, done, lock = sum(group.count for group in plan.groups), 0, Lock()

    def advance(cells: int) -> None:
        nonlocal done
        with lock:
            done += cells
            progress("Summarising cells", done / total)

    bounds = np.searchsorted(plan.subset.group, np.arange(1, len(plan.groups)))
    parts = np.split(plan.subset.of(plan.panel.measured), bounds)
    shown = list(zip(plan.groups, parts, strict=True))
    samples = [dict(shown)] if plan.recipe.pool else [{group: part} for group, part in shown]
    summarise = partial(_summarise, plan, chunk_steps(plan), advance)
    return list(filter(None, map_on_threads(summarise, samples)))


def chunk_steps(plan: Plan) -> list[ChunkStep]:
    """What happens to compensated linear values on their way into a scatter matrix."""
    markers = len(plan.panel.markers)
    return [
        np.asfortranarray,
        _in_place(plan.scales.of_markers(plan.panel.markers).apply, slice(markers)),
        *(
            _in_place(plan.scales.of(column).apply, slice(at, at + 1))
            for at, column in enumerate(plan.panel.covariates, markers)
        ),
        _complete_cells,
    ]


def _in_place(change: Callable[[Array], None], columns: slice = slice(None)) -> ChunkStep:
    def step(values: Array) -> Array:
        change(values[:, columns])
        return values

    return step


def _complete_cells(values: Array) -> Array:
    known = np.isfinite(values)
    return values if known.all() else values[known.all(axis=1)]


def _through(steps: list[ChunkStep], values: Array) -> Array:
    return reduce(lambda chunk, step: step(chunk), steps, values)


def _summarise(
    plan: Plan, steps: list[ChunkStep], advance: Callable[[int], None], subsets: dict[Group, Array]
) -> Summary | None:
    """One sample from these groups. Its own rules are learned on a pilot, before the pass."""
    groups, ranked = list(subsets), plan.scales.scale == "rank"
    readers = {g: plan.compensation.reader(g.table, plan.panel.measured) for g in groups}
    shown = np.concatenate(list(subsets.values()))
    pilot = _through(steps, _pilot(readers, shown, MOST_RANK_KNOTS if ranked else PILOT_CELLS))
    if len(pilot) < plan.fewest_cells:
        return None
    if ranked:
        steps = [*steps, _in_place(NormalScores(pilot).apply)]
        pilot = steps[-1](pilot)
    accumulator = Accumulator(pilot, len(plan.panel.markers), robust=plan.scales.robust)

    def read(piece: tuple[Group, slice]) -> Array:
        group, places = piece
        advance(places.stop - places.start)
        return _through(steps, readers[group].read(group.at(places)))

    pieces = [(g, places) for g in groups for places in chunks(g.count, len(readers[g].sources))]
    spare_core = len(plan.groups) < thread_count()
    for cells in _one_ahead(read, pieces) if spare_core else map(read, pieces):
        accumulator.add(cells)
    moments, shown = accumulator.moments(), _through(steps, shown)
    sample = Sample(
        groups[0].name if len(groups) == 1 else "All cells",
        **vars(moments),
        **sample_labels(groups),
    )
    return Summary(sample, shown, accumulator.centre(shown))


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


def _one_ahead(read: Callable[[Piece], Array], pieces: list[Piece]) -> Iterator[Array]:
    """Reads the next chunk on another thread while the caller sums the last."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(read, pieces[0])
        for piece in pieces[1:]:
            ready, coming = coming, pool.submit(read, piece)
            yield ready.result()
        yield coming.result()
