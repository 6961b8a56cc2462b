"""The samples of a FlowJo 10 workspace, read apart so that none spoils or replaces another."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, SubElement, parse, tostring

import numpy as np

from edgewise.reading.fcs import FcsTable
from edgewise.reading.spillover import NEGLIGIBLE
from edgewise.reading.table import Spillover, Table

STANDARD = "http://www.isac-net.org/std/Gating-ML/v2.0/"
TRANSFORMS, DATA_TYPE = f"{{{STANDARD}transformations}}", f"{{{STANDARD}datatypes}}"
KNOWN_AXES = ("linear", "log", "logicle", "biex", "fasinh")


@dataclass(frozen=True, eq=False)
class FlowJoSample:
    name: str
    path: tuple[str, ...]
    """Of its file, in lower case."""
    keywords: dict[str, str]
    spillover: Spillover | None
    strategy: Any
    """FlowKit's. None if the gates cannot be read."""
    unknown_axes: frozenset[str]
    """Channels on a scale that FlowKit lacks. A rectangle is the same on any."""


def read_samples(path: Path) -> list[FlowJoSample]:
    root = parse(path).getroot()
    return [_read(sample, root.attrib) for sample in root.iterfind("SampleList/Sample")]


def samples_for(
    table: Table, samples: Sequence[FlowJoSample], study: Sequence[Table]
) -> list[FlowJoSample]:
    """Those that could be this table. Instruments give many tubes one name, so keywords count."""
    if named := _by_name(table, samples):
        return named
    if not (acquired := _keywords(table).get("fil")):
        return []

    def renamed(other: Table) -> list[FlowJoSample]:
        return [
            sample
            for sample in samples
            if acquired in (sample.name, sample.keywords.get("fil"))
            and _agree(sample, other, ("date", "btim", "tot"))
        ]

    twins = [t for t in study if t is not table and _keywords(t).get("fil") == acquired]
    claimed = [sample for twin in twins for sample in _by_name(twin, samples) or renamed(twin)]
    return [sample for sample in renamed(table) if sample not in claimed]


def _by_name(table: Table, samples: Sequence[FlowJoSample]) -> list[FlowJoSample]:
    path = PurePosixPath(table.file.removesuffix(".gz").casefold()).parts
    possible = [sample for sample in samples if _agree(sample, table, ("date", "btim"))]
    found = [sample for sample in possible if sample.path[-1:] == path[-1:]] or [
        sample for sample in possible if sample.name.casefold() == path[-1]
    ]
    found = [sample for sample in found if _agree(sample, table, ("tot",))] or found
    for depth in range(2, len(path) + 1):
        found = [sample for sample in found if sample.path[-depth:] == path[-depth:]] or found
    return found


def _keywords(table: Table) -> dict[str, str]:
    return table.keywords if isinstance(table, FcsTable) else {}


def _agree(sample: FlowJoSample, table: Table, keys: Sequence[str]) -> bool:
    pairs = ((sample.keywords.get(key), _keywords(table).get(key)) for key in keys)
    return all(a.strip().lstrip("0") == b.strip().lstrip("0") for a, b in pairs if a and b)


def _read(sample: Element, versions: dict[str, str]) -> FlowJoSample:
    import flowkit

    def attribute(path: str, name: str) -> str:
        return next((each.get(name, "") for each in sample.iterfind(path)), "")

    unknown = set()
    for axes in sample.iterfind("Transformations"):
        for axis in list(axes):
            kind, length = axis.tag.removeprefix(TRANSFORMS), axis.get(f"{TRANSFORMS}length")
            if kind not in KNOWN_AXES or (kind == "biex" and length != "256"):
                axes.remove(axis)
                unknown |= {channel.get(f"{DATA_TYPE}name", "") for channel in axis}
    # FlowKit looks for each of its namespaces on the root.
    used = {f"{{{STANDARD}{name}}}used": "" for name in ("gating", "transformations", "datatypes")}
    alone = Element("Workspace", versions | used)
    SubElement(alone, "Groups")
    SubElement(alone, "SampleList").append(sample)
    try:
        (parsed,) = flowkit.parse_wsp(BytesIO(tostring(alone)))["samples"].values()
    except Exception:  # FlowKit has no root exception for these
        parsed = {"gating_strategy": None}
    return FlowJoSample(
        name=attribute("SampleNode", "name"),
        path=PurePosixPath(unquote(attribute("DataSet", "uri")).casefold()).parts,
        keywords={
            keyword.get("name", "").lstrip("$").lower(): keyword.get("value", "")
            for keyword in sample.iterfind("Keywords/Keyword")
        },
        spillover=_spillover(sample),
        strategy=parsed["gating_strategy"],
        unknown_axes=frozenset(unknown),
    )


def _spillover(sample: Element) -> Spillover | None:
    rows = {
        row.get(f"{DATA_TYPE}parameter", ""): {
            entry.get(f"{DATA_TYPE}parameter"): float(entry.get(f"{TRANSFORMS}value", 0))
            for entry in row
        }
        for row in sample.iterfind(f"{TRANSFORMS}spilloverMatrix/{TRANSFORMS}spillover")
    }
    # A spectral matrix has more detectors than dyes.
    if not rows or any(row.keys() != rows.keys() for row in rows.values()):
        return None
    matrix = np.array([[row[detector] for detector in rows] for row in rows.values()])
    idle = np.allclose(matrix, np.eye(len(rows)), atol=NEGLIGIBLE)
    return None if idle else Spillover(tuple(rows), matrix)
