"""The columns that describe samples: finding one, and its values in order."""

import re
from collections.abc import Iterable, Sequence

from edgewise.core.errors import InputError
from edgewise.study.detect.headers import fold
from edgewise.study.detect.vocabulary import label_role
from edgewise.study.prepared import Sample

ROLES = ("condition", "population", "batch", "donor")
CONTROL_NAME = re.compile(
    r"control|ctrl|ref(erence)?|unstim(ulated)?|untreated|mock|baseline|basal|dmso|vehicle|none"
    r"|obs(ervational)?|wt|wild.?type",
    re.IGNORECASE,
)
_BASELINE = re.compile(rf"{CONTROL_NAME.pattern}|healthy|hc|normal|naive|pre|before", re.IGNORECASE)
# 1,500 is no amount, since it could be either of two.
_AMOUNT = re.compile(
    r"[a-z _]*?(?![1-9]\d{0,2},\d{3}(?!\d))(-?(?:\d+[.,]?\d*|\.\d+)(?:e[+-]?\d+)?)[ _]*([a-z/]*)"
)
_PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "m": 1e-3}
_UNITS = {
    r"s(ec(ond)?s?)?": 1,
    r"m(in(ute)?s?)?": 60,
    r"h((ou)?rs?)?": 3_600,
    r"d(ays?)?": 86_400,
    r"w((ee)?ks?)?": 604_800,
    r"mo(nths?)?": 2_630_000,
} | {rf"{prefix}(m|mol|g|l)(/[a-z]+)?": size for prefix, size in _PREFIXES.items()}
_COMMON_WORD = re.compile(
    rf"{_BASELINE.pattern}|stim(ulated)?|treat(ed|ment)|drug|rest(ing)?|activated|infected|post"
    r"|after|ko|low|mid|high|anti|lps|(pma)?iono(mycin)?|pma|(bcr|tcr|fcr)(xl)?|xl|veh|us|ns|nt"
    r"|((a|α|anti)?(cd\d{1,3}l?|icam\d|ig[gme]))+|il\d{0,2}|\d{1,2}[abαβ]|poly(ic)?|insulin|dex"
    r"|blood|marrow|spleen|tumou?r|pbmcs?|diagnosis|relapse|remission|visit\d?"
    r"|(g|m|gm)?csf|egf|scf|tpo|flt3l|cpg|r848|seb|pha|h2o2|pvo4|(per)?vanadate|u0126|ly294002"
    r"|(akt|mek|erk|p38|jnk|jak|pkc|pi3k|mtor)?inhib(itor)?|[a-z]{3,}(tinib|[iu]mab|mycin)"
    r"|(ifn|tnf|tgf|il\d\d?)[abgαβγ]?\d?|(day|week|dose|d|t)?\d{0,2}|[\d.]{1,5}([pnum][mg]|h|min)",
    re.IGNORECASE,
)
_GRADES = ("low", "mid", "med", "medium", "high")


def is_common_condition(name: str) -> bool:
    """Made of words that every lab uses, so that it is nobody's name."""
    return all(map(_COMMON_WORD.fullmatch, words_of(name)))


def words_of(name: str) -> list[str]:
    return re.split(r"[_+\s/-]+", name)


def value_of(sample: Sample, column: str) -> str | None:
    return (column in ROLES and getattr(sample, column)) or sample.design.get(column) or None


def levels_of(samples: Iterable[Sample], column: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (value_of(sample, column) for sample in samples))))


def design_columns(samples: Sequence[Sample]) -> list[str]:
    """The condition, under its own header if it has one, and the other design columns."""
    named = list(dict.fromkeys(name for sample in samples for name in sample.design))
    alike = (n for n in named if all(value_of(s, n) == s.condition for s in samples))
    return list(dict.fromkeys([next(alike, "condition"), *named]))


def find_column(samples: Sequence[Sample], name: str) -> str | None:
    """By its header in any spelling, or by its role."""
    columns = design_columns(samples)
    role = label_role(name)
    # The condition's own header is known, so a synonym such as "genotype" cannot mean it.
    by_role: list[str] = [role[0]] if role and role[0] != "condition" else []
    by_role += [columns[0]] * (fold(name) == "condition")
    found = [column for column in columns if fold(column) == fold(name)] + by_role
    return next((column for column in found if levels_of(samples, column)), None)


def spelled(name: str, names: Sequence[str]) -> str | None:
    """As the study spells it: in any letter case, and 10 for 10.0."""
    if name in names:
        return name
    alike = [known for known in names if _plain(known) == _plain(name)]
    if len(alike) > 1:
        raise InputError(f'"{name}" could mean {" or ".join(alike)}. Spell it as the study does.')
    return next(iter(alike), None)


def _plain(name: str) -> str:
    try:
        return repr(float(name))
    except ValueError:
        return name.strip().casefold()


def is_baseline(level: str) -> bool:
    return bool(_BASELINE.fullmatch(level))


def in_order(levels: Sequence[str]) -> list[str] | None:
    """Amounts such as 10 nM, 2 h or day 7, rising, after a control. None if they are not."""
    words = {level: re.sub("[µμ]", "u", level.strip().casefold()) for level in levels}
    controls = [level for level in levels if is_baseline(level)]
    rest = [level for level in levels if level not in controls]
    if all(words[level] in _GRADES for level in rest):
        amounts = [float(_GRADES.index(words[level])) for level in rest]
    elif all(found := [_AMOUNT.fullmatch(words[level]) for level in rest]):
        parts = [(float(match[1].replace(",", ".")), match[2]) for match in found if match]
        alike = len({unit for number, unit in parts if number}) < 2
        sizes = [1 if alike or not number else _size_of(unit) for number, unit in parts]
        if not all(sizes):
            return None
        amounts = [number * size for (number, _), size in zip(parts, sizes, strict=True)]
    else:
        return None
    if len(controls) > 1 or len(set(amounts)) < len(rest):
        return None
    return controls + [level for _, level in sorted(zip(amounts, rest, strict=True))]


def _size_of(unit: str) -> float:
    return next((size for pattern, size in _UNITS.items() if re.fullmatch(pattern, unit)), 0)


def baseline_first(levels: Sequence[str]) -> list[str]:
    """Amounts rising, or else a control and then the others as they came."""
    return in_order(levels) or sorted(levels, key=lambda level: not is_baseline(level))
