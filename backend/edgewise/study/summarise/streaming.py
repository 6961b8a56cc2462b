"""Reads every kept cell once, chunk by chunk, into its sample's scatter matrix."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from math import ceil
from threading import Lock

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.parts import map_parts
from edgewise.core.progress import Progress
from edgewise.core.threads import Outcome, Piece, thread_count
from edgewise.stats.scatter import Accumulator
from edgewise.study.plan.compensation import LinearReader
from edgewise.study.plan.group import Group
from edgewise.study.plan.plan import Plan
from edgewise.study.study import chunks, random_rows
from edgewise.study.summarise.subgroups import (
    Share,
    Summary,
    Tube,
    Unused,
    by_population,
    by_subgroup,
    finished,
    joined,
    subgroups_of,
)
from edgewise.study.transforms import MOST_RANK_KNOTS, NormalScores

PILOT_CELLS = 4_096
MIXED_PILOT_CELLS = 16_384

# Takes and gives (cells, markers then covariates), and may overwrite what it takes.
ChunkStep = Callable[[Array], Array]


def summarise_samples(plan: Plan, progress: Progress) -> tuple[list[Summary], Counter[Unused]]:
    """Of each population in each tube that has enough complete cells, and the events not used."""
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
    outcomes = map_parts(summarise, samples, tuple[list[Share], Counter[Unused]], _rules_of(plan))
    found = [summary for own, _ in outcomes for summary in own]
    summaries = by_population(plan, finished(found, partial(new_accumulator, plan)))
    return summaries, sum((unused for _, unused in outcomes), Counter())


def _rules_of(plan: Plan) -> object:
    """Another processor may round its way to other gates or populations."""
    labels = plan.cell_types and zlib.crc32(plan.cell_types.subset.tobytes())
    columns = [column.key for column in plan.panel.measured]
    return plan.recipe.model_dump_json(), columns, [group.count for group in plan.groups], labels


def new_accumulator(plan: Plan, pilot: Array) -> Accumulator:
    return Accumulator(pilot, len(plan.panel.markers), robust=plan.scales.robust, noise=plan.noise)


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
        complete_cells,
    ]


def _in_place(change: Callable[[Array], None], columns: slice = slice(None)) -> ChunkStep:
    def step(values: Array) -> Array:
        change(values[:, columns])
        return values

    return step


def complete_cells(values: Array) -> Array:
    known = np.isfinite(values)
    return values if known.all() else values[known.all(axis=1)]


def through(steps: list[ChunkStep], values: Array) -> Array:
    return reduce(lambda chunk, step: step(chunk), steps, values)


def _summarise(
    plan: Plan, steps: list[ChunkStep], advance: Callable[[int], None], subsets: dict[Group, Array]
) -> tuple[list[Share], Counter[Unused]]:
    """One tube from these groups. Its own rules are learned on a pilot, before the pass."""
    groups, ranked = list(subsets), plan.scales.scale == "rank"
    readers = {g: plan.compensation.reader(g.table, plan.panel.measured) for g in groups}

    def sort(parts: dict[Group, Array]) -> tuple[Array, Array]:
        cells = {group: through(steps, values) for group, values in parts.items()}
        subgroups = [subgroups_of(plan, group, values) for group, values in cells.items()]
        return joined(list(cells.values())), np.concatenate(subgroups)

    mixed = plan.cell_types and any(len(plan.cell_types.rules[g][0].subgroups) > 1 for g in groups)
    wanted = MOST_RANK_KNOTS if ranked else MIXED_PILOT_CELLS if mixed else PILOT_CELLS
    pilot = sort(_pilot(readers, subsets, wanted))
    if len(pilot[0]) < plan.fewest_cells:
        return [], Counter()
    rank = _in_place(NormalScores(pilot[0]).apply) if ranked else np.asarray
    tube = Tube(plan, groups, partial(new_accumulator, plan), rank(pilot[0]), pilot[1])

    def read(piece: tuple[Group, slice]) -> list[tuple[int, Array]]:
        group, places = piece
        advance(places.stop - places.start)
        cells, subgroups = sort({group: readers[group].read(group.at(places))})
        return list(by_subgroup(rank(cells), subgroups))

    pieces = [(g, places) for g in groups for places in chunks(g.count, len(readers[g].sources))]
    spare_core = len(plan.groups) < thread_count()
    for chunk in _one_ahead(read, pieces) if spare_core else map(read, pieces):
        for subgroup, cells in chunk:
            tube.add(subgroup, cells)
    shown, subgroups = sort(subsets)
    return tube.summaries(rank(shown), subgroups), tube.unused


def _pilot(
    readers: dict[Group, LinearReader], subsets: dict[Group, Array], wanted: int
) -> dict[Group, Array]:
    """From the random subset where that has enough cells, which spares a pass over the file."""
    total, shown = sum(group.count for group in readers), sum(map(len, subsets.values()))
    if shown >= min(wanted, total):
        chosen = np.isin(np.arange(shown), random_rows(shown, wanted))
        masks = np.split(chosen, np.cumsum([len(own) for own in subsets.values()])[:-1])
        return {g: own[mask] for (g, own), mask in zip(subsets.items(), masks, strict=True)}
    return {
        group: reader.read(group.at(random_rows(group.count, ceil(wanted * group.count / total))))
        for group, reader in readers.items()
    }


def _one_ahead(read: Callable[[Piece], Outcome], pieces: list[Piece]) -> Iterator[Outcome]:
    """Reads the next chunk on another thread while the caller sums the last."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(read, pieces[0])
        for piece in pieces[1:]:
            ready, coming = coming, pool.submit(read, piece)
            yield ready.result()
        yield coming.result()
