"""From the options to the values of the study's columns that they mean."""

from collections.abc import Sequence
from dataclasses import dataclass

from edgewise.core.errors import InputError, LimitError
from edgewise.core.phrases import listing
from edgewise.models.compare.options import CompareOptions
from edgewise.study.factors import (
    baseline_first,
    design_columns,
    find_column,
    in_order,
    is_baseline,
    levels_of,
    spelled,
    value_of,
)
from edgewise.study.prepared import Sample

MOST_QUESTIONS = 40


@dataclass(frozen=True)
class Question:
    by: str
    levels: tuple[str, ...]
    """Two, or a trend's values in order."""
    across: str | None = None
    groups: tuple[str, ...] = ()
    """The two values of `across` between which the change may differ."""

    def takes(self, sample: Sample) -> bool:
        grouped = self.across is None or value_of(sample, self.across) in self.groups
        return grouped and value_of(sample, self.by) in self.levels

    def level_of(self, sample: Sample) -> int:
        return self.levels.index(value_of(sample, self.by))

    def group_of(self, sample: Sample) -> int:
        return self.groups.index(value_of(sample, self.across)) if self.across else 0


def questions_of(samples: Sequence[Sample], options: CompareOptions) -> list[Question]:
    by, asked = _trend(samples, options) if options.along else _pairs(samples, options)
    if options.across is None:
        questions = [Question(by, levels) for levels in asked]
    else:
        across = _column(samples, options.across)
        if across == by:
            raise InputError(f"{by} is compared already. Name another column for the groups.")
        first, *others = baseline_first(levels_of(samples, across))
        questions = [Question(by, own, across, (first, other)) for own in asked for other in others]
    if len(questions) > MOST_QUESTIONS:
        raise LimitError(
            f"That makes {len(questions)} comparisons, and one run takes {MOST_QUESTIONS}. Keep "
            "fewer values with where."
        )
    return questions


def _column(samples: Sequence[Sample], name: str) -> str:
    column = find_column(samples, name)
    if column is None:
        raise InputError(f'This study has no design column "{name}"{_known(samples)}')
    if len(levels := levels_of(samples, column)) < 2:
        raise InputError(f"{column} is {levels[0]} in every sample, so nothing can be compared.")
    return column


def _known(samples: Sequence[Sample], columns: Sequence[str] = ()) -> str:
    """The end of a message, with the values that there are."""
    known = [
        f"{column} is {listing(levels, 12)}"
        for column in columns or [*design_columns(samples), "population"]
        if (levels := levels_of(samples, column))
    ]
    if known:
        return f": {'; '.join(known)}."
    return '. Add a column called "condition" to the table, or to a sample sheet.'


def _trend(samples: Sequence[Sample], options: CompareOptions) -> tuple[str, list[tuple[str, ...]]]:
    by = _column(samples, options.along or "")
    levels = levels_of(samples, by)
    if options.order:
        given = [spelled(name, levels) for name in options.order]
        ordered = list(dict.fromkeys(filter(None, given)))
        if len(ordered) < max(2, len(given)):
            raise InputError(
                f"order must name two or more values, once each{_known(samples, [by])}"
            )
    elif not (ordered := in_order(levels) or []):
        raise InputError(
            f"The values of {by} ({listing(levels)}) have no plain order. List them in order."
        )
    return by, [tuple(ordered)]


def _pairs(samples: Sequence[Sample], options: CompareOptions) -> tuple[str, list[tuple[str, ...]]]:
    names = options.between or ((options.control,) if options.control else ())
    columns = [*design_columns(samples), "population"]
    if options.by or not names:
        if not options.by and not levels_of(samples, columns[0]):
            raise InputError(f"This study has no conditions to compare{_known(samples)}")
        columns = [_column(samples, options.by or columns[0])]
    holding = {
        column: found
        for column in columns
        if all(found := [spelled(name, levels_of(samples, column)) or "" for name in names])
    }
    quoted = " and ".join(f'"{name}"' for name in names)
    if not holding:
        where = f"{columns[0]} does not hold" if options.by else "No design column holds"
        raise InputError(f"{where} {quoted}{_known(samples, columns)}")
    if len(holding) > 1:
        raise InputError(f"{listing(holding)} each hold {quoted}. Say which to compare with by.")
    ((by, found),) = holding.items()
    if len(found) == 2:
        if found[0] == found[1]:
            raise InputError(f'Both sides of the comparison are "{found[0]}". Name two values.')
        return by, [tuple(found)]
    levels = baseline_first(levels_of(samples, _column(samples, by)))
    if not (found or len(levels) == 2 or in_order(levels) or is_baseline(levels[0])):
        raise InputError(f"Name two values with between, or the control{_known(samples, [by])}")
    control = found[0] if found else levels[0]
    return by, [(control, level) for level in levels if level != control]
