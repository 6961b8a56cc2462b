"""Labels are typed by hand, so one label comes in several spellings."""

import re
import unicodedata
from collections.abc import Iterable

# Case is all that tells the genotype Aa from AA.
_ALLELES = re.compile(r"[a-z]|(([a-z])\2)+", re.I)


def one_spelling(labels: Iterable[str]) -> list[str]:
    """Each label as its first spelling: "Ctrl", "ctrl" and "ctrl." are the same."""
    first: dict[str, str] = {}
    return [first.setdefault(_essence(label), label) for label in labels]


def _essence(label: str) -> str:
    plain = re.sub(r"(?<!\d)[\s_]+|[\s_]+(?!\d)|\.$", "", unicodedata.normalize("NFKC", label))
    return plain if _ALLELES.fullmatch(plain) else plain.casefold()
