"""Image analysis gives each marker many statistics, in several parts of the cell. One is used."""

import re
from collections import defaultdict
from dataclasses import replace

from edgewise.reading.assembled import ANNOTATION, Assembled, Part
from edgewise.reading.table import Table
from edgewise.study.arrange.choices import EVERY_COLUMN, Offer
from edgewise.study.detect.vocabulary import is_geometry, non_marker_positions
from edgewise.study.study import Study, numeric_columns, remembered

OTHER_STATISTIC = "another statistic"

_TYPICAL = r"mean|average|avg|median"
_OTHER = (
    r"min(?:imum)?|max(?:imum)?|std?[ ._]?dev\.?|std|sd|mad|var(?:iance)?|sum|integrated|total"
    r"|range|(?:lower|upper)?quartile|percentile|edge|positive|classification|completeness"
)
_WHOLE = r"(?:whole|entire)[ ._]?cell|cells?"
_PART = r"nuc(?:leus|lei|lear)?|cyto(?:plasm(?:ic)?)?|membrane|ring"
_WORD = rf"{_TYPICAL}|{_OTHER}|{_WHOLE}|{_PART}|intensity|pixel|mask"
# Words may run together, as in MeanIntensity, but are never part of a marker's name.
_WORDS = re.compile(rf"(?<![a-z0-9])(?:{_WORD})+(?![a-z0-9])", re.I)
_SEPARATORS = " _:.,-"


@remembered
def offer_statistics(study: Study, table: Table) -> Offer | None:
    if any(column.channel or column.gene or "|" in column.name for column in table.columns):
        return None
    families: dict[str, dict[str, int]] = defaultdict(dict)
    for at in numeric_columns(table):
        header = table.columns[at].name
        subject = re.sub(f"([{_SEPARATORS}])[{_SEPARATORS}]+", r"\1", _WORDS.sub("", header))
        if (subject := subject.strip(_SEPARATORS)) and not is_geometry(subject):
            families[" ".join(_WORDS.findall(header)).lower()].setdefault(subject, at)
    families = {
        label: own
        for label, own in families.items()
        if any(
            len(own.keys() & other.keys()) >= max(2, len(own) / 2 if label else 0)
            for other in families.values()
            if other is not own
        )
    }
    # ERK beside total ERK is another antibody, not another statistic.
    if not families.keys() - {"", "total"}:
        return None
    # Two markers in the nucleus and in the cytoplasm, beside many others, are four markers.
    statistics = {at for own in families.values() for at in own.values()}
    others = set(numeric_columns(table)) - statistics - set(non_marker_positions(table))
    if len(others) > len(statistics):
        return None
    ranks = {label: _rank(label) for label in families}
    ranked = sorted(families, key=ranks.__getitem__)
    best = ranks[ranked[0]]
    # Without the whole cell, the nucleus and the cytoplasm are equally likely.
    likely = [label for label in ranked if ranks[label] == best][: None if best[1] else 1]
    options = {
        label or "plain": _with_family(table, families[label], statistics) for label in ranked
    }
    return Offer(options | {EVERY_COLUMN: table}, [label or "plain" for label in likely])


def _rank(label: str) -> tuple[bool, ...]:
    def has(words: str) -> bool:
        return bool(re.search(words, label, re.I))

    return has(_OTHER), has(_PART), has("median"), bool(label) and not has(_TYPICAL)


def _with_family(table: Table, family: dict[str, int], statistics: set[int]) -> Table:
    units = {subject.rpartition("(")[2] for subject in family}
    shared = f"({units.pop()}" if len(units) == 1 else ""
    names = {at: subject.removesuffix(shared).strip() for subject, at in family.items()}
    return Assembled(
        table,
        (
            Part(table, at, replace(column, name=names[at], written=column.name))
            if at in names
            else Part(
                table,
                at,
                replace(column, aside=OTHER_STATISTIC if at in statistics else ANNOTATION),
            )
            for at, column in enumerate(table.columns)
        ),
        of_cells=True,
    )
