"""Tells an expression matrix from a table of cells, and which way round it lies."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from edgewise.reading.table import Table
from edgewise.study.detect.file_names import skips
from edgewise.study.detect.headers import fold
from edgewise.study.detect.masses import find_isotope
from edgewise.study.detect.vocabulary import is_imaging
from edgewise.study.recipe import Recipe
from edgewise.study.study import Study, numeric_columns, random_rows, remembered

FoundLayout = Literal["cells", "genes-in-rows", "genes-in-columns"]

# Panels of antibodies rarely pass the first of these, and never the second.
LARGE_PANEL, LARGEST_PANEL = 100, 200
NAMES_LOOKED_AT = 300
FEWEST_CELLS, FEWEST_SAMPLES = 20, 8

_GENE_HEADER = re.compile(
    r".*(gene(?!ra)|symbol|probe|ensembl|entrez|locus|transcript).*|idref|orf|yorf|bnumber"
    r"|.*(protein|uniprot|peptide|metabolite|analyte|compound|mirna).*|features?(id|name)?"
)
_NUMBERED = re.compile(r"(entrez|ncbi).*|(gene|probe|probeset)id|idref")
_ACCESSION = re.compile(r"[A-Z]\d[A-Z\d]{3}\d.*|[A-Z]{2}_\d+.*")
_CELL = re.compile(r".*[ACGT]{12}.*|(?i:cell|event)[ _.-]?\d+")
ROW_HEADER = re.compile(r".*(cell|event|barcode|sample|experiment|array|patient|subject).*")
_GENE_ID = re.compile(
    r"ENS[A-Z]*[GT]\d+.*|.*_at|AT[1-5CM]G\d+|Y[A-P][LR]\d{3}[WC].*|b\d{4}|FBgn\d+|WBGene\d+"
    r"|ILMN_\d+|[NX]M_\d+.*|(?i:g(ene)?[ _-]?\d+)"
    r"|([OPQ]\d[A-Z\d]{2}[A-Z]\d|A0A[A-Z\d]{7})([;-].*)?|sp\|.*"
)
_GENE_SYMBOL = re.compile(r"[A-Z][A-Z0-9.-]{1,11}|[a-z]{3}[A-Z]?\d?|[A-Z][a-z]+\d[a-z0-9]*")
_SAMPLE_NAME = re.compile(
    r"(?i:sample|array|chip|lib(rary)?|exp(eriment)?|patient|subject)[ _.-]?\d+.*"
    r"|(GSM|[SED]RR|TCGA-)\d+.*|.+[ _.-](?i:rep)[ _.-]?\d+"
)
_CYTOMETRY = re.compile(r"CD\d|[FS]SC|Comp-|.*(-[AH]$|::)", re.I)


def main_table(tables: Sequence[Table], recipe: Recipe) -> Table:
    used = [table for table in tables if not skips(recipe, table.name)] or tables
    return max(used, key=lambda table: table.rows * len(table.columns))


@remembered
def guess_layout(study: Study, table: Table) -> FoundLayout | Literal["cells-in-columns"] | None:
    """None where the rows are as likely to be the nodes as the columns are."""
    above = _headers(table)[:NAMES_LOOKED_AT]
    if table.of_cells or _are_antibodies(above) or any(column.channel for column in table.columns):
        return "cells"
    if is_imaging(column.name for column in table.columns[-NAMES_LOOKED_AT:] + table.columns[:50]):
        return "cells"
    if holds_single_cells(study, table):
        return "cells"
    width, genes_above = len(_headers(table)), _are_identifiers(above)
    columns_are_nodes: FoundLayout = (
        "genes-in-columns" if is_wide(table) or (genes_above and width > table.rows) else "cells"
    )
    position = name_column(table)
    if _are_cells(above):
        return "cells-in-columns"
    if genes_above:
        return columns_are_nodes
    if position is None:
        like_samples = FEWEST_SAMPLES <= width < LARGE_PANEL < table.rows and not _are_varied(above)
        return None if like_samples and _alike(table, 0.85) else columns_are_nodes
    header, labels = fold(table.columns[position].name), _some_labels(table, position)
    few_rows = table.rows <= min(LARGEST_PANEL, width)
    if few_rows and _are_antibodies(labels):
        return "cells-in-columns"
    if few_rows and width > LARGE_PANEL and re.search("marker|antibod|antigen|channel", header):
        return "cells-in-columns"
    if _GENE_HEADER.fullmatch(header) or ("accession" in header and _mostly(_ACCESSION, labels)):
        return "genes-in-rows"
    if ROW_HEADER.fullmatch(header) or _mostly(ROW_HEADER, map(fold, labels)) or _are_cells(labels):
        return columns_are_nodes
    if _mostly(_SAMPLE_NAME, above) or _are_identifiers(labels) or _are_known(study, labels):
        return "genes-in-rows"
    many = table.rows > LARGE_PANEL
    if table.columns[position].kind == "number":
        if many and not _are_varied(above[1:]) and _alike(table):
            return "genes-in-rows"
        return None if many and _alike(table, 0.85) else columns_are_nodes
    symbols = _are_symbols(labels)
    if symbols and many and (width > 50 or _alike(table)):
        return "genes-in-rows"
    # Genes' symbols differ in length, where cells' barcodes do not.
    named = _are_varied(labels) and len(set(map(len, labels))) > 2
    if symbols and named and not _are_varied(above):
        return "genes-in-rows"
    if is_wide(table) and table.rows > width and not _are_symbols(above):
        return "genes-in-rows"
    if named and not _mostly(_SAMPLE_NAME, labels) and (symbols or not _are_symbols(above)):
        return None if table.rows <= LARGEST_PANEL or _alike(table) else columns_are_nodes
    return (
        None if not (is_wide(table) or _are_varied(above)) and _alike(table) else columns_are_nodes
    )


def is_wide(table: Table) -> bool:
    width = len(_headers(table))
    return width > LARGEST_PANEL or width > max(LARGE_PANEL, table.rows)


@remembered
def holds_single_cells(study: Study, table: Table) -> bool:
    """By the rows' barcodes or, in an annotated matrix, by how few genes each row shows."""
    position = name_column(table)
    if table.of_cells or (position is not None and _are_cells(_some_labels(table, position))):
        return True
    if table.rows < LARGE_PANEL or not table.columns[0].aside:
        return False
    return bool((table.numbers(numeric_columns(table), slice(0, 20)) == 0).mean() > 0.5)


def name_column(table: Table) -> int | None:
    """The column that names the rows: text at either end, or else identifiers that are numbers."""
    width = len(table.columns)
    for position in sorted({*range(min(width, 8)), *range(max(0, width - 8), width)}):
        column = table.columns[position]
        numbered = _NUMBERED.fullmatch(fold(column.name))
        if column.kind == "text" or numbered:
            labels = table.labels(position, random_rows(table.rows, NAMES_LOOKED_AT))
            if len(labels.unique()) > 0.7 * len(labels):
                return position
    if table.rows and re.fullmatch("(row)?id|gene|name|unnamed:0", fold(table.columns[0].name)):
        numbers = table.numbers([0], slice(0, NAMES_LOOKED_AT))[:, 0]
        if len(set(numbers)) == len(numbers) and (numbers % 1 == 0).all():
            serial = not _are_varied([column.name for column in table.columns[1:NAMES_LOOKED_AT]])
            return 0 if serial or (np.diff(numbers) != 1).any() else None
    return None


def gene_of_protein_column(table: Table) -> int | None:
    position = name_column(table)
    if position is None or "protein" not in fold(table.columns[position].name):
        return None
    genes = (re.fullmatch("(pg)?gene(s|names?|symbols?)?", fold(c.name)) for c in table.columns)
    return next((at for at, match in enumerate(genes) if match), None)


def _headers(table: Table) -> list[str]:
    return [c.name for c in table.columns if c.kind == "number" and not c.aside]


def _some_labels(table: Table, position: int) -> list[str]:
    return list(table.labels(position, random_rows(table.rows, NAMES_LOOKED_AT)).dropna())


def _mostly(pattern: re.Pattern[str], names: Iterable[str]) -> bool:
    return _share([bool(pattern.fullmatch(name)) for name in names]) > 0.5


def _are_cells(names: Sequence[str]) -> bool:
    return len(names) > FEWEST_CELLS and _mostly(_CELL, names)


def _are_antibodies(names: Sequence[str]) -> bool:
    return _share([bool(_CYTOMETRY.match(name) or find_isotope(name)) for name in names]) > 0.3


def _are_identifiers(names: Sequence[str]) -> bool:
    return _mostly(_GENE_ID, names)


def _are_symbols(names: Sequence[str]) -> bool:
    """Short, and varied in their letters, where S1, S2, S3 are not."""
    return _mostly(_GENE_SYMBOL, names) and _are_varied(names)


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


def _alike(table: Table, least: float = 0.6) -> bool:
    """Arrays agree on which genes are high, far more than markers agree on which cells are."""
    values = table.numbers(numeric_columns(table)[:LARGE_PANEL], random_rows(table.rows, 1_000))
    correlations = pd.DataFrame(values).rank().corr().to_numpy()
    pairs = correlations[np.triu_indices(len(correlations), 1)]
    return _share(list(pairs > least)) > 0.5


def _share(truths: list[bool]) -> float:
    return sum(truths) / max(1, len(truths))
