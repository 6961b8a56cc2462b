"""Counts once the cells that are in two files: a parent and its child, a whole and its parts."""

from dataclasses import replace
from math import isqrt

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.phrases import counted, listing
from edgewise.reading.table import Rows, Table
from edgewise.study.checks import Findings, check
from edgewise.study.plan.plan import Plan
from edgewise.study.plan.selection import keeping
from edgewise.study.study import Study, chunks, remembered

Layout = tuple[tuple[Table, tuple[int, ...]], ...]
"""Each table, and where it has the measured columns."""


def count_cells_once(plan: Plan) -> Findings[Plan]:
    recipe, tables = plan.recipe, list(dict.fromkeys(group.table for group in plan.groups))
    if len(tables) < 2 or recipe.keep_copies or not recipe.corrects(recipe.clean):
        return plan
    layout = tuple((t, tuple(c.positions[t] for c in plan.panel.measured)) for t in tables)
    if not (repeated := _repeated_rows(plan.study, layout)):
        return plan
    lost = sum(int(rows.sum()) for rows in repeated.values())
    yield check(
        "shared-cells",
        "warning",
        f"{counted(lost, 'cell')} of {listing((table.name for table in repeated), 3)} are in "
        "another file too, as when a population is given with its parent.",
        "Each was counted once.",
        {"Count them twice": recipe.changed(keep_copies=True)},
    )
    plan = keeping(plan, lambda t: ~repeated[t] if t in repeated else np.ones(t.rows, bool))
    return replace(plan, repeated=lost)


@remembered
def _repeated_rows(study: Study, layout: Layout) -> dict[Table, Array]:
    """The larger file keeps the shared cells, unless smaller ones hold all of its cells."""
    prints = {
        table: np.concatenate([_prints(table, at, rows) for rows in chunks(table.rows, len(at))])
        for table, at in sorted(_suspects(layout), key=lambda entry: -entry[0].rows)
    }
    repeated = {}
    for table, own in list(prints.items()):
        if _among(own, [prints[t] for t in prints if t.rows < table.rows]).all():
            repeated[table] = np.ones(table.rows, bool)
            del prints[table]
    earlier: list[Array] = []
    for table, own in prints.items():
        if (shared := _among(own, earlier)).any():
            repeated[table] = shared
        earlier.append(own)
    return repeated


def _among(own: Array, others: list[Array]) -> Array:
    """Coarse values agree by chance, as often between files as within one."""
    pool = pd.Series(np.concatenate([np.empty(0, np.uint64), *(np.unique(o) for o in others)]))
    shared = pd.Series(own).isin(pool).to_numpy()
    by_chance = pd.Series(own).duplicated().mean() * max(1, len(pool) / len(own))
    return shared & (shared.sum() >= max(5, 10 * by_chance * len(own)))


def _suspects(layout: Layout) -> Layout:
    """Samples of 6√n rows from a file and from its child have about 36 in common."""
    most = 6 * isqrt(max(table.rows for table, _ in layout))
    rng = np.random.default_rng(0)
    samples = [
        np.unique(_prints(t, at, np.sort(rng.choice(t.rows, min(t.rows, most), replace=False))))
        for t, at in layout
    ]
    owners = np.repeat(np.arange(len(layout)), [len(sample) for sample in samples])
    twice = pd.Series(np.concatenate(samples)).duplicated(keep=False).to_numpy()
    suspects = set(owners[twice].tolist())
    # A small part of a concatenation is easily missed, and matters once the others are found.
    largest = max((layout[at][0].rows for at in suspects), default=0)
    return tuple(entry for entry in layout if entry[0].rows <= largest)


def _prints(table: Table, positions: tuple[int, ...], rows: Rows) -> Array:
    values = table.numbers(positions, rows).clip(-1e38, 1e38).astype(np.float32)
    factors = np.random.default_rng(0).integers(2**63, size=len(positions), dtype=np.uint64)
    return values.view(np.uint32).astype(np.uint64) @ (factors | np.uint64(1))
