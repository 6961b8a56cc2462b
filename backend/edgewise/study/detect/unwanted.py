"""Finds the events of one sample that are not live single cells.

A gate is drawn only where such events stand apart from the cells, so a sample that was gated
before it was saved gets none. Each finder also says how it tells them from a real cell type.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from edgewise.core.arrays import Array
from edgewise.stats.gating import lower_peak, shifted_stretches, valleys
from edgewise.study.detect.cleaning_channels import Channels
from edgewise.study.polygons import Axis, Polygon, Unwanted, axis_over

FEWEST_EVENTS = 200
# Shares of a sample. Fewer strays than this are the tail of the cells themselves.
FEWEST_STRAYS = 0.005
MOST_UNSTEADY = 0.35
MASS_COFACTOR = 5.0


@dataclass(frozen=True)
class Events:
    """A random subset of a sample, in the order of the file, as compensated linear values."""

    channels: Channels
    values: dict[str, Array]

    def __getitem__(self, key: str) -> Array:
        return self.values[key]

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    def where(self, kept: Array) -> "Events":
        return replace(self, values={key: own[kept] for key, own in self.values.items()})

    def size_axis(self) -> Axis:
        key = self.channels.size
        assert key is not None
        return self.scatter_axis(key) if self.channels.forward else self.stain_axis(key)

    def scatter_axis(self, key: str) -> Axis:
        """Linear, unless that would squeeze most events into a corner."""
        middle, top = np.quantile(np.abs(self[key]), [0.5, 0.999])
        return axis_over(key, self[key], _cofactor(middle / 5) if top > 15 * middle else None)

    def stain_axis(self, key: str) -> Axis:
        """Linear within the noise about zero, and a logarithm beyond."""
        values = self[key]
        if self.channels.dna:
            return axis_over(key, values, MASS_COFACTOR)
        negative = values[values < 0]
        noisy = len(negative) > len(values) / 100
        cofactor = -3 * np.median(negative) if noisy else np.quantile(np.abs(values), 0.1)
        return axis_over(key, values, _cofactor(cofactor))


def _cofactor(value: float) -> float:
    return float(f"{np.clip(value, 1e-3, 1e9):.2g}")


def find_gates(events: Events, unsaturated: Array) -> Iterator[Polygon]:
    """Each is learned on the events that the earlier ones keep."""
    if not events.channels.size:
        return
    events = events.where(unsaturated & np.isfinite(list(events.values.values())).all(axis=0))
    finders, found = [_unsteady, _beads, _debris, _long_pulses, _double_dna, _dead], set()
    for find in finders:
        if len(events) >= FEWEST_EVENTS and (gate := find(events)):
            kept = gate.keeps(events[gate.x.column], events[gate.y.column])
            if kept.mean() <= 1 - FEWEST_STRAYS:
                yield gate
                found.add(find)
                events = events.where(kept)
                # Dead cells bind every antibody, and so can pass for a marker of the debris.
                if find is _dead and _debris not in found:
                    finders.append(_debris)


def _unsteady(events: Events) -> Polygon | None:
    """By the signals alone: a change of rate that leaves them as they were does no harm."""
    channels, size = events.channels, events.size_axis()
    if not channels.time or (np.diff(time := events[channels.time]) < 0).mean() > 0.01:
        return None
    if (np.diff(time) < -np.ptp(time) / 10).any():
        return None
    signals = np.array([events[key] for key in (size.column, *channels.markers)]).T
    stretches = shifted_stretches(signals)
    if not 0 < sum(last - first for first, last in stretches) <= MOST_UNSTEADY * len(time):
        return None
    axis = axis_over(channels.time, time)
    (start, end), (low, high) = _span(axis), _span(size)
    # One outline for all the stretches: the teeth of a comb whose back has no area.
    vertices = []
    for first, last in stretches:
        left, right = time[first] if first else start, time[last] if last < len(time) else end
        vertices += [[left, low], [left, high], [right, high], [right, low]]
    gate = Polygon(name="unsteady", x=axis, y=size, vertices=vertices, keep="outside")
    return gate if gate.keeps(time, events[size.column]).mean() >= 1 - MOST_UNSTEADY else None


def _beads(events: Events) -> Polygon | None:
    if not (key := events.channels.beads):
        return None
    axis = events.stain_axis(key)
    scaled = axis.scaled(events[key])
    for cut in valleys(scaled, 0.25):
        above = scaled > cut
        if above.mean() < 0.5 and np.median(scaled[above]) - np.median(scaled[~above]) > 2.5:
            return _box("beads", events.size_axis(), axis, bottom=float(axis.linear(cut)))
    return None


def _debris(events: Events) -> Polygon | None:
    """A peak at under half the size of the next, with no marker of its own and little scatter.

    Small lymphocytes are brighter than large cells in some marker, or make a narrow peak.
    """
    channels, across = events.channels, events.size_axis()
    # Bacteria and vesicles are too small for forward scatter, which is then noise about zero.
    if np.mean(events[across.column] < 0) > 0.25:
        return None
    size = events[across.column].clip(min=0)
    if not len(roots := np.sqrt(size[size > 0])):
        return None
    cuts = np.square(valleys(roots, 0.025 * np.quantile(roots, 0.9)))
    other = channels.side or channels.length or channels.markers[0]
    up = events.stain_axis(other) if other in channels.markers else events.scatter_axis(other)
    gate = None
    for below, cut, above in zip([-1, *cuts], cuts, [*cuts[1:], np.inf], strict=False):
        cells, larger = size > cut, size[(size > cut) & (size <= above)]
        top = _below_granulocytes(events[other], cells) if channels.side else np.inf
        small = (size > below) & ~cells & (events[other] < top)
        if cells.mean() < 0.15 or not small.any():
            break
        lowest, low, middle, high = np.quantile(size[small], [0.01, 0.25, 0.5, 0.75])
        narrow = high - low < 0.27 * middle and middle - lowest > 1.3 * (high - low)
        if middle > 0.45 * np.median(larger) or narrow or _has_own_marker(events, small, cells):
            break
        gate = _box("debris", across, up, right=cut, top=top)
    return gate


def _below_granulocytes(side: Array, cells: Array) -> float:
    """Fixed granulocytes can lie beside debris in forward scatter, but not in side scatter."""
    roots, usual = np.sqrt(side.clip(min=0)), np.median(side[cells])
    cuts = np.square(valleys(roots[~cells], 0.08 * np.median(roots[cells])))
    small = np.median(side[~cells])
    return float(cuts[cuts > usual].min(initial=np.inf) if small < 1.5 * usual else usual)


def _has_own_marker(events: Events, some: Array, others: Array) -> bool:
    for key in events.channels.markers:
        low, high = np.quantile(events[key][others], [0.05, 0.75])
        noise = MASS_COFACTOR if events.channels.dna else -2 * low
        if np.quantile(events[key][some], 0.75) > 2 * max(high, noise):
            return True
    return False


def _long_pulses(events: Events) -> Polygon | None:
    """More area than single cells of the same height have, be they small or large."""
    channels = events.channels
    if not (channels.forward and (other := channels.height or channels.width)):
        return None
    positive = (events[channels.forward] > 0) & (events[other] > 0)
    if positive.mean() < 0.9:
        return None
    area, second = np.log(events[channels.forward][positive]), np.log(events[other][positive])
    heights, widths = (second, area - second) if channels.height else (area - second, second)
    knots, limits = _widest_singlets(heights, widths)
    across, up = _from_zero(events.size_axis()), events.scatter_axis(other)
    up = _from_zero(up) if channels.height else up
    (left, right), (bottom, top) = _span(across), _span(up)
    side = np.exp([knots + limits, knots if channels.height else limits]).T.tolist()
    if channels.height:
        start, end = [bottom * np.exp(limits[0]), bottom], [top * np.exp(limits[-1]), top]
        vertices = [start, *side, end, [left, top], [min(left, start[0]), bottom]]
    else:
        vertices = [[left, side[0][1]], *side, [right, side[-1][1]]]
        vertices += [[right, bottom], [left, bottom]]
    return Polygon(name="doublets", x=across, y=up, vertices=vertices)


def _widest_singlets(heights: Array, widths: Array) -> tuple[Array, Array]:
    """Some heights, and the greatest width of a single cell at each. All are logarithms."""
    bounds = np.unique(np.quantile(heights, [0, 0.05, 0.25, 0.5, 0.75, 0.9, 0.97, 1]))
    bands = [(heights >= low) & (heights <= high) for low, high in pairwise(bounds)]
    bands = [band for band in bands if band.sum() >= 40] or [np.ones(len(heights), bool)]
    knots = np.array([np.median(heights[band]) for band in bands])
    centres, spreads = np.array([_last_singlet_peak(widths[band]) for band in bands]).T
    # Doublets can outnumber the tallest singlets, whose width grows at most as a diameter does.
    tall = slice(len(knots) // 2, None)
    centres[tall] = np.minimum.accumulate((centres - knots / 2)[tall]) + knots[tall] / 2
    spreads = np.minimum(spreads, 1.5 * np.median(spreads))
    return knots, centres + np.maximum(3.3 * spreads, np.log(1.2))


def _last_singlet_peak(widths: Array) -> tuple[float, float]:
    """A granulocyte is up to a third wider than a lymphocyte of its height; a doublet, more."""
    peaks = [lower_peak(widths)]
    if cuts := valleys(widths, 0.02):
        parts = (
            widths[(widths > a) & (widths <= b)] for a, b in pairwise([-np.inf, *cuts, np.inf])
        )
        peaks = [lower_peak(part) for part in parts if len(part) > len(widths) / 20] or peaks
    return [peak for peak in peaks if peak[0] < peaks[0][0] + np.log(1.35)][-1]


def _double_dna(events: Events) -> Polygon | None:
    """More DNA and a longer event. A cell that is about to divide has only the first."""
    dna, length = events.channels.dna, events.channels.length
    if not (dna and length) or np.median(events[dna]) <= 0:
        return None
    centre, spread = lower_peak(np.log(events[dna][events[dna] > 0]))
    most = np.exp(centre + np.clip(1.5 * spread, np.log(1.2), np.log(1.5)))
    usual, spread = lower_peak(events[length][events[dna] <= most])
    longest = usual + max(2.5 * spread, 0.15 * usual)
    bulk = np.log(events[dna].clip(min=1) * events[length].clip(min=1))
    apart = any(cut > np.median(bulk) for cut in valleys(bulk, 0.08))
    if not apart and np.mean((events[dna] > most) & (events[length] > longest)) < 0.04:
        return None
    up = axis_over(length, events[length])
    return _box("doublets", events.size_axis(), up, left=most, bottom=longest)


def _dead(events: Events) -> Polygon | None:
    """A peak that is several times as bright as the cells below it.

    Live monocytes and granulocytes take up more dye than lymphocytes, but they are larger.
    """
    channels = events.channels
    if not (key := channels.viability):
        return None
    axis = events.stain_axis(key)
    scaled = axis.scaled(events[key])
    # Dying cells can make a long tail instead of a peak.
    centre, spread = lower_peak(scaled)
    cuts = valleys(scaled, 0.2) or [max(centre, 0) + max(4 * spread, 2)]
    for cut, above in pairwise([*cuts, np.inf]):
        live, peak = scaled <= cut, (scaled > cut) & (scaled <= above)
        if live.mean() < (0.1 if channels.surely_viability else 0.5) or not peak.any():
            continue
        brighter = np.exp(np.median(scaled[peak]) - max(0, np.median(scaled[live])))
        larger = [
            np.median(events[size][peak]) / max(np.median(events[size][live]), 1e-9)
            for size in (channels.size, channels.side)
            if size
        ]
        if brighter > (15 * max(larger) if larger[0] > 1.15 else 4):
            return _box("dead", events.size_axis(), axis, bottom=float(axis.linear(cut)))
    return None


def _span(axis: Axis) -> list[float]:
    assert axis.span is not None
    return axis.span


def _from_zero(axis: Axis) -> Axis:
    """Debris that the user chooses to keep must not be piled into a corner, and lose its shape."""
    low, high = _span(axis)
    return axis.model_copy(update={"span": [min(low, 0.0), high]})


def _box(
    name: Unwanted,
    x: Axis,
    y: Axis,
    left: float = -np.inf,
    right: float = np.inf,
    bottom: float = -np.inf,
    top: float = np.inf,
) -> Polygon:
    """Sets aside a rectangle, which reaches the edges of the plot where no side is given."""
    (x0, x1), (y0, y1) = _span(x), _span(y)
    left, right = np.clip([left, right], x0, x1).tolist()
    bottom, top = np.clip([bottom, top], y0, y1).tolist()
    corners = [[left, bottom], [left, top], [right, top], [right, bottom]]
    return Polygon(name=name, x=x, y=y, vertices=corners, keep="outside")
