"""A contrast within each population that has the cells for it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from edgewise.core.errors import InputError
from edgewise.core.messages import Note
from edgewise.core.phrases import counted, listing
from edgewise.models.compare.contrast import Contrast, Row
from edgewise.models.donors.replicates import FEWEST_DEGREES_OF_FREEDOM, Pool, grouped
from edgewise.results.changes import EVERY_CELL
from edgewise.study.prepared import Sample

SPARE_CELLS = 10


@dataclass(frozen=True)
class Stratum:
    """One question's usable rows in one population."""

    comparison: int
    population: str
    contrast: Contrast
    pools: tuple[Pool, ...]


def has_spread(sample: Sample) -> bool:
    return sample.degrees_of_freedom > 0


def by_population(contrast: Contrast) -> dict[str, Contrast]:
    """Largest first. Where populations are what is compared, they stay together."""
    if contrast.question.by == "population":
        return {EVERY_CELL: contrast}
    populations = grouped(contrast.samples, lambda sample: sample.population)
    unnamed = EVERY_CELL if len(populations) == 1 else "Other cells"
    names = sorted(populations, key=lambda name: -sum(s.count for s in populations[name]))

    def within(name: str | None) -> Contrast:
        return contrast.within(lambda sample: sample.population == name)

    return {name or unnamed: within(name) for name in names}


def strata_of(
    contrasts: Sequence[Contrast], markers: Sequence[str]
) -> tuple[list[Stratum], list[Note]]:
    strata, thin, dropped = [], [], []
    for comparison, whole in enumerate(contrasts):
        populations = by_population(whole)
        for population, contrast in populations.items():
            contrast = contrast.within(has_spread)
            pooled = [(row, Pool.of(row.samples)) for row in contrast.rows]
            usable = [(row, pool) for row, pool in pooled if pool.usable]
            kept = replace(contrast, rows=tuple(row for row, _ in usable))
            inside = f" of {population}" if len(populations) > 1 else ""
            if reason := _why_not(kept, pooled, markers):
                thin.append(f"{population} ({reason})" if inside else reason)
                continue
            strata.append(Stratum(comparison, population, kept, tuple(p for _, p in usable)))
            dropped += [
                _left_out(row, pool, contrast, markers, inside)
                for row, pool in pooled
                if not pool.usable
            ]
    if not strata:
        raise InputError(
            f"No links can be compared: {listing(thin, 4)}. Choose fewer markers, or add samples."
        )
    texts = [f"Links and levels were not compared in {listing(thin)}."] if thin else []
    texts += [f"Left out: {listing(dropped, 4)}."] if dropped else []
    several = len({stratum.population for stratum in strata}) > 1
    return strata, [Note(level="info" if several else "warning", text=text) for text in texts]


def _why_not(kept: Contrast, pooled: list[tuple[Row, Pool]], markers: Sequence[str]) -> str | None:
    question = kept.question
    sides: dict[int, list[Sample]] = defaultdict(list)
    cells = dict.fromkeys(range(len(question.levels)), 0.0)
    for row, pool in pooled:
        sides[row.level] += row.samples
        cells[row.level] += pool.degrees_of_freedom * pool.usable
    if len(question.levels) > 2:
        if sum(cells.values()) < 2 * (len(markers) + SPARE_CELLS):
            return f"too few usable cells for {len(markers)} markers"
    else:
        for level, name in enumerate(question.levels):
            whole = Pool.of(sides[level]) if sides[level] else None
            if whole and whole.count > SPARE_CELLS and len(whole.flat_markers):
                return f"{markers[whole.flat_markers[0]]} does not vary in {name}"
            if cells[level] < len(markers) + SPARE_CELLS:
                return f"{name} has too few usable cells for {len(markers)} markers"
    return None if kept.answerable else "too few samples have enough cells"


def _left_out(row: Row, pool: Pool, contrast: Contrast, markers: Sequence[str], inside: str) -> str:
    reason = (
        f"only {counted(pool.count, 'cell')}{inside}"
        if pool.degrees_of_freedom < FEWEST_DEGREES_OF_FREEDOM
        else f"{markers[pool.flat_markers[0]]} does not vary in the cells{inside}"
    )
    return f"“{row.replicate}” in {contrast.question.levels[row.level]} ({reason})"
