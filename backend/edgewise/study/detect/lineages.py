"""What markers' names say: which mark a type of cell and which a state, and the usual lineages.

Both tables are model-labelled: a language model wrote them from textbook immunology.
"""

import re
from collections.abc import Mapping
from functools import lru_cache

from edgewise.study.recipe import MarkerClass

_STATE = re.compile(
    r"(p|pp|phospho|total|c|cleaved)?(stat\d|erk|mek|raf|akt|jnk|38|p38|44|p44|s6|70s6k|p70|90rsk"
    r"|rsk|creb|nfkb|65|ikb|ikk|mapk|plc|pkc|pka|pip\d|zap70|syk|slp76|blnk|btk|itk|lat|lck|src"
    r"|shp\d|crkl|cbl|4ebp|mtor|ampk|gsk3|smad\d|rb|h3|hh3|histone|h2ax|53|p53|tyr|casp|parp).*"
    r"|phospho.*|cleaved.*|ki67|pcna|idu|brdu|edu|cyclin.*|gh2ax"
    r"|il\d+[abf]?|ifn[abg]?|ifngamma|tnf(a|alpha)?|gmcsf|mip1[ab]?|tgfb"
)
# As in pMARCKS and p-Foxo1, but not PD-1, pan-keratin or pDC.
_PHOSPHO = re.compile(r"p[-_ ]?(?!DC|D-?L?\d|E\b|SGL)[A-Z]")
_TYPE = re.compile(
    r"cd\d|hla|mhc|tcr|gdtcr|ig[adegmkl]|kappa|lambda|ly6|gr1|nk11|nkp|nkg|b220|f480|ter119|siglec"
    r"|c?kit|sca1|ccr\d|cxcr\d|cx3cr|fcer|foxp3|tbet|epcam|pdca|120g8|va\d|vd\d"
)
_SAME = {
    "cd3": "cd3e tcrb tcrab tcrbeta",
    "cd8": "cd8a cd8b",
    "cd19": "cd20 cd22 cd79a cd79b igd",
    "b220": "cd45r",
    "cd56": "nk11 nkp46 cd335",
    "cd14": "cd33 cd115 cd64",
    "cd66": "cd66b cd66a cd66ace ly6g",
    "hladr": "mhcii mhc2 iaie",
    "cd303": "120g8 siglech cd317 pdca1 bdca2",
    "cd34": "cd117 ckit",
    "cd235": "cd235a cd235ab ter119",
    "cd61": "cd41",
    "siglecf": "siglec8",
    "tcrgd": "gdtcr tcryd",
    "f480": "cd68",
    "fcer1": "fcer1a fceri fceria",
    "tmem119": "p2ry12",
    "epcam": "cd326 panck cytokeratin",
    "cd45": "cd452 cd451",
}
_FAMILY = {name: family for family, names in _SAME.items() for name in names.split()}

# The first that fits. After a family of markers: + one is positive; - none is; ? it is positive if
# the panel can tell; ! it is known to be negative; ~ it is measured, and not negative.
_LINEAGES = (
    ("Gamma-delta T cells", "tcrgd+ cd4- cd19- cd14- cd66-"),
    ("CD4 T cells", "cd4+ cd3? cd8- cd19- cd14- cd66- cd303-"),
    ("CD8 T cells", "cd8+ cd3? cd4- cd19- cd14- cd66- cd303-"),
    ("CD8 T cells", "cd3+ cd4! cd8? cd19- cd14- cd66-"),
    ("T cells", "cd3+ cd19- cd14- cd66- cd34-"),
    ("Plasma cells", "cd138+ cd3- cd14- cd66- b220-"),
    # Two markers outvote one, which a little spillover can raise where there are no B cells.
    ("NK cells", "cd56+ cd16+ hladr! cd3- cd14- cd66-"),
    ("B cells", "cd19+ cd3- cd14- cd66-"),
    # Monocytes can be dim for CD56.
    ("NK cells", "cd56+ cd3- cd19- cd14- cd66- hladr-"),
    ("NK cells", "cd7+ cd3! cd56? cd19- cd14- cd34- cd123-"),
    ("Plasmacytoid DCs", "cd303+ cd3- cd19- cd11b-"),
    ("B cells", "b220+ cd19? cd3- cd11b- cd11c- ly6c-"),
    ("B cells", "igm+ cd3- cd11b- cd14- cd123-"),
    ("Eosinophils", "siglecf+ cd3- cd19-"),
    ("Neutrophils", "cd66+ cd3- cd19- hladr-"),
    # Monocytes carry some CD15 too.
    ("Neutrophils", "cd15+ cd3- cd19- hladr!"),
    ("Neutrophils", "cd15+ cd3- cd19- hladr- cd14-"),
    ("Basophils", "fcer1+ cd3- cd19- cd14- hladr-"),
    ("Microglia", "tmem119+ cd3-"),
    ("Microglia", "cd45! ly6c! cd11b~ cd3- cd19- cd66- cd34- hladr-"),
    ("Monocytes", "cd14+ cd3- cd19- cd34- cd7-"),
    ("Basophils", "cd123+ hladr! cd3- cd19- cd34-"),
    ("Plasmacytoid DCs", "cd123+ cd3- cd19- cd34- cd11c- cd11b-"),
    ("Monocytes", "cd11b+ ly6c+ cd3- cd19- cd34-"),
    ("Macrophages", "f480+ cd3- cd19- cd34-"),
    ("Dendritic cells", "cd11c+ hladr+ cd3- cd19- cd16-"),
    ("Monocytes", "hladr+ cd3! cd19! cd11b? cd34- cd7- b220- igm-"),
    ("NK cells", "cd16+ cd3! cd56? cd19- hladr- cd11c-"),
    ("Progenitors", "cd34+ cd3- cd19- cd31-"),
    ("Erythroid cells", "cd235+ cd3- cd19- cd45-"),
    ("Platelets", "cd61+ cd3- cd19- cd45-"),
    ("Epithelial cells", "epcam+ cd45-"),
    ("Endothelial cells", "cd31+ cd45! cd3- cd19-"),
)
_STRICT: dict[str, tuple[int | None, ...]] = {
    "+": (1,),
    "-": (-1, 0, None),
    "?": (1, 0, None),
    "!": (-1,),
    "~": (1, 0),
}
_LOOSE = _STRICT | {"+": (1, 0), "!": (-1, 0)}
FEWEST_FAMILIES = 5
_FAMILIES = {term[:-1] for _, rule in _LINEAGES for term in rule.split()}


def class_by_name(name: str) -> MarkerClass | None:
    if _TYPE.match(_plain(name)) and not name.lower().startswith("p"):
        return "type"
    if _PHOSPHO.match(name) or _STATE.fullmatch(_plain(name)):
        return "state"
    return "type" if family_of(name) else None


@lru_cache(4_096)
def family_of(name: str) -> str | None:
    """Of a marker that tells lineages apart. Its name may carry a dye or a metal."""
    for word in map(_plain, [name, *re.split(r"[\s_:|()-]+", name)]):
        if (family := _FAMILY.get(word, word)) in _FAMILIES:
            return family
    return None


def suggest_lineage(signs: Mapping[str, int], hint: str | None = None) -> str | None:
    """From each marker's sign: 1 positive, -1 negative, 0 in between or unknown.

    Where no lineage fits, the `hint` is taken unless a marker speaks against it.
    """
    highest: dict[str | None, int] = {}
    for name, sign in signs.items():
        highest[family_of(name)] = max(sign, highest.get(family_of(name), -1))

    def fits(rule: str, allowed: Mapping[str, tuple[int | None, ...]]) -> bool:
        return all(highest.get(term[:-1]) in allowed[term[-1]] for term in rule.split())

    sure = (lineage for lineage, rule in _LINEAGES if fits(rule, _STRICT))
    hinted = (lineage for lineage, rule in _LINEAGES if lineage == hint and fits(rule, _LOOSE))
    negative = "Lineage-negative cells" if _lacks_every_lineage(signs) else None
    return next(sure, None) or next(hinted, None) or negative


def _lacks_every_lineage(signs: Mapping[str, int]) -> bool:
    """CD45 aside, it is negative in the markers of lineages, and positive in no other."""
    own = {name: sign for name, sign in signs.items() if family_of(name) != "cd45"}
    families = set(map(family_of, own)) - {None}
    dim = all(sign < (0 if family_of(name) else 1) for name, sign in own.items())
    return dim and len(families) >= FEWEST_FAMILIES


def _plain(name: str) -> str:
    greek = str.maketrans("αβγδεκ", "abgdek")
    return re.sub(r"[^a-z0-9]", "", name.lower().translate(greek))
