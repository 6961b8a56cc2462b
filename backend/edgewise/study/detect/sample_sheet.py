"""Finds a file's or a sample's row in the sample sheet."""

import re
from collections.abc import Iterable, Sequence

from edgewise.reading.side_files import SampleSheet
from edgewise.study.detect.file_names import stem
from edgewise.study.detect.headers import fold
from edgewise.study.detect.pairing import pairing_column
from edgewise.study.detect.vocabulary import DESIGN_NAMES, label_role
from edgewise.study.recipe import Recipe, Role

Labels = dict[str, str]
"""Values by role (sample, condition, ...), and by the folded names of other columns."""

DESIGN = "design:"
"""Starts the key of a design column, whose name follows."""

LAST_RANK = 100
_NO_DESIGN = re.compile(r"note|comment|remark|descr|date|barcode|path|^rep|(id|name)$")
# "Patient age" says something about a donor, and does not name one.
_DETAILS = {"age", "sex", "gender", "weight", "date", "time", "dose", "duration", "notes", "strain"}
_SINGLE_ROLES = ("sample", "condition", "donor", "batch", "population")
_CONDITION_STAND_INS = ("disease", "diagnosis", "status", "arm", "cohort", "timepoint", "dose")


class SheetIndex:
    def __init__(self, sheet: SampleSheet, recipe: Recipe | None = None) -> None:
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
        chosen = {
            by_word[fold(name)]: role
            for name, role in (chosen_roles(recipe) if recipe else {}).items()
            if fold(name) in by_word
        }
        self.roles = {role: h for role, h in self.roles.items() if h not in chosen}
        self.roles |= {role: h for h, role in chosen.items() if role in _SINGLE_ROLES}
        if "condition" in self.roles and "donor" not in self.roles:
            free = {
                header: sheet.columns[header]
                for header in self.headers
                if header not in (*self.roles.values(), *chosen) and not _is_detail(header)
            }
            if donor := pairing_column(free, sheet.columns[self.roles["condition"]]):
                self.roles["donor"] = donor
        self.design = [
            header
            for header in self.headers
            if header not in self.roles.values()
            and (
                chosen[header] in ("design", "adjust", "condition")
                if header in chosen
                else _is_design(header, sheet.columns[header])
            )
        ]
        sources = {fold(header): header for header in sheet.columns} | self.roles
        for header in filter(None, [self.roles.get("condition"), *self.design]):
            sources[DESIGN + header] = header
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

    def role_of(self, header: str) -> Role:
        other: Role = "design" if header in self.design else "ignore"
        return next((role for role, own in self.roles.items() if own == header), other)

    def row(self, names: Iterable[str]) -> Labels | None:
        """The one row that lists any of the names, with or without folder and extension."""
        for name in names:
            for spelling in _spellings(name):
                if len(rows := self._rows.get(spelling, [])) == 1:
                    return rows[0]
            if spelling not in self._rows and name.casefold() in self._by_sample:
                return self._by_sample[name.casefold()]
        return None


def chosen_roles(recipe: Recipe) -> dict[str, Role]:
    chosen: dict[str, Role] = dict.fromkeys(recipe.adjust, "adjust")
    chosen |= dict.fromkeys(recipe.ignore, "ignore")
    return chosen | {name: choice.role for name, choice in recipe.columns.items() if choice.role}


def _is_design(header: str, values: Sequence[str]) -> bool:
    """Named as one, or a few words that repeat. Measurements such as age wait to be chosen."""
    levels, word = set(filter(None, values)), fold(header)
    if len(levels) < 2 or _NO_DESIGN.search(word):
        return False
    if named := _sheet_role(header):
        return named[0] == "condition"
    repeats = len(levels) <= len(values) / (4 if all(v[0].isdigit() for v in levels) else 2)
    return bool(DESIGN_NAMES.fullmatch(word)) or word == "time" or (repeats and word != "age")


def _is_detail(header: str) -> bool:
    """Replicate 1 of two conditions need not be one animal, and a dose is none."""
    words = re.findall(r"[a-z]+", header.casefold())
    return any(word in _DETAILS or DESIGN_NAMES.fullmatch(word) for word in words)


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
