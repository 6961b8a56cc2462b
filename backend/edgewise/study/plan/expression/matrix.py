"""An expression table turned so that arrays are rows and genes are columns."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.reading.table import Table, number_repeats
from edgewise.study.arrange.choices import row_names
from edgewise.study.detect.counts import no_fractions
from edgewise.study.detect.headers import fold
from edgewise.study.detect.layout import FoundLayout, name_column
from edgewise.study.detect.vocabulary import label_role
from edgewise.study.study import Study, numeric_columns, remembered

_ANNOTATION = re.compile(
    r"chr(om(osome)?)?|start|end|stop|strand|(gene|effective)?length|gweight|basemean|id|index"
)
_TOTAL = re.compile(r"__.*|N_[a-z]\w+|(REV|CON)__.*")
_DOUBTED = re.compile("reverse|decoy|contaminant|onlyidentifiedbysite")


@dataclass(frozen=True)
class Expression:
    values: Array
    """(arrays, genes)"""
    identifiers: Array
    arrays: pd.DataFrame
    """Text labels, a row for each array: "array", "file" and whatever else is known."""

    def genes(self, kept: Array) -> "Expression":
        return replace(self, values=self.values[:, kept], identifiers=self.identifiers[kept])

    def rows(self, kept: Array) -> "Expression":
        return replace(self, values=self.values[kept], arrays=self.arrays[kept])


def measured_columns(table: Table) -> list[int]:
    """The numbers that are neither names nor annotation. Genes called `run` or `pop` stay."""
    named = name_column(table)

    def describes(position: int) -> bool:
        name = table.columns[position].name
        if table.columns[position].aside:
            return True
        if not (_ANNOTATION.fullmatch(fold(name)) or label_role(name)):
            return False
        values = table.numbers([position])
        word = not re.search(r"\d", name)
        return word and no_fractions(values)

    return [at for at in numeric_columns(table) if at != named and not describes(at)]


@remembered
def read_expression(study: Study, table: Table, layout: FoundLayout) -> Expression:
    named, measured = name_column(table), measured_columns(table)
    values = table.numbers(measured).astype(np.float64, copy=False)
    values[np.isinf(values)] = np.nan
    headers = [table.columns[at].name for at in measured]
    names = row_names(table)
    if layout == "genes-in-rows":
        arrays = pd.DataFrame({"array": headers}, dtype=object)
        # Counting tools end their tables with totals such as __no_feature.
        counted = np.array([not _TOTAL.fullmatch(name) for name in names]) & ~_flagged(table)
        values, identifiers = values[counted].T, list(np.compress(counted, names))
    else:
        identifiers, arrays = headers, pd.DataFrame({"array": names})
        for position in sorted(set(range(len(table.columns))) - {*measured, named}):
            name = table.columns[position].name
            role = label_role(name)
            arrays[role[0] if role and role[0] not in arrays else fold(name)] = _texts(
                table, position
            )
    distinct = np.array(number_repeats(map(str, identifiers)), object)
    return Expression(values, distinct, arrays.assign(file=table.name))


def stack(parts: list[Expression]) -> Expression:
    """The arrays of all the parts, on the genes that they share."""
    if len(parts) == 1:
        return parts[0]
    frames = [pd.DataFrame(part.values, columns=part.identifiers) for part in parts]
    values = pd.concat(frames, join="inner")
    arrays = pd.concat([part.arrays for part in parts], ignore_index=True).fillna("")
    return Expression(values.to_numpy(), values.columns.to_numpy(), arrays)


def _flagged(table: Table) -> Array:
    """(rows,) the proteins that a search engine marks as decoys or contaminants."""
    flagged = np.zeros(table.rows, bool)
    for at, column in enumerate(table.columns):
        if column.kind == "text" and _DOUBTED.search(fold(column.name)):
            flagged |= np.isin(_texts(table, at), ["+", "TRUE", "True", "true"])
    return flagged


def _texts(table: Table, position: int) -> list[str]:
    return list(pd.Series(table.labels(position)).astype(object).fillna(""))
