"""Markers coloured by class, level or change of level, for the page and for figures alike."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from edgewise.core.arrays import Array
from edgewise.core.schema import Schema
from edgewise.results.changes import selected_shifts
from edgewise.results.kinds import Difference
from edgewise.results.network import Network, OwnNetwork
from edgewise.study.detect.lineages import class_by_name
from edgewise.study.prepared import CellSummary, Sample
from edgewise.views.figures import SERIES

ColourBy = Literal["class", "level", "change"]

WHITE = "#FFFFFF"
CLASSES = {"type": ("Type", "#F0E442"), "state": ("State", SERIES[4]), None: ("Other", WHITE)}
# Neither has the blue or the orange of a link's sign.
RISING = (WHITE, "#B79BD0", "#54278F")
SIGNED = ("#00665E", "#7CC8BD", *RISING)
ROUND_STEPS = np.outer(10.0 ** np.arange(-3, 9), [1, 2, 2.5, 5]).ravel()


class Swatch(Schema):
    label: str
    colour: str


class Colouring(Schema):
    by: ColourBy
    comparison: str | None = Field(None, description="The one whose changes these are")
    title: str
    keys: list[Swatch]
    colours: list[str] = Field(description="By marker")


def colourings(network: Network) -> list[Colouring]:
    """All that this network has."""
    compared = network.estimate.comparisons if isinstance(network.estimate, Difference) else ()
    changes = (by_change(network, number) for number in range(len(compared)))
    return [by_class(network), by_level(network), *filter(None, changes)]


def by_class(network: Network) -> Colouring:
    prepared = network.prepared
    given = prepared.classes if isinstance(prepared, CellSummary) else {}
    classes = [given.get(name) or class_by_name(name) for name in network.markers]
    return Colouring(
        by="class",
        title="Marker",
        keys=[Swatch(label=a, colour=b) for own, (a, b) in CLASSES.items() if own in classes],
        colours=[CLASSES[own][1] for own in classes],
    )


def by_level(network: Network) -> Colouring:
    """On one scale for all the fit's populations."""
    groups = [each.samples for each in _family(network)]
    return levels_of_groups([network.samples, *groups])[0]


def levels_of_groups(groups: Sequence[Sequence[Sample]]) -> list[Colouring]:
    means = np.array([_mean(samples) for samples in groups])
    step = _round_step(np.ptp(means) / 4)
    ticks = step * np.arange(np.floor(means.min() / step), np.floor(means.max() / step) + 2)
    title = "Mean level (transformed)"
    return [_scaled("level", title, own, ticks, RISING) for own in means]


def by_change(network: Network, comparison: int) -> Colouring | None:
    """Changes that are not selected stay white. Of several populations, the largest shows."""
    estimate = network.estimate
    if not isinstance(estimate, Difference) or not estimate.levels:
        return None
    selected = selected_shifts(estimate.levels, estimate.false_discovery_rate)
    found = [one for one, sure in zip(estimate.levels, selected, strict=True) if sure]
    largest = {
        one.marker: one.shift
        for one in sorted(found, key=lambda one: abs(one.shift))
        if one.comparison == comparison
        and (not isinstance(network, OwnNetwork) or one.population == network.name)
    }
    title = f"{'Largest change' if network.own_networks else 'Change'} of level (s.d.)"
    values = np.array([largest.get(name, 0) for name in network.markers])
    reach = max((abs(one.shift) for one in found), default=1)
    colouring = _scaled("change", title, values, _about_zero(reach), SIGNED)
    return colouring.model_copy(update={"comparison": estimate.comparisons[comparison].name})


def changes_of_groups(groups: Sequence[Sequence[Sample]], first: str) -> list[Colouring]:
    """Each group's mean less the first's, with no test."""
    means = np.array([_mean(samples) for samples in groups])
    shifts = means - means[0]
    title, ticks = f"Mean level minus {first}’s", _about_zero(np.abs(shifts).max())
    return [_scaled("change", title, own, ticks, SIGNED) for own in shifts]


def _family(network: Network) -> list[Network]:
    whole = network.whole if isinstance(network, OwnNetwork) else network
    return [whole.within(name) for name in whole.own_networks]


def _mean(samples: Sequence[Sample]) -> Array:
    return np.average([one.mean for one in samples], 0, [one.count for one in samples])


def _round_step(least: float) -> float:
    return float(ROUND_STEPS[np.searchsorted(ROUND_STEPS[:-1], least)])


def _about_zero(reach: float) -> Array:
    return _round_step(reach / 2) * np.arange(-2, 3)


def _scaled(
    by: ColourBy, title: str, values: Array, ticks: Array, scale: Sequence[str]
) -> Colouring:
    stops = np.linspace(ticks[0], ticks[-1], len(scale))
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in scale]).T

    def paint(value: float) -> str:
        return "#" + "".join(f"{round(np.interp(value, stops, own)):02X}" for own in channels)

    keys = [Swatch(label=f"{tick + 0:g}".replace("-", "−"), colour=paint(tick)) for tick in ticks]
    return Colouring(by=by, title=title, keys=keys, colours=list(map(paint, values)))
