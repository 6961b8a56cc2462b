"""Takes a column's header apart: marker, channel, dye, and which measure of the pulse it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from edgewise.reading.table import Column
from edgewise.study.detect.masses import find_isotope

_DYE = (
    r"(?:FITC|PerCP|APC|PE|RD1|ECD|PC[57]|Cy\d|AmCyan|KrO|Krome Orange|V450|V500|Tx?Red|Texas Red"
    r"|Pac(?:ific)?[ _-]?(?:Blue?|Orange|Green)|PB450|KO525|Vio(?:Blue|Green)|Violet ?\d+"
    r"|(?:B[Ur]?V|BB|R[BYV]|SB|AF|Ax|eF(?:luor)?|Qdot|QD|Alexa(?: ?Fluor)?™?|Spark \w+)[ _]?\d{3})"
    r"(?:[ _./-]?(?:Cy ?\d(?:[._-]?5)?|H7|TR|Tx?Red|Texas Red|5\.5"
    r"|(?:CF|Dazzle|Vio|Fire|R|AF?|eF(?:luor)?)[ _]?\d{3}))?"
)
_DETECTOR = (
    r"(?:FL ?\d+(?: red)?|(?:UV|YG|[BVYR]L?)\d{1,2}|(?:UV|YG|[BVYR]L?)[ _]?\d{3}(?:[/_]\d+)?)"
)
_SCATTER = r"(?:FSC?|SSC?|BSC|(?:forward|side)[ _]scatter)"
_MEASURE = r"(?:[AHW]|Area|Height|Width|INT|Peak|TOF|[AHW]?(?:Lin|Log)[AHW]?)"

DYE = re.compile(_DYE, re.I)
DETECTOR = re.compile(_DETECTOR, re.I)
REPORTER = re.compile(
    r"(?:[emst]|sf|Tag)?[BCGYR]FP\d?|m(?:Cherry|Scarlet|Kate2?|NeonGreen|Venus|Turquoise2?|Orange2?)"
    r"|tdTomato|DsRed|CFSE|CellTrace ?\w*|Fluo-?4|Indo-?1",
    re.I,
)
_COLOUR = r"(?:UV|[BVRY]|Violet|Blue|Red|PMT|Imaging)"
SCATTER = re.compile(
    rf"(?:{_COLOUR}[ _.-]?(?=[FS]SC))?(?:{_SCATTER}|Light ?Loss)"
    rf"(?:[ _.-]?(?:[BV]|\d+(?:/\d+)?)|(?<=[CcSs]{{2}})[ _.-]?\(?{_COLOUR}\)?)?",
    re.I,
)
_MEASURES = re.compile(rf"(?:[ _.-]{_MEASURE})+$", re.I)
_DYE_AT_AN_END = re.compile(rf"^{_DYE}[ _:.-]+|[ _:.-]+{_DYE}$", re.I)
# R turns " :: " into four full stops.
_CHANNEL_THEN_MARKER = re.compile(r"(.+?)\s*(?:::|\.{4}|___)\s*(.*)")
_MARKER_THEN_CHANNEL = re.compile(r"([^|]+?)\s*\|\s*([^|]+)")


@dataclass(frozen=True)
class Header:
    text: str
    """As the file gives it."""
    name: str
    """The marker alone; the channel where no marker is named."""
    channel: str | None
    stem: str
    """The channel, or else the header, without its measure."""
    measure: str
    """Area, height, width, linear or log, as one lower-case word; empty if not said."""
    labelled: bool
    """It names a marker, and not just a dye, metal or detector."""
    compensated: bool

    @property
    def dye(self) -> str:
        """The same for every column that records one detector."""
        return fold(self.stem)

    @property
    def separately_labelled(self) -> bool:
        """Its marker is written beside a channel, and not as the channel's own name."""
        return self.labelled and self.channel not in (None, self.text)

    @property
    def bare_detector(self) -> bool:
        """Surely a dye, metal or detector, where Ki67-A or APC may be a marker."""
        pulse = bool(self.measure or self.dye.startswith("fl")) and _is_optical(self.stem)
        return not self.labelled and (pulse or self.name.endswith(("Di", "Dd")))


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """The same for spellings of one name. A final sign counts: CD4+ is not CD4-."""
    return re.sub(r"[\s_./]+|-(?=.)", "", name.strip()).casefold()


def parse_headers(columns: Sequence[Column]) -> list[Header]:
    flow = any(re.match(r"FSC[ _.-]", column.name) for column in columns)
    return [_parse(column, flow) for column in columns]


def _parse(column: Column, flow: bool) -> Header:
    label, channel = _split(column)
    source = channel or label
    plain = _without_comp(source)
    stem = _MEASURES.sub("", plain)
    # HLA-A is a marker, where FITC-A is the area of a pulse.
    hyphenated = fold(stem) != "hla" and not re.search(r" [AHW]$", plain)
    if not (_is_optical(stem) or (hyphenated and (flow or channel or plain != source))):
        stem = plain
    measure = fold(plain[len(stem) :])
    name = _without_comp(label)
    bare = _MEASURES.sub("", name)
    # A label keeps its ending, as VEGF-A, unless a dye comes before it or it is the channel's.
    own_ending = measure and (label == source or f"{source}___{label}" == column.name)
    if not (_is_optical(bare) or _DYE_AT_AN_END.search(bare) or own_ending):
        bare = name
    marker = _without_tags(bare)
    isotope = find_isotope(name)
    unnamed_pulse = measure and label == source and marker == bare and not re.match(r"CD\d", bare)
    labelled = not (_is_optical(bare) or (isotope and isotope.tag == name) or unnamed_pulse)
    return Header(
        text=column.name,
        name=marker if labelled else name,
        channel=channel or (label if label != (marker if labelled else name) else None),
        stem=stem,
        measure=measure,
        labelled=labelled,
        compensated=plain != source,
    )


def _without_comp(name: str) -> str:
    """FlowJo marks a compensated channel as Comp-PE-A, or in older versions as <PE-A>."""
    if name[:1] + name[-1:] == "<>" and _is_optical(_MEASURES.sub("", name[1:-1])):
        return name[1:-1]
    return re.sub(r"^(?:FJ)?Comp[-_.](?=.)", "", name, flags=re.I)


def _is_optical(stem: str) -> bool:
    return any(pattern.fullmatch(stem) for pattern in (DYE, DETECTOR, SCATTER, REPORTER))


def _split(column: Column) -> tuple[str, str | None]:
    if column.channel is not None:
        return column.name.strip() or column.channel, column.channel
    if match := _CHANNEL_THEN_MARKER.fullmatch(column.name):
        return match[2] or match[1], match[1]
    match = _MARKER_THEN_CHANNEL.fullmatch(column.name)
    if match and (match[1] == match[2] or find_isotope(match[2])):
        return match[1], match[2]
    return column.name, None


def _without_tags(label: str) -> str:
    first, *others = label.split(";")
    optics = any(DYE.fullmatch(part) or re.match(r"\d+/\d+", part) for part in others)
    marker = (first if optics else label).removesuffix(" (v)")
    marker = re.sub(r"(?i)(?<=.)[ _.-](?:TotalSeq-?[ABC]|ADT|prot)$|^ADT[_-](?=.)", "", marker)
    if isotope := find_isotope(marker):
        marker = marker.replace(isotope.tag, "", 1).strip(" _:-")
        marker = re.sub(r"^\((.*)\)$", r"\1", marker)
    return _DYE_AT_AN_END.sub("", marker, count=1).strip() or label
