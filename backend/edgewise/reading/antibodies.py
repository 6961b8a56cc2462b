"""The genes that an antibody's name stands for."""

import re
from collections.abc import Container
from functools import cache
from importlib.resources import files

GREEK = {"alpha": "a", "beta": "b", "gamma": "g", "delta": "d", "epsilon": "e", "zeta": "z"}
GREEK |= {"theta": "q", "kappa": "k"} | dict(zip("αβγδεζθκ", "abgdezqk", strict=True))
_GREEK = re.compile("|".join(GREEK), re.I)
_SITE = r"p?(?:[sty]|ser|thr|tyr)\d+"
_STATE = r"(?:phospho(?:rylated)?|phos|ph|total|tot|cleaved|cl|anti)"
# What a name may hold besides proteins: their state, a site, a metal, a dye, a kind of assay.
ASIDE = re.compile(
    rf"{_STATE}|(?:{_SITE})+|p\d?|[a-z]|\d+|\d{{2,3}}[a-z]{{1,2}}|[a-z]{{1,3}}\d{{3}}(?:d[id])?"
    r"|d[id]|human|mouse|hu|ms|pan|active|protein|prot|ribosomal|histone|kinase|mapk|family|ab|adt"
    r"|totalseq[a-d]?|fitc|pe|apc|percp|cy\d+|alexa|fluor|mean|cell|nucleus"
)
# Antibodies go by these names, and so do other genes.
OTHER_GENES = {"PDK1", "PKD1", "PLAT"}
# A dye, and any phosphorylated tyrosine.
NOT_GENES = {"apc", "tyr"}


def gene_key(name: str) -> str:
    """The same for "IL-1β", "IL1beta" and "IL1B"."""
    return "".join(_words(name)).casefold()


def _words(name: str) -> list[str]:
    if _GREEK.fullmatch(name):  # Delta is a protein, and not a marker named D
        return [name]
    return re.findall(r"[^\W_]+", _GREEK.sub(lambda letter: GREEK[letter[0].casefold()], name))


@cache
def _antibodies() -> dict[str, frozenset[str]]:
    lines = (files(__package__) / "antibodies.tsv").read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return {
        gene_key(name): frozenset(map(gene_key, genes.split()))
        for names, genes in rows
        for name in names.split()
    }


@cache
def _table() -> dict[str, frozenset[str]]:
    return {
        gene: frozenset([gene]) for own in _antibodies().values() for gene in own
    } | _antibodies()


def genes_of(name: str, symbols: Container[str] = ()) -> frozenset[str]:
    """As gene keys; none unless every word of the name is understood.

    `symbols` are the keys of further genes that the name may hold.
    """
    if name in OTHER_GENES:
        return frozenset()
    bare = re.sub(r"\(.*?\)|\[.*?\]", " ", name)
    return _read(name, symbols) or (_read(bare, symbols) if bare != name else frozenset())


def _read(name: str, symbols: Container[str]) -> frozenset[str]:
    name = re.sub(r"(?i)^(CD\d+)[_. ]\d$", r"\1", name)  # a second CD3 is not CD31
    words, genes, last = _words(name)[:16], frozenset[str](), ""
    while words:
        word = words[0].casefold()
        # In "ERK1/2" and "GSK3a/b", a word replaces the ending of the one before.
        ending = r"\d{1,2}" if word.isdigit() else "[a-e]"
        joined = "/" in name or not last.startswith("cd")
        if joined and re.fullmatch(ending, word) and re.search(f"{ending}$", last):
            genes |= _look_up(re.sub(f"{ending}$", word, last), symbols)
        if genes and ASIDE.fullmatch(word):
            last = last if len(word) <= 2 else ""
            del words[0]
            continue
        for count in range(len(words), 0, -1):
            if key := _protein("".join(words[:count]), symbols):
                genes, last = genes | _look_up(key, symbols), key
                break
        if not key and not ASIDE.fullmatch(word):
            return frozenset()
        del words[:count]
    return genes


def _protein(text: str, symbols: Container[str]) -> str:
    """The key of the protein, without a state before it or a site after it."""
    whole = text.casefold()
    plain = re.sub(f"^(?:{_STATE}|p)", "", whole)
    # pLAT is not the gene PLAT; but PAK1 is not a phosphorylated AK1, nor PFN1 an FN1.
    if re.match(f"p[A-Z]|(?i:{_STATE}).{{4}}", text):
        tries = [(plain, symbols), (whole, symbols)]
    else:
        tries = [(whole, symbols), (plain if text[0] != "P" or plain in _antibodies() else "", ())]
    tries += [(re.sub(r"(?<=...)(?:p?(?:[sty]|ser|thr|tyr)\d\d+)+$", "", k), ()) for k, _ in tries]
    return next((key for key, own in tries if key not in NOT_GENES and _look_up(key, own)), "")


def _look_up(key: str, symbols: Container[str]) -> frozenset[str]:
    table = _table()
    if key in table or key in symbols:
        return table.get(key, frozenset([key]))
    # ERK12, AKT123: families that lost their slashes.
    if family := re.fullmatch(r"(erk|mek|akt|jnk|smad|mkk)(\d{2,3})", key):
        return frozenset().union(*(_look_up(family[1] + digit, symbols) for digit in family[2]))
    return frozenset()
