"""Matches columns across files, and gives each the role that its name and values suggest."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edgewise.reading.assembled import ANNOTATION
from edgewise.reading.table import Table, number_repeats
from edgewise.study.detect.headers import REPORTER, Header, fold, parse_headers
from edgewise.study.detect.value_roles import role_from_values
from edgewise.study.detect.vocabulary import (
    DESIGN_NAMES,
    EMPTY_REASON,
    SCATTER_REASON,
    TWICE_REASON,
    WIDTH_REASON,
    label_role,
    non_marker_reasons,
)
from edgewise.study.recipe import MarkerClass, Role
from edgewise.study.study import Study, remembered

# Of a dye's measures, earlier ones are preferred: areas, then those with the widest range.
MEASURES = ("a", "area", "loga", "intlog", "log", "logh", "lina", "intlin", "", "h", "hlin", "lin")


@dataclass(frozen=True)
class StudyColumn:
    key: str
    name: str
    header: Header
    numeric: bool
    positions: dict[Table, int]
    written: set[str | None]
    """Its headers and channels in all the files."""
    role: Role = "marker"
    reason: str = ""
    cofactor: float | None = None
    marker_class: MarkerClass | None = None
    insisted: bool = False
    """The user chose its role, so only a fault that prevents the fit overrules it."""

    def ignored(self, reason: str) -> "StudyColumn":
        return replace(self, role="ignore", reason=reason)


@remembered
def study_columns(study: Study) -> list[StudyColumn]:
    columns = [_with_value_role(study, column) for column in _match(study)]
    return _one_column_a_role(columns)


def find_column(columns: Sequence[StudyColumn], name: str) -> StudyColumn | None:
    """By name, header or channel; exact spellings first, and columns in use before the others."""
    ranked = sorted(columns, key=lambda column: column.role == "ignore")
    for same in (str, fold):
        wanted = same(name)
        for spellings in (_names, _headers):
            for column in ranked:
                if any(spelling and same(spelling) == wanted for spelling in spellings(column)):
                    return column
    return None


def _names(column: StudyColumn) -> list[str]:
    return [column.key, column.name]


def _headers(column: StudyColumn) -> list[str | None]:
    return [*column.written, column.header.channel, column.header.name, column.header.dye]


def _match(study: Study) -> list[StudyColumn]:
    """By name; a channel that one file leaves unlabelled takes its name from the others."""
    described: dict[tuple[object, ...], list[tuple[str, Header, str]]] = {}
    descriptions = {}
    for table in study.tables:
        spillover = study.reading.spillover or table.spillover
        unmixed = frozenset(map(fold, spillover.channels if spillover else ()))
        layout = table.columns, unmixed
        if layout not in described:
            described[layout] = _describe(parse_headers(table.columns), unmixed)
        descriptions[table] = described[layout]
    by_channel: dict[str, dict[str, tuple[str, Header, str]]] = defaultdict(dict)
    for name, header, reason in (entry for entries in described.values() for entry in entries):
        if header.labelled and header.channel:
            by_channel[header.channel].setdefault(fold(name), (name, header, reason))

    matched: dict[tuple[str, int], StudyColumn] = {}
    for table in study.tables:
        entries = descriptions[table]
        own = {fold(name) for name, _, _ in entries}
        seen: Counter[str] = Counter()
        for position, (name, header, reason) in enumerate(entries):
            labels = by_channel.get(header.channel or "", {})
            if not header.labelled and len(labels) == 1 and not own & set(labels):
                ((name, header, reason),) = labels.values()
            seen[fold(name)] += 1
            numeric = table.columns[position].kind == "number"
            role: Role = "ignore" if reason else "marker"
            new = StudyColumn(name, name, header, numeric, {}, set(), role, reason)
            identity = fold(name), seen[fold(name)]
            column = matched.setdefault(identity, new)
            column.positions[table] = position
            given = table.columns[position]
            column.written.update((given.name, given.channel, given.written))
            # A control labels no channel, and so cannot show which are empty.
            if reason == EMPTY_REASON and not column.reason:
                column = matched[identity] = column.ignored(reason)
            if column.numeric and not numeric:
                matched[identity] = replace(column, numeric=False)
    keys = number_repeats(column.key for column in matched.values())
    return [
        replace(column, key=key, name=key)
        for key, column in zip(keys, matched.values(), strict=True)
    ]


def _describe(headers: list[Header], unmixed: frozenset[str]) -> list[tuple[str, Header, str]]:
    """Each column's name within its file, and why it is no marker.

    `unmixed` are the channels of the spillover matrix.
    """
    reasons = non_marker_reasons(headers)
    dyes = defaultdict(list)
    for position, header in enumerate(headers):
        if reasons[position] != WIDTH_REASON:
            dyes[header.dye].append(position)
    usual = Counter(header.measure for header, why in zip(headers, reasons, strict=True) if not why)

    def preference(position: int) -> tuple[object, ...]:
        header = headers[position]
        rank = MEASURES.index(header.measure) if header.measure in MEASURES else len(MEASURES)
        rare = 2 * usual[header.measure] <= max(usual.values(), default=0)
        if reasons[position] == SCATTER_REASON:
            return (rank,)
        mixed = fold(header.channel or header.text) not in unmixed
        return not header.compensated, mixed, not header.labelled, rare, rank

    for positions in dyes.values():
        best = min(positions, key=preference)
        form = headers[best].measure, headers[best].compensated
        reasons[best] = reasons[best] or next((reasons[at] for at in positions if reasons[at]), "")
        label = next((headers[at].name for at in positions if headers[at].labelled), None)
        if label and not headers[best].labelled:
            channel = headers[best].channel or headers[best].text
            headers[best] = replace(headers[best], name=label, channel=channel, labelled=True)
        for position in positions:
            if (headers[position].measure, headers[position].compensated) != form:
                reasons[position] = TWICE_REASON

    candidates = [at for at, reason in enumerate(reasons) if not reason]
    for at in _empty_channels(headers, candidates):
        reasons[at] = EMPTY_REASON
    return list(zip(_distinct_names(headers, reasons), headers, reasons, strict=True))


def _empty_channels(headers: list[Header], candidates: list[int]) -> list[int]:
    """The channels that name no marker, where others do."""
    # A channel that is just called ratio or FlowSOM says nothing of the others.
    named = [
        header
        for header in (headers[at] for at in candidates)
        if header.labelled and header.channel not in (None, header.name)
    ]
    beside = sum(header.separately_labelled for header in named) > 1
    return [
        at
        for at in (candidates if len(named) > 1 else ())
        if not (headers[at].labelled or REPORTER.search(headers[at].name))
        and (headers[at].bare_detector or (beside and (headers[at].channel or headers[at].measure)))
    ]


def _distinct_names(headers: list[Header], reasons: list[str]) -> list[str]:
    spare = [reason in (TWICE_REASON, WIDTH_REASON) for reason in reasons]
    every = Counter(header.name for header in headers)
    main = Counter(header.name for header, extra in zip(headers, spare, strict=True) if not extra)
    names = []
    for header, extra in zip(headers, spare, strict=True):
        clashes = (every if extra else main)[header.name] > 1
        if not clashes:
            names.append(header.name)
        elif header.channel in (None, header.name):
            names.append(f"{header.name} (raw)" if extra else header.text)
        elif header.channel == header.text:
            names.append(header.text)
        else:
            names.append(f"{header.name} ({header.channel})")
    return names


def _with_value_role(study: Study, column: StudyColumn) -> StudyColumn:
    table, position = next(iter(column.positions.items()))
    given = table.columns[position]
    if given.aside not in ("", ANNOTATION):
        return column.ignored(given.aside)
    # In a matrix, a faint gene is all 0 and 1, and is no label for that.
    in_matrix = table.of_cells and not (given.aside or column.reason or label_role(column.name))
    if given.gene or (in_matrix and column.numeric):
        return replace(column, role="marker", reason="")
    role, reason = role_from_values(
        study, column.name, column.numeric, column.positions, column.reason
    )
    if given.aside and column.numeric and role != "ignore" and reason != "by its name":
        return column.ignored(given.aside)
    return replace(column, role=role, reason=reason)


def _one_column_a_role(columns: list[StudyColumn]) -> list[StudyColumn]:
    """Further conditions are design columns, further donors and batches only split samples."""

    def rank(column: StudyColumn) -> float:
        named = label_role(column.name)
        return named[1] if named else 1e9 if DESIGN_NAMES.fullmatch(fold(column.name)) else np.inf

    taken: set[tuple[Role, Table]] = set()
    settled = {}
    for column in sorted(columns, key=rank):
        if column.role in ("condition", "donor", "batch", "population"):
            places = {(column.role, table) for table in column.positions}
            if not places & taken:
                taken |= places
            elif column.role == "population":
                column = column.ignored("another clustering")
            else:
                column = replace(column, role="design" if column.role == "condition" else "sample")
        settled[column.key] = column
    return [settled[column.key] for column in columns]
