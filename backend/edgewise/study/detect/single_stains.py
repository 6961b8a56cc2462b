"""Computes the spillover matrix from tubes that each hold one dye."""

from dataclasses import dataclass

import numpy as np

from edgewise.core.arrays import Array
from edgewise.reading.table import Spillover, Table
from edgewise.study.detect.controls import Tubes, channel_of, find_controls, flow_tubes
from edgewise.study.study import Study, remembered

# A tandem dye can be brighter in another laser's detector than in the one that is read for it.
LABELLED_ADVANTAGE = 5
LEAST_OWN_SHARE = 0.15


@dataclass(frozen=True)
class Stains:
    spillover: Spillover
    tubes: int
    unstained: frozenset[str]
    """The markers' channels that had no tube, so that their own spillover is unknown."""


@remembered
def single_stains(study: Study, tables: tuple[Table, ...]) -> Stains | None:
    """From those of the `tables` that are controls."""
    tubes, controls = flow_tubes(study), find_controls(study)
    stained, blank = (
        [table for table in tables if controls.get(table) == kind and table in tubes.events]
        for kind in ("single stain", "unstained")
    )
    lights = [_light(tubes, table, blank) for table in stained]
    if not (lights := [light for light in lights if light.max() > 0]):
        return None
    from scipy.optimize import linear_sum_assignment

    spectra = np.array([light / light.max() for light in lights])
    markers = tubes.stained
    read = markers | [column.reason == "viability" for column in tubes.detectors]
    # Of two tubes with one dye, the brighter serves.
    unit = spectra / np.linalg.norm(spectra, axis=1, keepdims=True)
    brightness = np.max(lights, axis=1)
    spectra = spectra[~((unit @ unit.T > 0.998) & (brightness[:, None] < brightness)).any(axis=1)]
    merit = spectra * np.where(read, LABELLED_ADVANTAGE, 1)
    matrix, found = np.eye(len(markers)), np.zeros(len(markers), bool)
    for tube, own in zip(*linear_sum_assignment(merit, maximize=True), strict=True):
        if spectra[tube, own] >= LEAST_OWN_SHARE:
            matrix[own], found[own] = spectra[tube] / spectra[tube, own], True
    channels = np.array([channel_of(column) for column in tubes.detectors])
    used = found | read
    spillover = Spillover(tuple(channels[used].tolist()), matrix[np.ix_(used, used)])
    return Stains(spillover, int(found.sum()), frozenset(channels[markers & ~found].tolist()))


def _light(tubes: Tubes, table: Table, blank: list[Table]) -> Array:
    """(detectors,) the positive events' medians, less those of like events without the dye."""
    events = tubes.events[table]
    low, top = np.quantile(events, [0.1, 0.98], axis=0)
    unstained = tubes.likest(table, blank)
    dark = np.median(tubes.events[unstained], axis=0) if unstained else low
    peak = (top - dark).argmax()
    signal = events[:, peak]
    if unstained and low[peak] - dark[peak] > (top[peak] - dark[peak]) / 30:
        return np.median(events, axis=0) - dark
    positive = events[signal >= (top[peak] + 2 * low[peak]) / 3]
    negative = events[signal <= low[peak] + (top[peak] - low[peak]) / 30]
    return np.median(positive, axis=0) - np.median(negative, axis=0)
