"""A study: the tables and side files that were given together."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

import numpy as np

from edgewise.core.arrays import Array
from edgewise.core.limits import Limits
from edgewise.core.progress import Progress, silent
from edgewise.reading.reference import Reference
from edgewise.reading.sources import Reading, Source, read_sources
from edgewise.reading.table import Table

GLANCE_ROWS = 20_000
FEWEST_GLANCE_ROWS = 200
# About a megabyte, so that a chunk stays in the processor's cache from step to step.
CHUNK_VALUES = 2**18

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")


class Study:
    def __init__(self, reading: Reading, limits: Limits, glance_size: int = GLANCE_ROWS) -> None:
        self.reading, self.limits, self.glance_size = reading, limits, glance_size
        self.tables = reading.tables
        self.layout: Literal["cells", "genes-in-rows", "genes-in-columns"] | None = None
        """Known once the study is arranged."""
        self.steps: tuple[str, ...] = ()
        """What arranging it did, for the methods text."""
        self.memory: dict[Hashable, Any] = {}

    @property
    def digest(self) -> str:
        return self.reading.digest

    @cached_property
    def reference(self) -> Reference | None:
        """With the name table's identifiers as aliases."""
        reference, names = self.reading.reference, self.reading.names
        if reference is None or names is None:
            return reference
        known = {name: names[name] for name in reference.names if name in names}
        return reference.model_copy(update={"aliases": known | reference.aliases})

    @cached_property
    def regulators(self) -> list[str] | None:
        regulators, names = self.reading.regulators, self.reading.names or {}
        return regulators and [names.get(name, name) for name in regulators]


def open_study(
    sources: Source | Iterable[Source],
    *,
    attachments: Mapping[Any, Source] | None = None,
    cache_dir: Path | None = None,
    limits: Limits | None = None,
    progress: Progress = silent,
) -> Study:
    limits = limits or Limits()
    reading = read_sources(
        sources, attachments=attachments, cache_dir=cache_dir, limits=limits, progress=progress
    )
    return Study(reading, limits)


def remembered(
    work: Callable[Concatenate[Study, Arguments], Outcome],
) -> Callable[Concatenate[Study, Arguments], Outcome]:
    """Keep the outcome as long as the study lives, so that an edited recipe is quick to inspect."""

    @wraps(work)
    def recall(study: Study, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Outcome:
        key = (work, args, tuple(kwargs.items()))
        if key not in study.memory:
            study.memory[key] = work(study, *args, **kwargs)
        return study.memory[key]

    return recall


def numeric_columns(table: Table) -> list[int]:
    return [index for index, column in enumerate(table.columns) if column.kind == "number"]


def chunks(rows: int, width: int) -> Iterator[slice]:
    step = max(256, CHUNK_VALUES // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def random_rows(rows: int, most: int) -> Array:
    """Ascending, uniform, and the same every time."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False, shuffle=False))


def glance_rows(study: Study, table: Table) -> Array:
    return random_rows(table.rows, max(FEWEST_GLANCE_ROWS, study.glance_size // len(study.tables)))


@remembered
def glance(study: Study, table: Table) -> Array:
    """(rows, columns) a random subset of the table, from which defaults are chosen."""
    rows, columns = glance_rows(study, table), numeric_columns(table)
    values = np.full((len(rows), len(table.columns)), np.nan, order="F")
    values[:, columns] = table.numbers(columns, rows)
    values[np.isinf(values)] = np.nan
    return values
