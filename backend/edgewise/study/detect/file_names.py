"""Guesses each file's sample, condition, donor and batch from the names of all the files."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from edgewise.reading.table import number_repeats
from edgewise.study.detect.labels import one_spelling
from edgewise.study.recipe import Recipe

MOST_TRIED_FILES = 40

_EXTENSION = re.compile(
    r"(\.(fcs|lmd|csv|tsv|txt|tab|dat|xls[xm]?|gz"
    r"|h5(ad)?|parquet|feather|tiff?|sf|counts?))+(?= \(|$)",
    re.I,
)
_ORDINAL = re.compile(r"^\d+[.)] +")
_TOKEN = r"(?<![a-z0-9])({})(?![a-z0-9])"
_NUMBERED = {
    "donor": re.compile(
        _TOKEN.format(
            r"(?:patient|donor|subj(?:ect)?|volunteer|mouse|rat|animal|pat|pt|hd)"
            r"(?:[ _-]?(?:\d+[a-z]?|(?-i:[A-Z])))|(?:patient|donor|subject)[_-][a-z]+"
        ),
        re.I,
    ),
    "batch": re.compile(_TOKEN.format(r"(?:batch|run|plate)[ _-]?(?:\d+|(?-i:[A-Z]))"), re.I),
}
_SHORT_DONOR = re.compile(_TOKEN.format(r"[dpm]\d{1,3}"), re.I)
_SERIAL = re.compile(
    r"[\d.-]+|(?:rep(?:licate)?|r|s|sample|specimen|tube|well|file|part)-?\d*", re.I
)
_WELL = re.compile(r"[A-H](?:0?[1-9]|1[0-2])")
# Codes such as P101, HC01, 07, B or JS, but no molecule, time or dose.
_CODE = re.compile(
    r"(?!(?i:il|cd|ifn|tlr|t|tp|day|wk?|week|h|v|r|rep|exp|ab)-?\d|[Dd](?:0|[1-9]\d?)$|WT$|KO$|NT$|US$)"
    r"(?:[A-Za-z]{0,4}-?\d+|[A-Z]{1,2})"
)
_AMOUNT = re.compile(r"dose|conc|time|day|week|hour|min", re.I)
_DATA_SET = re.compile(r" \(data set \d+\)$")


def stem(name: str) -> str:
    """Without folders and extensions."""
    return _EXTENSION.sub("", re.split(r"[/\\]", name)[-1])


def is_surely_donor(label: str) -> bool:
    """A bare code such as A, d1 or P2 could be a visit or a passage of the person named by it."""
    bare = _CODE.fullmatch(label) or _SHORT_DONOR.fullmatch(label)
    return not bare or bool(_NUMBERED["donor"].fullmatch(label))


def guess_labels(files: Sequence[str]) -> list[dict[str, str]]:
    """A few oddly named files stay unlabelled, and do not spoil the pattern of the others."""
    guesses = _guess_together(files)
    if any("donor" in guess for guess in guesses):
        return guesses
    shapes = [
        (len(re.split(r"[_\s/-]+", stem(name))), bool(_NUMBERED["donor"].search(name)))
        for name in files
    ]
    usual = max(shapes, key=Counter(shapes).__getitem__, default=None)
    regular = [at for at, shape in enumerate(shapes) if shape == usual]
    all_but_one = (
        [at for at in range(len(files)) if at != odd]
        for odd in range(len(files) if len(files) <= MOST_TRIED_FILES else 0)
    )
    for kept in chain([regular], all_but_one):
        if max(4, 0.75 * len(files)) <= len(kept) < len(files):
            better = dict(zip(kept, _guess_together([files[at] for at in kept]), strict=True))
            if "donor" in better[kept[0]]:
                return [
                    better.get(at, {}) | {"sample": g["sample"]} for at, g in enumerate(guesses)
                ]
    return guesses


def _guess_together(files: Sequence[str]) -> list[dict[str, str]]:
    samples = [stem(name) for name in files]
    if len(set(samples)) < len(samples):
        samples = number_repeats(_EXTENSION.sub("", name) for name in files)
    guesses = [{"sample": sample} for sample in samples]
    rests = [
        _DATA_SET.sub("", "/".join(_ORDINAL.sub("", part) for part in parts))
        for parts in (_EXTENSION.sub("", name).split("/") for name in files)
    ]
    # Donor1Ctrl and donor1.ctrl are two words each; 0.5uM is one.
    rests = [
        re.sub(r"(?<!\d)\.|\.(?!\d)|(?<=[a-z]\d)(?=[A-Z][a-z]{2})", "_", rest) for rest in rests
    ]
    patterns = dict(_NUMBERED)
    if not any(map(patterns["donor"].search, rests)) and _numbers_donors(rests):
        patterns["donor"] = _SHORT_DONOR
    for role, pattern in patterns.items():
        matches = [pattern.search(rest) for rest in rests]
        if len(files) > 1 and all(matches):
            found = one_spelling([match[1] for match in matches if match])
            for guess, label in zip(guesses, found, strict=True):
                guess[role] = label
            rests = [pattern.sub("", rest, count=1) for rest in rests]
    divider = r"[_/\s]+" if any(re.search(r"[_\s]", rest) for rest in rests) else r"/|-+(?=.)"
    words = [[word for word in re.split(divider, rest) if word.strip("-")] for rest in rests]
    if (
        not any("donor" in guess for guess in guesses)
        and (place := _donor_place(words)) is not None
    ):
        for guess, own in zip(guesses, words, strict=True):
            guess["donor"] = own.pop(place)
    for guess, condition in zip(guesses, _conditions(words), strict=True):
        if condition:
            guess["condition"] = condition
    return guesses


def _numbers_donors(names: list[str]) -> bool:
    """D1, D2, D3 are donors; D0, D7, D14 are days and p38 is a kinase."""
    matches = [_SHORT_DONOR.search(name) for name in names]
    tokens = {match[1].lower() for match in matches if match}
    numbers = sorted({int(token[1:]) for token in tokens})
    one_letter = len({token[0] for token in tokens}) == 1
    return all(matches) and one_letter and numbers == list(range(1, max(2, len(numbers)) + 1))


def _donor_place(words: list[list[str]]) -> int | None:
    """The one word that is a code, where each code comes with several conditions.

    A number after the condition is left alone: ctrl_1 and stim_1 need not be one animal.
    """
    if len({len(own) for own in words}) > 1:
        return None
    varying = {at: own for at, own in enumerate(zip(*words, strict=True)) if len(set(own)) > 1}
    codes = [at for at, own in varying.items() if all(map(_CODE.fullmatch, own))]
    # In S1_A, the number is the donor.
    codes = [at for at in codes if varying[at][0][-1].isdigit() and at == codes[0]] or codes
    if len(codes) != 1 or len(varying) < 2:
        return None
    (place,) = codes
    found = varying[place]
    crossed = 2 * len(set(found)) <= len(found)
    return place if crossed and (place == min(varying) or found[0].isalpha()) else None


def _conditions(words: list[list[str]]) -> list[str]:
    """What differs between the names, less serial numbers and wells."""
    words = [_with_amounts([re.sub(r"^-+|(?<!\d)-+$", "", word) for word in own]) for own in words]
    if all(any(map(_WELL.fullmatch, own)) for own in words):
        words = [[word for word in own if not _WELL.fullmatch(word)] for own in words]
    words = [[word for word in own if word and not _SERIAL.fullmatch(word)] for own in words]
    common = set.intersection(*({word.casefold() for word in own} for own in words))
    varying = [[word for word in own if word.casefold() not in common] for own in words]
    if not any(varying):
        return [""] * len(words)
    # In cd3 and cd3_ly, the first has no word of its own.
    conditions = one_spelling(["_".join(own) for own in (varying if all(varying) else words)])
    return _without_replicate_numbers(conditions)


def _with_amounts(words: list[str]) -> list[str]:
    """The number in dose_10 is no serial number."""
    joined: list[str] = []
    for word in words:
        if joined and _AMOUNT.fullmatch(joined[-1]) and word[:1].isdigit():
            joined[-1] += f"_{word}"
        else:
            joined.append(word)
    return joined


def _without_replicate_numbers(conditions: list[str]) -> list[str]:
    """ctrl1, ctrl2, stim1 and stim2 are two conditions; IL2, IL4 and IL6 are three."""
    parts = [re.fullmatch(r"(.*?)-?(\d*)", condition) for condition in conditions]
    pairs = [(part[1], int(part[2])) for part in parts if part and part[2]]
    sizes = Counter(name for name, _ in pairs)
    runs = [{number for other, number in pairs if other == name} for name in sizes]
    # Replicates are counted from 1, and days or doses are not replicates.
    timed = any(not number or re.search(r"(?i)(_[dt]|day|week|_)$", name) for name, number in pairs)
    distinct = len(set(pairs)) == len(conditions) and not timed
    if not distinct or not all(len(run) > 1 and max(run) - min(run) < len(run) for run in runs):
        return conditions
    return [name if len(sizes) > 1 else "" for name, _ in pairs]


def skips(recipe: Recipe, name: str) -> bool:
    spellings = {name.casefold(), stem(name).casefold(), name.rpartition("/")[2].casefold()}
    return any(skipped.casefold() in spellings for skipped in recipe.skip)
