"""Tells an expression matrix from a table of cells, and which way round it lies."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from edgewise.reading.table import Table
from edgewise.study.detect.file_names import skips
from edgewise.study.detect.headers import fold
from edgewise.study.detect.masses import find_isotope
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, numeric_columns, random_rows, remembered

FoundLayout = Literal["cells", "genes-in-rows", "genes-in-columns"]

# Panels of antibodies rarely pass the first of these, and never the second.
LARGE_PANEL, LARGEST_PANEL = 100, 200
NAMES_LOOKED_AT = 300

_GENE_HEADER = re.compile(
    r".*(gene(?!ra)|symbol|probe|ensembl|entrez|locus|transcript).*|idref|orf|yorf|bnumber"
)
_ROW_HEADER = re.compile(r".*(cell|event|barcode|sample|experiment|array|patient|subject).*")
_GENE_ID = re.compile(
    r"ENS[A-Z]*[GT]\d+.*|.*_at|AT[1-5CM]G\d+|Y[A-P][LR]\d{3}[WC].*|b\d{4}|FBgn\d+|WBGene\d+"
    r"|ILMN_\d+|[NX]M_\d+.*|(?i:g(ene)?[ _-]?\d+)"
)
_GENE_SYMBOL = re.compile(r"[A-Z][A-Z0-9.-]{1,11}|[a-z]{3}[A-Z]?\d?|[A-Z][a-z]+\d[a-z0-9]*")
_SAMPLE_NAME = re.compile(
    r"(?i:sample|array|chip|lib(rary)?|exp(eriment)?|patient|subject)[ _.-]?\d+.*"
    r"|(GSM|[SED]RR|TCGA-)\d+.*|.+[ _.-](?i:rep)[ _.-]?\d+"
)
_CYTOMETRY = re.compile(r"CD\d|[FS]SC|Comp-|.*(-[AH]$|::)", re.I)


def choose_layout(study: Study, recipe: Recipe) -> FoundLayout:
    return (
        guess_layout(study, main_table(study, recipe)) if recipe.layout == "auto" else recipe.layout
    )


def main_table(study: Study, recipe: Recipe) -> Table:
    tables = [table for table in study.tables if not skips(recipe, table.name)] or study.tables
    return max(tables, key=lambda table: table.rows * len(table.columns))


@remembered
def guess_layout(study: Study, table: Table) -> FoundLayout:
    names = [table.columns[at].name for at in numeric_columns(table)]
    looked_at = names[:NAMES_LOOKED_AT]
    cytometry = _share([bool(_CYTOMETRY.match(n) or find_isotope(n)) for n in looked_at]) > 0.3
    if cytometry or any(column.channel for column in table.columns):
        return "cells"
    wide = len(names) > LARGEST_PANEL or len(names) > max(LARGE_PANEL, table.rows)
    genes_above = _are_identifiers(looked_at)
    position = name_column(table)
    if position is not None and not genes_above:
        header = fold(table.columns[position].name)
        labels = list(table.labels(position, random_rows(table.rows, NAMES_LOOKED_AT)).dropna())
        if _GENE_HEADER.fullmatch(header):
            return "genes-in-rows"
        rows_named = _share([bool(_ROW_HEADER.fullmatch(fold(label))) for label in labels]) > 0.5
        if not (rows_named or _ROW_HEADER.fullmatch(header)):
            samples_above = _share([bool(_SAMPLE_NAME.fullmatch(n)) for n in looked_at]) > 0.5
            if samples_above or _are_identifiers(labels) or _are_known(study, labels):
                return "genes-in-rows"
            symbols = _are_symbols(labels)
            if symbols and table.rows > LARGE_PANEL and (len(names) > 50 or _alike(table)):
                return "genes-in-rows"
            # Genes' symbols differ in length, where cells' barcodes do not.
            if symbols and len(set(map(len, labels))) > 2 and not _are_varied(looked_at):
                return "genes-in-rows"
            if wide and table.rows > len(names) and not _are_symbols(looked_at):
                return "genes-in-rows"
    return "genes-in-columns" if wide or (genes_above and len(names) > table.rows) else "cells"


def name_column(table: Table) -> int | None:
    """The column that names the rows: text, or numbers under a header such as Entrez ID."""
    for position, column in enumerate(table.columns[:8]):
        numbered = re.fullmatch(r"entrez.*|(gene|probe|probeset)id|idref", fold(column.name))
        if column.kind == "text" or numbered:
            labels = table.labels(position, random_rows(table.rows, NAMES_LOOKED_AT))
            if len(labels.unique()) > 0.7 * len(labels):
                return position
    return None


def _are_identifiers(names: Sequence[str]) -> bool:
    return _share([bool(_GENE_ID.fullmatch(name)) for name in names]) > 0.5


def _are_symbols(names: Sequence[str]) -> bool:
    """Short, and varied in their letters, where S1, S2, S3 are not."""
    fitting = _share([bool(_GENE_SYMBOL.fullmatch(name)) for name in names])
    return fitting > 0.5 and _are_varied(names)


def _are_varied(names: Sequence[str]) -> bool:
    return len({re.sub(r"\d+", "", name) for name in names}) > len(names) / 4


def _are_known(study: Study, names: Sequence[str]) -> bool:
    reading = study.reading
    pairs = [
        *(reading.reference.pairs if reading.reference else []),
        *(reading.names or {}).items(),
    ]
    known = {name.casefold() for pair in pairs for name in pair}
    return _share([name.casefold() in known for name in names]) > 0.3


def _alike(table: Table) -> bool:
    """Arrays agree on which genes are high, far more than markers agree on which cells are."""
    values = table.numbers(numeric_columns(table), random_rows(table.rows, 1_000))
    correlations = pd.DataFrame(values).rank().corr().to_numpy()
    pairs = correlations[np.triu_indices(len(correlations), 1)]
    return _share(list(pairs > 0.6)) > 0.5


def _share(truths: list[bool]) -> float:
    return sum(truths) / max(1, len(truths))
