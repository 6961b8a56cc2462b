"""Finds the channels that tell live single cells from other events."""

import re
from dataclasses import dataclass

from edgewise.study.detect.columns import StudyColumn
from edgewise.study.detect.headers import fold
from edgewise.study.detect.vocabulary import DNA_REASON, SCATTER_REASON, TIME_REASON

_STAINS_DNA = re.compile(r"dapi|7aad|^pi[ah]?$|propidium|topro|sytox|draq")


@dataclass(frozen=True)
class Channels:
    """The keys of the columns that tell cells from other events; None where there is none."""

    markers: tuple[str, ...]
    """Chosen or not: any of them may show that small events are cells."""
    time: str | None
    forward: str | None
    side: str | None
    height: str | None
    width: str | None
    dna: str | None
    length: str | None
    beads: str | None
    viability: str | None
    surely_viability: bool
    """DAPI may stain every cell of a fixed sample, and unnamed platinum may be a barcode."""

    @property
    def size(self) -> str | None:
        return self.forward or self.dna


def find_channels(columns: list[StudyColumn], markers: list[str], mass: bool) -> Channels:
    """`columns` have the roles that Edgewise gave them."""
    spare = [column for column in columns if column.numeric and column.key not in markers]

    def first(reason: str, name: str = "") -> StudyColumn | None:
        found = [c for c in spare if c.reason == reason and re.search(name, fold(c.key))]
        return min(found, key=lambda column: not column.header.labelled, default=None)

    def key(column: StudyColumn | None) -> str | None:
        return column.key if column else None

    scatter = [column for column in columns if column.reason == SCATTER_REASON]
    forward = next((c for c in scatter if re.match("fs|forward", c.header.dye)), None)
    area = forward and forward.header.measure in ("a", "area")
    pulse = {
        c.header.measure[:1]: c.key
        for c in columns
        if forward and area and c.numeric and c.header.dye == forward.header.dye
    }
    viability = first("viability")
    # In an image, a cell has as much DNA as the section happened to cut.
    suspended = mass and (first("event length") or first(TIME_REASON))
    return Channels(
        markers=tuple(c.key for c in columns if c.role == "marker" or c.key in markers),
        time=key(first(TIME_REASON, "^(?!.*[lm]sw)")),
        forward=key(forward),
        side=next((c.key for c in scatter if re.match("ss|side", c.header.dye)), None),
        height=pulse.get("h"),
        width=pulse.get("w"),
        dna=key(first(DNA_REASON)) if suspended else None,
        length=key(first("event length")) if mass else None,
        beads=key(first("beads", "^(?!.*dist)")),
        viability=key(viability),
        surely_viability=bool(
            viability
            and not _STAINS_DNA.search(fold(viability.key))
            and (viability.header.labelled or not mass)
        ),
    )
