"""Tells raw spectra from markers, whatever the instrument calls its detectors."""

import re
from collections import Counter

import numpy as np

from edgewise.reading.table import Table
from edgewise.study.detect.columns import StudyColumn
from edgewise.study.detect.headers import DETECTOR
from edgewise.study.detect.masses import find_isotope
from edgewise.study.study import Study, glance

FEWEST_DETECTORS = 8
NEARLY_THE_SAME = 0.9


def holds_raw_spectra(study: Study, table: Table, markers: list[StudyColumn]) -> bool:
    """A bank of detectors that sample one spectrum, so that each nearly repeats its neighbour."""
    bank = [
        column
        for column in markers
        if not (column.insisted or find_isotope(column.header.channel))
        and (column.header.measure or table.columns[column.positions[table]].ceiling)
    ]
    if len(bank) < FEWEST_DETECTORS:
        return False
    # One laser never has this many detectors with a dye each.
    unlabelled = [column.header.dye for column in bank if not column.header.labelled]
    lasers = Counter(re.sub(r"\d+$", "", dye) for dye in unlabelled if DETECTOR.fullmatch(dye))
    if any(count >= FEWEST_DETECTORS for laser, count in lasers.items() if laser != "fl"):
        return True
    values = glance(study, table)[:2_000, sorted(column.positions[table] for column in bank)]
    values = values[np.isfinite(values).all(axis=1)]
    if len(values) < 3 * len(bank):
        return False
    ranks = np.corrcoef(values.argsort(axis=0).argsort(axis=0).T)
    neighbours, further = np.diagonal(ranks, 1), np.diagonal(ranks, 4)
    # Cell size alone would join distant channels as closely as neighbours.
    smooth = 1 - np.median(neighbours) < 0.6 * (1 - np.median(further))
    return bool((neighbours > NEARLY_THE_SAME).mean() >= 0.5 and smooth)
