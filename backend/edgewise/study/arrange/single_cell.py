"""Chooses among the layers of a single-cell file, and among its thousands of genes."""

from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing
from edgewise.reading.assembled import ANNOTATION, Assembled, Layered, MatrixTable, Part, parts_of
from edgewise.reading.table import Table
from edgewise.study.arrange.choices import Arrangement, Offer, choose_measure, measurements
from edgewise.study.checks import Findings, check
from edgewise.study.detect.counts import no_fractions
from edgewise.study.detect.layout import LARGEST_PANEL, holds_single_cells
from edgewise.study.detect.vocabulary import DEPTH_NAME
from edgewise.study.study import Study, chunks, random_rows, remembered

DEFAULT_GENES = 50
# A gene that hardly any cell shows can carry no link.
FEWEST_DETECTED = 0.05
CELLS_LOOKED_AT = 500
FEWEST_UNFILTERED, FEWEST_FEATURES = 5_000, 5


def drop_unfiltered(state: Arrangement) -> Findings[Arrangement]:
    """Cell Ranger writes a matrix of every droplet beside that of the cells."""
    raw = [table for table in state.tables if _is_unfiltered(state.study, table)]
    kept = tuple(table for table in state.tables if table not in raw)
    if raw:
        text = f"Most droplets of {listing((table.name for table in raw), 3)} are empty."
        remedy = "Only the other files are used." if kept else "Give the filtered matrix."
        yield check("empty-droplets", "warning" if kept else "error", f"{text} {remedy}")
    return replace(state, tables=kept or state.tables)


@remembered
def _is_unfiltered(study: Study, table: Table) -> bool:
    if not isinstance(table, Layered) or table.rows < FEWEST_UNFILTERED:
        return False
    rows = random_rows(table.rows, CELLS_LOOKED_AT)
    present = sum((each.matrix.values[rows] != 0).sum(axis=1) for each in table.layers.values())
    return bool(np.median(np.asarray(present)) < min(FEWEST_FEATURES, len(table.columns) / 10))


def choose_layer(state: Arrangement) -> Findings[Arrangement]:
    recipe = state.recipe
    wanted = tuple(name.casefold() for name in recipe.markers or ())
    genes = bool(recipe.most_variable or recipe.reference_only)
    return (yield from choose_measure(state, lambda s, table: _layers(s, table, wanted, genes)))


@remembered
def _layers(study: Study, table: Table, wanted: tuple[str, ...], genes: bool) -> Offer | None:
    """Proteins before genes, unless genes are asked for; then the least processed values."""
    if not isinstance(table, Layered):
        return None
    options = {label: _shown(study, table, label) for label in table.layers}
    proteins = [label for label, layer in table.layers.items() if layer.proteins]
    others = [label for label in options if label not in proteins]
    if proteins and others:
        names = {column.name.casefold() for column in options[others[0]].columns}
        antibodies = {c.name.casefold().split("_")[0] for c in options[proteins[0]].columns}
        genes = genes or bool(set(wanted) & names - antibodies)
    labels = others if genes and others else proteins or others
    rows = random_rows(table.rows, CELLS_LOOKED_AT)
    matrices = {label: table.layers[label].matrix for label in labels}
    values = {label: m.numbers(range(len(m.columns)), rows) for label, m in matrices.items()}
    counts = [label for label in labels if _are_counts(values[label])]
    if counts:
        return Offer(options, [min(counts, key=lambda label: "count" not in label.lower())])
    likely: list[str] = []
    unscaled = [label for label in labels if not _are_rescaled(values[label])] or labels[:1]
    for label in sorted(unscaled, key=lambda label: -np.nanmax(values[label])):
        if not any(_in_the_same_order(values[label], values[other]) for other in likely):
            likely.append(label)
    return Offer(options, likely)


@remembered
def _shown(study: Study, table: Layered, label: str) -> Table:
    matrix = table.layers[label].matrix
    own = {column.name for column in matrix.columns}
    about = [part for part in parts_of(table.annotation, ANNOTATION) if part.column.name not in own]
    narrow = len(own) <= LARGEST_PANEL
    return Assembled(table, [*about, *parts_of(matrix)], narrow or table.layers[label].proteins)


def _are_counts(values: Array) -> bool:
    known = values[np.isfinite(values)]
    return bool(known.min(initial=0) >= 0 and known.max(initial=0) > 1 and no_fractions(known))


def _are_rescaled(values: Array) -> bool:
    """Standardised or squeezed between 0 and 1, which is often done for each image or batch."""
    frame = pd.DataFrame(values)
    centred = (frame.mean().abs() < 0.3 * frame.std()).mean() > 0.7
    return bool(centred or frame.max().max() <= 1.001)


def _in_the_same_order(first: Array, second: Array) -> bool:
    if first.shape != second.shape:
        return False
    a, b = (pd.DataFrame(values[:, :LARGEST_PANEL]).rank() for values in (first, second))
    varied = (a.std() > 0) & (b.std() > 0)
    return bool((a.loc[:, varied].corrwith(b.loc[:, varied]) > 0.99).all())


def choose_genes(state: Arrangement) -> Findings[Arrangement]:
    """Single cells are analysed as cells, on a panel of the named or the most variable genes."""
    study, recipe = state.study, state.recipe
    wide = tuple(
        table
        for table in state.tables
        if len(measurements(table)) > LARGEST_PANEL and holds_single_cells(study, table)
    )
    if state.layout != "cells" or not wide:
        return state
    ranked, renamed = _most_variable(study, wide), state.reading.names or {}
    known = {n.casefold(): gene for gene in ranked.index for n in (renamed.get(gene, gene), gene)}
    if recipe.markers is not None:
        genes = [known[name.casefold()] for name in recipe.markers if name.casefold() in known]
        step = f"The {len(genes):,} named genes were used."
        columns = {column.name.casefold() for column in wide[0].columns} | known.keys()
        if unknown := [name for name in recipe.markers if name.casefold() not in columns]:
            close = get_close_matches(unknown[0].upper(), list(ranked.index), 1)
            hint = f"Did you mean {close[0]}?" if close else "Check the spelling."
            text = f"{wide[0].name} has no gene called {listing(unknown)}. {hint}"
            yield check("unknown-column", "error", text)
    else:
        if recipe.reference_only and study.reference:
            linked = {known.get(name.casefold()) for name in study.reference.names}
            ranked = ranked[ranked.index.isin(linked)]
        genes = list(ranked[ranked > 0].index[: recipe.most_variable or DEFAULT_GENES])
        step = f"Of {len(ranked):,} genes, the {len(genes):,} that vary most were used."
        more = {
            f"Use {count}": recipe.changed(most_variable=count)
            for count in (25, DEFAULT_GENES, 100, 200)
            if count != (recipe.most_variable or DEFAULT_GENES)
        }
        yield check("genes", "info", f"{wide[0].name} holds single cells' genes.", step, more)
    named = [*recipe.ignore, *recipe.adjust, *recipe.columns, *recipe.ranges]
    genes += [known[name.casefold()] for name in named if name.casefold() in known]
    narrow = {table: _with_genes(study, table, tuple(dict.fromkeys(genes))) for table in wide}
    return state.after(step, tables=tuple(narrow.get(table, table) for table in state.tables))


@remembered
def _matrix(study: Study, table: Table) -> Any:
    """(cells, measurements), sparse."""
    from scipy.sparse import csr_array, vstack

    columns = measurements(table)
    source = table.parts[-1].table if isinstance(table, Assembled) else None
    if isinstance(source, MatrixTable) and len(source.columns) == len(columns):
        values = csr_array(source.values)
        if np.isfinite(values.data).all():
            return values
    blocks = (table.numbers(columns, rows) for rows in chunks(table.rows, len(columns)))
    return vstack([csr_array(np.nan_to_num(block)) for block in blocks], format="csr")


@remembered
def _most_variable(study: Study, tables: tuple[Table, ...]) -> pd.Series:
    """The genes that all the tables have, by their variation within tables, the largest first."""
    scores = [
        pd.Series(_variation(_matrix(study, t)), [t.columns[at].name for at in measurements(t)])
        for t in tables
    ]
    total = pd.concat(scores, axis=1, join="inner").sum(axis=1)
    return total.sort_values(ascending=False, kind="stable")


def _variation(values: Any) -> Array:
    """Of counts, the deviance from a constant share of each cell's total (Townes et al. 2019).

    Plain variance would choose abundant genes, which vary with depth alone.
    """
    values = values[random_rows(values.shape[0], 5_000)].astype(np.float64)
    values.eliminate_zeros()
    entries, (cells, genes) = values.tocoo(), values.shape
    sums, totals = values.sum(axis=0), values.sum(axis=1)
    if _are_counts(entries.data[:100_000]):
        expected = totals[entries.row] * sums[entries.col] / totals.sum()
        scores = np.bincount(entries.col, entries.data * np.log(entries.data / expected), genes)
    else:
        scores = np.bincount(entries.col, entries.data**2, genes) - sums**2 / cells
    return scores * (np.bincount(entries.col, minlength=genes) >= FEWEST_DETECTED * cells)


@remembered
def _with_genes(study: Study, table: Table, genes: tuple[str, ...]) -> Table:
    columns, values = measurements(table), _matrix(study, table)
    places = {table.columns[at].name: place for place, at in enumerate(columns)}
    chosen, names = values[:, [places[gene] for gene in genes]], study.reading.names or {}
    panel = MatrixTable(table.name, chosen, (names.get(gene, gene) for gene in genes), genes=True)
    about = set(range(len(table.columns))) - set(columns)
    parts = [
        Part(table, at, replace(table.columns[at], aside=ANNOTATION)) for at in sorted(about)
    ] + parts_of(panel)
    # The chosen genes are left out of the total, which would otherwise set them against each other.
    depth = values.sum(axis=1) - chosen.sum(axis=1)
    if values.min() >= 0 and np.ptp(depth) > 0:
        parts += parts_of(MatrixTable(table.name, depth[:, None], [DEPTH_NAME]))
    return Assembled(table, parts, of_cells=True)
