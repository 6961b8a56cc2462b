"""Finds the data sets of an FCS file: their keywords, and where their events really lie."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from edgewise.core.errors import InputError
from edgewise.reading.records import Records

SIGNATURE = re.compile(rb"FCS\d\.\d")
KEYWORD = re.compile(r"\$[A-Za-z]\w*|SPILL(OVER)?")
ANTIGEN = re.compile(r"(CD)?\d+[a-z]?")
HEADER_BYTES = 58
REMEDY = "Copy or export it again."
ESCAPED, SEPARATOR = "\x1e", "\x1f"


class DamagedFile(InputError):
    def __init__(self, name: str, fault: str) -> None:
        super().__init__(f"{name} is damaged: {fault}. {REMEDY}")


@dataclass(frozen=True)
class DataSet:
    path: Path
    name: str
    offset: int
    keywords: dict[str, str]
    """In lower case and without the "$"."""
    header_data: tuple[int, int]
    """The first and last byte of DATA according to HEADER."""
    notes: list[str] = field(default_factory=list)

    def number(self, keyword: str, default: float | None = None) -> float:
        text = self.keywords.get(keyword, "")
        if re.fullmatch(r"[+-]?(\d{1,40}([.,]\d*)?|\.\d+)([eE][+-]?\d{1,2}|[eE][+-]0\d\d)?", text):
            return float(text.replace(",", "."))
        if default is None:
            raise DamagedFile(self.name, f"its keyword ${keyword.upper()} is missing or unreadable")
        return default

    def events(self, event_bytes: int) -> Records:
        """HEADER and TEXT both place DATA, and either may be wrong.

        Trust the one whose length best fits the number of events, and HEADER if both do.
        """
        text_data = int(self.number("begindata", 0)), int(self.number("enddata", 0))
        places = [place for place in (self.header_data, text_data) if place[0] >= HEADER_BYTES]
        if self.number("tot", -1) == 0:
            return Records(self.path, 0, 0, event_bytes)
        if not places:
            raise DamagedFile(self.name, "it does not say where its events are")
        # FCS 2.0 may leave out $TOT.
        implied = (places[0][1] - places[0][0] + 1) // event_bytes
        count = int(self.number("tot", None if "tot" in self.keywords else implied))
        needed = count * event_bytes
        room = self.path.stat().st_size - self.offset

        def misfit(place: tuple[int, int]) -> tuple[bool, ...]:
            spare = place[1] - place[0] + 1 - needed
            return place[0] + needed > room, spare < -1, abs(spare) > 1, spare != 0

        first, last = min(places, key=misfit)
        if first + needed > room:
            held = max(0, room - first) // event_bytes
            raise InputError(
                f"{self.name} is cut short: it holds {held:,} of its {count:,} events. {REMEDY}"
            )
        # Some instruments pad DATA, but the same spare bytes for every event mean that $PAR or a
        # width is wrong. An end before the start was never filled in.
        spare = last - first + 1 - needed
        wider_events = count > 1 and spare > 1 and spare % count == 0
        if count < 1 or (last > first and (spare < -1 or wider_events or spare > needed + 4096)):
            raise DamagedFile(self.name, f"its data do not match its {count:,} events")
        records = Records(self.path, self.offset + first, count, event_bytes)
        # Padding is one byte over and over; anything else is events that $TOT does not count.
        more = (min(last + 1, room) - first - needed) // event_bytes
        beyond = Records(self.path, records.offset + needed, more, event_bytes)
        if more > 0 and any(np.ptp(window) for _, window in beyond.windows(slice(None))):
            self.notes.append(
                f"{self.name} says that it holds {count:,} events, but its data hold "
                f"{count + more:,}. All were read."
            )
            return replace(records, count=count + more)
        return records


def find_data_sets(path: Path, name: str) -> tuple[list[DataSet], bool]:
    """The readable data sets, and whether the file promises more than those."""
    with path.open("rb") as stream:
        data_sets = [_read_data_set(stream, path, name, 0)]
        while (step := int(data_sets[-1].number("nextdata", 0))) > 0:
            # The standard counts from the data set's start, some instruments from the file's.
            starts = [data_sets[-1].offset + step, step]
            for start in (start for start in starts if start > data_sets[-1].offset):
                with suppress(InputError):
                    data_sets.append(_read_data_set(stream, path, name, start))
                    break
            else:
                return data_sets, True
    return data_sets, False


def _read_data_set(stream: BinaryIO, path: Path, name: str, offset: int) -> DataSet:
    def segment(first: int, last: int) -> bytes:
        if not 0 <= first < last <= path.stat().st_size - offset:
            return b""
        stream.seek(offset + first)
        return stream.read(last - first + 1)

    header = segment(0, HEADER_BYTES - 1)
    offsets = [header[at : at + 8].strip() or b"0" for at in range(10, 42, 8)]
    if not SIGNATURE.match(header) or not all(each.isdigit() for each in offsets[:2]):
        raise DamagedFile(name, "its header is cut short or unreadable")
    text_first, text_last, first, last = (int(each) if each.isdigit() else 0 for each in offsets)
    text = segment(text_first, text_last)
    if not text:
        raise DamagedFile(name, "its list of channels is cut short or missing")
    data_set = DataSet(path, name, offset, _parse_keywords(text), (first, last))
    more = segment(int(data_set.number("beginstext", 0)), int(data_set.number("endstext", 0)))
    if more[:1] == text[:1]:
        data_set.keywords.update(_parse_keywords(more) | data_set.keywords)
    return data_set


def _parse_keywords(text: bytes) -> dict[str, str]:
    """One TEXT segment. Its first byte is the delimiter, which a value holds by doubling it."""
    delimiter = text[:1]
    text = text.rstrip(b" \0\r\n".replace(delimiter, b"")).removesuffix(delimiter)[1:]
    text = text.replace(2 * delimiter, ESCAPED.encode()).replace(delimiter, SEPARATOR.encode())
    fields = _rejoined(_decode(text).split(SEPARATOR), chr(delimiter[0]))
    keywords = {}
    for keyword, value in zip(fields[::2], fields[1::2], strict=False):
        # An empty value looks like a doubled delimiter, and joins its keyword to the next one.
        keyword = keyword.rpartition(ESCAPED)[2].replace("$", "").strip().lower()
        keywords[keyword] = value.replace(ESCAPED, chr(delimiter[0])).strip(" \0\t\r\n")
    return keywords


def _rejoined(fields: list[str], delimiter: str) -> list[str]:
    """Mends values whose delimiter was not doubled, as in pERK1/2.

    One such value puts every later keyword where a value belongs, which is how it shows.
    """
    mended: list[str] = []
    last_keyword = 0
    for part in fields:
        if KEYWORD.fullmatch(part.rpartition(ESCAPED)[2].strip()):
            spare = mended[last_keyword + 2 :]
            # CD3/CD19/CD56 would pass for a marker and a vendor's keyword.
            if len(spare) == 1 or (spare and all(map(ANTIGEN.fullmatch, spare))):
                mended[last_keyword + 1 :] = [delimiter.join(mended[last_keyword + 1 :])]
            elif len(mended) % 2 and len(mended) > last_keyword + 3:
                mended.pop()  # it lies among a vendor's own keywords
            last_keyword = last_keyword if len(mended) % 2 else len(mended)
        mended.append(part)
    if len(mended) % 2 and len(mended) == last_keyword + 3 and mended[-1].strip():
        mended[-2:] = [delimiter.join(mended[-2:])]
    return mended


def _decode(text: bytes) -> str:
    """The standard asks for UTF-8, and older instruments write Windows' own encoding."""
    if text.isascii():  # which spares most files the import
        return text.decode()
    import chardet

    # Control characters would pass for binary data.
    found = chardet.detect(re.sub(rb"[\0-\x1f]", b" ", text), include_encodings=("utf-8", "cp1252"))
    return text.decode(found["encoding"] or "utf-8", "replace")
