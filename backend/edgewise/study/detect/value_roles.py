"""Tells markers from identifiers, labels and 0/1 indicators by their values."""

import re

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.reading.table import Table
from edgewise.study.detect.counts import no_fractions
from edgewise.study.detect.headers import fold
from edgewise.study.detect.vocabulary import (
    BARCODE_REASON,
    CLUSTERING,
    DESIGN_NAMES,
    IDENTIFIER_REASON,
    TIME_REASON,
    label_role,
    names_a_population,
    non_marker_positions,
)
from edgewise.study.recipe import Role
from edgewise.study.study import Study, chunks, glance, glance_rows, remembered

MOST_UNNAMED_LEVELS = 1_000
# More clusters than this cut through cell types, and centring in them would erase true links.
MOST_CLUSTERS = 50
FEWEST_ROWS_A_LEVEL = 10
# Text, or a name such as dose, needs fewer repeats to pass for a label.
FEWEST_REPEATS = 3
# The share of a marker's variance that groups must explain for it to matter.
NOTABLE_SHIFT = 0.01
MOST_CODES = 24
# A column called time, id or barcode may hold time points, donors or wells.
MAY_BE_LABELS = (TIME_REASON, IDENTIFIER_REASON, BARCODE_REASON)
_IDENTIFIER_ENDING = re.compile(r"(?i:(^|[ _.])(u?id|idx|index|number))$|[a-z](ID|Id|Idx|Index)$")


def role_from_values(
    study: Study, name: str, numeric: bool, positions: dict[Table, int], by_name: str
) -> tuple[Role, str]:
    """A column's role and the reason. `by_name` is why its name rules it out, if it does."""
    if by_name and by_name not in MAY_BE_LABELS:
        return "ignore", by_name
    if numeric and (found := _role_of_numbers(study, name, positions, by_name)):
        return found
    role, reason = _role_of_labels(study, name, positions, by_name)
    if role == "ignore":
        reason = by_name or reason or ("labels" if numeric else "text")
    return role, reason


def _role_of_numbers(
    study: Study, name: str, positions: dict[Table, int], by_name: str
) -> tuple[Role, str] | None:
    """None where the numbers are labels."""
    parts = [glance(study, table)[:, at] for table, at in positions.items()]
    parts = [part[~np.isnan(part)] for part in parts]
    values = np.concatenate(parts)
    if not len(values):
        return "ignore", by_name or "no values"
    whole, distinct = no_fractions(values), len(pd.unique(values))
    repeated = distinct <= len(values) / FEWEST_ROWS_A_LEVEL
    if by_name == IDENTIFIER_REASON:
        # NO, with fractions, is nitric oxide.
        return ("marker", "") if not whole and fold(name) == "no" else _unless(repeated, by_name)
    if by_name:
        clock = any(table.columns[at].ceiling for table, at in positions.items())
        return _unless(distinct <= MOST_CODES and repeated and not clock, by_name)
    named = label_role(name)
    by_design = named or DESIGN_NAMES.fullmatch(fold(name))
    if (named and whole) or (by_design and distinct <= len(values) / FEWEST_REPEATS):
        return None
    if np.isin(values, (0, 1)).all() and _is_indicator(positions):
        return "indicator", "only 0 and 1"
    if distinct == 1 or (not whole and not repeated):
        return "marker", ""
    if whole and all(_numbers_rows(name, part) for part in parts):
        return "ignore", IDENTIFIER_REASON
    rising = whole and all(map(_counts_up, parts))
    coded = repeated and distinct <= MOST_CODES and _has_no_tail(values)
    if not (rising or coded or all(map(_comes_in_blocks, parts))):
        return "marker", ""
    # Sorting puts a marker in order too, but leaves it like the markers beside it.
    if any(_has_peers(study, table, at) for table, at in positions.items()):
        return "marker", ""
    return ("ignore", IDENTIFIER_REASON) if rising else None


def _unless(labels: bool, reason: str) -> tuple[Role, str] | None:
    return None if labels else ("ignore", reason)


def _role_of_labels(
    study: Study, name: str, positions: dict[Table, int], by_name: str
) -> tuple[Role, str]:
    named, designed = label_role(name), DESIGN_NAMES.fullmatch(fold(name))
    labels = {
        table: table.labels(at, glance_rows(study, table)).codes for table, at in positions.items()
    }
    rows = sum(map(len, labels.values()))
    levels = [len(np.unique(codes)) for codes in labels.values()]
    if sum(levels) > max(rows / 2, len(levels)):
        return "ignore", IDENTIFIER_REASON
    if CLUSTERING.search(fold(name)) and max(levels) > MOST_CLUSTERS:
        return "ignore", "too fine a clustering"
    if named:
        return named[0], "by its name"
    few = max(levels) <= MOST_UNNAMED_LEVELS and sum(levels) <= rows / FEWEST_REPEATS
    # It stands for the condition only where no file name or sample sheet could give one.
    alone = len(study.tables) == 1 and not study.reading.samples
    role: Role = "condition" if alone else "design"
    if by_name in (IDENTIFIER_REASON, BARCODE_REASON) or re.match("rep|file|id$", fold(name)):
        role = "sample"
    if few and names_a_population(name) and any(_is_text(t, at) for t, at in positions.items()):
        return "population", "by its name"
    if designed:
        return role, "by its name"
    if few and any(_shifts_markers(study, table, codes) for table, codes in labels.items()):
        return role, "markers differ between its values"
    return "ignore", ""


def _is_text(table: Table, position: int) -> bool:
    return table.columns[position].kind == "text"


def _is_indicator(positions: dict[Table, int]) -> bool:
    """Reads every row, since a rare condition can miss the random subset."""
    seen: set[float] = set()
    for table, at in positions.items():
        for rows in chunks(table.rows, 1):
            values = table.numbers([at], rows)[:, 0]
            seen.update(pd.unique(values[~np.isnan(values)])[:3].tolist())
            if not seen <= {0, 1}:
                return False
    return len(seen) == 2


def _numbers_rows(name: str, values: Array) -> bool:
    """Whole numbers that rise in equal steps, or never repeat under a name such as cell_idx."""
    if len(values) < 8:
        return False
    steps = np.diff(values)
    named = _IDENTIFIER_ENDING.search(name) and len(pd.unique(values)) == len(values)
    return bool(named or (steps[0] > 0 and (steps == steps[0]).all()))


def _counts_up(values: Array) -> bool:
    """They only rise, or number shuffled rows."""
    if len(values) < 8:
        return False
    return bool((np.diff(values) > 0).all() or (np.diff(np.sort(values)) == 1).all())


def _has_no_tail(values: Array) -> bool:
    """Every code is used often, where counts thin out into rare values."""
    counts = np.unique(values, return_counts=True)[1]
    return bool(counts.min() >= max(FEWEST_ROWS_A_LEVEL, len(values) / 100))


def _has_peers(study: Study, table: Table, position: int) -> bool:
    """Whether most other measured columns are like this one in kind, values and range."""
    kinds = dict(_kinds(study, table))
    if position not in kinds:
        return False
    whole, distinct, size = kinds.pop(position)
    alike = [
        own == whole and 1 / 3 <= count / distinct <= 3 and 1 / 10 <= spread / size <= 10
        for own, count, spread in kinds.values()
    ]
    return distinct > 2 and 2 * sum(alike) > len(alike)


@remembered
def _kinds(study: Study, table: Table) -> dict[int, tuple[bool, int, float]]:
    """Whether each measured column is whole, its number of values and their range."""
    technical, kinds = set(non_marker_positions(table)), {}
    for at, column in enumerate(glance(study, table).T):
        values = pd.unique(column[~np.isnan(column)])
        if len(values) > 1 and at not in technical and not label_role(table.columns[at].name):
            kinds[at] = no_fractions(values), len(values), np.ptp(values)
    return kinds


def _comes_in_blocks(values: Array) -> bool:
    """Few values, each in one stretch of rows, as a dose in stacked files."""
    stretches = 1 + np.count_nonzero(np.diff(values))
    few = stretches <= min(MOST_UNNAMED_LEVELS, len(values) / (2 * FEWEST_ROWS_A_LEVEL))
    counts = np.unique(values, return_counts=True)[1]
    return bool(few and stretches == len(counts) and np.quantile(counts, 0.05) > FEWEST_REPEATS)


def _shifts_markers(study: Study, table: Table, codes: Array) -> bool:
    """A Kruskal-Wallis test on each measured column, as strict as the number of rows allows."""
    frame = pd.DataFrame(glance(study, table)).drop(columns=non_marker_positions(table))
    ranks = frame.loc[:, frame.nunique() > len(np.unique(codes))].rank()
    explained = (ranks.groupby(codes).transform("mean").var() / ranks.var()).max()
    degrees_of_freedom, strictness = len(np.unique(codes)) - 1, min(12, len(codes) / 8)
    by_chance = degrees_of_freedom + 2 * np.sqrt(degrees_of_freedom * strictness) + 2 * strictness
    return bool(explained > max(NOTABLE_SHIFT, by_chance / len(codes)))
