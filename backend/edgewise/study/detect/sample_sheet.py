"""Finds a file's or a sample's row in the sample sheet."""

import re
from collections.abc import Iterable

from edgewise.reading.side_files import SampleSheet
from edgewise.study.detect.file_names import stem
from edgewise.study.detect.headers import fold
from edgewise.study.detect.vocabulary import label_role
from edgewise.study.recipe import Role

Labels = dict[str, str]
"""Values by role (sample, condition, ...), and by the folded names of other columns."""

LAST_RANK = 100
# "Patient age" says something about a donor, and does not name one.
_DETAILS = {"age", "sex", "gender", "weight", "date", "time", "dose", "duration", "notes", "strain"}
_CONDITION_STAND_INS = ("disease", "diagnosis", "status", "arm", "cohort", "timepoint", "dose")


class SheetIndex:
    def __init__(self, sheet: SampleSheet) -> None:
        self.name = sheet.name
        self.headers = [header for header in sheet.columns if header != sheet.key]
        named = {header: role for header in self.headers if (role := _sheet_role(header))}
        # The best synonym comes last, and so takes the role.
        self.roles = {
            named[header][0]: header
            for header in sorted(named, key=lambda header: -named[header][1])
        }
        by_word = {fold(header): header for header in self.headers}
        for word in _CONDITION_STAND_INS:
            if word in by_word:
                self.roles.setdefault("condition", by_word[word])
        sources = {fold(header): header for header in sheet.columns} | self.roles
        self._rows: dict[str, list[Labels]] = {}
        for number, key in enumerate(sheet.columns[sheet.key]):
            row = {name: sheet.columns[header][number] for name, header in sources.items()}
            for spelling in dict.fromkeys(_spellings(key)):
                rows = self._rows.setdefault(spelling, [])
                if row not in rows:
                    rows.append(row)
        self._by_sample = {
            rows[0]["sample"].casefold(): rows[0]
            for rows in self._rows.values()
            if "sample" in rows[0]
        }

    def row(self, names: Iterable[str]) -> Labels | None:
        """The one row that lists any of the names, with or without folder and extension."""
        for name in names:
            for spelling in _spellings(name):
                if len(rows := self._rows.get(spelling, [])) == 1:
                    return rows[0]
            if spelling not in self._rows and name.casefold() in self._by_sample:
                return self._by_sample[name.casefold()]
        return None


def _sheet_role(header: str) -> tuple[Role, int] | None:
    """A sheet holds only labels, so one word of a header is enough, as in "Donor code"."""
    if role := label_role(header):
        return role
    words = re.findall(r"[a-z]+", header.casefold())
    if any(word in _DETAILS for word in words):
        return None
    found = (label_role(word) for word in words)
    return next(((role[0], LAST_RANK) for role in found if role and role[0] != "sample"), None)


def _spellings(name: str) -> list[str]:
    parts = name.strip().replace("\\", "/").casefold().split("/")
    return [name, "/".join([*parts[-2:-1], stem(parts[-1])]), stem(parts[-1])]
