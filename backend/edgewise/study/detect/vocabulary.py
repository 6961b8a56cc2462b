"""What columns are called when they are not markers."""

import re
from collections.abc import Iterable

from edgewise.reading.table import Table
from edgewise.study.detect.headers import SCATTER, Header, fold, parse_headers
from edgewise.study.detect.masses import find_isotope
from edgewise.study.recipe import Role

# Within a role, earlier names win.
LABEL_NAMES: dict[Role, tuple[str, ...]] = {
    "sample": ("sample", "samplename", "shortname", "specimen", "filename", "file", "fcsfile",
               "well", "tube", "origident", "image", "metadataimage", "fov"),
    "condition": ("condition", "treatment", "stimulation", "stim", "stimulus", "group", "cond",
                  "perturbation", "intervention", "drug", "genotype", "grp", "stimcondition",
                  "treatmentgroup", "experimentalgroup", "experimentalcondition"),
    "donor": ("donor", "patient", "subject", "individual", "participant", "mouse", "animal",
              "subj", "volunteer"),
    "batch": ("batch", "run", "plate", "experiment"),
    "population": ("population", "celltype", "subset", "pop", "celllabel", "label", "gate",
                   "metacluster", "cluster"),
}  # fmt: skip
DESIGN_NAMES = re.compile(
    r"rep(licate)?|timepoint|day|week|hours?|minutes?|visit|dose|conc(entration)?|sex|gender|tissue"
    r"|class|disease|diagnosis|status|cohort|arm"
    r"|(dose|conc(entration)?|timepoint)(\(.*\)|\[.*\]|[pnuµμm]?[mg](/?(ml|kg))?|h|min)"
)
CLUSTERING = re.compile(r"cluster(?!in(?!g))|phenograph|flowsom|leiden|louvain|kmeans|^som(node)?$")

TIME_REASON = "time"
IDENTIFIER_REASON = "identifier"
BARCODE_REASON = "barcode"
SCATTER_REASON = "light scatter"
DNA_REASON = "DNA content"
SIZE_REASON = "cell size"
EMPTY_REASON = "empty channel"
WIDTH_REASON = "pulse width"
TWICE_REASON = "recorded twice"
POSITION_REASON = "position"
SHAPE_REASON = "shape or texture"
DEPTH_NAME = "Total counts"

_BY_NAME = {
    TIME_REASON: r"(computed|acquisition)?time(lsw|msw|stamp|\(.*\))?|hdrt",
    "event length": r"(cell|event)length|(pulse)?width|tof",
    IDENTIFIER_REASON: r"(cell|event|row|object)?(id|index|number|num|no|#)|cell|events?|row"
    r"|eventcount|eventnumber.*|filenum(ber)?|fileno|unnamed:\d+|origcellid|object|metadata.*"
    r"|.*(row|file|event|object|cell)(number|num|index|idx|id)",
    "instrument record": r"hdr[a-z]+|center|offset|residual|amplitude|doublet|triggerpulse.*"
    r"|sort(?!ilin|\d)\w*"
    r"|bcseparationdist|mahalanobisdist|tlsw|tmsw",
    "autofluorescence": r"af[ah]?\d?|autofl(uor.*)?",
    DNA_REASON: r"dna\d*(ir)?|(ir(idium)?)?intercalator.*|iridium\d?|hoechst.*|draq5|syto\d+.*"
    r"|nucleation.*",
    SIZE_REASON: r"(cell:?)?(size|area|volume)(\(?(µm|um|px|pixels?)(\^?2|²)?\)?)?|ev"
    r"|totalcounts|cellsareashapearea",
    BARCODE_REASON: r"(bc|barcode|mcb)\d*|barcode.*|cd\d+(bc|barcode)\d*|(hto|hashtag)\d+",
    "isotype control": r".*isotype.*|.*igg\d[abc]?k?(control|ctrl)",
    "beads": r"(eq)?beads?(dist|\d*)|eq\d",
    "viability": r".*viab.*|.*livedead.*|(live|dead)(cells?|stain)?|ld|l&d|.*cisplatin.*|cispt|"
    r"fixable.*|viakrome.*|topro3|zombie.*|ghost(dye|red).*"
    r"|7aad[ah]?|dapi[ah]?|propidium.*|sytox.*|fv[sd]\d*|draq7|aqua|pi[ah]?"
    r"|l&?d(aqua|n?ir|nearir|blue|violet|yellow|green|red)",
    "embedding": r".*(tsne|umap|visne|optsne|fitsne|trimap|pacmap).*"
    r"|(phate|pca|mds|embedsom)[\dxy]",
    EMPTY_REASON: r"(blank|empty|unused|unstained|background|bckg|environ(ment)?|none|na)\d*",
}
_PATTERNS = {reason: re.compile(pattern) for reason, pattern in _BY_NAME.items()}
# Outside a cytometer's table, these are as likely to be proteins, ions or arbitrary letters.
_AMBIGUOUS = re.compile(r"af\d?|bc|ev|ld|na|pi[ah]?|fs|ss")
_POSITION = re.compile(
    r"centroid|bounding box|\bb ?box|\bspatial\b|\bcent(er|re) (of )?mass"
    r"|\b(cell|cent(er|re)|pos(ition)?|loc(ation)?|coord\w*|global|local) [xyz]\b"
    r"|^[xyz] (pos(ition)?|coord\w*|min|max|cent(er|re)?|µm|um|px|global|local)\b"
    r"|^(?P<axis>[xyz]) (?P=axis)$"
)
_SHAPE = re.compile(
    r"eccentricity|solidity|circularity|perimeter|diameter|calip+er|feret|compactness|convex"
    r"|elongation|zernike|haralick|granularity|diffusivity|(major|minor|long|short) ?axis"
    r"|axis (major|minor)|area (shape|ratio)|aspect ratio|form factor|radial moment|gradient rms"
    r"|roundness|euler ?number|^height$|\b(extent|orientation|texture"
    r"|radius|neighbou?rs?|distance)\b"
    r"|^(nucle\w+|cyto\w*|cells?|membrane) (area|length|size|volume|width|height)\b"
    r"|^(size|(max|total) intensity|correlation|delta co m) \w"
)
_POPULATION_ENDING = re.compile(
    r"(label|celltype|cellclass|phenotype|annotation|classification|population|filter)s?(l?\d)?$"
)
_BARE_METALS = {"Ir": DNA_REASON, "Pd": BARCODE_REASON, "Ce": "beads", "Pt": "viability"}
_BACKGROUND_METALS = {"Ar", "Sr", "Sn", "I", "Xe", "Cs", "Ba", "BCKG", "Pb", "Rh"}


def label_role(name: str) -> tuple[Role, int] | None:
    """The role that a column's name gives it, and its rank among that role's synonyms."""
    word = fold(name).rstrip(":#")
    words = (word, re.sub(r"(id|name|number|no|label|s)$", "", word))
    for role, synonyms in LABEL_NAMES.items():
        for spelling in words:
            if spelling in synonyms:
                return role, synonyms.index(spelling)
    if CLUSTERING.search(word):
        return "population", len(LABEL_NAMES["population"]) + ("meta" not in word)
    return None


def names_a_population(name: str) -> bool:
    """For a column of words, its header's last word is enough, as in bulk_labels."""
    return bool(_POPULATION_ENDING.search(fold(name)))


def is_geometry(name: str) -> bool:
    return _geometry(name) is not None


def is_imaging(headers: Iterable[str]) -> bool:
    """Whether these columns give each cell's place in an image, in two directions."""
    return sum(_geometry(header) == POSITION_REASON for header in headers) > 1


def _geometry(name: str) -> str | None:
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-zµ]+|\d+", name)).lower()
    if _POSITION.search(words):
        return POSITION_REASON
    return SHAPE_REASON if _SHAPE.search(words) else None


def non_marker_reasons(headers: list[Header]) -> list[str]:
    """What each column records if its name says that it is no marker, and otherwise nothing."""
    cytometer = any(
        header.channel or header.measure or re.match("[FS]SC", header.text) for header in headers
    )
    reasons = [
        (_reason(header) or "") if cytometer or not _AMBIGUOUS.fullmatch(header.dye) else ""
        for header in headers
    ]
    # Live cells are barcoded with an antibody to a protein that all have, on several metals.
    tagged = [
        at
        for at, header in enumerate(headers)
        if re.match(r"(cd45|cd298|b2m)(bc|$)", fold(header.name))
        and (isotope := find_isotope(header.channel))
        and isotope.element in ("Cd", "Pd", "Pt")
    ]
    if len(tagged) > 2:
        reasons = [BARCODE_REASON if at in tagged else why for at, why in enumerate(reasons)]
    # A bare X or Y is a position only beside the other, and beside markers with real names.
    bare = [at for at, header in enumerate(headers) if header.dye in ("x", "y", "z")]
    if len(bare) > 1 and sum(len(header.dye) > 2 for header in headers) > 2:
        reasons = [POSITION_REASON if at in bare else why for at, why in enumerate(reasons)]
    if reasons.count(POSITION_REASON) < 2 or cytometer:
        return reasons
    # In fixed tissue, DAPI stains every nucleus.
    return [
        DNA_REASON if header.dye.startswith("dapi") else reason
        for header, reason in zip(headers, reasons, strict=True)
    ]


def _reason(header: Header) -> str | None:
    if header.measure in {"w", "width", "tof"} and header.dye != "pulse":
        return WIDTH_REASON
    if SCATTER.fullmatch(header.dye) or (header.channel and re.match("[FS]SC\\b", header.name)):
        return SCATTER_REASON
    spellings = {fold(header.name)} | (set() if header.labelled else {header.dye})
    for reason, pattern in _PATTERNS.items():
        if any(map(pattern.fullmatch, spellings)):
            return reason
    isotope = None if header.labelled else find_isotope(header.name)
    if isotope is None:
        return _geometry(header.name)
    if isotope.element in _BACKGROUND_METALS:
        return EMPTY_REASON
    return _BARE_METALS.get(isotope.element)


def non_marker_positions(table: Table) -> list[int]:
    reasons = non_marker_reasons(parse_headers(table.columns))
    return [position for position, reason in enumerate(reasons) if reason]
