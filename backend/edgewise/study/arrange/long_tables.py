"""A long table has a row for each sample and marker. It is spread into a column for each marker."""

import re

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.reading.assembled import ANNOTATION, Assembled, MatrixTable, parts_of
from edgewise.reading.frames import FrameTable
from edgewise.reading.table import Table
from edgewise.study.arrange.choices import Offer
from edgewise.study.arrange.samples import likely_measures
from edgewise.study.detect.headers import fold
from edgewise.study.detect.layout import ROW_HEADER
from edgewise.study.detect.vocabulary import DESIGN_NAMES, label_role, non_marker_positions
from edgewise.study.study import Study, numeric_columns, remembered

MOST_NUMERIC_COLUMNS = 20
# The share of all pairs of sample and marker that must have a row.
FILLED = 0.4

_FEATURE = re.compile(
    r"marker|gene(?!ra)|symbol|protein|assay|antibod|antigen|channel|feature|variable|analyte"
    r"|target|probe|metabolite|cytokine|^(ab)?name$|^key$"
)


@remembered
def offer_spread(study: Study, table: Table) -> Offer | None:
    numeric = numeric_columns(table)
    if len(numeric) > MOST_NUMERIC_COLUMNS or table.of_cells:
        return None
    names = [column.name for column in table.columns]
    technical = set(non_marker_positions(table))
    measured = [at for at in numeric if at not in technical and not _names_rows(names[at])]
    features = [
        at
        for at, column in enumerate(table.columns)
        if column.kind == "text"
        and not _names_rows(column.name)
        and (len(measured) == 1 or _FEATURE.search(fold(column.name)))
    ]
    if not features:
        return None
    frame = pd.DataFrame(
        {
            at: table.numbers([at])[:, 0] if at in numeric else table.labels(at)
            for at in range(len(names))
        }
    )
    codes = frame.apply(
        lambda column: pd.factorize(column, use_na_sentinel=column.name in numeric)[0]
    )
    features.sort(
        key=lambda at: (not _FEATURE.search(fold(names[at])), -_variety(table.labels(at)))
    )
    labels = [at for at in range(len(names)) if at not in measured]
    for named in features:
        if not (keys := _keys(codes, named, labels, names)):
            continue
        rows, columns = keys
        values = {
            names[at]: _spread(frame[at].to_numpy(), rows, columns)
            for at in measured
            if not _follows(codes[at], rows) and not _follows(codes[at], columns)
        }
        if not values:
            return None
        about = [at for at in range(len(names)) if _follows(codes[at], rows) and codes[at].any()]
        firsts = frame.iloc[np.unique(rows, return_index=True)[1]]
        samples = pd.DataFrame({names[at]: np.asarray(firsts[at]) for at in about})
        markers = frame[named].iloc[np.unique(columns, return_index=True)[1]]
        options = {label: _wide(table, samples, markers, own) for label, own in values.items()}
        return Offer(options, likely_measures({label: own.T for label, own in values.items()}))
    return None


def _keys(
    codes: pd.DataFrame, named: int, labels: list[int], names: list[str]
) -> tuple[Array, Array] | None:
    """Each row's sample and marker, if these tell all rows apart.

    One name may stand for two assays, and a cell's number may start again in each sample.
    """

    def combined(columns: list[int]) -> Array:
        return codes.groupby(columns, sort=False).ngroup().to_numpy()

    others = [at for at in labels if at != named]
    others = [at for at in others if codes[at].min() >= 0]
    finer = [at for at in others if _follows(codes[named], codes[at].to_numpy())]
    others = [at for at in others if at not in finer]
    together = [at for at in others if _names_rows(names[at])]
    for marker in (named, *finer):
        columns = codes[marker].to_numpy()
        for sample in filter(None, [*([at] for at in others), together, others]):
            rows = combined(sample)
            height, width = int(rows.max()) + 1, int(columns.max()) + 1
            crossed = min(height, width) > 1 and FILLED * height * width <= len(rows)
            if crossed and pd.Index(rows * width + columns).is_unique:
                return rows, columns
    return None


def _names_rows(header: str) -> bool:
    word = fold(header)
    return bool(label_role(header) or ROW_HEADER.fullmatch(word) or DESIGN_NAMES.fullmatch(word))


def _follows(codes: pd.Series, groups: Array) -> bool:
    """Whether a column has one value in each group, where it has any."""
    last, known = np.zeros(groups.max() + 1, np.intp), codes.to_numpy() >= 0
    last[groups[known]] = codes[known]
    return bool((last[groups] == codes)[known].all())


def _variety(labels: pd.Categorical) -> int:
    """Names vary in their letters more than identifiers do."""
    return len({re.sub(r"\d+", "", str(label)) for label in labels.unique()})


def _spread(values: Array, rows: Array, columns: Array) -> Array:
    wide = np.full((rows.max() + 1, columns.max() + 1), np.nan)
    wide[rows, columns] = values
    return wide


def _wide(table: Table, samples: pd.DataFrame, markers: pd.Series, values: Array) -> Table:
    parts = parts_of(MatrixTable(table.name, values, markers))
    about = parts_of(FrameTable(samples, table.name), ANNOTATION)
    wide = Assembled(table, [*about, *parts])
    wide.remarks += (
        f"{table.name} has a row for each value, and was spread into {values.shape[1]:,} "
        f"columns and {len(values):,} rows.",
    )
    return wide
