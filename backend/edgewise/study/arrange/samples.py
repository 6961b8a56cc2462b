"""Tells the samples of a table with genes in rows from annotation, and from a second unit."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from edgewise.core.arrays import Array
from edgewise.core.phrases import listing
from edgewise.reading.assembled import ANNOTATION, Assembled, Part
from edgewise.reading.table import Table
from edgewise.study.arrange.choices import EVERY_COLUMN, Offer, measurements
from edgewise.study.detect.counts import no_fractions
from edgewise.study.detect.layout import name_column
from edgewise.study.study import Study, random_rows, remembered

Families = dict[str, dict[str, int]]
"""For each kind of value, each sample's column."""

GENES_LOOKED_AT = 1_000
LARGEST_TEMPLATES = 40
SAME_NETWORK = 0.98

_WORD = re.compile(r"[^\W_]+?(?:(?<=\d)(?=[A-Za-z]{3})|(?![^\W_]))")
_UNIT = re.compile(
    r"(?<![a-z])(?:(?:read|raw)?counts?|(?:num)?reads|[fr]pkm|[tc]pm|intensity|abundances?|ibaq|lfq"
    r"|signal|quantity|ratio|log2?|norm(?:ali[sz]ed)?|scaled|raw)(?![a-z])",
    re.I,
)
_DESCRIBES = re.compile(
    r"peptides?|psms?|length|coverage|score|weight|ms.ms|entrez|(?:base|row)mean|fold.?change"
    r"|(?<![a-z])(?:(?:adj.?)?[pq].?val(?:ue)?s?|padj|fdr|log2?.?fc|lfcse|std(?:err|ev)?|sd|se|mean"
    r"|average|aveexpr|detection|call|flag|start|end|ids?|lod|missing)(?![a-z])"
    r"|^(total|sum|median)$",
    re.I,
)


def names_a_measure(header: str) -> bool:
    return bool(_UNIT.search(header) or _DESCRIBES.search(header))


@remembered
def offer_samples(study: Study, table: Table) -> Offer | None:
    columns = measurements(table)
    if len(columns) < 4:
        return None
    values = pd.DataFrame(_some_genes(table, columns), columns=columns)
    headers = {at: table.columns[at].name for at in columns}
    if families := _families(headers, values):
        return offer_families(table, families)
    if not (annotation := _annotation(headers, values)):
        return None
    kept = _with_samples(table, {name: at for at, name in headers.items() if at not in annotation})
    names = listing((headers[at] for at in annotation), 8)
    applied = f"These describe the genes, and are not samples: {names}."
    return Offer({"samples": kept, EVERY_COLUMN: table}, ["samples"], applied)


def offer_families(table: Table, families: Families) -> Offer:
    options = {label: _with_samples(table, own) for label, own in families.items()}
    values = {label: _some_genes(table, list(own.values())) for label, own in families.items()}
    return Offer(options | {EVERY_COLUMN: table}, likely_measures(values))


def likely_measures(values: dict[str, Array]) -> list[str]:
    """Those that measure abundance, less any that would give the same network as a better one."""
    size = {label: _typical(own) for label, own in values.items()}

    def describes(label: str) -> bool:
        # A handful of peptides or spectra stands beside intensities in the millions.
        few = no_fractions(values[label]) and 1e4 * size[label] < max(size.values())
        return few or bool(_DESCRIBES.search(label)) or not np.nanstd(values[label], axis=1).any()

    def rank(label: str) -> tuple[bool, bool]:
        return not no_fractions(values[label]), not re.search("count|read", label, re.I)

    likely: list[str] = []
    for label in sorted([each for each in values if not describes(each)] or values, key=rank):
        if not any(_same_but_for_factors(values[label], values[other]) for other in likely):
            likely.append(label)
    return likely


def _same_but_for_factors(first: Array, second: Array) -> bool:
    """Units such as TPM differ from counts by a factor for each gene and one for each sample."""
    if first.shape != second.shape:
        return False
    present = (first > 0) & (second > 0)
    logs = np.log(np.where(present, [first, second], 1))
    for axis in (-1, -2) * 5:  # with gaps, centring one way shifts the other
        counts = present.sum(axis=axis, keepdims=True).clip(min=1)
        logs -= present * logs.sum(axis=axis, keepdims=True) / counts
    return bool((logs[0] * logs[1]).sum() > SAME_NETWORK * np.linalg.norm(logs, axis=(1, 2)).prod())


def _families(headers: dict[int, str], values: pd.DataFrame) -> Families:
    """Headers that differ only in a part, where the same parts recur under another unit.

    ctrl_1 and drug_1 recur in that way too, so the units must differ in name or in kind.
    """
    templates: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for at, header in headers.items():
        words = list(_WORD.finditer(header))[:12]
        for place, first in enumerate(words):
            for last in words[place:]:
                around = header[: first.start()], header[last.end() :]
                templates[around][header[first.start() : last.end()]] = at
    largest = sorted(templates, key=lambda around: -len(templates[around]))[:LARGEST_TEMPLATES]
    shared = {
        frozenset(templates[a].keys() & templates[b].keys()) for a, b in combinations(largest, 2)
    }
    found = []
    for samples in (each for each in shared if len(each) > 2):
        families = {
            " ".join(re.findall(r"[^\W_]+", " ".join(around))) or "plain": {
                sample: at for sample, at in templates[around].items() if sample in samples
            }
            for around in largest
            if samples <= templates[around].keys()
        }
        covered = sum(map(len, families.values()))
        if 2 * covered > len(headers) and _differ(families, values):
            found.append(((covered, len(samples), sorted(samples)), families))
    return max(found, key=lambda entry: entry[0])[1] if found else {}


def _differ(families: Families, values: pd.DataFrame) -> bool:
    words = {(*_UNIT.findall(label.lower()), *_DESCRIBES.findall(label)) for label in families}
    parts = [values[list(own.values())].to_numpy() for own in families.values()]
    sizes = [_typical(part) for part in parts]
    return len(words) > 1 or len(set(map(no_fractions, parts))) > 1 or max(sizes) > 30 * min(sizes)


def _annotation(headers: dict[int, str], values: pd.DataFrame) -> list[int]:
    """Columns with two of three signs: a name like no other, a telling name, and odd values."""
    stems = {at: re.sub(r"[\W\d_]+", "", header).lower() for at, header in headers.items()}
    counts = Counter(stems.values())
    ranks = values.rank(pct=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        agreement = ranks.corrwith(ranks.median(axis=1)).fillna(0)
    sizes = values.apply(lambda column: np.log(_typical(column.to_numpy())))
    whole = values.apply(lambda column: no_fractions(column.to_numpy()))
    shares = values.apply(lambda column: column.dropna().between(0, 1).all())
    off = (sizes - sizes.median()).abs()
    unlike = (
        (off > max(np.log(30), 6 * off.median()))
        | ((agreement < 0.3) & bool(agreement.quantile(0.6) > 0.7))
        | (whole & (whole.mean() < 0.3))
        | (~whole & (whole.mean() > 0.6))
        | (shares & (shares.mean() < 0.3))
    )
    named = pd.Series({at: bool(_DESCRIBES.search(header)) for at, header in headers.items()})
    alone = pd.Series({at: counts[stem] == 1 for at, stem in stems.items()})
    found = [at for at in headers if sum([alone[at], unlike[at], named[at]]) > 1]
    return found if len(headers) - len(found) > 2 else []


def _with_samples(table: Table, samples: dict[str, int]) -> Table:
    names = {at: name for name, at in samples.items()} | {name_column(table): ""}
    return Assembled(
        table,
        (
            Part(table, at, replace(column, name=names[at] or column.name))
            if at in names
            else Part(table, at, replace(column, aside=ANNOTATION))
            for at, column in enumerate(table.columns)
        ),
    )


def _some_genes(table: Table, columns: list[int]) -> Array:
    return table.numbers(columns, random_rows(table.rows, GENES_LOOKED_AT))


def _typical(values: Array) -> float:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.median(sizes)) if len(sizes) else 1.0
